"""A policy verdict as people read it."""

from outrider.engine.policy import PolicyVerdict

__all__ = ["policy_lines"]


def policy_lines(verdict: PolicyVerdict, *, quotes: int | None = 1) -> list[str]:
    """Plain lines: the stance, what it obliges, the first `quotes` sentences (None for all) and what was not read."""
    return [
        f"AI policy: {verdict.stance}. {verdict.meaning}",
        *(f"  - {obligation}" for obligation in verdict.obligations),
        *(f'  {quote.path}:{quote.line}: "{quote.text}"' for quote in verdict.evidence[:quotes]),
        *(f"  Read {address}" for address in verdict.elsewhere),
        *(f"  Not read: {unread.path}: {unread.reason}" for unread in verdict.skipped),
    ]
