"""Codex CLI: `sessions/YYYY/MM/DD/rollout-*.jsonl`, one file a thread.

A command's result comes in the call's output, in an `exec_command_end` report or, from 0.147, in an `item_completed`
record. Newer models run their commands inside a JavaScript `exec` call, which is called a script here.
"""

import os
import re
import shlex
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import msgspec
from msgspec.structs import replace

from outrider.engine.learn.events import Event, EventKind, Outcome
from outrider.sources.transcripts._log import (
    NOTHING,
    Log,
    Schema,
    as_text,
    patched_paths,
    refused_by_hook,
    typed_text,
    with_exit_code,
    with_result,
)

MARK = r'"type"\s*:\s*"(?:session_meta|turn_context|response_item|event_msg)"'
SHELLS = ("shell", "shell_command", "exec_command", "container.exec")

_BOOKKEEPING = {
    *("response_item", "event_msg", "compacted", "world_state", "inter_agent_communication_metadata"),
    "token_usage_record",
}
_OTHER_ITEMS = {
    *("AgentMessage", "Reasoning", "Plan", "McpToolCall", "WebSearch", "ImageView", "ImageGeneration", "Sleep"),
    *("ContextCompaction", "DynamicToolCall", "CollabAgentToolCall", "SubAgentActivity", "Extension"),
    *("EnteredReviewMode", "ExitedReviewMode"),
}
_RECENT_CALLS = 20
_REVIEW_REQUESTS = ("Review the current code changes", "Review the code changes against the base branch")
_AFTER_EDITOR_CONTEXT = "## My request for Codex:"
_EXIT_CODE = re.compile(r"\n(?:Exit code:|Process exited with code) (-?\d{1,10})$", re.MULTILINE)
_STILL_RUNNING = re.compile(r"^(Process|Script) running with (?:session|cell) ID (\w+)$", re.MULTILINE)
_SCRIPT_COMMAND = re.compile(r"""\bcmd"?\s{0,9}:\s{0,9}("(?:[^"\\]|\\.)*+"|'[^'\\]*+'|`[^`\\$]*+`)""")
_SCRIPT_POLL = re.compile(r'write_stdin\(\s*\{\s*"?session_id"?\s*:\s*(\d+)')
_SCRIPT_RESULT = re.compile(r'^\{"chunk_id":.*\}$', re.MULTILINE)
_FILE_URL = re.compile(r"\Afile://(?:/(?=[A-Za-z]:))?")
_REJECTED = re.compile(r"(?:exec command|patch) rejected by user")
_REFUSED = re.compile(r'exec_command failed (?s:.*)"Rejected\(|patch rejected: ')
_HOOK = re.compile(r"(?:Command|Tool call) blocked by PreToolUse hook: (.*?)(?:\. (?:Command|Tool): |\Z)", re.DOTALL)


class _CodexItem(Schema):
    type: str = ""
    id: Any = None
    content: msgspec.Raw = NOTHING
    fragments: msgspec.Raw = NOTHING
    command: Any = None
    cwd: Any = None
    status: Any = None
    exit_code: int | None = None
    aggregated_output: msgspec.Raw = NOTHING
    changes: dict[str, msgspec.Raw] | None = None


class _CodexPayload(_CodexItem):
    parent_thread_id: Any = None
    source: Any = None
    message: msgspec.Raw = NOTHING
    reason: Any = None
    name: Any = None
    call_id: str | None = None
    arguments: Any = None
    input: Any = None
    output: msgspec.Raw = NOTHING
    item: _CodexItem | None = None


class _CodexRecord(Schema):
    timestamp: str = ""
    type: str = ""
    payload: _CodexPayload = msgspec.field(default_factory=_CodexPayload)


_RECORD = msgspec.json.Decoder(_CodexRecord)


def stored() -> Iterator[Path]:
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    yield from (home / "sessions", home / "archived_sessions")


def read(log: Log) -> Iterator[Event]:
    thread = _CodexThread(log)
    for record in log.lines(_RECORD):
        payload, time = record.payload, record.timestamp
        match payload.type:
            case "function_call" | "custom_tool_call":
                thread.start(payload, time)
            case "function_call_output" | "custom_tool_call_output":
                yield from thread.answer(payload.call_id or "", payload.output, time)
            case "item_completed":
                yield from thread.complete(payload.item, time)
            case "exec_command_end":
                yield from thread.end(payload.call_id or "", payload, time)
            case "token_count" | "reasoning" | "message":
                pass
            case _:
                yield from thread.note(record)
    yield from thread.waiting.values()


def split_result(result: str) -> tuple[str, int | None, str]:
    """Return a result's header, exit code and output."""
    if result.startswith("{"):
        match _json_object(result):
            case {"output": str(output), "metadata": {"exit_code": int(code)}}:
                return "", code, output
    header, found, output = result.partition("\nOutput:")
    if not found:
        return "", None, result
    codes = _EXIT_CODE.findall(f"\n{header}")
    return header, int(codes[-1]) if codes else None, output.removeprefix("\n")


class _CodexThread:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.session = self.name = self.origin = self.cwd = ""
        self.prompts = 0
        self.last_prompt = ("", "")
        """The record type and the text of the prompt that no call has followed yet."""
        self.waiting: dict[str, Event] = {}
        self.without_code: dict[str, Event] = {}
        """The commands whose exit code may still be reported."""
        self.printed: dict[str, list[str]] = {}
        self.running: dict[str, str] = {}
        """The call that started each process or script."""
        self.polls: dict[str, str] = {}
        """The call that each poll asks about."""
        self.script: Event | None = None
        """The latest script."""

    def event(self, kind: EventKind, key: str, time: str, text: str = "") -> Event:
        return Event(kind, key, time, self.session, self.name, self.cwd, text=text)

    def note(self, record: _CodexRecord) -> Iterator[Event]:
        """Read a record that is about no call."""
        payload = record.payload
        if payload.type == "user_message":
            yield from self.prompt(payload.type, self.log.text(payload.message), record.timestamp)
        elif payload.type == "turn_aborted" and payload.reason == "interrupted":
            yield self.event("interrupt", "", record.timestamp)
        elif record.type == "session_meta":
            self.describe(payload)
        elif record.type == "turn_context":
            self.cwd = as_text(payload.cwd) or self.cwd
        elif record.type not in _BOOKKEEPING:
            self.log.count_unknown(record.type)

    def describe(self, meta: _CodexPayload) -> None:
        """The first description is the file's own. In a fork, those of its ancestors follow."""
        if not self.session or not self.prompts:
            self.origin = as_text(meta.id)
        if self.session:
            return
        self.session, self.cwd = as_text(meta.id), as_text(meta.cwd)
        match meta.source:
            case {"subagent": {"thread_spawn": {"parent_thread_id": str(parent)}}}:
                self.session, self.name = parent, self.session
            case {"subagent": _}:
                self.session, self.name = as_text(meta.parent_thread_id) or self.session, self.session

    def prompt(self, record_type: str, text: str, time: str) -> Iterator[Event]:
        last_type, last_text = self.last_prompt
        if text == last_text and record_type != last_type:  # A log may hold both the old record and the new.
            return
        self.last_prompt = record_type, text
        # A fork repeats prompts under new timestamps, so they are known by their place and their words.
        self.prompts += 1
        key = f"{self.origin}:{self.prompts}:{zlib.crc32(text.encode())}"
        if self.name:
            yield self.event("task", f"task:{key}", time)
        elif text.startswith(_REVIEW_REQUESTS):
            yield self.event("prompt", key, time)
        else:
            yield self.event("prompt", key, time, typed_text(text.rpartition(_AFTER_EDITOR_CONTEXT)[2]))

    def start(self, payload: _CodexPayload, time: str) -> None:
        self.last_prompt = ("", "")
        key, tool, source = payload.call_id or "", as_text(payload.name), as_text(payload.input)
        given = _json_object(as_text(payload.arguments))
        call = Event("tool", key, time, self.session, self.name, self.cwd, tool)
        if tool in SHELLS:
            call = _shell_call(call, given)
        elif tool == "apply_patch":
            call = _as_edit(call, source or as_text(given.get("input")))
        elif tool == "exec":
            call = self.script = _script_call(call, source)
        if polled := _polled(call, given, source):
            self.polls[key] = self.running.get(polled, "")
        self.waiting[key] = call

    def answer(self, key: str, content: msgspec.Raw, time: str) -> Iterator[Event]:
        if key not in self.waiting:
            return
        result = self.log.text(content)
        if key in self.polls:
            yield with_result(self.waiting.pop(key), time, "ok")
            key = self.polls.pop(key)
        if key in self.waiting and not result.startswith("write_stdin failed"):
            yield from self.continue_call(self.waiting[key], result, time)

    def continue_call(self, call: Event, result: str, time: str) -> Iterator[Event]:
        """Add a result to its call, and yield the call unless it is still running."""
        header, code, output = split_result(result)
        if call.tool == "exec" and '{"chunk_id":' in output:
            header, code, output = _split_script_output(output, call.text) or (header, code, output)
        self.printed.setdefault(call.id, []).append(output)
        if running := _STILL_RUNNING.search(header):
            self.running[running[1] + running[2]] = call.id
            return
        del self.waiting[call.id]
        output = "".join(self.printed.pop(call.id))
        finished = _never_ran(call, time, result) or _finished(call, time, result, code, output)
        if finished.kind == "shell" and finished.exit_code is None:
            self.without_code[call.id] = finished
        yield finished

    def end(self, key: str, report: _CodexItem, time: str) -> Iterator[Event]:
        """Give a command the exit code from its report."""
        call = self.waiting.get(key) or self.without_code.pop(key, None)
        if call and call.kind == "shell" and (report.exit_code is not None or report.status == "declined"):
            self.waiting.pop(key, None)
            printed = "".join(self.printed.pop(key, ())) or call.output
            if report.exit_code is None or report.status == "declined":
                yield with_result(call, time, "rejected")
            else:
                yield with_exit_code(call, time, report.exit_code, self.log.text(report.aggregated_output) or printed)

    def complete(self, item: _CodexItem | None, time: str) -> Iterator[Event]:
        if item is None:
            return
        key = as_text(item.id)
        if item.type == "UserMessage":
            yield from self.prompt(item.type, self.log.text(item.content), time)
        elif item.type == "CommandExecution":
            yield from self.end(self.call_of_command(item, time), item, time)
        elif item.type == "FileChange":
            yield from self.change_files(item, time)
        elif item.type == "HookPrompt":
            yield refused_by_hook(self.event("stop", key, time), time, self.log.text(item.fragments))
        elif item.type not in _OTHER_ITEMS:
            self.log.count_unknown(item.type)

    def call_of_command(self, item: _CodexItem, time: str) -> str:
        """Return the id of the call that ran a command. One that a script ran becomes a call of its own."""
        key, line = as_text(item.id), _command_line(item.command)
        if key in self.waiting or key in self.without_code:
            return key
        for call in reversed((*self.without_code.values(), *self.waiting.values())[-_RECENT_CALLS:]):
            if call.kind == "shell" and call.text == line:
                key = call.id
                break
        else:
            call = self.take_script() or self.event("shell", key, time)
        cwd = unquote(_FILE_URL.sub("", as_text(item.cwd))) or call.cwd
        self.waiting[key] = replace(call, kind="shell", id=key, cwd=cwd, text=line, paths=())
        return key

    def change_files(self, item: _CodexItem, time: str) -> Iterator[Event]:
        key = as_text(item.id)
        if key in self.waiting:  # The call's own output follows.
            return
        script = self.take_script() or self.event("edit", key, time)
        edit = replace(script, kind="edit", id=key, paths=tuple(item.changes or ()))
        outcomes: dict[str, Outcome] = {"completed": "ok", "declined": "rejected"}
        yield with_result(edit, time, outcomes.get(as_text(item.status), "failed"))

    def take_script(self) -> Event | None:
        """Return the latest script, and stop waiting for it, since its steps are reported one by one."""
        if self.script:
            self.waiting.pop(self.script.id, None)
        return self.script


def _shell_call(call: Event, given: dict[str, Any]) -> Event:
    line = _command_line(given.get("cmd") or given.get("command"))
    escalated = given.get("sandbox_permissions") == "require_escalated" or "with_escalated_permissions" in given
    call = replace(call, kind="shell", text=line, cwd=as_text(given.get("workdir")) or call.cwd, escalated=escalated)
    return _as_edit(call, line) if line.startswith("apply_patch") else call


def _script_call(call: Event, source: str) -> Event:
    """Read a script's commands from its source, for the versions that do not report them."""
    call = replace(call, escalated="require_escalated" in source)
    if "tools.apply_patch" in source:
        return _as_edit(call, source)
    lines = [_javascript_string(literal) for literal in _SCRIPT_COMMAND.findall(source)]
    return replace(call, kind="shell", text="\n".join(lines)) if lines else call


def _javascript_string(literal: str) -> str:
    if literal.startswith('"'):
        return as_text(_json_object(f'{{"text":{literal}}}').get("text"))
    return literal[1:-1]


def _as_edit(call: Event, patch: str) -> Event:
    return replace(call, kind="edit", text=patch, paths=patched_paths(patch))


def _polled(call: Event, given: dict[str, Any], source: str) -> str:
    """Return the process or the script that a call waits for, if it is a poll."""
    if call.tool == "write_stdin":
        return f"Process{given.get('session_id')}"
    if call.tool == "wait":
        return f"Script{given.get('cell_id')}"
    poll = _SCRIPT_POLL.search(source) if call.kind == "tool" else None
    return f"Process{poll[1]}" if poll else ""


def _split_script_output(output: str, line: str) -> tuple[str, int | None, str] | None:
    """Read the results that a script printed whole. Its exit code is that of the first command that failed."""
    results = [_json_object(text) for text in _SCRIPT_RESULT.findall(output)]
    if not results or not line:
        return None
    printed = "".join(as_text(result.get("output")) for result in results)
    codes = [result["exit_code"] for result in results if isinstance(result.get("exit_code"), int)]
    if codes:
        return "", next(filter(None, codes), 0), printed
    return f"Process running with session ID {results[-1].get('session_id')}", None, printed


def _never_ran(call: Event, time: str, result: str) -> Event | None:
    if _REJECTED.match(result):
        return with_result(call, time, "rejected")
    if _REFUSED.match(result):
        return with_result(call, time, "rejected" if "rejected by user" in result else "refused")
    hook = (
        _HOOK.search(result) if result.startswith(("Command blocked", "Tool call blocked", "Script failed")) else None
    )
    return refused_by_hook(call, time, hook[1]) if hook else None


def _finished(call: Event, time: str, result: str, code: int | None, output: str) -> Event:
    if result.startswith("failed to parse function arguments"):
        return with_result(replace(call, kind="tool"), time, "failed", result)
    if call.kind == "tool":
        return with_result(call, time, "ok")
    if code is not None and (call.kind == "shell" or call.tool in SHELLS):
        return with_exit_code(call, time, code, output)
    if code or result.startswith(("apply_patch verification failed", "Script failed", "exec_command failed")):
        return with_result(call, time, "failed", output)
    return with_result(call, time, "ok") if call.kind == "edit" else with_result(call, time, "unknown", output)


def _command_line(command: object) -> str:
    match command:
        case [str(), "-c" | "-lc" | "-Command", str(script)]:
            return script
        case list():
            return shlex.join(map(str, command))
    return as_text(command)


def _json_object(text: str) -> dict[str, Any]:
    try:
        value = msgspec.json.decode(text) if text else None
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
