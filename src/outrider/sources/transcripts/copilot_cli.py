"""Copilot CLI: `session-state/<id>/events.jsonl`, with subagents in the same file."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from outrider.engine.learn.events import Event, Kind
from outrider.sources.transcripts._log import Log, Shape, exited, patched_paths, settled, word

MARK = r'"type"\s*:\s*"(?:session\.(?:start|resume)|user\.message|tool\.execution_start)"'

_FAMILIES = ("session.", "assistant.", "system.", "hook.", "permission.", "subagent.", "skill.", "tool.")
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("bash", "powershell"), "shell"),
    **dict.fromkeys(("edit", "create", "apply_patch"), "edit"),
    "view": "read",
    "skill": "skill",
}
_POLLS = ("read_bash", "read_powershell", "write_bash", "write_powershell")
_EXIT_CODE = re.compile(r"<(?:exited|shellId: \S{1,80} completed) with exit code (-?\d{1,10})>\Z")
_STILL_RUNNING = re.compile(r"<command (?:started in background )?with shellId: ([^\s>]+)")
_TRAILER_LENGTH = 1000


class _Detail(Shape):
    """A result, an error or a session's context."""

    content: Any = None
    message: Any = None
    code: Any = None
    cwd: Any = None


class _Data(Shape, rename="camel"):
    session_id: Any = None
    context: _Detail | str | None = None
    content: Any = None
    source: Any = None
    tool_call_id: Any = None
    parent_tool_call_id: Any = None
    tool_name: Any = None
    arguments: Any = None
    success: Any = None
    result: _Detail | str | None = None
    error: _Detail | str | None = None


class _Line(Shape):
    type: str = ""
    id: str = ""
    timestamp: str = ""
    data: _Data = msgspec.field(default_factory=_Data)


_LINE = msgspec.json.Decoder(_Line)


def stored() -> Iterator[Path]:
    home = Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot")
    for pattern in ("session-state/*.jsonl", "session-state/*/events.jsonl"):
        yield from sorted(home.glob(pattern))


def read(log: Log) -> Iterator[Event]:
    session = cwd = ""
    waiting: dict[str, Event] = {}
    running: dict[str, Event] = {}
    for line in log.lines(_LINE):
        data = line.data
        if line.type == "tool.execution_start":
            thread, tool = word(data.parent_tool_call_id), word(data.tool_name)
            call = Event(_KINDS.get(tool, "tool"), word(data.tool_call_id), line.timestamp, session, thread, cwd, tool)
            waiting[call.id] = _with_arguments(call, data.arguments)
        elif line.type == "tool.execution_complete":
            if answered := waiting.pop(word(data.tool_call_id), None):
                yield from _settle(answered, line, running)
        elif line.type == "user.message":
            if not data.source:
                yield Event("prompt", line.id, line.timestamp, session, "", cwd, text=word(data.content))
        elif line.type == "abort":
            yield Event("interrupt", line.id, line.timestamp, session, "", cwd)
        elif line.type in ("session.start", "session.resume"):
            session = session or word(data.session_id)
            cwd = word(data.context.cwd) if isinstance(data.context, _Detail) else cwd
        elif not line.type.startswith(_FAMILIES):
            log.count_unknown(line.type)
    yield from waiting.values()


def _with_arguments(call: Event, given: object) -> Event:
    if not isinstance(given, dict):
        return replace(call, text=word(given), paths=patched_paths(word(given)))
    text = next(filter(None, map(given.get, ("command", "new_str", "file_text", "skill", "shellId"))), "")
    path = word(given.get("path"))
    return replace(call, text=word(text), paths=(path,) if path else ())


def _settle(call: Event, line: _Line, running: dict[str, Event]) -> Iterator[Event]:
    result, error = line.data.result, line.data.error
    if line.data.success is False:
        message, code = (word(error.message), error.code) if isinstance(error, _Detail) else (word(error), None)
        if code == "rejected":
            yield settled(call, line.timestamp, "rejected", message.partition("User feedback:")[2].strip())
        else:
            yield settled(call, line.timestamp, "refused" if code == "denied" else "failed", message)
        return
    output = word(result.content if isinstance(result, _Detail) else result).rstrip()
    if call.tool in _POLLS:
        yield settled(call, line.timestamp, "ok")
        call = running.pop(call.text, call)
    if (call.kind == "shell" or call.tool in _POLLS) and (ended := _EXIT_CODE.search(output[-_TRAILER_LENGTH:])):
        yield exited(call, line.timestamp, int(ended[1]), call.output + output.removesuffix(ended[0]))
    elif call.kind != "shell":
        yield settled(call, line.timestamp, "ok")
    else:
        call = settled(call, line.timestamp, "unknown", call.output + output)
        if shell := _STILL_RUNNING.search(output[-_TRAILER_LENGTH:]):
            running[shell[1]] = call
        yield call
