"""What is about to be sent to GitHub."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

__all__ = ["UNKNOWN_TARGET", "Action", "PlannedAdd", "PlannedCommit", "Submission", "from_fields"]

Action = Literal["open_pr", "open_issue", "comment"]

UNKNOWN_TARGET = "The repository that it goes to is unknown; name it as owner/name."


class PlannedAdd(NamedTuple):
    """Files that will be staged before a commit."""

    folder: str
    pathspecs: tuple[str, ...]
    only_tracked: bool = False
    force: bool = False


class PlannedCommit(NamedTuple):
    """A commit that the same command line makes before it submits."""

    message: str
    """Empty if it is not known."""
    adds: tuple[PlannedAdd, ...] = ()
    amends: bool = False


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
    commits: tuple[PlannedCommit, ...] = ()
    doubts: tuple[str, ...] = ()
    """Why it cannot be judged in full beforehand."""
    is_delegated: bool = False
    """It is a pull request whose patch is made elsewhere, such as by GitHub's own agent."""


def from_fields(action: Action, fields: Mapping[str, object], target: str | None) -> Submission:
    """Make a submission from the fields of a call to GitHub's API."""
    texts = {name: value for name, value in fields.items() if isinstance(value, str)}
    return Submission(
        action,
        target,
        title=texts.get("title"),
        description=texts.get("body"),
        base=texts.get("base"),
        head=texts.get("head"),
        doubts=() if target else (UNKNOWN_TARGET,),
    )
