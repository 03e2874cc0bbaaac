"""How long work tells a front where it stands."""

from collections.abc import Callable

__all__ = ["Progress", "no_progress"]

Progress = Callable[[str, int, int | None], None]
"""Called with what is being done, how much is done, and the total if it is known."""


def no_progress(activity: str, done: int, total: int | None) -> None:
    """The default, for callers that do not watch."""
