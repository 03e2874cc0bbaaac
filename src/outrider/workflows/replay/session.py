"""Running a task's tests on any version of its files, in a workspace that no agent has touched."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from msgspec.structs import replace

from outrider.engine.edits import Edits, Files, edits_between
from outrider.engine.proof.outcomes import has_started
from outrider.engine.proof.sabotage import SABOTAGE
from outrider.engine.proof.variants import Variants
from outrider.engine.replay.grading import TaskSnapshot
from outrider.engine.replay.outcomes import read_outcome
from outrider.engine.toolchain.roles import is_source
from outrider.engine.toolchain.runners.results import SuiteRun
from outrider.engine.toolchain.runners.suite import SuiteCommand
from outrider.harness.environment import prepare_environment
from outrider.harness.shell import Shell
from outrider.harness.worktree import remove_path
from outrider.sources.progress import no_progress
from outrider.workflows.proof.session import ProofSession
from outrider.workflows.replay.environment import TaskInputs, open_request, require_room

__all__ = ["TaskSession", "open_session", "output_of"]

_WHOLE_COMMAND = "the test command"
_IMPORT_FAILURE = re.compile(r"(?:No module named|cannot import name '\w+' from) '(\w+)")
_FRAME = re.compile(r"/([\w-]{1,100}/[\w.-]{1,100})(?=\", line |:\d)")
_ASSERTION = re.compile(r"\b(?:Assertion|Attribute)Error\b")


@dataclass(kw_only=True)
class TaskSession(ProofSession):
    """A proof's session whose base is the real change, so that what a patch breaks is what the real change passes."""

    snapshot: TaskSnapshot

    def test(self, edits: Edits, files: Sequence[str], timeout: float | None = None) -> SuiteRun:
        """Run these test files, or all if there are none, on the snapshot with an agent's edits."""
        return self.test_files(self.snapshot.graded_files(edits), files, timeout)

    def test_files(self, tree: Files, files: Sequence[str], timeout: float | None = None) -> SuiteRun:
        edits = edits_between(self.snapshot.reference, tree)
        return self.run("Running the tests", edits, files=files or None, timeout=timeout)

    def run(
        self,
        activity: str,
        edits: Edits,
        *,
        files: Sequence[str] | None = None,
        names: Sequence[str] | None = None,
        timeout: float | None = None,
    ) -> SuiteRun:
        run = _named(super().run(activity, edits, files=files, names=names, timeout=timeout))
        if not run.passed:
            require_room(output_of(run))
        return run

    def _runs_files_apart(self, suite: SuiteCommand) -> bool:
        """A runner that names no tests, such as tape, can still be graded by file."""
        return not suite.runner and suite.can_narrow

    def ignores_snapshot(self, run: SuiteRun, files: Sequence[str]) -> bool:
        """Return whether the tests give this same result when all of the snapshot's source is destroyed."""
        output = output_of(run)
        if not (has_started(run) or _ASSERTION.search(output) or self._mentions_project(output)):
            return False
        sabotaged = self.test_files(self.snapshot.sabotaged_files(), files)
        return read_outcome(sabotaged) == read_outcome(run) and SABOTAGE not in output_of(sabotaged)

    def _mentions_project(self, output: str) -> bool:
        """Return whether a failure is one to import the project, or passes through a file like one of its own."""
        sources = filter(is_source, self.snapshot.solution)
        names = {part.removesuffix(".py") for path in sources for part in path.split("/")}
        endings = {"/".join(path.split("/")[-2:]) for path in self.snapshot.base if is_source(path)}
        return not (names.isdisjoint(_IMPORT_FAILURE.findall(output)) and endings.isdisjoint(_FRAME.findall(output)))


@contextmanager
def open_session(shell: Shell, inputs: TaskInputs) -> Iterator[TaskSession]:
    """Raises `SetupFailedError`."""
    snapshot, commands = inputs.snapshot, inputs.commands
    assert commands is not None
    with shell.scratch() as scratch, open_request(shell, inputs, snapshot.reference, snapshot.solution) as request:
        environment = prepare_environment(shell, scratch / "tests", request, no_progress, set_up=False)
        # Its one commit is the real change, which the code under test could otherwise load.
        remove_path(environment.workspace.path, ".git")
        variants = Variants(snapshot.reference, {})
        yield TaskSession(
            environment, commands.test, variants, request.timeout, no_progress, request.setup, snapshot=snapshot
        )


def output_of(run: SuiteRun) -> str:
    """Return what a run says of its failures, and then all that it printed."""
    reasons = [*run.load_errors.values(), *(case.output for case in run.failures if case.output != run.output)]
    return "\n".join([*reasons, run.output])


def _named(run: SuiteRun) -> SuiteRun:
    """Rename a test that is named for its command, which may hold a credential."""
    case = run.cases.get(run.command)
    return replace(run, cases={_WHOLE_COMMAND: replace(case, name=_WHOLE_COMMAND)}) if case else run
