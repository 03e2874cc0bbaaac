"""Gemini CLI: `tmp/<project>/chats/session-*.json`, or `.jsonl` with updates and rewinds."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

import msgspec

from outrider.engine.learn.events import Event, EventKind
from outrider.sources.transcripts._log import (
    Log,
    Schema,
    first_text,
    refused_by_hook,
    text_of,
    typed_text,
    with_exit_code,
    with_result,
)

MARK = r'"projectHash"\s*:|"type"\s*:\s*"gemini"'

_KINDS: dict[str, EventKind] = {
    "run_shell_command": "shell",
    **dict.fromkeys(("replace", "write_file"), "edit"),
    **dict.fromkeys(("read_file", "list_directory"), "read"),
}
_MAX_PATH = 1000
_HOOK = "Tool execution blocked:"
_WRAPPER = re.compile(r"\A<untrusted_context>\n?|\n?</untrusted_context>\Z")
_EXIT_CODE = re.compile(r"^Exit Code: (-?\d{1,10})", re.MULTILINE)
_ECHOED_COMMAND = re.compile(r"\A(?:Command: (?s:.*?)\n)?Output: ")


class _GeminiCall(Schema):
    id: str = ""
    name: str = ""
    args: dict[str, Any] | None = None
    status: str = ""
    timestamp: str = ""
    result: Any = None

    @property
    def path(self) -> str:
        return first_text(self.args or {}, "file_path", "absolute_path", "dir_path")


class _GeminiRecord(Schema, rename="camel"):
    """The whole session, or one line of it: the header, a message, an update or a rewind."""

    session_id: str = ""
    kind: str = ""
    messages: list[msgspec.Raw] | None = None
    id: str = ""
    timestamp: str = ""
    type: str = ""
    content: Any = None
    tool_calls: list[_GeminiCall] | None = None
    update: "_GeminiRecord | None" = msgspec.field(default=None, name="$set")
    rewind_to: str | None = msgspec.field(default=None, name="$rewindTo")


_RECORD = msgspec.json.Decoder(_GeminiRecord)


def stored() -> Iterator[Path]:
    yield from sorted(Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()).glob(".gemini/tmp/*/chats"))


def read(log: Log) -> Iterator[Event]:
    chat = _GeminiChat()
    records = log.lines(_RECORD) if log.has_lines else filter(None, [log.document(_RECORD)])
    for record in records:
        chat.apply(record.update or record, log)
    log.cwd = log.cwd or _project(chat.messages.values(), log.project_hash)
    for message in chat.messages.values():
        if message.type == "user":
            yield from chat.prompt(message)
        elif message.type not in ("gemini", "info", "warning", "error"):
            log.count_unknown(message.type)
        for call in message.tool_calls or ():
            yield _with_outcome(chat.call(call, message.timestamp, log.cwd), call)


class _GeminiChat:
    """The messages that are left after every update and rewind."""

    def __init__(self) -> None:
        self.session = self.thread = ""
        self.messages: dict[str, _GeminiRecord] = {}

    def apply(self, record: _GeminiRecord, log: Log) -> None:
        self.session = self.session or record.session_id
        if record.kind == "subagent":
            self.thread = self.session
        if record.messages is not None:
            self.messages = {}
            for raw in record.messages:
                self.add(log.decode(_RECORD, raw))
        elif record.type:
            self.add(record)
        while record.rewind_to in self.messages:
            self.messages.popitem()

    def add(self, message: _GeminiRecord | None) -> None:
        if message:
            self.messages[message.id or str(len(self.messages))] = message

    def prompt(self, message: _GeminiRecord) -> Iterator[Event]:
        text = typed_text(text_of(message.content))
        if text and not text.startswith("<session_context>"):
            # A subagent's brief is in no person's words.
            yield Event(
                "prompt", message.id, message.timestamp, self.session, self.thread, text="" if self.thread else text
            )

    def call(self, call: _GeminiCall, time: str, cwd: str) -> Event:
        kind = _KINDS.get(call.name, "tool")
        text = first_text(call.args or {}, "command", "new_string", "content")
        paths = (call.path,) if call.path and kind != "shell" else ()
        return Event(kind, call.id, call.timestamp or time, self.session, self.thread, cwd, call.name, text, paths)


def _project(messages: Iterable[_GeminiRecord], digest: str) -> str:
    """Return the folder with this hash, among those above the paths that the calls name."""
    named = {call.path for message in messages for call in message.tool_calls or ()}
    for name in named:
        path = PureWindowsPath(name[:_MAX_PATH]) if "\\" in name else PurePosixPath(name[:_MAX_PATH])
        for folder in map(str, (path, *path.parents)):
            if hashlib.sha256(folder.encode()).hexdigest() == digest:
                return folder
    return ""


def _output_of(call: _GeminiCall) -> str:
    output = ""
    for part in call.result if isinstance(call.result, list) else ():
        match part:
            case {"functionResponse": {"response": {"output": str(text)} | {"error": str(text)}}}:
                output += text
    return _WRAPPER.sub("", output)


def _with_outcome(event: Event, call: _GeminiCall) -> Event:
    output = _output_of(call)
    if event.kind == "shell" and (codes := _EXIT_CODE.findall(output)):
        return with_exit_code(event, "", int(codes[-1]), _ECHOED_COMMAND.sub("", output))
    if call.status == "cancelled":
        by_person = "User denied" in output or "User did not" in output
        return with_result(event, "", "rejected" if by_person else "cancelled")
    if call.status == "error":
        return _failure(event, output)
    return with_result(event, "", "ok" if call.status == "success" else "unknown", _ECHOED_COMMAND.sub("", output))


def _failure(event: Event, output: str) -> Event:
    if output.startswith(_HOOK):
        return refused_by_hook(event, "", output.removeprefix(_HOOK))
    return with_result(event, "", "refused" if "denied by policy" in output else "failed", output)
