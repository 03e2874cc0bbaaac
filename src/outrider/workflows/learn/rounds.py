"""The rounds of `outrider work`, as evidence of what an agent keeps getting wrong."""

from datetime import datetime

from outrider.engine.learn.episodes.digests import fingerprint
from outrider.engine.learn.sent_back import CheckedRound
from outrider.engine.times import format_time
from outrider.sources.git import Git

__all__ = ["checked_rounds"]


def checked_rounds(git: Git, until: datetime | None) -> list[CheckedRound]:
    """Return a repository's rounds. Several runs on one issue or task belong to one session."""
    # The store takes long to import, and most runs do not need it.
    from outrider.store.database import database_path

    if not database_path().exists():
        return []
    from outrider.store.work import list_rounds

    rounds = []
    for past in list_rounds(git):
        task = f"issue {past.issue_number}" if past.issue_number else f"task {fingerprint(past.title, 8)}"
        if until is None or past.started_at <= until:
            rounds.append(CheckedRound(task, past.round.agent, format_time(past.started_at), past.round.problems))
    return rounds
