"""Writing what a round used into the governor's ledger."""

from datetime import datetime

from outrider.engine.work.records import WorkItem, WorkRound, WorkRun, capped_usage
from outrider.workflows.governor.control import record_usage

__all__ = ["record_round"]


def record_round(run: WorkRun, before: WorkItem, latest: WorkRound, now: datetime | str | None = None) -> None:
    """`before` is the item as it was before that round."""
    earlier = capped_usage(before.all_rounds)
    record_usage(run.repo, capped_usage([latest]), earlier=earlier, limits=run.caps.limits, now=now)
