"""Which of the old tests a patch took out of the suite, as opposed to updating them."""

import re
from collections.abc import Sequence

from outrider.engine.check.fates import Fate
from outrider.engine.proof.outcomes import name_in_file, outcome_of
from outrider.engine.proof.variants import Variants
from outrider.engine.toolchain.runners.results import CaseResult, SuiteRun

__all__ = ["LostTests"]

_REMOVALS = {"deleted": "is deleted by the patch", "emptied": "is emptied by the patch", "skipped": "is skipped"}
_PARAMETERS = re.compile(r"\[.*\]$|(?<=\w)/.*$")


class LostTests:
    def __init__(self, variants: Variants, fates: Sequence[Fate], patched: SuiteRun, with_old_tests: SuiteRun) -> None:
        """`patched` is the run of the patch as it is, and `with_old_tests` that of its source under the old tests."""
        self._variants = variants
        self._fates = fates
        self._patched = patched
        self._old_run = with_old_tests
        self._new_rows = {_table_of(case) for case in patched.cases.values() if case.name not in with_old_tests.cases}

    def how_lost(self, case: CaseResult) -> str | None:
        """Say how the patch got rid of an old test that fails on its source. None if it updated or retired the test."""
        if not self._patched.runner:
            return self._how_lost_unnamed()
        fate = self._fate_of(case)
        outcome = outcome_of(case, self._patched)
        if fate == "emptied":
            return _REMOVALS[fate]
        if outcome == "skipped":
            return _REMOVALS["skipped"]
        if outcome == "absent":
            return None if self._is_replaced(case, fate) else _REMOVALS.get(fate, "is no longer run")
        is_untouched = bool(case.path) and case.path not in self._variants.patched
        if outcome == "passed" and is_untouched and self._variants.hooks_the_runner:
            return "passes only through the patch's hooks into the test runner"
        return None

    def _how_lost_unnamed(self) -> str | None:
        """With only an exit code, the old tests' failure counts if the patch removes a test."""
        for fate in self._fates:
            if fate.fate in _REMOVALS:
                return f"had the test {fate.name}, which {_REMOVALS[fate.fate]}"
        return None

    def _is_replaced(self, case: CaseResult, fate: str) -> bool:
        if fate in ("renamed", "retired"):
            return True
        if fate == "deleted":
            return False
        # A row of a table is named for its values, and a test for its file and class. Changing those updates it.
        is_moved = case.path in self._variants.patched and self._has_namesake(case)
        return _table_of(case) in self._new_rows or is_moved or self._is_unverifiable(case)

    def _has_namesake(self, case: CaseResult) -> bool:
        name = _short_name(case)
        new_cases = (other for other in self._patched.cases.values() if other.name not in self._old_run.cases)
        return any(_short_name(other) == name for other in new_cases)

    def _is_unverifiable(self, case: CaseResult) -> bool:
        """Its old file does not load against the new source, so nothing shows that the test itself would fail."""
        return outcome_of(case, self._old_run) == "unloaded" and self._variants.patched.get(case.path) is not None

    def _fate_of(self, case: CaseResult) -> str:
        name = _table_of(case)
        for fate in self._fates:
            if case.path in ("", fate.path) and re.search(rf"(?<!\w){re.escape(fate.name)}(?:\(.*\))?$", name):
                return fate.fate
        return ""


def _table_of(case: CaseResult) -> str:
    """Return a test's name without the parameters of pytest or the subtest of Go."""
    if case.path.endswith(".go"):
        package, dot, name = case.name.rpartition(".Test")
        return package + dot + _PARAMETERS.sub("", name)
    return re.sub(r"\[.*\]$", "", case.name)


def _short_name(case: CaseResult) -> str:
    return re.split(r"::| > |#", name_in_file(case))[-1]
