"""Structured review signals: one opt-in mechanism, of which each signal is a row of data.

A signal carries ids and counts only. Results are built field by field, so no other key of the input can reach them.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from types import GenericAlias
from typing import Any, NamedTuple, TypeVar, cast

import msgspec

from outrider.engine.calibrate import scorers
from outrider.engine.calibrate.scorers import Entry, Row
from outrider.engine.names import parse_repo_name, parse_run_id
from outrider.engine.numbers import add_up, r6
from outrider.engine.records import Record
from outrider.engine.replay.blending import ANCHOR, JUDGE, Weights, blend
from outrider.engine.text import fold
from outrider.engine.times import parse_time

__all__ = ["DEFAULT_WEIGHTS", "SIGNALS", "Accepted", "Composite", "Ingestion", "Rejected", "ReviewSignal"]

DEFAULT_WEIGHTS = {ANCHOR: 0.45, JUDGE: 0.35}
_SIGNAL_WEIGHT = 0.2
_R = TypeVar("_R", bound=Record)


class Accepted(Record, frozen=True):
    repo_full_name: str
    replay_run_id: str
    run_id: str
    observed_at: datetime | None
    entries: list[Entry]
    score: float


class Rejected(Record, frozen=True):
    repo_full_name: Any
    replay_run_id: Any
    run_id: Any
    reason: str


class Ingestion(Record, frozen=True):
    accepted: list[Accepted]
    rejected: list[Rejected]

    @property
    def score(self) -> float | None:
        return r6(add_up(row.score for row in self.accepted) / len(self.accepted)) if self.accepted else None


class SignalAudit(Record, frozen=True):
    contributing_repos: list[Accepted]
    rejected: list[Rejected]


class Composite(Record, frozen=True):
    composite_score: float
    objective_anchor_score: float
    pairwise_judge_score: float | None
    signal_score: float | None
    weights: dict[str, float]
    audit: SignalAudit


class _Types(NamedTuple):
    accepted: type[Accepted]
    rejected: type[Rejected]
    ingestion: type[Ingestion]
    audit: type[SignalAudit]
    composite: type[Composite]


@dataclass(frozen=True)
class ReviewSignal:
    """One kind of review signal: its scorer, and what its JSON calls each thing."""

    name: str
    run_id_key: str
    entries_key: str
    argument: str
    entry_type: type[Entry]
    scorer: Callable[[list[Row], bool], Iterator[tuple[Entry, float]]]

    @property
    def weight_key(self) -> str:
        return f"structured{self._title}"

    @cached_property
    def types(self) -> _Types:
        """The records, under this signal's own JSON keys."""
        entries = GenericAlias(list, self.entry_type)
        accepted = self._variant(Accepted, run_id=(str, self.run_id_key), entries=(entries, self.entries_key))
        rejected = self._variant(Rejected, run_id=(Any, self.run_id_key))
        kept, refused = GenericAlias(list, accepted), GenericAlias(list, rejected)
        ingestion = self._variant(Ingestion, accepted=(kept, None), rejected=(refused, None))
        audit = self._variant(SignalAudit, contributing_repos=(kept, None), rejected=(refused, None))
        composite = self._variant(
            Composite, signal_score=(float | None, f"{self.weight_key}Score"), audit=(audit, None)
        )
        return _Types(accepted, rejected, ingestion, audit, composite)

    def ingest(self, rows: Iterable[Row]) -> Ingestion:
        """Score the rows of the repositories that opted in, and reject each other row with its reason."""
        judged = [self._judge(row, stored=False) for row in rows]
        accepted = [row for row in judged if isinstance(row, Accepted)]
        return self.types.ingestion(accepted, [row for row in judged if isinstance(row, Rejected)])

    def restore(self, ingestion: Row) -> Ingestion:
        """Check and score again the JSON of an earlier ingestion, dropping whatever is invalid."""
        judged = (self._judge(row, stored=True) for row in _rows(ingestion.get("accepted")))
        rejected = filter(None, map(self._restore_rejection, _rows(ingestion.get("rejected"))))
        return self.types.ingestion([row for row in judged if isinstance(row, Accepted)], list(rejected))

    def composite(
        self, anchor: float, judge: float | None, ingestion: Ingestion, weights: Weights | None = None
    ) -> Composite:
        """Blend the anchor, the judge and this signal."""
        anchor, judge = r6(anchor), None if judge is None else r6(judge)
        scores = {ANCHOR: anchor, JUDGE: judge, self.weight_key: ingestion.score}
        score, shares = blend(scores, DEFAULT_WEIGHTS | {self.weight_key: _SIGNAL_WEIGHT}, weights)
        audit = self.types.audit(ingestion.accepted, ingestion.rejected)
        return self.types.composite(score, anchor, judge, ingestion.score, shares, audit)

    @property
    def _title(self) -> str:
        return self.name.title().replace("_", "")

    @property
    def _empty_reason(self) -> str:
        return f"empty_{self.entries_key}"

    def _variant(self, base: type[_R], **fields: tuple[Any, str | None]) -> type[_R]:
        retyped = [(name, kind, msgspec.field(name=key)) for name, (kind, key) in fields.items()]
        return cast(type[_R], msgspec.defstruct(self._title + base.__name__, retyped, bases=(base,)))

    def _ids(self, row: Row) -> list[Any]:
        given = (row.get(key) for key in ("repoFullName", "replayRunId", self.run_id_key))
        return [value if isinstance(value, str | int | float) else None for value in given]

    def _judge(self, row: Row, *, stored: bool) -> Accepted | Rejected:
        repo, *given = self._ids(row)
        replay_id, run_id = map(parse_run_id, given)
        if not parse_repo_name(repo):
            return self.types.rejected(repo, given[0], given[1], "invalid_repo")
        if not (replay_id and run_id):
            return self.types.rejected(fold(repo), given[0], given[1], "invalid_run_id")
        if not stored and row.get("optedIn") is not True:
            return self.types.rejected(fold(repo), replay_id, run_id, "not_opted_in")
        weighted = list(self.scorer(_rows(row.get(self.entries_key)), stored))
        if not weighted:
            return self.types.rejected(fold(repo), replay_id, run_id, self._empty_reason)
        entries, weights = zip(*weighted, strict=True)
        score = r6(add_up(weight * entry.score for entry, weight in weighted) / add_up(weights))
        return self.types.accepted(fold(repo), replay_id, run_id, parse_time(row.get("observedAt")), [*entries], score)

    def _restore_rejection(self, row: Row) -> Rejected | None:
        repo, replay_id, run_id = self._ids(row)
        ids = fold(repo) if parse_repo_name(repo) else parse_run_id(repo), parse_run_id(replay_id), parse_run_id(run_id)
        known = row.get("reason") in ("invalid_repo", "invalid_run_id", "not_opted_in", self._empty_reason)
        return self.types.rejected(*ids, row["reason"]) if known and all(ids) else None


def _rows(value: object) -> list[Row]:
    return [row for row in value if isinstance(row, Mapping)] if isinstance(value, list | tuple) else []


SIGNALS = (
    ReviewSignal("gate_verdict", "gateRunId", "dimensions", "gate_verdicts", scorers.GateVerdict, scorers.score_gate),
    ReviewSignal("finding_severity", "reviewRunId", "tiers", "finding_severity", scorers.Tier, scorers.score_severity),
    ReviewSignal(
        "reviewer_consensus",
        "reviewRunId",
        "dimensions",
        "reviewer_consensus",
        scorers.Consensus,
        scorers.score_consensus,
    ),
)
