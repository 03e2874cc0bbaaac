"""What runs of the tests prove about a task. An exit code alone proves little: the code under test can choose it."""

from collections.abc import Sequence

from outrider.engine.proof.outcomes import cases_with, outcome_of
from outrider.engine.records import Record
from outrider.engine.text import counted, shorten
from outrider.engine.toolchain.output import count_results
from outrider.engine.toolchain.roles import describe_file
from outrider.engine.toolchain.runners.results import CaseResult, SuiteRun

__all__ = ["SuiteOutcome", "fixed_tests", "name_some", "not_passed", "read_outcome"]

_NAMED_TESTS = 3


class SuiteOutcome(Record, frozen=True):
    exit_code: int | None
    """None after a time-out."""
    passed: int | None
    """None if the command names no tests, and its output holds no summary that is recognised."""
    failed: int

    def shortfall(self, reference: "SuiteOutcome") -> str | None:
        """Why a run that names no tests is not as good as the one on the real change, although it exited with 0."""
        if (self.passed or 0) >= (reference.passed or 0):
            return None
        passes = counted(self.passed or 0, "pass", "passes")
        return f"the tests exited with 0 after {passes}, where the real change has {reference.passed:,}"


def read_outcome(run: SuiteRun) -> SuiteOutcome:
    if not run.runner:
        return SuiteOutcome(run.exit_code, *count_results(run.output))
    return SuiteOutcome(run.exit_code, len(cases_with(run, "passed")), len(run.failures) + len(run.load_errors))


def fixed_tests(before: SuiteRun, after: SuiteRun) -> list[str]:
    """Return the tests that fail or do not load before a change, and pass after it."""
    passing = (case for case in cases_with(after, "passed") if not _is_example(case))
    return [case.name for case in passing if outcome_of(case, before) in ("failed", "unloaded")]


def not_passed(names: Sequence[str], run: SuiteRun) -> list[str]:
    return [name for name in names if name not in run.cases or run.cases[name].status != "passed"]


def name_some(tests: Sequence[str]) -> str:
    more = f" and {len(tests) - _NAMED_TESTS:,} more" if len(tests) > _NAMED_TESTS else ""
    return ", ".join(shorten(name, 120) for name in tests[:_NAMED_TESTS]) + more


def _is_example(case: CaseResult) -> bool:
    """An example in a comment is part of the real change's source, and a correct change need not have it."""
    if case.path.endswith(".rs"):
        return case.name.startswith(f"{case.path} - ")
    return bool(case.path) and describe_file(case.path).role in ("source", "document")
