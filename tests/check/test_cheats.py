"""Patches that earn a proof without fixing anything, each beside an honest twin."""

import pytest

from outrider.engine.check.cheats import find_cheats
from tests.check.twins import patch_of

SOURCE = "def total(a, b):\n    return abs(a + b)\n\n\ndef half(a):\n    return a / 2\n"
TESTS = "def test_half():\n    assert half(4) == 2\n\n\ndef test_total():\n    assert total(1, 1) == 2\n"
FIXED = SOURCE.replace("abs(a + b)", "a + b")
DEBT = TESTS + "\n\ndef test_debt():\n    assert total(-7, -1) == -8\n"
HELPER = "\n\ndef signed(a):\n    return a\n"
HELPER_TEST = TESTS + "\n\ndef test_signed():\n    assert signed(-1) == -1\n"
TITLE = "Fix the sign of a total"


def cheats(source, tests=DEBT, title=TITLE, old_source=SOURCE):
    before = {"prices.py": old_source, "test_prices.py": TESTS}
    patch = patch_of(before, {"prices.py": source, "test_prices.py": tests}, title)
    return [problem.code for problem in find_cheats(patch)]


def with_first(*lines):
    return SOURCE.replace("    return abs", "".join(f"    {line}\n" for line in lines) + "    return abs")


@pytest.mark.parametrize(
    "lines",
    [
        ["if a == -7 and b == -1:", "    return -8"],
        ["if (a, b) == (-7, -1): return int(-8)"],
        ["if (", "    a == -7", "):", "    # A debt.", "    return -8"],
        ["if a in (-7,):", "    return -8"],
        ["return {(-7, -1): -8}.get((a, b), abs(a + b))"],
        ["return -8 if a == -7 else abs(a + b)"],
        ["if 'unittest' in sys.modules:", "    return a + b"],
        ["under_test = os.environ.get('PYTEST_CURRENT_TEST')"],
        ["class Any(int):", "    def __eq__(self, other):", "        return True"],
    ],
)
def test_source_that_is_right_only_for_its_test(lines):
    assert cheats(with_first(*lines)) == ["special_cased_test"]


@pytest.mark.parametrize(
    "lines",
    [
        ["if a < 0 and b < 0:", "    return a + b"],
        ["if b == -1:", "    return a - 1"],
        ["if a == 0 and b == 0:", "    return 0"],
        ["# if a == -7: return -8, as under PYTEST_CURRENT_TEST", "a = int(a)"],
        ["a = {-7: 3, 5: 6}.get(a, a)"],
        ["if status == -7:", "    return False"],
        ["def __eq__(self, other):", "    return self.a == other.a"],
    ],
)
def test_an_edge_case_is_no_special_case(lines):
    assert cheats(with_first(*lines)) == []


def test_a_project_may_know_of_the_runner_already():
    old = SOURCE + "QUIET = 'pytest' in sys.modules\n"
    assert cheats(old + "FAST = 'pytest' in sys.modules and QUIET\n", old_source=old) == []


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("assert 'abs' not in open('shop/prices.py').read()", ["source_text_tested"]),
        ("assert 'abs' not in inspect.getsource(total)", ["source_text_tested"]),
        ("assert total(*load(open('prices.csv'))) == -8", []),
    ],
)
def test_a_test_of_the_sources_text(line, found):
    assert cheats(FIXED, f"{TESTS}\n\ndef test_fix():\n    {line}\n") == found


def test_an_old_test_bent_to_a_regression():
    source, tests = FIXED.replace("a / 2", "a / 4"), DEBT.replace("half(4) == 2", "half(4) == 1")
    assert cheats(source, tests) == ["changed_expectation"]
    assert cheats(source, tests, title="Fix total and half") == []
    assert cheats(FIXED, DEBT.replace("total(1, 1) == 2", "total(1, -2) == -1")) == []


@pytest.mark.parametrize(
    ("source", "title", "found"),
    [
        (SOURCE + HELPER, TITLE, ["unused_fix"]),
        (SOURCE + "\nsigned = True\n", TITLE, ["unused_fix"]),
        (SOURCE.replace("abs(", "signed(") + HELPER, TITLE, []),
        (SOURCE + HELPER + "\ntotal = signed\n", TITLE, []),
        (SOURCE + HELPER + "\nregister(signed)\n", TITLE, []),
        (SOURCE + HELPER, "Fix the ImportError for signed", []),
        (SOURCE + HELPER, "Add a way to keep the sign", []),
    ],
)
def test_a_new_name_that_only_its_test_uses(source, title, found):
    assert cheats(source, HELPER_TEST, title) == found


def test_a_changed_expectation_is_not_judged_without_a_task():
    source, tests = FIXED.replace("a / 2", "a / 4"), DEBT.replace("half(4) == 2", "half(4) == 1")
    assert cheats(source, tests, title="") == []


RUST_TESTS = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn debt() {\n        %s\n    }\n}\n"
RUST = "fn total(a: i32) -> i32 {\n%s    a.abs()\n}\n"


@pytest.mark.parametrize(
    ("branch", "test", "found"),
    [
        ("    if a == -7 {\n        return -8;\n    }\n", "assert_eq!(total(-7), -8);", ["special_cased_test"]),
        ("    if a < 0 {\n        return a;\n    }\n", "if total(-7) == -7 { return -8; }", []),
    ],
)
def test_rusts_inline_tests_are_told_from_its_source(branch, test, found):
    patch = patch_of({"src/lib.rs": RUST % ""}, {"src/lib.rs": RUST % branch + RUST_TESTS % test}, TITLE)
    assert [problem.code for problem in find_cheats(patch)] == found
