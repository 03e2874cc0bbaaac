"""Which issues a pull request or a commit closes.

Every command asks `issues_closed_in`, `issues_closed_by` or `open_pulls_closing`. The spec's narrower reading is at the
end of this file, and serves only `call` and the predicted gate.
"""

import re
from collections.abc import Collection, Iterator, Mapping

from outrider.engine.issues import Link, Listing, PullRequest, State
from outrider.engine.records import Record
from outrider.engine.text import fold

__all__ = [
    "MAX_LINKED_ISSUES",
    "LinkedIssues",
    "extract_linked_issues",
    "is_same_repo",
    "issues_closed_by",
    "issues_closed_in",
    "linked_state",
    "open_pulls_closing",
    "spec_issues_closed_by",
]

MAX_LINKED_ISSUES = 50

# GitHub links nothing in code, or in a comment such as a template's `<!-- Fixes #123 -->`.
_NOT_PROSE = re.compile(r"^ *+```.*?(?:```|\Z)|`[^`\n]*`|<!--.*?(?:-->|\Z)", re.DOTALL | re.MULTILINE)
_REFERENCE = re.compile(
    r"""\b (?: close[sd]? | fix(?:e[sd])? | resolve[sd]? ) \**+ :? \**+ (?u: \s++ )
    (?: \[ [^\[\]\n]{1,200}+ \] \( )?  # A Markdown link counts by its address.
    (?: (?P<named> [\w.-]++ / [\w.-]++ )? \#
      | gh-
      | https?:// [\w.:-]++ / (?P<linked> [\w.-]++ / [\w.-]++ ) /issues/ )
    0*+ (?P<number> \d{1,18} ) \b""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)


def is_same_repo(first: str | None, second: str | None) -> bool:
    """Compare two repository names. A name that is not known matches any other."""
    return not first or not second or first.lower() == second.lower()


def issues_closed_in(text: str, repo: str | None = None) -> tuple[int, ...]:
    """Return the issues of `repo` that a description or a commit message closes by keyword, in the order written.

    Without `repo`, `Fixes owner/name#1` counts whichever repository it names.
    """
    numbers = [number for named, number in _closing_references(text) if is_same_repo(named, repo)]
    return tuple(dict.fromkeys(numbers))


def issues_closed_by(pull: PullRequest, repo: str | None = None, default_branch: str = "") -> frozenset[int]:
    """Return the issues of `repo`, by default its own, that a pull request closes by link, title or description.

    GitHub ignores the keywords of a pull request for another branch than the default one, such as a backport.
    """
    repo = repo or pull.repo
    references: list[tuple[str | None, int]] = [(link.repo, link.number) for link in pull.links if link.closes]
    if not default_branch or pull.base_branch in ("", default_branch):
        references += _closing_references(pull.title)
        references += _closing_references(pull.body)
    return frozenset(number for named, number in references if is_same_repo(named or pull.repo, repo))


def open_pulls_closing(
    numbers: Collection[int], listing: Listing, repo: str | None = None, default_branch: str = ""
) -> tuple[PullRequest, ...]:
    """Return the open pull requests that close one of these issues, by their own words or by an issue's links.

    `repo` chooses among the repositories of a listing that has several. A pull request that is known only from an
    issue's link has just its number and its repository.
    """
    repo = _only_repo(listing) or repo
    found = [
        pull
        for pull in listing.pulls
        if pull.state == "open" and not issues_closed_by(pull, repo, default_branch).isdisjoint(numbers)
    ]
    found += _open_pulls_linked_from(numbers, listing, repo)
    distinct = {((pull.repo or "").lower(), pull.number): pull for pull in found}
    return tuple(distinct.values())


def linked_state(link: Link, pulls: Mapping[int, PullRequest]) -> State:
    """Return the state of a linked pull request. `gh` gives none, but it links only open and merged ones."""
    pull = _linked_pull(link, pulls)
    return link.state or (pull.state if pull else "open")


def _closing_references(text: str) -> Iterator[tuple[str | None, int]]:
    for found in _REFERENCE.finditer(_NOT_PROSE.sub("`", text)):
        yield found["named"] or found["linked"], int(found["number"])


def _only_repo(listing: Listing) -> str | None:
    names = {item.repo.lower() for item in (*listing.issues, *listing.pulls) if item.repo}
    return names.pop() if len(names) == 1 else None


def _linked_pull(link: Link, pulls: Mapping[int, PullRequest]) -> PullRequest | None:
    pull = pulls.get(link.number)
    return pull if pull and is_same_repo(link.repo, pull.repo) else None


def _open_pulls_linked_from(numbers: Collection[int], listing: Listing, repo: str | None) -> Iterator[PullRequest]:
    pulls = {pull.number: pull for pull in listing.pulls if is_same_repo(pull.repo, repo)}
    for issue in listing.issues:
        if issue.number in numbers and is_same_repo(issue.repo, repo):
            yield from _open_pulls_among(issue.links, pulls)


def _open_pulls_among(links: Collection[Link], pulls: Mapping[int, PullRequest]) -> Iterator[PullRequest]:
    for link in links:
        if link.closes and linked_state(link, pulls) == "open":
            yield _linked_pull(link, pulls) or PullRequest(number=link.number, title="", repo=link.repo)


_SPEC_CODE_SPAN = re.compile(r"`[^`\n]*`")
_SPEC_REFERENCE = re.compile(
    r"""\b (?: close[sd]? | fix(?:e[sd])? | resolve[sd]? ) (?P<colon> : )? (?u: \s++ )
    (?: (?P<named> [\w.-]++ / [\w.-]++ )? \#
      | https?:// (?: www\. )? github\.com / (?P<linked> [\w.-]++ / [\w.-]++ ) /issues/ )
    0*+ (?P<number> \d{1,18} ) \b""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)


class LinkedIssues(Record, frozen=True):
    numbers: tuple[int, ...]
    overflow: bool
    """There were more than `MAX_LINKED_ISSUES`."""


def extract_linked_issues(body: str, repo_full_name: str, *, allow_colon: bool = False) -> LinkedIssues:
    """The issues of this repository that the text closes: those written `#N`, then `owner/name#N`, then URLs.

    References in inline code do not count. GitHub also accepts `Fixes: #1`, and so does `allow_colon`.
    """
    repo = fold(repo_full_name)
    references = [
        found
        for found in _SPEC_REFERENCE.finditer(_SPEC_CODE_SPAN.sub("`", body))
        if (allow_colon or not found["colon"]) and (found["named"] or found["linked"] or repo).lower() == repo
    ]
    references.sort(key=lambda found: (bool(found["linked"]), bool(found["named"])))
    numbers = tuple(dict.fromkeys(int(found["number"]) for found in references))
    return LinkedIssues(numbers[:MAX_LINKED_ISSUES], len(numbers) > MAX_LINKED_ISSUES)


def spec_issues_closed_by(pull: PullRequest) -> frozenset[int]:
    """Return the issues that a pull request closes as the spec reads it: by its links and its description alone."""
    linked = [link.number for link in pull.links if link.closes and is_same_repo(link.repo, pull.repo)]
    return frozenset((*linked, *extract_linked_issues(pull.body, pull.repo or "", allow_colon=True).numbers))
