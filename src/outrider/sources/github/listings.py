"""Lists of issues and pull requests: from GraphQL with a token, and from REST without one."""

from collections.abc import Iterable, Iterator

import msgspec

from outrider.engine.issues import Listing, PullRequest
from outrider.engine.names import RepoName, require_login
from outrider.engine.text import counted
from outrider.errors import SourceError
from outrider.sources.github import queries
from outrider.sources.github.client import GitHub, TokenRefusedError
from outrider.sources.github.queries import Page
from outrider.sources.issue_json import ItemJson, to_issue, to_pull

__all__ = ["fetch_closed_pulls", "fetch_linked_pulls", "fetch_open_issues", "fetch_open_pulls", "fetch_user_pulls"]

_LAST_UPDATED_FIRST = {"sort": "updated", "direction": "desc"}


class _SearchJson(msgspec.Struct):
    items: list[ItemJson]
    total_count: int
    incomplete_results: bool


def fetch_open_issues(github: GitHub, name: RepoName, most: int) -> Listing:
    """The open issues updated last. REST gives no comments, and counts pull requests towards `most`."""
    pages = _pages(github, name, queries.OPEN_ISSUES, "issues", "open")
    return _collect(github, pages, most, f"open issues of {name}", only_pulls=False)


def fetch_open_pulls(github: GitHub, name: RepoName, most: int) -> Listing:
    pages = _pages(github, name, queries.OPEN_PULLS, "pulls", "open")
    return _collect(github, pages, most, f"open pull requests of {name}")


def fetch_closed_pulls(github: GitHub, name: RepoName, most: int) -> Listing:
    """Merged ones too."""
    pages = _pages(github, name, queries.CLOSED_PULLS, "pulls", "closed")
    return _collect(github, pages, most, f"closed pull requests of {name}")


def fetch_linked_pulls(github: GitHub, name: RepoName, number: int) -> list[PullRequest]:
    """The pull requests that GitHub says will close an issue. It needs a token."""
    result = github.graphql(queries.LINKED_PULLS, {**_repo_variables(name), "number": number})
    try:
        nodes = result.data["root"]["issue"]["closedByPullRequestsReferences"]["nodes"]
        return [to_pull(row) for row in msgspec.convert(nodes, list[ItemJson])]
    except (msgspec.ValidationError, KeyError, TypeError) as error:
        problem = "; ".join(result.errors) or error
        raise SourceError(f"{github.host.name} gave no pull requests for #{number}: {problem}") from error


def fetch_user_pulls(github: GitHub, login: str, most: int = 5_000) -> Listing:
    """A user's pull requests in all repositories and states. With a token, those in private repositories too."""
    login = require_login(login)
    is_user = github.authenticated and not login.endswith("[bot]")
    pages = queries.USER_PULLS.pages(github, {"login": login}) if is_user else _search_pages(github, login)
    return _collect(github, pages, most, f"pull requests of {login}")


def _repo_variables(name: RepoName) -> dict[str, str]:
    owner, _, short_name = name.partition("/")
    return {"owner": owner, "name": short_name}


def _pages(github: GitHub, name: RepoName, query: queries.Query, kind: str, state: str) -> Iterator[Page]:
    if github.has_token_for(name):
        try:
            yield from query.pages(github, _repo_variables(name))
            return
        except TokenRefusedError:
            github.note_refusal(name)
    for answer in github.pages(f"/repos/{name}/{kind}", state=state, **_LAST_UPDATED_FIRST):
        yield Page(answer.parse(list[ItemJson]), bool(answer.next_url))


def _search_pages(github: GitHub, login: str) -> Iterator[Page]:
    author = f"app/{login.removesuffix('[bot]')}" if login.endswith("[bot]") else login
    seen = 0
    for answer in github.pages("/search/issues", q=f"is:pr author:{author}", sort="updated"):
        found = answer.parse(_SearchJson)
        seen += len(found.items)
        notes = ["GitHub did not finish its search, so some results are missing"] if found.incomplete_results else []
        if not answer.next_url and found.total_count > seen:
            notes.append(f"GitHub's search gave {seen:,} of {counted(found.total_count, 'result')}; a token gets all")
        yield Page(found.items, bool(answer.next_url), tuple(notes))


def _collect(github: GitHub, pages: Iterable[Page], most: int, what: str, *, only_pulls: bool = True) -> Listing:
    rows, notes = _read_pages(github, pages, most, what)
    issues, pulls = [], []
    for row in rows:
        if only_pulls or row.is_pull():
            pulls.append(to_pull(row))
        else:
            issues.append(to_issue(row))
    return Listing(tuple(issues), tuple(pulls), tuple(dict.fromkeys(notes)))


def _read_pages(github: GitHub, pages: Iterable[Page], most: int, what: str) -> tuple[list[ItemJson], list[str]]:
    """Lists move while they are read, so repeats are dropped. A failure after the first page only cuts the list."""
    rows: dict[object, ItemJson] = {}
    notes: list[str] = []
    github.progress(f"Reading the {what}", 0, None)
    try:
        for page in pages:
            for row in page.rows:
                rows.setdefault((row.number, row.url), row)
            notes += page.notes
            github.progress(f"Reading the {what}", len(rows), None)
            if len(rows) > most or (len(rows) == most and page.has_more):
                notes.append(f"the list of {what} was cut at the {most:,} updated last")
                break
    except SourceError as error:
        if not rows:
            raise
        notes.append(f"the list of {what} was cut after {len(rows):,}: {error}")
    return list(rows.values())[:most], notes
