"""Intervals and paired tests. The task is the unit: attempts at one task are not independent."""

import math
from collections import Counter
from collections.abc import Sequence

from outrider.engine.numbers import r6, round0

__all__ = ["paired_p_value", "wilson_interval"]

_Z = 1.959964  # 95%
_STEPS = 60  # the shares of one to six attempts are whole numbers of these
_MAX_EXACT_TASKS = 100


def wilson_interval(rate: float, tasks: int) -> tuple[float, float]:
    spread = _Z**2 / tasks
    centre, reach = rate + spread / 2, math.sqrt(spread * rate * (1 - rate) + spread**2 / 4)
    return r6((centre - reach) / (1 + spread)), r6((centre + reach) / (1 + spread))


def paired_p_value(differences: Sequence[float]) -> float:
    """The chance of a total this far from 0 if each difference could as well have had the other sign.

    With one attempt at each task this is McNemar's exact test.
    """
    signed = [int(math.copysign(round0(abs(difference) * _STEPS), difference)) for difference in differences]
    steps = [step for step in signed if step]
    observed = abs(sum(steps))
    if len(steps) > _MAX_EXACT_TASKS:
        return r6(math.erfc(observed / math.sqrt(2 * sum(step**2 for step in steps))))
    ways = Counter({0: 1})
    for step in steps:
        earlier, ways = ways, Counter()
        for total, count in earlier.items():
            ways[total + step] += count
            ways[total - step] += count
    return r6(sum(n for total, n in ways.items() if abs(total) >= observed) / 2 ** len(steps))
