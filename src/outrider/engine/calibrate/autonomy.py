"""The autonomy loop: whether replay results and real outcomes together justify more autonomy."""

import math
from datetime import datetime
from typing import Literal, NamedTuple

from outrider.engine.config.switches import Phase7Config
from outrider.engine.names import parse_run_id
from outrider.engine.numbers import add_up, non_negative, r6, round_to
from outrider.engine.records import Record
from outrider.engine.replay.records import HarnessStatus
from outrider.engine.times import HOUR

__all__ = [
    "Accuracy",
    "Loop",
    "Outcomes",
    "ReplayScore",
    "Schedule",
    "SourceMetric",
    "outcome_accuracy",
    "run_loop",
    "schedule_replay",
]


_BASELINE = 0.62
_OUTCOMES = "pr_outcome"
_REPLAY = "historical_replay"


class Accuracy(Record, frozen=True):
    accuracy: float | None
    sample_size: float


class Outcomes(Record, frozen=True):
    """How often the gate's prediction for a pull request came true."""

    merge_confirmed: float = 0
    merge_false: float = 0
    close_confirmed: float = 0
    close_false: float = 0
    observed_at: datetime | None = None


class ReplayScore(NamedTuple):
    score: float
    run_id: str
    observed_at: datetime | None
    status: HarnessStatus


class Schedule(Record, frozen=True):
    due: bool
    reason: str


class SourceMetric(Record, frozen=True, omit_defaults=True):
    source: str
    accuracy: float | None
    sample_size: float
    observed_at: datetime | None
    fresh: bool
    replay_run_id: str | None = None
    harness_status: HarnessStatus | None = None


class SourceWeights(Record, frozen=True):
    historical_replay: float
    pr_outcome: float


class Rejection(Record, frozen=True):
    source: str
    reason: str


class LoopAudit(Record, frozen=True):
    contributing_sources: list[str]
    rejected_sources: list[Rejection]


class Loop(Record, frozen=True):
    enabled: bool
    baseline_accuracy: float
    combined_accuracy: float | None
    delta_from_baseline: float | None
    weights: SourceWeights
    by_source: dict[str, SourceMetric]
    replay_harness_hold: bool
    replay_harness_status: Literal[HarnessStatus, "missing"]
    autonomy_increase_permitted: bool
    """With the loop off this is true, and says only that the gate does not apply. Act on `grants_autonomy`."""
    hold_reasons: list[str]
    replay_run_due: bool
    audit: LoopAudit

    @property
    def grants_autonomy(self) -> bool:
        return self.enabled and self.autonomy_increase_permitted


def outcome_accuracy(
    merge_confirmed: float = 0, merge_false: float = 0, close_confirmed: float = 0, close_false: float = 0
) -> Accuracy:
    """The share of decided pull requests whose outcome was predicted."""
    size = add_up(map(non_negative, (merge_confirmed, merge_false, close_confirmed, close_false)))
    return Accuracy(r6((non_negative(merge_confirmed) + non_negative(close_confirmed)) / size) if size else None, size)


def schedule_replay(config: Phase7Config, now: datetime, last: datetime | str | None, status: str | None) -> Schedule:
    """Whether a replay is due. A `last` that is text is a time that did not parse."""
    if not config.phase7_loop_enabled:
        return Schedule(False, "phase7_loop_disabled")
    if status in ("degraded", "unavailable"):
        return Schedule(True, f"replay_harness_{status}")
    if not last:
        return Schedule(True, "no_replay_run_recorded")
    fresh = isinstance(last, datetime) and _is_fresh(config, now, last)
    return Schedule(not fresh, "replay_run_fresh" if fresh else "replay_run_stale")


def run_loop(config: Phase7Config, outcomes: Outcomes | None, replay: ReplayScore | None, now: datetime) -> Loop:
    """Combine the two sources, and give the one reason that holds autonomy back, if there is any."""
    enabled = config.phase7_loop_enabled
    metrics = {_OUTCOMES: _outcome_metric(outcomes or Outcomes()), _REPLAY: _replay_metric(config, now, replay)}
    faults = _source_faults(config, metrics, outcomes is not None, replay is not None)
    contributing = [source for source, fault in faults.items() if not fault]
    total = config.historical_replay_weight + config.pr_outcome_weight or 1
    shares = {_REPLAY: config.historical_replay_weight / total, _OUTCOMES: config.pr_outcome_weight / total}
    combined = _combined_accuracy([(metrics[source], shares[source]) for source in contributing])
    hold = faults.get(_REPLAY) or _threshold_fault(config, combined, len(contributing))
    return Loop(
        enabled=enabled,
        baseline_accuracy=_BASELINE,
        combined_accuracy=combined,
        delta_from_baseline=None if combined is None else round_to(combined - _BASELINE, 6),
        weights=SourceWeights(shares[_REPLAY], shares[_OUTCOMES]),
        by_source=metrics,
        replay_harness_hold=bool(faults.get(_REPLAY)),
        replay_harness_status=replay.status if replay else "missing",
        autonomy_increase_permitted=not (enabled and hold),
        hold_reasons=[hold] if hold else [],
        replay_run_due=schedule_replay(config, now, metrics[_REPLAY].observed_at, metrics[_REPLAY].harness_status).due,
        audit=LoopAudit(contributing, [Rejection(source, fault) for source, fault in faults.items() if fault]),
    )


def _source_faults(
    config: Phase7Config, metrics: dict[str, SourceMetric], has_outcomes: bool, has_replay: bool
) -> dict[str, str | None]:
    """Return, for each source that is expected, why it cannot be used, or None if it can."""
    faults = {}
    if has_outcomes:
        faults[_OUTCOMES] = _outcome_fault(config, metrics[_OUTCOMES])
    if has_replay or config.phase7_loop_enabled:
        faults[_REPLAY] = _replay_fault(metrics[_REPLAY])
    return faults


def _combined_accuracy(sources: list[tuple[SourceMetric, float]]) -> float | None:
    weight = sum(share for _, share in sources)
    weighted = sum((metric.accuracy or 0) * share for metric, share in sources)
    return r6(weighted / weight) if weight else None


def _is_fresh(config: Phase7Config, now: datetime, time: datetime | None) -> bool:
    return time is not None and 0 <= (now - time) / HOUR <= config.replay_freshness_max_age_hours


def _outcome_metric(counts: Outcomes) -> SourceMetric:
    found = outcome_accuracy(counts.merge_confirmed, counts.merge_false, counts.close_confirmed, counts.close_false)
    return SourceMetric(_OUTCOMES, found.accuracy, found.sample_size, counts.observed_at, True)


def _replay_metric(config: Phase7Config, now: datetime, replay: ReplayScore | None) -> SourceMetric:
    if replay is None:
        return SourceMetric(_REPLAY, None, 0, None, False)
    accuracy = r6(replay.score) if math.isfinite(replay.score) else None
    fresh = _is_fresh(config, now, replay.observed_at)
    return SourceMetric(_REPLAY, accuracy, 1, replay.observed_at, fresh, parse_run_id(replay.run_id), replay.status)


def _outcome_fault(config: Phase7Config, metric: SourceMetric) -> str | None:
    if not metric.sample_size:
        return "no_pr_outcome_signal"
    return "insufficient_pr_outcome_samples" if metric.sample_size < config.pr_outcome_min_decided else None


def _replay_fault(metric: SourceMetric) -> str | None:
    if metric.harness_status is None:
        return "no_historical_replay_signal"
    if metric.harness_status != "healthy":
        return f"replay_harness_{metric.harness_status}"
    if not (metric.replay_run_id and metric.observed_at):
        return "invalid_replay_run_metadata"
    if not metric.fresh:
        return "replay_run_stale"
    return "invalid_replay_score" if metric.accuracy is None else None


def _threshold_fault(config: Phase7Config, combined: float | None, sources: int) -> str | None:
    if not config.phase7_loop_enabled:
        return None
    if combined is None:
        return "no_combined_calibration_signal"
    if combined < config.autonomy_increase_min_accuracy:
        return "calibration_below_threshold"
    return "missing_required_signal_source" if sources < 2 else None
