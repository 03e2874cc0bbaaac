"""Two configurations side by side, task by task."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import Literal

from outrider.engine.numbers import r6, round_to
from outrider.engine.records import Record
from outrider.engine.replay.records import Attempt
from outrider.engine.replay.statistics import paired_p_value

__all__ = ["Comparison", "compare_attempts", "mean_by_task", "was_solved"]

_SIGNIFICANCE = 0.05


class CostComparison(Record, frozen=True):
    """What the leader's attempts cost beside the other's, in the first unit that both report."""

    unit: Literal["costUsd", "tokens"]
    ratio: float
    p_value: float
    is_noise: bool


class Comparison(Record, frozen=True):
    leader: str
    other: str
    measure: Literal["solveRate"]
    tasks: int
    gap: float
    p_value: float
    is_noise: bool
    cost: CostComparison | None


def was_solved(attempt: Attempt) -> float:
    return attempt.outcome == "solved"


def mean_by_task(attempts: Iterable[Attempt], measure: Callable[[Attempt], float | None]) -> dict[str, float]:
    """Return each task's mean, over the attempts that count and that have the figure."""
    values = defaultdict(list)
    for attempt in attempts:
        value = measure(attempt)
        if attempt.outcome != "error" and value is not None:
            values[attempt.task].append(value)
    return {task: fmean(found) for task, found in values.items()}


def compare_attempts(first: Sequence[Attempt], second: Sequence[Attempt]) -> Comparison | None:
    """Return None if the two agents have no task in common."""
    differences = [one - other for one, other in _paired(first, second, was_solved)]
    if not differences:
        return None
    gap, p_value = fmean(differences), paired_p_value(differences)
    leader, other = (first, second) if gap >= 0 else (second, first)
    return Comparison(
        leader=leader[0].agent,
        other=other[0].agent,
        measure="solveRate",
        tasks=len(differences),
        gap=r6(abs(gap)),
        p_value=p_value,
        is_noise=p_value >= _SIGNIFICANCE,
        cost=_compare_costs(leader, other),
    )


def _compare_costs(leader: Sequence[Attempt], other: Sequence[Attempt]) -> CostComparison | None:
    unit: Literal["costUsd", "tokens"] = "costUsd"
    pairs = _paired(leader, other, lambda attempt: attempt.usage.cost_usd)
    if not pairs:
        unit, pairs = "tokens", _paired(leader, other, lambda attempt: attempt.usage.tokens)
    spent_by_other = sum(second for _, second in pairs)
    if not spent_by_other:
        return None
    # Only the sign counts, so that one very dear task does not decide.
    p_value = paired_p_value([(first > second) - (first < second) for first, second in pairs])
    ratio = sum(first for first, _ in pairs) / spent_by_other
    return CostComparison(unit, round_to(ratio, 6), p_value, p_value >= _SIGNIFICANCE)


def _paired(
    first: Sequence[Attempt], second: Sequence[Attempt], measure: Callable[[Attempt], float | None]
) -> list[tuple[float, float]]:
    one, other = mean_by_task(first, measure), mean_by_task(second, measure)
    return [(one[task], other[task]) for task in one if task in other]
