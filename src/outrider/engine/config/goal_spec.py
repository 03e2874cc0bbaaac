"""The goal spec: whether and where a repository wants agent work."""

import math
from collections.abc import Callable
from typing import Annotated, Any, Literal

from outrider.engine.config.parsing import Parsed, parse_content, parse_value, places
from outrider.engine.config.schema import Flag, Fraction, Node, number, strings
from outrider.engine.records import Record

__all__ = [
    "GOAL_SPEC_PATHS",
    "Execution",
    "FeasibilityGate",
    "GoalSpec",
    "IssueDiscoveryPolicy",
    "KillSwitch",
    "SelfPlagiarism",
    "discover_goal_spec_path",
    "parse_goal_spec",
    "parse_goal_spec_content",
]

MAX_BYTES = 32_768
GOAL_SPEC_PATHS = places("gittensory-miner", "loopover-miner")

IssueDiscoveryPolicy = Literal["encouraged", "neutral", "discouraged"]
_Strings = Annotated[tuple[str, ...], strings(longest=256, read=100)]


def _live_opt_in(node: Node) -> Any:
    if not isinstance(node.value, str):
        return node.refuse("text")
    return "live" if node.value == "live" else None


class FeasibilityGate(Record, frozen=True):
    enabled: Flag = True
    suppressed_reasons: _Strings = ()


class SelfPlagiarism(Record, frozen=True):
    similarity_threshold: Fraction = 0.85


class KillSwitch(Record, frozen=True):
    paused: Flag = False
    """Halts writes. The repository may still be scouted."""


class Execution(Record, frozen=True):
    live_mode_opt_in: Annotated[str | None, _live_opt_in] = None
    """`live` or None. Never enough without the operator's own consent."""


class GoalSpec(Record, frozen=True):
    miner_enabled: Flag = True
    """False opts the repository out."""
    wanted_paths: _Strings = ()
    blocked_paths: _Strings = ()
    preferred_labels: _Strings = ()
    blocked_labels: _Strings = ()
    max_concurrent_claims: Annotated[int, number("a number of 1 or more", lambda n: n >= 1, math.floor)] = 1
    issue_discovery_policy: IssueDiscoveryPolicy = "neutral"
    """The stance on agents opening issues."""
    feasibility_gate: FeasibilityGate = FeasibilityGate()
    self_plagiarism: SelfPlagiarism = SelfPlagiarism()
    kill_switch: KillSwitch = KillSwitch()
    execution: Execution = Execution()


def parse_goal_spec(raw: object) -> Parsed[GoalSpec]:
    """Read a goal spec from a parsed value. Never raises."""
    return parse_value(GoalSpec, raw)


def parse_goal_spec_content(content: object) -> Parsed[GoalSpec]:
    """Read a goal spec from YAML or JSON text. Never raises."""
    return parse_content(GoalSpec, content, MAX_BYTES)


def discover_goal_spec_path(exists: Callable[[str], bool]) -> str | None:
    return next(filter(exists, GOAL_SPEC_PATHS), None)
