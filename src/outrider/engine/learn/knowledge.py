"""What is known beforehand about common mistakes: the tables of `knowledge.toml`."""

from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec

from outrider.engine.learn.faults import FindingKind
from outrider.engine.records import Record

__all__ = ["KnownObstacle", "KnownRequest", "RuleHome", "knowledge"]

RuleHome = Literal["AGENTS.md", "hook", "configuration", "code", "slash command"]
"""Where a mistake is best prevented."""


class KnownObstacle(Record, frozen=True):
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
    phrases: tuple[str, ...] = ()
    """Instructions that hold all of these already say it."""
    home: RuleHome = "AGENTS.md"
    programs: tuple[str, ...] = ()
    """If given, it counts only for these."""
    of_the_shell: bool = False
    """It also stops the commands that only look."""
    may_pass: bool = False
    """It may be a passing state, so its advice is written only after many sessions."""

    def applies_to(self, programs: set[str]) -> bool:
        """`programs` are those of a line that do more than look."""
        if self.programs:
            return not programs.isdisjoint(self.programs)
        return bool(programs) or self.of_the_shell


class KnownRequest(Record, frozen=True):
    """A request that people put in many ways."""

    signature: str
    needs: tuple[str, ...]
    """A sentence must have one word of each of these."""
    allows: str
    """The other words that it may have."""
    rule: str
    home: RuleHome
    phrases: tuple[tuple[str, ...], ...] = ()
    """Instructions that hold all the phrases of one of these already say it."""
    family: str = ""
    """The kind of check that `{check}` stands for in the rule."""


class Knowledge(Record, frozen=True):
    equivalents: tuple[str, ...]
    advice: dict[str, str]
    general_advice: dict[str, str]
    problems: dict[str, str]
    obstacles: tuple[KnownObstacle, ...]
    requests: tuple[KnownRequest, ...]
    words: dict[str, str]

    def obstacle(self, signature: str) -> KnownObstacle | None:
        return next((obstacle for obstacle in self.obstacles if obstacle.signature == signature), None)


@cache
def knowledge() -> Knowledge:
    return msgspec.toml.decode((files(__package__) / "knowledge.toml").read_bytes(), type=Knowledge)
