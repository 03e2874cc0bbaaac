"""Open issues and pull requests of one repository that look like the same work."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from itertools import combinations
from typing import Literal

from outrider.engine.check.gate.paths import is_noise
from outrider.engine.issues import Issue, PullRequest
from outrider.engine.records import Record
from outrider.engine.references import spec_issues_closed_by
from outrider.engine.text import fold

__all__ = [
    "Cluster",
    "CollisionSummary",
    "Collisions",
    "DuplicateVerdict",
    "IssueClaim",
    "OpenWork",
    "duplicate_winner",
    "find_collisions",
]

Risk = Literal["high", "medium"]

_MAX_PAIRED_ISSUES = 80
_MAX_PAIRED_PULLS = 120
_MIN_SHARED_TERMS = 2
_RELATED, _CLOSE, _SAME = 0.5, 0.58, 0.75
_TERM = re.compile("[a-z0-9]{3,}")
_STOP_WORDS = frozenset(
    _TERM.findall("the and for with from this that when into issue pull request add fix update improve")
)


class Cluster(Record, frozen=True):
    id: str
    risk: Risk
    members: tuple[str, ...]
    """Each is `issue-N` or `pull_request-N`."""


class CollisionSummary(Record, frozen=True):
    cluster_count: int
    high_risk_count: int


class Collisions(Record, frozen=True):
    summary: CollisionSummary
    clusters: tuple[Cluster, ...]
    unpaired: int
    """Open items past the limits of 80 issues and 120 pull requests. Only their links were looked at."""


class _Work:
    """An item, with what it is compared by worked out once and only if needed."""

    def __init__(self, item: Issue | PullRequest) -> None:
        self.item = item
        if isinstance(item, PullRequest):
            self.key, self.linked, self.files = f"pull_request-{item.number}", spec_issues_closed_by(item), item.files
        else:
            self.key, self.linked, self.files = f"issue-{item.number}", frozenset([item.number]), ()

    @cached_property
    def words(self) -> frozenset[str]:
        return _terms(self.item.title, *self.item.labels)

    @cached_property
    def terms(self) -> frozenset[str]:
        return self.words | _terms(*self.files)

    @cached_property
    def authored_files(self) -> frozenset[str]:
        return frozenset(path for path in self.files if not is_noise(path))


class OpenWork:
    """The open items among these, and how they overlap."""

    def __init__(self, issues: Iterable[Issue], pull_requests: Iterable[PullRequest]) -> None:
        self.issues = [issue for issue in issues if issue.state == "open"]
        self.pull_requests = [pull for pull in pull_requests if pull.state == "open"]
        self._issues = list(map(_Work, self.issues))
        self._pulls = list(map(_Work, self.pull_requests))

    @cached_property
    def collisions(self) -> Collisions:
        closers: defaultdict[int, list[str]] = defaultdict(list)
        for pull in self._pulls:
            for number in pull.linked:
                closers[number].append(pull.key)
        clusters = [
            Cluster(issue.key, "high" if len(keys) > 1 else "medium", (issue.key, *keys))
            for issue in self._issues
            if (keys := closers.get(issue.item.number))
        ]
        issues, pulls = self._issues, self._pulls
        if len(issues) > _MAX_PAIRED_ISSUES:
            issues = sorted(issues, key=lambda issue: issue.item.number not in closers)[:_MAX_PAIRED_ISSUES]
        if len(pulls) > _MAX_PAIRED_PULLS:
            pulls = sorted(pulls, key=_pairing_priority)[:_MAX_PAIRED_PULLS]
        clusters += _pair_clusters(issues + pulls)
        distinct = sorted({cluster.id: cluster for cluster in clusters}.values(), key=lambda c: c.risk != "high")
        summary = CollisionSummary(len(distinct), sum(cluster.risk == "high" for cluster in distinct))
        return Collisions(summary, tuple(distinct), len(self._issues + self._pulls) - len(issues + pulls))

    def related_clusters(self, title: str, labels: Sequence[str], linked: frozenset[int]) -> list[Cluster]:
        """The clusters with an item that shares an issue, or most of its terms, with a planned pull request."""
        terms = _terms(title, *labels)
        works = {work.key: work for work in self._issues + self._pulls}

        def is_related(work: _Work) -> bool:
            return bool(work.linked & linked) or _similarity(work.terms, terms) >= _RELATED

        return [c for c in self.collisions.clusters if any(is_related(works[key]) for key in c.members)]

    def closing(self, issue_numbers: frozenset[int]) -> list[PullRequest]:
        """The pull requests that close one of these issues."""
        return [pull for pull, work in zip(self.pull_requests, self._pulls, strict=True) if work.linked & issue_numbers]


def find_collisions(issues: Iterable[Issue], pull_requests: Iterable[PullRequest]) -> Collisions:
    return OpenWork(issues, pull_requests).collisions


class IssueClaim(Record, frozen=True):
    number: int
    linked_issue_claimed_at: datetime | None = None


class DuplicateVerdict(Record, frozen=True):
    is_winner: bool
    winner_number: int | None


def duplicate_winner(pr: IssueClaim, open_siblings: Sequence[IssueClaim]) -> DuplicateVerdict:
    """Which of the pull requests for one issue claimed it first. If a claim has no time, nobody wins."""
    claims = [pr, *open_siblings]
    if open_siblings and not all(claim.linked_issue_claimed_at for claim in claims):
        return DuplicateVerdict(False, None)
    winner = min(claims, key=lambda claim: (claim.linked_issue_claimed_at, claim.number))
    return DuplicateVerdict(winner.number == pr.number, winner.number)


def _terms(*texts: str) -> frozenset[str]:
    return frozenset(_TERM.findall(" ".join(texts).lower())) - _STOP_WORDS


def _similarity(first: frozenset[str], second: frozenset[str]) -> float:
    """The shared part of the smaller set. One shared term is chance, and counts as none."""
    shared = len(first & second)
    return shared / min(len(first), len(second)) if shared >= _MIN_SHARED_TERMS else 0


def _pairing_priority(pull: _Work) -> tuple[bool, float, int]:
    updated = pull.item.updated_at
    return not pull.linked, -updated.timestamp() if updated else float("inf"), pull.item.number


def _pair_clusters(works: list[_Work]) -> Iterator[Cluster]:
    for first, second in combinations(works, 2):
        if risk := _pair_risk(first, second):
            keys = tuple(sorted((first.key, second.key)))
            yield Cluster("--".join(keys), risk, keys)


def _pair_risk(first: _Work, second: _Work) -> Risk | None:
    if first.linked & second.linked:
        return "high"
    similarity = _similarity(first.terms, second.terms)
    if similarity < _CLOSE:
        return None
    if _similarity(first.words, second.words) < _CLOSE:  # then only their paths are alike
        same_author = first.item.author and fold(first.item.author) == fold(second.item.author)
        if same_author or not first.authored_files & second.authored_files:
            return None
    return "high" if similarity >= _SAME else "medium"
