"""Requests to GitHub, one at a time: ETags, paging, redirects, rate limits and GraphQL's errors."""

import math
import re
import time
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar
from urllib.parse import urlencode, urlsplit

import msgspec

from outrider import __version__
from outrider.engine.records import Record
from outrider.engine.text import shorten
from outrider.errors import InputError, SourceError
from outrider.sources.github.hosts import Host
from outrider.sources.progress import Progress, no_progress

if TYPE_CHECKING:
    from httpx2 import Response

__all__ = [
    "Answer",
    "GitHub",
    "GraphQLResult",
    "NotFoundError",
    "OverloadedError",
    "RateLimitError",
    "TokenRefusedError",
    "UnknownFieldError",
]

API_VERSION = "2022-11-28"
MAX_WAIT_SECONDS = 300
"""A rate limit that lasts longer is reported, not waited for."""

_T = TypeVar("_T")
_ATTEMPTS = 4
_SERVER_ERROR_ATTEMPTS = 3
_TIMEOUT_SECONDS = 30
_JSON = "application/vnd.github+json"
_QUERY_TIMED_OUT = (502, 504)
# An organisation's rules for tokens hold even for its public repositories, which anyone may read without one.
_ORGANISATION_RULE = re.compile(r"IP allow list|SAML enforcement|forbids access via", re.IGNORECASE)
_LACKS_PERMISSION = "not accessible by"
_PERMISSIONS = "the token needs read access to Metadata, Contents, Issues and Pull requests"


class NotFoundError(SourceError):
    """It does not exist, it was deleted, or this user may not see it."""


class RateLimitError(SourceError):
    """A rate limit that outlasted the waiting."""


class OverloadedError(SourceError):
    """A GraphQL query took too long. A smaller page may not."""


class TokenRefusedError(SourceError):
    """An organisation does not accept this token, or not from this address."""


class UnknownFieldError(SourceError):
    """This server's GraphQL schema lacks something that the query names."""


class Answer(Record, frozen=True):
    body: bytes
    etag: str = ""
    next_url: str = ""

    def parse(self, kind: type[_T]) -> _T:
        try:
            return msgspec.json.decode(self.body, type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise SourceError(f"the answer is not what GitHub's API gives ({error}); check the host") from error


class AnswerCache(Protocol):
    def get(self, key: str) -> Answer | None: ...

    def put(self, key: str, value: Answer) -> None: ...


class GraphQLResult(Record, frozen=True):
    data: dict[str, Any]
    errors: tuple[str, ...]
    """The messages of the errors that came with the data."""
    hit_resource_limit: bool
    """GitHub stopped early, and gave null for the rest of the data."""


class _ErrorJson(Record, frozen=True):
    message: str = ""
    type: str = ""
    extensions: dict[str, Any] = msgspec.field(default_factory=dict)


class _BodyJson(_ErrorJson, frozen=True):
    """The body of a GraphQL answer, or of a REST error."""

    data: dict[str, Any] | None = None
    errors: tuple[_ErrorJson, ...] = ()


class GitHub:
    """One host's APIs. Use it in a `with` block. Failures raise `SourceError`, and a bad token `InputError`."""

    def __init__(
        self,
        host: Host,
        token: str | None = None,
        cache: AnswerCache | None = None,
        progress: Progress = no_progress,
        sleep: Callable[[float], None] = time.sleep,
        deadline: float = math.inf,
    ) -> None:
        """No request or wait goes past `deadline`, which is a time of `time.monotonic`."""
        import httpx2

        self.host = host
        self.authenticated = token is not None
        self.progress = progress
        self._cache = cache
        self._sleep = sleep
        self._deadline = deadline
        self._refusing_owners: set[str] = set()
        # The library drops this header when a redirect leaves the origin.
        self._authorization = {"Authorization": f"Bearer {token}"} if token else {}
        headers = {"User-Agent": f"outrider/{__version__}", "X-GitHub-Api-Version": API_VERSION}
        self._http = httpx2.Client(headers=headers, follow_redirects=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def has_token_for(self, name: str) -> bool:
        """Whether there is a token, and the owner of this repository has not refused it."""
        return self.authenticated and _owner(name) not in self._refusing_owners

    def note_refusal(self, name: str) -> None:
        """Remember that the owner of this repository refuses the token."""
        self._refusing_owners.add(_owner(name))

    def get(self, path: str, accept: str = _JSON, /, **query: str | int) -> Answer:
        """One REST answer. `path` starts with `/` and is already quoted."""
        return self._get(self.host.rest_url + path + (f"?{urlencode(query)}" if query else ""), accept)

    def pages(self, path: str, **query: str | int) -> Iterator[Answer]:
        """Each page of a REST list, fetched when it is asked for."""
        answer, seen = self.get(path, _JSON, per_page=100, **query), {""}
        yield answer
        while (url := answer.next_url) not in seen:
            if urlsplit(url)[:2] != urlsplit(self.host.rest_url)[:2]:
                raise SourceError(f"{self.host.name} linked its next page to another origin, which was not followed")
            seen.add(url)
            yield (answer := self._get(url, _JSON))

    def graphql(self, query: str, variables: Mapping[str, object]) -> GraphQLResult:
        """Run a query. Errors are raised only if no data came with them."""
        request = {"query": query, "variables": variables}
        response = self._send("POST", self.host.graphql_url, self._authorization, request)
        body = Answer(response.content).parse(_BodyJson)
        messages = tuple(dict.fromkeys(_explain(error.message) for error in body.errors))
        kind = _query_error_kind(body.errors)
        if body.data and any(body.data.values()):
            return GraphQLResult(body.data, messages, kind is OverloadedError)
        raise kind(f"{self.host.name} refused a query: {'; '.join(messages) or 'it gave no data'}")

    def _get(self, url: str, accept: str) -> Answer:
        key = f"{accept} {url}"
        known = self._cache.get(key) if self._cache else None
        headers = {"Accept": accept}
        if known:
            headers["If-None-Match"] = known.etag
        try:
            response = self._send("GET", url, headers | self._authorization)
        except TokenRefusedError as refusal:
            response = self._get_without_token(url, headers, refusal)
        if known and response.status_code == 304:
            return known
        next_url = response.links.get("next", {}).get("url", "")
        answer = Answer(response.content, response.headers.get("etag", ""), next_url)
        if self._cache and answer.etag:
            self._cache.put(key, answer)
        return answer

    def _get_without_token(self, url: str, headers: dict[str, str], refusal: TokenRefusedError) -> "Response":
        name = url.partition("/repos/")[2]
        try:
            response = self._send("GET", url, headers)
        except NotFoundError:
            if self.has_token_for(name):  # Nothing of this owner's has been public, so the refusal is the news.
                raise refusal from None
            raise
        except InputError:
            raise refusal from None
        self.note_refusal(name)
        return response

    def _send(self, method: str, url: str, headers: dict[str, str], body: object = None) -> "Response":
        for attempt in range(_ATTEMPTS):
            response = self._request(method, url, headers, body)
            if _is_rate_limit(response):
                self._wait_for_limit(response, attempt)
            elif _is_worth_repeating(response) and attempt < _SERVER_ERROR_ATTEMPTS - 1 and self._can_wait(2**attempt):
                self._sleep(2**attempt)
            else:
                break
        if response.is_error:
            raise self._failure(response)
        return response

    def _request(self, method: str, url: str, headers: dict[str, str], body: object) -> "Response":
        import httpx2

        def request() -> "Response":
            timeout = min(_TIMEOUT_SECONDS, self._deadline - time.monotonic())
            if timeout <= 0:
                raise SourceError(f"{self.host.name} did not answer in time")
            return self._http.request(method, url, headers=headers, json=body, timeout=timeout)

        try:
            try:
                return request()
            except (httpx2.ReadError, httpx2.RemoteProtocolError):
                return request()  # A kept-alive connection may have been closed meanwhile.
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            reason = str(error) or type(error).__name__
            raise SourceError(f"cannot reach {self.host.rest_url}: {reason}; check the network") from error

    def _can_wait(self, seconds: float) -> bool:
        return seconds <= MAX_WAIT_SECONDS and time.monotonic() + seconds < self._deadline

    def _wait_for_limit(self, response: "Response", attempt: int) -> None:
        now = time.time()
        retry_after, reset = (_number(response, name) for name in ("retry-after", "x-ratelimit-reset"))
        if retry_after is not None:
            seconds = float(retry_after)
        elif _number(response, "x-ratelimit-remaining") == 0 and reset is not None:
            seconds = max(0, reset - now) + 1
        else:
            seconds = 60 * 2**attempt
        if not self._can_wait(seconds) or attempt == _ATTEMPTS - 1:
            advice = "" if self.authenticated else f", or {self.host.token_advice}"
            until = datetime.fromtimestamp(now + seconds, UTC)
            raise RateLimitError(f"{self.host.name}'s rate limit is used up; try again at {until:%H:%M} UTC{advice}")
        self.progress(f"Waiting {math.ceil(seconds)} s for GitHub's rate limit", 0, None)
        self._sleep(seconds)

    def _failure(self, response: "Response") -> SourceError | InputError:
        status, name, path = response.status_code, self.host.name, response.request.url.path
        if status == 401:
            problem = "did not accept the token" if self.authenticated else "needs a token"
            return InputError(f"{name} {problem}; {self.host.token_advice}")
        if status in (404, 410):
            return NotFoundError(f"{path} {'was deleted from' if status == 410 else 'was not found on'} {name}")
        message = _body(response).message
        problem = f"{name} answered {status} for {path}: {_explain(message) or response.reason_phrase}"
        if "authorization" in response.request.headers and _ORGANISATION_RULE.search(message):
            return TokenRefusedError(problem)
        return OverloadedError(problem) if status in _QUERY_TIMED_OUT else SourceError(problem)


def _owner(name: str) -> str:
    return name.partition("/")[0].lower()


def _explain(message: str) -> str:
    """GitHub's message, with the cure if it is about a permission."""
    shown = shorten(message, 200)
    return f"{shown} ({_PERMISSIONS})" if _LACKS_PERMISSION in message else shown


def _query_error_kind(errors: tuple[_ErrorJson, ...]) -> type[SourceError]:
    types = {error.type for error in errors}
    text = " ".join(error.message for error in errors)
    if "RESOURCE_LIMITS_EXCEEDED" in types or "timeout" in text:
        return OverloadedError
    if _ORGANISATION_RULE.search(text):
        return TokenRefusedError
    if "NOT_FOUND" in types:
        return NotFoundError
    if "doesn't exist on type" in text or any(error.extensions.get("code") for error in errors):
        return UnknownFieldError
    return SourceError


def _is_worth_repeating(response: "Response") -> bool:
    """A query that timed out would time out again, so its caller asks for a smaller page."""
    is_slow_query = response.request.method == "POST" and response.status_code in _QUERY_TIMED_OUT
    return response.is_server_error and not is_slow_query


def _is_rate_limit(response: "Response") -> bool:
    if response.status_code == 403:
        if "retry-after" in response.headers or _number(response, "x-ratelimit-remaining") == 0:
            return True
        return "rate limit" in _body(response).message.lower()
    if response.status_code == 200 and response.request.method == "POST" and b'"errors"' in response.content:
        errors = _body(response).errors
        return any(error.type.startswith("RATE_LIMIT") or "rate limit" in error.message.lower() for error in errors)
    return response.status_code == 429


def _body(response: "Response") -> _BodyJson:
    try:
        return Answer(response.content).parse(_BodyJson)
    except SourceError:
        return _BodyJson()


def _number(response: "Response", header: str) -> int | None:
    value = response.headers.get(header, "")
    return int(value) if value.isdecimal() and len(value) <= 10 else None
