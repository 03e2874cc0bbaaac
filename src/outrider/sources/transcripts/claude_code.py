"""Claude Code: `projects/<folder>/<session>.jsonl`, with subagents in files of their own."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from outrider.engine.learn.events import Event, Kind, Outcome
from outrider.sources.transcripts._log import NOTHING, Log, Shape, exited, settled, text_of, word

MARK = (
    r'"(?:parentUuid|leafUuid|isSidechain)"\s*:|"message"\s*:\s*\{\s*"(?:role|content)"'
    r'|"type"\s*:\s*"(?:file-history-snapshot|queue-operation|permission-mode)"'
)

_BOOKKEEPING = {
    *("summary", "system", "progress", "file-history-snapshot", "file-history-delta", "queue-operation", "mode"),
    *("last-prompt", "permission-mode", "ai-title", "custom-title", "pr-link", "agent-name", "bridge-session"),
}
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("Bash", "PowerShell"), "shell"),
    **dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), "edit"),
    **dict.fromkeys(("Read", "Grep", "LS"), "read"),
    "Skill": "skill",
}
_STARTS_WORK = ("<command-name>", "<command-message>", "<bash-input>", "Implement the following plan:")
_INTERRUPT = "[Request interrupted by user"
_NOT_TYPED = (
    *_STARTS_WORK,
    *("<local-command-", "<bash-stdout>", "<bash-stderr>", "<task-notification>", "<system-reminder>", _INTERRUPT),
    *("<ide_opened_file>", "<ide_selection>", "This session is being continued", "Caveat:"),
)
_NEVER_RAN: dict[Outcome, re.Pattern[str]] = {
    "rejected": re.compile(r"The user doesn't want to (?:proceed|take this action)"),
    "refused": re.compile(
        r"Permission (?:to use (?s:.*) has been denied|for this action (?:was|has been) denied)|Blocked:"
        r"|This (?:Bash )?command (?:requires approval|contains multiple operations)|Claude requested permissions"
        r"|(?:Hook )?PreToolUse:|\w+ operation blocked by hook|\w+ (?:in|to) '[^']*' was blocked"
    ),
    "cancelled": re.compile(r"Sibling tool call errored|Cancelled: parallel tool call|\[Request interrupted by user"),
}
_EXIT_CODE = re.compile(r"Exit code (-?\d{1,10})\s?")
_BACKGROUND = re.compile(r"Command [\w ]{1,40}background(?:ed by user)? with ID: (\w+)")
_TASK_ID = re.compile(r"<task[-_]id>(\w+)<")
_TASK_END = re.compile(r"<status>(completed|failed)<")


class _Input(Shape):
    command: Any = None
    file_path: Any = None
    notebook_path: Any = None
    path: Any = None
    skill: Any = None
    new_string: Any = None
    content: Any = None


class _Block(Shape):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: _Input | str | None = None
    tool_use_id: str = ""
    content: msgspec.Raw = NOTHING
    is_error: bool | None = None


class _Message(Shape):
    content: str | list[_Block] | None = None


class _Note(Shape, rename="camel"):
    """An attachment, or a record's origin."""

    type: str = ""
    kind: str = "human"
    command_mode: Any = None
    prompt: Any = None


class _Record(Shape, rename="camel"):
    type: str = ""
    uuid: str = ""
    session_id: str = ""
    agent_id: str | None = None
    timestamp: str = ""
    cwd: str = ""
    version: str = ""
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    prompt_source: str | None = None
    origin: _Note | None = None
    attachment: _Note | None = None
    message: _Message | str | None = None

    def event(self, kind: Kind, key: str, tool: str = "", text: str = "", paths: tuple[str, ...] = ()) -> Event:
        thread = (self.agent_id or "sidechain") if self.is_sidechain else ""
        return Event(kind, key, self.timestamp, self.session_id, thread, self.cwd, tool, text, paths)


_RECORD = msgspec.json.Decoder(_Record)


def stored() -> Iterator[Path]:
    yield Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "projects"


def read(log: Log) -> Iterator[Event]:
    waiting: dict[str, Event] = {}
    in_background: dict[str, Event] = {}
    for record in log.lines(_RECORD):
        content = record.message.content if isinstance(record.message, _Message) else None
        blocks = [_Block("text", content)] if isinstance(content, str) else content or ()
        if record.type == "assistant":
            for block in blocks:
                if block.type == "tool_use":
                    waiting[block.id] = _call(record, block)
        elif record.type == "user":
            results = [block for block in blocks if block.type == "tool_result"]
            for block in results:
                if call := waiting.pop(block.tool_use_id, None):
                    needed = block.is_error or call.kind == "shell" or call.tool == "TaskOutput"
                    output = log.text(block.content) if needed else ""
                    if block.is_error:
                        yield _failure(record, call, output)
                    elif started := _BACKGROUND.match(output):
                        in_background[started[1]] = call
                        yield call
                    else:
                        yield settled(call, record.timestamp, "ok", output)
                        yield from _finished(in_background, output)
            if not results:
                texts = [block.text.strip() for block in blocks if block.type == "text"]
                yield from _said(record, texts, "prompt")
                yield from _finished(in_background, "".join(texts[:1]))
        elif record.type == "attachment":
            if (note := record.attachment) and note.type == "queued_command":
                yield from _finished(in_background, text_of(note.prompt))
                if note.command_mode == "prompt":
                    yield from _said(record, [text_of(note.prompt).strip()], "aside")
        elif record.type not in _BOOKKEEPING:
            log.count_unknown(record.type)
    yield from waiting.values()


def _call(record: _Record, block: _Block) -> Event:
    kind = _KINDS.get(block.name, "tool")
    given = block.input
    if kind == "tool" or not isinstance(given, _Input):
        return record.event(kind, block.id, block.name)
    path = word(given.file_path or given.notebook_path or given.path)
    text = word(given.command or given.skill or given.new_string or given.content)
    return record.event(kind, block.id, block.name, text, (path,) if path else ())


def _failure(record: _Record, call: Event, output: str) -> Event:
    if code := _EXIT_CODE.match(output):
        rest = output[code.end() :]
        if call.tool == "Bash":
            return exited(call, record.timestamp, int(code[1]), rest)
        return settled(call, record.timestamp, "failed", rest)
    message = output.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
    for outcome, pattern in _NEVER_RAN.items():
        if pattern.match(message):
            words = message.partition("the user said:\n")[2].partition("\n\nNote: The user's next message")[0].strip()
            return settled(call, record.timestamp, outcome, "" if words.startswith("The user wants to") else words)
    if call.tool == "Bash" and message == output and record.version.startswith(("0.", "1.")):  # no exit codes yet
        return exited(call, record.timestamp, 1, output)
    return settled(call, record.timestamp, "failed", message)


def _finished(in_background: dict[str, Event], text: str) -> Iterator[Event]:
    """The background command whose end this notification or `TaskOutput` result reports."""
    if text.startswith(("<task-notification>", "<retrieval_status>")):
        task, end = _TASK_ID.search(text), _TASK_END.search(text)
        if task and end and (call := in_background.get(task[1])):
            yield settled(call, "", "ok" if end[1] == "completed" else "failed", text.partition("<output>")[2])


def _said(record: _Record, texts: list[str], kind: Kind) -> Iterator[Event]:
    if record.is_meta or record.is_compact_summary or record.is_sidechain:
        return
    is_human = record.prompt_source != "system" and (record.origin is None or record.origin.kind == "human")
    if is_human and (typed := [text for text in texts if text and not text.startswith(_NOT_TYPED)]):
        yield record.event(kind, record.uuid, text="\n".join(typed))
    elif any(text.startswith(_STARTS_WORK) for text in texts):
        yield record.event("task", record.uuid)
    elif any(text.startswith(_INTERRUPT) for text in texts):
        yield record.event("interrupt", record.uuid)
