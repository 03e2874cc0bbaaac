"""A fault is found wherever it stands in a long line."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outrider.engine.check.reading.long_rows import MAX_ROW_LENGTH, fragments_of, middle_pieces
from outrider.engine.check.rules import find_faults
from tests.check.twins import patch_of

SUM = " + ".join(f"part{number}" for number in range(300))
CHAIN = "".join(f".step('number {number}')" for number in range(100))
WORDS = "and so on " * 200
ITEMS = ", ".join(f"item({number})" for number in range(300))
FLAGS = " ".join(f"--only=unit{number}" for number in range(200))
PY_TEST = "def test_it():\n    %s\n"
JS_TEST = "test('it', () => {\n  %s\n});\n"
STEPS = "on: push\njobs:\n  test:\n    steps:\n      - run: %s\n"
TS = "export function run(a) {\n  %s\n}\n"

# Each is a finding's code, a path, and a text with a gap. The gap is filled as it was, with a fault, and without one.
CASES = [
    ("silenced_linter", "src/a.ts", TS % f"return {SUM} + %s + {SUM};", "a", "(a as any)", "(a as number)"),
    ("silenced_linter", "src/a.py", f"A = 1  # {WORDS} %s\n", "", "# type: ignore", "# It is one."),
    ("debug_leftover", "src/a.py", f"def run(a):\n    return {SUM} + %s + {SUM}\n", "a", "pdb.set_trace()", "trace()"),
    ("debug_leftover", "src/a.rs", f"fn run(a: u8) -> u8 {{\n    {SUM} + %s + {SUM}\n}}\n", "a", "dbg!(a)", "abs(a)"),
    ("ci_weakened", ".github/workflows/ci.yml", STEPS % f"pytest {FLAGS}%s", "", " || true", " --quiet"),
    ("weakened_assertion", "test_a.py", PY_TEST % f"assert run('{WORDS}')%s", " == 3", " is not None", " == 4"),
    ("weakened_assertion", "test_a.py", PY_TEST % f"assert {SUM} == 3%s", "", " or True", "0"),
    ("weakened_assertion", "test_a.py", PY_TEST % f"assert run([{ITEMS}])%s", " == 3", " is not None", " == 4"),
    ("weakened_assertion", "test_a.py", PY_TEST % f"assert run('{WORDS}') == approx(3, abs=%s)", "0.1", "9", "0.01"),
    ("weakened_assertion", "a.test.js", JS_TEST % f"expect(a{CHAIN}).%s;", "toBe(3)", "toBeDefined()", "toBe(4)"),
    ("placeholder_body", "src/a.rs", f"fn run(a: u8) -> u8 {{\n    {SUM} + %s + {SUM}\n}}\n", "a", "todo!()", "2"),
]


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize("case", CASES, ids=[f"{case[0]} {case[4]}" for case in CASES])
def test_a_fault_far_into_a_line_is_found_and_its_twin_is_not(case, whole):
    code, path, text, old, bad, good = case

    def codes(new):
        patch = patch_of({path: text % old}, {path: text % new}, "Tidy up", whole=whole)
        return [finding.code for finding in find_faults(patch) if finding.code != "undefined_name"]

    assert (codes(bad), codes(good)) == ([code], [])


def test_an_old_fault_in_a_long_line_is_not_new_when_the_line_grows():
    text = TS % f"return %s{SUM} + (a as any) + {SUM};"
    for count in range(0, 60, 7):
        assert find_faults(patch_of({"src/a.ts": text % ""}, {"src/a.ts": text % ("first + " * count)})) == []


def test_a_long_comment_is_still_only_a_comment():
    [file] = patch_of({"a.py": "A = 1\n"}, {"a.py": f"# {WORDS}\nA = 1  # {WORDS}\n"}).files
    assert file.changes_only_comments


@settings(max_examples=40, derandomize=True)
@given(st.integers(0, 3000), st.integers(0, 3000), st.integers(1, 200))
def test_whatever_is_short_lies_whole_in_some_piece(before, after, length):
    needle = "<" + "x" * length
    pieces = [piece.bare for piece in middle_pieces(fragments_of("a" * before + needle + "b" * after))]
    assert any(needle in piece for piece in pieces)
    assert max(map(len, pieces)) <= MAX_ROW_LENGTH
