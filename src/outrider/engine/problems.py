"""The one answer to "what must be fixed?".

Whether `check` passes, the governor's objections and an agent's feedback are all views of a list of problems.
"""

from collections.abc import Iterable
from typing import Literal

from outrider.engine.records import Record

__all__ = ["Problem", "Severity", "errors_among"]

Severity = Literal["error", "warning"]
"""An error fails the patch. A warning is worth a look, and fails nothing."""


class Problem(Record, frozen=True):
    code: str
    severity: Severity
    path: str
    """Empty if the problem is not in a file, such as a missing disclosure."""
    line: int
    """The line in the new file. It is where removed lines stood, 1 for a whole file, and 0 without a path."""
    detail: str
    action: str
    """What would fix it."""
    excerpt: str = ""
    """The evidence, with credentials redacted: the line in question, or the output of a failing test."""

    @property
    def place(self) -> str:
        """Return `path:line`, or nothing if the problem is not in a file."""
        return f"{self.path}:{self.line}" if self.path else ""


def errors_among(problems: Iterable[Problem]) -> list[Problem]:
    """Return the problems that fail a patch."""
    return [problem for problem in problems if problem.severity == "error"]
