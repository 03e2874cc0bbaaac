"""One occurrence of a mistake, and the lesson that it teaches."""

from typing import NamedTuple

from outrider.engine.learn.faults import Fault
from outrider.engine.learn.knowledge import RuleHome
from outrider.engine.learn.steps import LogStep

__all__ = ["MANY_SESSIONS", "MIN_SESSIONS", "Bundle", "Lesson", "Occurrence"]

MIN_SESSIONS = 2
"""What happened once is no rule, unless a person said that it is."""
MANY_SESSIONS = 3
"""Weak evidence needs this many, since one piece of work often spans two sessions."""


class Bundle(NamedTuple):
    """One finding for several mistakes that teach the same."""

    signature: str
    rule: str
    """With `{}` in the place of their signatures."""


class Lesson(NamedTuple):
    rule: str
    home: RuleHome = "AGENTS.md"
    phrases: tuple[tuple[str, ...], ...] = ()
    """A passage of instructions that holds all the phrases of one of these already says it."""
    gist: str = ""
    """So does a sentence that means the same as this."""
    min_overlap: float = 0.75
    """The share of the gist's terms that such a sentence must have."""
    sessions_to_report: int = MIN_SESSIONS
    sessions_to_write: int | None = 1
    """With fewer, or with None, the rule is written only if the user picks it."""
    is_vague: bool = False
    """It tells little. Any other lesson of the same mistake is better, and its finding comes last."""
    bundle: Bundle | None = None


class Occurrence(NamedTuple):
    fault: Fault
    step: LogStep
    cost: float
    """In tool calls."""
    lesson: Lesson
    cure: str = ""
    """What worked next, if the log shows it."""
    cures_needed: int = 0
    """The lesson holds only if this many sessions show a cure."""
