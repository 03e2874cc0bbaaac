"""What is about to be sent to GitHub."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

__all__ = ["UNKNOWN_TARGET", "Action", "Submission", "from_fields"]

Action = Literal["open_pr", "open_issue", "comment"]

UNKNOWN_TARGET = "The repository that it goes to is unknown; name it as owner/name."


class Submission(NamedTuple):
    """None stands for what was not given, or cannot be known before the command runs."""

    action: Action
    target: str | None = None
    """`owner/name` or an address, if it is not left to the folder."""
    title: str | None = None
    description: str | None = None
    base: str | None = None
    head: str | None = None
    labels: Sequence[str] | None = None
    folder: str = "."
    commit_messages: tuple[str, ...] = ()
    """One for each commit that will be made before it is sent; empty if it is not known."""
    doubts: tuple[str, ...] = ()
    """Why it cannot be judged in full beforehand."""


def from_fields(action: Action, fields: Mapping[str, object], target: str | None) -> Submission:
    """From the fields of GitHub's API."""
    title, body, base, head = (
        value if isinstance(value := fields.get(name), str) else None for name in ("title", "body", "base", "head")
    )
    return Submission(action, target, title, body, base, head, doubts=() if target else (UNKNOWN_TARGET,))
