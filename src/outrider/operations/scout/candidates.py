"""The spec's record of an issue, and the two signals that only `call` takes from it."""

import math
import re
from collections.abc import Iterable
from datetime import datetime

from outrider.engine.numbers import unit, whole_count
from outrider.engine.scout.signals import Activity
from outrider.engine.text import fold, squeeze

__all__ = ["IssueMetadata", "feasibility", "label_potential"]

_BASE_POTENTIAL = 0.45
_DEAD_LABELS = {"blocked", "wontfix", "wont fix", "duplicate", "invalid", "question"}
_LABEL_GAINS = (
    ({"good first issue", "help wanted", "enhancement", "feature", "documentation"}, 0.35),
    ({"bug"}, 0.10),
    ({"refactor"}, 0.05),
)
_LABEL_PREFIX = re.compile(r"^(?:type|kind|status|category|[a-z])[:/-]")
_LABEL_PUNCTUATION = str.maketrans("-_", "  ", "'")


class IssueMetadata(Activity, frozen=True):
    """An issue's metadata."""

    repo_full_name: str = ""
    issue_number: int = 0
    title: str = ""
    labels: tuple[str, ...] = ()
    comments_count: float = 0
    candidate_paths: tuple[str, ...] = ()


def _reduce_label(label: str) -> str:
    """`C-bug`, `type: bug` and `kind/bug` all give `bug`."""
    return squeeze(_LABEL_PREFIX.sub("", fold(label)).translate(_LABEL_PUNCTUATION))


def label_potential(labels: Iterable[str]) -> float:
    reduced = set(map(_reduce_label, labels))
    potential = _BASE_POTENTIAL
    for wanted, gain in _LABEL_GAINS:
        potential += gain if reduced & wanted else 0
    return 0.0 if reduced & _DEAD_LABELS else potential


def feasibility(issue: IssueMetadata, now: datetime) -> float:
    """Higher for a short discussion, recent activity and a real title."""
    length = len(squeeze(issue.title).lower())
    title = 1 if length >= 8 else 0.7 if length >= 4 else 0.4
    quiet = unit(1 - whole_count(issue.comments_count) / 25)
    return unit(0.45 * quiet + 0.35 * math.exp(-issue.age(now) / 45) + 0.2 * title)
