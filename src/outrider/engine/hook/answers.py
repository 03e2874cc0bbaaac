"""A hook's answers, each in the form that its client obeys."""

from outrider.engine.hook.clients import HookClient
from outrider.engine.text import printable

__all__ = ["notice_answer", "permission_answer", "send_back_answer"]

_MAX_REASON = 9_000  # Claude Code cuts a string at 10,000 characters.
_HAND_OVER = (
    "outrider: A person must approve this, and your client cannot ask for that. Do not send it in another way. "
    "Show the user what follows, and give them the command to run themselves."
)


def permission_answer(client: HookClient, decision: str, reason: str) -> dict[str, object]:
    """Answer a tool call with `deny` or `ask`. A client that cannot ask would run the call, so it gets `deny`."""
    if decision == "ask" and not client.can_ask:
        decision, reason = "deny", f"{_HAND_OVER}\n\n{reason}"
    reason = _fitted(reason)
    if client.dialect == "gemini":
        return {"decision": decision, "reason": reason}
    if client.dialect == "cursor":
        return {"permission": decision, "agent_message": reason, "user_message": reason}
    answer = {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}
    return {"hookSpecificOutput": answer}


def send_back_answer(client: HookClient, reason: str) -> dict[str, object]:
    """Answer a stop so that the agent goes on working."""
    if client.dialect == "cursor":
        return {"followup_message": _fitted(reason)}
    return {"decision": "block", "reason": _fitted(reason)}


def notice_answer(client: HookClient, notice: str) -> dict[str, object]:
    """Let the agent go on or stop, with a word to the user."""
    if client.dialect == "copilot":
        return {"type": "progress", "message": _fitted(notice)}
    return {"systemMessage": _fitted(notice)}


def _fitted(text: str) -> str:
    return printable(text if len(text) <= _MAX_REASON else text[:_MAX_REASON] + "…")
