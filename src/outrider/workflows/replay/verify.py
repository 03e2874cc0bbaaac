"""Seeing that a change's tests fail before it and pass after it."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from outrider.engine.proof.outcomes import cases_with, has_started, is_incomplete, outcome_of
from outrider.engine.redaction import redact_secrets
from outrider.engine.replay.outcomes import fixed_tests, name_some, not_passed, read_outcome
from outrider.engine.replay.records import ReplayTask
from outrider.engine.toolchain.output import headline
from outrider.engine.toolchain.runners.results import SuiteRun
from outrider.engine.toolchain.runners.suite import has_placeholder
from outrider.harness.environment import SetupFailedError
from outrider.harness.shell import CANNOT_START, Shell
from outrider.workflows.replay.environment import TaskInputs, require_room
from outrider.workflows.replay.session import TaskSession, open_session, output_of

__all__ = ["CANNOT_RUN", "FAILS_AFTER", "INSTALLED_COPY", "SETUP_FAILS", "Refusal", "verify_task"]

INSTALLED_COPY = "the tests import an installed copy of the project, or none, instead of the snapshot"
FAILS_AFTER = "the tests fail after the change"
CANNOT_RUN = "the test command cannot start"
SETUP_FAILS = "the set-up fails"
_PASSES_BEFORE = "the tests pass before the change"
_FLAKY = "the tests are flaky: a repeat gave another result"


class Refusal(NamedTuple):
    """Why a change is no task under these commands."""

    reason: str
    blames_packages: bool = False
    """Whether other packages could give another result."""


def verify_task(shell: Shell, inputs: TaskInputs, repeats: int) -> ReplayTask | Refusal:
    """Return the task with the tests that show its change."""
    try:
        with open_session(shell, inputs) as session:
            return _verify(session, replace(inputs.task, commands=inputs.commands), repeats)
    except SetupFailedError as error:
        require_room(error.output)
        return Refusal(redact_secrets(f"{SETUP_FAILS}: {headline(error.output) or error}"), blames_packages=True)


def _verify(session: TaskSession, task: ReplayTask, repeats: int) -> ReplayTask | Refusal:
    changed = session.snapshot.changed_tests()
    suite = session.suite({})
    files = suite.runnable(changed) if suite.can_narrow else []
    if not files and has_placeholder(session.command) and not suite.runner:
        return Refusal("changes no test file that the command could name")
    result = _compare(session, task, files, repeats)
    # A changed fixture or helper may serve tests that did not change.
    if isinstance(result, Refusal) and result.reason == _PASSES_BEFORE and files and len(files) < len(changed):
        widened = _compare(session, task, [], repeats)
        return widened if isinstance(widened, ReplayTask) else result
    return result


def _compare(session: TaskSession, task: ReplayTask, files: Sequence[str], repeats: int) -> ReplayTask | Refusal:
    solution = session.snapshot.solution
    after = session.test(solution, files)
    if after.problem or not has_started(after):
        return _why_real_change_fails(session, after, files)
    limit = session.limit_beside(after)
    before = session.test({}, files, limit)
    fixed = fixed_tests(before, after)
    if not fixed:
        return _why_nothing_is_fixed(session, before, after, files)
    for _ in range(repeats - 1):
        # The order is reversed, or a test that fails every other time would look like a task.
        again = session.test({}, files, limit)
        unsteady = set(not_passed(fixed, session.test(solution, files)))
        fixed = [name for name in fixed if name not in unsteady and outcome_of(after.cases[name], again) != "passed"]
        if not fixed:
            return Refusal(_FLAKY)
    before_outcome, after_outcome = read_outcome(before), read_outcome(after)
    return replace(task, test_files=list(files), must_pass=tuple(fixed), before=before_outcome, after=after_outcome)


def _why_nothing_is_fixed(session: TaskSession, before: SuiteRun, after: SuiteRun, files: Sequence[str]) -> Refusal:
    if session.ignores_snapshot(before, files):
        return Refusal(INSTALLED_COPY, blames_packages=True)
    if after.failures or is_incomplete(after):
        return _failing(after)
    # The test that shows the change may have been skipped for want of a package.
    return Refusal(_PASSES_BEFORE, blames_packages=bool(cases_with(after, "skipped")))


def _why_real_change_fails(session: TaskSession, after: SuiteRun, files: Sequence[str]) -> Refusal:
    if after.exit_code is None:
        return Refusal(f"the tests take longer than --test-timeout {session.timeout:g}")
    if after.exit_code in CANNOT_START:
        return Refusal(f"{CANNOT_RUN}: {_headline(after)}", blames_packages=True)
    if session.ignores_snapshot(after, files):
        return Refusal(INSTALLED_COPY, blames_packages=True)
    if after.exit_code == 0 and not after.failures:
        return Refusal("the changed tests are skipped here, or the command does not run them", blames_packages=True)
    return _failing(after)


def _failing(after: SuiteRun) -> Refusal:
    names = [*after.load_errors, *(case.name for case in after.failures if case.path or after.runner)]
    named = f" ({redact_secrets(name_some(names))})" if names else ""
    return Refusal(f"{FAILS_AFTER}: {_headline(after)}{named}", blames_packages=True)


def _headline(run: SuiteRun) -> str:
    first = next(iter([*run.load_errors.values(), *(case.output for case in run.failures)]), "")
    return redact_secrets(headline(first or output_of(run)) or run.problem)
