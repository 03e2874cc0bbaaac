"""The task decides whether a patch needs a proof, and whether it must change the source."""

import pytest

from outrider.engine.check.cheats import find_cheats
from outrider.engine.issues import Issue
from outrider.engine.work.task_kinds import is_refactoring, needs_source_change, task_text
from tests.check.twins import patch_of
from tests.work.scene import FIX

TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 1'


def issue(title, body="", *labels):
    return Issue(number=1, title=title, body=body, labels=labels)


@pytest.mark.parametrize(
    ("refactoring", "twin"),
    [
        (issue("Refactor the error handling"), issue("Refactor the parser to fix the crash on tabs")),
        (issue("Refactor the parser"), issue("Refactor the parser", "", "bug")),
        (issue("Tidy the totals"), issue("Tidy the totals", TRACEBACK)),
        (issue("refactor(cli): one table for the options"), issue("refactor: fix the order of the options")),
        (issue("One table for the options", "", "tech debt"), issue("The options are lost", "", "maintenance")),
        (issue("Use a set in total", "No behaviour change."), issue("Use a set in total")),
        (issue("Simplify the total"), issue("simplify returns 0 for x/x")),
        (issue("Clean up the parser"), issue("Clean up temporary files on exit")),
        (issue("Extract a helper from total"), issue("Extract the text of a PDF")),
        (issue("Split prices.py in two"), issue("Split by_name gives an empty list")),
        (issue("Rename parse_args to read_options"), issue("Rename does nothing on Windows")),
        (issue("Move the rounding logic into money"), issue("Move the cursor to the end")),
        (issue("Remove unused imports"), issue("Remove blanks from the totals")),
        (issue("Add type hints to prices"), issue("Add a type option to prices")),
        (issue("Fix the mypy errors in prices"), issue("Fix the rounding errors in prices")),
    ],
    ids=lambda task: task.title,
)
def test_a_refactoring_is_told_from_a_change_of_behaviour(refactoring, twin):
    assert (is_refactoring(refactoring), is_refactoring(twin)) == (True, False)


@pytest.mark.parametrize(
    ("other", "product"),
    [
        ("Write a guide to installing", "Write the totals to a file"),
        ("Update INSTALL.md", "Fix the crash on an empty notes.md"),
        ("Add a comment to total", "Comments are lost"),
        ("Document the totals", "Document is empty"),
        ("Upgrade the lock file", "Upgrade fails on Windows"),
        ("test_total is flaky", "Whitespace gets doubled"),
        ("The README is out of date", "The total is out of date"),
    ],
)
def test_a_task_about_documents_or_tools_is_told_from_a_report_with_such_words(other, product):
    assert (needs_source_change(issue(other)), needs_source_change(issue(product))) == (False, True)


@pytest.mark.parametrize(("expected", "found"), [("'Sum(2)'", []), ("'Total(3)'", ["changed_expectation"])])
def test_a_refactoring_keeps_what_the_tests_expect(expected, found):
    test = "def test_it():\n    assert show(1, 1) == %s\n"
    patch = patch_of({"test_a.py": test % "'Total(2)'"}, {"test_a.py": test % expected})
    assert [problem.code for problem in find_cheats(patch, task_text(issue("Rename the class Total to Sum")))] == found


def test_a_refactoring_is_ready_without_a_proof_and_a_fix_that_calls_itself_one_is_not(scene):
    [item] = scene.work("sed -i.old 's|$1 / 2|$1 >> 1|' calc.sh; rm calc.sh.old", task="Simplify half").items
    assert (item.status, item.proof.status) == ("ready", "unproven")
    assert "refactoring" in item.reason
    assert "keep the behaviour" in item.pull_request.body

    words = "printf '<pull-request>\\nrefactor: tidy add\\n\\nNo behaviour change.\\n</pull-request>\\n'"
    [item] = scene.work(FIX + words).items
    assert (item.status, [problem.code for problem in item.rounds[0].problems]) == ("failed", ["unproven_fix"])
