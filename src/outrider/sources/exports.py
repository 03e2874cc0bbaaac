"""Issues and pull requests from saved files, in every shape that `gh` and the APIs give them."""

import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from outrider.engine.issues import Issue, Item, Listing, PullRequest
from outrider.engine.names import RepoName
from outrider.engine.references import issues_closed_in
from outrider.engine.text import counted, shorten
from outrider.errors import InputError
from outrider.sources.files import StrPath, as_list, decode, encoding_of, input_name, read_bytes
from outrider.sources.issue_json import ItemJson, to_issue, to_pull

__all__ = ["MAX_EXPORT_BYTES", "ExportFile", "load_exports", "parse_exports", "read_exports"]

MAX_EXPORT_BYTES = 2**30
"""For each file, after unpacking."""

_I = TypeVar("_I", bound=Item)
_GH_DEFAULT_LIMIT = 30
_SHARE_THAT_CLOSES = 0.1
"""Far more pull requests than this have a closing keyword, and far fewer issues."""
_CURE = "save it with `gh issue list --limit 1000 --json number,title,body,...` or `gh api --paginate`"
_GITLAB_CURE = (
    "only GitHub's shape is read, so convert it with"
    " `jq 'map({number: .iid, title, body: .description, state, labels, created_at, updated_at,"
    " assignees: [.assignees[].username]})'`"
)
# The first line of a table: `number,title,...`, or the columns that `gh issue list` prints without `--json`.
_TABLE_START = re.compile(
    rb"""[^\n\[{<]*?(?:(?<![^,;\t"])title"?(?:[,;\t]|\r?$)|\d\t(?:open|closed)\t)""", re.IGNORECASE | re.MULTILINE
)
_PULLS_FILE_NAME = re.compile(r"(?<![a-z])(?:prs?|pulls?|pullrequests?)(?![a-z])", re.IGNORECASE)
_ESCAPE = re.compile(rb"\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.", re.IGNORECASE)


class _Value(ItemJson):
    """An item, or a page that holds items, or the error that GitHub answered in place of one."""

    items: list[ItemJson] | None = None
    total_count: int = 0
    incomplete_results: bool = False
    data: Any = None
    errors: list[Any] | None = None
    message: str | None = None


class ExportFile(NamedTuple):
    name: str
    content: bytes
    only_pulls: bool


def read_exports(files: Iterable[StrPath] | StrPath, pull_files: Iterable[StrPath] | StrPath = ()) -> Listing:
    """Read files that hold issues, pull requests or both. In `pull_files`, all but plain issues are pull requests.

    Raises `InputError` for a file that is missing or malformed.
    """
    return parse_exports(load_exports(files, pull_files))


def load_exports(files: Iterable[StrPath] | StrPath, pull_files: Iterable[StrPath] | StrPath = ()) -> list[ExportFile]:
    """The first half of `read_exports`, for a caller that may know the content already."""
    loaded = []
    for given, only_pulls in ((files, False), (pull_files, True)):
        paths: list[StrPath] = as_list(given)
        loaded += [ExportFile(input_name(path), read_bytes(path, MAX_EXPORT_BYTES), only_pulls) for path in paths]
    return loaded


def parse_exports(files: list[ExportFile]) -> Listing:
    """The second half of `read_exports`."""
    listings = [_parse_file(file, is_alone=len(files) == 1) for file in files]
    issues: list[Issue] = []
    pulls: list[PullRequest] = []
    notes: list[str] = []
    omitted: set[str] = set()
    for listing in listings:
        issues += listing.issues
        pulls += listing.pulls
        notes += listing.notes
        omitted |= listing.omitted
    names = {item.repo.lower(): item.repo for item in (*issues, *pulls) if item.repo}
    only_name = next(iter(names.values())) if len(names) == 1 else None
    return Listing(_newest(issues, only_name), _newest(pulls, only_name), tuple(notes), frozenset(omitted))


def _parse_file(file: ExportFile, *, is_alone: bool) -> Listing:
    doubts: list[str] = []
    rows = _read_rows(file, doubts)
    issues, pulls, issue_rows = [], [], []
    for position, (row, is_pull) in enumerate(zip(rows, _which_are_pulls(file, rows, is_alone), strict=True), 1):
        try:
            if is_pull:
                pulls.append(to_pull(row))
            else:
                issues.append(_to_titled_issue(row))
                issue_rows.append(row)
        except InputError as error:
            raise InputError(f"{file.name}, item {position}: {error}") from error
    if len(rows) == _GH_DEFAULT_LIMIT:
        doubts.append(f"holds exactly {_GH_DEFAULT_LIMIT} items, which is where `gh` stops without --limit")
    notes = tuple(f"{file.name} {doubt}" for doubt in dict.fromkeys(doubts))
    return Listing(tuple(issues), tuple(pulls), notes, _omitted_fields(issue_rows))


def _to_titled_issue(row: ItemJson) -> Issue:
    if row.title is None and row.number is not None:
        raise InputError(f"it has no `title`; {_CURE}")
    return to_issue(row)


def _which_are_pulls(file: ExportFile, rows: list[ItemJson], is_alone: bool) -> list[bool]:
    if file.only_pulls and not any(map(_tells_kinds_apart, rows)):
        return [True] * len(rows)
    kinds = [row.is_pull() for row in rows]
    default = file.only_pulls or (None in kinds and _seems_to_hold_pulls(Path(file.name).name, rows, is_alone=is_alone))
    return [default if kind is None else kind for kind in kinds]


def _tells_kinds_apart(row: ItemJson) -> bool:
    """It comes from a list that marks its pull requests, so what is unmarked there is an issue."""
    address = row.html_url or row.url or ""
    return bool(row.pull_request or row.isPullRequest is False or ("/issues/" in address and "/repos/" not in address))


def _seems_to_hold_pulls(file_name: str, rows: list[ItemJson], *, is_alone: bool) -> bool:
    """`gh pr list --json number,title,body` looks just like a list of issues, but for its name and its words."""
    if "issue" in file_name.lower():
        return False
    if _PULLS_FILE_NAME.search(file_name):
        return True
    sample = [] if is_alone else rows[:200]
    closing = sum(bool(issues_closed_in(row.body or "")) for row in sample)
    return closing > _SHARE_THAT_CLOSES * len(sample)


def _read_rows(file: ExportFile, doubts: list[str]) -> list[ItemJson]:
    name, data = file.name, _as_utf8(file.content, file.name)
    try:
        values = list(_flatten(_decode(data)))
        rows = [row for value in values for row in _unwrap(value, doubts)]
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{name} {_diagnose(data, error)}") from error
    if doubts and not rows:
        raise InputError(f"{name} {doubts[0]}; export it again")
    if rows and rows[0].is_from_gitlab():
        raise InputError(f"{name} is an export from GitLab; {_GITLAB_CURE}")
    promised = max((value.total_count for value in values), default=0)
    if promised > len(rows):
        doubts.append(f"holds {len(rows):,} of the {counted(promised, 'result')} of its search")
    return rows


def _diagnose(data: bytes, error: Exception) -> str:
    """Say what a file that could not be decoded is, and how to save the right thing."""
    start = data[:4_096]
    if _TABLE_START.match(start):
        if b"Issue ID" in start and b"Confidential" in start:
            return f"is a CSV export from GitLab; save JSON with `glab issue list --output json`; {_GITLAB_CURE}"
        return f"is a table (CSV or tab-separated), and only JSON is read; {_CURE}"
    if isinstance(error, RecursionError):
        return f"is nested too deeply to be an export of issues; {_CURE}"
    if isinstance(error, msgspec.ValidationError):
        if b'"iid"' in start:
            return f"is an export from GitLab; {_GITLAB_CURE}"
        problem = str(error).replace("`$[0]", "`$")  # The first index counts the values in the file.
        return f"is not an export of issues: {problem}; {_CURE}"
    problem = re.sub(r"\(byte (\d+)\)", lambda at: f"at line {data.count(10, 0, int(at[1])) + 1}", str(error))
    return f"is not valid JSON: {problem.removeprefix('JSON is malformed: ')}; {_CURE}"


def _as_utf8(data: bytes, name: str) -> bytes:
    """The content stays bytes, since one emoji makes Python's text four times as large."""
    data = _unpack(data, name) if data.startswith(b"\x1f\x8b") else data
    data = data if encoding_of(data) == "utf-8" else decode(data).encode()
    if not data or data.isspace():
        raise InputError(f"{name} is empty; {_CURE}")
    return data


def _unpack(packed: bytes, name: str) -> bytes:
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(packed)) as stream:
            size = stream.seek(MAX_EXPORT_BYTES + 1)  # measured first, so that a bomb costs no memory
            if size > MAX_EXPORT_BYTES:
                raise InputError(f"{name} is larger than the limit of {MAX_EXPORT_BYTES:,} bytes unpacked; split it")
            stream.rewind()
            return stream.read(size)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged gzip file: {error}; export it again") from error


def _decode(data: bytes) -> list[Any]:
    """Any number of JSON values, with or without whitespace between them."""
    decoder = msgspec.json.Decoder(_Value | list[_Value | list[_Value]], strict=False)
    try:
        return decoder.decode_lines(data)
    except msgspec.ValidationError:
        raise
    except (msgspec.DecodeError, UnicodeDecodeError):  # a tool that cuts a body short can leave half of a character
        mended = _ESCAPE.sub(lambda escape: rb"\ufffd" if escape[1] else escape[0], decode(data).encode())
        return decoder.decode_lines(mended)


def _flatten(value: Any) -> Iterator[_Value]:
    if isinstance(value, list):
        for part in value:
            yield from _flatten(part)
    else:
        yield value


def _unwrap(value: _Value, doubts: list[str]) -> list[ItemJson]:
    if value.number is not None:
        return [value]
    if problem := value.message or value.errors:
        first = problem[0] if isinstance(problem, list) else problem
        message = first.get("message") if isinstance(first, dict) else first
        doubts.append(f"holds an error from GitHub: {shorten(str(message), 200)}")
    if value.incomplete_results:
        doubts.append("comes from a search that GitHub did not finish")
    if value.items is not None:
        return value.items
    if value.data is not None:
        return msgspec.convert(list(_nodes(value.data)), list[ItemJson])
    return [] if problem else [value]


def _nodes(data: Any) -> Iterator[Any]:
    """The items of a GraphQL answer, whichever query it was."""
    if isinstance(data, dict) and "number" in data:
        yield data
    elif isinstance(data, dict | list):
        for part in data.values() if isinstance(data, dict) else data:
            yield from _nodes(part)


def _omitted_fields(rows: list[ItemJson]) -> frozenset[str]:
    if not rows:
        return frozenset()
    absent = msgspec.UNSET
    present = {
        "body": any(row.body is not absent for row in rows),
        "labels": any(row.labels is not absent for row in rows),
        "assignees": any(row.assignees is not absent or row.assignee is not absent for row in rows),
        "comments": _has_comments(rows),
    }
    return frozenset(name for name, found in present.items() if not found)


def _has_comments(rows: list[ItemJson]) -> bool:
    """REST gives only a count, which is the whole truth only when it is 0."""
    if any(row.thread or not isinstance(row.comments, int | None) for row in rows):
        return True
    return all(row.comments == 0 for row in rows)


def _newest(items: list[_I], only_name: RepoName | None) -> tuple[_I, ...]:
    """Of repeats, keep the one updated last. If just one repository is named, the nameless items belong to it."""
    kept: dict[tuple[str, int], _I] = {}
    for item in items:
        if only_name and not item.repo:
            item = msgspec.structs.replace(item, repo=only_name)
        key = ((item.repo or "").lower(), item.number)
        other = kept.setdefault(key, item)
        if other.updated_at and item.updated_at and item.updated_at > other.updated_at:
            kept[key] = item
    return tuple(kept.values())
