"""OpenCode: `opencode.db`, the older folders of JSON files, or the output of `opencode export`."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from outrider.engine.learn.events import Event, Kind
from outrider.engine.times import format_time
from outrider.sources.transcripts._log import Log, Shape, exited, patched_paths, settled, word

MARK = r'\A\s*\{\s*"info"\s*:|"parts"\s*:\s*\[\s*\{|"projectID"\s*:'
DATABASE_MARK = b"SQLite format 3\0"

_KINDS: dict[str, Kind] = {
    "bash": "shell",
    **dict.fromkeys(("edit", "write", "multiedit", "apply_patch", "patch"), "edit"),
    "read": "read",
    "skill": "skill",
}
_OTHER_PARTS = {
    *("text", "reasoning", "file", "step-start", "step-finish", "snapshot", "patch", "agent", "retry", "compaction"),
    "subtask",
}
_LAST_MILLISECOND = 2**45
_T = TypeVar("_T")


class _Time(Shape):
    created: float = 0
    start: float = 0
    end: float = 0


class _Info(Shape):
    """Of a session or a message."""

    id: str = ""
    role: str = ""
    directory: str = ""
    parent: str | None = msgspec.field(default=None, name="parentID")
    time: _Time = msgspec.field(default_factory=_Time)


class _Metadata(Shape):
    exit: int | None = None


class _State(Shape):
    status: str = ""
    input: Any = None
    output: Any = None
    error: Any = None
    metadata: _Metadata | None = None
    time: _Time = msgspec.field(default_factory=_Time)


class _Part(Shape):
    type: str = ""
    text: str = ""
    synthetic: bool | None = None
    tool: str = ""
    call_id: str = msgspec.field(default="", name="callID")
    state: _State = msgspec.field(default_factory=_State)


class _Message(Shape):
    info: _Info
    parts: list[_Part]


class _Export(Shape):
    info: _Info
    messages: list[msgspec.Raw]


_INFO, _PART = msgspec.json.Decoder(_Info), msgspec.json.Decoder(_Part)
_MESSAGE, _EXPORT = msgspec.json.Decoder(_Message), msgspec.json.Decoder(_Export)


def stored() -> Iterator[Path]:
    home = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "opencode"
    yield from (*sorted(home.glob("opencode*.db")), home / "storage" / "session")


def read(log: Log) -> Iterator[Event]:
    storage = log.path.absolute().parent.parent.parent
    if log.is_database:
        yield from _read_database(log)
    elif log.path.absolute().parent.parent.name == "session" and (storage / "message").is_dir():
        if session := log.document(_INFO):
            infos = _stored_in(storage / "message" / log.path.stem, _INFO, log)
            messages = (
                _Message(info, [part for _, part in _stored_in(storage / "part" / name, _PART, log)])
                for name, info in infos
            )
            yield from _events(session, messages, log)
    elif export := log.document(_EXPORT):
        yield from _events(export.info, filter(None, (log.decode(_MESSAGE, raw) for raw in export.messages)), log)


def _stored_in(folder: Path, decoder: msgspec.json.Decoder[_T], log: Log) -> Iterator[tuple[str, _T]]:
    for file in sorted(folder.glob("*.json")):
        if record := log.decode(decoder, file.read_bytes()):
            yield file.stem, record


def _read_database(log: Log) -> Iterator[Event]:
    import sqlite3

    def messages(session: str) -> Iterator[_Message]:
        parts: dict[str, list[_Part]] = {}
        for key, data in database.execute(
            "SELECT message_id, data FROM part WHERE message_id IN (SELECT id FROM message WHERE session_id = ?)"
            " ORDER BY id",
            (session,),
        ):
            parts.setdefault(key, []).extend(filter(None, [log.decode(_PART, data or "")]))
        for key, data in database.execute("SELECT id, data FROM message WHERE session_id = ? ORDER BY id", (session,)):
            if info := log.decode(_INFO, data or ""):
                info.id = key
                yield _Message(info, parts.get(key, []))

    try:
        with closing(sqlite3.connect(f"{log.path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            for key, folder, parent in database.execute(
                "SELECT id, directory, parent_id FROM session ORDER BY id DESC"
            ):
                if log.wants(word(folder)):
                    yield from _events(_Info(key, directory=word(folder), parent=parent), messages(key), log)
    except sqlite3.Error as error:
        raise OSError(0, f"not an OpenCode 1.x database ({error})") from error


def _events(session: _Info, messages: Iterable[_Message], log: Log) -> Iterator[Event]:
    place = (session.parent or session.id, session.id if session.parent else "", session.directory)
    for message in messages:
        created = message.info.time.created
        typed = [part.text for part in message.parts if part.type == "text" and not part.synthetic]
        if message.info.role == "user" and typed:
            text = "" if session.parent else "\n".join(typed)  # a subagent's brief is in no person's words
            yield Event("prompt", message.info.id, _time(created), *place, text=text)
        for part in message.parts:
            if part.type == "tool":
                state, given = part.state, part.state.input if isinstance(part.state.input, dict) else {}
                text = word(
                    next(filter(None, map(given.get, ("command", "patchText", "newString", "content", "name"))), "")
                )
                paths = (
                    (path,) if (path := word(given.get("filePath"))) else patched_paths(word(given.get("patchText")))
                )
                # Some providers number their calls from 0 in every reply.
                key, time = f"{part.call_id}@{state.time.start:.0f}", _time(state.time.end or created)
                yield _settle(Event(_KINDS.get(part.tool, "tool"), key, time, *place, part.tool, text, paths), state)
            elif part.type not in _OTHER_PARTS:
                log.count_unknown(part.type)


def _settle(call: Event, state: _State) -> Event:
    error = word(state.error)
    if call.kind == "shell" and state.metadata and state.metadata.exit is not None:
        return exited(call, "", state.metadata.exit, word(state.output))
    if state.status != "error":
        is_done = state.status == "completed" and call.kind != "shell"
        return settled(call, "", "ok" if is_done else "unknown", word(state.output))
    if "The user rejected permission" in error:
        return settled(call, "", "rejected", error.partition("following feedback:")[2].strip())
    if "The user has specified a rule" in error:
        return settled(call, "", "refused")
    return settled(call, "", "cancelled" if error.startswith("Tool execution aborted") else "failed", error)


def _time(milliseconds: float) -> str:
    return format_time(datetime.fromtimestamp(milliseconds / 1000, UTC)) if 0 < milliseconds < _LAST_MILLISECOND else ""
