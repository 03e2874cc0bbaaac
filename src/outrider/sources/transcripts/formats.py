"""Telling which format a log has, reading it, and noticing when that format has changed."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from outrider.engine.learn.events import CALLS, Event
from outrider.sources.files import decode
from outrider.sources.transcripts import aider, claude_code, codex, copilot_cli, cursor, gemini_cli, opencode, specstory
from outrider.sources.transcripts._log import Log

__all__ = ["FORMAT_WARNINGS", "read_events", "recognise"]

# Each has `read(log)`, and `MARK`, a pattern that only its logs hold near their start. The earliest match wins.
_READERS = {
    "cursor": cursor,
    "claude-code": claude_code,
    "codex": codex,
    "gemini-cli": gemini_cli,
    "copilot-cli": copilot_cli,
    "opencode": opencode,
    "specstory": specstory,
    "aider": aider,
}
_MARKS = re.compile("|".join(f"({reader.MARK})" for reader in _READERS.values()))
_MARKDOWN = {"specstory": re.compile(specstory.MARK), "aider": re.compile(aider.MARK)}
_WITHOUT_EXIT_CODES = ("cursor", "specstory", "aider")
_HEAD_BYTES = (2**13, 2**16, 2**20)
_FOLDER = re.compile(r'"(?:cwd|directory)"\s*:\s*("(?:[^"\\]|\\.)*+")')
_TIME = re.compile(r'"(?:timestamp|startTime)"\s*:\s*"([^"]{1,40})"')
_PROJECT_HASH = re.compile(r'"projectHash"\s*:\s*"(\w+)"')
_ONE_RECORD_A_LINE = re.compile(r"^\{.*\}\r?$", re.MULTILINE)

_NO_PROMPTS = "tool calls, but no prompt"
_NO_RESULTS = "commands, but no result of any"
_NO_EVENTS = "unknown records, but no prompt or tool call"
FORMAT_WARNINGS = (_NO_PROMPTS, _NO_RESULTS, _NO_EVENTS)
"""These reasons in `Log.skipped` suggest that an agent has changed its format."""


def recognise(log: Log) -> Log:
    """Fill in what the start of a log tells of it. What is no log gets no `agent`."""
    try:
        log.size = log.path.stat().st_size if log.content is None else len(log.content)
        is_empty = not _read_head(log).strip()
    except OSError as error:
        log.skipped[f"unreadable: {error.strerror}"] += 1
        return log
    if not log.agent:
        log.skipped["empty file" if is_empty else "not an agent's log"] += 1
    return log


def read_events(log: Log) -> Iterator[Event]:
    """Yield a log's events. Whatever cannot be read is counted in `log.skipped`."""
    if not log.agent:
        return
    wants_all = log.wants(log.cwd)
    seen: Counter[tuple[str, bool, bool]] = Counter()
    try:
        for event in _READERS[log.agent].read(log):
            seen[event.kind, bool(event.thread), event.outcome != "unknown"] += 1
            if wants_all or log.wants(event.cwd):
                yield event
    except OSError as error:
        log.skipped[f"unreadable: {error.strerror}"] += 1
        return
    log.skipped.update(_format_warnings(log, seen))


def _format_warnings(log: Log, seen: Counter[tuple[str, bool, bool]]) -> Iterator[str]:
    """`seen` counts the events by their kind, whether they are a subagent's, and whether they have an outcome."""
    if _lacks_prompts({kind for kind, is_subagent, _ in seen if not is_subagent}):
        yield _NO_PROMPTS
    if not seen and any(reason.startswith("unknown record") for reason in log.skipped):
        yield _NO_EVENTS
    with_result = seen["shell", False, True] + seen["shell", True, True]
    without_result = seen["shell", False, False] + seen["shell", True, False]
    # One command may simply be running still.
    if without_result > 1 and not with_result and log.agent not in _WITHOUT_EXIT_CODES:
        yield _NO_RESULTS


def _lacks_prompts(kinds: set[str]) -> bool:
    return bool(kinds & CALLS) and not kinds & {"prompt", "aside", "task"}


def _read_head(log: Log) -> bytes:
    """Describe the log from its start, and read further only if that does not name its project."""
    for length in _HEAD_BYTES:
        with log.open() as stream:
            start = stream.read(length)
        if start.startswith(opencode.DATABASE_MARK):
            log.agent, log.is_database = "opencode", True
            break
        head = decode(start)
        if not head.lstrip().startswith("{") and ".jsonl" not in log.path.suffixes:
            log.agent = _markdown_format(head)
            break
        _describe(log, head)
        if len(start) < length or log.cwd or log.project_hash:
            break
    return start


def _markdown_format(head: str) -> str:
    return next((name for name, mark in _MARKDOWN.items() if mark.match(head)), "")


def _describe(log: Log, head: str) -> None:
    if mark := _MARKS.search(head):
        log.agent = list(_READERS)[(mark.lastindex or 0) - 1]
    if time := _TIME.search(head):
        log.started = time[1]
    if log.agent == "gemini-cli":
        _describe_gemini(log, head)
    elif log.agent != "cursor" and (folder := _FOLDER.search(head)):
        with suppress(ValueError):
            log.cwd = json.loads(folder[1])


def _describe_gemini(log: Log, head: str) -> None:
    log.has_lines = bool(_ONE_RECORD_A_LINE.search(head))
    if found := _PROJECT_HASH.search(head):
        log.project_hash = found[1]
    for folder in log.path.parents:
        if folder.name == "chats":
            with suppress(OSError):
                log.cwd = decode(folder.with_name(".project_root").read_bytes()).strip()
