"""The pull requests that already deal with each issue."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from outrider.engine.issues import Issue, Link, PullRequest, Repository, State
from outrider.engine.references import issues_closed_by
from outrider.engine.scout.signals import competition
from outrider.engine.scout.vocabulary import cited_numbers

__all__ = ["Rivals"]

Relation = Literal["closes", "mentions"]

_MOST_COMPETITION = 0.5
_MOST_MENTIONS = 8  # a pull request that names more is a changelog
_BRANCH_NUMBER = re.compile(r"(?:^|/|\b(?:issue|fix|gh|bug)[-_]?)(\d{2,15})(?:[-_]\D|$)")


class Rivals:
    """An index from an issue's number to pull requests, by GitHub's own links and by the words of each."""

    def __init__(
        self, issues: Iterable[Issue], pulls: Sequence[PullRequest], repository: Repository, *, name_is_sure: bool
    ) -> None:
        """Unless `name_is_sure`, a reference to an issue counts whichever repository it names."""
        self._repository = repository
        self._name_is_sure = name_is_sure
        self.pulls = {pull.number: pull for pull in pulls}
        self._found: defaultdict[int, dict[tuple[Relation, State], dict[str, None]]] = defaultdict(dict)
        for pull in pulls:
            self._read_pull(pull)
        for issue in issues:
            self.add_links(issue)

    def add_links(self, issue: Issue) -> None:
        for link in issue.links:
            here = self._is_here(link)
            # `gh` gives no state, and leaves out the pull requests that were closed without merging.
            state = link.state or (self.pulls[link.number].state if here and link.number in self.pulls else "open")
            if link.closes or here:
                self._add(issue.number, link.closes, state, f"{'' if here else link.repo}#{link.number}")

    def of(self, issue: Issue) -> Mapping[tuple[Relation, State], list[str]]:
        """Each pull request as `#12`, or as `owner/name#12` if it is in another repository."""
        found = self._found.get(issue.number)
        return {key: list(names) for key, names in found.items()} if found else {}

    def is_open(self, number: int) -> bool:
        return number in self.pulls and self.pulls[number].state == "open"

    def competition(self) -> float:
        """The share of the open pull requests that race others for one issue."""
        closers = (found.get(("closes", "open"), ()) for found in self._found.values())
        races = {frozenset(pulls) for pulls in closers if len(pulls) > 1}
        return min(_MOST_COMPETITION, competition(len(races), sum(map(self.is_open, self.pulls))))

    def _add(self, number: int, closes: bool, state: State, pull: str) -> None:
        self._found[number].setdefault(("closes" if closes else "mentions", state), {})[pull] = None

    def _is_here(self, link: Link) -> bool:
        return not (link.repo and self._name_is_sure) or link.repo.lower() == self._repository.name.lower()

    def _read_pull(self, pull: PullRequest) -> None:
        text = f"{pull.title}\n{pull.body}"
        name = self._repository.name if self._name_is_sure else None
        closed = issues_closed_by(pull, name, self._repository.default_branch)
        named = set(cited_numbers(text))
        named = named if len(named) <= _MOST_MENTIONS and not pull.by_bot else set()
        for number in closed | named | set(map(int, _BRANCH_NUMBER.findall(pull.head_branch))):
            self._add(number, number in closed, pull.state, f"#{pull.number}")
