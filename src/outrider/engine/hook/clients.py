"""How each agent's client calls a hook, and what it takes for an answer."""

from collections.abc import Container
from typing import Literal, NamedTuple

__all__ = ["HOOK_CLIENTS", "EventKind", "HookClient", "recognise_client"]

EventKind = Literal["start", "prompt", "tool", "stop"]

_COMMON_EVENTS: dict[str, EventKind] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "tool",
    "Stop": "stop",
}


class HookClient(NamedTuple):
    name: str
    events: dict[str, EventKind]
    """The events that outrider hooks, by the client's names for them."""
    dialect: Literal["claude", "copilot", "gemini", "cursor"] = "claude"
    """Whose form its answers take. A client lets the call go on after an answer in any other."""
    can_ask: bool = False
    """It was seen to put a hook's `ask` to a person, or to refuse the call where nobody is there."""


_CLIENTS = (
    HookClient("claude", _COMMON_EVENTS, can_ask=True),
    HookClient("codex", _COMMON_EVENTS),
    HookClient(
        "gemini",
        {"SessionStart": "start", "BeforeAgent": "prompt", "BeforeTool": "tool", "AfterAgent": "stop"},
        dialect="gemini",
    ),
    # Copilot CLI does not wait for a hook at the session's start, which might thus see the agent's first edits.
    HookClient(
        "copilot", {"UserPromptSubmit": "prompt", "PreToolUse": "tool", "Stop": "stop"}, dialect="copilot", can_ask=True
    ),
    # OpenCode has no hooks of its own. outrider's plugin sends it these events, and reads the answers.
    HookClient("opencode", _COMMON_EVENTS, dialect="gemini"),
    HookClient(
        "cursor",
        {"beforeSubmitPrompt": "prompt", "beforeShellExecution": "tool", "beforeMCPExecution": "tool", "stop": "stop"},
        dialect="cursor",
    ),
)
HOOK_CLIENTS = {client.name: client for client in _CLIENTS}


def recognise_client(event_name: str, keys: Container[str]) -> HookClient:
    """Tell the client from an event's name and keys, for a hook whose command names none."""
    if "cursor_version" in keys or event_name in HOOK_CLIENTS["cursor"].events:
        return HOOK_CLIENTS["cursor"]
    if event_name in HOOK_CLIENTS["gemini"].events and event_name not in _COMMON_EVENTS:
        return HOOK_CLIENTS["gemini"]
    if "turn_id" in keys and "prompt_id" not in keys:
        return HOOK_CLIENTS["codex"]
    if "timestamp" in keys:
        return HOOK_CLIENTS["copilot"]
    return HOOK_CLIENTS["claude"]
