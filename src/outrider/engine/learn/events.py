"""The one event type that every agent's log is read into."""

from typing import Literal

from outrider.engine.records import Record

__all__ = ["CALLS", "NEVER_RAN", "Event", "Kind", "Outcome"]

Kind = Literal["prompt", "aside", "task", "interrupt", "shell", "edit", "read", "skill", "tool"]
"""A `prompt` is typed in turn and an `aside` while the agent works. A `task` starts work in no words of the person's:
a slash command, an accepted plan, a Codex subagent's brief. From `shell` on they are tool calls."""

Outcome = Literal["ok", "failed", "unknown", "rejected", "refused", "cancelled"]
"""A person `rejected` the call, a hook or policy `refused` it, or it was `cancelled` for another call's sake."""

CALLS = frozenset(("shell", "edit", "read", "skill", "tool"))
NEVER_RAN = frozenset(("rejected", "refused", "cancelled"))


class Event(Record, frozen=True, gc=False):
    """Something a person typed, or a tool call with its result. A call may come again with more known."""

    kind: Kind
    id: str
    """The same in every copy of the history. Empty if the log gives none."""
    time: str
    session: str
    """A subagent has its parent's."""
    thread: str = ""
    """Which subagent it was. Empty for the main agent."""
    cwd: str = ""
    tool: str = ""
    text: str = ""
    """What was typed, the command line, the skill's name, or what an edit wrote."""
    paths: tuple[str, ...] = ()
    outcome: Outcome = "unknown"
    exit_code: int | None = None
    """Set for the commands that count as failed or not by exit code alone."""
    output: str = ""
    """A command's output, a tool's error, or the person's words on a rejection."""
    escalated: bool = False
    """It asked to run outside the sandbox."""
