"""OpenCode: `opencode.db`, the older folders of JSON files, or the output of `opencode export`."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from outrider.engine.learn.events import Event, EventKind
from outrider.engine.times import format_time
from outrider.sources.transcripts._log import (
    Log,
    Schema,
    as_text,
    first_text,
    patched_paths,
    typed_text,
    with_exit_code,
    with_result,
)

MARK = r'\A\s*\{\s*"info"\s*:|"parts"\s*:\s*\[\s*\{|"projectID"\s*:'
DATABASE_MARK = b"SQLite format 3\0"

_KINDS: dict[str, EventKind] = {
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


class _OpenCodeTime(Schema):
    created: float = 0
    start: float = 0
    end: float = 0


class _OpenCodeInfo(Schema):
    """Of a session or a message."""

    id: str = ""
    role: str = ""
    directory: str = ""
    parent: str | None = msgspec.field(default=None, name="parentID")
    time: _OpenCodeTime = msgspec.field(default_factory=_OpenCodeTime)


class _OpenCodeMetadata(Schema):
    exit: int | None = None


class _OpenCodeState(Schema):
    status: str = ""
    input: Any = None
    output: Any = None
    error: Any = None
    metadata: _OpenCodeMetadata | None = None
    time: _OpenCodeTime = msgspec.field(default_factory=_OpenCodeTime)


class _OpenCodePart(Schema):
    type: str = ""
    text: str = ""
    synthetic: bool | None = None
    tool: str = ""
    call_id: str = msgspec.field(default="", name="callID")
    state: _OpenCodeState = msgspec.field(default_factory=_OpenCodeState)


class _OpenCodeMessage(Schema):
    info: _OpenCodeInfo
    parts: list[_OpenCodePart]


class _OpenCodeExport(Schema):
    info: _OpenCodeInfo
    messages: list[msgspec.Raw]


_INFO, _PART = msgspec.json.Decoder(_OpenCodeInfo), msgspec.json.Decoder(_OpenCodePart)
_MESSAGE, _EXPORT = msgspec.json.Decoder(_OpenCodeMessage), msgspec.json.Decoder(_OpenCodeExport)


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
                _OpenCodeMessage(info, [part for _, part in _stored_in(storage / "part" / name, _PART, log)])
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

    def messages(session: str) -> Iterator[_OpenCodeMessage]:
        parts: dict[str, list[_OpenCodePart]] = {}
        for key, data in database.execute(
            "SELECT message_id, data FROM part WHERE message_id IN (SELECT id FROM message WHERE session_id = ?)"
            " ORDER BY id",
            (session,),
        ):
            parts.setdefault(key, []).extend(filter(None, [log.decode(_PART, data or "")]))
        for key, data in database.execute("SELECT id, data FROM message WHERE session_id = ? ORDER BY id", (session,)):
            if info := log.decode(_INFO, data or ""):
                info.id = key
                yield _OpenCodeMessage(info, parts.get(key, []))

    try:
        with closing(sqlite3.connect(f"{log.path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            for key, folder, parent in database.execute(
                "SELECT id, directory, parent_id FROM session ORDER BY id DESC"
            ):
                if log.wants(as_text(folder)):
                    yield from _events(_OpenCodeInfo(key, directory=as_text(folder), parent=parent), messages(key), log)
    except sqlite3.Error as error:
        raise OSError(0, f"not an OpenCode 1.x database ({error})") from error


def _events(session: _OpenCodeInfo, messages: Iterable[_OpenCodeMessage], log: Log) -> Iterator[Event]:
    thread = session.id if session.parent else ""
    blank = Event("prompt", "", "", session.parent or session.id, thread, session.directory)
    for message in messages:
        if message.info.role == "user":
            yield from _prompt(blank, message)
        for part in message.parts:
            if part.type == "tool":
                yield _with_outcome(_call(blank, part, message.info.time.created), part.state)
            elif part.type not in _OTHER_PARTS:
                log.count_unknown(part.type)


def _prompt(blank: Event, message: _OpenCodeMessage) -> Iterator[Event]:
    typed = [part.text for part in message.parts if part.type == "text" and not part.synthetic]
    if typed:
        text = "" if blank.thread else typed_text("\n".join(typed))  # A subagent's brief is in no person's words.
        yield replace(blank, id=message.info.id, time=_time(message.info.time.created), text=text)


def _call(blank: Event, part: _OpenCodePart, created: float) -> Event:
    state = part.state
    given = state.input if isinstance(state.input, dict) else {}
    path = as_text(given.get("filePath"))
    return replace(
        blank,
        kind=_KINDS.get(part.tool, "tool"),
        id=f"{part.call_id}@{state.time.start:.0f}",  # Some providers number their calls from 0 in every reply.
        time=_time(state.time.end or created),
        tool=part.tool,
        text=first_text(given, "command", "patchText", "newString", "content", "name"),
        paths=(path,) if path else patched_paths(as_text(given.get("patchText"))),
    )


def _with_outcome(call: Event, state: _OpenCodeState) -> Event:
    if call.kind == "shell" and state.metadata and state.metadata.exit is not None:
        return with_exit_code(call, "", state.metadata.exit, as_text(state.output))
    if state.status == "error":
        return _failure(call, as_text(state.error))
    is_done = state.status == "completed" and call.kind != "shell"
    return with_result(call, "", "ok" if is_done else "unknown", as_text(state.output))


def _failure(call: Event, error: str) -> Event:
    if "The user rejected permission" in error:
        return with_result(call, "", "rejected", error.partition("following feedback:")[2].strip())
    if "The user has specified a rule" in error:
        return with_result(call, "", "refused")
    return with_result(call, "", "cancelled" if error.startswith("Tool execution aborted") else "failed", error)


def _time(milliseconds: float) -> str:
    return format_time(datetime.fromtimestamp(milliseconds / 1000, UTC)) if 0 < milliseconds < _LAST_MILLISECOND else ""
