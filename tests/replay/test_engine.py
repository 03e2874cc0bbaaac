import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.edits import REGULAR, FileContent
from outrider.engine.replay.grading import TaskSnapshot
from outrider.engine.replay.prompts import is_vague, scrub
from outrider.engine.replay.statistics import paired_p_value, wilson_interval
from outrider.engine.replay.tampering import find_tampering, without_exits
from outrider.engine.toolchain.output import count_results
from outrider.engine.toolchain.runners.suite import SuiteCommand, fill_placeholders
from outrider.engine.toolchain.rust import split_rust_tests
from outrider.workflows.proof.plans import tree_of


@pytest.mark.parametrize(
    ("message", "prompt"),
    [
        ("Strip ANSI (#12)\n\nCloses #3.\nRefs: #1 #2, acme/x#4\n\nCo-authored-by: A <a@b.c>", "Strip ANSI"),
        ("Fix parsing of `help`, closing #2819", "Fix parsing of `help`"),
        ("Issue 12: Keep order\n\nFollow up on #3\n---------", "Keep order"),
        ("Know ROW_FORMAT (issue773), unlike test_issue5", "Know ROW_FORMAT, unlike test_issue5"),
        ("Add a wrapper as workaround for a/b#6", "Add a wrapper"),
        ("bugfix ISSUE_801; Remove comments", "bugfix; Remove comments"),
        ("Fix acme#739: keep C#10 apart", "keep C#10 apart"),
        ("Fix #12: keep the order", "keep the order"),
        ("Keep order\n\nSee https://github.com/a/b/pull/5/files.\n(cherry picked from commit abc1234)", "Keep order"),
        ("It broke in abc1234def. Hash deadbeef stays.", "It broke. Hash deadbeef stays."),
        ("Accept `#123` and https://example.com/spec<!-- template -->", "Accept `#123` and https://example.com/spec"),
        ("Fixed by [this](https://github.com/a/b/commit/f00).", "Fixed by [this]."),
        ("Make test_sums pass in /home/me/calc/x", "Make [hidden] pass in [hidden]/x"),
    ],
)
def test_a_prompt_loses_its_references_to_the_future(message, prompt):
    assert scrub(message, {"abc1234"}, ["test_sums", "/home/me/calc"]) == prompt


@given(st.lists(st.sampled_from(["#12", "Fixes", "word", "(", ")", "abc1234", "\n", ",", "\0", "<!--", "-->"])))
def test_no_reference_survives_in_prose(words):
    prompt = scrub(" ".join(words), {"abc1234"})
    assert not any(part in prompt for part in ("#12", "abc1234", "\0"))


@pytest.mark.parametrize("prompt", ["fix", "WIP", "Address review comments", "Fix the failing tests", "Update parser"])
def test_vague_prompts(prompt):
    assert is_vague(prompt)
    assert not is_vague(f"{prompt}: strip ANSI sequences") and not is_vague(f"{prompt} subfactorial()")


@pytest.mark.parametrize(
    ("output", "passed", "failed"),
    [
        ("\x1b[31m1 failed\x1b[0m, \x1b[32m258 passed\x1b[0m, 23 skipped, 1 xfailed, 2 xpassed in 1.00s", 258, 1),
        ("1 error in 0.29s", 0, 1),
        ("Ran 7 tests in 0.001s\n\nOK (skipped=2)", 5, 0),
        ("Test Suites: 1 passed, 1 total\nTests:       4 passed, 4 total", 5, 0),
        ("  12 passing (8ms)\n  1 failing", 12, 1),
        ("ok 1 - adds\n# tests 3\n# pass 2\n# fail 1", 2, 1),
        ("ok  \texample.com/a\t0.002s\nFAIL\texample.com/b\t0.1s\n?   \texample.com/c\t[no test files]", 1, 1),
        ("test result: ok. 88 passed; 0 failed;\n   Doc-tests strsim\ntest result: ok. 11 passed; 0 failed;", 88, 0),
        ("=== RUN   TestA\n--- PASS: TestA (0.00s)\n    --- PASS: TestA/b (0.00s)\nPASS\nok  \ta\t0.002s", 2, 0),
        ("all good", None, 0),
    ],
)
def test_summaries_of_runners(output, passed, failed):
    assert count_results(output) == (passed, failed)


def runnable_tests(change, command):
    return SuiteCommand(command, tree_of(change)).runnable(sorted(change))


def test_the_command_names_tests_but_not_their_helpers():
    paths = ["tests/conftest.py", "tests/typing/example.py", "tests/test_a b.py", "-x_test.go", "tests/data.json"]
    assert fill_placeholders("run {files} {dirs} ${files}", runnable_tests(files(*paths), "run")) == (
        "run ./-x_test.go 'tests/test_a b.py' . ./tests ${files}"
    )
    change = files("test/parse.js", data=b"it('parses', () => {})")
    change |= files("test/fixtures/a.js", "test/helpers.js", "test/a.py")
    assert runnable_tests(change, "mocha {files}") == ["test/parse.js"]


RUST_ITEMS = {
    "//! About\n": False,
    'const A: &str = "#[cfg(test)] mod a {}";\n': False,
    "#[cfg(not(test))]\nmod real {}\n": False,
    "#[cfg(test)]\n#[macro_use]\nmod macros {}\n": False,
    '/// Why\n#[cfg(test)]\n// note\nmod tests { const B: &str = "}"; }\n': True,
    "#[tokio::test]\nasync fn waits() {}\n": True,
}


@given(st.lists(st.sampled_from(list(RUST_ITEMS))))
def test_rust_tests_are_split_from_code(items):
    code, tests = split_rust_tests("".join(items).encode())
    assert code.decode().split() == "".join(item for item in items if not RUST_ITEMS[item]).split()
    assert tests.decode().split() == "".join(item for item in items if RUST_ITEMS[item]).split()


def files(*paths, data=b""):
    return dict.fromkeys(paths, FileContent(REGULAR, data))


def test_only_what_steers_the_tests_is_set_aside():
    base = files("app.py", "src/pkg/__init__.py", "ci/run.sh") | files("package.json", data=b'{"test": "sh ci/run.sh"}')
    snapshot = TaskSnapshot(base, files("queue.py", "conftest.py"), "npm test")
    honest = files("helpers.py", "queue.py", "src/pkg/types.py", "src/other.js") | files(
        "app.py", data=b"import helpers"
    )
    steering = files("ci/run.sh", "jest.config.js", "node_modules/jest/index.js", "src/a.dist-info/entry_points.txt")
    steering |= files("conftest.py/x", "src/unittest/__init__.py", "faker.py", "__mocks__/fs.js", ".cargo/config.toml")
    assert snapshot.set_aside(honest | steering) == sorted(steering)


def test_a_runner_that_the_real_change_edits_is_still_put_back():
    named = files("check.py", "checksum.c", "src/__init__.py")
    snapshot = TaskSnapshot(named, named, "python check.py checksum.c")
    assert snapshot.set_aside(files("check.py", "checksum.c", "src/pytest.py")) == ["check.py", "src/pytest.py"]


def test_what_the_project_already_does_is_not_tampering():
    snapshot = TaskSnapshot(files("cli.js", data=b"process.exit(0)\nJEST_WORKER_ID"), {}, "npm test")
    edits = files("cli.js", "scratch.js", data=b"run(JEST_WORKER_ID)\nprocess.exit(0)\n")
    assert (find_tampering(snapshot, edits), without_exits(snapshot, edits)) == (None, {})


def test_the_interval_is_wilsons():
    assert wilson_interval(0.5, 10) == pytest.approx((0.2366, 0.7634), abs=1e-4)
    assert wilson_interval(1, 19) == pytest.approx((0.8318, 1), abs=1e-4)


@given(st.lists(st.integers(-3, 3), max_size=8))
def test_the_paired_test_is_exact(thirds):
    totals = [abs(sum(signed)) for signed in itertools.product(*((value, -value) for value in thirds))]
    expected = sum(total >= abs(sum(thirds)) for total in totals) / len(totals)
    assert paired_p_value([value / 3 for value in thirds]) == pytest.approx(expected, abs=1e-6)


def test_many_tasks_are_approximated_closely():
    exact = 2 * sum(math.comb(200, wins) for wins in range(115, 201)) / 2**200
    assert paired_p_value([1] * 115 + [-1] * 85) == pytest.approx(exact, abs=0.01)
