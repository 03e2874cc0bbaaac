"""Running the patched code: the closest tests first, and then as many others as are cheap."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from outrider.engine.edits import Edits
from outrider.engine.proof.costs import CHEAP_SUITE_SECONDS, MOST_FILES, CostModel, Timings
from outrider.engine.proof.outcomes import cases_with, has_started, is_incomplete, merge_runs
from outrider.engine.proof.related import FindImporters, tests_beside, tests_that_import
from outrider.engine.text import counted
from outrider.engine.toolchain.roles import describe_file
from outrider.engine.toolchain.runners.results import CaseResult, SuiteRun
from outrider.workflows.proof.session import BASE, ProofSession, UnknownResultError

__all__ = ["PatchedRun", "Selector"]

_FILES_FOR_A_START = 3
_MOST_BATCHES = 8


class PatchedRun(NamedTuple):
    run: SuiteRun
    files: Sequence[str] | None
    """The test files that ran. None stands for the whole suite."""
    closest: Sequence[str] | None
    """Those of them that are closest to the change."""
    notes: Sequence[str] = ()

    def run_again(self, session: ProofSession, activity: str, edits: Edits, cases: Iterable[CaseResult]) -> SuiteRun:
        """Run some of the tests on another variant. Without names to choose by, all that ran are run."""
        limit = session.limit_beside(self.run)
        if self.run.runner:
            return session.run(activity, edits, names=[case.name for case in cases], timeout=limit)
        return session.run(activity, edits, files=self.files, timeout=limit)


class Selector:
    def __init__(self, session: ProofSession, timings: Timings, find_importers: FindImporters) -> None:
        self._session = session
        self._find_importers = find_importers
        variants = session.variants
        self._changed = [*variants.test_paths, *variants.source_paths]
        suite = session.suite(variants.patched)
        self._can_narrow = suite.can_narrow
        candidates = [path for path in {*variants.base, *variants.patched} if _may_hold_tests(path)]
        self._tests = sorted(suite.runnable(candidates)) if self._can_narrow else []
        root = session.environment.workspace.path
        self.costs = CostModel({path: (root / path).lstat().st_size for path in self._tests}, timings)

    def run_closest(self, *, all_tests: bool) -> PatchedRun:
        """Run the tests beside the change, or the whole suite if that is wanted or costs no more."""
        closest = tests_beside(self._changed, self._tests)
        if all_tests or self.costs.is_known_to_be_cheap or not self._can_narrow:
            return PatchedRun(self._run_required(None), None, closest or None)
        closest = closest or self._importing_tests[:_FILES_FOR_A_START]
        if not closest or len(closest) > MOST_FILES or len(closest) == len(self._tests):
            return PatchedRun(self._run_required(None), None, None)
        first = self._run_required(closest)
        if not cases_with(first, "passed", "failed") and not is_incomplete(first):
            return PatchedRun(self._run_required(None), None, None)  # These files hold no test that runs here.
        return PatchedRun(first, closest, closest)

    def widen(self, closest: PatchedRun) -> PatchedRun:
        """Add the rest of the suite if it is cheap, or else the tests that import the change."""
        first = closest.run
        if closest.files is None or first.exit_code is None:
            return closest
        if self.costs.is_cheap:
            whole = self._run(None, CHEAP_SUITE_SECONDS + first.seconds)
            # The suite may end early for reasons of its own, and the related tests must still count.
            if not whole.problem:
                return PatchedRun(merge_runs([first, whole]), None, closest.files)
        if is_incomplete(first) and not has_started(first):
            return closest  # More files would not load either.
        return self._add_importers(first, closest.files)

    @cached_property
    def _importing_tests(self) -> list[str]:
        return tests_that_import(self._changed, self._tests, self._find_importers)

    def _add_importers(self, first: SuiteRun, closest: Sequence[str]) -> PatchedRun:
        related = [path for path in self._importing_tests if path not in closest]
        runs = [first]
        added: list[str] = []
        start_up = max(first.seconds - sum(case.seconds for case in first.cases.values()), 0)
        # A file's time is a guess until it has run, and a run that is stopped gives no result.
        # So the files run in batches, each of which corrects the guesses for the next.
        for _ in range(_MOST_BATCHES):
            batch = self.costs.next_batch(related, added, start_up)
            more = self._run_unless_slow(batch.files, batch.limit + first.seconds) if batch.files else None
            if more is None:
                break
            runs.append(more)
            added += batch.files
            if more.problem:
                break
        files = [*closest, *added]
        notes = []
        if left_out := set(related).difference(files):
            notes.append(f"{counted(len(left_out), 'related test file')} did not fit in the time; --all-tests runs all")
        return PatchedRun(merge_runs(runs), files, closest, notes)

    def _run_required(self, files: Sequence[str] | None) -> SuiteRun:
        limit = self.costs.first_limit(files)
        run = self._run_unless_slow(files, limit)
        if run is None and limit < self._session.timeout:
            run = self._run_unless_slow(files, self._session.timeout)
        if run is None:
            reason = f"they take more than {self._session.timeout:g} s, without the patch too; raise --timeout"
            raise UnknownResultError(reason)
        return run

    def _run_unless_slow(self, files: Sequence[str] | None, limit: float) -> SuiteRun | None:
        """Return None if the tests need more time even without the patch. A run that timed out has hung."""
        run = self._run(files, limit)
        if run.exit_code is not None:
            return run
        before = self._session.run("Running the tests without the patch", BASE, files=files, timeout=limit)
        if before.exit_code is None:
            return None
        # The first run may have spent its time on compiling, so it gets another chance.
        return self._run(files, self._session.limit_beside(before))

    def _run(self, files: Sequence[str] | None, limit: float) -> SuiteRun:
        activity = "Running all tests" if files is None else f"Running {counted(len(files), 'related test file')}"
        run = self._session.run(activity, self._session.variants.patched, files=files, timeout=limit)
        if has_started(run) or run.exit_code is None:
            self.costs.observe(run, files)
        return run


def _may_hold_tests(path: str) -> bool:
    kind = describe_file(path)
    return kind.role == "test" or (kind.role == "source" and path.endswith(".rs"))
