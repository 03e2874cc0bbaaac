"""Is somebody else's pull request already open for this issue?"""

import time
from collections.abc import Collection
from threading import Thread

from outrider.engine.issues import Listing, PullRequest, Repository
from outrider.engine.records import Record
from outrider.engine.references import issues_closed_by, open_pulls_closing
from outrider.errors import OutriderError
from outrider.sources.github import listings, rest
from outrider.sources.github.client import GitHub
from outrider.sources.github.targets import Remote
from outrider.workflows.github import connect

__all__ = ["RivalSearch", "find_rivals"]

_ONE_PAGE = 100


class RivalSearch(Record, frozen=True):
    pulls: tuple[PullRequest, ...] = ()
    """The open pull requests that close one of the issues. The user's own are among them."""
    failure: str | None = None
    """Why the search is incomplete. An empty `pulls` means "there is none" only if this is None."""


def find_rivals(remote: Remote, numbers: Collection[int], seconds: float) -> RivalSearch:
    """Find on GitHub the open pull requests that close one of these issues.

    It returns within `seconds`, works without a token, and reports any failure in the result instead of raising it.
    """
    if not numbers:
        return RivalSearch()
    search = _Search(remote, numbers, time.monotonic() + seconds)
    # A socket's timeout covers neither a name look-up nor an answer that trickles in, so the wait is on a thread.
    thread = Thread(target=search.run, daemon=True)
    thread.start()
    thread.join(seconds)
    failure = f"{remote.host} did not answer within {seconds:g} s" if thread.is_alive() else search.failure
    distinct = {pull.url: pull for pull in reversed(search.found)}
    return RivalSearch(tuple(sorted(distinct.values(), key=lambda pull: pull.number)), failure)


class _Search:
    """One search, whose findings so far can be read while it runs."""

    def __init__(self, remote: Remote, numbers: Collection[int], deadline: float) -> None:
        self._remote = remote
        self._numbers = numbers
        self._deadline = deadline
        self.found: list[PullRequest] = []
        self.failure: str | None = "the search did not finish"

    def run(self) -> None:
        try:
            with connect(self._remote.host, deadline=self._deadline) as github:
                self._search(github)
        except OutriderError as error:
            self.failure = str(error)
        else:
            self.failure = None

    def _search(self, github: GitHub) -> None:
        repository = rest.fetch_repository(github, self._remote.name)
        recent = listings.fetch_open_pulls(github, repository.name, _ONE_PAGE)
        self.found += open_pulls_closing(self._numbers, recent, repository.name, repository.default_branch)
        if not recent.notes:
            return
        # There are more than a page holds, and asking each issue is quicker than reading them all.
        for number in self._numbers:
            self._ask_issue(github, repository, number, recent)

    def _ask_issue(self, github: GitHub, repository: Repository, number: int, recent: Listing) -> None:
        name = repository.name
        judged = {pull.url for pull in recent.pulls}
        for pull in rest.fetch_mentioning_pulls(github, name, number):
            if pull.state == "open" and pull.url not in judged and number in issues_closed_by(pull, name):
                self.found.append(pull)
        if github.has_token_for(name):
            self.found += [pull for pull in listings.fetch_linked_pulls(github, name, number) if pull.state == "open"]
