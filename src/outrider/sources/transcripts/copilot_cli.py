"""Copilot CLI: `session-state/<id>/events.jsonl`, with subagents in the same file."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from outrider.engine.learn.events import Event, EventKind
from outrider.sources.transcripts._log import (
    Log,
    Schema,
    as_text,
    first_text,
    patched_paths,
    refused_by_hook,
    typed_text,
    with_exit_code,
    with_result,
)

MARK = r'"type"\s*:\s*"(?:session\.(?:start|resume)|user\.message|tool\.execution_start)"'

_FAMILIES = ("session.", "assistant.", "system.", "hook.", "permission.", "subagent.", "skill.", "tool.")
_KINDS: dict[str, EventKind] = {
    **dict.fromkeys(("bash", "powershell"), "shell"),
    **dict.fromkeys(("edit", "create", "apply_patch"), "edit"),
    "view": "read",
    "skill": "skill",
}
_POLLS = ("read_bash", "read_powershell", "write_bash", "write_powershell")
_EXIT_CODE = re.compile(r"<(?:exited|shellId: \S{1,80} completed) with exit code (-?\d{1,10})>\Z")
_STILL_RUNNING = re.compile(r"<command (?:started in background )?with shellId: ([^\s>]+)")
_HOOK = re.compile(r"Denied by (?:\w+ )?hook:?")
_TRAILER_LENGTH = 1000


class _CopilotDetail(Schema):
    """A result, an error or a session's context."""

    content: Any = None
    message: Any = None
    code: Any = None
    cwd: Any = None


class _CopilotData(Schema, rename="camel"):
    session_id: Any = None
    context: _CopilotDetail | str | None = None
    content: Any = None
    source: Any = None
    tool_call_id: Any = None
    parent_tool_call_id: Any = None
    tool_name: Any = None
    arguments: Any = None
    output: Any = None
    success: Any = None
    result: _CopilotDetail | str | None = None
    error: _CopilotDetail | str | None = None


class _CopilotRecord(Schema):
    type: str = ""
    id: str = ""
    timestamp: str = ""
    data: _CopilotData = msgspec.field(default_factory=_CopilotData)


_RECORD = msgspec.json.Decoder(_CopilotRecord)


def stored() -> Iterator[Path]:
    home = Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot")
    for pattern in ("session-state/*.jsonl", "session-state/*/events.jsonl"):
        yield from sorted(home.glob(pattern))


def read(log: Log) -> Iterator[Event]:
    session = _CopilotSession()
    for record in log.lines(_RECORD):
        if record.type == "tool.execution_start":
            session.start(record)
        elif record.type == "tool.execution_complete":
            yield from session.complete(record)
        elif record.type == "user.message":
            yield from session.message(record)
        elif record.type == "abort":
            yield session.event("interrupt", record)
        elif record.type.startswith(_FAMILIES):
            session.note(record)
        else:
            log.count_unknown(record.type)
    yield from session.waiting.values()


class _CopilotSession:
    def __init__(self) -> None:
        self.id = self.cwd = ""
        self.waiting: dict[str, Event] = {}
        self.running: dict[str, Event] = {}
        """The command in each shell that has not ended yet."""
        self.stop_reason = ""
        """What a Stop hook last answered. It comes again as a user's message."""

    def event(self, kind: EventKind, record: _CopilotRecord, text: str = "") -> Event:
        return Event(kind, record.id, record.timestamp, self.id, "", self.cwd, text=text)

    def note(self, record: _CopilotRecord) -> None:
        data = record.data
        if record.type in ("session.start", "session.resume"):
            self.id = self.id or as_text(data.session_id)
            if isinstance(data.context, _CopilotDetail):
                self.cwd = as_text(data.context.cwd)
        elif record.type == "hook.end" and isinstance(data.output, dict):
            self.stop_reason = as_text(data.output.get("reason"))

    def message(self, record: _CopilotRecord) -> Iterator[Event]:
        text = as_text(record.data.content)
        if text and text == self.stop_reason:
            yield refused_by_hook(self.event("stop", record), "", text)
        elif not record.data.source:
            yield self.event("prompt", record, typed_text(text))

    def start(self, record: _CopilotRecord) -> None:
        data = record.data
        key, thread, tool = as_text(data.tool_call_id), as_text(data.parent_tool_call_id), as_text(data.tool_name)
        call = Event(_KINDS.get(tool, "tool"), key, record.timestamp, self.id, thread, self.cwd, tool)
        self.waiting[key] = _with_arguments(call, data.arguments)

    def complete(self, record: _CopilotRecord) -> Iterator[Event]:
        data, time = record.data, record.timestamp
        call = self.waiting.pop(as_text(data.tool_call_id), None)
        if call is None:
            return
        if data.success is False:
            yield _failure(call, time, data.error)
            return
        output = as_text(data.result.content if isinstance(data.result, _CopilotDetail) else data.result).rstrip()
        if call.kind == "shell":
            yield self.add_output(call, time, output)
            return
        yield with_result(call, time, "ok")
        if call.tool in _POLLS:
            yield self.add_output(self.running.pop(call.text, call), time, output)

    def add_output(self, command: Event, time: str, output: str) -> Event:
        trailer = output[-_TRAILER_LENGTH:]
        if ended := _EXIT_CODE.search(trailer):
            return with_exit_code(command, time, int(ended[1]), command.output + output.removesuffix(ended[0]))
        if command.kind != "shell":
            return with_result(command, time, "ok")
        command = with_result(command, time, "unknown", command.output + output)
        if shell := _STILL_RUNNING.search(trailer):
            self.running[shell[1]] = command
        return command


def _with_arguments(call: Event, given: object) -> Event:
    if not isinstance(given, dict):
        return replace(call, text=as_text(given), paths=patched_paths(as_text(given)))
    text = first_text(given, "command", "new_str", "file_text", "skill", "shellId")
    path = as_text(given.get("path"))
    return replace(call, text=text, paths=(path,) if path else ())


def _failure(call: Event, time: str, error: _CopilotDetail | str | None) -> Event:
    detail = error if isinstance(error, _CopilotDetail) else _CopilotDetail(message=error)
    message = as_text(detail.message)
    if detail.code == "rejected":
        return with_result(call, time, "rejected", message.partition("User feedback:")[2].strip())
    if hook := _HOOK.match(message):
        return refused_by_hook(call, time, message[hook.end() :])
    return with_result(call, time, "refused" if detail.code == "denied" else "failed", message)
