"""A policy verdict as people read it."""

from collections.abc import Iterable

from outrider.engine.policy import PolicyVerdict
from outrider.engine.text import squeeze
from outrider.workflows.policy import TargetPolicy

__all__ = ["describe_policies", "policy_lines"]


def policy_lines(verdict: PolicyVerdict) -> list[str]:
    """A short form for other reports: the stance, what it obliges, the deciding sentence and what was not read."""
    quotes = [f'  {quote.path}:{quote.line}: "{quote.text}"' for quote in verdict.evidence[:1]]
    duties = [f"  - {obligation}" for obligation in verdict.obligations]
    return [f"AI policy: {verdict.stance}. {verdict.meaning}", *duties, *quotes, *_gaps(verdict)]


def describe_policies(results: Iterable[TargetPolicy]) -> str:
    """Each target's stance, with every condition above the first sentence that sets it."""
    return "\n\n".join("\n".join(_describe(result)) for result in results)


def _describe(result: TargetPolicy) -> Iterable[str]:
    yield f"{squeeze(result.target)}: {result.stance}. {result.meaning}"
    quoted = set()
    for condition, obligation in zip(result.conditions, result.obligations, strict=True):
        quote = next(quote for quote in result.evidence if condition in quote.shows)
        quoted.add((quote.path, "limit"))
        yield f"  {condition}: {obligation}"
        yield f'    {quote.path}:{quote.line}: "{quote.text}"'
    for quote in result.evidence:
        topic = quote.shows[0] if quote.shows[0] in ("ban", "permission", "pointer") else "limit"
        if (quote.path, topic) not in quoted:
            quoted.add((quote.path, topic))
            yield f'  {quote.path}:{quote.line} ({topic}): "{quote.text}"'
    yield from _gaps(result)


def _gaps(verdict: PolicyVerdict) -> Iterable[str]:
    yield from (f"  Read {address}" for address in verdict.elsewhere)
    yield from (f"  Not read: {unread.path}: {unread.reason}" for unread in verdict.skipped)
