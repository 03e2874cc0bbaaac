"""What the governor remembers."""

from datetime import datetime

from outrider.engine.governor.proposals import EarlierPatch
from outrider.engine.governor.rates import CountedSubmission
from outrider.engine.governor.reputation import DecidedPulls
from outrider.engine.governor.runs import RunState
from outrider.engine.records import Record

__all__ = ["GovernorState", "Pause"]


class Pause(Record, frozen=True):
    since: datetime
    reason: str = ""


class GovernorState(Record, frozen=True):
    """All that is stored and bears on a decision about one repository."""

    pause: Pause | None = None
    run: RunState = RunState()
    record: DecidedPulls = DecidedPulls()
    counted: tuple[CountedSubmission, ...] = ()
    """The latest submissions to any repository, oldest first."""
    earlier_patches: tuple[EarlierPatch, ...] = ()
    """The recent patches that a proposed pull request might repeat."""
