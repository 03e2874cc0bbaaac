"""A bare `outrider hook`. It runs before each of an agent's commands, so it imports next to nothing until it must.

Claude Code lets a call go on if its hook crashes or takes too long, so both end here in `ask`.
"""

import json
import os
import re
import sys

__all__ = ["answer_hook"]

_DEADLINE_SECONDS = 8
_MAX_REASON = 9_000  # Claude Code cuts a string at 10,000 characters
# A line that submits names one of the programs, and one of the verbs. Quotes and backslashes may split either.
_PROGRAMS = r"(?<![a-z])(?:gh|hub|github|ghe|api/v3)(?![a-z])"
_VERBS = r"(?<![a-z])(?:create|new|comment|review|revert|close|reopen|api|pull-request)(?![a-z])"


def answer_hook() -> None:
    """Answer the PreToolUse event on standard input: with `deny`, with `ask`, or with nothing."""
    data = sys.stdin.buffer.read()
    try:
        event = json.loads(data.decode(json.detect_encoding(data), errors="replace"))
        tool, arguments = event["tool_name"], event["tool_input"]
        if not _is_suspect(tool, arguments) or event.get("hook_event_name", "PreToolUse") != "PreToolUse":
            return
        from outrider.workflows.hook import find_submissions

        cwd = event.get("cwd") or os.getcwd()
        if submissions := find_submissions(tool, arguments, cwd):
            _start_deadline()
            from outrider.report.governor import hook_answer
            from outrider.workflows.governor import govern

            _finish(*hook_answer(govern(submission) for submission in submissions))
    except Exception as error:
        text = data.decode(errors="replace").replace("\0", "")
        if "mcp__" in text or _may_submit(re.sub(r"\\[nt]", " ", text)):
            _finish("ask", f"outrider could not judge what may be a submission, so a person must: {error}")


def _is_suspect(tool: str, arguments: dict[str, str]) -> bool:
    if tool.startswith("mcp__"):
        return any(word in tool.lower() for word in ("create", "comment", "re", "write"))
    return "command" in arguments and _may_submit(arguments["command"])


def _may_submit(line: str) -> bool:
    line = line.lower()
    line += " " + re.sub(r"""[\\`]\r?\n|['"\\`]""", "", line)
    return bool(re.search(_PROGRAMS, line) and re.search(_VERBS, line))


def _start_deadline() -> None:
    import threading

    reason = f"outrider could not judge this submission within {_DEADLINE_SECONDS} s, so a person must."
    timer = threading.Timer(_DEADLINE_SECONDS, _finish, ("ask", reason))
    timer.daemon = True
    timer.start()


_first_to_finish = iter([True])


def _finish(decision: str | None, reason: str) -> None:
    """Print the one answer, and end at once, whatever the other thread is doing."""
    if not next(_first_to_finish, False):
        return
    if decision:
        from outrider.engine.text import printable

        reason = printable(reason if len(reason) <= _MAX_REASON else reason[:_MAX_REASON] + "…")
        answer = {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}
        print(json.dumps({"hookSpecificOutput": answer}), flush=True)
    os._exit(0)
