"""What outrider asks of the REST API, which reads public data without a token."""

import msgspec
from msgspec import Struct

from outrider.engine.issues import Issue, Link, Repository
from outrider.engine.names import RepoName, parse_repo_name
from outrider.engine.references import extract_linked_issues
from outrider.errors import InputError
from outrider.sources.github.client import GitHub, NotFoundError
from outrider.sources.github.tree import GitHubTree
from outrider.sources.issue_json import CommentJson, ItemJson, to_comment, to_issue, to_pull

__all__ = ["fetch_issue", "fetch_repository", "owner_tree", "with_timeline"]


class _RepositoryJson(Struct):
    full_name: str
    default_branch: str = ""
    archived: bool = False
    disabled: bool = False
    private: bool = False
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
    is_welcome = facts.pull_request_creation_policy != "collaborators_only" or (facts.permissions or {}).get(
        "push", False
    )
    return Repository(
        name=parse_repo_name(facts.full_name) or name,
        default_branch=facts.default_branch,
        archived=facts.archived or facts.disabled,
        private=facts.private,
        accepts_pulls=facts.has_pull_requests and is_welcome,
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
    pages = github.pages(f"/repos/{name}/issues/{issue.number}/timeline")
    events = [event for page in pages for event in page.parse(list[_EventJson])]
    sources = [event.source.issue for event in events if event.event == "cross-referenced" and event.source]
    links = []
    for pull in (to_pull(row) for row in sources if row and row.is_pull()):
        closes = issue.number in extract_linked_issues(pull.body, name, allow_colon=True).numbers
        links.append(Link(pull.number, pull.repo, pull.state, closes and pull.repo in (name, None)))
    comments = tuple(to_comment(event) for event in events if event.event == "commented")
    return msgspec.structs.replace(issue, comments=comments, links=tuple(links))
