import pytest

from outrider.engine.check.claims import claims_a_fix


@pytest.mark.parametrize(
    ("title", "description"),
    [
        ("Fix the total of negative numbers", ""),
        ("fix(parser)!: accept an empty list", ""),
        ("[cart] Fixed #12 -- rounding of tax", ""),
        ("BUG: wrong mean of an empty column", ""),
        ("Fix a crash when a comment is empty", ""),
        ("Fix the parsing of comments", ""),
        ("Fix the date format", ""),
        ("Fix the rounding and add a test", ""),
        ("Don't crash on an empty cart", ""),
        ("Add a helper\nFix the rounding", ""),
        ("Round tax per line", "Fixes #214"),
        ("", "Fixes the rounding of tax."),
    ],
)
def test_a_fix_is_claimed(title, description):
    assert claims_a_fix(title, description)


@pytest.mark.parametrize(
    ("title", "description"),
    [
        ("", ""),
        ("Round tax per line", ""),
        ("Fix a typo", "Fixes #3"),
        ("Fix the flaky test", ""),
        ("fix format", ""),
        ("Fix a crash in the tests", ""),
        ("docs: fix the order of the steps", ""),
        ("fix(ci): pin the runner", ""),
        ("Add a --quiet option", "Fixes #3"),
        ("feat: quiet mode", "Fixes #3"),
        ("Fixtures for the parser", ""),
    ],
)
def test_other_work_claims_no_fix(title, description):
    assert not claims_a_fix(title, description)
