"""Finding the tests that need the patch, and the parts of the patch that no test needs."""

import re
import time
from collections.abc import Sequence
from typing import NamedTuple

from outrider.engine.check.proof import SourceLine
from outrider.engine.edits import Edits
from outrider.engine.proof.hunks import Hunk
from outrider.engine.proof.outcomes import cases_with, is_worse, name_in_file, outcome_of
from outrider.engine.text import counted
from outrider.engine.toolchain.runners.results import CaseResult, SuiteRun
from outrider.workflows.proof.regressions import QUICK_SECONDS
from outrider.workflows.proof.selection import PatchedRun
from outrider.workflows.proof.session import BASE, ProofSession

__all__ = ["FixedTests", "UntestedHunks", "find_fixed", "find_untested"]

_WITHOUT_SOURCE = "Running the tests without the source change"
_MOST_CONFIRMATIONS = 3


class FixedTests(NamedTuple):
    cases: list[CaseResult]
    flaky: list[str]


class UntestedHunks(NamedTuple):
    places: list[SourceLine]
    notes: list[str]


def find_fixed(session: ProofSession, patched: PatchedRun, *, only_own_tests: bool = False) -> FixedTests:
    """Return the tests that pass with the patch, and fail without its source change."""
    flaky: list[str] = []
    for files in _selections(session, patched, only_own_tests):
        limit = session.limit_beside(patched.run)
        run = session.run(_WITHOUT_SOURCE, session.variants.without_source, files=files, timeout=limit)
        candidates = [case for case in _failing_in(session, patched, run, files) if case.name not in flaky]
        fixed = _confirmed(session, patched, candidates, run, files)
        flaky += [case.name for case in candidates if case not in fixed]
        if fixed:
            return FixedTests(fixed, flaky)
    return FixedTests([], flaky)


def _selections(session: ProofSession, patched: PatchedRun, only_own_tests: bool) -> list[Sequence[str] | None]:
    """The patch's own tests usually prove it. If they do not, an old test may have been failing all along."""
    variants = session.variants
    if not variants.source_paths:
        return []
    own_files = session.suite(variants.patched).runnable(variants.test_paths) if patched.run.runner else []
    selections: list[Sequence[str] | None] = [own_files] if own_files else []
    if not only_own_tests and (patched.files is None or set(patched.files) != set(own_files)):
        selections.append(patched.files)
    return selections


def find_untested(
    session: ProofSession, patched: PatchedRun, fixed: Sequence[CaseResult], hunks: Sequence[Hunk], seconds: float
) -> UntestedHunks:
    """Take each hunk out in turn, for as long as the time lasts, and return those that no test misses."""
    if len(hunks) == 1 and len(session.variants.source_paths) == 1:
        return UntestedHunks([], [])  # Taking the only hunk out is what proved the patch.
    deadline = time.monotonic() + seconds
    places: list[SourceLine] = []
    for index, hunk in enumerate(hunks):
        if time.monotonic() > deadline:
            left = f"{len(hunks) - index:,} of {counted(len(hunks), 'hunk')}"
            return UntestedHunks(places, [f"the time ran out before {left} could be taken out"])
        activity = f"Taking out hunk {index + 1} of {len(hunks)}"
        if not _is_missed(session, patched, fixed, {**session.variants.patched, hunk.path: hunk.reverted}, activity):
            places.append(SourceLine(hunk.path, hunk.line))
    return UntestedHunks(places, [])


def _is_missed(
    session: ProofSession, patched: PatchedRun, fixed: Sequence[CaseResult], edits: Edits, activity: str
) -> bool:
    limit, files = session.limit_beside(patched.run), patched.files
    if patched.run.runner and patched.run.seconds > QUICK_SECONDS:
        # The tests that proved the patch are the likeliest to miss a part of it, and far quicker than all.
        if is_worse(patched.run_again(session, activity, edits, fixed), patched.run):
            return True
        files = patched.closest
    elif proving_files := _few_files_of(fixed, patched.run):
        run = session.run(activity, edits, files=proving_files, timeout=limit)
        if is_worse(run, patched.run):
            return True
    return is_worse(session.run(activity, edits, files=files, timeout=limit), patched.run)


def _few_files_of(cases: Sequence[CaseResult], run: SuiteRun) -> list[str]:
    """Return the files of these tests, if they hold so little of a run that it pays to try them first."""
    paths = {case.path for case in cases}
    in_these_files = sum(case.path in paths for case in run.cases.values())
    if not all(paths) or in_these_files > len(run.cases) / 2:
        return []
    return sorted(paths)


def _failing_in(
    session: ProofSession, patched: PatchedRun, run: SuiteRun, files: Sequence[str] | None
) -> list[CaseResult]:
    """Return the tests that passed with the patch and fail in this run of `files`."""
    passed = cases_with(patched.run, "passed")
    failed = [case for case in passed if outcome_of(case, run) == "failed" or _went_with_source(session, case, run)]
    unloaded = [case for case in passed if _is_in(case, files) and outcome_of(case, run) == "unloaded"]
    if not unloaded:
        return failed
    # One new import keeps a whole file from loading. Its tests that passed before the patch show nothing.
    limit = session.limit_beside(patched.run)
    before = session.run("Running the tests without the patch", BASE, files=files, timeout=limit)
    new = [case for case in unloaded if outcome_of(case, before) != "passed"]
    return [*failed, *new] or [case for case in unloaded if case.path in session.variants.test_paths]


def _is_in(case: CaseResult, files: Sequence[str] | None) -> bool:
    return files is None or not case.path or case.path in files


def _went_with_source(session: ProofSession, case: CaseResult, run: SuiteRun) -> bool:
    """Rust keeps tests in the file that they test, so those of a new file go when the source change does."""
    variants = session.variants
    if case.path in variants.base or outcome_of(case, run) != "absent":
        return False
    return case.path in variants.source_paths and case.path in variants.test_paths


def _confirmations(session: ProofSession, fixed: Sequence[CaseResult], run: SuiteRun) -> int:
    """Return how often to repeat a proof. Old tests are many, so one of them easily fails by chance."""
    is_quick = run.seconds <= QUICK_SECONDS
    if not all(_is_old(session, case) for case in fixed):
        return 1 if is_quick else 0
    if is_quick:
        return _MOST_CONFIRMATIONS
    return 0 if any(case.path in session.variants.test_paths for case in fixed) else 1


def _is_old(session: ProofSession, case: CaseResult) -> bool:
    variants = session.variants
    if not case.path:
        return not variants.test_paths
    old_file = variants.base.get(case.path)
    if old_file is None or case.path not in variants.test_paths:
        return old_file is not None
    title = re.split(r"::| > |#|\.", name_in_file(case).partition("[")[0])[-1]
    return title.encode() in old_file.data


def _confirmed(
    session: ProofSession, patched: PatchedRun, fixed: list[CaseResult], run: SuiteRun, files: Sequence[str] | None
) -> list[CaseResult]:
    """Repeat both sides, and return the tests that always show the change. `run` is the first without it."""
    if run.seconds > QUICK_SECONDS and all(case.path for case in fixed):
        files = list(dict.fromkeys(case.path for case in fixed))
    limit = session.limit_beside(patched.run)
    for _ in range(_confirmations(session, fixed, run)):
        if not fixed:
            break
        without = session.run(_WITHOUT_SOURCE, session.variants.without_source, files=files, timeout=limit)
        again = session.run("Running the proof again", session.variants.patched, files=files, timeout=limit)
        fixed = [case for case in fixed if _shows_change(case, without, again)]
    return fixed


def _shows_change(case: CaseResult, without: SuiteRun, patched: SuiteRun) -> bool:
    return outcome_of(case, without) != "passed" and outcome_of(case, patched) != "failed"
