"""The open pull requests that do the same work as a patch."""

from collections.abc import Sequence

from outrider.engine.check.gate.collisions import find_collisions
from outrider.engine.check.pull_request import Draft
from outrider.engine.issues import Listing, PullRequest
from outrider.engine.records import Record
from outrider.engine.references import open_pulls_closing

__all__ = ["CompetingPull", "find_competing"]


class CompetingPull(Record, frozen=True):
    number: int
    title: str
    url: str
    risk: str
    """`high` if it closes the same issue or is nearly the same in title and files, else `medium`."""
    closes: int | None = None
    """An issue that it closes and that the patch closes too."""


def find_competing(
    draft: Draft, paths: Sequence[str], closed_issues: Sequence[int], listing: Listing
) -> tuple[CompetingPull, ...]:
    """Return the open pull requests that close one of the same issues or look alike, the closest first."""
    found: dict[int, CompetingPull] = {}
    own = PullRequest(number=0, title=draft.claim, files=tuple(paths))
    for pull in filter(draft.is_another, listing.pulls):
        for cluster in find_collisions((), (own, pull)).clusters:
            found[pull.number] = CompetingPull(pull.number, pull.title, pull.url, cluster.risk)
    for issue in reversed(closed_issues):
        for pull in filter(draft.is_another, open_pulls_closing([issue], listing, draft.repo_name)):
            found[pull.number] = CompetingPull(pull.number, pull.title, pull.url, "high", issue)
    return tuple(sorted(found.values(), key=lambda pull: (pull.risk, pull.number)))
