"""Requests to GitHub's REST and GraphQL APIs, made with `gh api` or curl."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from outrider.engine.governor.submission import Action, Submission, from_fields
from outrider.engine.hook.delegation import delegated_pull, names_copilot
from outrider.engine.hook.invocation import Invocation, ParsedOptions

__all__ = ["find_in_curl", "find_in_gh_api"]

# The options that take a value, each as `short/long` or `long`.
_GH_API = "X/method f/raw-field F/field H/header p/preview q/jq t/template input hostname cache"
_CURL = """X/request d/data data-raw data-binary data-ascii data-urlencode json url H/header u/user o/output
    w/write-out A/user-agent e/referer m/max-time x/proxy b/cookie c/cookie-jar D/dump-header"""
_API_ADDRESS = r"(?i)(?:https?://)?(?:api\.github\.com|api\.[^/]+\.ghe\.com|[^/]+/api/v3)/|\$\{?GITHUB_API"


class _Endpoint(NamedTuple):
    action: Action
    path: str
    """A regular expression for what follows `repos/OWNER/NAME/`."""
    methods: tuple[str, ...] = ("POST",)
    is_delegated: bool = False
    needs_copilot: bool = False
    """It submits only if Copilot is among the assignees."""


_ONE_COMMENT = "(?:(?:issues|pulls)/(?:[^/]+/)?)?comments/[^/]+"
_ENDPOINTS = (
    _Endpoint("open_pr", "pulls"),
    _Endpoint("open_issue", "issues|security-advisories/reports"),
    _Endpoint("comment", "(?:issues|pulls|commits)/[^/]+/(?:comments|reviews(?:/[^/]+/events)?)"),
    _Endpoint("comment", f"{_ONE_COMMENT}/replies"),
    # Agents also reply by rewriting a comment or a review.
    _Endpoint("comment", _ONE_COMMENT, ("POST", "PATCH")),
    _Endpoint("comment", "pulls/[^/]+/reviews/[^/]+", ("PUT",)),
    _Endpoint("open_pr", "tasks", is_delegated=True),
    _Endpoint("open_pr", "issues(?:/[^/]+(?:/assignees)?)?", ("POST", "PATCH"), is_delegated=True, needs_copilot=True),
)
_MUTATIONS: dict[Action, str] = {
    "open_pr": "(?:create|revert)PullRequest",
    "open_issue": "createIssue|createDiscussion",
    "comment": r"(?:add|update\w+?)(?:Discussion)?Comment|(?:add|submit|update)PullRequestReview\w*",
}
_GRAPHQL_STRINGS_AND_COMMENTS = r'(?s)""".*?(?:"""|\Z)|"(?:[^"\\]+|\\.)*"?|#[^\n]*'


def find_in_gh_api(call: Invocation) -> Iterator[Submission]:
    options = call.options(_GH_API)
    if len(options.operands) < 2 or options.has("help", "h"):
        return
    file = options.last("input")
    fields = _json_fields(call.read_file(file)) if file else _option_fields(call, options)
    method = options.last("method") or ("POST" if fields or file else "GET")
    yield from _find_in_request(call, method, options.operands[1], fields, options.last("hostname"))


def find_in_curl(call: Invocation) -> Iterator[Submission]:
    options = call.options(_CURL)
    data = next((values[-1] for name, values in options.values.items() if name.startswith(("data", "json"))), None)
    implied_method = "GET" if data is None or options.has("G", "get") else "POST"
    if data and data.startswith("@"):
        data = call.read_file(data[1:])
    for address in options.operands + options.all("url"):
        if re.match(_API_ADDRESS, address):
            yield from _find_in_request(call, options.last("request") or implied_method, address, _json_fields(data))


def _option_fields(call: Invocation, options: ParsedOptions) -> Mapping[str, object]:
    fields: dict[str, str | None] = {}
    for option in ("raw-field", "field"):
        for pair in options.all(option):
            key, _, value = pair.partition("=")
            if key.endswith("[]"):  # The items of a list are joined, since only words are looked for in them.
                fields[key[:-2]] = f"{fields.get(key[:-2], '')} {value}"
            elif option == "field" and value.startswith("@"):
                fields[key] = call.read_file(value[1:])
            else:
                fields[key] = value
    return fields


def _json_fields(text: str | None) -> Mapping[str, object]:
    try:
        fields = json.loads(text or "", strict=False)
    except (ValueError, RecursionError):
        fields = None
    if isinstance(fields, dict):
        return fields
    # An expansion may have broken the JSON, whose text can still show a mutation.
    return {"body": None, "query": text and text.replace('"', " ")}


def _find_in_request(
    call: Invocation, method: str, address: str, fields: Mapping[str, object], host: str | None = None
) -> Iterator[Submission]:
    parts = re.match(r"(?is)(?:https?://(?:api\.)?([^/]+))?([^?#]*)", address)
    assert parts
    host, path = parts[1] or host, parts[2].rstrip("/")
    # A method that is computed may be any.
    methods = {method.upper()} if call.known(method) else {"POST", "PATCH", "PUT"}
    for found in _find_in_rest(call, methods, path, fields):
        yield call.keep_known(found, has_text="body" in fields and not found.is_delegated, host=host)
    if "POST" in methods:
        yield from _find_in_other_post(call, path, fields)


def _find_in_other_post(call: Invocation, path: str, fields: Mapping[str, object]) -> Iterator[Submission]:
    if path.rpartition("/")[2] == "graphql":
        yield from _find_in_graphql(call, fields)
    elif not call.known(path) and "/" not in path and "body" in fields:
        yield Submission("comment", doubts=("The address that it posts to is unknown.",))


def _find_in_rest(call: Invocation, methods: set[str], path: str, fields: Mapping[str, object]) -> Iterator[Submission]:
    for endpoint in _ENDPOINTS:
        if methods.isdisjoint(endpoint.methods):
            continue
        if endpoint.needs_copilot and not names_copilot(fields.get("assignees")):
            continue
        target = _repository_of(call, path, endpoint)
        if target is None:
            continue
        if endpoint.is_delegated:
            found = delegated_pull(fields, target or None)
        else:
            found = from_fields(endpoint.action, fields, target or None)
        is_the_folders = target in ("{owner}/{repo}", ":owner/:repo")
        yield found._replace(target=None) if is_the_folders else found


def _repository_of(call: Invocation, path: str, endpoint: _Endpoint) -> str | None:
    """Return the repository in a path to this endpoint: empty if it goes by its id, and None for another endpoint."""
    if re.fullmatch(f"/?repositories/[^/]+/(?:{endpoint.path})", path):
        return ""
    owner, _, below_owner = path.partition("repos/")[2].partition("/")
    # One expansion may stand for both the owner and the name.
    if not call.known(owner) and re.fullmatch(endpoint.path, below_owner):
        return owner
    name, _, below_name = below_owner.partition("/")
    if re.fullmatch(endpoint.path, below_name):
        return f"{owner}/{name}"
    return None


def _find_in_graphql(call: Invocation, fields: Mapping[str, object]) -> Iterator[Submission]:
    query = fields.get("query", "")
    code = re.sub(_GRAPHQL_STRINGS_AND_COMMENTS, " ", query) if isinstance(query, str) else ""
    if re.search(r"\bmutation\b", code):
        for action, names in _MUTATIONS.items():
            for _ in re.finditer(rf"(?<!mutation )\b(?:{names})\s*\(", code):
                yield from_fields(action, {}, None)
        if "agentAssignment" in code:
            yield delegated_pull({}, None)
    elif call.known(query) is None and not re.search(r"\{\s*\w+\s*[({]", code):
        yield Submission("comment", doubts=("Its GraphQL query is not known until it runs, and may be a mutation.",))
