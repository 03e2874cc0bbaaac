"""The GraphQL queries. Each reads one connection, named `page`, below one object, named `root`."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

import msgspec

from outrider.errors import SourceError
from outrider.sources.github.client import GitHub, GraphQLResult, OverloadedError, UnknownFieldError
from outrider.sources.issue_json import ItemJson

__all__ = ["CLOSED_PULLS", "LINKED_PULLS", "OPEN_ISSUES", "OPEN_PULLS", "USER_PULLS", "Page", "Query"]

_PAGE_SIZE = 100
_SMALLEST_PAGE = 5

_POST = "body createdAt authorAssociation author { login __typename }"
_LINKED = "number state repository { nameWithOwner }"
_ITEM = "number title url state updatedAt closedAt labels(first: 50) { nodes { name description } }"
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
                result, size = _run_shrinking(github, query.text(), {**variables, "after": cursor}, size)
            except UnknownFieldError as error:
                query = query._without_unknown_fields(error)
                continue
            page = _read_page(github, result)
            has_more = page.page_info.has_next_page and page.page_info.end_cursor not in (None, cursor)
            notes = tuple(f"GitHub answered only in part: {error}" for error in result.errors)
            yield Page([row for row in page.nodes if row], has_more, notes)
            if not has_more:
                return
            cursor = page.page_info.end_cursor

    def _without_unknown_fields(self, error: UnknownFieldError) -> "Query":
        """Raises the error again if it names none of the newer fields."""
        known = tuple(field for field in self.newer_fields if field.replace("(", " ").split()[0] not in str(error))
        if known == self.newer_fields:
            raise error
        return self._replace(newer_fields=known)


def _run_shrinking(github: GitHub, text: str, variables: Mapping[str, object], size: int) -> tuple[GraphQLResult, int]:
    """Halve the page until GitHub can answer it whole. Return the answer, and the size that worked."""
    while size > _SMALLEST_PAGE:
        with suppress(OverloadedError):
            result = github.graphql(text, {**variables, "first": size})
            if not result.hit_resource_limit:
                return result, size
        size //= 2
    return github.graphql(text, {**variables, "first": size}), size


def _read_page(github: GitHub, result: GraphQLResult) -> _PageJson:
    try:
        return msgspec.convert(result.data["root"]["page"], _PageJson)
    except (msgspec.ValidationError, KeyError, TypeError) as error:
        raise SourceError(f"{github.host.name} gave no list: {'; '.join(result.errors) or error}") from error


_IN_REPOSITORY = ("$owner: String!, $name: String!", "repository(owner: $owner, name: $name)")

OPEN_ISSUES = Query(
    *_IN_REPOSITORY,
    f"issues(states: OPEN, {_LAST_UPDATED_FIRST}",
    f"{_ITEM} {_POST} locked milestone {{ title }} assignees(first: 10) {{ nodes {{ login }} }}"
    f" comments(last: 10) {{ totalCount nodes {{ {_POST} }} }}"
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
LINKED_PULLS = (
    "query($owner: String!, $name: String!, $number: Int!) { root: repository(owner: $owner, name: $name) {"
    f" issue(number: $number) {{ closedByPullRequestsReferences(first: 25) {{ nodes {{ {_PULL} {_POST} }} }} }} }} }}"
)
"""The pull requests that GitHub links to one issue, the sidebar's among them. It needs no paging."""
CLOSED_PULLS = Query(*_IN_REPOSITORY, f"pullRequests(states: [CLOSED, MERGED], {_LAST_UPDATED_FIRST}", _PULL_METADATA)
USER_PULLS = Query(
    "$login: String!",
    "user(login: $login)",
    f"pullRequests({_LAST_UPDATED_FIRST}",
    f"{_PULL_METADATA} repository {{ isPrivate }}",
)
