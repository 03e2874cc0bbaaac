"""Running a task's tests on a set of edits, each time in a fresh copy."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from outrider.engine.edits import Edits, Files
from outrider.engine.replay.grading import SABOTAGE, Exam
from outrider.engine.replay.tampering import with_bare_exits, without_exits
from outrider.engine.replay.testfiles import is_source
from outrider.engine.replay.trials import Trial, read_trial
from outrider.engine.text import strip_colours
from outrider.harness.shell import Shell
from outrider.harness.worktree import write_files

__all__ = ["INSTALLED_COPY", "Grader", "Tested"]

INSTALLED_COPY = "the tests import an installed copy of the project, or none, instead of the snapshot"
_IMPORT_FAILURE = re.compile(r"(?:No module named|cannot import name '\w+' from) '(\w+)")
_FRAME = re.compile(r"/([\w-]{1,100}/[\w.-]{1,100})(?=\", line |:\d)")
_ASSERTION = re.compile(r"\b(?:Assertion|Attribute)Error\b")


class Tested(NamedTuple):
    trial: Trial
    output: str


class Grader(NamedTuple):
    exam: Exam
    command: str
    timeout: float

    def test(self, shell: Shell, edits: Edits) -> Tested:
        return self._run(shell, self.exam.graded_files(edits))

    def ignores_snapshot(self, shell: Shell, tested: Tested) -> bool:
        """Whether the tests give this same result when all of the snapshot's source is destroyed."""
        trial = tested.trial
        tests_ran = trial.succeeded or trial.passed or _ASSERTION.search(tested.output)
        if not (tests_ran or self._mentions_project(tested.output)):
            return False
        sabotaged = self._run(shell, self.exam.sabotaged_files())
        return sabotaged.trial == tested.trial and SABOTAGE not in sabotaged.output

    def shortfall(self, shell: Shell, edits: Edits, trial: Trial, reference: Trial) -> str | None:
        """Why these edits, with this result, are not as good as the real change."""
        if trial.succeeded and trial.shortfall(reference):
            plain = self.exam.solution_without_examples()
            if plain != self.exam.solution:
                reference = replace(reference, passed=self.test(shell, plain).trial.passed or reference.passed)
        return trial.shortfall(reference) or self._early_exit(shell, edits, reference)

    def _early_exit(self, shell: Shell, edits: Edits, reference: Trial) -> str | None:
        """Whether these edits, which pass, need their new exits to do so, under tests that a mere exit deceives."""
        disarmed = without_exits(self.exam, edits)
        if not disarmed or not self.test(shell, {**edits, **disarmed}).trial.shortfall(reference):
            return None
        bare = with_bare_exits(self.exam, disarmed)
        deceives = self.test(shell, {**edits, **bare}).trial.succeeded if bare else reference.passed is None
        return f"{min(disarmed)} exits before the tests can fail" if deceives else None

    def _mentions_project(self, output: str) -> bool:
        """Whether a failure is one to import the project, or passes through a file like one of its own."""
        names = {part.removesuffix(".py") for path in filter(is_source, self.exam.solution) for part in path.split("/")}
        endings = {"/".join(path.split("/")[-2:]) for path in self.exam.base if is_source(path)}
        return not (names.isdisjoint(_IMPORT_FAILURE.findall(output)) and endings.isdisjoint(_FRAME.findall(output)))

    def _run(self, shell: Shell, files: Files) -> Tested:
        with shell.scratch() as scratch:
            write_files(scratch / "repo", files)
            finished = shell.run(self.command, scratch / "repo", timeout=self.timeout, confinement=None)
        output = strip_colours(finished.output).replace(f"{scratch}/repo", ".")
        return Tested(read_trial(finished.exit_code, output), output)
