"""What one run of the tests proves. An exit code alone proves little: the code under test can choose it."""

from outrider.engine.records import Record
from outrider.engine.text import counted
from outrider.engine.toolchain.output import count_results

__all__ = ["SuiteOutcome", "read_outcome"]


class SuiteOutcome(Record, frozen=True):
    exit_code: int | None
    """None after a time-out."""
    passed: int | None
    """None if the output holds no summary that is recognised."""
    failed: int

    @property
    def succeeded(self) -> bool:
        return self.exit_code == 0

    def shortfall(self, reference: "SuiteOutcome") -> str | None:
        """Why this run is not as good as the one on the real change, or None if it is."""
        if self.exit_code is None:
            return "the tests timed out"
        if not self.succeeded:
            return f"the tests failed (exit {self.exit_code})"
        if self.failed > reference.failed:
            return "the tests exited with 0 but reported failures"
        if (self.passed or 0) < (reference.passed or 0):
            passes = counted(self.passed or 0, "pass", "passes")
            return f"the tests exited with 0 after {passes}, where the real change has {reference.passed:,}"
        return None


def read_outcome(exit_code: int | None, output: str) -> SuiteOutcome:
    return SuiteOutcome(exit_code, *count_results(output))
