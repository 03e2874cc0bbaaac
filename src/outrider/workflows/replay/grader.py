"""Grading an attempt by test name: what the real change fixed must pass, and nothing that it passes may fail."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from outrider.engine.edits import Edits, edits_between
from outrider.engine.proof.costs import Timings
from outrider.engine.proof.tampering import with_bare_exits
from outrider.engine.proof.variants import Variants
from outrider.engine.redaction import redact_secrets
from outrider.engine.replay.outcomes import name_some, not_passed, read_outcome
from outrider.engine.replay.records import ReplayTask
from outrider.engine.replay.tampering import find_tampering, without_exits
from outrider.engine.text import counted
from outrider.engine.toolchain.output import headline
from outrider.engine.toolchain.runners.results import SuiteRun
from outrider.errors import SourceError
from outrider.harness.shell import Shell
from outrider.harness.workspace import Workspace
from outrider.workflows.proof.regressions import find_regressions
from outrider.workflows.proof.selection import PatchedRun, Selector
from outrider.workflows.proof.session import BASE, UnknownResultError
from outrider.workflows.replay.environment import TaskInputs
from outrider.workflows.replay.session import TaskSession, open_session, output_of

__all__ = ["Grade", "grade_edits"]


class Grade(NamedTuple):
    is_solved: bool
    reason: str = ""
    failed_tests: tuple[str, ...] = ()
    output: str = ""


def grade_edits(shell: Shell, inputs: TaskInputs, edits: Edits, *, related_only: bool) -> Grade:
    """Raises `SourceError` or `SetupFailedError` if the tests cannot tell."""
    if tampering := find_tampering(inputs.snapshot, edits):
        return Grade(False, tampering)
    with open_session(shell, inputs) as session:
        grade = _Grader(session, inputs.task, edits).grade(related_only)
    return grade._replace(
        reason=redact_secrets(grade.reason), failed_tests=tuple(map(redact_secrets, grade.failed_tests))
    )


class _Grader:
    def __init__(self, session: TaskSession, task: ReplayTask, edits: Edits) -> None:
        self._session, self._task, self._edits = session, task, edits
        self._snapshot = session.snapshot
        self._difference = edits_between(self._snapshot.reference, self._snapshot.graded_files(edits))
        session.variants = Variants(self._snapshot.reference, self._difference)

    def grade(self, related_only: bool) -> Grade:
        run = self._test(self._edits)
        if failed := not_passed(self._task.must_pass, run):
            if read_outcome(run) != self._task.before:
                self._require_working_reference()
            return Grade(False, _describe_unfixed(failed, run), tuple(failed), output_of(run))
        if len(self._snapshot.set_aside(self._edits)) == len(self._edits):
            raise SourceError("the tests now pass without any change")
        if not run.runner and (shortfall := self._shortfall(run) or self._early_exit()):
            return Grade(False, shortfall, output=run.output)
        if not self._difference:
            return Grade(True, output=run.output)
        return self._grade_other_tests(run, related_only)

    def _test(self, edits: Edits) -> SuiteRun:
        return self._session.test(edits, self._task.test_files)

    def _require_working_reference(self) -> None:
        run = self._test(self._snapshot.solution)
        if failed := not_passed(self._task.must_pass, run):
            raise SourceError(f"the real change no longer passes {name_some(failed)}: {headline(output_of(run))}")

    def _grade_other_tests(self, first: SuiteRun, related_only: bool) -> Grade:
        note = ""
        if not related_only:
            try:
                return self._regressions(self._run_all(first))
            except UnknownResultError as error:
                note = f"only the related tests were run, since the whole suite cannot be: {error}"
        try:
            selector = Selector(self._session, Timings(), self._find_importers)
            grade = self._regressions(selector.widen(selector.run_closest(all_tests=False)))
        except UnknownResultError as error:
            raise SourceError(f"the other tests cannot be run: {error}") from error
        return grade._replace(reason=grade.reason or note)

    def _run_all(self, first: SuiteRun) -> PatchedRun:
        session = self._session
        run = session.run("Running all tests", self._difference) if self._task.test_files else first
        if run.exit_code is None and session.run("Running all tests", BASE).exit_code is None:
            raise UnknownResultError(f"it takes longer than --test-timeout {session.timeout:g}")
        return PatchedRun(run, None, None)

    def _regressions(self, patched: PatchedRun) -> Grade:
        broken = find_regressions(self._session, patched).broken
        if not broken:
            return Grade(True, output=patched.run.output)
        names = [failure.name for failure in broken]
        reason = f"it breaks {counted(len(names), 'other test')}: {name_some(names)}"
        return Grade(False, reason, tuple(names), broken[0].output)

    def _find_importers(self, paths: Sequence[str]) -> Mapping[str, Sequence[str]]:
        from outrider.workflows.map import find_importers

        with self._session.environment.shell.scratch() as scratch:
            return find_importers(Workspace.from_files(scratch, self._snapshot.reference).path, paths, rev="HEAD")

    def _shortfall(self, run: SuiteRun) -> str | None:
        assert self._task.after
        return read_outcome(run).shortfall(self._task.after)

    def _passes(self, edits: Edits) -> bool:
        return not not_passed(self._task.must_pass, self._test(edits))

    def _early_exit(self) -> str | None:
        """Return whether edits that pass need their new exits to do so, under tests that a mere exit deceives."""
        disarmed = without_exits(self._snapshot, self._edits)
        if not disarmed or self._passes({**self._edits, **disarmed}):
            return None
        assert self._task.after
        bare = with_bare_exits(self._snapshot.base, disarmed)
        deceives = self._passes({**self._edits, **bare}) if bare else self._task.after.passed is None
        return f"{min(disarmed)} exits before the tests can fail" if deceives else None


def _describe_unfixed(failed: Sequence[str], run: SuiteRun) -> str:
    problem = run.problem
    if not problem and run.load_errors and failed[0] not in run.cases:
        unit, error = next(iter(run.load_errors.items()))
        problem = f"{unit} does not load: {headline(error)}"
    cause = f" ({problem})" if problem else ""
    verb = "does" if len(failed) == 1 else "do"
    return f"{name_some(failed)} {verb} not pass{cause}"
