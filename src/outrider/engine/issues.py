"""Issues and pull requests, the same whether they came from REST, GraphQL or a saved file."""

import re
from datetime import datetime
from functools import lru_cache
from typing import Literal

from outrider.engine.names import RepoName
from outrider.engine.records import Record
from outrider.errors import InputError

__all__ = ["Comment", "Issue", "Item", "Link", "Listing", "Post", "PullRequest", "Repository", "State"]

State = Literal["open", "closed", "merged"]

# `gh` writes the login of an app that comments without its `[bot]`, and many bots are ordinary accounts.
_BOT_LOGIN = re.compile(
    r".*(?:\[bot\]|(?<!tal)(?<!ab)(?<!ca)(?<!cha)bot\d*|[-_](?:ci|automation|actions?|app|triage))|bot[-_].*|.*[-_]bot[-_].*"
    r"|stale|lock|no-response|renovate|codecov(?:-\w+)?|netlify|vercel|linear|sentry(?:-io)?|mergify|bors|claude|copilot"
    r"|copilot-[\w-]+|coderabbitai|sonarcloud|sonarqubecloud|gemini-code-assist|chatgpt-codex-connector|[\w-]+-ai-integration"
    r"|microsoft-github-policy-service|dotnet-policy-service|vs-code-engineering|allcontributors|algora-pbc|rust-highfive",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def _is_bot_login(login: str) -> bool:
    return _BOT_LOGIN.fullmatch(login[:100]) is not None


class Post(Record, frozen=True, kw_only=True, gc=False):
    """Something that one account wrote."""

    author: str = ""
    """Empty for a deleted account. An app is `NAME[bot]` if its source says that it is one."""
    association: str = ""
    """GitHub's word for the author's role, such as `MEMBER` or `NONE`. Empty if the source does not say."""
    body: str = ""
    created_at: datetime | None = None

    @property
    def by_bot(self) -> bool:
        return _is_bot_login(self.author)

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
    milestone: str = ""
    """The title of its milestone."""
    label_descriptions: tuple[tuple[str, str], ...] = ()
    """The name and the description of each label that has one."""
    locked: bool = False
    open_blockers: int = 0
    sub_issues: int = 0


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
        found = self._numbered(number, repo)
        if len(found) > 1:
            names = ", ".join(str(issue.repo) for issue in found)
            raise InputError(f"the export has an issue #{number} in each of {names}; name the repository")
        if found:
            return found[0]
        if any(pull.number == number for pull in self.pulls):
            raise InputError(f"#{number} is a pull request; give an issue's number")
        raise InputError(f"#{number} is not in the export; give an issue's number")

    def _numbered(self, number: int, repo: RepoName | None) -> list[Issue]:
        found = [issue for issue in self.issues if issue.number == number]
        in_repo = [issue for issue in found if repo and issue.repo and issue.repo.lower() == repo.lower()]
        return in_repo or found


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
