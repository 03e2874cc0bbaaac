"""Requests to GitHub, one at a time: ETags, paging, redirects, rate limits and GraphQL's errors."""

import math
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

__all__ = ["Answer", "GitHub", "NotFoundError", "OverloadedError", "RateLimitError", "UnknownFieldError"]

API_VERSION = "2022-11-28"
MAX_WAIT_SECONDS = 300
"""A rate limit that lasts longer is reported, not waited for."""

_T = TypeVar("_T")
_ATTEMPTS = 4
_JSON = "application/vnd.github+json"


class NotFoundError(SourceError):
    """It does not exist, it was deleted, or this user may not see it."""


class RateLimitError(SourceError):
    """A rate limit that outlasted the waiting."""


class OverloadedError(SourceError):
    """A GraphQL query took too long. A smaller page may not."""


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


class _Problem(Record, frozen=True):
    message: str = ""
    type: str = ""
    extensions: dict[str, Any] = msgspec.field(default_factory=dict)


class _Result(_Problem, frozen=True):
    """The body of a GraphQL answer, or of a REST error."""

    data: dict[str, Any] | None = None
    errors: tuple[_Problem, ...] = ()


class GitHub:
    """One host's APIs. Use it in a `with` block. Failures raise `SourceError`, and a bad token `InputError`."""

    def __init__(
        self,
        host: Host,
        token: str | None = None,
        cache: AnswerCache | None = None,
        progress: Progress = no_progress,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        import httpx2

        self.host = host
        self.authenticated = token is not None
        self.progress = progress
        self._cache = cache
        self._sleep = sleep
        headers = {"User-Agent": f"outrider/{__version__}", "X-GitHub-Api-Version": API_VERSION}
        # The library drops this header when a redirect leaves the origin.
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        self._http = httpx2.Client(headers=headers, follow_redirects=True, timeout=30)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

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

    def graphql(self, query: str, variables: Mapping[str, object]) -> tuple[dict[str, Any], list[str]]:
        """The data of a query, and the messages of the errors that came with it."""
        response = self._send("POST", self.host.graphql_url, {}, {"query": query, "variables": variables})
        result = Answer(response.content).parse(_Result)
        messages = list(dict.fromkeys(shorten(error.message, 200) for error in result.errors))
        if result.data and any(result.data.values()):
            return result.data, messages
        problem = f"{self.host.name} refused a query: {'; '.join(messages) or 'it gave no data'}"
        if any(error.type == "NOT_FOUND" for error in result.errors):
            raise NotFoundError(problem)
        if any(error.extensions.get("code") or "doesn't exist on type" in error.message for error in result.errors):
            raise UnknownFieldError(problem)
        if "timeout" in problem or any(error.type == "RESOURCE_LIMITS_EXCEEDED" for error in result.errors):
            raise OverloadedError(problem)
        raise SourceError(problem)

    def _get(self, url: str, accept: str) -> Answer:
        key = f"{accept} {url}"
        known = self._cache.get(key) if self._cache else None
        response = self._send("GET", url, {"Accept": accept} | ({"If-None-Match": known.etag} if known else {}))
        if known and response.status_code == 304:
            return known
        answer = Answer(
            response.content, response.headers.get("etag", ""), response.links.get("next", {}).get("url", "")
        )
        if self._cache and answer.etag:
            self._cache.put(key, answer)
        return answer

    def _send(self, method: str, url: str, headers: dict[str, str], body: object = None) -> "Response":
        import httpx2

        for attempt in range(_ATTEMPTS):
            try:
                response = self._http.request(method, url, headers=headers, json=body)
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                if attempt == 0 and isinstance(error, httpx2.ReadError | httpx2.RemoteProtocolError):
                    continue  # a kept-alive connection may have been closed meanwhile
                reason = str(error) or type(error).__name__
                raise SourceError(f"cannot reach {self.host.rest_url}: {reason}; check the network") from error
            if _is_rate_limit(response):
                self._wait_for_limit(response, attempt)
            elif method == "GET" and response.is_server_error and attempt < 2:
                self._sleep(2.0**attempt)
            else:
                break
        if response.is_error:
            raise self._failure(response)
        return response

    def _wait_for_limit(self, response: "Response", attempt: int) -> None:
        now = time.time()
        retry_after, reset = (_number(response, name) for name in ("retry-after", "x-ratelimit-reset"))
        if retry_after is not None:
            seconds = float(retry_after)
        elif _number(response, "x-ratelimit-remaining") == 0 and reset is not None:
            seconds = max(0, reset - now) + 1
        else:
            seconds = 60 * 2**attempt
        if seconds > MAX_WAIT_SECONDS or attempt == _ATTEMPTS - 1:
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
        kind = OverloadedError if status in (502, 504) else SourceError
        return kind(
            f"{name} answered {status} for {path}: {shorten(_result(response).message, 200) or response.reason_phrase}"
        )


def _is_rate_limit(response: "Response") -> bool:
    if response.status_code == 200 and response.request.method == "POST" and b'"errors"' in response.content:
        errors = _result(response).errors
        return any(error.type.startswith("RATE_LIMIT") or "rate limit" in error.message.lower() for error in errors)
    return response.status_code == 429 or (
        response.status_code == 403
        and (
            "retry-after" in response.headers
            or _number(response, "x-ratelimit-remaining") == 0
            or "rate limit" in _result(response).message.lower()
        )
    )


def _result(response: "Response") -> _Result:
    try:
        return Answer(response.content).parse(_Result)
    except SourceError:
        return _Result()


def _number(response: "Response", header: str) -> int | None:
    value = response.headers.get(header, "")
    return int(value) if value.isdecimal() and len(value) <= 10 else None
