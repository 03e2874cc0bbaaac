"""The same exception or error message in session after session."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from outrider.engine.learn.faults import Fault
from outrider.engine.learn.occurrences import MANY_SESSIONS, Lesson, Occurrence
from outrider.engine.learn.steps import LogStep
from outrider.engine.learn.wording import safe_sentence, speaks_of_credentials
from outrider.engine.text import shorten

__all__ = ["runtime_errors"]

_COST = 2
_MAX_SIGNATURE = 120
# These only say that something failed, or are how any test or compiler reports a change in progress.
_GENERIC = re.compile(
    r"(?i)assert|expect\(|expected|exit(?:ed)? (?:with|code|status)|could not compile|aborting due|tests? failed"
    r"|timed? ?out|deadline exceeded|failed to push|command failed|found \d+ error|not equal|recipe|elifecycle"
    r"|unable to find an? |nil pointer|cannot find module '\.|could not apply|would be overwritten"
)
_PARTICULARS = re.compile(r"""(?<![\w.])(?:[A-Za-z]:)?[/\\~][^\s'"]+|\b0x[\da-f]+\b|\b[\da-f-]{12,}\b|\b\d{4,}\b""")
_QUOTED = re.compile(r"""(['"`]).*?\1""")

_Sightings = dict[str, tuple[LogStep, str]]
"""The first step and line with which each session shows an error."""


def runtime_errors(threads: Sequence[Sequence[LogStep]], detours: Sequence[Occurrence]) -> Iterator[Occurrence]:
    """Yield the errors that no detour explains. One that a detour cured elsewhere counts as that mistake."""
    steps = [step for step in chain(*threads) if step.error_lines]
    harmless = _printed_by_passing_checks(steps)
    explained = {id(detour.step) for detour in detours}
    sightings = _sightings([step for step in steps if id(step) not in explained], harmless)
    for detour in detours:
        # The first error is the cause, and the others may follow from it.
        errors = _errors_of(detour.step, harmless)
        if detour.cure and errors:
            for step, line in sightings.pop(errors[0][0], {}).values():
                yield Occurrence(detour.fault._replace(line=line), step, _COST, detour.lesson, cures_needed=1)
    yield from _recurring(sightings)


def _printed_by_passing_checks(steps: Sequence[LogStep]) -> set[str]:
    """Tests of error handling print errors, also when they pass."""
    passed = [step for step in steps if step.runs and step.outcome == "ok"]
    return {_signature(line) for step in passed for line in step.error_lines}


def _sightings(steps: Sequence[LogStep], harmless: set[str]) -> dict[str, _Sightings]:
    sightings: defaultdict[str, _Sightings] = defaultdict(dict)
    for step in steps:
        for signature, line in _errors_of(step, harmless):
            sightings[signature].setdefault(step.session, (step, line))
    return sightings


def _errors_of(step: LogStep, harmless: set[str]) -> list[tuple[str, str]]:
    """Return the signature and the line of each of a failed step's errors that tells something."""
    if step.outcome == "ok" or _is_static_check(step):
        return []
    errors = [(_signature(line), line) for line in step.error_lines if not _GENERIC.search(line)]
    return [(signature, line) for signature, line in errors if signature not in harmless]


def _is_static_check(step: LogStep) -> bool:
    """A linter's or a compiler's errors are followed as repairs."""
    only_lints = bool(step.runs) and all(run.family in ("lint", "type") for run in step.runs)
    return only_lints or any(fault.kind in ("lint", "type-error") for fault in step.faults)


def _signature(line: str) -> str:
    return _PARTICULARS.sub("…", line).rstrip(". ")


def _recurring(sightings: dict[str, _Sightings]) -> Iterator[Occurrence]:
    """Errors that differ only in a name, or that come together, are one finding under the commonest of them."""
    forms: set[str] = set()
    reported: set[int] = set()
    for signature, sessions in sorted(sightings.items(), key=lambda item: -len(item[1])):
        form = _QUOTED.sub("", signature)
        unreported = sum(id(step) not in reported for step, _ in sessions.values())
        if unreported >= MANY_SESSIONS and form not in forms:
            forms.add(form)
            reported.update(id(step) for step, _ in sessions.values())
            yield from (_occurrence(step, signature, line) for step, line in sessions.values())


def _occurrence(step: LogStep, signature: str, line: str) -> Occurrence:
    message = shorten(safe_sentence(signature), _MAX_SIGNATURE)
    if speaks_of_credentials(message):
        message = f"{message.partition(':')[0]} about a credential"
    rule = f"Commands keep failing with “{message}”: fix its cause, or write down how to avoid it."
    # It quotes a program's output, which must not reach an instruction file unread.
    lesson = Lesson(rule, "code", gist=message, sessions_to_write=None)
    return Occurrence(Fault("error", message, line), step, _COST, lesson)
