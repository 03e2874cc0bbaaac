"""Running a task's tests on a set of edits, each time in a fresh copy."""

import re
from typing import NamedTuple

from outrider.engine.replay.files import Edits, Files
from outrider.engine.replay.grading import SABOTAGE, Exam
from outrider.engine.replay.testfiles import is_source
from outrider.engine.replay.trials import Trial, plain_output, read_trial
from outrider.sources.git import detached_environment
from outrider.sources.replay.shells import Shell
from outrider.sources.replay.snapshots import write_files

__all__ = ["INSTALLED_COPY", "Grader", "Tested"]

INSTALLED_COPY = "the tests import an installed copy of the project, or none, instead of the snapshot"
_IMPORT_FAILURE = re.compile(r"(?:No module named|cannot import name '\w+' from) '(\w+)")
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
        if not (tests_ran or self._cannot_import_project(tested.output)):
            return False
        sabotaged = self._run(shell, self.exam.sabotaged_files())
        return sabotaged.trial == tested.trial and SABOTAGE not in sabotaged.output

    def _cannot_import_project(self, output: str) -> bool:
        names = {part.removesuffix(".py") for path in filter(is_source, self.exam.solution) for part in path.split("/")}
        return not names.isdisjoint(_IMPORT_FAILURE.findall(output))

    def _run(self, shell: Shell, files: Files) -> Tested:
        with shell.scratch() as scratch:
            write_files(scratch / "repo", files)
            (scratch / "tmp").mkdir()  # runners cache compiled tests there, where a later agent could find them
            environment = detached_environment() | {"TMPDIR": str(scratch / "tmp")}
            finished = shell.run(self.command, scratch / "repo", environment, self.timeout)
        output = plain_output(finished.output).replace(f"{scratch}/repo", ".")
        return Tested(read_trial(finished.exit_code, output), output)
