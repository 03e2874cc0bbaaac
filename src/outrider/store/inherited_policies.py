"""The AI policies that repositories inherit. They are data and no cache, since a ban must outlive the caches."""

from collections.abc import Sequence
from typing import NamedTuple

from outrider.engine.policy.verdict import PolicyVerdict
from outrider.engine.records import from_json
from outrider.errors import SourceError
from outrider.store.database import database_path, open_database
from outrider.store.redaction import execute_redacted

__all__ = ["PolicyKey", "load_policies", "save_policy"]

_ONE_ROW = "FROM inherited_policies WHERE host = ? AND source = ? AND part = ?"


class PolicyKey(NamedTuple):
    host: str
    source: str
    part: str


def load_policies(keys: Sequence[PolicyKey]) -> list[PolicyVerdict]:
    """The verdicts that are stored under these keys. Raises `SourceError` if the database cannot be read."""
    with open_database(create=False) as database:
        rows = [row for key in keys for row in execute_redacted(database, f"SELECT verdict {_ONE_ROW}", *key)]
    try:
        return [from_json(row[0], PolicyVerdict) for row in rows]
    except ValueError as error:
        raise SourceError(
            f"{database_path()} holds a damaged AI policy; `outrider policy OWNER/NAME` renews it"
        ) from error


def save_policy(key: PolicyKey, verdict: PolicyVerdict) -> None:
    """Store a verdict, or forget the stored one if this one says nothing."""
    is_empty = verdict == PolicyVerdict()
    with open_database(create=not is_empty) as database:
        if is_empty:
            execute_redacted(database, f"DELETE {_ONE_ROW}", *key)
        else:
            execute_redacted(database, "INSERT OR REPLACE INTO inherited_policies VALUES (?, ?, ?, ?)", *key, verdict)
