"""Clamping and half-up rounding."""

import math
import operator
import sys
from collections.abc import Iterable
from functools import reduce
from typing import TypeGuard

__all__ = ["add_up", "clamp", "is_number", "non_negative", "r4", "r6", "round0", "round_to", "unit", "whole_count"]


def is_number(value: object) -> TypeGuard[float]:
    """Whether the value is a finite number. Booleans and numeric strings are not."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= sys.float_info.max


def clamp(value: float, low: float, high: float) -> float:
    return min(high, max(low, value))


def unit(value: float) -> float:
    """Limit to [0, 1]. NaN and both infinities give 0."""
    return clamp(value, 0.0, 1.0) if math.isfinite(value) else 0.0


def non_negative(value: float) -> float:
    """The value, or 0 if it is negative or not finite."""
    return value if 0 < value < math.inf else 0


def whole_count(value: float) -> int:
    """The value floored, or 0 if it is negative or not finite."""
    return math.floor(non_negative(value))


def add_up(values: Iterable[float]) -> float:
    """Add from left to right. `sum` does otherwise from Python 3.12 on, which can tip a later rounding."""
    return reduce(operator.add, values, 0.0)


def round0(value: float) -> int:
    """Round half up, where the built-in `round` goes to even."""
    if not math.isfinite(value):
        raise OverflowError(f"{value} cannot be rounded")
    return math.floor(value + 0.5)


def round_to(value: float, decimals: int) -> float:
    scale = 10.0**decimals
    return round0(value * scale) / scale


def r4(value: float) -> float:
    """Limit to [0, 1] and round to 4 decimals."""
    return round_to(unit(value), 4)


def r6(value: float) -> float:
    """Limit to [0, 1] and round to 6 decimals."""
    return round_to(unit(value), 6)
