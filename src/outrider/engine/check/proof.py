"""What running the tests showed about a patch, and the problems that follow from it."""

from collections.abc import Iterator
from typing import Literal

from outrider.engine.check.findings import ACTIONS
from outrider.engine.problems import Problem, Severity
from outrider.engine.records import Record
from outrider.engine.text import counted, shorten

__all__ = ["FailedTest", "Proof", "ProofStatus", "SourceLine", "proof_problems"]

ProofStatus = Literal["proven", "unproven", "broken", "unknown", "not-run"]

_LONGEST_NAMES = 200


class SourceLine(Record, frozen=True):
    path: str
    line: int


class FailedTest(Record, frozen=True):
    name: str
    detail: str
    path: str = ""
    line: int = 0
    output: str = ""
    """The end of what it printed, with credentials redacted."""


class Proof(Record, frozen=True, kw_only=True):
    status: ProofStatus
    command: str | None = None
    fixed: tuple[str, ...] = ()
    """The tests that fail without the patch's source change, and pass with it."""
    broken: tuple[str, ...] = ()
    already_failing: tuple[str, ...] = ()
    flaky: tuple[str, ...] = ()
    untested: tuple[SourceLine, ...] = ()
    """The start of each source hunk that can be taken out without any test failing."""
    seconds: float = 0.0
    test_seconds: float = 0.0
    """The part of `seconds` that the project's own commands took."""
    reason: str = ""
    """Why the status is `unknown` or `not-run`, or is `unproven` though a test needs the change."""
    output: str = ""
    """If the status is `unknown`, the end of what the failing command printed."""
    passed_count: int = 0
    whole_suite: bool = False
    """Whether every test ran, and not only those related to the change."""
    changes_source: bool = False
    failures: tuple[FailedTest, ...] = ()
    """The evidence for the first of the `broken` tests."""
    notes: tuple[str, ...] = ()
    """What was left out, and why."""
    remembered: bool = False
    """Whether this is the result of an earlier run on the same patch."""

    @property
    def summary(self) -> str:
        """Return what the tests showed, in a sentence."""
        if self.status in ("not-run", "unknown"):
            return f"No tests were run: {self.reason}."
        if self.status == "broken":
            return f"It breaks {counted(len(self.broken), 'test')}."
        passed = f"{counted(self.passed_count, 'test')} passed"
        if self.status == "unproven":
            return f"{passed}, but {self.reason or 'none fails without the change'}."
        return f"{passed}. Failing without the change: {shorten(', '.join(self.fixed), _LONGEST_NAMES)}."


def proof_problems(proof: Proof, *, claims_a_fix: bool) -> Iterator[Problem]:
    if proof.status == "unknown":
        yield _problem("tests_not_run", "error", f"The tests could not be run: {proof.reason}.", output=proof.output)
    for failure in proof.failures:
        place = SourceLine(failure.path, failure.line or 1) if failure.path else None
        yield _problem("broken_test", "error", f"{failure.name} {failure.detail}.", place, failure.output)
    if proof.status == "unproven" and not proof.fixed:
        # Every hunk is untested then, so it is said once.
        place = proof.untested[0] if proof.untested else None
        if proof.changes_source and claims_a_fix:
            yield _problem("unproven_fix", "error", "The patch claims a fix, but no test fails without it.", place)
        elif place:
            yield _problem("untested_change", "warning", "No test fails if the source change is taken out.", place)
        return
    for place in proof.untested:
        yield _problem("untested_change", "warning", "No test fails if this change is taken out.", place)


def _problem(code: str, severity: Severity, detail: str, place: SourceLine | None = None, output: str = "") -> Problem:
    path, line = (place.path, place.line) if place else ("", 0)
    return Problem(code, severity, path, line, detail, ACTIONS[code], output)
