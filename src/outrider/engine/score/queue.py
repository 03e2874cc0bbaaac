"""How much a repository's open work weighs on its maintainers."""

from datetime import datetime
from typing import Literal

from outrider.engine.check.gate.collisions import OpenWork
from outrider.engine.numbers import clamp
from outrider.engine.records import Record
from outrider.engine.references import spec_issues_closed_by
from outrider.engine.times import whole_days

__all__ = ["Burden", "QueueHealth", "queue_health"]

Burden = Literal["low", "medium", "high", "critical"]

_LEVEL_FLOORS: dict[Burden, int] = {"critical": 80, "high": 55, "medium": 25, "low": 0}


class QueueHealth(Record, frozen=True):
    burden_score: float
    level: Burden
    unlinked_pull_requests: int


def queue_health(work: OpenWork, now: datetime) -> QueueHealth:
    score = len(work.issues) + 10 * work.collisions.summary.cluster_count
    unlinked = 0
    for pull in work.pull_requests:
        age = whole_days(pull.updated_at or pull.created_at or now, now)
        score += 6 + 6 * (age >= 14) + 4 * (age > 30)
        if not spec_issues_closed_by(pull):
            unlinked += 1
        elif age < 30:
            score -= 2
    burden = clamp(score + 8 * unlinked, 0, 100)
    return QueueHealth(burden, next(level for level, floor in _LEVEL_FLOORS.items() if burden >= floor), unlinked)
