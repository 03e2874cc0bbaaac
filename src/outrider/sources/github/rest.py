"""What outrider asks of the REST API, which reads public data without a token."""

import msgspec
from msgspec import Struct

from outrider.engine.issues import Issue, Link, PullRequest, Repository
from outrider.engine.names import RepoName, parse_repo_name
from outrider.engine.references import issues_closed_by
from outrider.errors import InputError
from outrider.sources.github.client import GitHub, NotFoundError
from outrider.sources.github.tree import GitHubTree
from outrider.sources.issue_json import CommentJson, ItemJson, to_comment, to_issue, to_pull

__all__ = ["fetch_issue", "fetch_mentioning_pulls", "fetch_repository", "owner_tree", "with_timeline"]


class _ParentJson(Struct):
    full_name: str


class _RepositoryJson(Struct):
    full_name: str
    default_branch: str = ""
    archived: bool = False
    disabled: bool = False
    private: bool = False
    parent: _ParentJson | None = None
    has_issues: bool = True
    has_pull_requests: bool = True
    pull_request_creation_policy: str | None = None
    permissions: dict[str, bool] | None = None


class _SourceJson(Struct):
    issue: ItemJson | None = None


class _EventJson(CommentJson):
    event: str = ""
    source: _SourceJson | None = None


def fetch_repository(github: GitHub, name: RepoName) -> Repository:
    """Raises `NotFoundError` if there is no such repository, or this user may not see it."""
    try:
        facts = github.get(f"/repos/{name}").parse(_RepositoryJson)
    except NotFoundError as error:
        access = (
            "that the token may read it" if github.authenticated else f"if it is private, {github.host.token_advice}"
        )
        raise NotFoundError(f"{name} was not found on {github.host.name}; check the name, and {access}") from error
    may_push = bool(facts.permissions and facts.permissions.get("push"))
    is_welcome = may_push or facts.pull_request_creation_policy != "collaborators_only"
    return Repository(
        name=parse_repo_name(facts.full_name) or name,
        default_branch=facts.default_branch,
        archived=facts.archived or facts.disabled,
        private=facts.private,
        accepts_pulls=facts.has_pull_requests and is_welcome,
        has_issues=facts.has_issues,
        parent=parse_repo_name(facts.parent.full_name) if facts.parent else None,
    )


def owner_tree(github: GitHub, name: RepoName) -> GitHubTree | None:
    """The owner's public `.github` repository, whose community files `name` inherits."""
    try:
        shared = fetch_repository(github, RepoName(f"{name.partition('/')[0]}/.github"))
    except NotFoundError:
        return None
    return None if shared.private else GitHubTree(github, shared.name)


def fetch_issue(github: GitHub, name: RepoName, number: int) -> Issue:
    """One issue with its timeline. A transferred issue comes with its new repository and number."""
    try:
        row = github.get(f"/repos/{name}/issues/{number}").parse(ItemJson)
    except NotFoundError as error:
        raise NotFoundError(f"{name} has no issue #{number}, or it was deleted; check the number") from error
    if row.is_pull():
        raise InputError(f"{name}#{number} is a pull request; give an issue's number")
    issue = to_issue(row)
    return with_timeline(github, issue.repo or name, issue)


def with_timeline(github: GitHub, name: RepoName, issue: Issue) -> Issue:
    """The issue with its comments and the pull requests that mention it, which REST's lists leave out."""
    events = _fetch_timeline(github, name, issue.number)
    links = [
        Link(pull.number, pull.repo, pull.state, closes=issue.number in issues_closed_by(pull, name))
        for pull in _mentioning_pulls(events)
    ]
    comments = tuple(to_comment(event) for event in events if event.event == "commented")
    return msgspec.structs.replace(issue, comments=comments, links=tuple(links))


def fetch_mentioning_pulls(github: GitHub, name: RepoName, number: int) -> list[PullRequest]:
    """The pull requests, of any repository and in any state, that mention an issue."""
    return _mentioning_pulls(_fetch_timeline(github, name, number))


def _fetch_timeline(github: GitHub, name: RepoName, number: int) -> list[_EventJson]:
    pages = github.pages(f"/repos/{name}/issues/{number}/timeline")
    return [event for page in pages for event in page.parse(list[_EventJson])]


def _mentioning_pulls(events: list[_EventJson]) -> list[PullRequest]:
    sources = [event.source.issue for event in events if event.event == "cross-referenced" and event.source]
    return [to_pull(row) for row in sources if row and row.is_pull()]
