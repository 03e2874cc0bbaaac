"""What the tests showed, as people read it."""

from collections.abc import Iterator, Sequence

from outrider.engine.check.proof import Proof
from outrider.engine.text import counted, squeeze

__all__ = ["proof_lines"]

_MOST_NAMES = 8


def proof_lines(proof: Proof) -> Iterator[str]:
    if proof.status == "not-run":
        yield f"No tests were run: {proof.reason}."
        return
    if proof.status == "unknown":
        yield "Tests: unknown. No tests were run to a result" + (f" with `{proof.command}`." if proof.command else ".")
        return
    yield _headline(proof)
    yield from _names("broken", proof.broken)
    yield from _names("fixed", proof.fixed)
    yield from _names("already failing", proof.already_failing)
    yield from _names("flaky", proof.flaky)
    scope = "the whole suite" if proof.whole_suite else "the tests related to the change"
    when = "remembered from an earlier run" if proof.remembered else f"{proof.seconds:.1f} s in all"
    yield f"  Ran {scope} with `{proof.command}`: {proof.passed_count:,} passed ({when})."
    yield from (f"  Note: {note}" for note in proof.notes)


def _headline(proof: Proof) -> str:
    if proof.status == "broken":
        return f"Tests: broken. The patch breaks {counted(len(proof.broken), 'test')}."
    if proof.status == "unproven":
        return f"Tests: unproven. Nothing broke, but {proof.reason or 'no test fails without the change'}."
    if len(proof.fixed) == 1:
        return "Tests: proven. 1 test fails without the change and passes with it, and nothing broke."
    return f"Tests: proven. {len(proof.fixed):,} tests fail without the change and pass with it, and nothing broke."


def _names(label: str, names: Sequence[str]) -> Iterator[str]:
    yield from (f"  {label}: {squeeze(name)}" for name in names[:_MOST_NAMES])
    if len(names) > _MOST_NAMES:
        yield f"  {label}: {len(names) - _MOST_NAMES:,} more"
