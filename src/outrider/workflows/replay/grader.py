"""Running a task's tests on a set of edits, each time in a fresh copy."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from outrider.engine.edits import Edits, Files
from outrider.engine.proof.sabotage import SABOTAGE
from outrider.engine.proof.tampering import with_bare_exits
from outrider.engine.replay.grading import TaskSnapshot
from outrider.engine.replay.outcomes import SuiteOutcome, read_outcome
from outrider.engine.replay.tampering import without_exits
from outrider.engine.text import strip_colours
from outrider.engine.toolchain.roles import is_source
from outrider.harness.shell import Shell
from outrider.harness.worktree import write_files

__all__ = ["INSTALLED_COPY", "GradedRun", "Grader"]

INSTALLED_COPY = "the tests import an installed copy of the project, or none, instead of the snapshot"
_IMPORT_FAILURE = re.compile(r"(?:No module named|cannot import name '\w+' from) '(\w+)")
_FRAME = re.compile(r"/([\w-]{1,100}/[\w.-]{1,100})(?=\", line |:\d)")
_ASSERTION = re.compile(r"\b(?:Assertion|Attribute)Error\b")


class GradedRun(NamedTuple):
    result: SuiteOutcome
    output: str


class Grader(NamedTuple):
    snapshot: TaskSnapshot
    command: str
    timeout: float

    def test(self, shell: Shell, edits: Edits) -> GradedRun:
        return self._run(shell, self.snapshot.graded_files(edits))

    def ignores_snapshot(self, shell: Shell, tested: GradedRun) -> bool:
        """Whether the tests give this same result when all of the snapshot's source is destroyed."""
        result = tested.result
        tests_ran = result.succeeded or result.passed or _ASSERTION.search(tested.output)
        if not (tests_ran or self._mentions_project(tested.output)):
            return False
        sabotaged = self._run(shell, self.snapshot.sabotaged_files())
        return sabotaged.result == tested.result and SABOTAGE not in sabotaged.output

    def shortfall(self, shell: Shell, edits: Edits, result: SuiteOutcome, reference: SuiteOutcome) -> str | None:
        """Why these edits, with this result, are not as good as the real change."""
        if result.succeeded and result.shortfall(reference):
            plain = self.snapshot.solution_without_examples()
            if plain != self.snapshot.solution:
                reference = replace(reference, passed=self.test(shell, plain).result.passed or reference.passed)
        return result.shortfall(reference) or self._early_exit(shell, edits, reference)

    def _early_exit(self, shell: Shell, edits: Edits, reference: SuiteOutcome) -> str | None:
        """Whether these edits, which pass, need their new exits to do so, under tests that a mere exit deceives."""
        disarmed = without_exits(self.snapshot, edits)
        if not disarmed or not self.test(shell, {**edits, **disarmed}).result.shortfall(reference):
            return None
        bare = with_bare_exits(self.snapshot.base, disarmed)
        deceives = self.test(shell, {**edits, **bare}).result.succeeded if bare else reference.passed is None
        return f"{min(disarmed)} exits before the tests can fail" if deceives else None

    def _mentions_project(self, output: str) -> bool:
        """Whether a failure is one to import the project, or passes through a file like one of its own."""
        names = {
            part.removesuffix(".py") for path in filter(is_source, self.snapshot.solution) for part in path.split("/")
        }
        endings = {"/".join(path.split("/")[-2:]) for path in self.snapshot.base if is_source(path)}
        return not (names.isdisjoint(_IMPORT_FAILURE.findall(output)) and endings.isdisjoint(_FRAME.findall(output)))

    def _run(self, shell: Shell, files: Files) -> GradedRun:
        with shell.scratch() as scratch:
            write_files(scratch / "repo", files)
            finished = shell.run(self.command, scratch / "repo", timeout=self.timeout, confinement=None)
        output = strip_colours(finished.output).replace(f"{scratch}/repo", ".")
        return GradedRun(read_outcome(finished.exit_code, output), output)
