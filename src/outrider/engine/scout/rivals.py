"""The pull requests that already deal with each issue."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from outrider.engine.issues import Issue, PullRequest, Repository, State
from outrider.engine.references import is_same_repo, issues_closed_by, linked_state
from outrider.engine.scout.signals import competition
from outrider.engine.scout.vocabulary import cited_numbers

__all__ = ["Rivals"]

_MOST_COMPETITION = 0.5
_MOST_MENTIONS = 8  # A pull request that names more is a changelog.
_BRANCH_NUMBER = re.compile(r"(?:^|/|\b(?:issue|fix|gh|bug)[-_]?)(\d{2,15})(?:[-_]\D|$)")


class Rivals:
    """An index from an issue to pull requests. Each is written `#12`, or `owner/name#12` if it is elsewhere."""

    def __init__(
        self, issues: Iterable[Issue], pulls: Sequence[PullRequest], repository: Repository, *, name_is_sure: bool
    ) -> None:
        """Unless `name_is_sure`, a reference to an issue counts whichever repository it names."""
        self._name = repository.name if name_is_sure else None
        self._default_branch = repository.default_branch
        self.pulls = {pull.number: pull for pull in pulls}
        self._closing: defaultdict[int, dict[str, State]] = defaultdict(dict)
        self._open_mentions: defaultdict[int, list[str]] = defaultdict(list)
        for pull in pulls:
            self._add_pull(pull)
        for issue in issues:
            self.add_links(issue)

    def add_links(self, issue: Issue) -> None:
        for link in issue.links:
            is_here = is_same_repo(link.repo, self._name)
            name = f"#{link.number}" if is_here else f"{link.repo}#{link.number}"
            state = linked_state(link, self.pulls)
            if link.closes:
                self._closing[issue.number][name] = state
            elif is_here and state == "open":
                self._open_mentions[issue.number].append(name)

    def closing(self, issue: Issue, state: State) -> list[str]:
        """The pull requests in this state that close the issue."""
        found = self._closing.get(issue.number)
        return _in_state(found, state) if found else []

    def mentioning(self, issue: Issue) -> list[str]:
        """The open pull requests that name the issue in their text or their branch."""
        return self._open_mentions.get(issue.number, [])

    def is_open(self, number: int) -> bool:
        return number in self.pulls and self.pulls[number].state == "open"

    def competition(self) -> float:
        """The share of the open pull requests that race others for one issue."""
        closers = [_in_state(found, "open") for found in self._closing.values()]
        races = {frozenset(pulls) for pulls in closers if len(pulls) > 1}
        return min(_MOST_COMPETITION, competition(len(races), sum(map(self.is_open, self.pulls))))

    def _add_pull(self, pull: PullRequest) -> None:
        name = f"#{pull.number}"
        for number in issues_closed_by(pull, self._name, self._default_branch):
            self._closing[number][name] = pull.state
        if pull.state != "open":
            return
        mentioned = set(cited_numbers(f"{pull.title}\n{pull.body}"))
        if pull.by_bot or len(mentioned) > _MOST_MENTIONS:
            mentioned.clear()
        mentioned.update(map(int, _BRANCH_NUMBER.findall(pull.head_branch)))
        for number in mentioned:
            self._open_mentions[number].append(name)


def _in_state(pulls: dict[str, State], wanted: State) -> list[str]:
    return [name for name, state in pulls.items() if state == wanted]
