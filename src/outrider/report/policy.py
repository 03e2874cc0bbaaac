"""A policy verdict as people read it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from outrider.engine.policy import Evidence, PolicyVerdict
from outrider.engine.text import squeeze

if TYPE_CHECKING:
    from outrider.workflows.policy import TargetPolicy

__all__ = ["describe_policies", "policy_lines"]

_LIMITS_SHOWN = 2


def policy_lines(verdict: PolicyVerdict) -> list[str]:
    """A short form for other reports: the stance, what it obliges, the deciding sentence and what was not read."""
    quotes = [f"  {_cite(quote)}" for quote in verdict.evidence[:1]]
    duties = [f"  - {obligation}" for obligation in verdict.obligations]
    return [f"AI policy: {verdict.stance}. {verdict.meaning}", *duties, *quotes, *_gaps(verdict)]


def describe_policies(results: Iterable["TargetPolicy"]) -> str:
    """Each target's stance, with a sentence for each condition and for each file that has a say."""
    return "\n\n".join("\n".join(_describe(result)) for result in results)


def _describe(result: "TargetPolicy") -> Iterable[str]:
    yield f"{squeeze(result.target)}: {result.stance}. {result.meaning}"
    shown = []
    for condition, obligation in zip(result.conditions, result.obligations, strict=True):
        shown.append(next(quote for quote in result.evidence if condition in quote.shows))
        yield f"  {condition}: {obligation}"
        yield f"    {_cite(shown[-1])}"
    for quote in _further_quotes(result, shown):
        yield f"  {quote.shows[0]}: {_cite(quote)}"
    first_of_each_kind = {rule.kind: rule for rule in reversed(result.pull_requests)}
    for kind, rule in sorted(first_of_each_kind.items()):
        yield f"  {kind}: {_cite(rule.evidence)}"
    if not result.error:  # which the command reports as a failure
        yield from _gaps(result)


def _further_quotes(verdict: PolicyVerdict, shown: list[Evidence]) -> Iterable[Evidence]:
    """The first few limits, and a sentence of each file that has not been quoted."""
    limits = [quote for quote in verdict.evidence if quote.shows == ("limit",) and verdict.allowed]
    quoted_paths = {quote.path for quote in shown}
    for quote in verdict.evidence:
        if quote in limits[:_LIMITS_SHOWN] or quote.path not in quoted_paths:
            quoted_paths.add(quote.path)
            yield quote


def _cite(quote: Evidence) -> str:
    return f'{squeeze(quote.place)}: "{quote.text}"'


def _gaps(verdict: PolicyVerdict) -> Iterable[str]:
    yield from (f"  Read {address}" for address in verdict.elsewhere)
    yield from (f"  Not read: {unread.path}: {unread.reason}" for unread in verdict.skipped)
