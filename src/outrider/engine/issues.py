"""Issues and pull requests, the same whether they came from REST, GraphQL or a saved file."""

from datetime import datetime
from typing import Literal

from outrider.engine.names import RepoName
from outrider.engine.records import Record
from outrider.errors import InputError

__all__ = ["Comment", "Issue", "Item", "Link", "Listing", "Post", "PullRequest", "Repository", "State"]

State = Literal["open", "closed", "merged"]


class Post(Record, frozen=True, kw_only=True, gc=False):
    """Something that one account wrote."""

    author: str = ""
    """Empty for a deleted account. A bot is `NAME[bot]`, however its source spelled it."""
    association: str = ""
    """GitHub's word for the author's role, such as `MEMBER` or `NONE`. Empty if the source does not say."""
    body: str = ""
    created_at: datetime | None = None

    @property
    def by_bot(self) -> bool:
        return self.author.endswith("[bot]")

    @property
    def by_maintainer(self) -> bool:
        return self.association in ("OWNER", "MEMBER", "COLLABORATOR")


class Comment(Post, frozen=True, kw_only=True):
    """A comment on an issue or a pull request."""


class Link(Record, frozen=True):
    """GitHub's own link between an issue and a pull request, seen from either end."""

    number: int
    repo: RepoName | None = None
    state: State | None = None
    closes: bool = True
    """False for a mere mention."""


class Item(Post, frozen=True, kw_only=True):
    """What issues and pull requests share."""

    number: int
    title: str
    repo: RepoName | None = None
    """None if the source does not name it."""
    url: str = ""
    state: State = "open"
    labels: tuple[str, ...] = ()
    assignees: tuple[str, ...] = ()
    updated_at: datetime | None = None
    closed_at: datetime | None = None
    comments_count: int = 0
    comments: tuple[Comment, ...] = ()
    """Oldest first. There may be fewer than `comments_count`."""
    links: tuple[Link, ...] = ()
    """An issue's pull requests, or the issues that a pull request closes. Keywords in bodies are not read here."""
    state_reason: str = ""
    body_omitted: bool = False
    """The source left the body out, so an empty one means nothing."""


class Issue(Item, frozen=True, kw_only=True):
    issue_type: str = ""
    locked: bool = False
    open_blockers: int = 0
    sub_issues: int = 0
    upvotes: int = 0


class PullRequest(Item, frozen=True, kw_only=True):
    draft: bool = False
    merged_at: datetime | None = None
    base_branch: str = ""
    head_branch: str = ""
    head_commit: str = ""
    review_decision: str = ""
    files: tuple[str, ...] = ()
    """The changed paths, if the source lists them."""
    private: bool = False
    """The source says that its repository is private."""


class Listing(Record, frozen=True):
    """The issues and pull requests that a source gave, each once."""

    issues: tuple[Issue, ...] = ()
    pulls: tuple[PullRequest, ...] = ()
    notes: tuple[str, ...] = ()
    """Signs that it is incomplete."""
    omitted: frozenset[str] = frozenset()
    """Those of `body`, `labels`, `assignees` and `comments` that some file's issues do not have at all."""

    def issue(self, number: int, repo: RepoName | None = None) -> Issue:
        """The issue of this number. `repo` chooses among several. Raises `InputError` unless there is just one."""
        found = [issue for issue in self.issues if issue.number == number]
        if len(found) > 1 and repo:
            found = [issue for issue in found if (issue.repo or "").lower() == repo.lower()] or found
        if len(found) > 1:
            names = ", ".join(str(issue.repo) for issue in found)
            raise InputError(f"the export has an issue #{number} in each of {names}; name the repository")
        if not found:
            is_pull = any(pull.number == number for pull in self.pulls)
            raise InputError(
                f"#{number} is {'a pull request' if is_pull else 'not in the export'}; give an issue's number"
            )
        return found[0]


class Repository(Record, frozen=True):
    """What GitHub says of a repository."""

    name: RepoName
    """Its present name, after any renaming."""
    default_branch: str = ""
    archived: bool = False
    private: bool = False
    accepts_pulls: bool = True
    """Pull requests are switched on, and this user may open one."""
    has_issues: bool = True
    parent: RepoName | None = None
    """The repository that it is a fork of."""
