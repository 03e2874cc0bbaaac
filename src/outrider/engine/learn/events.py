"""The one event type that every agent's log is read into."""

from typing import Literal

from outrider.engine.records import Record

__all__ = ["CALLS", "NEVER_RAN", "Event", "EventKind", "Outcome"]

EventKind = Literal["prompt", "aside", "task", "interrupt", "stop", "shell", "edit", "read", "skill", "tool"]
"""A `prompt` is typed in turn, and an `aside` while the agent works. A `task` starts work without the person's own
words: a slash command, an accepted plan, a subagent's brief. A `stop` is the agent's attempt to finish, which a hook
refused. From `shell` on they are tool calls."""

Outcome = Literal["ok", "failed", "unknown", "rejected", "refused", "cancelled"]
"""A person `rejected` the call, a hook or a setting `refused` it, or it was `cancelled` because another call failed."""

CALLS = frozenset(("shell", "edit", "read", "skill", "tool"))
NEVER_RAN = frozenset(("rejected", "refused", "cancelled"))


class Event(Record, frozen=True, gc=False):
    """Something that a person typed, or a tool call with its result. A call may come again with more known."""

    kind: EventKind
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
    """What was typed, the command line, the name of a skill or subagent, or what an edit wrote."""
    paths: tuple[str, ...] = ()
    outcome: Outcome = "unknown"
    exit_code: int | None = None
    """Set for the commands that count as failed or not by exit code alone."""
    output: str = ""
    """A command's output, a tool's error, the person's words on a rejection, or a hook's reason."""
    escalated: bool = False
    """Whether it asked to run outside the sandbox."""
    by_hook: bool = False
    """Whether a hook refused it."""
