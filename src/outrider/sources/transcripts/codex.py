"""Codex CLI: `sessions/YYYY/MM/DD/rollout-*.jsonl`, one file a thread."""

import os
import re
import shlex
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from outrider.engine.learn.events import Event, Kind, Outcome
from outrider.sources.transcripts._log import NOTHING, Log, Shape, exited, patched_paths, settled, word

MARK = r'"type"\s*:\s*"(?:session_meta|turn_context|response_item|event_msg)"'

_KNOWN = {"response_item", "event_msg", "compacted", "world_state", "inter_agent_communication_metadata"}
_SHELLS = {"shell", "shell_command", "exec_command", "container.exec"}
_REVIEW_REQUESTS = ("Review the current code changes", "Review the code changes against the base branch")
_EXIT_CODE = re.compile(r"\n(?:Exit code:|Process exited with code) (-?\d{1,10})$", re.MULTILINE)
_STILL_RUNNING = re.compile(r"^(Process|Script) running with (?:session|cell) ID (\w+)$", re.MULTILINE)
_SCRIPT_COMMAND = re.compile(r"""\bcmd"?\s{0,9}:\s{0,9}("(?:[^"\\]|\\.)*+")""")
_REJECTED = re.compile(r"(?:exec command|patch) rejected by user")
_REFUSED = re.compile(r'exec_command failed (?s:.*)"Rejected\(|patch rejected: ')


class _Payload(Shape):
    type: str = ""
    id: Any = None
    parent_thread_id: Any = None
    source: Any = None
    cwd: Any = None
    message: msgspec.Raw = NOTHING
    reason: Any = None
    name: Any = None
    call_id: str | None = None
    arguments: Any = None
    input: Any = None
    output: msgspec.Raw = NOTHING
    exit_code: int | None = None
    aggregated_output: msgspec.Raw = NOTHING
    status: Any = None


class _Line(Shape):
    timestamp: str = ""
    type: str = ""
    payload: _Payload = msgspec.field(default_factory=_Payload)


_LINE = msgspec.json.Decoder(_Line)


def stored() -> Iterator[Path]:
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    yield from (home / "sessions", home / "archived_sessions")


def read(log: Log) -> Iterator[Event]:
    thread = _Thread(log)
    for line in log.lines(_LINE):
        payload, time = line.payload, line.timestamp
        match payload.type or line.type:
            case "function_call" | "custom_tool_call":
                thread.start(payload, time)
            case "function_call_output" | "custom_tool_call_output":
                yield from thread.answer(payload.call_id or "", payload.output, time)
            case "exec_command_end":
                yield from thread.end(payload, time)
            case "user_message":
                yield thread.prompt(log.text(payload.message), time)
            case "turn_aborted" if payload.reason == "interrupted":
                yield thread.event("interrupt", "", time)
            case "session_meta":
                thread.describe(payload)
            case "turn_context":
                thread.cwd = word(payload.cwd) or thread.cwd
            case _ if line.type not in _KNOWN:
                log.count_unknown(line.type)
    yield from thread.waiting.values()


class _Thread:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.session = self.name = self.origin = self.cwd = ""
        self.prompts = 0
        self.waiting: dict[str, Event] = {}
        self.without_code: dict[str, Event] = {}
        self.printed: dict[str, list[str]] = {}
        self.running: dict[str, str] = {}
        """The call that started each process or script."""
        self.polls: dict[str, str] = {}
        """The call that each poll asks about."""

    def event(self, kind: Kind, key: str, time: str, text: str = "") -> Event:
        return Event(kind, key, time, self.session, self.name, self.cwd, text=text)

    def describe(self, meta: _Payload) -> None:
        """The first description is the file's own. In a fork, those of its ancestors follow."""
        if not self.session or not self.prompts:
            self.origin = word(meta.id)
        if not self.session:
            self.session, self.cwd = word(meta.id), word(meta.cwd)
            match meta.source:
                case {"subagent": {"thread_spawn": {"parent_thread_id": str(parent)}}}:
                    self.session, self.name = parent, self.session
                case {"subagent": _}:
                    self.session, self.name = word(meta.parent_thread_id) or self.session, self.session

    def prompt(self, text: str, time: str) -> Event:
        # A fork repeats prompts under new timestamps, so they are known by their place and their words.
        self.prompts += 1
        key = f"{self.origin}:{self.prompts}:{zlib.crc32(text.encode())}"
        if self.name:
            return self.event("task", f"task:{key}", time)
        return self.event("prompt", key, time, text="" if text.startswith(_REVIEW_REQUESTS) else text)

    def start(self, call: _Payload, time: str) -> None:
        key, tool, script = call.call_id or "", word(call.name), word(call.input)
        given = _object(word(call.arguments))
        kind: Kind = "tool"
        line, cwd, escalated = "", self.cwd, False
        if tool in _SHELLS:
            script = _command_line(given.get("cmd") or given.get("command"))
            escalated = given.get("sandbox_permissions") == "require_escalated" or "with_escalated_permissions" in given
            kind, line, cwd = "shell", script, word(given.get("workdir")) or cwd
        elif tool == "exec" and (commands := _SCRIPT_COMMAND.findall(script)):
            line = "\n".join(word(_object(f'{{"cmd":{command}}}').get("cmd")) for command in commands)
            kind, escalated = "shell", "require_escalated" in script
        elif tool in ("write_stdin", "wait"):
            target = f"Process{given.get('session_id')}" if tool == "write_stdin" else f"Script{given.get('cell_id')}"
            self.polls[key] = self.running.get(target, "")
        event = Event(kind, key, time, self.session, self.name, cwd, tool, line, escalated=escalated)
        patch = script or word(given.get("input"))
        if (
            tool == "apply_patch"
            or patch.startswith("apply_patch")
            or (tool == "exec" and "tools.apply_patch" in patch)
        ):
            event = replace(event, kind="edit", text=patch, paths=patched_paths(patch))
        self.waiting[key] = event

    def answer(self, key: str, result: msgspec.Raw, time: str) -> Iterator[Event]:
        if key not in self.waiting:
            return
        output = self.log.text(result)
        if key in self.polls:
            yield settled(self.waiting.pop(key), time, "ok")
            if output.startswith("write_stdin failed"):
                return
            key = self.polls.pop(key)
        if (call := self.waiting.get(key)) is None:
            return
        header, code, body = _split(output) if call.kind != "tool" else ("", None, "")
        self.printed.setdefault(key, []).append(body)
        if " running with " in header and (running := _STILL_RUNNING.search(header)):
            self.running[running[1] + running[2]] = key
            return
        del self.waiting[key]
        body = "".join(self.printed.pop(key))
        if _REJECTED.match(output):
            yield settled(call, time, "rejected")
        elif _REFUSED.match(output):
            yield settled(call, time, "rejected" if "rejected by user" in output else "refused")
        elif call.kind == "tool":
            yield settled(call, time, "ok")
        elif call.kind == "edit" and (code is None or call.tool not in _SHELLS):
            failed = code or output.startswith(("apply_patch verification failed", "Script failed"))
            yield settled(call, time, "failed" if failed else "ok", body if failed else "")
        elif code is not None:
            yield exited(call, time, code, body)
        else:  # its exit code may still be reported
            outcome: Outcome = "failed" if output.startswith("exec_command failed") else "unknown"
            self.without_code[key] = settled(call, time, outcome, body)
            yield self.without_code[key]

    def end(self, report: _Payload, time: str) -> Iterator[Event]:
        key = report.call_id or ""
        call = self.waiting.get(key) or self.without_code.pop(key, None)
        if call and call.kind == "shell" and report.exit_code is not None:
            self.waiting.pop(key, None)
            output = "".join(self.printed.pop(key, ())) or call.output
            if report.status == "declined":
                yield settled(call, time, "rejected")
            else:
                yield exited(call, time, report.exit_code, self.log.text(report.aggregated_output) or output)


def _split(output: str) -> tuple[str, int | None, str]:
    """A result's header, exit code and output."""
    match output.startswith("{") and _object(output):
        case {"output": str(body), "metadata": {"exit_code": int(code)}}:
            return "", code, body
    header, found, body = output.partition("\nOutput:")
    if not found:
        return "", None, output
    codes = _EXIT_CODE.findall(f"\n{header}")
    return header, int(codes[-1]) if codes else None, body.removeprefix("\n")


def _command_line(command: object) -> str:
    match command:
        case [str(), "-c" | "-lc", str(script)]:
            return script
        case list():
            return shlex.join(map(str, command))
    return word(command)


def _object(text: str) -> dict[str, Any]:
    try:
        value = msgspec.json.decode(text) if text else None
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
