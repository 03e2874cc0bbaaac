"""Lint rules, type errors and tests that fail, and whether they are repaired."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from outrider.engine.learn.digest import line_filters
from outrider.engine.learn.faults import FORMATTING, UNFINISHED, Fault
from outrider.engine.learn.knowledge import knowledge
from outrider.engine.learn.obstacles import main_commands
from outrider.engine.learn.occurrences import MANY_SESSIONS, MIN_SESSIONS, Bundle, Lesson, Occurrence
from outrider.engine.learn.paths import is_in_checkout
from outrider.engine.learn.steps import CheckRun, LogStep
from outrider.engine.learn.wording import command_name, is_plain, safe_sentence
from outrider.engine.toolchain.roles import is_test

__all__ = ["REPAIRED", "find_repairs"]

_FAMILIES = {"lint": ("lint", "all"), "type-error": ("type", "build", "all", "test", "lint"), "test": ("test", "all")}
"""The checks that can report each kind of fault, the likeliest first."""
REPAIRED = tuple(_FAMILIES)
_MAX_COSTS = {"lint": 8, "type-error": 2, "test": 4}
"""The calls up to the next run also hold other work."""
_MAX_TESTS = 3
"""When more fail at once, the code is broken as a whole and none of them is the lesson."""
_MODES = ("--check", "--check-formatted", "--verify-no-changes", "--write", "--fix", "-w")
_UNDEFINED_NAME = {
    *("TS2305", "TS2307", "TS2339", "TS2554", "TS2724", "E0425", "E0432", "E0433", "E0599", "CS0103", "CS0246"),
    *("CS1061", "mypy attr-defined", "mypy import-not-found"),
}
_MAX_OPEN_CALLS = 200
_ORDINARY_WORDS = ("unused", "exhaustive", "exported", "indent", "quotes", "complexity", "misspell", "whitespace")
_CHECK_SETTINGS = re.compile(r"\.|eslint\.config|biome\.json|ruff\.toml|tsconfig|mypy\.ini|clippy\.toml|setup\.cfg")
_FEW_FAULTS = 3
"""More at once are one piece of old or foreign code that came under a check, rather than a habit."""
_CODE = re.compile(r"[A-Z]{1,5}\d+")
"""A rule with such a name says nothing of what it asks."""
_TYPE_ERRORS = Bundle("type errors", "Run the type check after each change: it keeps finding {} in new code.")
_FAILING_TESTS = Bundle(
    "failing tests", "Some tests fail in session after session, and are left failing: {}. Fix them, or write down why."
)


@dataclass
class _OpenFault:
    fault: Fault
    step: LogStep
    since: int
    shared_by: int
    """How many faults the same run named."""
    changes: list[LogStep] = field(default_factory=list)


def find_repairs(thread: Sequence[LogStep]) -> Iterator[Occurrence]:
    """Follow each fault from its first report to the run that no longer shows it."""
    tracker = _RepairTracker()
    for at, step in enumerate(step for step in thread if step.is_call):
        if step.changed_files:
            tracker.note_change(step)
        if step.event.kind == "shell":
            yield from tracker.note_command(step, at)
    yield from tracker.unrepaired()


class _RepairTracker:
    def __init__(self) -> None:
        self.open: dict[str, _OpenFault] = {}
        self.edited: set[str] = set()
        """The base names of files, and the names of tests."""
        self.is_writing_tests = False

    def note_change(self, step: LogStep) -> None:
        self.edited.update(map(posixpath.basename, step.event.paths), step.new_tests)
        self.is_writing_tests |= _writes_tests(step)
        for entry in self.open.values():
            entry.changes.append(step)

    def note_command(self, step: LogStep, at: int) -> Iterator[Occurrence]:
        faults = {fault.signature: fault for fault in step.faults if fault.kind in _FAMILIES}
        if self.open:
            yield from self.close(step, at, faults)
        if faults and UNFINISHED not in faults:
            self.report(step, at, faults)
        if step.outcome == "ok" and any(run.family == "test" for run in step.runs):
            self.is_writing_tests = False

    def close(self, step: LogStep, at: int, faults: dict[str, Fault]) -> Iterator[Occurrence]:
        for signature, entry in list(self.open.items()):
            if signature not in faults and _clears(step, entry):
                del self.open[signature]
                if _was_repaired(entry):
                    yield _occurrence(entry, at - entry.since, step)
            elif at - entry.since > _MAX_OPEN_CALLS:
                del self.open[signature]

    def report(self, step: LogStep, at: int, faults: dict[str, Fault]) -> None:
        failing_tests = sum(fault.kind == "test" for fault in faults.values())
        for signature, fault in faults.items():
            if not self.is_expected(fault, failing_tests) and _can_be_named(fault):
                self.open.setdefault(signature, _OpenFault(fault, step, at, len(faults)))

    def is_expected(self, fault: Fault, failing_tests: int) -> bool:
        """Return whether it is how a test fails while it, or the code for it, is being written."""
        if fault.kind == "test":
            return self.is_writing_tests or failing_tests > _MAX_TESTS or self.is_own(fault)
        awaits_code = fault.signature in _UNDEFINED_NAME and (not fault.subject or is_test(fault.subject))
        return self.is_writing_tests and awaits_code

    def is_own(self, fault: Fault) -> bool:
        return not self.edited.isdisjoint((fault.signature, posixpath.basename(fault.subject)))

    def unrepaired(self) -> Iterator[Occurrence]:
        for entry in self.open.values():
            is_test_fault, is_own = entry.fault.kind == "test", self.is_own(entry.fault)
            if is_test_fault and not is_own:
                yield _left_failing(entry)
            elif is_own and not is_test_fault:
                yield _occurrence(entry, 1, None)


def _can_be_named(fault: Fault) -> bool:
    """A test's name may be any sentence, and must neither close a code span nor hold anything private."""
    if fault.kind == "test":
        return not re.search("[`<>]", fault.signature) and safe_sentence(fault.signature) == fault.signature
    return all(map(is_plain, fault.signature.split()))


def _writes_tests(step: LogStep) -> bool:
    """Snapshots and fixtures do not count: forgetting to update them is a mistake."""
    names = map(posixpath.basename, step.event.paths)
    return bool(step.new_tests) or any(is_test(name) and not name.endswith(".snap") for name in names)


def _was_repaired(entry: _OpenFault) -> bool:
    """Return whether the code was changed to pass the check, and not the check to pass the code."""
    if entry.fault.kind == "test":
        return bool(entry.changes) and not any(map(_writes_tests, entry.changes))
    return not all(map(_only_configures, entry.changes))


def _only_configures(step: LogStep) -> bool:
    names = [posixpath.basename(path) for path in step.event.paths]
    return bool(names) and all(map(_CHECK_SETTINGS.match, names))


def _clears(step: LogStep, entry: _OpenFault) -> bool:
    """Return whether this run would have shown the fault, had it still been there."""
    if not (_could_report(step, entry.fault) or _is_rerun(step, entry)):
        return False
    if entry.fault.kind == "test" or step.outcome == "ok":
        return step.outcome == "ok"
    # Another `grep` shows other lines, so the fault's absence proves nothing.
    if line_filters(step.event.text) not in ([], line_filters(entry.step.event.text)):
        return False
    if step.outcome == "failed":
        return any(fault.kind in (entry.fault.kind, "test") for fault in step.faults)
    return step.event.outcome == "ok" and _reporter(entry.step, entry.fault) in step.runs


def _could_report(step: LogStep, fault: Fault) -> bool:
    families = {run.family for run in step.runs}
    return not families.isdisjoint(_FAMILIES[fault.kind]) or (fault.signature == FORMATTING and "format" in families)


def _is_rerun(step: LogStep, entry: _OpenFault) -> bool:
    """A build, a commit's hook or a project's script reports faults too."""
    if step.event.text == entry.step.event.text:
        return True
    if _reporter(entry.step, entry.fault):
        return False
    name = _last_name(entry.step)
    return bool(name) and name.rpartition(" ")[2] in step.event.text and name == _last_name(step)


def _last_name(step: LogStep) -> str:
    commands = main_commands(step.event.text)
    return command_name(commands[-1].argv) if commands else ""


def _reporter(step: LogStep, fault: Fault) -> CheckRun | None:
    """Return the check of a chain that most likely named the fault."""
    return next((run for family in _FAMILIES[fault.kind] for run in step.runs if run.family == family), None)


def _occurrence(entry: _OpenFault, calls: int, rerun: LogStep | None) -> Occurrence:
    check = _check_name(entry, rerun)
    cure = f"{_change(entry)}, and {check} no longer reported it" if rerun else ""
    cost = min(calls, _MAX_COSTS[entry.fault.kind]) / entry.shared_by
    return Occurrence(entry.fault, entry.step, cost, _lesson(entry, check), cure, cures_needed=MIN_SESSIONS)


def _left_failing(entry: _OpenFault) -> Occurrence:
    name = entry.fault.signature
    rule = f"`{name}` fails in session after session, and is left failing: fix it, or write down why it fails."
    lesson = Lesson(
        rule, "code", ((name,),), sessions_to_report=MANY_SESSIONS, sessions_to_write=None, bundle=_FAILING_TESTS
    )
    return Occurrence(entry.fault, entry.step, _MAX_COSTS["test"] / 2 / entry.shared_by, lesson)


def _check_name(entry: _OpenFault, rerun: LogStep | None) -> str:
    reporter = _reporter(entry.step, entry.fault) or _reporter(rerun or entry.step, entry.fault)
    if run := reporter or next(iter(entry.step.runs), None):
        return _named(run)
    return "the commit hook" if "git commit" in entry.step.event.text else "the check"


def _change(entry: _OpenFault) -> str:
    files = dict.fromkeys(path for step in entry.changes for path in step.event.paths if is_in_checkout(path))
    if files:
        return f"edited {', '.join(list(files)[:2])}"
    first = entry.changes[0].event
    return f"ran {first.text}" if first.kind == "shell" else "made an edit"


def _named(run: CheckRun) -> str:
    """Name a check, with the option that tells a formatter's check from its fix."""
    modes = [mode for mode in _MODES if mode in run.argv]
    return f"`{' '.join((command_name(run.argv), *modes))}`"


def _lesson(entry: _OpenFault, check: str) -> Lesson:
    name = entry.fault.signature
    if name == FORMATTING:
        return _formatting_lesson(entry, check)
    if entry.fault.kind == "test":
        rule = (
            f"`{name}` keeps breaking on changes elsewhere: read it before changing what it covers, and run it early."
        )
        return Lesson(rule, phrases=((name,),), sessions_to_write=None if " " in name else MANY_SESSIONS)
    if name.startswith("not a "):
        wanted = name.removeprefix("not a ")
        return Lesson(f"`{wanted}` is a type of its own: convert to it, in tests too.", phrases=((wanted,),))
    fixed_by_tool = all(step.runs for step in entry.changes)
    return _rule_lesson(entry.fault, check, is_minor=fixed_by_tool or entry.shared_by > _FEW_FAULTS)


def _formatting_lesson(entry: _OpenFault, check: str) -> Lesson:
    formatter = next((run for step in entry.changes for run in step.runs if _formats(run)), None)
    command = _named(formatter) if formatter else "the formatter"
    rule = f"Run {command} after editing and before {check}, which fails on unformatted code."
    name = command.strip("`").removeprefix("the ")
    phrases = tuple((name, cue) for cue in ("before", "after", "always"))
    return Lesson(rule, "hook", phrases, is_vague=not formatter)


def _formats(run: CheckRun) -> bool:
    fixes = run.family == "lint" and any(word.endswith(("fix", "--write")) for word in run.argv)
    return fixes or run.family == "format"


def _rule_lesson(fault: Fault, check: str, *, is_minor: bool) -> Lesson:
    """Give the advice for a lint rule or a type error. Without any, only a telling name makes a rule.

    A fault `is_minor` if a tool fixed it, or if it came among many.
    """
    name, known = fault.signature, knowledge()
    word = name.split()[-1] if fault.kind == "lint" else name.removeprefix("mypy ")
    phrases = _phrases(word)
    if advice := known.advice.get(name) or known.advice.get(name.split()[0]):
        return Lesson(f"{advice} ({name}, reported by {check}).", phrases=phrases, gist=advice, min_overlap=1)
    if fault.kind == "lint" and not _CODE.fullmatch(word):
        rule = f"Write code that passes the lint rule `{name}`, which {check} keeps reporting."
        return Lesson(rule, phrases=phrases, sessions_to_write=None if is_minor else 1, is_vague=is_minor)
    rule = f"Run {check} after each change: it keeps finding `{name}` in new code."
    if advice := known.general_advice.get(name):
        rule = f"{advice} ({name}, reported by {check})."
    return Lesson(
        rule,
        "hook",
        phrases,
        sessions_to_write=None,
        is_vague=True,
        bundle=_TYPE_ERRORS if fault.kind == "type-error" else None,
    )


def _phrases(rule_name: str) -> tuple[tuple[str, ...], ...]:
    """A name such as `unused` is also an ordinary word, so it counts only in a passage about linting."""
    if rule_name in _ORDINARY_WORDS:
        return tuple((rule_name, cue) for cue in ("lint", "linter", "nolint"))
    return ((rule_name,),)
