"""What the hooks remember of each conversation. It is a cache: without it, a conversation begins anew."""

from msgspec import Struct

from outrider.engine.problems import Problem
from outrider.store.cache import KeyedCache

__all__ = ["CONVERSATIONS", "Conversation", "WatchedTree"]


class WatchedTree(Struct):
    """A work tree in which the agent has been."""

    base: str
    """The git tree of its files without the agent's changes."""
    latest: str
    """The git tree of its files when they were last looked at. `head` and `stamp` are from then too."""
    head: str | None
    stamp: int
    errors: tuple[Problem, ...] = ()
    """What the agent was sent back to fix in `latest`."""
    reflog_entry: str = ""
    """The newest one at the last look."""
    own_commits: tuple[str, ...] = ()
    """The commits that the agent has made. They stay its work when a checkout or a merge brings them back."""


class Conversation(Struct):
    turn_began: float
    is_agents_turn: bool = False
    times_sent_back: int = 0
    errors_told: frozenset[str] = frozenset()
    """The errors over which the hook gave up, and told the user."""
    trees: dict[str, WatchedTree] = {}
    """By their root folders."""


CONVERSATIONS = KeyedCache("conversations", Conversation)
