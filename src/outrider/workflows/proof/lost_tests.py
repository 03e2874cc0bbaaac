"""Running the tests that a patch deletes, empties or skips against its own code."""

from collections.abc import Sequence

from outrider.engine.check.fates import Fate
from outrider.engine.check.proof import FailedTest
from outrider.engine.proof.lost import LostTests
from outrider.engine.proof.outcomes import cases_with, describe_failure, is_incomplete, outcome_of
from outrider.engine.toolchain.runners.results import CaseResult
from outrider.workflows.proof.regressions import Regressions
from outrider.workflows.proof.selection import PatchedRun
from outrider.workflows.proof.session import BASE, ProofSession

__all__ = ["find_lost_tests"]


def find_lost_tests(
    session: ProofSession, patched: PatchedRun, fates: Sequence[Fate], found: Regressions
) -> list[FailedTest]:
    """Return the old tests that fail on the patched source, and that the patch took out of the suite."""
    variants = session.variants
    files = _affected_files(session, patched, found.newly_skipped)
    if files is not None and not files:
        return []
    limit = session.limit_beside(patched.run)
    old_run = session.run("Running the old tests on the patch", variants.with_old_tests, files=files, timeout=limit)
    lost = LostTests(variants, fates, patched.run, old_run)

    activity = "Running the old tests without the patch"
    if is_incomplete(old_run) or (old_run.failures and not old_run.runner):
        before = session.run(activity, BASE, files=files, timeout=limit)
    else:
        suspects = [case.name for case in cases_with(old_run, "failed", "skipped") if lost.how_lost(case)]
        suspects = [name for name in suspects if name not in found.skipped_before]
        if not suspects:
            return []
        before = session.run(activity, BASE, names=suspects, timeout=limit)

    failures = []
    for case in cases_with(before, "passed"):
        if outcome_of(case, old_run) in ("passed", "absent"):
            continue
        how = lost.how_lost(case)
        if how:
            failures.append(describe_failure(case, old_run, f"{how}, and its old version fails with the patch"))
    return failures


def _affected_files(
    session: ProofSession, patched: PatchedRun, newly_skipped: Sequence[CaseResult]
) -> Sequence[str] | None:
    """Return the old test files whose results the patch could have hidden. None stands for the whole suite."""
    variants = session.variants
    if not variants.source_paths or not (variants.test_paths or variants.settings_paths):
        return []
    changed = [path for path in variants.test_paths if path in variants.base]
    new_files = session.suite(variants.patched).runnable(variants.test_paths)
    suite = session.suite(BASE)
    old_files = suite.runnable(changed)
    helpers = set(variants.test_paths).difference(old_files, new_files)
    # A helper or a setting can skip any test, even one in a file that the patch leaves alone.
    reaches_all = bool(helpers or variants.settings_paths or variants.hooks_the_runner)
    if not suite.can_narrow:
        return None if changed or reaches_all else []
    if reaches_all:
        return None if patched.files is None else [*old_files, *patched.files]
    return list(dict.fromkeys([*old_files, *(case.path for case in newly_skipped if case.path)]))
