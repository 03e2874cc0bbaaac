"""Problems for which `outrider check` sends an agent's work back again and again."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from outrider.engine.learn.events import Event
from outrider.engine.learn.faults import Fault
from outrider.engine.learn.knowledge import knowledge
from outrider.engine.learn.occurrences import Lesson, Occurrence
from outrider.engine.learn.steps import LogOrigin, LogStep
from outrider.engine.learn.wording import is_plain
from outrider.engine.problems import Problem, errors_among

__all__ = ["CheckedRound", "in_feedback", "in_rounds"]

_ROUND_COST = 10
"""A whole round is lost, which is as much as one session can cost."""
_FEEDBACK = re.compile(r"^error: (?P<code>\w+)\. .*\n  (?P<line>(?:(?P<path>[^\s:]+):\d+)?.*)", re.MULTILINE)


class CheckedRound(NamedTuple):
    """One round of `outrider work`. All rounds on one issue count as one session."""

    task: str
    agent: str
    time: str
    problems: Sequence[Problem]

    @property
    def step(self) -> LogStep:
        origin = LogOrigin("outrider work", self.agent, "")
        return LogStep(Event("stop", "", self.time, self.task), origin, "", "refused")


def in_rounds(rounds: Sequence[CheckedRound]) -> Iterator[Occurrence]:
    for checked in rounds:
        problems = {(it.code, it.path): f"{it.place} {it.detail}".strip() for it in errors_among(checked.problems)}
        yield from _occurrences(checked.step, problems)


def in_feedback(step: LogStep) -> list[Occurrence]:
    """Return the problems in the reason of outrider's own Stop hook. Another hook's reason holds none."""
    problems = {(it["code"], it["path"] or ""): it["line"] for it in _FEEDBACK.finditer(step.event.output)}
    return _occurrences(step, problems)


def _occurrences(step: LogStep, problems: dict[tuple[str, str], str]) -> list[Occurrence]:
    """`problems` gives the line to show for each code and path. Only those that a habit could prevent count."""
    found: dict[str, Occurrence] = {}
    for (code, path), line in problems.items():
        rule = knowledge().problems.get(code, "")
        is_about_path = "{path}" in rule
        if not rule or (is_about_path and not is_plain(path)):
            continue
        signature = f"{code} {path}" if is_about_path else code
        rule = rule.replace("{path}", path)
        lesson = Lesson(rule, phrases=((path,),) if is_about_path else (), gist=rule)
        found.setdefault(signature, Occurrence(Fault("check", signature, line), step, _ROUND_COST, lesson))
    return list(found.values())
