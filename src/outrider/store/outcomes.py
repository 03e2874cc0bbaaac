"""The pull requests that were proposed, what was predicted for them, and what became of them."""

from datetime import datetime

from outrider.engine.governor.proposals import MEMORY, Proposal, time_of_asking
from outrider.engine.governor.reputation import History, SentPatch
from outrider.engine.issues import PullRequest
from outrider.engine.records import Record
from outrider.engine.times import format_time, parse_time
from outrider.store.database import Database

__all__ = [
    "OutcomeCounts",
    "add_proposal",
    "count_outcomes",
    "find_proposal",
    "load_history",
    "load_outcome",
    "load_recent",
    "save_outcome",
]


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


def load_history(database: Database, repo: str) -> History:
    query = "SELECT count(*), count(*) FILTER (WHERE state = 'closed') FROM outcomes WHERE repo = ? AND state != 'open'"
    return History(*database.execute(query, (repo,)).fetchone())


def add_proposal(database: Database, proposal: Proposal, *, sent: bool) -> None:
    facts = (proposal.repo, proposal.branch, proposal.title, proposal.fingerprint, proposal.predicted, sent)
    database.execute("INSERT INTO proposals VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", (format_time(proposal.time), *facts))


def load_recent(database: Database, candidate: Proposal) -> tuple[SentPatch, ...]:
    """The patches that were sent lately, in any repository, and that the candidate might repeat.

    A second try from the same branch is the same pull request, unless that was closed. Nor can a merged patch be sent
    to its repository again: the next change to those files is new work.
    """
    rows = database.execute(
        """SELECT proposals.repo, fingerprint, min(time), number
           FROM proposals LEFT JOIN outcomes ON proposal = id
           WHERE sent AND time >= :since
             AND NOT (proposals.repo = :repo AND coalesce(branch = :branch AND state IS NOT 'closed', 0))
           GROUP BY proposals.repo, fingerprint, branch
           HAVING NOT (proposals.repo = :repo AND count(*) FILTER (WHERE state = 'merged'))""",
        {"since": format_time(candidate.time - MEMORY), "repo": candidate.repo, "branch": candidate.branch},
    )
    return tuple(SentPatch(*row) for row in rows)


def find_proposal(database: Database, pull: PullRequest, now: datetime) -> int | None:
    """The id of the last proposal that fits a pull request, and belongs to no other."""
    rows = database.execute(
        """SELECT id, time, repo, branch, title, fingerprint, predicted FROM proposals
           WHERE repo = ? AND time BETWEEN ? AND ? AND NOT EXISTS (SELECT 1 FROM outcomes WHERE proposal = id)
           ORDER BY time DESC, id DESC""",
        (pull.repo, *map(format_time, time_of_asking(pull, now))),
    )
    fitting = (number for number, time, *facts in rows if Proposal(datetime.fromisoformat(time), *facts).became(pull))
    return next(fitting, None)


def load_outcome(database: Database, pull: PullRequest) -> tuple[str | None, int | None]:
    """The stored state of a pull request, and the id of its proposal."""
    query = "SELECT state, proposal FROM outcomes WHERE repo = ? AND number = ?"
    state, proposal = database.execute(query, (pull.repo, pull.number)).fetchone() or (None, None)
    return state, proposal


def save_outcome(database: Database, pull: PullRequest, proposal: int | None, now: datetime) -> None:
    """Store the state of a pull request, unless a later one is stored. A merge is final."""
    known_at = max(filter(None, (pull.updated_at, pull.closed_at, pull.merged_at)), default=pull.created_at or now)
    database.execute(
        """INSERT INTO outcomes VALUES (?, ?, ?, ?, ?) ON CONFLICT (repo, number) DO UPDATE SET
               proposal = excluded.proposal,
               state = iif(state = 'merged' OR (excluded.state = 'open' AND excluded.observed_at <= observed_at),
                           state, excluded.state),
               observed_at = max(observed_at, excluded.observed_at)""",
        (pull.repo, pull.number, pull.state, proposal, format_time(known_at)),
    )
    database.execute("UPDATE proposals SET sent = true WHERE id = ?", (proposal,))
