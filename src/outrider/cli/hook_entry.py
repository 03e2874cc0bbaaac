"""A bare `outrider hook`. It runs before each of an agent's commands, so it imports next to nothing until it must.

Claude Code lets a call go on if its hook crashes or takes too long. So a submission is judged in a process of its own,
and whatever becomes of that, this one answers.
"""

import json
import os
import re
import sys

TYPE_CHECKING = False  # importing typing would cost a third of Python's own start
if TYPE_CHECKING:
    from typing import Any

__all__ = ["answer_hook"]

_DEADLINE_SECONDS = 8
_MAX_REASON = 9_000  # Claude Code cuts a string at 10,000 characters
# A line that submits names one of the programs, and one of these words.
_PROGRAMS = r"(?<![a-z])(?:gh|hub|github|ghe|api/v3)(?![a-z])"
_WORDS = r"(?<![a-z])(?:create|new|comment|review|revert|close|reopen|api|pull-request|submit|copilot)(?![a-z])"
_MCP_WORDS = ("create", "comment", "review", "reply", "write", "assign", "update_issue")


def answer_hook() -> None:
    """Answer the PreToolUse event on standard input: with `deny`, with `ask`, or with nothing."""
    data = sys.stdin.buffer.read()
    try:
        decision, reason = _decide(json.loads(data.decode(json.detect_encoding(data), errors="replace")))
    except Exception as error:
        text = data.decode(errors="replace").replace("\0", "")
        decision = "ask" if "mcp__" in text or _may_submit(re.sub(r"\\[nt]", " ", text)) else None
        reason = f"outrider could not judge what may be a submission, so a person must: {error}"
    if decision:
        from outrider.engine.text import printable

        reason = printable(reason if len(reason) <= _MAX_REASON else reason[:_MAX_REASON] + "…")
        answer = {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}
        print(json.dumps({"hookSpecificOutput": answer}))


def _decide(event: "dict[str, Any]") -> tuple[str | None, str]:
    if str(event.get("hook_event_name")).startswith("Post"):  # the call is over, and must not be counted again
        return None, ""
    tool, arguments = event["tool_name"], event["tool_input"]
    is_mcp_write = tool.startswith("mcp__") and any(word in tool.lower() for word in _MCP_WORDS)
    if not (is_mcp_write or _may_submit(str(arguments.get("command", "")))):
        return None, ""
    from outrider.workflows.hook.calls import find_submissions

    submissions = find_submissions(tool, arguments, event.get("cwd") or os.getcwd())
    return _judge_apart(json.dumps(submissions)) if submissions else (None, "")


def _may_submit(line: str) -> bool:
    line = line.lower()
    line += " " + re.sub(r"""[\\`]\r?\n|['"\\`]""", "", line)  # quotes and escapes may split a word
    return bool(re.search(_PROGRAMS, line) and re.search(_WORDS, line))


def _judge_apart(submissions: str) -> tuple[str | None, str]:
    import subprocess

    line = [sys.executable, "-P", "-m", "outrider.cli.hook_judge"]  # -P: nothing is imported from the repository
    try:
        done = subprocess.run(line, input=submissions.encode(), capture_output=True, timeout=_DEADLINE_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise RuntimeError(f"it took more than {_DEADLINE_SECONDS} s") from error
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise RuntimeError(last_words or f"the governor ended with status {done.returncode}")
    decision, reason = json.loads(done.stdout)
    return decision, reason
