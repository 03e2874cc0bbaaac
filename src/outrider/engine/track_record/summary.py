"""Counting a login's outcomes and incidents."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from outrider.engine.numbers import round0
from outrider.engine.records import Record
from outrider.engine.text import counted, fold, squeeze
from outrider.engine.times import format_time, whole_days

__all__ = ["Incident", "Outcome", "TrackRecordSummary", "summarise"]

_RESULT_OF_STATE = {
    **dict.fromkeys(("merged", "merge", "accepted"), "merged"),
    **dict.fromkeys(("closed", "declined", "rejected", "closed_unmerged", "not_merged"), "closed"),
    **dict.fromkeys(("open", "draft", "pending", "ready_for_review"), "open"),
}
_EVIDENCE_URL = re.compile(r'https?://[^\s<>"`|\\]+', re.IGNORECASE)


class Outcome(Record, frozen=True):
    """What became of one pull request."""

    author_login: str = ""
    state: str = ""
    id: str | int = ""
    created_at: datetime | None = None
    closed_at: datetime | None = None
    merged_at: datetime | None = None

    @property
    def result(self) -> str:
        """`merged`, `closed`, `open` or `ignored`."""
        state = re.sub(r"[\s-]+", "_", fold(self.state))
        return "merged" if self.merged_at else _RESULT_OF_STATE.get(state, "ignored")

    @property
    def first_time(self) -> datetime | None:
        return min(filter(None, (self.created_at, self.closed_at, self.merged_at)), default=None)


class Incident(Record, frozen=True):
    """A public conduct record. An active one counts, whatever its kind."""

    login: str
    active: bool | None = None
    """Only false makes it inactive."""
    public_evidence_url: str | None = None


class OutcomeCounts(Record, frozen=True):
    merged: int = 0
    closed_without_merge: int = 0
    resolved: int = 0
    open_ignored: int = 0
    ignored: int = 0


class MergeRate(Record, frozen=True):
    numerator: int = 0
    denominator: int = 0
    ratio: float | None = None
    percent: int | None = None
    label: str = "no resolved pull requests yet"


class Tenure(Record, frozen=True):
    first_observed_at: datetime | None = None
    days: int | None = None
    label: str = "no dated pull requests yet"


class Conduct(Record, frozen=True):
    has_public_incident: bool = False
    checked_public_records: int = 0
    active_public_records: int = 0
    evidence_urls: tuple[str, ...] = ()
    label: str = "not checked"


class Audit(Record, frozen=True):
    normalized_login: str = ""
    considered_outcome_ids: tuple[str, ...] = ()
    ignored_outcome_ids: tuple[str, ...] = ()
    first_observed_candidates: tuple[str, ...] = ()


class TrackRecordSummary(Record, frozen=True):
    enabled: bool = False
    login: str = ""
    outcomes: OutcomeCounts = OutcomeCounts()
    merge_rate: MergeRate = MergeRate()
    tenure: Tenure = Tenure()
    incidents: Conduct = Conduct()
    audit: Audit = Audit()


def summarise(
    login: str, outcomes: Sequence[Outcome], now: datetime, incidents: Sequence[Incident] = (), *, enabled: bool = False
) -> TrackRecordSummary:
    """Open work neither raises nor lowers the merge rate. Without incident records, conduct is `not checked`."""
    login = fold(login)
    ids: defaultdict[str, list[str]] = defaultdict(list)
    first_times = []
    for position, outcome in enumerate(outcomes, 1):
        is_own = fold(outcome.author_login) == login
        ids[outcome.result if is_own else "ignored"].append(squeeze(str(outcome.id)) or f"row-{position}")
        if is_own and (time := outcome.first_time):
            first_times.append(time)
    merged, closed = len(ids["merged"]), len(ids["closed"])
    audit = Audit(
        login,
        tuple(sorted(ids["merged"] + ids["closed"])),
        tuple(sorted(ids["open"] + ids["ignored"])),
        tuple(sorted(map(format_time, first_times))),
    )
    return TrackRecordSummary(
        enabled,
        login,
        OutcomeCounts(merged, closed, merged + closed, len(ids["open"]), len(ids["ignored"])),
        _merge_rate(merged, merged + closed) if merged + closed else MergeRate(),
        _tenure(min(first_times), now) if first_times else Tenure(),
        _conduct(login, incidents) if incidents else Conduct(),
        audit,
    )


def _merge_rate(merged: int, resolved: int) -> MergeRate:
    ratio = merged / resolved
    percent = round0(ratio * 100)
    return MergeRate(merged, resolved, ratio, percent, f"{percent}% ({merged:,} of {resolved:,})")


def _tenure(first: datetime, now: datetime) -> Tenure:
    days = whole_days(first, now)
    years, months = days // 365, days % 365 // 30
    if years:  # the last five days of a year are no twelfth month
        months = min(months, 11)
    parts = [counted(count, unit) for count, unit in ((years, "year"), (months, "month")) if count]
    return Tenure(first, days, " and ".join(parts) or counted(days, "day"))


def _conduct(login: str, incidents: Sequence[Incident]) -> Conduct:
    own = [incident for incident in incidents if fold(incident.login) == login]
    active = [incident for incident in own if incident.active is not False]
    urls = set(filter(_EVIDENCE_URL.fullmatch, ((incident.public_evidence_url or "").strip() for incident in active)))
    label = counted(len(active), "active public incident") if active else "no active incident in the records checked"
    return Conduct(bool(active), len(own), len(active), tuple(sorted(urls)), label)
