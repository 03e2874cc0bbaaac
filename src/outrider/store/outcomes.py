"""The pull requests that were proposed, what was predicted for them, and what became of them."""

from datetime import datetime

from outrider.engine.records import Record
from outrider.engine.times import parse_time
from outrider.store.database import Database

__all__ = ["OutcomeCounts", "count_outcomes"]


class OutcomeCounts(Record, frozen=True):
    """Decided pull requests by prediction: `success` predicts a merge, `failure` a close, and `neutral` neither."""

    merge_confirmed: int
    merge_false: int
    close_confirmed: int
    close_false: int
    observed_at: datetime | None


def count_outcomes(database: Database, repo: str | None = None) -> OutcomeCounts:
    """How often the predicted gate was right, in one repository or in all."""
    *counts, observed_at = database.execute(
        """SELECT count(*) FILTER (WHERE predicted = 'success' AND state = 'merged'),
                  count(*) FILTER (WHERE predicted = 'success' AND state = 'closed'),
                  count(*) FILTER (WHERE predicted = 'failure' AND state = 'closed'),
                  count(*) FILTER (WHERE predicted = 'failure' AND state = 'merged'),
                  max(observed_at)
           FROM outcomes JOIN proposals ON proposals.id = proposal WHERE :repo IS NULL OR outcomes.repo = :repo""",
        {"repo": repo},
    ).fetchone()
    merge_confirmed, merge_false, close_confirmed, close_false = counts
    return OutcomeCounts(merge_confirmed, merge_false, close_confirmed, close_false, parse_time(observed_at))
