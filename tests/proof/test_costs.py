"""A proof spares the runs that cannot change its verdict, and keeps what it learnt before the time ran out."""

from collections import Counter

import pytest

from outrider import check
from outrider.engine.proof.costs import CostModel, Timings
from tests.proof.projects import DEBT, DEPOSIT, FIX, FIX_AND_REGRESSION, NEW_TEST, PROJECT, price_tests, suite

pytestmark = pytest.mark.slow

FILES = ["a", "b", "c", "d", "e"]
OTHER_TESTS = {"tests/test_other.py": suite("", **{f"other{number}": "pass" for number in range(4)})}


def costs(**file_seconds):
    """The files are so short, and the suite so quick, that the budget is the least: five seconds."""
    return CostModel(dict.fromkeys(["closest", *FILES], 100), Timings(file_seconds))


def test_a_batch_is_a_part_of_the_budget_unless_the_runner_is_slow_to_start():
    assert costs(closest=0.5).next_batch(FILES, [], start_up=0.1).files == ["a", "b"]
    assert costs(closest=0.5).next_batch(FILES, [], start_up=2).files == FILES


def test_what_a_batch_took_counts_against_the_budget_and_a_file_that_does_not_fit_is_passed_over():
    model = costs(a=3, b=3, c=1.5, d=1, e=1)
    assert model.next_batch(FILES, ["a"], start_up=0.1).files == ["c"]
    assert model.next_batch(FILES, ["a", "c"], start_up=0.1).files == []


def test_a_runner_that_gives_no_times_gets_one_batch_and_all_the_patience():
    assert costs(closest=0).next_batch(FILES, [], start_up=0.1) == (FILES, 15)
    assert costs(closest=0.01).next_batch(FILES, [], start_up=0.1) == (FILES, 5)


def test_a_related_file_that_is_too_slow_does_not_hide_what_a_nearer_one_found(start, slow_suite):
    slow = suite("import time\nimport shop.cart", slow="time.sleep(600)")
    closest = price_tests(wait="__import__('time').sleep(0.2)")
    repo = start(closest | {"tests/test_slow.py": slow + "# The length makes it look slow.\n" * 60})
    repo.write(FIX_AND_REGRESSION)
    proof = check(repo, run=True).proof
    assert proof.broken == (DEPOSIT,)
    assert "1 related test file did not fit" in proof.notes[0]


def test_a_hunk_is_tried_on_the_proving_file_first_and_then_on_the_rest(start):
    repo = start(OTHER_TESTS)
    prices = FIX["src/shop/prices.py"] + "\n\ndef third(a):\n    return a / 3\n"
    cart = PROJECT["src/shop/cart.py"].replace("half", "third").replace("third(a)", "third(a * 1.5)")
    repo.write({"src/shop/prices.py": prices, "src/shop/cart.py": cart} | NEW_TEST)
    activities = []
    proof = check(repo, run=True, progress=lambda activity, *_: activities.append(activity)).proof
    assert (proof.status, proof.untested) == ("proven", ())
    # The new test misses the fix. Only the cart's test misses the other hunks, so each of those takes two runs.
    runs = Counter(activity for activity in activities if activity.startswith("Taking out hunk"))
    assert sorted(runs.values()) == [1, 2, 2, 2]


def test_a_broken_patch_in_a_longer_suite_still_names_the_old_test_beside_it_that_it_fixed(start, monkeypatch):
    monkeypatch.setattr("outrider.workflows.proof.comparison.QUICK_SECONDS", 0)
    repo = start(NEW_TEST)
    repo.write(FIX_AND_REGRESSION)
    proof = check(repo, run=True).proof
    assert (proof.broken, proof.fixed) == ((DEPOSIT,), (DEBT,))
