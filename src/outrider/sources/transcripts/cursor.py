"""Cursor: `projects/<folder>/agent-transcripts/<session>/<session>.jsonl`. It holds the calls, but no results."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from outrider.engine.learn.events import Event, EventKind
from outrider.engine.times import format_time
from outrider.sources.transcripts._log import Log, Schema, as_text, first_text, patched_paths, typed_text

# The second form has its keys sorted, as a tool that redacts logs may leave them.
MARK = (
    r'\A\s*\{\s*(?:"role"\s*:\s*"(?:user|assistant)"\s*,\s*"message"'
    r'|"message".*\},\s*"role"\s*:\s*"user"\s*\}\r?\n)'
)
TOOL_KINDS: dict[str, EventKind] = {
    **dict.fromkeys(("Shell", "run_terminal_cmd", "run_terminal_command_v2"), "shell"),
    **dict.fromkeys(("StrReplace", "Write", "ApplyPatch", "Delete", "search_replace", "write", "edit_file"), "edit"),
    **dict.fromkeys(("Read", "ReadFile", "read_file"), "read"),
}

_QUERY = re.compile(r"<user_query>(.*?)(?:</user_query>|\Z)", re.DOTALL)
_TIMESTAMP = re.compile(r"<timestamp>\w+, ([^(<]{1,40}) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)")


class _CursorBlock(Schema):
    type: str = ""
    text: str = ""
    name: str = ""
    input: Any = None


class _CursorMessage(Schema):
    content: str | list[_CursorBlock] = ""


class _CursorRecord(Schema):
    role: str = ""
    type: str = ""
    message: _CursorMessage = msgspec.field(default_factory=_CursorMessage)

    @property
    def blocks(self) -> list[_CursorBlock]:
        content = self.message.content
        return [_CursorBlock("text", content)] if isinstance(content, str) else content


_RECORD = msgspec.json.Decoder(_CursorRecord)


def stored(root: Path) -> Iterator[Path]:
    folder = re.sub(r"[^A-Za-z0-9]+", "-", str(root)).strip("-")
    yield Path.home() / ".cursor" / "projects" / folder / "agent-transcripts"


def read(log: Log) -> Iterator[Event]:
    session, thread = _session_of(log)
    blank = Event("prompt", "", "", session, thread, log.cwd)
    for number, record in enumerate(log.lines(_RECORD)):
        key = f"{session}/{thread}:{number}"
        if record.role == "user":
            text = "\n".join(block.text for block in record.blocks)
            blank = replace(blank, time=_time_in(text) or blank.time)
            yield _prompt(replace(blank, id=key), text)
        elif record.role == "assistant":
            for index, block in enumerate(record.blocks):
                if block.type == "tool_use":
                    yield _call(replace(blank, id=f"{key}.{index}"), block)
        elif record.type != "turn_ended":
            log.count_unknown(record.role or record.type)


def _session_of(log: Log) -> tuple[str, str]:
    """Only the file's place names its session and, for a subagent, its thread."""
    if log.path.parent.name == "subagents":
        return log.path.parent.parent.name, log.path.stem
    is_in_place = "agent-transcripts" in log.path.parts
    return log.session or (log.path.stem if is_in_place else log.name), ""


def _time_in(message: str) -> str:
    """Read a stamp such as `Friday, May 8, 2026, 4:16 PM (UTC+5:30)`."""
    if found := _TIMESTAMP.search(message):
        local, sign, hours, minutes = found.groups("")
        offset = f"{sign or '+'}{hours:0>2}{minutes:0>2}"
        with suppress(ValueError, OverflowError):
            return format_time(datetime.strptime(f"{local} {offset}", "%b %d, %Y, %I:%M %p %z"))
    return ""


def _prompt(event: Event, message: str) -> Event:
    if event.thread:
        return replace(event, kind="task")
    query = _QUERY.search(message)
    return replace(event, text=typed_text(query[1] if query else message))


def _call(event: Event, block: _CursorBlock) -> Event:
    call = replace(event, kind=TOOL_KINDS.get(block.name, "tool"), tool=block.name)
    if not isinstance(block.input, dict):
        return replace(call, text=as_text(block.input), paths=patched_paths(as_text(block.input)))
    path = first_text(block.input, "path", "file_path")
    text = first_text(block.input, "command", "new_string", "contents")
    cwd = first_text(block.input, "working_directory") or call.cwd
    return replace(call, text=text, paths=(path,) if path else (), cwd=cwd)
