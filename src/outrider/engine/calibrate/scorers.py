"""The three ways to score the entries of a review signal.

Each scorer takes raw entries, or with `stored` those of an earlier result, whose derived numbers it does not trust.
It gives the scored entries, each with its weight in the score of the row.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from outrider.engine.numbers import is_number, r6, round0, unit, whole_count
from outrider.engine.records import Record
from outrider.engine.text import fold

__all__ = ["Consensus", "Entry", "GateVerdict", "Row", "Tier", "score_consensus", "score_gate", "score_severity"]

Row = Mapping[str, Any]


def _names(*groups: str) -> dict[str, str]:
    """Each group is a name followed by its aliases."""
    return {alias: group.split()[0] for group in groups for alias in group.split()}


_DIMENSIONS = _names(
    "correctness quality code_quality",
    "tests test coverage",
    "security",
    "maintainability maintenance",
    "scope size blast_radius",
    "freshness rebase up_to_date",
    "ci workflow checks",
    "policy",
)
_OUTCOMES = _names("pass ok success passed", "warn warning advisory hold", "fail block blocked failed")
_GATE_OUTCOMES = _OUTCOMES | _names("unknown")
_VOTES = _OUTCOMES | _names("pass approve", "warn comment", "fail reject")
_TIERS = _names(
    "blocker block blocked blocking critical",
    "warning warn warnings major",
    "advisory info informational suggestion advice",
    "nit nitpick minor trivial style",
)
_OUTCOME_VALUES = {"pass": 1.0, "warn": 0.5}
_TIER_WEIGHTS = {"blocker": 1.0, "warning": 0.6, "advisory": 0.3, "nit": 0.1}
_SEVERE_FIRST = ("fail", "warn", "pass")
_MAX_COUNT = 2**53  # past this a float is no count, and sums could overflow


class GateVerdict(Record, frozen=True):
    dimension: str
    outcome: str
    confidence: float
    score: float


class Tier(Record, frozen=True):
    tier: str
    total: int
    confirmed: int
    confirmation_rate: float
    weight: float
    score: float


class Consensus(Record, frozen=True):
    dimension: str
    vote_count: int
    majority_outcome: str
    agreement: float
    score: float


Entry = GateVerdict | Tier | Consensus


def score_gate(entries: list[Row], stored: bool) -> Iterator[tuple[Entry, float]]:
    for dimension, group in _grouped(entries, "dimension", _DIMENSIONS):
        verdicts = [
            GateVerdict(
                dimension, outcome, _confidence(entry), r6(_OUTCOME_VALUES.get(outcome, 0) * _confidence(entry))
            )
            for entry in group
            if (outcome := _resolve(entry.get("outcome"), _GATE_OUTCOMES))
        ]
        if verdicts:
            yield min(verdicts, key=lambda verdict: verdict.score), 1


def score_severity(entries: list[Row], stored: bool) -> Iterator[tuple[Entry, float]]:
    for tier, group in _grouped(entries, "tier", _TIERS):
        total = credit = 0
        for entry in group:
            found = _count(entry.get("total"))
            total += found
            credit += round0(min(_count(entry.get("confirmed")), found) * (1 if stored else _confidence(entry)))
        if total:
            rate, weight = r6(credit / total), _TIER_WEIGHTS[tier]
            yield Tier(tier, total, credit, rate, weight, rate), weight * total


def score_consensus(entries: list[Row], stored: bool) -> Iterator[tuple[Entry, float]]:
    for dimension, group in _grouped(entries, "dimension", _DIMENSIONS):
        tally: defaultdict[str, float] = defaultdict(float)
        voters = 0
        for entry in group:
            for vote, count, share in _ballots(entry, stored):
                if outcome := _resolve(vote, _VOTES):
                    tally[outcome] += count * share
                    voters += count
        if voters:
            majority = max((outcome for outcome in _SEVERE_FIRST if outcome in tally), key=tally.__getitem__)
            agreement = r6(tally[majority] / voters)
            yield Consensus(dimension, voters, majority, agreement, agreement), voters


def _ballots(entry: Row, stored: bool) -> list[tuple[object, int, float]]:
    """Each is an outcome, a number of voters, and the share of them who chose it."""
    if not stored:
        votes = entry.get("votes")
        return [(vote, 1, 1) for vote in votes] if isinstance(votes, list | tuple) else []
    count, share = _count(entry.get("voteCount")), entry.get("agreement")
    whole = count and count == entry["voteCount"]
    return [(entry.get("majorityOutcome"), count, r6(share) if is_number(share) else 0)] if whole else []


def _grouped(entries: list[Row], key: str, names: dict[str, str]) -> Iterator[tuple[str, list[Row]]]:
    groups: dict[str | None, list[Row]] = defaultdict(list)
    for entry in entries:
        groups[_resolve(entry.get(key), names)].append(entry)
    return ((name, groups[name]) for name in dict.fromkeys(names.values()))


def _resolve(name: object, names: dict[str, str]) -> str | None:
    return names.get(re.sub(r"[\s_-]+", "_", fold(name))) if isinstance(name, str) else None


def _confidence(entry: Row) -> float:
    value = entry.get("confidence")
    return 1.0 if value is None else float(unit(value)) if is_number(value) else 0.0


def _count(value: object) -> int:
    return whole_count(min(value, _MAX_COUNT)) if is_number(value) else 0
