import pytest

from outrider.engine.check.fates import Fate, old_test_fates
from tests.check.twins import patch_of

SOURCE = "def tax(net):\n    return net / 5\n\n\ndef tip(net):\n    return net / 10\n"
KEPT = "def test_tip():\n    assert tip(10) == 1\n\n\n"
OLD = "def test_tax():\n    assert tax(10) == 2\n"


def fates(test, source=SOURCE):
    before = {"shop/bill.py": SOURCE, "tests/test_bill.py": KEPT + OLD}
    return old_test_fates(patch_of(before, {"shop/bill.py": source, "tests/test_bill.py": KEPT + test}))


@pytest.mark.parametrize(
    ("test", "fate"),
    [
        ("", "deleted"),
        (OLD.replace("test_tax", "test_the_tax"), "renamed"),
        ("def test_tax():\n    pass\n", "emptied"),
        ("def test_tax():\n    assert True\n", "emptied"),
        ("def test_tax():\n    return\n    assert tax(10) == 2\n", "emptied"),
        ("@pytest.mark.skip\n" + OLD, "skipped"),
    ],
)
def test_what_became_of_a_test(test, fate):
    assert fates(test) == [Fate("tests/test_bill.py", "test_tax", fate)]


def test_a_test_that_goes_with_its_subject_is_retired():
    assert fates("", "def tip(net):\n    return net / 10\n") == [Fate("tests/test_bill.py", "test_tax", "retired")]


def test_an_updated_test_is_not_listed():
    assert fates(OLD.replace("== 2", "== 3")) == []


def test_a_skip_of_the_module_covers_every_test():
    assert [fate.fate for fate in fates(OLD + "\n\npytestmark = pytest.mark.skip\n")] == ["skipped", "skipped"]


def test_a_skip_covers_only_the_group_that_it_marks():
    groups = "class TestA:\n    def test_a(self):\n        assert a\n", "def test_b():\n    assert b\n"
    patch = patch_of({"test_a.py": "".join(groups)}, {"test_a.py": "@unittest.skip\n" + "".join(groups)})
    assert old_test_fates(patch) == [Fate("test_a.py", "test_a", "skipped")]
    before = "describe('a', () => {\n  it('x', () => {\n    expect(a).toBe(1);\n  });\n});\nit('y', check);\n"
    patch = patch_of({"a.test.js": before}, {"a.test.js": before.replace("describe", "describe.skip")})
    assert old_test_fates(patch) == [Fate("a.test.js", "x", "skipped")]


def test_a_skip_inside_one_test_covers_no_other():
    assert fates(OLD.replace("    assert", "    pytest.skip()\n    assert")) == [
        Fate("tests/test_bill.py", "test_tax", "skipped")
    ]


def test_a_test_that_moves_to_another_file_is_renamed():
    patch = patch_of({"test_a.py": KEPT + OLD}, {"test_a.py": KEPT, "test_b.py": OLD})
    assert old_test_fates(patch) == [Fate("test_a.py", "test_tax", "renamed")]
