"""The issues that a pull request or a commit says it closes."""

import re

from outrider.engine.issues import PullRequest
from outrider.engine.records import Record
from outrider.engine.text import fold

__all__ = ["MAX_LINKED_ISSUES", "LinkedIssues", "extract_linked_issues", "issues_closed_by"]

MAX_LINKED_ISSUES = 50

_CODE_SPAN = re.compile(r"`[^`\n]*`")
_REFERENCE = re.compile(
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
        for found in _REFERENCE.finditer(_CODE_SPAN.sub("`", body))
        if (allow_colon or not found["colon"]) and (found["named"] or found["linked"] or repo).lower() == repo
    ]
    references.sort(key=lambda found: (bool(found["linked"]), bool(found["named"])))
    numbers = tuple(dict.fromkeys(int(found["number"]) for found in references))
    return LinkedIssues(numbers[:MAX_LINKED_ISSUES], len(numbers) > MAX_LINKED_ISSUES)


def issues_closed_by(pull: PullRequest) -> frozenset[int]:
    """The issues of its own repository that a pull request closes, by GitHub's links or by the words of its body."""
    repo = fold(pull.repo or "")
    linked = (link.number for link in pull.links if link.closes and (not repo or fold(link.repo or repo) == repo))
    return frozenset((*linked, *extract_linked_issues(pull.body, repo, allow_colon=True).numbers))
