"""The command lines of the programs that write to GitHub: gh, hub and curl."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from outrider.engine.governor.submission import UNKNOWN_TARGET, Action, Submission, from_fields
from outrider.engine.toolchain.shell import Command

__all__ = ["CLIENTS", "Call"]

# The options that take a value, each as `short/long` or `long`.
_TEXT = "R/repo b/body F/body-file t/title attach"
_CREATE = f"{_TEXT} a/assignee B/base H/head l/label m/milestone p/project r/reviewer T/template recover type parent"
_CLOSE = "R/repo c/comment r/reason duplicate-of"
_API = "X/method f/raw-field F/field H/header p/preview q/jq t/template input hostname cache"
_CURL = """X/request d/data data-raw data-binary data-ascii data-urlencode json url H/header u/user o/output
    w/write-out A/user-agent e/referer m/max-time x/proxy b/cookie c/cookie-jar D/dump-header"""
_HUB = "m/message F/file b/base h/head r/reviewer a/assign M/milestone l/labels i/issue"
_COMMIT = "m/message F/file trailer C/reuse-message c/reedit-message t/template author date"

_VERBS: dict[str, tuple[Action, str]] = {
    "pr create": ("open_pr", _CREATE),
    "pr new": ("open_pr", _CREATE),
    "pr revert": ("open_pr", _TEXT),
    "pr comment": ("comment", _TEXT),
    "pr review": ("comment", _TEXT),
    "pr close": ("comment", _CLOSE),
    "pr reopen": ("comment", _CLOSE),
    "issue create": ("open_issue", _CREATE),
    "issue new": ("open_issue", _CREATE),
    "issue comment": ("comment", _TEXT),
    "issue close": ("comment", _CLOSE),
    "issue reopen": ("comment", _CLOSE),
    "discussion create": ("open_issue", f"{_TEXT} c/category l/label"),
    "discussion comment": ("comment", _TEXT),
}
# Where a POST submits, below `repos/OWNER/NAME/`. Agents also reply by rewriting a comment, with POST or PATCH.
_ONE_COMMENT = "(?:issues|pulls)/(?:[^/]+/)?comments/[^/]+"
_ENDPOINTS: dict[Action, str] = {
    "open_pr": "pulls",
    "open_issue": "issues",
    "comment": f"(?:issues|pulls|commits)/[^/]+/(?:comments|reviews(?:/[^/]+/events)?)|{_ONE_COMMENT}(?:/replies)?",
}
_MUTATIONS: dict[Action, str] = {
    "open_pr": "(?:create|revert)PullRequest",
    "open_issue": "createIssue|createDiscussion",
    "comment": r"(?:add|update\w+?)(?:Discussion)?Comment|(?:add|submit)PullRequestReview\w*",
}


class Options(NamedTuple):
    values: dict[str, list[str]]
    """By long name, or by letter for a switch."""
    operands: list[str]

    def last(self, name: str) -> str | None:
        return self.values.get(name, [None])[-1]

    def has(self, *switches: str) -> bool:
        return any(self.last(switch) not in (None, "false", "0") for switch in switches)


class Call(NamedTuple):
    """A program's arguments, and what it can see."""

    command: Command
    arguments: Sequence[str]
    environment: Mapping[str, str]
    read: Callable[[str], str | None]

    def options(self, valued: str) -> Options:
        """Read the arguments as getopt_long and Go's pflag do."""
        names = {name: entry.rpartition("/")[2] for entry in valued.split() for name in entry.split("/")}
        found, words = Options({}, []), iter(self.arguments)
        for word in words:
            if word == "--" or word == "-" or not word.startswith("-"):
                found.operands.extend(words if word == "--" else [word])
            elif word.startswith("--"):
                name, equals, value = word[2:].partition("=")
                found.values.setdefault(name, []).append(next(words, "") if name in names and not equals else value)
            else:
                for end, letter in enumerate(word[1:], 2):
                    value = word[end:].removeprefix("=") or next(words, "") if letter in names else ""
                    found.values.setdefault(names.get(letter, letter), []).append(value)
                    if letter in names:
                        break
        return found

    def known(self, text: object) -> str | None:
        return text if isinstance(text, str) and self.command.knows(text) else None

    def read_file(self, name: str) -> str | None:
        if name in ("-", "/dev/stdin"):
            return self.command.stdin
        path = self.command.locate(name)
        return self.command.files[path] if path in self.command.files else self.read(path)

    def git_verb(self) -> tuple[str, Sequence[str]]:
        at = 0
        while at < len(self.arguments) and self.arguments[at].startswith("-"):
            at += 2 if self.arguments[at] in ("-C", "-c") else 1
        return "".join(self.arguments[at : at + 1]), self.arguments[at + 1 :]

    def commit_message(self) -> str:
        values = self._replace(arguments=self.git_verb()[1]).options(_COMMIT).values
        files = [self.read_file(name) or "" for name in values.get("file", [])]
        return "\n\n".join([*values.get("message", []), *files, *values.get("trailer", [])])

    def settle(self, found: Submission, *, has_text: bool, host: str | None = None) -> Submission:
        """Keep of a submission only what is known, and say what is not."""
        target = found.target or self.environment.get("GH_REPO") or None
        doubts = found.doubts + (UNKNOWN_TARGET,) * bool(target and not self.known(target))
        host = host or self.command.variables.get("GH_HOST")
        target = f"https://{host}/{target}" if host and target and target.count("/") == 1 else target
        given = (found.title, found.description, found.base, found.head)
        title, description, base, head = known = tuple(map(self.known, given))
        if found.action == "open_pr" and (known != given or (has_text and description is None)):
            doubts += ("Its text or branch is not known until it runs; write them out, or put the text in a file.",)
        return Submission(found.action, self.known(target), title, description, base, head, found.labels, doubts=doubts)


def _gh(call: Call) -> Iterator[Submission]:
    words, arguments = [], iter(call.arguments)
    for word in arguments:  # as cobra finds a subcommand: an option before it is taken to have a value
        if not word.startswith("-"):
            words.append(word)
        elif "=" not in word and word != "--" and (word.startswith("--") or len(word) == 2):
            next(arguments, None)
    if words[:1] == ["api"]:
        yield from _gh_api(call)
    if len(words) < 2 or " ".join(words[:2]) not in _VERBS:
        return
    action, valued = _VERBS[" ".join(words[:2])]
    options = call.options(valued)
    if options.has("help", "h", "dry-run", "delete-last") or (valued == _CLOSE and not options.last("comment")):
        return
    file = options.last("body-file")
    body = call.read_file(file) if file else options.last("comment" if valued == _CLOSE else "body")
    address = next((word for word in options.operands[2:3] if "://" in word), None)
    target = "/".join(address.split("/")[:5]) if address else options.last("repo")
    doubts = ("Its patch is made on GitHub, and cannot be checked here.",) * (words[1] == "revert")
    found = Submission(action, target, options.last("title"), body, options.last("base"), options.last("head"))
    labels = [label for value in options.values.get("label", []) for label in value.split(",")]
    yield call.settle(found._replace(labels=labels, doubts=doubts), has_text=bool(file))


def _gh_api(call: Call) -> Iterator[Submission]:
    options = call.options(_API)
    pairs = [
        (kind, *pair.partition("=")[::2]) for kind in ("raw-field", "field") for pair in options.values.get(kind, [])
    ]
    fields = {
        key: call.read_file(value[1:]) if kind == "field" and value.startswith("@") else value
        for kind, key, value in pairs
    }
    file = options.last("input")
    method = options.last("method") or ("POST" if fields or file else "GET")
    if len(options.operands) > 1 and not options.has("help", "h"):
        sent = _json_fields(call.read_file(file)) if file else fields
        yield from _request(call, method, options.operands[1], sent, options.last("hostname"))


def _curl(call: Call) -> Iterator[Submission]:
    options = call.options(_CURL)
    data = next((values[-1] for name, values in options.values.items() if name.startswith(("data", "json"))), None)
    method = options.last("request") or ("GET" if data is None or options.has("G", "get") else "POST")
    sent = _json_fields(call.read_file(data[1:]) if data and data.startswith("@") else data)
    for address in options.operands + options.values.get("url", []):
        if re.match(
            r"(?i)(?:https?://)?(?:api\.github\.com|api\.[^/]+\.ghe\.com|[^/]+/api/v3)/|\$\{?GITHUB_API", address
        ):
            yield from _request(call, method, address, sent, None)


def _hub(call: Call) -> Iterator[Submission]:
    options = call.options(_HUB)
    if options.operands[:1] == ["api"]:
        yield from _gh_api(call)
    elif (options.operands[:1] == ["pull-request"] or options.operands[:2] == ["issue", "create"]) and not options.has(
        "help"
    ):
        action: Action = "open_pr" if options.operands[0] == "pull-request" else "open_issue"
        yield Submission(action, doubts=("The options of hub are not read; use gh.",))


def _request(
    call: Call, method: str, address: str, fields: Mapping[str, object], host: str | None
) -> Iterator[Submission]:
    place = re.fullmatch(r"(?is)(?:https?://(?:api\.)?([^/]+))?([^?#]*).*", address)
    assert place
    path = place[2].rstrip("/")
    methods = ("POST", "PATCH") if re.search(f"/{_ONE_COMMENT}$", path) else ("POST",)
    if call.known(method) and method.upper() not in methods:
        return
    if path.rpartition("/")[2] == "graphql":
        yield from _graphql(call, fields)
        return
    repo, _, rest = path.partition("repos/")[2].partition("/")
    for action, endpoint in _ENDPOINTS.items():
        # One expansion may stand for both the owner and the name.
        found = re.fullmatch(f"({'' if call.known(repo) else '|'}[^/]+/)(?:{endpoint})", rest)
        if found or re.fullmatch(f"/?repositories/[^/]+/(?:{endpoint})", path):
            target = f"{repo}/{found[1]}".rstrip("/") if found else None
            submission = from_fields(action, fields, target)
            if target in ("{owner}/{repo}", ":owner/:repo"):
                submission = submission._replace(target=None)
            yield call.settle(submission, has_text="body" in fields, host=place[1] or host)
            return
    if not call.known(path) and not path.count("/") and "body" in fields:
        yield Submission("comment", doubts=("The address that it posts to is unknown.",))


def _graphql(call: Call, fields: Mapping[str, object]) -> Iterator[Submission]:
    query = fields.get("query", "")
    code = re.sub(r'(?s)""".*?(?:"""|\Z)|"(?:[^"\\]+|\\.)*"?|#[^\n]*', " ", query) if isinstance(query, str) else ""
    if re.search(r"\bmutation\b", code):
        for action, names in _MUTATIONS.items():
            yield from (from_fields(action, {}, None) for _ in re.finditer(rf"(?<!mutation )\b(?:{names})\s*\(", code))
    elif call.known(query) is None and not re.search(r"\{\s*\w+\s*[({]", code):
        yield Submission("comment", doubts=("Its GraphQL query is not known until it runs, and may be a mutation.",))


def _json_fields(text: str | None) -> Mapping[str, object]:
    try:
        fields = json.loads(text or "", strict=False)
    except (ValueError, RecursionError):
        fields = None
    return fields if isinstance(fields, dict) else {"body": None, "query": text and text.replace('"', " ")}


CLIENTS: dict[str, Callable[[Call], Iterator[Submission]]] = {"gh": _gh, "hub": _hub, "curl": _curl}
