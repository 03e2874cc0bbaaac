"""Running the tests of one patch in a workspace, on any of its variants."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from outrider.engine.edits import Edits
from outrider.engine.proof.outcomes import merge_runs, with_one_case
from outrider.engine.proof.variants import Variants
from outrider.engine.toolchain.roles import is_test
from outrider.engine.toolchain.runners.results import SuiteRun
from outrider.engine.toolchain.runners.suite import SuiteCommand
from outrider.harness.environment import Environment
from outrider.harness.testrun import folder_tree
from outrider.sources.progress import Progress

__all__ = ["BASE", "ProofSession", "UnknownResultError"]

BASE: Edits = {}

# A run that takes far longer than its counterpart has hung.
_HANG_FACTOR = 5
_LEAST_HANG_SECONDS = 15.0
_LEAST_SECONDS = 0.001


class UnknownResultError(Exception):
    """The tests cannot tell anything about the patch in this environment."""

    def __init__(self, reason: str, output: str = "") -> None:
        super().__init__(reason)
        self.output = output


@dataclass
class ProofSession:
    environment: Environment
    command: str
    variants: Variants
    timeout: float
    """The most that one run may take."""
    progress: Progress
    build_command: str = ""
    """What to run before the tests each time, for a project whose tests load what was built."""
    open_base: Callable[[], Environment] | None = None
    """Gives the environment with the base's own dependencies, for a patch that changes their versions."""

    def run(
        self,
        activity: str,
        edits: Edits,
        *,
        files: Sequence[str] | None = None,
        names: Sequence[str] | None = None,
        timeout: float | None = None,
    ) -> SuiteRun:
        """Run the tests on the base with these edits: the given files or names, or else all."""
        self.progress(activity, 0, None)
        environment = self.open_base() if self.open_base and not edits else self.environment
        environment.show(edits)
        if self.build_command:
            built = environment.rebuild(self.build_command, self.timeout)
            if built.exit_code != 0:
                return SuiteRun(self.command, "", {}, {}, 1, built.output, built.seconds, "the build failed")
        limit = min(timeout or self.timeout, self.timeout)
        if paths := self._files_to_run_apart(environment, edits, names if files is None else files):
            return self._run_apart(environment, paths, limit)
        return with_one_case(environment.run_tests(self.command, limit, files=files, names=names))

    def _files_to_run_apart(self, environment: Environment, edits: Edits, chosen: Sequence[str] | None) -> list[str]:
        suite = SuiteCommand(self.command, folder_tree(environment.workspace.path))
        if not self._runs_files_apart(suite):
            return []
        if chosen is not None:
            return suite.runnable(chosen)
        paths = suite.runnable(sorted(filter(is_test, {*self.variants.base, *edits})))
        if not paths and edits:
            raise UnknownResultError("no test file was found for the command")
        return paths

    def _runs_files_apart(self, suite: SuiteCommand) -> bool:
        return suite.runs_file_by_file

    def _run_apart(self, environment: Environment, paths: Sequence[str], limit: float) -> SuiteRun:
        """Each file is one test. Together they have the time limit of one run."""
        runs: list[SuiteRun] = []
        for path in paths:
            seconds_left = max(limit - sum(run.seconds for run in runs), _LEAST_SECONDS)
            runs.append(with_one_case(environment.run_tests(self.command, seconds_left, files=[path]), path))
            if runs[-1].problem:
                break
        worst = next((run for run in reversed(runs) if run.exit_code != 0), runs[0])
        return replace(merge_runs(runs), exit_code=worst.exit_code, output="".join(run.output for run in runs))

    def suite(self, edits: Edits) -> SuiteCommand:
        """Return the command as it reads against the base with these edits. Use it before the next run."""
        self.environment.show(edits)
        return SuiteCommand(self.command, folder_tree(self.environment.workspace.path))

    def limit_beside(self, run: SuiteRun) -> float:
        """Return the time limit for a run that should take about as long as this one did."""
        if run.exit_code is None:
            return max(_LEAST_HANG_SECONDS, run.seconds)
        return max(_LEAST_HANG_SECONDS, _HANG_FACTOR * run.seconds)
