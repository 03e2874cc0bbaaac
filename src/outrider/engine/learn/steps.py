"""A step is an event with its true outcome and its faults, and without its bulk."""

from typing import NamedTuple

from outrider.engine.learn.events import CALLS, Event, Outcome
from outrider.engine.learn.faults import Fault
from outrider.engine.records import Record
from outrider.engine.toolchain.commands import Family

__all__ = ["CheckRun", "LogOrigin", "LogStep"]

_OBSTACLES = ("sandbox", "environment", "command")


class LogOrigin(NamedTuple):
    """The log that an event came from."""

    log: str
    agent: str
    cwd: str
    """Where its session started."""


class CheckRun(NamedTuple):
    """One check in a command line."""

    category: str
    family: Family
    argv: tuple[str, ...]


class LogStep(Record, frozen=True, gc=False):
    event: Event
    """With paths relative to the checkout. Its output is kept only if the call never ran."""
    origin: LogOrigin
    root: str
    outcome: Outcome
    """That of the check, if it ran one, whatever the exit code says."""
    runs: tuple[CheckRun, ...] = ()
    faults: tuple[Fault, ...] = ()
    changed_files: bool = False
    new_tests: tuple[str, ...] = ()
    """The names of the tests that an edit wrote."""
    error: str = ""
    """The start of the output of a failure that has no fault to show."""
    error_lines: tuple[str, ...] = ()
    """The exceptions and error messages that a command printed."""
    not_found: str = ""
    """The line of output which says that a file or a task was not there."""
    is_quiet: bool = False
    """Whether a command printed nothing."""

    @property
    def session(self) -> str:
        return self.event.session or self.origin.log

    @property
    def is_call(self) -> bool:
        return self.event.kind in CALLS

    @property
    def is_obstructed(self) -> bool:
        """Return whether something other than the code stopped it."""
        return bool(self.faults) and any(fault.kind in _OBSTACLES for fault in self.faults)

    @property
    def failure_line(self) -> str:
        """Return the output that best shows why it failed."""
        if self.faults:
            return self.faults[0].line
        return self.error_lines[0] if self.error_lines else self.error

    @property
    def typed(self) -> str:
        """Return what the person wrote."""
        if self.outcome == "rejected":
            return self.event.output
        return self.event.text if self.event.kind in ("prompt", "aside") else ""
