"""Lint rules, type errors and tests that fail and are repaired."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from outrider.engine.learn.incidents import Incident, Lesson
from outrider.engine.learn.knowledge import knowledge
from outrider.engine.learn.obstacles import principals
from outrider.engine.learn.output import FORMATTING, UNFINISHED, Fault
from outrider.engine.learn.steps import Run, Step, is_inside
from outrider.engine.learn.wording import command_name, is_plain
from outrider.engine.toolchain.roles import is_test

__all__ = ["repairs"]

_FAMILIES = {"lint": ("lint", "all"), "type-error": ("type", "build", "all", "test", "lint"), "test": ("test", "all")}
_MAX_COSTS = {"lint": 8, "type-error": 2, "test": 4}
"""The calls up to the next run also hold other work."""
_MAX_TESTS = 3
"""When more fail at once, the code is broken as a whole and none of them is the lesson."""
_MODES = ("--check", "--check-formatted", "--verify-no-changes", "--write", "--fix", "-w")
_NOT_YET = {
    *("TS2305", "TS2307", "TS2339", "TS2554", "TS2724", "E0425", "E0432", "E0433", "E0599", "CS0103", "CS0246"),
    *("CS1061", "mypy attr-defined", "mypy import-not-found"),
}
_MAX_OPEN_CALLS = 200


@dataclass
class _Open:
    fault: Fault
    step: Step
    since: int
    shared_by: int
    """How many faults the same run named."""
    changes: list[Step] = field(default_factory=list)


def repairs(thread: Sequence[Step]) -> Iterator[Incident]:
    """Each fault from its first report to the run that no longer shows it."""
    pending: dict[str, _Open] = {}
    edited: set[str] = set()
    """The base names of files, and the names of tests."""
    is_writing_tests = False
    calls = [step for step in thread if step.is_call]
    for at, step in enumerate(calls):
        if step.changed_files:
            edited.update(map(posixpath.basename, step.event.paths), step.defines)
            is_writing_tests |= _writes_tests(step)
            for entry in pending.values():
                entry.changes.append(step)
        if step.event.kind != "shell":
            continue
        faults = {fault.signature: fault for fault in step.faults if fault.kind in _FAMILIES}
        for signature, entry in list(pending.items()):
            if signature not in faults and _clears(step, entry):
                del pending[signature]
                if entry.changes and not (entry.fault.kind == "test" and any(map(_writes_tests, entry.changes))):
                    yield _incident(entry, at - entry.since, step)
            elif at - entry.since > _MAX_OPEN_CALLS:
                del pending[signature]
        is_test_work = is_writing_tests or sum(fault.kind == "test" for fault in faults.values()) > _MAX_TESTS
        for signature, fault in faults.items() if UNFINISHED not in faults else ():
            is_own = not edited.isdisjoint((signature, posixpath.basename(fault.subject)))
            is_red = (is_test_work or is_own) if fault.kind == "test" else is_writing_tests and _awaits_code(fault)
            if not is_red and all(map(is_plain, signature.split())):
                pending.setdefault(signature, _Open(fault, step, at, len(faults)))
        is_writing_tests &= not (step.outcome == "ok" and any(run.family == "test" for run in step.runs))
    for entry in pending.values():
        if entry.fault.kind != "test" and posixpath.basename(entry.fault.subject) in edited:
            yield _incident(entry, 1, None)


def _writes_tests(step: Step) -> bool:
    """Snapshots and fixtures do not count: forgetting to update them is a mistake."""
    names = map(posixpath.basename, step.event.paths)
    return bool(step.defines) or any(is_test(name) and not name.endswith(".snap") for name in names)


def _awaits_code(fault: Fault) -> bool:
    """Whether this is how a new test fails before its code is written."""
    return fault.signature in _NOT_YET and (not fault.subject or is_test(fault.subject))


def _clears(step: Step, entry: _Open) -> bool:
    """Whether this run would have shown the fault, had it still been there."""
    families = _FAMILIES[entry.fault.kind] + ("format",) * (entry.fault.signature == FORMATTING)
    if not (any(run.family in families for run in step.runs) or _is_rerun(step, entry)):
        return False
    if entry.fault.kind == "test" or step.outcome == "ok":
        return step.outcome == "ok"
    if step.outcome == "failed":
        return any(fault.kind in (entry.fault.kind, "test") for fault in step.faults)
    return step.event.outcome == "ok" and _reporter(entry.step, entry.fault) in step.runs


def _is_rerun(step: Step, entry: _Open) -> bool:
    """A build, a commit's hook or a project's script reports faults too."""
    if step.event.text == entry.step.event.text:
        return True
    if any(run.family in _FAMILIES[entry.fault.kind] for run in entry.step.runs):
        return False
    name = _last_name(entry.step)
    return bool(name) and name.rpartition(" ")[2] in step.event.text and name == _last_name(step)


def _last_name(step: Step) -> str:
    return "".join(command_name(command.argv) for command in principals(step.event.text)[-1:])


def _reporter(step: Step, fault: Fault) -> Run | None:
    """The check of a chain that most likely named the fault."""
    return next((run for family in _FAMILIES[fault.kind] for run in step.runs if run.family == family), None)


def _incident(entry: _Open, calls: int, rerun: Step | None) -> Incident:
    reporter = _reporter(entry.step, entry.fault) or (rerun and _reporter(rerun, entry.fault))
    reporter = reporter or next(iter(entry.step.runs), None)
    check = (
        _named(reporter) if reporter else "the commit hook" if "git commit" in entry.step.event.text else "the check"
    )
    fixers = [run for step in entry.changes for run in step.runs if run.family == "format" or _fixes(run)]
    formatter = next(iter(fixers), None)
    files = list(dict.fromkeys(path for step in entry.changes for path in step.event.paths if is_inside(path)))
    worked = ""
    if rerun:
        change = f"edited {', '.join(files[:2])}" if files else f"ran {entry.changes[0].event.text}"
        worked = f"{change}, and {check} no longer reported it"
    cost = min(calls, _MAX_COSTS[entry.fault.kind]) / entry.shared_by
    return Incident(entry.fault, entry.step, cost, _lesson(entry.fault, check, formatter), worked)


def _fixes(run: Run) -> bool:
    return run.family == "lint" and any(word.endswith(("fix", "--write")) for word in run.argv)


def _named(run: Run) -> str:
    """With the option that tells a formatter's check from its fix."""
    return f"`{' '.join((command_name(run.argv), *(mode for mode in _MODES if mode in run.argv)))}`"


def _lesson(fault: Fault, check: str, formatter: Run | None) -> Lesson:
    name, advice = fault.signature, knowledge().advice
    if name == FORMATTING:
        command = _named(formatter) if formatter else "the formatter"
        rule = f"Run {command} after editing and before {check}, which fails on unformatted code."
        return Lesson(rule, "hook", (command.strip("`").removeprefix("the "), "before"), is_vague=not formatter)
    if fault.kind == "test":
        rule = (
            f"`{name}` keeps breaking on changes elsewhere: read it before changing what it covers, and run it early."
        )
        return Lesson(rule, terms=(name,))
    if name.startswith("not a "):
        wanted = name.removeprefix("not a ")
        return Lesson(f"`{wanted}` is a type of its own: convert to it, in tests too.", terms=(wanted,))
    terms = (name.split()[-1] if fault.kind == "lint" else name.removeprefix("mypy "),)
    if known := advice.get(name) or advice.get(name.split()[0]):
        return Lesson(f"{known} ({name}, reported by {check}).", terms=terms)
    return Lesson(f"New code keeps failing `{name}`: follow that rule, and run {check} after each change.", terms=terms)
