"""One occurrence of a mistake, and what the agent did next."""

from typing import NamedTuple

from outrider.engine.learn.knowledge import Place
from outrider.engine.learn.output import Fault
from outrider.engine.learn.steps import Step

__all__ = ["MIN_SESSIONS", "Incident", "Lesson"]

MIN_SESSIONS = 2
"""One incident is never a rule."""


class Lesson(NamedTuple):
    rule: str
    place: Place = "AGENTS.md"
    terms: tuple[str, ...] = ()
    """A line of instructions that has all of these already says it."""
    is_stemmed: bool = False
    """They are search terms, not phrases."""
    is_vague: bool = False
    """Any other lesson of the same mistake is better."""


class Incident(NamedTuple):
    fault: Fault
    step: Step
    cost: float
    """In tool calls."""
    lesson: Lesson
    worked: str = ""
    """What worked next, if the log shows it."""
    needs_cure: bool = False
    """Unless something worked, there is nothing to learn from it."""
