"""Issues and pull requests as operations take them."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from outrider.engine.issues import Issue, Link, PullRequest
from outrider.engine.records import Record
from outrider.engine.text import fold

__all__ = ["IssueInput", "PullRequestInput", "to_issues", "to_pull_requests"]


class IssueInput(Record, frozen=True):
    number: int
    title: str = ""
    state: str = ""
    labels: tuple[str, ...] = ()
    author_login: str = ""
    author_association: str = ""
    created_at: datetime | None = None
    updated_at: datetime | None = None


class PullRequestInput(IssueInput, frozen=True):
    linked_issues: tuple[int, ...] = ()
    changed_files: tuple[str, ...] = ()


def to_issues(inputs: Iterable[IssueInput]) -> list[Issue]:
    return [Issue(**_shared_fields(issue)) for issue in inputs]


def to_pull_requests(inputs: Iterable[PullRequestInput]) -> list[PullRequest]:
    return [
        PullRequest(**_shared_fields(pull), links=tuple(map(Link, pull.linked_issues)), files=pull.changed_files)
        for pull in inputs
    ]


def _shared_fields(item: IssueInput) -> dict[str, Any]:
    return {
        "number": item.number,
        "title": item.title,
        "state": "open" if fold(item.state) == "open" else "closed",
        "labels": item.labels,
        "author": item.author_login,
        "association": item.author_association.upper(),
        "created_at": item.created_at,
        "updated_at": item.updated_at,
    }
