"""The pull requests that were proposed, what was predicted for them, and what became of them."""

from datetime import datetime

from outrider.engine.governor.proposals import RECENT, EarlierPatch, ProposedPull, asking_period
from outrider.engine.governor.reputation import RECORD_SPAN, DecidedPulls
from outrider.engine.issues import PullRequest
from outrider.engine.records import Record
from outrider.engine.times import format_time, parse_time
from outrider.store.database import Database
from outrider.store.redaction import execute_redacted

__all__ = [
    "PredictionCounts",
    "Proposal",
    "add_proposal",
    "clear_record",
    "count_outcomes",
    "find_proposal",
    "load_earlier_patches",
    "load_outcome",
    "load_record",
    "save_outcome",
]

Proposal = ProposedPull


class PredictionCounts(Record, frozen=True):
    """Decided pull requests by prediction: `success` predicts a merge, `failure` a close, and `neutral` neither."""

    merge_confirmed: int
    merge_false: int
    close_confirmed: int
    close_false: int
    observed_at: datetime | None


def count_outcomes(database: Database, repo: str | None = None) -> PredictionCounts:
    """Count how often the predicted gate was right, in one repository or in all."""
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
    return PredictionCounts(merge_confirmed, merge_false, close_confirmed, close_false, parse_time(observed_at))


def load_record(database: Database, repo: str, now: datetime) -> DecidedPulls:
    """Count the recently decided pull requests of a repository, but for those that the operator has cleared."""
    query = """SELECT count(*), count(*) FILTER (WHERE state = 'closed') FROM outcomes
               WHERE repo = ? AND state != 'open' AND decided_at > ? AND NOT cleared"""
    return DecidedPulls(*database.execute(query, (repo, format_time(now - RECORD_SPAN))).fetchone())


def clear_record(database: Database, repo: str) -> None:
    """Take the decided pull requests off a repository's record. They still show how good the predictions were."""
    database.execute("UPDATE outcomes SET cleared = true WHERE repo = ? AND state != 'open'", (repo,))


def add_proposal(database: Database, proposal: ProposedPull, *, sent: bool, asked: bool = False) -> None:
    """Store a proposal. It is `sent` if it was allowed, and `asked` if it was left to a person."""
    execute_redacted(
        database,
        """INSERT INTO proposals (time, repo, branch, title, paths, predicted, fingerprint, sent, asked)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        format_time(proposal.time),
        proposal.repo,
        proposal.branch,
        proposal.title,
        proposal.paths,
        proposal.predicted,
        " ".join(map(str, proposal.fingerprint)),
        sent,
        asked,
    )


def load_earlier_patches(database: Database, candidate: ProposedPull) -> tuple[EarlierPatch, ...]:
    """Return the recent patches to any repository that the candidate might repeat.

    A second try from the same branch is the same pull request, unless that was closed. What a repository has merged is
    not held against the next patch to it either: those lines can only be changed again after a revert.
    """
    rows = execute_redacted(
        database,
        """WITH candidate (repo, branch) AS (VALUES (?, ?))
           SELECT earlier.repo, earlier.branch, fingerprint, max(sent)
           FROM candidate, proposals AS earlier LEFT JOIN outcomes ON outcomes.proposal = earlier.id
           WHERE (sent OR asked) AND time >= ? AND fingerprint != ''
             AND NOT (earlier.repo = candidate.repo AND earlier.branch IS candidate.branch AND state IS NOT 'closed')
             AND NOT (earlier.repo = candidate.repo AND EXISTS (
                 SELECT 1 FROM outcomes AS merged JOIN proposals AS same_branch ON same_branch.id = merged.proposal
                 WHERE merged.repo = earlier.repo AND merged.state = 'merged'
                   AND same_branch.branch IS earlier.branch AND same_branch.time >= earlier.time))
           GROUP BY earlier.repo, earlier.branch, fingerprint""",
        candidate.repo,
        candidate.branch,
        format_time(candidate.time - RECENT),
    )
    return tuple(
        EarlierPatch(repo, branch, tuple(map(int, fingerprint.split())), bool(sent))
        for repo, branch, fingerprint, sent in rows
    )


def find_proposal(database: Database, pull: PullRequest, now: datetime) -> int | None:
    """Return the id of the last proposal that fits a pull request, and belongs to no other."""
    start, end = asking_period(pull, now)
    rows = database.execute(
        """SELECT id, time, repo, branch, title, paths, predicted FROM proposals
           WHERE repo = ? AND time BETWEEN ? AND ? AND NOT EXISTS (SELECT 1 FROM outcomes WHERE proposal = id)
           ORDER BY time DESC, id DESC""",
        (pull.repo, format_time(start), format_time(end)),
    )
    for number, time, *facts in rows:
        if ProposedPull(datetime.fromisoformat(time), *facts).became(pull):
            return int(number)
    return None


def load_outcome(database: Database, pull: PullRequest) -> tuple[str | None, int | None]:
    """Return the stored state of a pull request, and the id of its proposal."""
    query = "SELECT state, proposal FROM outcomes WHERE repo = ? AND number = ?"
    state, proposal = database.execute(query, (pull.repo, pull.number)).fetchone() or (None, None)
    return state, proposal


def save_outcome(database: Database, pull: PullRequest, proposal: int | None, now: datetime) -> None:
    """Store the state of a pull request, unless a later one is stored. A merge is final."""
    changes = [time for time in (pull.updated_at, pull.closed_at, pull.merged_at) if time]
    observed_at = max(changes, default=pull.created_at or now)
    decided_at = None if pull.state == "open" else format_time(pull.merged_at or pull.closed_at or observed_at)
    database.execute(
        """INSERT INTO outcomes (repo, number, state, proposal, observed_at, decided_at) VALUES (?, ?, ?, ?, ?, ?)
           ON CONFLICT (repo, number) DO UPDATE SET
               proposal = excluded.proposal,
               state = iif(state = 'merged' OR (excluded.state = 'open' AND excluded.observed_at <= observed_at),
                           state, excluded.state),
               observed_at = max(observed_at, excluded.observed_at),
               decided_at = coalesce(excluded.decided_at, decided_at),
               cleared = cleared AND state != 'open'""",
        (pull.repo, pull.number, pull.state, proposal, format_time(observed_at), decided_at),
    )
    database.execute("UPDATE proposals SET sent = true WHERE id = ?", (proposal,))
