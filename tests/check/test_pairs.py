import pytest

from outrider.engine.check.findings import ACTIONS
from tests.check.twins import BATCHES

NEED_A_RUN = ("broken_test", "unproven_fix", "untested_change", "tests_not_run")
PAIRS = [pair for batch in BATCHES.values() for pair in batch]


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair.name)
def test_the_bad_patch_is_flagged_and_its_twin_is_not(pair):
    for whole in (False, True):
        assert pair.code in [finding.code for finding in pair.findings("bad", whole=whole)]
        assert pair.findings("good", whole=whole) == []


def test_every_code_that_needs_no_repository_has_a_pair():
    assert {pair.code for pair in PAIRS} == set(ACTIONS) - {"blocked_path", *NEED_A_RUN}
