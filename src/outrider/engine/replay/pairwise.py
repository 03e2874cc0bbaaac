"""Reading the answers of a judge that was asked in both presentation orders."""

import math
from collections.abc import Sequence
from typing import Literal

from outrider.engine.numbers import r6
from outrider.engine.records import Record
from outrider.engine.replay.blending import ANCHOR, JUDGE, Weights, blend

__all__ = [
    "JudgeAttempt",
    "JudgeMetrics",
    "JudgeSample",
    "PairwiseResult",
    "ResolvedSample",
    "Verdict",
    "resolve_sample",
    "score_pairwise",
]

Verdict = Literal["replay_better", "revealed_better", "tie", "incomparable"]

_CONSISTENT = {
    ("replay_better", "revealed_better"): 1.0,
    ("tie", "tie"): 0.5,
    ("revealed_better", "replay_better"): 0.0,
}
_DEFAULT_WEIGHTS = {ANCHOR: 0.5, JUDGE: 0.5}


class JudgeAttempt(Record, frozen=True):
    """Two answers, and both are positional: `replay_better` says that the candidate shown first won.

    A consistent judge gives opposite values. The same winner in both fields is position bias.
    """

    replay_first: Verdict
    revealed_first: Verdict


class JudgeSample(Record, frozen=True):
    attempts: list[JudgeAttempt]
    max_attempts: float | None = None


class ResolvedSample(Record, frozen=True):
    stable: bool
    exhausted: bool
    attempts_used: int
    max_attempts: int
    verdict: Literal[Verdict, "unstable"]
    pairwise_score: float | None


class JudgeMetrics(Record, frozen=True):
    total_samples: int
    stable_samples: int
    unstable_samples: int
    exhausted_samples: int
    order_instability_rate: float


class PairwiseResult(Record, frozen=True):
    composite_score: float
    objective_anchor_score: float
    pairwise_judge_score: float | None
    weights: dict[str, float]
    samples: list[ResolvedSample]
    metrics: JudgeMetrics


def resolve_sample(attempts: list[JudgeAttempt], max_attempts: float | None = None) -> ResolvedSample:
    """The first attempt within the cap on which the judge agreed with itself.

    The values are positional: in both fields `replay_better` says that the candidate shown first won.
    """
    cap = max(
        1, math.floor(max_attempts) if max_attempts is not None and math.isfinite(max_attempts) else len(attempts)
    )
    read = attempts[:cap]
    for position, attempt in enumerate(read, 1):
        score = _CONSISTENT.get((attempt.replay_first, attempt.revealed_first))
        if score is not None:
            return ResolvedSample(True, False, position, cap, attempt.replay_first, score)
    return ResolvedSample(False, len(read) == cap, len(read), cap, "unstable", None)


def score_pairwise(anchor: float, samples: Sequence[JudgeSample], weights: Weights | None = None) -> PairwiseResult:
    """Blend the anchor with the mean of the judge's stable verdicts."""
    resolved = [resolve_sample(sample.attempts, sample.max_attempts) for sample in samples]
    scores = [sample.pairwise_score for sample in resolved if sample.pairwise_score is not None]
    judge = r6(sum(scores) / len(scores)) if scores else None
    composite, shares = blend({ANCHOR: r6(anchor), JUDGE: judge}, _DEFAULT_WEIGHTS, weights)
    total, unstable = len(resolved), len(resolved) - len(scores)
    exhausted = sum(sample.exhausted for sample in resolved)
    metrics = JudgeMetrics(total, len(scores), unstable, exhausted, r6(unstable / total) if total else 0)
    return PairwiseResult(composite, r6(anchor), judge, shares, resolved, metrics)
