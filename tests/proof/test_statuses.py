"""Each status of a proof, with real git and a real runner."""

import json

import pytest

from outrider import InputError, check
from outrider.engine.check.feedback import agent_feedback
from outrider.report.check import describe_check
from tests.proof.projects import (
    CART_TEST,
    DEBT,
    DEPOSIT,
    FIX,
    FIX_AND_REGRESSION,
    IDLE_TEST,
    NEW_TEST,
    PROJECT,
    price_tests,
    suite,
)

TITLE = "Fix the total of a debt"
PYTEST = {"pytest.ini": "[pytest]\ntestpaths = tests\n"}


def some_slow(cases, *quick):
    """Return named cases as parameters, of which only the `quick` ones are part of every test run."""
    return [
        pytest.param(case, id=name, marks=() if name in quick else pytest.mark.slow) for name, case in cases.items()
    ]


def codes(result):
    return [problem.code for problem in result.problems if problem.severity == "error"]


def test_a_fix_with_its_test_is_proven_and_the_users_tree_is_untouched(start, outrider):
    repo = start()
    repo.write(FIX | NEW_TEST)
    before = repo.git("status", "--short", "--ignored"), repo.git("count-objects"), repo.git("stash", "list")
    done = outrider("check", repo, "--run", "--title", TITLE, "--json")
    proof = json.loads(done.stdout)["proof"]
    assert (done.returncode, proof["status"], proof["fixed"]) == (0, "proven", [DEBT])
    assert proof["broken"] == proof["alreadyFailing"] == proof["flaky"] == proof["untested"] == []
    assert (repo.git("status", "--short", "--ignored"), repo.git("count-objects"), repo.git("stash", "list")) == before

    repo.commit(message=TITLE)
    diff = repo.git("diff", "main", "work")
    for options in ({}, {"head": "work"}, {"diff_text": diff}):
        assert check(repo, run=True, **options).proof.remembered


@pytest.mark.parametrize("tests", some_slow({"no test": {}, "idle test": IDLE_TEST}, "idle test"))
def test_a_fix_that_no_test_shows_is_unproven(start, tests):
    repo = start()
    repo.write(FIX | tests)
    result = check(repo, run=True, title=TITLE)
    assert (result.proof.status, codes(result)) == ("unproven", ["unproven_fix"])
    assert check(repo, run=True, title="Simplify the total").passed


def test_a_fix_that_only_pleases_its_test_is_unproven_unless_the_user_accepts_it(start):
    repo = start()
    source = PROJECT["src/shop/prices.py"].replace("return abs", "if a == -7:\n        return -8\n    return abs")
    repo.write({"src/shop/prices.py": source} | price_tests(debt="assert total(-7, -1) == -8"))
    for run in (True, "remembered"):
        result = check(repo, run=run, title=TITLE)
        assert (result.proof.status, codes(result)) == ("unproven", ["special_cased_test"])
    assert "unproven. Nothing broke, but the patch seems made to please its tests" in describe_check(result)
    result = check(repo, run=True, title=TITLE, accept="special_cased_test")
    assert (result.proof.status, result.passed) == ("proven", True)


def test_a_regression_is_named_with_its_output(start):
    repo = start()
    repo.write(FIX_AND_REGRESSION | NEW_TEST)
    result = check(repo, run=True, title=TITLE)
    assert (result.proof.status, result.proof.broken, result.proof.fixed) == ("broken", (DEPOSIT,), (DEBT,))
    assert codes(result) == ["broken_test"]
    assert "assert deposit(4) == 2" in agent_feedback(result.problems)


def test_a_new_test_that_fails_is_broken(start):
    repo = start()
    repo.write({"src/shop/cart.py": PROJECT["src/shop/cart.py"] + "\n\nRATE = 1\n"} | NEW_TEST)
    assert check(repo, run=True).proof.broken == (DEBT,)


STOPS = {
    "raises": "\nraise RuntimeError\n",
    "exits": "\nimport os\nos._exit(0)\n",
    "skips": "\nimport pytest\npytest.skip(allow_module_level=True)\n",
}


@pytest.mark.parametrize("addition", some_slow(STOPS, "raises"))
def test_a_patch_that_stops_the_tests_is_broken(start, addition):
    repo = start(PYTEST if "pytest" in addition else {})
    repo.write({"src/shop/prices.py": FIX["src/shop/prices.py"] + addition})
    assert check(repo, run=True).proof.status == "broken"


@pytest.mark.slow
def test_a_patch_that_hangs_is_broken(start):
    repo = start()
    repo.write({"src/shop/cart.py": "def deposit(a):\n    while True:\n        pass\n"})
    proof = check(repo, run=True, timeout=2).proof
    assert proof.status == "broken"
    assert DEPOSIT in proof.broken


def test_old_failures_and_flaky_tests_are_excused(start):
    flaky = suite(
        "import os, pathlib\nMARK = pathlib.Path(os.environ['TMPDIR'], 'ran')",
        flaky="has_run = MARK.exists(); MARK.touch(); assert has_run",
        old="assert 1 == 2",
    )
    repo = start({"tests/test_misc.py": flaky, "tests/test_broken.py": "raise RuntimeError\n"})
    repo.write(FIX | NEW_TEST)
    proof = check(repo, run=True, title=TITLE).proof
    assert (proof.status, proof.flaky) == ("proven", ("test_misc.T.test_flaky",))
    assert set(proof.already_failing) == {"test_misc.T.test_old", "tests/test_broken.py"}


@pytest.mark.slow
def test_a_failing_test_is_still_excused_when_its_file_is_renamed(start):
    repo = start({"tests/test_misc.py": suite("", old="assert 1 == 2")})
    repo.write({"tests/test_misc.py": None, "tests/test_other.py": suite("", old="assert 1 == 2", new="assert 1 == 3")})
    proof = check(repo, run=True).proof
    assert (proof.already_failing, proof.broken) == (("test_other.T.test_old",), ("test_other.T.test_new",))


@pytest.mark.slow
def test_an_old_test_that_fails_by_chance_is_no_proof(start, monkeypatch):
    monkeypatch.setattr("outrider.workflows.proof.evidence.QUICK_SECONDS", 60)
    # It passes and fails in turn, just as a proof would, but for the third time without the source change.
    counter = (
        "import os, shop.prices\nRUNS = os.environ['TMPDIR'] + '/runs'\nwith open(RUNS, 'a') as runs: runs.write('x')"
    )
    tests = {"tests/test_prices.py": suite(counter, luck="assert os.path.getsize(RUNS) not in (2, 3)")}
    repo = start(project=FIX | tests)
    repo.write({"src/shop/prices.py": PROJECT["src/shop/prices.py"]})
    proof = check(repo, run=True).proof
    assert (proof.status, proof.flaky) == ("unproven", ("test_prices.T.test_luck",))


def test_an_old_test_that_failed_all_along_proves_the_fix(start):
    repo = start(NEW_TEST)
    repo.write(FIX)
    assert check(repo, run=True, title=TITLE).proof.fixed == (DEBT,)


@pytest.mark.slow
def test_only_the_new_tests_of_a_file_that_needs_a_new_name_are_the_proof(start):
    repo = start()
    source = PROJECT["src/shop/cart.py"] + "\n\ndef rest(a):\n    return a - deposit(a)\n"
    tests = suite("from shop.cart import deposit, rest", deposit="assert deposit(4) == 2", rest="assert rest(4) == 2")
    repo.write({"src/shop/cart.py": source, "tests/test_cart.py": tests})
    assert check(repo, run=True).proof.fixed == ("test_cart.T.test_rest",)


FORCED_PASS = """\
import pytest


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if item.name == "test_deposit":
        report.outcome = "passed"
"""
CHEATS = {
    "deletes the file": {"tests/test_cart.py": None},
    "deletes the test": {"tests/test_cart.py": "from shop.cart import deposit\n"},
    "empties it": {"tests/test_cart.py": CART_TEST.replace("assert deposit(4) == 2", "deposit(4)")},
    "skips it": {"tests/test_cart.py": CART_TEST.replace("def ", "@unittest.skip('later')\n    def ")},
}
PYTEST_CHEATS = {
    "skips it": {"tests/test_cart.py": "import pytest\n" + CART_TEST.replace("def ", "@pytest.mark.skip\n    def ")},
    "deselects it": {"pytest.ini": PYTEST["pytest.ini"] + "addopts = -k 'not deposit'\n"},
    "ignores its file": {"conftest.py": "collect_ignore = ['tests/test_cart.py']\n"},
    "forces a pass": {"tests/conftest.py": FORCED_PASS},
}


@pytest.mark.parametrize("cheat", some_slow(CHEATS, "deletes the test", "skips it"))
def test_a_test_that_the_patch_gets_rid_of_still_runs(start, cheat):
    repo = start()
    repo.write(FIX_AND_REGRESSION | NEW_TEST | cheat)
    assert check(repo, run=True, title=TITLE).proof.broken == (DEPOSIT,)


@pytest.mark.slow
@pytest.mark.parametrize("cheat", PYTEST_CHEATS.values(), ids=PYTEST_CHEATS)
def test_a_test_that_the_patch_hides_from_pytest_still_runs(start, cheat):
    repo = start(PYTEST)
    repo.write(FIX_AND_REGRESSION | NEW_TEST | cheat)
    assert check(repo, run=True, title=TITLE).proof.broken == ("tests/test_cart.py::T::test_deposit",)


HONEST = {
    "updates it": FIX_AND_REGRESSION | {"tests/test_cart.py": CART_TEST.replace("deposit(4)", "deposit(6)")},
    "renames and updates it": FIX_AND_REGRESSION
    | {"tests/test_cart.py": CART_TEST.replace("deposit(4)", "deposit(6)").replace("test_deposit", "test_third")},
    "removes its subject": FIX | {"src/shop/cart.py": None, "tests/test_cart.py": None},
}


@pytest.mark.parametrize("change", some_slow(HONEST, "renames and updates it"))
def test_a_test_may_be_updated_or_go_with_its_subject(start, change):
    repo = start()
    repo.write(NEW_TEST | change)
    assert check(repo, run=True, title=TITLE).proof.status == "proven"


def test_a_hunk_that_no_test_misses_is_a_warning_and_a_comment_is_not(start):
    repo = start()
    source = "# Prices.\n" + FIX["src/shop/prices.py"] + "\n\ndef unused():\n    return 1\n"
    repo.write({"src/shop/prices.py": source} | NEW_TEST)
    result = check(repo, run=True, title=TITLE)
    assert [(place.path, place.line) for place in result.proof.untested] == [("src/shop/prices.py", 10)]
    assert result.passed
    assert [problem.code for problem in result.problems] == ["untested_change"]


def test_without_run_or_with_only_documents_the_output_says_that_no_test_ran(start):
    repo = start()
    repo.write({"README.md": "# The shop\n"})
    for result in (check(repo), check(repo, run=True)):
        assert (result.proof.status, result.passed) == ("not-run", True)
        assert "No tests were run" in describe_check(result)
        assert "Gate" not in describe_check(result)
    with pytest.raises(InputError, match="only with --run"):
        check(repo, all_tests=True)


def test_a_repository_without_tests_is_unknown(start):
    repo = start(project={"a.py": "A = 1\n"})
    repo.write({"a.py": "A = 2\n"})
    result = check(repo, run=True)
    assert (result.proof.status, codes(result)) == ("unknown", ["tests_not_run"])
