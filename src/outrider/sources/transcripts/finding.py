"""Which files are logs, whose they are, and which belong to a repository."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from outrider.engine.learn.events import Event
from outrider.errors import InputError
from outrider.sources.files import StrPath, decode, open_input
from outrider.sources.transcripts import claude_code, codex, copilot_cli, gemini_cli, opencode
from outrider.sources.transcripts._log import Log

__all__ = ["discover_logs", "logs_under", "read_events"]

# Each has MARK, a pattern that only its logs hold near their start; `stored()`, where they are kept; and `read(log)`.
_READERS = {
    "claude-code": claude_code,
    "codex": codex,
    "gemini-cli": gemini_cli,
    "copilot-cli": copilot_cli,
    "opencode": opencode,
}
_MARKS = re.compile("|".join(f"({reader.MARK})" for reader in _READERS.values()))
_HEAD_BYTES = (2**13, 2**20)
_FOLDER = re.compile(r'"(?:cwd|directory)"\s*:\s*("(?:[^"\\]|\\.)*+")')
_TIME = re.compile(r'"(?:timestamp|startTime)"\s*:\s*"([^"]{1,40})"')
_PROJECT_HASH = re.compile(r'"projectHash"\s*:\s*"(\w+)"')
_ONE_RECORD_A_LINE = re.compile(r"^\{.*\}\r?$", re.MULTILINE)


def logs_under(paths: Iterable[StrPath], spool: Path | None = None) -> list[Log]:
    """Every file at or under these paths, oldest session first. What is no log has no `agent`.

    Standard input and pipes can be read only once, so they are first copied into the folder `spool`.
    """
    given, streams = [], {}
    for path in map(Path, paths):
        if str(path) != "-" and (path.is_file() or path.is_dir()):
            given.append(path)
        elif spool and (str(path) == "-" or path.exists()):
            given.append(spool / str(len(given)))
            streams[given[-1]] = str(path)
            with open_input(path) as stream, given[-1].open("wb") as copy:
                shutil.copyfileobj(stream, copy)
        else:
            raise InputError(f"{path} is not a file or a folder; give the path of an agent's logs")
    return _in_order(_recognise(file, streams.get(file)) for file in _files(given))


def discover_logs(roots: Sequence[str]) -> list[Log]:
    """The logs that the agents keep of work in these folders, oldest session first."""
    hashes = {hashlib.sha256(os.fsencode(root)).hexdigest(): root for root in roots}
    found = []
    for log in map(_recognise, _files(path for reader in _READERS.values() for path in reader.stored())):
        log.roots = tuple(roots)
        log.cwd = hashes.get(log.project_hash, log.cwd)
        may_be_ours = log.is_database or any(reason.startswith("unreadable") for reason in log.skipped)
        if may_be_ours or log.wants(log.cwd) or (log.agent == "claude-code" and _mentions(log.path, roots)):
            found.append(log)
    return _in_order(found)


def read_events(log: Log) -> Iterator[Event]:
    """A log's events. Whatever cannot be read is counted in `log.skipped`."""
    if not log.agent:
        return
    try:
        events: Iterator[Event] = _READERS[log.agent].read(log)
        yield from events if log.wants(log.cwd) else (event for event in events if log.wants(event.cwd))
    except OSError as error:
        log.skipped[f"unreadable: {error.strerror}"] += 1


def _files(paths: Iterable[Path]) -> Iterator[Path]:
    seen = set()
    for path in paths:
        for file in _walk(path):
            if (real := os.path.realpath(file)) not in seen and not (
                file.suffix == ".zst" and file.with_suffix("").is_file()
            ):
                seen.add(real)
                yield file


def _walk(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    unlisted: list[OSError] = []
    for folder, folders, names in os.walk(path, onerror=unlisted.append) if path.is_dir() else ():
        folders[:] = sorted(name for name in folders if name != ".git")
        yield from filter(os.path.isfile, (Path(folder, name) for name in sorted(names)))
    yield from (Path(error.filename) for error in unlisted)


def _in_order(logs: Iterable[Log]) -> list[Log]:
    """An original comes before its forks, and the fullest copy of a session before the others."""
    return sorted(logs, key=lambda log: (log.started, -log.size, log.path))


def _recognise(path: Path, name: str | None = None) -> Log:
    log = Log(path, name or str(path))
    try:
        log.size = path.stat().st_size
        for length in _HEAD_BYTES:
            with log.open() as stream:
                start = stream.read(length)
            if start.startswith(opencode.DATABASE_MARK):
                log.agent, log.is_database = "opencode", True
            elif (head := decode(start)).lstrip().startswith("{") or ".jsonl" in path.suffixes:
                _describe(log, head)
                if len(start) == length and not (log.cwd or log.project_hash):
                    continue
            break
        if not log.agent:
            log.skipped["not an agent's log" if start.strip() else "empty file"] += 1
    except OSError as error:
        log.skipped[f"unreadable: {error.strerror}"] += 1
    return log


def _describe(log: Log, head: str) -> None:
    if mark := _MARKS.search(head):
        log.agent = list(_READERS)[(mark.lastindex or 0) - 1]
    if time := _TIME.search(head):
        log.started = time[1]
    if log.agent == "gemini-cli":
        log.has_lines = bool(_ONE_RECORD_A_LINE.search(head))
        log.project_hash = found[1] if (found := _PROJECT_HASH.search(head)) else ""
        for chats in (folder for folder in log.path.parents if folder.name == "chats"):
            with suppress(OSError):
                log.cwd = decode(chats.with_name(".project_root").read_bytes()).strip()
    elif folder := _FOLDER.search(head):
        with suppress(ValueError):
            log.cwd = json.loads(folder[1])


def _mentions(path: Path, roots: Sequence[str]) -> bool:
    """Whether a session that started elsewhere may have moved into one of the folders."""
    spelled = (re.escape(json.dumps(root, ensure_ascii=False)[:-1].encode(errors="replace")) for root in roots)
    pattern = re.compile(rb'"cwd": ?(?:%b)["/\\]' % b"|".join(spelled))
    with suppress(OSError), path.open("rb") as stream:  # the agent may have purged it by now
        return any(map(pattern.search, iter(lambda: stream.read(_HEAD_BYTES[-1]) + stream.readline(), b"")))
    return False
