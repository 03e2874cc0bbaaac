"""Gemini CLI: `tmp/<project>/chats/session-*.json`, or `.jsonl` with updates and rewinds."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

import msgspec

from outrider.engine.learn.events import Event, Kind
from outrider.sources.transcripts._log import Log, Shape, exited, settled, text_of, word

MARK = r'"projectHash"\s*:|"type"\s*:\s*"gemini"'

_KINDS: dict[str, Kind] = {
    "run_shell_command": "shell",
    **dict.fromkeys(("replace", "write_file"), "edit"),
    **dict.fromkeys(("read_file", "list_directory"), "read"),
}
_EXIT_CODE = re.compile(r"^Exit Code: (-?\d{1,10})", re.MULTILINE)
_ECHOED_COMMAND = re.compile(r"\A(?:Command: (?s:.*?)\n)?Output: ")


class _Call(Shape):
    id: str = ""
    name: str = ""
    args: dict[str, Any] | None = None
    status: str = ""
    timestamp: str = ""
    result: Any = None

    @property
    def path(self) -> str:
        return word(next(filter(None, map((self.args or {}).get, ("file_path", "absolute_path", "dir_path"))), ""))


class _Record(Shape, rename="camel"):
    """The whole session, or one line of it: the header, a message, an update or a rewind."""

    session_id: str = ""
    kind: str = ""
    messages: list[msgspec.Raw] | None = None
    id: str = ""
    timestamp: str = ""
    type: str = ""
    content: Any = None
    tool_calls: list[_Call] | None = None
    update: "_Record | None" = msgspec.field(default=None, name="$set")
    rewind_to: str | None = msgspec.field(default=None, name="$rewindTo")


_RECORD = msgspec.json.Decoder(_Record)


def stored() -> Iterator[Path]:
    yield from sorted(Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()).glob(".gemini/tmp/*/chats"))


def read(log: Log) -> Iterator[Event]:
    session = thread = ""
    messages: dict[str, _Record] = {}
    for line in log.lines(_RECORD) if log.has_lines else filter(None, [log.document(_RECORD)]):
        record = line.update or line
        session = session or record.session_id
        thread = session if record.kind == "subagent" else thread
        if record.messages is not None:
            decoded = filter(None, (log.decode(_RECORD, raw) for raw in record.messages))
            messages = {message.id or str(place): message for place, message in enumerate(decoded)}
        elif record.type:
            messages[record.id or str(len(messages))] = record
        while record.rewind_to in messages:
            messages.popitem()
    log.cwd = log.cwd or _project(messages.values(), log.project_hash)
    for message in messages.values():
        if message.type == "user" and (text := text_of(message.content)) and not text.startswith("<session_context>"):
            yield Event("prompt", message.id, message.timestamp, session, thread, text="" if thread else text)
        elif message.type not in ("user", "gemini", "info", "warning", "error"):
            log.count_unknown(message.type)
        for call in message.tool_calls or ():
            given, kind = call.args or {}, _KINDS.get(call.name, "tool")
            path = call.path
            text = word(given.get("command") or given.get("new_string") or given.get("content"))
            time, paths = call.timestamp or message.timestamp, (path,) if path and kind != "shell" else ()
            yield _settle(Event(kind, call.id, time, session, thread, log.cwd, call.name, text, paths), call)


def _project(messages: Iterable[_Record], digest: str) -> str:
    """The folder with this hash, among those above the paths that the calls name."""
    named = {call.path for message in messages for call in message.tool_calls or ()}
    paths = (PureWindowsPath(path) if "\\" in path else PurePosixPath(path) for path in named if len(path) < 1000)
    folders = {str(folder) for path in paths for folder in (path, *path.parents)}
    return next((it for it in folders if hashlib.sha256(it.encode()).hexdigest() == digest), "")


def _settle(event: Event, call: _Call) -> Event:
    output = ""
    for part in call.result if isinstance(call.result, list) else ():
        match part:
            case {"functionResponse": {"response": {"output": str(text)} | {"error": str(text)}}}:
                output += text
    if event.kind == "shell" and (codes := _EXIT_CODE.findall(output)):
        return exited(event, "", int(codes[-1]), _ECHOED_COMMAND.sub("", output))
    if call.status == "cancelled":
        return settled(event, "", "rejected" if "User denied" in output or "User did not" in output else "cancelled")
    if call.status == "error":
        return settled(event, "", "refused" if "denied by policy" in output else "failed", output)
    return settled(event, "", "ok" if call.status == "success" else "unknown", _ECHOED_COMMAND.sub("", output))
