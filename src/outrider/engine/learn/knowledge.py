"""What is known beforehand about common mistakes: the tables of `knowledge.toml`."""

from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec

from outrider.engine.learn.output import FindingKind
from outrider.engine.records import Record

__all__ = ["Ask", "Obstacle", "Place", "knowledge"]

Place = Literal["AGENTS.md", "hook", "configuration", "slash command"]


class Obstacle(Record, frozen=True):
    """A failure that no edit of the code repairs."""

    kind: FindingKind
    signature: str
    signs: dict[str, str]
    """Clues, each with a pattern for the lines that hold it."""
    problem: str
    advice: str = ""
    """For when the logs show no workaround. Without either, a guard may just have done its job."""
    variables: str = ""
    """A pattern for the names of the variables that bear on it."""
    place: Place = "AGENTS.md"
    programs: tuple[str, ...] = ()
    """If given, it counts only for these."""
    of_the_shell: bool = False
    """It also stops the commands that only look."""


class Ask(Record, frozen=True):
    """A request that people put in many ways."""

    signature: str
    needs: tuple[str, ...]
    """A sentence must have one word of each of these."""
    allows: str
    """The other words that it may have."""
    rule: str
    place: Place
    terms: tuple[str, ...] = ()
    """Instructions with all of these already say it."""
    family: str = ""
    """The kind of check that `{check}` stands for in the rule."""


class Knowledge(Record, frozen=True):
    alike: tuple[str, ...]
    advice: dict[str, str]
    obstacles: tuple[Obstacle, ...]
    asks: tuple[Ask, ...]
    words: dict[str, str]


@cache
def knowledge() -> Knowledge:
    return msgspec.toml.decode((files(__package__) / "knowledge.toml").read_bytes(), type=Knowledge)
