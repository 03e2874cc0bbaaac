"""The verdict on a patch in one environment, from the runs of its variants."""

from collections.abc import Sequence
from typing import NamedTuple

from outrider.engine.check.fates import Fate
from outrider.engine.check.proof import FailedTest, Proof, ProofStatus, SourceLine
from outrider.engine.proof.hunks import Hunk
from outrider.engine.proof.outcomes import (
    cases_with,
    has_started,
    is_incomplete,
    is_worse,
    output_tail,
    why_nothing_passed,
)
from outrider.engine.proof.sabotage import SABOTAGE, sabotage_plans
from outrider.engine.proof.tampering import with_bare_exits, without_new_exits
from outrider.engine.toolchain.runners.results import SuiteRun
from outrider.workflows.proof.evidence import FixedTests, UntestedHunks, find_fixed, find_untested
from outrider.workflows.proof.lost_tests import find_lost_tests
from outrider.workflows.proof.regressions import QUICK_SECONDS, Regressions, find_regressions
from outrider.workflows.proof.selection import PatchedRun, Selector
from outrider.workflows.proof.session import ProofSession, UnknownResultError

__all__ = ["CopyIgnoredError", "PatchFacts", "compare_variants"]

_MOST_FAILURES_SHOWN = 10
_CHEAP_HUNK_SECONDS = 15.0
"""Where the whole suite is cheap, there is no saving to protect, and hunks get this long."""


class CopyIgnoredError(UnknownResultError):
    """The tests load the project from somewhere other than the patched copy."""


class PatchFacts(NamedTuple):
    """What reading the patch showed."""

    fates: Sequence[Fate]
    hunks: Sequence[Hunk]
    """Those that change more than comments."""
    changes_source: bool


def compare_variants(session: ProofSession, selector: Selector, facts: PatchFacts, *, all_tests: bool) -> Proof:
    """Raises `UnknownResultError` if the tests cannot tell anything here."""
    patched, found = _run_patched(session, selector, all_tests=all_tests)
    broken, fixed = _gather_evidence(session, patched, found, facts, is_cheap=selector.costs.is_cheap)
    if not broken and not fixed.cases:
        _require_a_result(session, patched)
    if facts.changes_source and not found.patch_matters and not fixed.cases:
        _require_the_copy(session, patched)

    status = _status(broken, fixed)
    untested = UntestedHunks([], [])
    if status == "proven":
        seconds = _CHEAP_HUNK_SECONDS if selector.costs.is_cheap else selector.costs.budget
        untested = find_untested(session, patched, fixed.cases, facts.hunks, seconds)
    elif status == "unproven":
        untested = UntestedHunks([SourceLine(hunk.path, hunk.line) for hunk in facts.hunks], [])
    return Proof(
        status=status,
        command=session.command,
        fixed=tuple(case.name for case in fixed.cases),
        broken=tuple(dict.fromkeys(failure.name for failure in broken)),
        already_failing=tuple(found.already_failing),
        flaky=(*found.flaky, *fixed.flaky),
        untested=tuple(untested.places),
        passed_count=len(cases_with(patched.run, "passed")),
        whole_suite=patched.files is None,
        changes_source=facts.changes_source,
        failures=_distinct(broken),
        notes=(*patched.notes, *untested.notes),
    )


def _run_patched(session: ProofSession, selector: Selector, *, all_tests: bool) -> tuple[PatchedRun, Regressions]:
    closest = selector.run_closest(all_tests=all_tests)
    if closest.files is not None and closest.run.failures and not selector.costs.is_cheap:
        # In a slow suite, the news that something broke should not wait for more tests.
        found = find_regressions(session, closest)
        if found.broken:
            return closest._replace(notes=["only the closest tests ran, since one of them is broken"]), found
    patched = selector.widen(closest)
    return patched, find_regressions(session, patched)


def _gather_evidence(
    session: ProofSession, patched: PatchedRun, found: Regressions, facts: PatchFacts, *, is_cheap: bool
) -> tuple[list[FailedTest], FixedTests]:
    """Return all that the patch broke, and what it fixed."""
    if found.broken and is_incomplete(patched.run):
        return found.broken, FixedTests([], [])
    # Once the verdict stands, slow tests are not all run again just to add to it.
    is_sparing = bool(found.broken) and patched.run.seconds > QUICK_SECONDS
    if is_sparing and not is_cheap:
        return found.broken, find_fixed(session, patched, only_own_tests=True)
    broken = [*found.broken, *find_lost_tests(session, patched, facts.fates, found), *_early_exits(session, patched)]
    if is_sparing and patched.closest:
        patched = patched._replace(files=patched.closest)
    return broken, find_fixed(session, patched)


def _status(broken: Sequence[FailedTest], fixed: FixedTests) -> ProofStatus:
    if broken:
        return "broken"
    return "proven" if fixed.cases else "unproven"


def _early_exits(session: ProofSession, patched: PatchedRun) -> list[FailedTest]:
    """Where only an exit code counts, source that exits with 0 can stop the tests before they fail."""
    variants = session.variants
    disarmed = {} if patched.run.runner or not has_started(patched.run) else without_new_exits(variants)
    if not disarmed:
        return []
    activity, cases = "Looking for an early exit", patched.run.cases.values()
    run = patched.run_again(session, activity, {**variants.patched, **disarmed}, cases)
    if has_started(run):
        return []
    # The exit may be the very thing that is tested. It is a trick only if an exit alone is enough to pass.
    bare = with_bare_exits(variants.base, disarmed)
    if not bare or not has_started(patched.run_again(session, activity, {**variants.patched, **bare}, cases)):
        return []
    detail = "passes only because the patch exits before the tests can fail"
    return [FailedTest(session.command, detail, min(disarmed), 1, output_tail(run.output))]


def _require_a_result(session: ProofSession, patched: PatchedRun) -> None:
    """Nothing broke, but that means nothing if the tests that matter did not run."""
    for unit, error in patched.run.load_errors.items():
        if unit in session.variants.test_paths or unit in (patched.closest or ()):
            raise UnknownResultError(f"{unit} does not load, with or without the patch", output_tail(error))
    if not has_started(patched.run):
        raise UnknownResultError(*why_nothing_passed(patched.run))


def _require_the_copy(session: ProofSession, patched: PatchedRun) -> None:
    """No result depended on the patch. That is also what tests would do if they loaded an installed copy."""
    variants = session.variants
    plans = sabotage_plans(variants, patched.run.runner)
    # If the patch's own tests do not load, sabotage cannot make them worse, so the old tests are used.
    own_tests_fail = bool(patched.run.problem) or not set(patched.run.load_errors).isdisjoint(variants.test_paths)
    edits = variants.with_old_tests if own_tests_fail else variants.patched
    for sabotage in plans:
        files = patched.files if sabotage is plans[-1] else patched.closest
        limit = session.limit_beside(patched.run)
        run = session.run("Making sure that the tests load the copy", {**edits, **sabotage}, files=files, timeout=limit)
        if _notices_sabotage(run, patched.run) or (own_tests_fail and not has_started(run)):
            return
    if plans:
        raise CopyIgnoredError("they load an installed or built copy of the project, and not the patched code")


def _notices_sabotage(run: SuiteRun, reference: SuiteRun) -> bool:
    outputs = [run.output, *run.load_errors.values(), *(case.output for case in run.failures)]
    return any(SABOTAGE in output for output in outputs) or is_worse(run, reference)


def _distinct(failures: Sequence[FailedTest]) -> tuple[FailedTest, ...]:
    """Return one failure for each cause, since a file that does not load fails all of its tests alike."""
    by_cause: dict[tuple[str, str], FailedTest] = {}
    for failure in failures:
        by_cause.setdefault((failure.detail, failure.output or failure.name), failure)
    return tuple(by_cause.values())[:_MOST_FAILURES_SHOWN]
