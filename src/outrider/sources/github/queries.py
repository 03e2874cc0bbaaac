"""The GraphQL queries. Each reads one connection, named `page`, below one object, named `root`."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import msgspec

from outrider.errors import SourceError
from outrider.sources.github.client import GitHub, OverloadedError, UnknownFieldError
from outrider.sources.issue_json import ItemJson

__all__ = ["CLOSED_PULLS", "OPEN_ISSUES", "OPEN_PULLS", "USER_PULLS", "Page", "Query"]

_PAGE_SIZE = 100
_SMALLEST_PAGE = 5

_POST = "body createdAt authorAssociation author { login __typename }"
_LINKED = "number state repository { nameWithOwner }"
_ITEM = "number title url state updatedAt closedAt labels(first: 50) { nodes { name } }"
_PULL = f"{_ITEM} isDraft mergedAt baseRefName headRefName headRefOid reviewDecision"
_PULL_METADATA = f"{_PULL} createdAt author {{ login __typename }}"
_LAST_UPDATED_FIRST = "orderBy: {field: UPDATED_AT, direction: DESC}"


class Page(NamedTuple):
    rows: list[ItemJson]
    has_more: bool
    notes: tuple[str, ...] = ()


class _PageInfo(msgspec.Struct, rename="camel"):
    has_next_page: bool
    end_cursor: str | None


class _PageJson(msgspec.Struct, rename="camel"):
    nodes: list[ItemJson | None]
    page_info: _PageInfo


class Query(NamedTuple):
    variables: str
    root: str
    connection: str
    """Its name and arguments, up to those that choose a page."""
    fields: str
    newer_fields: tuple[str, ...] = ()
    """Those that an older Enterprise Server may lack."""

    def text(self) -> str:
        return (
            f"query({self.variables}, $first: Int!, $after: String) {{ root: {self.root} {{"
            f" page: {self.connection}, first: $first, after: $after) {{"
            f" pageInfo {{ hasNextPage endCursor }} nodes {{ {' '.join((self.fields, *self.newer_fields))} }} }} }} }}"
        )

    def pages(self, github: GitHub, variables: Mapping[str, str]) -> Iterator[Page]:
        """Shrinks the page when GitHub runs out of time, and drops the newer fields that the server does not know."""
        query, size, cursor = self, _PAGE_SIZE, None
        while True:
            try:
                data, errors = github.graphql(query.text(), {**variables, "first": size, "after": cursor})
            except OverloadedError:
                if size <= _SMALLEST_PAGE:
                    raise
                size //= 2
                continue
            except UnknownFieldError as error:
                known = tuple(
                    field for field in query.newer_fields if field.replace("(", " ").split()[0] not in str(error)
                )
                if known == query.newer_fields:
                    raise
                query = query._replace(newer_fields=known)
                continue
            try:
                page = msgspec.convert(data["root"]["page"], _PageJson)
            except (msgspec.ValidationError, KeyError, TypeError) as error:
                raise SourceError(f"{github.host.name} gave no list: {'; '.join(errors) or error}") from error
            has_more = page.page_info.has_next_page and page.page_info.end_cursor not in (None, cursor)
            notes = tuple(f"GitHub answered only in part: {error}" for error in errors)
            yield Page([row for row in page.nodes if row], has_more, notes)
            if not has_more:
                return
            cursor = page.page_info.end_cursor


_IN_REPOSITORY = ("$owner: String!, $name: String!", "repository(owner: $owner, name: $name)")

OPEN_ISSUES = Query(
    *_IN_REPOSITORY,
    f"issues(states: OPEN, {_LAST_UPDATED_FIRST}",
    f"{_ITEM} {_POST} locked assignees(first: 10) {{ nodes {{ login }} }}"
    f" reactions(content: THUMBS_UP) {{ totalCount }} comments(last: 10) {{ totalCount nodes {{ {_POST} }} }}"
    " timelineItems(last: 20, itemTypes: [CROSS_REFERENCED_EVENT]) { nodes {"
    f" ... on CrossReferencedEvent {{ willCloseTarget source {{ ... on PullRequest {{ {_LINKED} }} }} }} }} }}",
    (
        f"closedByPullRequestsReferences(first: 10, includeClosedPrs: true) {{ nodes {{ {_LINKED} }} }}",
        "issueDependenciesSummary { blockedBy }",
        "subIssuesSummary { total }",
        "issueType { name }",
        "stateReason",
    ),
)
OPEN_PULLS = Query(
    *_IN_REPOSITORY,
    f"pullRequests(states: OPEN, {_LAST_UPDATED_FIRST}",
    f"{_PULL} {_POST}",
    (f"closingIssuesReferences(first: 25) {{ nodes {{ {_LINKED} }} }}",),
)
CLOSED_PULLS = Query(*_IN_REPOSITORY, f"pullRequests(states: [CLOSED, MERGED], {_LAST_UPDATED_FIRST}", _PULL_METADATA)
USER_PULLS = Query(
    "$login: String!",
    "user(login: $login)",
    f"pullRequests({_LAST_UPDATED_FIRST}",
    f"{_PULL_METADATA} repository {{ isPrivate }}",
)
