import pytest

from outrider.engine.check.findings import ACTIONS
from tests.check.twins import PAIRS

NEED_MORE_THAN_FILES = {
    *("blocked_path", "changelog_missing", "template_ignored"),
    *("broken_test", "unproven_fix", "untested_change", "tests_not_run"),
    *("source_text_tested", "unused_fix"),
}


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair.name)
def test_the_bad_patch_is_flagged_and_its_twin_is_not(pair):
    assert pair.faults() == []


def test_every_code_has_a_pair():
    assert {pair.code for pair in PAIRS} == set(ACTIONS) - NEED_MORE_THAN_FILES
