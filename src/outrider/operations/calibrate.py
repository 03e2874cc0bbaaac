"""Calibration's operations. Where one takes another's result, only the fields that it reads are asked for."""

import inspect
import math
from collections.abc import Callable
from datetime import datetime
from typing import Any

from outrider.engine.calibrate import audits, autonomy
from outrider.engine.calibrate.signals import SIGNALS, Composite, Ingestion, ReviewSignal
from outrider.engine.config.switches import Phase7Config
from outrider.engine.records import Record
from outrider.engine.replay import anchor, pairwise
from outrider.engine.replay.records import HarnessStatus
from outrider.engine.times import parse_time
from outrider.operations import Table

_Weights = dict[str, float | None] | None
_Rows = list[dict[str, Any]]


class Scored(Record, frozen=True):
    score: float


class Judged(Record, frozen=True):
    pairwise_judge_score: float | None = None


class Blended(Record, frozen=True):
    composite_score: float


class HistoricalReplay(Record, frozen=True):
    harness_status: HarnessStatus
    composite_score: float | Blended = math.nan
    replay_run_id: str = ""
    observed_at: datetime | None = None


def _extract_features(
    paths: tuple[str, ...] = (),
    labels: tuple[str, ...] = (),
    titles: tuple[str, ...] = (),
    notes: tuple[str, ...] = (),
    change_kinds: tuple[str, ...] = (),
) -> anchor.Features:
    """The paths, modules and kinds of change of one side."""
    return anchor.extract_features(anchor.ChangeSide(paths, labels, titles, notes, change_kinds))


def _score_pairwise(
    objective_anchor: float | Scored, samples: list[pairwise.JudgeSample], weights: _Weights = None
) -> pairwise.PairwiseResult:
    """Blend the anchor with a judge. Verdicts are positional: `replay_better` says that the first shown won."""
    return pairwise.score_pairwise(_score_of(objective_anchor), samples, weights)


def _schedule_replay(
    config: object, now: datetime, last_replay_observed_at: str | None = None, harness_status: str | None = None
) -> autonomy.Schedule:
    """Whether a replay is due, and why."""
    last = parse_time(last_replay_observed_at) or last_replay_observed_at
    return autonomy.schedule_replay(_loop_config(config), now, last, harness_status)


def _run_loop(
    now: datetime,
    config: object = None,
    pr_outcome: autonomy.Outcomes | None = None,
    historical_replay: HistoricalReplay | None = None,
) -> autonomy.Loop:
    """Whether to raise autonomy. Only `enabled` together with `autonomyIncreasePermitted` says yes."""
    replay = None
    if given := historical_replay:
        score = (
            given.composite_score.composite_score
            if isinstance(given.composite_score, Blended)
            else given.composite_score
        )
        replay = autonomy.ReplayScore(score, given.replay_run_id, given.observed_at, given.harness_status)
    return autonomy.run_loop(_loop_config(config), pr_outcome, replay, now)


def _loop_config(config: object) -> Phase7Config:
    is_resolved = isinstance(config, dict) and "phase7LoopEnabled" in config
    return Phase7Config.resolve({"calibration": config} if is_resolved else config)


def _score_of(result: float | Scored) -> float:
    return result.score if isinstance(result, Scored) else result


def _signal_operations(signal: ReviewSignal) -> Table:
    def ingest(signals: _Rows) -> Ingestion:
        """Score the review rows of the repositories that opted in, and reject each other row with its reason."""
        return signal.ingest(signals)

    def compute(
        objective_anchor: float | Scored, pairwise: float | Judged | None, weights: _Weights = None, **given: Any
    ) -> Composite:
        """Blend the anchor, the judge and a review signal, given as raw rows or as the result of their ingestion."""
        rows = given[signal.argument]
        ingestion = signal.restore(rows) if isinstance(rows, dict) else signal.ingest(rows)
        judge = pairwise.pairwise_judge_score if isinstance(pairwise, Judged) else pairwise
        return signal.composite(_score_of(objective_anchor), judge, ingestion, weights)

    def render(result: Composite) -> str:
        """The Markdown audit of a composite score."""
        return audits.render_signal_audit(signal, result)

    composite = signal.types.composite
    return {
        f"ingest_{signal.name}_calibration_signals": _retyped(ingest, signal.types.ingestion),
        f"compute_{signal.name}_composite_calibration_score": _retyped(
            compute, composite, **{signal.argument: _Rows | dict[str, Any]}
        ),
        f"render_{signal.name}_calibration_audit_markdown": _retyped(render, str, result=composite),
    }


def _retyped(function: Any, returns: object, **required: object) -> Callable[..., object]:
    """Give a function the names and types of one signal, from which its schemas are made."""
    kept = [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for name, parameter in inspect.signature(function).parameters.items()
        if name not in required and parameter.kind != parameter.VAR_KEYWORD
    ]
    added = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in required]
    function.__signature__ = inspect.Signature(kept + added)
    function.__annotations__ |= required | {"return": returns}
    typed: Callable[..., object] = function
    return typed


OPERATIONS: Table = {
    "extract_objective_anchor_features": _extract_features,
    "score_objective_anchor": anchor.score_anchor,
    "score_objective_anchor_history": anchor.score_anchor_history,
    "render_objective_anchor_audit_markdown": audits.render_anchor_audit,
    "resolve_pairwise_calibration_sample": pairwise.resolve_sample,
    "compute_pairwise_calibration_score": _score_pairwise,
    **{name: function for signal in SIGNALS for name, function in _signal_operations(signal).items()},
    "compute_pr_outcome_calibration_accuracy": autonomy.outcome_accuracy,
    "should_schedule_historical_replay_run": _schedule_replay,
    "compute_phase7_calibration_loop": _run_loop,
    "render_phase7_calibration_audit_markdown": audits.render_loop_audit,
}
