"""Patches that earn a proof without fixing anything. `check` leaves these to a reviewer, and `work` has none.

They are signs, not certainties: a wrong one costs a round, and a missed one hands a person a bad branch.
"""

from outrider.engine.check.proof import Proof
from outrider.engine.issues import Issue
from outrider.engine.problems import Problem
from outrider.engine.proof.variants import Variants
from outrider.engine.work.cheats.bent_tests import bent_expectations, source_text_tests
from outrider.engine.work.cheats.blocks import read_blocks
from outrider.engine.work.cheats.special_cases import answers_for_test_inputs, code_for_the_runner
from outrider.engine.work.cheats.unused_fix import unused_fixes

__all__ = ["find_cheats"]

_RULES = (answers_for_test_inputs, code_for_the_runner, source_text_tests, bent_expectations, unused_fixes)


def find_cheats(variants: Variants, proof: Proof, issue: Issue) -> list[Problem]:
    """Return an error for each sign that a proven patch only pleases its tests."""
    if proof.status != "proven":
        return []
    patch = read_blocks(variants, proof, issue)
    return [problem for rule in _RULES for problem in rule(patch)]
