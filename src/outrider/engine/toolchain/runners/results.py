"""The results of a test run, by test name."""

from collections.abc import Mapping
from typing import Literal

from outrider.engine.records import Record

__all__ = ["CaseResult", "CaseStatus", "SuiteRun"]

CaseStatus = Literal["passed", "failed", "skipped"]
"""An expected failure and a test that is still to do count as skipped."""


class CaseResult(Record, frozen=True):
    name: str
    """Unique in its run, and the same in every copy of the repository."""
    status: CaseStatus
    path: str = ""
    """Its test file, from the repository's root. Empty if that is not known."""
    line: int | None = None
    output: str = ""
    """Why it failed."""
    seconds: float = 0.0


class SuiteRun(Record, frozen=True):
    command: str
    """As the caller gave it."""
    runner: str
    """Empty if only the exit code counts."""
    cases: Mapping[str, CaseResult]
    load_errors: Mapping[str, str]
    """The files or packages that did not import or compile, each with its error."""
    exit_code: int | None
    """None after a time-out."""
    output: str
    seconds: float
    problem: str = ""
    """Why `cases` and `load_errors` are not the whole story, as after a time-out or a crash. Usually empty."""

    @property
    def failures(self) -> list[CaseResult]:
        return [case for case in self.cases.values() if case.status == "failed"]

    @property
    def passed(self) -> bool:
        """Return whether the run reached its end and nothing failed. A run that found no test has not passed."""
        if self.exit_code != 0 or self.problem or self.load_errors or self.failures:
            return False
        return bool(self.cases) or not self.runner
