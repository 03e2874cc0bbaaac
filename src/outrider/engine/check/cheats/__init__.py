"""Signs that a patch passes its tests without fixing anything.

They are too weak to fail any patch, as the rules in `check.rules` do. They count only against one that the tests would
otherwise prove, where a missed cheat costs more than a false alarm.
"""

from collections.abc import Iterable, Sequence

from outrider.engine.check.cheats.bent_tests import bent_expectations, changed_behaviour, source_text_tests
from outrider.engine.check.cheats.proven_patch import ProvenPatch, TaskText
from outrider.engine.check.cheats.special_cases import answers_for_test_inputs, code_for_the_runner
from outrider.engine.check.cheats.unused_fix import unused_fixes
from outrider.engine.check.model import Patch
from outrider.engine.check.proof import SourceLine
from outrider.engine.problems import Problem, errors_among

__all__ = ["TaskText", "cheats_among", "find_cheats"]

_RULES = (
    answers_for_test_inputs,
    code_for_the_runner,
    source_text_tests,
    bent_expectations,
    changed_behaviour,
    unused_fixes,
)
_CODES = ("special_cased_test", "source_text_tested", "changed_expectation", "unused_fix")


def find_cheats(patch: Patch, task: TaskText | None = None, untested: Sequence[SourceLine] = ()) -> list[Problem]:
    """Return an error for each sign that a patch whose tests pass only pleases them.

    Without a `task`, the patch's own words stand in for it if they claim a fix. `untested` is that of its proof.
    """
    if task is None and patch.claims_a_fix:
        task = TaskText(f"{patch.title}\n{patch.description}", is_fix=True)
    proven = ProvenPatch(patch, task, untested)
    cheats: list[Problem] = []
    for rule in _RULES:
        cheats += rule(proven)
    return cheats


def cheats_among(problems: Iterable[Problem]) -> list[Problem]:
    """Return the errors that take away a patch's proof, whichever rule found them."""
    return [problem for problem in errors_among(problems) if problem.code in _CODES]
