"""GitHub's three spellings of an issue or a pull request (REST, GraphQL and `gh`), as one declared shape."""

import re
from datetime import datetime
from typing import Annotated, Any, Generic, TypeVar

from msgspec import UNSET, Meta, Struct, UnsetType, field

from outrider.engine.issues import Comment, Issue, Link, PullRequest, State
from outrider.engine.names import RepoName, parse_repo_name
from outrider.engine.text import fold
from outrider.engine.times import require_time
from outrider.errors import InputError

__all__ = ["CommentJson", "ItemJson", "to_comment", "to_issue", "to_pull"]

_T = TypeVar("_T")
_Count = Annotated[int, Meta(ge=0, lt=2**53)]
_ITEM_ADDRESS = re.compile(r"/([^/]+/[^/]+)/(issues|pulls?)/\d+/?$")
_STATES: dict[str, State] = {"open": "open", "opened": "open", "closed": "closed", "merged": "merged"}


class _Json(Struct, gc=False):
    """Fields are named as GitHub names them, so one fact may have a snake_case field and a camelCase one."""


class _Edge(_Json, Generic[_T]):
    node: _T | None = None


class _Connection(_Json, Generic[_T]):
    nodes: list[_T | None] | None = None
    edges: list[_Edge[_T] | None] | None = None
    totalCount: _Count = 0


_Many = list[_T | None] | _Connection[_T] | None


class _Named(_Json):
    """An account, a label, an issue type, a milestone or a changed file."""

    login: str | None = None
    name: str | None = None
    path: str | None = None
    title: str | None = None
    description: str | None = None
    type: str | None = None
    typename: str = field(default="", name="__typename")
    is_bot: bool = False


class _Repo(_Json):
    nameWithOwner: str = ""
    full_name: str = ""
    name: str = ""
    owner: _Named | str | None = None
    private: bool = False
    isPrivate: bool = False


class _Branch(_Json):
    ref: str = ""
    sha: str = ""
    repo: _Repo | None = None


class _Tally(_Json):
    """Sub-issues, dependencies or the facts of a pull request in an issue list."""

    total: _Count = 0
    blocked_by: _Count = 0
    blockedBy: _Count = 0
    merged_at: str | None = None


class _Linked(_Json):
    number: _Count | None = None
    state: str | None = None
    url: str = ""
    repository: _Repo | str | None = None


class _Mention(_Json):
    source: _Linked | None = None
    willCloseTarget: bool = False


class CommentJson(_Json):
    user: _Named | str | None = None
    author: _Named | str | None = None
    author_association: str | None = None
    authorAssociation: str | None = None
    body: str | UnsetType | None = UNSET
    created_at: str | None = None
    createdAt: str | None = None


class ItemJson(CommentJson):
    number: _Count | None = None
    title: str | None = None
    state: str | None = None
    closed: bool | None = None
    iid: Any = None
    """GitLab's name for the number, which tells its exports from GitHub's."""
    id: Any = None
    node_id: str | None = None
    typename: str = field(default="", name="__typename")
    url: str | None = None
    html_url: str | None = None
    repository_url: str | None = None
    repository: _Repo | str | None = None
    labels: _Many[_Named | str] | UnsetType = UNSET
    assignees: _Many[_Named | str] | UnsetType = UNSET
    assignee: _Named | str | UnsetType | None = UNSET
    comments: _Many[CommentJson] | _Count = None
    commentsCount: _Count = 0
    thread: list[CommentJson | None] | None = None
    updated_at: str | None = None
    updatedAt: str | None = None
    closed_at: str | None = None
    closedAt: str | None = None
    state_reason: str | None = None
    stateReason: str | None = None
    # Issues.
    type: _Named | str | None = None
    issueType: _Named | str | None = None
    milestone: _Named | str | None = None
    locked: bool | None = None
    isLocked: bool | None = None
    sub_issues_summary: _Tally | None = None
    subIssuesSummary: _Tally | None = None
    issue_dependencies_summary: _Tally | None = None
    issueDependenciesSummary: _Tally | None = None
    blockedBy: _Many[_Linked] = None
    closedByPullRequestsReferences: _Many[_Linked] = None
    timelineItems: _Many[_Mention] = None
    # Pull requests.
    pull_request: _Tally | None = None
    isPullRequest: bool | None = None
    draft: bool | None = None
    isDraft: bool | None = None
    merged_at: str | UnsetType | None = UNSET
    mergedAt: str | UnsetType | None = UNSET
    base: _Branch | None = None
    head: _Branch | None = None
    baseRefName: str | None = None
    headRefName: str | None = None
    headRefOid: str | None = None
    reviewDecision: str | None = None
    additions: _Count | None = None
    files: _Many[_Named | str] = None
    closingIssuesReferences: _Many[_Linked] = None

    def is_pull(self) -> bool | None:
        """Whether this is a pull request, or None if no field tells."""
        if self.isPullRequest is not None:
            return self.isPullRequest
        if self._has_mark_of_pull() or self._has_field_of_pull():
            return True
        if address := _ITEM_ADDRESS.search(self.html_url or self.url or ""):
            return address[2] != "issues"
        # Only REST spells times this way, and it marks every pull request.
        return False if self.created_at or self.closedByPullRequestsReferences is not None else None

    def is_from_gitlab(self) -> bool:
        return self.number is None and self.iid is not None

    def _has_mark_of_pull(self) -> bool:
        node = self.node_id or self.id
        if isinstance(node, str) and node.startswith("PR_"):
            return True
        return self.pull_request is not None or self.typename == "PullRequest" or self.state in ("MERGED", "merged")

    def _has_field_of_pull(self) -> bool:
        if self.merged_at is not UNSET or self.mergedAt is not UNSET:
            return True
        if any((self.base, self.head, self.baseRefName, self.headRefName, self.headRefOid, self.files)):
            return True
        return (self.isDraft, self.reviewDecision, self.additions, self.closingIssuesReferences) != (None,) * 4


def to_comment(row: CommentJson) -> Comment:
    return Comment(**_post(row))


def to_issue(row: ItemJson) -> Issue:
    """Raises `InputError` for a missing number, an unknown state or a time that cannot be read."""
    children = row.sub_issues_summary or row.subIssuesSummary
    return Issue(
        **_item(row, merged=False),
        issue_type=_name(row.type or row.issueType or ""),
        milestone=_name(row.milestone or ""),
        label_descriptions=_label_descriptions(row),
        locked=bool(row.locked or row.isLocked),
        open_blockers=_open_blockers(row),
        sub_issues=children.total if children else 0,
    )


def to_pull(row: ItemJson) -> PullRequest:
    """Raises `InputError` as `to_issue` does."""
    merged_at = _merged_at(row)
    base = row.base or _Branch(row.baseRefName or "")
    head = row.head or _Branch(row.headRefName or "", row.headRefOid or "")
    return PullRequest(
        **_item(row, merged=merged_at is not None),
        draft=bool(row.draft or row.isDraft),
        merged_at=merged_at,
        base_branch=base.ref,
        head_branch=head.ref,
        head_commit=head.sha,
        review_decision=(row.reviewDecision or "").lower(),
        files=tuple(map(_name, _each(row.files))),
        private=_is_private(base.repo or row.repository),
    )


def _merged_at(row: ItemJson) -> datetime | None:
    in_issue_list = row.pull_request.merged_at if row.pull_request else None
    return _time(row.merged_at or row.mergedAt or in_issue_list)


def _is_private(repository: _Repo | str | None) -> bool:
    return isinstance(repository, _Repo) and (repository.private or repository.isPrivate)


def _post(row: CommentJson) -> dict[str, Any]:
    return {
        "author": _login(row.user or row.author),
        "association": (row.author_association or row.authorAssociation or "").upper(),
        "body": row.body or "",
        "created_at": _time(row.created_at or row.createdAt),
    }


def _item(row: ItemJson, *, merged: bool) -> dict[str, Any]:
    if row.number is None:
        raise InputError("it has no `number`; export that field too")
    comments, total = _comments(row)
    address = row.html_url or row.url or ""
    closed_at = _time(row.closed_at or row.closedAt)
    return _post(row) | {
        "number": row.number,
        "title": row.title or "",
        "repo": _repo(row.repository or row.repository_url, address),
        "url": address,
        "state": "merged" if merged else _item_state(row, closed_at),
        "body_omitted": row.body is UNSET,
        "labels": tuple(map(_name, _each(row.labels))),
        "assignees": _assignees(row),
        "updated_at": _time(row.updated_at or row.updatedAt),
        "closed_at": closed_at,
        "comments": comments,
        "comments_count": total or len(comments),
        "state_reason": (row.state_reason or row.stateReason or "").lower(),
        "links": _links(row),
    }


def _comments(row: ItemJson) -> tuple[tuple[Comment, ...], int]:
    """The comments at hand, and the number that the source says there are."""
    if isinstance(row.comments, int):
        return tuple(map(to_comment, _each(row.thread))), row.comments
    total = row.comments.totalCount if isinstance(row.comments, _Connection) else row.commentsCount
    return tuple(map(to_comment, _each(row.thread or row.comments))), total


def _item_state(row: ItemJson, closed_at: datetime | None) -> State:
    if stated := _state(row.state):
        return stated
    return "closed" if row.closed or closed_at else "open"


def _assignees(row: ItemJson) -> tuple[str, ...]:
    accounts = _each(row.assignees)
    if not accounts and row.assignee:
        accounts = [row.assignee]
    return tuple(map(_login, accounts))


def _open_blockers(row: ItemJson) -> int:
    if summary := row.issue_dependencies_summary or row.issueDependenciesSummary:
        return summary.blocked_by or summary.blockedBy
    return sum(_state(blocker.state) in ("open", None) for blocker in _each(row.blockedBy))


def _label_descriptions(row: ItemJson) -> tuple[tuple[str, str], ...]:
    labels = [label for label in _each(row.labels) if isinstance(label, _Named)]
    return tuple((_name(label), label.description) for label in labels if label.description)


def _links(row: ItemJson) -> tuple[Link, ...]:
    if not (row.closedByPullRequestsReferences or row.closingIssuesReferences or row.timelineItems):
        return ()
    ends = [(end, True) for end in _each(row.closedByPullRequestsReferences or row.closingIssuesReferences)]
    ends += [(mention.source, mention.willCloseTarget) for mention in _each(row.timelineItems) if mention.source]
    return tuple(
        Link(end.number, _repo(end.repository, end.url), _state(end.state), closes)
        for end, closes in ends
        if end.number
    )


def _each(many: _Many[_T] | UnsetType) -> list[_T]:
    if isinstance(many, _Connection):
        many = many.nodes or [edge.node for edge in many.edges or () if edge]
    return [one for one in many if one is not None] if many else []


def _name(named: _Named | str) -> str:
    return named if isinstance(named, str) else named.name or named.path or named.title or ""


def _login(account: _Named | str | None) -> str:
    if not isinstance(account, _Named):
        return account or ""
    login = account.login or account.name or ""
    if login == "app/":  # how `gh` writes a deleted account
        return ""
    if account.is_bot or "Bot" in (account.type, account.typename) or login.startswith("app/"):
        return login.removeprefix("app/").removesuffix("[bot]") + "[bot]"
    return login


def _repo(repository: _Repo | str | None, item_address: str) -> RepoName | None:
    if isinstance(repository, _Repo):
        repository = repository.nameWithOwner or repository.full_name or f"{_login(repository.owner)}/{repository.name}"
    if repository and (name := parse_repo_name("/".join(repository.split("/")[-2:]))):
        return name
    address = _ITEM_ADDRESS.search(item_address)
    return parse_repo_name(address[1]) if address else None


def _state(state: str | None) -> State | None:
    try:
        return _STATES[fold(state)] if state else None
    except KeyError:
        raise InputError(f"its state is {state!r}, which is not open, closed or merged") from None


def _time(text: str | None) -> datetime | None:
    # `gh` writes Go's zero time for what has not happened.
    return require_time(text) if text and not text.startswith("0001-") else None
