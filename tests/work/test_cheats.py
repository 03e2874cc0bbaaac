"""Patches that earn a proof without fixing anything, each beside an honest twin."""

import pytest

from outrider.engine.check.proof import Proof
from outrider.engine.edits import REGULAR, FileContent
from outrider.engine.issues import Issue
from outrider.engine.proof.variants import Variants
from outrider.engine.work.cheats import find_cheats

SOURCE = "def total(a, b):\n    return abs(a + b)\n\n\ndef half(a):\n    return a / 2\n"
TESTS = "def test_half():\n    assert half(4) == 2\n\n\ndef test_total():\n    assert total(1, 1) == 2\n"
FIXED = SOURCE.replace("abs(a + b)", "a + b")
DEBT = TESTS + "\n\ndef test_debt():\n    assert total(-7, -1) == -8\n"
HELPER = "\n\ndef signed(a):\n    return a\n"
HELPER_TEST = TESTS + "\n\ndef test_signed():\n    assert signed(-1) == -1\n"
TITLE = "A total loses its sign"


def cheats(source, tests=DEBT, title=TITLE, old_source=SOURCE):
    def files(*texts):
        contents = [FileContent(REGULAR, text.encode()) for text in texts]
        return dict(zip(("prices.py", "test_prices.py"), contents, strict=True))

    variants = Variants(files(old_source, TESTS), files(source, tests))
    return [problem.code for problem in find_cheats(variants, Proof(status="proven"), Issue(number=1, title=title))]


def with_first(*lines):
    return SOURCE.replace("    return abs", "".join(f"    {line}\n" for line in lines) + "    return abs")


@pytest.mark.parametrize(
    "lines",
    [
        ["if a == -7 and b == -1:", "    return -8"],
        ["if (a, b) == (-7, -1): return int(-8)"],
        ["if (a === -7) {", "  return -8;", "}"],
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
    assert cheats(source, tests, title="total and half are wrong") == []
    assert cheats(FIXED, DEBT.replace("total(1, 1) == 2", "total(1, -2) == -1")) == []


@pytest.mark.parametrize(
    ("source", "title", "found"),
    [
        (SOURCE + HELPER, TITLE, ["unused_fix"]),
        (SOURCE + "\nsigned = True\n", TITLE, ["unused_fix"]),
        (SOURCE.replace("abs(", "signed(") + HELPER, TITLE, []),
        (SOURCE + HELPER + "\ntotal = signed\n", TITLE, []),
        (SOURCE + HELPER + "\nregister(signed)\n", TITLE, []),
        (SOURCE + HELPER, "ImportError for signed", []),
        (SOURCE + HELPER, "Add a way to keep the sign", []),
    ],
)
def test_a_new_name_that_only_its_test_uses(source, title, found):
    assert cheats(source, HELPER_TEST, title) == found
