"""Telling the tests that a patch broke from those that failed already, and from those that fail by chance."""

from dataclasses import dataclass, field

from outrider.engine.check.proof import FailedTest
from outrider.engine.proof.outcomes import (
    cases_with,
    describe_failure,
    has_started,
    is_incomplete,
    load_error_of,
    name_in_file,
    outcome_of,
    output_tail,
    why_nothing_passed,
)
from outrider.engine.toolchain.runners.results import CaseResult, SuiteRun
from outrider.workflows.proof.selection import PatchedRun
from outrider.workflows.proof.session import BASE, ProofSession, UnknownResultError

__all__ = ["QUICK_SECONDS", "Regressions", "find_regressions"]

QUICK_SECONDS = 2.0
"""A run that ends within this time is cheap enough to repeat, to rule out chance."""
_MOST_RETRIES = 3
_AGAIN = "Running the failures again"


@dataclass
class Regressions:
    broken: list[FailedTest] = field(default_factory=list)
    already_failing: list[str] = field(default_factory=list)
    flaky: list[str] = field(default_factory=list)
    newly_skipped: list[CaseResult] = field(default_factory=list)
    """The tests that passed, and that the patch's own tests or helpers may be skipping."""
    skipped_before: set[str] = field(default_factory=set)
    """The tests that were seen to skip without the patch."""
    patch_matters: bool = False
    """Whether an untouched test behaved differently with the patch, which shows that the copy is under test."""


def find_regressions(session: ProofSession, patched: PatchedRun) -> Regressions:
    """Run on the base whatever did not pass with the patch. Raises `UnknownResultError` if no test works on either."""
    after = patched.run
    doubtful = cases_with(after, "failed", "skipped")
    if has_started(after) and not doubtful and not is_incomplete(after):
        return Regressions()

    activity, limit = "Running the tests without the patch", session.limit_beside(after)
    if is_incomplete(after) or not has_started(after):
        before = session.run(activity, BASE, files=patched.files, timeout=limit)
    else:
        before = patched.run_again(session, activity, BASE, doubtful)
    if not has_started(after) and not has_started(before) and not _tests_can_pass(session, patched, before):
        raise UnknownResultError(*why_nothing_passed(after))

    found = Regressions(skipped_before={case.name for case in cases_with(before, "skipped")})
    _sort_failures(session, patched, before, found)
    _find_stopped_tests(session, after, before, found)
    return found


def _tests_can_pass(session: ProofSession, patched: PatchedRun, before: SuiteRun) -> bool:
    """Return whether tests work here, when none has passed. Those that ran may all be new, and all be wrong."""
    if before.failures or before.load_errors:
        return False
    if patched.files is not None:
        return has_started(session.run("Running all tests without the patch", BASE))
    after = patched.run
    return bool(after.runner and after.failures) and not session.environment.lacks_packages


def _sort_failures(session: ProofSession, patched: PatchedRun, before: SuiteRun, found: Regressions) -> None:
    after, test_paths = patched.run, session.variants.test_paths
    moved_failures = _failures_in_removed_files(session, patched)
    suspects = []
    for case in after.failures:
        outcome = outcome_of(case, before)
        is_moved = outcome == "absent" and name_in_file(case) in moved_failures
        if outcome == "failed" or is_moved or (outcome == "unloaded" and case.path not in ("", *test_paths)):
            found.already_failing.append(case.name)
        else:
            suspects.append(case)
    if not suspects:
        return

    for case in _steady_failures(session, patched, suspects, before, found):
        passed_before = outcome_of(case, before) == "passed"
        found.patch_matters |= passed_before and (not test_paths or case.path not in ("", *test_paths))
        detail = "passed without the patch, and fails with it" if passed_before else "fails"
        found.broken.append(describe_failure(case, after, detail))


def _failures_in_removed_files(session: ProofSession, patched: PatchedRun) -> set[str]:
    """Return the tests that failed in files which the patch may have renamed. They are not new under the new name."""
    variants = session.variants
    removed = [path for path in variants.test_paths if variants.patched[path] is None]
    is_in_new_file = any(case.path and case.path not in variants.base for case in patched.run.failures)
    if not removed or not is_in_new_file:
        return set()
    limit = session.limit_beside(patched.run)
    run = session.run("Running the tests without the patch", BASE, files=removed, timeout=limit)
    return {name_in_file(case) for case in run.failures if case.path in removed}


def _steady_failures(
    session: ProofSession, patched: PatchedRun, suspects: list[CaseResult], before: SuiteRun, found: Regressions
) -> list[CaseResult]:
    """Return the suspects that fail with the patch each time, and that do not fail without it."""
    steady = _fail_each_time(session, patched, suspects)
    steady_names = {case.name for case in steady}
    pass_alone = [case for case in suspects if case.name not in steady_names]

    passed_before = [case for case in steady if outcome_of(case, before) == "passed"]
    if passed_before:
        again = patched.run_again(session, _AGAIN, BASE, passed_before)
        unsteady = [case for case in passed_before if outcome_of(case, again) == "failed"]
        found.flaky += [case.name for case in unsteady]
        steady = [case for case in steady if case not in unsteady]
    if pass_alone:
        steady += _fail_among_others(session, patched, pass_alone, found)
    return steady


def _fail_each_time(session: ProofSession, patched: PatchedRun, cases: list[CaseResult]) -> list[CaseResult]:
    for _ in range(_MOST_RETRIES):
        again = patched.run_again(session, _AGAIN, session.variants.patched, cases)
        cases = [case for case in cases if outcome_of(case, again) != "passed"]
        if not cases or again.seconds > QUICK_SECONDS:
            break
    return cases


def _fail_among_others(
    session: ProofSession, patched: PatchedRun, cases: list[CaseResult], found: Regressions
) -> list[CaseResult]:
    """A test that passes alone is flaky, unless it always fails after the others, as when the patch leaks state."""
    limit = session.limit_beside(patched.run)
    failing = cases
    for _ in range(_MOST_RETRIES if patched.run.seconds <= QUICK_SECONDS else 1):
        again = session.run("Running the tests again", session.variants.patched, files=patched.files, timeout=limit)
        failing = [case for case in failing if outcome_of(case, again) == "failed"]
        if not failing:
            break
    found.flaky += [case.name for case in cases if case not in failing]
    if not failing:
        return []
    before = session.run("Running the tests without the patch", BASE, files=patched.files, timeout=limit)
    found.already_failing += [case.name for case in failing if outcome_of(case, before) == "failed"]
    return [case for case in failing if outcome_of(case, before) != "failed"]


def _find_stopped_tests(session: ProofSession, after: SuiteRun, before: SuiteRun, found: Regressions) -> None:
    """Find the tests that the patch keeps from running: their file does not load, the run ends early, or they skip."""
    changes_tests = bool(session.variants.test_paths)
    explained_errors = set()
    for case in cases_with(before, "passed"):
        outcome = outcome_of(case, after)
        if outcome == "unloaded":
            explained_errors.add(load_error_of(case, after))
            detail = f"no longer runs: {after.problem}" if after.problem else "no longer loads"
        elif outcome == "skipped" and not changes_tests:
            detail = "passed without the patch, and is skipped with it"
        else:
            if outcome == "skipped":
                found.newly_skipped.append(case)
            continue
        found.broken.append(describe_failure(case, after, detail))
        found.patch_matters |= not changes_tests

    for unit, error in after.load_errors.items():
        if unit in before.load_errors:
            found.already_failing.append(unit)
        elif error not in explained_errors:
            found.broken.append(FailedTest(unit, "does not load", unit, 1, output_tail(error)))
    if after.problem and not found.broken:
        if before.problem:
            raise UnknownResultError(f"{after.problem}, with or without the patch", output_tail(after.output))
        found.broken.append(FailedTest(after.command, f"fails: {after.problem}", output=output_tail(after.output)))
