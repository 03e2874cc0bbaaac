"""`outrider hook` as a client runs it. That is before each of an agent's commands, so this imports next to nothing.

It only takes a first glance at the event. What may need an answer goes on to `hook_answer`.
"""

import json
import re
import sys

__all__ = ["answer_hook", "answer_if_hook"]

_HOOK_LINE = r"hook(?: --client (claude|codex|gemini|copilot|opencode|cursor))?( --init-only)?"
# A line that submits names one of the programs, and one of these words.
_PROGRAMS = r"(?<![a-z])(?:gh|hub|github|ghe|api/v3)(?![a-z])"
_WORDS = r"(?<![a-z])(?:create|new|comment|review|revert|close|reopen|api|pull-request|submit|copilot)(?![a-z])"
_MCP_WORDS = ("create", "comment", "review", "reply", "write", "assign", "update_issue", "update-issue")


def answer_if_hook(arguments: list[str]) -> bool:
    """Answer the event if these are the arguments of an installed hook. Return whether they are."""
    line = re.fullmatch(_HOOK_LINE, " ".join(arguments))
    if line:
        answer_hook(line[1], init_only=bool(line[2]))
    return bool(line)


def answer_hook(client: str | None = None, *, init_only: bool = False) -> None:
    """Answer the event on standard input. Most events get no answer, and the client then does as it would."""
    data = sys.stdin.buffer.read()
    text = data.decode(json.detect_encoding(data), errors="replace")
    try:
        needs_answer = _may_need_answer(text)
    except Exception:  # An event that cannot be read is judged by its raw text.
        needs_answer = "mcp_" in text or _may_submit(re.sub(r"\\[nt]", " ", text))
    if needs_answer:
        from outrider.cli.hook_answer import answer_event

        if answer := answer_event(text, client, init_only):
            print(json.dumps(answer))


def _may_need_answer(text: str) -> bool:
    event = json.loads(text)
    if str(event.get("hook_event_name")).lower().startswith(("post", "aftertool")):
        return False  # The call is over, and must not be counted again.
    if "tool_name" not in event:
        return _may_submit(event["command"]) if "command" in event else "hook_event_name" in event
    tool, arguments = event["tool_name"].lower(), event["tool_input"]
    # Every client joins a server's name to that of its tool, or gives it apart.
    may_be_mcp = "_" in tool or "-" in tool or "mcp_server_name" in event
    if may_be_mcp and any(word in tool for word in _MCP_WORDS):
        return True
    return _may_submit(arguments if isinstance(arguments, str) else str(arguments.get("command", "")))


def _may_submit(line: str) -> bool:
    line = line.lower()
    line += " " + re.sub(r"""[\\`]\r?\n|['"\\`]""", "", line)  # Quotes and escapes may split a word.
    return bool(re.search(_PROGRAMS, line) and re.search(_WORDS, line))
