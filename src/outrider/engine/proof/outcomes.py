"""Comparing the results of test runs, by the name of each test."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec.structs import replace

from outrider.engine.check.proof import FailedTest
from outrider.engine.redaction import redact
from outrider.engine.toolchain.output import count_results
from outrider.engine.toolchain.roles import describe_file
from outrider.engine.toolchain.runners.results import CaseResult, SuiteRun
from outrider.engine.toolchain.tree import is_inside

__all__ = [
    "Outcome",
    "cases_with",
    "describe_failure",
    "has_started",
    "is_incomplete",
    "is_worse",
    "load_error_of",
    "merge_runs",
    "name_in_file",
    "outcome_of",
    "output_tail",
    "why_nothing_passed",
    "with_one_case",
]

Outcome = Literal["passed", "failed", "skipped", "unloaded", "absent"]
"""A test is `unloaded` if its file did not import or compile, or the run ended before it. Otherwise it is `absent`."""

_COMMAND_NOT_RUNNABLE = (126, 127)
_MOST_OUTPUT_LINES = 30
_MOST_OUTPUT_CHARACTERS = 2500
_BLANK_LINES = re.compile(r"\n\s*\n")
# A line of a JavaScript or Java stack that lies in a package, the runtime or the test runner.
_LIBRARY_FRAME = re.compile(
    r"^[ \t]+at (?:.*(?:node_modules/|[ (]node:)|node:|(?:java\.base/|jdk\.|org\.(?:junit|gradle|apache\.maven)\.)).*",
    re.MULTILINE,
)


def with_one_case(run: SuiteRun, path: str = "") -> SuiteRun:
    """Give a run that has only an exit code one test, which is named for the file that it ran or for its command."""
    if run.runner or run.problem:
        return run
    if run.exit_code in _COMMAND_NOT_RUNNABLE:
        return replace(run, problem=f"the command could not be started (exit code {run.exit_code})")
    # A wrapper may lose the exit code of the runner inside it.
    if run.exit_code == 0 and not count_results(run.output).failed:
        case = CaseResult(path or run.command, "passed", path=path)
    else:
        case = CaseResult(path or run.command, "failed", path=path, output=run.output)
    return replace(run, cases={case.name: case})


def merge_runs(runs: Sequence[SuiteRun]) -> SuiteRun:
    """Return runs of different files as if they had been one. A test that failed in any has failed."""
    cases: dict[str, CaseResult] = {}
    load_errors: dict[str, str] = {}
    for run in runs:
        cases.update(run.cases)
        load_errors.update(run.load_errors)
    for run in runs:
        cases.update({case.name: case for case in run.failures})
    worst = next((run for run in runs if run.problem), runs[-1])
    return replace(worst, cases=cases, load_errors=load_errors, seconds=sum(run.seconds for run in runs))


def has_started(run: SuiteRun) -> bool:
    """Return whether the run shows that the tests work here: one of them passed."""
    return any(case.status == "passed" for case in run.cases.values())


def is_incomplete(run: SuiteRun) -> bool:
    return bool(run.problem or run.load_errors)


def cases_with(run: SuiteRun, *statuses: str) -> list[CaseResult]:
    return [case for case in run.cases.values() if case.status in statuses]


def outcome_of(case: CaseResult, run: SuiteRun) -> Outcome:
    """Return what became, in this run, of a test that is known from another."""
    if case.name in run.cases:
        return run.cases[case.name].status
    if case.path in run.cases:
        return run.cases[case.path].status  # A file that skips itself whole is reported as one test.
    if run.problem or load_error_of(case, run) is not None:
        return "unloaded"
    return "absent"


def name_in_file(case: CaseResult) -> str:
    """Return the part of a test's name that stays the same when its file is moved or renamed."""
    if not case.path:
        return case.name
    module = posixpath.splitext(posixpath.basename(case.path))[0]
    return case.name.split(case.path if case.path in case.name else f"{module}.", 1)[-1]


def is_worse(run: SuiteRun, reference: SuiteRun) -> bool:
    """Return whether something fails in a run that worked in the reference."""
    if run.problem or run.load_errors.keys() - reference.load_errors.keys():
        return True
    return any(outcome_of(case, reference) == "passed" for case in run.failures)


def why_nothing_passed(run: SuiteRun) -> tuple[str, str]:
    """Return the reason, and the output that shows it, for a run that fares no better without the patch."""
    outputs = [*run.load_errors.values(), *(case.output for case in run.failures), run.output]
    if run.problem:
        reason = f"{run.problem}, with or without the patch"
    elif run.cases or run.load_errors:
        reason = "no test passes, with or without the patch"
    else:
        reason = f"`{run.command}` finds no test"
    return reason, output_tail(outputs[0])


def load_error_of(case: CaseResult, run: SuiteRun) -> str | None:
    """Return the error that kept a test's file or package from loading."""
    for unit, error in run.load_errors.items():
        if _belongs_to(case, unit):
            return error
    return None


def describe_failure(case: CaseResult, run: SuiteRun, detail: str) -> FailedTest:
    """Return a test with what it printed in a run, or with what kept it from running there."""
    failed = run.cases.get(case.name)
    if failed is not None:
        return FailedTest(case.name, detail, failed.path, failed.line or 0, output_tail(failed.output))
    output = load_error_of(case, run) or run.output
    return FailedTest(case.name, detail, case.path, case.line or 0, output_tail(output))


def output_tail(output: str) -> str:
    """Return the end of a command's output, which is where it says what went wrong."""
    # Redacting comes before the last cut, since half a token is not recognised.
    text = redact(output[-10 * _MOST_OUTPUT_CHARACTERS :].strip())
    text = _LIBRARY_FRAME.sub("", text).strip()
    lines = _BLANK_LINES.sub("\n", text).split("\n")
    return "\n".join(_first_and_last(lines))[-_MOST_OUTPUT_CHARACTERS:]


def _first_and_last(lines: list[str]) -> Iterable[str]:
    """Some runners put the cause first and a long stack after it."""
    if len(lines) <= _MOST_OUTPUT_LINES:
        return lines
    first = _MOST_OUTPUT_LINES // 3
    return [*lines[:first], "…", *lines[first - _MOST_OUTPUT_LINES :]]


def _belongs_to(case: CaseResult, unit: str) -> bool:
    """Return whether a test is in a file, a folder or a package, or depends on a helper that failed to load."""
    if not case.path or case.path == unit or case.name.startswith(unit) or is_inside(case.path, unit.strip(".")):
        return True
    folder, _, name = unit.rpartition("/")
    if name == "conftest.py":
        return is_inside(case.path, folder)
    # A compiler names the source file that it rejects, and then no test of that build runs.
    return not describe_file(unit).is_test
