"""The pull requests that already deal with each issue."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

from outrider.engine.issues import Issue, Link, PullRequest, Repository, State
from outrider.engine.ranking.signals import competition
from outrider.engine.references import extract_linked_issues

__all__ = ["Rivals"]

Relation = Literal["closes", "mentions"]

_MOST_COMPETITION = 0.5
_MOST_MENTIONS = 8  # a pull request that names more is a changelog
_OTHER_NAME = re.compile(r"(?<![\w.-])([\w.-]++/[\w.-]++)(?:#|/issues/)\d")
_MENTION = re.compile(r"#(?<![\w&]#)(\d{1,15})\b|/issues/(\d{1,15})\b")
_BRANCH_NUMBER = re.compile(r"(?:^|/|\b(?:issue|fix|gh|bug)[-_]?)(\d{2,15})(?:[-_]\D|$)")


class Rivals:
    """An index from an issue's number to pull requests, by GitHub's own links and by the words of each."""

    def __init__(
        self, issues: Iterable[Issue], pulls: Sequence[PullRequest], repository: Repository, *, name_is_sure: bool
    ) -> None:
        """Unless `name_is_sure`, a reference to an issue counts whichever repository it names."""
        self._repository = repository
        self._name_is_sure = name_is_sure
        self.states: dict[int, State] = {pull.number: pull.state for pull in pulls}
        self._found: defaultdict[tuple[int, Relation, State], dict[str, None]] = defaultdict(dict)
        for pull in pulls:
            self._read_pull(pull)
        for issue in issues:
            self.add_links(issue)

    def add_links(self, issue: Issue) -> None:
        for link in issue.links:
            here = self._is_here(link)
            # `gh` gives no state, and leaves out the pull requests that were closed without merging.
            state = link.state or (self.states.get(link.number) if here else None) or "open"
            if link.closes or here:
                name = f"{'' if here else link.repo}#{link.number}"
                self._found[issue.number, "closes" if link.closes else "mentions", state][name] = None

    def of(self, issue: Issue, relation: Relation, state: State) -> list[str]:
        """Each as `#12`, or as `owner/name#12` if it is in another repository."""
        return list(self._found.get((issue.number, relation, state), ()))

    def competition(self) -> float:
        """The share of the open pull requests that race others for one issue."""
        races = {
            frozenset(pulls) for key, pulls in self._found.items() if key[1:] == ("closes", "open") and len(pulls) > 1
        }
        return min(_MOST_COMPETITION, competition(len(races), sum(state == "open" for state in self.states.values())))

    def _is_here(self, link: Link) -> bool:
        return not (link.repo and self._name_is_sure) or link.repo.lower() == self._repository.name.lower()

    def _read_pull(self, pull: PullRequest) -> None:
        text = f"{pull.title}\n{pull.body}"
        names = {str(self._repository.name)}
        if not self._name_is_sure:
            names.update(_OTHER_NAME.findall(text)[:_MOST_MENTIONS])
        said = {number for name in names for number in extract_linked_issues(text, name, allow_colon=True).numbers}
        default = self._repository.default_branch
        keywords_link = not default or pull.base_branch in ("", default)
        closed = {link.number for link in pull.links if self._is_here(link)} | (said if keywords_link else set())
        named = {int(one or other) for one, other in _MENTION.findall(text)}
        named = named if len(named) <= _MOST_MENTIONS and not pull.by_bot else set()
        for number in closed | said | named | set(map(int, _BRANCH_NUMBER.findall(pull.head_branch))):
            self._found[number, "closes" if number in closed else "mentions", pull.state][f"#{pull.number}"] = None
