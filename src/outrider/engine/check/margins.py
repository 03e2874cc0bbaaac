"""Whether an assertion allows a wider margin than another: a tolerance, a number of digits or a bound."""

from outrider.engine.check.assertions import Assertion, Strength
from outrider.engine.check.patterns import Regex
from outrider.engine.check.reading.long_rows import abridge

__all__ = ["is_loosened"]

_NUMBER = r"(\d[\d_]*+(?:\.\d+)?(?:e-?\d+)?)"
_SLACK = Regex(
    rf"\b(?:abs|rel|[ar]tol|delta|epsilon|tolerance|abs_tol|rel_tol|max_relative) ?[=:] ?{_NUMBER}",
    rf"(?:be_within|within|offset|withPercentage)\({_NUMBER}|[aA]bs\(.* [<>]=? {_NUMBER}",
    rf"(?:assertEquals|InDelta|InEpsilon|in_delta|in_epsilon|closeTo|_NEAR|AreEqual)[( ].*,.*, {_NUMBER}[fd]?\)?;?$",
)
_DIGITS = Regex(r"(?:places|decimal) ?= ?(-?\d+)", r"toBeCloseTo\(.*, (-?\d+)\)")
_CEILING = Regex(rf"(?: <=? |Less\w*\((?:.*, )?){_NUMBER}")
_FLOOR = Regex(rf"(?: >=? |Greater\w*\((?:.*, )?){_NUMBER}")
_WIDE_SLACK = 0.1


def is_loosened(old: Assertion, new: Assertion) -> bool:
    if not old.names <= new.names | {"approx"}:
        return False
    for pattern, wider in ((_SLACK, 1), (_DIGITS, -1), (_CEILING, 1), (_FLOOR, -1)):
        before, after = _number(pattern, old), _number(pattern, new)
        is_bound = pattern in (_CEILING, _FLOOR)
        if before and after:
            is_wider = wider * (float(after) - float(before)) > 0
            return is_wider and (not is_bound or _is_same_bound(old, new, before, after))
        if after and not is_bound and old.strength == Strength.EXACT:
            return _is_wide(pattern, float(after))
    return False


def _number(pattern: Regex, assertion: Assertion) -> str:
    return pattern.capture(abridge(assertion.text, 300)).replace("_", "")


def _is_same_bound(old: Assertion, new: Assertion, before: str, after: str) -> bool:
    if old.text.startswith("if "):
        return False  # Go's tests state when they fail, so a bound there reads the other way.
    return old.values - {before} == new.values - {after}


def _is_wide(pattern: Regex, number: float) -> bool:
    if pattern is _SLACK:
        return number >= _WIDE_SLACK
    return number <= 1
