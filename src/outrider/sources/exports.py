"""Issues and pull requests from saved files, in every shape that `gh` and the APIs give them."""

import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from outrider.engine.issues import Issue, Item, Listing, PullRequest
from outrider.engine.references import issues_closed_in
from outrider.engine.text import counted, shorten
from outrider.errors import InputError
from outrider.sources.files import StrPath, as_paths, decode, encoding_of, input_name, read_bytes
from outrider.sources.issue_json import ItemJson, to_issue, to_pull

__all__ = ["MAX_EXPORT_BYTES", "read_exports"]

MAX_EXPORT_BYTES = 2**30
"""For each file, after unpacking."""

_I = TypeVar("_I", bound=Item)
_GH_DEFAULT_LIMIT = 30
_SHARE_THAT_CLOSES = 0.1
"""Far more pull requests than this have a closing keyword, and far fewer issues."""
_CURE = "save it with `gh issue list --limit 1000 --json number,title,body,...` or `gh api --paginate`"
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


def read_exports(files: Iterable[StrPath] | StrPath, pull_files: Iterable[StrPath] | StrPath = ()) -> Listing:
    """Read files that hold issues, pull requests or both. In `pull_files`, all but plain issues are pull requests.

    Raises `InputError` for a file that is missing or malformed.
    """
    items: list[Issue | PullRequest] = []
    notes: list[str] = []
    omitted: set[str] = set()
    sources = [(file, False) for file in as_paths(files)] + [(file, True) for file in as_paths(pull_files)]
    for file, only_pulls in sources:
        name = input_name(file)
        doubts: list[str] = []
        rows = _read_rows(file, name, doubts)
        kinds = [row.is_pull() for row in rows]
        if only_pulls and not any(map(_tells_kinds_apart, rows)):
            kinds = [True] * len(rows)
        unmarked_are_pulls = only_pulls or (
            None in kinds and _seems_to_hold_pulls(Path(name).name, rows, is_alone=len(sources) == 1)
        )
        issue_rows = []
        for position, (row, is_pull) in enumerate(zip(rows, kinds, strict=True), 1):
            pull = unmarked_are_pulls if is_pull is None else is_pull
            try:
                if row.title is None and row.number is not None and not pull:
                    raise InputError(f"it has no `title`; {_CURE}")
                items.append(to_pull(row) if pull else to_issue(row))
            except InputError as error:
                raise InputError(f"{name}, item {position}: {error}") from error
            if not pull:
                issue_rows.append(row)
        if len(rows) == _GH_DEFAULT_LIMIT:
            doubts.append(f"holds exactly {_GH_DEFAULT_LIMIT} items, which is where `gh` stops without --limit")
        notes += [f"{name} {doubt}" for doubt in dict.fromkeys(doubts)]
        omitted |= _omitted_fields(issue_rows)
    pulls = _newest([item for item in items if isinstance(item, PullRequest)], items)
    issues = _newest([item for item in items if isinstance(item, Issue)], items)
    return Listing(issues, pulls, tuple(notes), frozenset(omitted))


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


def _read_rows(file: StrPath, name: str, doubts: list[str]) -> list[ItemJson]:
    data = _read_bytes(file, name)
    try:
        values = [value for part in _decode(data) for value in _flatten(part)]
        rows = [row for value in values for row in _unwrap(value, doubts)]
    except msgspec.ValidationError as error:
        problem = str(error).replace("`$[0]", "`$")  # the first index counts the values in the file
        raise InputError(f"{name} is not an export of issues: {problem}; {_CURE}") from error
    except msgspec.DecodeError as error:
        problem = re.sub(r"\(byte (\d+)\)", lambda at: f"at line {data.count(10, 0, int(at[1])) + 1}", str(error))
        raise InputError(f"{name} is not valid JSON: {problem.removeprefix('JSON is malformed: ')}; {_CURE}") from error
    except RecursionError as error:
        raise InputError(f"{name} is nested too deeply to be an export of issues; {_CURE}") from error
    if doubts and not rows:
        raise InputError(f"{name} {doubts[0]}; export it again")
    if (promised := max((value.total_count for value in values), default=0)) > len(rows):
        doubts.append(f"holds {len(rows):,} of the {counted(promised, 'result')} of its search")
    return rows


def _read_bytes(file: StrPath, name: str) -> bytes:
    """The content as UTF-8. It stays bytes, since one emoji makes Python's text four times as large."""
    data = read_bytes(file, MAX_EXPORT_BYTES)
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


def _omitted_fields(rows: list[ItemJson]) -> set[str]:
    absent = msgspec.UNSET
    present = {
        "body": any(row.body is not absent for row in rows),
        "labels": any(row.labels is not absent for row in rows),
        "assignees": any(row.assignees is not absent or row.assignee is not absent for row in rows),
        "comments": any(row.thread or not isinstance(row.comments, int | None) for row in rows)
        or all(row.comments == 0 for row in rows),
    }
    return {name for name, found in present.items() if rows and not found}


def _newest(items: list[_I], everything: list[Issue | PullRequest]) -> tuple[_I, ...]:
    """Of repeats, keep the one updated last. If just one repository is named, the nameless items belong to it."""
    names = {item.repo.lower(): item.repo for item in everything if item.repo}
    only_name = next(iter(names.values())) if len(names) == 1 else None
    kept: dict[tuple[str, int], _I] = {}
    for item in items:
        if only_name and not item.repo:
            item = msgspec.structs.replace(item, repo=only_name)
        key = ((item.repo or "").lower(), item.number)
        other = kept.setdefault(key, item)
        if other.updated_at and item.updated_at and item.updated_at > other.updated_at:
            kept[key] = item
    return tuple(kept.values())
