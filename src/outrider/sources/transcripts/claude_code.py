"""Claude Code: `projects/<folder>/<session>.jsonl`, with subagents in files of their own."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from outrider.engine.learn.events import Event, EventKind
from outrider.sources.transcripts._log import (
    NOTHING,
    Log,
    Schema,
    as_text,
    refused_by_hook,
    text_of,
    typed_text,
    with_exit_code,
    with_result,
)

MARK = (
    r'"(?:parentUuid|leafUuid|isSidechain)"\s*:|"message"\s*:\s*\{\s*"(?:role|content)"'
    r'|"type"\s*:\s*"(?:file-history-snapshot|queue-operation|permission-mode)"'
)
TOOL_KINDS: dict[str, EventKind] = {
    **dict.fromkeys(("Bash", "PowerShell"), "shell"),
    **dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), "edit"),
    **dict.fromkeys(("Read", "Grep", "LS"), "read"),
    "Skill": "skill",
}

_BOOKKEEPING = {
    *("summary", "system", "progress", "file-history-snapshot", "file-history-delta", "queue-operation", "mode"),
    *("last-prompt", "permission-mode", "ai-title", "custom-title", "pr-link", "agent-name", "bridge-session"),
    *("api-request", "api-request-blob", "api-request-route", "api-request-shape", "atis-latch", "call-started"),
    *("cost-state", "tools-used", "agent-setting", "agent-color", "worktree-state"),
}
_STARTS_WORK = ("<command-name>", "<command-message>", "<bash-input>", "Implement the following plan:")
_INTERRUPT = "[Request interrupted by user"
_STOP_HOOK = "Stop hook feedback:"
_NOT_TYPED = (
    *_STARTS_WORK,
    *("<local-command-", "<bash-stdout>", "<bash-stderr>", "<task-notification>", "<teammate-message", _INTERRUPT),
    *("This session is being continued", "Caveat:", "Base directory for this skill:", _STOP_HOOK),
)
_REJECTED = re.compile(r"The user doesn't want to (?:proceed|take this action)|Permission for this tool use was denied")
_USERS_WORDS = re.compile(r"[Tt]he user said:\n(?!The user wants to)(.*?)(?:\n\nNote: The user's next|\Z)", re.DOTALL)
_HOOK = re.compile(
    r"(?:Hook )?PreToolUse:\S+ (?:denied this tool|hook (?:blocking )?error:)?|\w+ operation blocked by hook:?"
    # Some versions give the hook's reason alone. The tools' own errors start with a tag, and so do not match.
    r"|(?=[^<\n']{0,60}\b(?i:blocked)\b)"
)
_HOOK_COMMAND = re.compile(r"\A[\s-]*\[.{1,300}?\]: ")
_REFUSED = re.compile(
    r"Permission (?:to use (?s:.*) has been denied|for this action (?:was|has been) denied)|Blocked:"
    r"|This (?:Bash )?command (?:requires approval|contains multiple operations)|Claude requested permissions"
    r"|\w+ (?:in|to) '[^']*' was blocked"
)
_CANCELLED = re.compile(r"Sibling tool call errored|Cancelled: parallel tool call|\[Request interrupted by user")
_EXIT_CODE = re.compile(r"Exit code (-?\d{1,10})\s?")
_BACKGROUND = re.compile(r"Command [\w ]{1,40}background(?:ed by user)? with ID: (\w+)")
_TASK_ID = re.compile(r"<task[-_]id>(\w+)<")
_TASK_END = re.compile(r"<status>(completed|failed)<")


class _ToolInput(Schema):
    command: Any = None
    file_path: Any = None
    notebook_path: Any = None
    path: Any = None
    skill: Any = None
    subagent_type: Any = None
    new_string: Any = None
    content: Any = None

    @property
    def text(self) -> str:
        return as_text(self.command or self.skill or self.new_string or self.content)

    @property
    def paths(self) -> tuple[str, ...]:
        path = as_text(self.file_path or self.notebook_path or self.path)
        return (path,) if path else ()


class _ContentBlock(Schema):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: _ToolInput | str | None = None
    tool_use_id: str = ""
    content: msgspec.Raw = NOTHING
    is_error: bool | None = None


class _ClaudeMessage(Schema):
    content: str | list[_ContentBlock] | None = None


class _Annotation(Schema, rename="camel"):
    """An attachment, a record's origin, or a decision on a permission."""

    type: str = ""
    kind: str = "human"
    command_mode: Any = None
    prompt: Any = None
    decision: Any = None
    reason_code: Any = None


class _ClaudeRecord(Schema, rename="camel"):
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
    origin: _Annotation | None = None
    attachment: _Annotation | None = None
    permission_decision: _Annotation | None = None
    message: _ClaudeMessage | str | None = None

    @property
    def blocks(self) -> Sequence[_ContentBlock]:
        content = self.message.content if isinstance(self.message, _ClaudeMessage) else None
        return [_ContentBlock("text", content)] if isinstance(content, str) else content or ()

    @property
    def is_from_person(self) -> bool:
        return self.prompt_source != "system" and (self.origin is None or self.origin.kind == "human")

    @property
    def is_hook_refusal(self) -> bool:
        decided = self.permission_decision
        return bool(decided and decided.decision == "reject" and as_text(decided.reason_code).startswith("hook:"))

    def event(self, kind: EventKind, key: str, tool: str = "", text: str = "", paths: tuple[str, ...] = ()) -> Event:
        thread = (self.agent_id or "sidechain") if self.is_sidechain else ""
        return Event(kind, key, self.timestamp, self.session_id, thread, self.cwd, tool, text, paths)


_RECORD = msgspec.json.Decoder(_ClaudeRecord)


def stored() -> Iterator[Path]:
    yield Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "projects"


def read(log: Log) -> Iterator[Event]:
    session = _ClaudeSession(log)
    for record in log.lines(_RECORD):
        if record.type == "assistant":
            session.start_calls(record)
        elif record.type == "user":
            yield from session.read_user_record(record)
        elif record.type == "attachment":
            yield from session.read_attachment(record)
        elif record.type not in _BOOKKEEPING:
            log.count_unknown(record.type)
    yield from session.waiting.values()


def read_user_message(texts: Sequence[str], kind: EventKind = "prompt") -> tuple[EventKind, str] | None:
    """Return what kind of event the texts of a user's message are, and the part that the person typed."""
    typed = [text for text in map(typed_text, texts) if text and not text.startswith(_NOT_TYPED)]
    if typed:
        return kind, "\n".join(typed)
    if any(text.startswith(_INTERRUPT) for text in texts):
        return "interrupt", ""
    if any(text.startswith((*_STARTS_WORK, "<system_instruction>")) for text in texts):
        return "task", ""
    return None


def read_error(call: Event, time: str, output: str) -> Event:
    """Give a call the outcome that its error text shows."""
    if code := _EXIT_CODE.match(output):
        if call.tool == "Bash":
            return with_exit_code(call, time, int(code[1]), output[code.end() :])
        return with_result(call, time, "failed", output[code.end() :])
    message = output.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
    if _REJECTED.match(message):
        words = _USERS_WORDS.search(message)
        return with_result(call, time, "rejected", words[1].strip() if words else "")
    if hook := _HOOK.match(output):
        return refused_by_hook(call, time, _HOOK_COMMAND.sub("", output[hook.end() :]))
    if _REFUSED.match(message):
        return with_result(call, time, "refused", message if message.startswith("Blocked:") else "")
    if _CANCELLED.match(message):
        return with_result(call, time, "cancelled")
    return with_result(call, time, "failed", message)


def is_error(output: str) -> bool:
    """Return whether a result reads as an error, for a copy of the log that lacks the flag."""
    starts = ("<tool_use_error>", "PreToolUse:", "Hook PreToolUse:", "File does not exist")
    return output.startswith(starts) or any(pattern.match(output) for pattern in (_EXIT_CODE, _REJECTED, _REFUSED))


class _ClaudeSession:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.waiting: dict[str, Event] = {}
        self.in_background: dict[str, Event] = {}

    def start_calls(self, record: _ClaudeRecord) -> None:
        for block in record.blocks:
            if block.type == "tool_use":
                self.waiting[block.id] = _call(record, block)

    def read_user_record(self, record: _ClaudeRecord) -> Iterator[Event]:
        blocks = record.blocks
        results = [block for block in blocks if block.type == "tool_result"]
        for block in results:
            if call := self.waiting.pop(block.tool_use_id, None):
                yield from self.read_result(record, block, call)
        if not results:
            texts = [block.text.strip() for block in blocks if block.type == "text"]
            yield from _message(record, texts, "prompt")
            yield from self.finish_background("".join(texts[:1]))

    def read_attachment(self, record: _ClaudeRecord) -> Iterator[Event]:
        attachment = record.attachment
        if attachment and attachment.type == "queued_command":
            text = text_of(attachment.prompt).strip()
            yield from self.finish_background(text)
            if attachment.command_mode == "prompt":
                yield from _message(record, [text], "aside")

    def read_result(self, record: _ClaudeRecord, block: _ContentBlock, call: Event) -> Iterator[Event]:
        if block.is_error:
            yield _failure(record, call, self.log.text(block.content))
            return
        is_needed = call.kind == "shell" or call.tool == "TaskOutput"
        output = self.log.text(block.content) if is_needed else ""
        if started := _BACKGROUND.match(output):
            self.in_background[started[1]] = call
            yield call
            return
        yield with_result(call, record.timestamp, "ok", output)
        if call.tool == "TaskOutput":
            yield from self.finish_background(output)

    def finish_background(self, text: str) -> Iterator[Event]:
        """Yield the background command whose end a notification or a `TaskOutput` result reports."""
        if not text.startswith(("<task-notification>", "<retrieval_status>")):
            return
        task, end = _TASK_ID.search(text), _TASK_END.search(text)
        if task and end and (call := self.in_background.get(task[1])):
            yield with_result(call, "", "ok" if end[1] == "completed" else "failed", text.partition("<output>")[2])


def _call(record: _ClaudeRecord, block: _ContentBlock) -> Event:
    kind = TOOL_KINDS.get(block.name, "tool")
    given = block.input
    if not isinstance(given, _ToolInput):
        return record.event(kind, block.id, block.name)
    if kind == "tool":
        return record.event(kind, block.id, block.name, as_text(given.subagent_type))
    return record.event(kind, block.id, block.name, given.text, given.paths)


def _failure(record: _ClaudeRecord, call: Event, output: str) -> Event:
    event = read_error(call, record.timestamp, output)
    if event.outcome != "failed":
        return event
    if record.is_hook_refusal:
        return refused_by_hook(call, record.timestamp, output)
    has_no_exit_codes = record.version.startswith(("0.", "1."))
    if has_no_exit_codes and call.tool == "Bash" and event.output == output:
        return with_exit_code(call, record.timestamp, 1, output)
    return event


def _message(record: _ClaudeRecord, texts: list[str], kind: EventKind) -> Iterator[Event]:
    if texts and texts[0].startswith(_STOP_HOOK):
        reason = _HOOK_COMMAND.sub("", texts[0].removeprefix(_STOP_HOOK))
        yield refused_by_hook(record.event("stop", record.uuid), "", reason)
        return
    if record.is_meta or record.is_compact_summary or record.is_sidechain:
        return
    message = read_user_message(texts, kind)
    if message and (record.is_from_person or not message[1]):
        yield record.event(message[0], record.uuid, text=message[1])
