"""Rates, repeats and caps stop a flood, and let honest work through."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.config import CapLimits
from outrider.engine.governor.proposals import EarlierPatch, find_repeat, fingerprint_lines
from outrider.engine.governor.rates import CountedSubmission, reached_limit
from outrider.engine.governor.runs import Usage
from outrider.workflows.governor.ask import ask_governor
from outrider.workflows.governor.control import read_ledger, record_usage, report_run, resume_governor
from tests.governor.scene import GOAL_SPEC, NOW, OPT_IN, PATCH, TEXT, codes, set_policy, start_work
from tests.repositories import Repository

START = datetime(2026, 7, 4, 12, tzinfo=UTC)
UNLINKED = {"title": TEXT["title"], "description": "Names kept their spaces. Tested with pytest."}


def ask_issue(folder, title, seconds=0):
    return ask_governor("open_issue", folder, title=title, now=START + timedelta(seconds=seconds))


def test_what_a_person_is_asked_to_approve_counts(tmp_path):
    assert [ask_issue(tmp_path, f"Idea {number}").if_live for number in range(5)] == ["allow"] * 3 + ["deny"] * 2
    assert ask_issue(tmp_path, "Idea 0").if_live == "allow"
    assert ask_issue(tmp_path, "Idea 4").if_live == "deny"
    assert ask_issue(tmp_path, "Idea 4", seconds=60).if_live == "allow"


def test_under_enforce_the_limit_denies_without_an_opt_in(live, tmp_path):
    assert [ask_issue(tmp_path, f"Idea {number}").verdict for number in range(4)] == ["ask"] * 3 + ["deny"]


def test_one_submission_counts_once_until_it_is_a_loop(tmp_path):
    answers = [ask_issue(tmp_path, "The same idea") for _ in range(12)]
    assert [answer.if_live for answer in answers] == ["allow"] * 10 + ["deny"] * 2
    assert codes(answers[-1])[0] == "repeated_submission"
    assert [ask_issue(tmp_path, f"Idea {number}").if_live for number in range(3)] == ["allow", "allow", "deny"]
    assert ask_issue(tmp_path, "The same idea", seconds=3600).if_live == "allow"


def test_a_branch_counts_once_however_its_text_changes(clone):
    answers = [ask_governor("open_pr", clone, **UNLINKED | {"title": f"Trim {n} names"}, now=NOW) for n in range(4)]
    assert {answer.if_live for answer in answers} == {"allow"}


def test_the_wait_is_true_however_often_the_agent_asks(live, folder):
    assert [ask_issue(folder, "Idea", seconds).allowed for seconds in (0, 10, 20)] == [True] * 3
    assert {ask_issue(folder, "Idea", 30).objections[0].action for _ in range(20)} == {"Try again in 30 s."}
    assert [ask_issue(folder, "Idea", seconds).allowed for seconds in (59, 60, 61, 70)] == [False, True, False, True]
    assert [event.decision for event in read_ledger(event_type="throttled", limit=1)] == ["throttle"]


def test_a_wrong_clock_cannot_stretch_the_window(live, folder):
    answers = [ask_governor("open_issue", folder, now="2030-01-01") for _ in range(4)]
    assert [answer.allowed for answer in answers] == [True, True, True, False]
    assert ask_governor("comment", folder, now="2030-01-01").allowed
    assert not ask_governor("open_issue", folder, now=NOW).allowed
    assert ask_governor("open_issue", folder, now="2026-07-04T12:01:00Z").allowed


def test_the_limit_over_all_repositories():
    earlier = [CountedSubmission(START, f"acme/r{number}", "open_pr", None) for number in range(30)]
    new = CountedSubmission(START, "acme/new", "open_pr", None)
    assert reached_limit(new, earlier[1:]) is None
    assert reached_limit(new, earlier).scope == "global"


@given(st.lists(st.integers(0, 40), max_size=30))
def test_no_minute_holds_more_than_the_limit_and_each_wait_is_enough(gaps):
    sent, now = [], START
    for gap in gaps:
        now += timedelta(seconds=gap)
        if limit := reached_limit(CountedSubmission(now, "a/b", "open_pr", None), sent):
            assert reached_limit(CountedSubmission(now + limit.wait, "a/b", "open_pr", None), sent) is None
        else:
            sent.append(CountedSubmission(now, "a/b", "open_pr", None, allowed=True))
    assert all(fourth.time - first.time >= timedelta(minutes=1) for first, fourth in zip(sent, sent[3:], strict=False))


def test_the_same_lines_go_once_but_may_be_asked_about_again(live, repo):
    start_work(repo, {GOAL_SPEC: OPT_IN + "selfPlagiarism: {similarityThreshold: 1}"})
    repo.commit({"docs/trim.md": "".join(f"Rule {number}.\n" for number in range(9))}, "Describe the trimming")
    assert ask_governor("open_pr", repo, **UNLINKED).allowed
    assert ask_governor("open_pr", repo, **UNLINKED).allowed
    repo.git("checkout", "--quiet", "-b", "again")
    repo.git("mv", "docs/trim.md", "docs/names.md")
    repo.commit({"docs/more.md": "One more line.\n"}, "Describe one more rule")
    assert codes(ask_governor("open_pr", repo, **UNLINKED)) == ["near_duplicate_self_plagiarism"]


def test_another_change_to_the_same_files_is_no_repeat(live, clone):
    lock = {"poetry.lock": "".join(f"hash{number}\n" for number in range(60))}
    clone.commit(lock, "Lock the dependencies again")
    ask_governor("open_pr", clone, **UNLINKED)
    clone.git("checkout", "--quiet", "-b", "capitals", "main")
    capitals = {path: text.replace("strip", "title").replace("' a '", "'A'") for path, text in PATCH.items()}
    clone.commit(capitals | lock, "Give names their capitals")
    assert "near_duplicate_self_plagiarism" not in codes(ask_governor("open_pr", clone, **UNLINKED))


@pytest.mark.parametrize(("second_line", "allowed"), [("Try our product.", False), ("It needs Python.", True)])
def test_another_repositorys_readme(live, tmp_path, second_line, allowed):
    answers = []
    for name, line in [("one", "Try our product."), ("two", second_line)]:
        repo = Repository(tmp_path / name)
        repo.commit({"README.md": f"# {name}\n", GOAL_SPEC: OPT_IN})
        repo.git("checkout", "--quiet", "-b", "docs")
        repo.commit({"README.md": f"# {name}\n\n{line}\n"}, "Say more in the README")
        answers.append(ask_governor("open_pr", repo, **UNLINKED).allowed)
    assert answers == [True, allowed]


def test_lines_that_a_person_was_asked_about_go_back_to_a_person(clone):
    ask_governor("open_pr", clone, **UNLINKED)
    clone.git("checkout", "--quiet", "-b", "again")
    decision = ask_governor("open_pr", clone, **UNLINKED)
    assert (decision.if_live, codes(decision)[0]) == ("ask", "near_duplicate_self_plagiarism")


@pytest.mark.parametrize(("start", "end", "is_repeat"), [(100, 5000, True), (2000, 7000, False), (0, 200, False)])
def test_the_fingerprint_of_a_large_patch_is_a_fair_sample(start, end, is_repeat):
    earlier = EarlierPatch("a/b", "one", fingerprint_lines(f"+x = {n}" for n in range(5000)), was_sent=True)
    fingerprint = fingerprint_lines(f"+\tx={n}" for n in range(start, end))
    assert (find_repeat(fingerprint, [earlier], 0.85) is not None) == is_repeat


@pytest.mark.parametrize("usage", [{"turns": 35}, {"budget": 6}, {"elapsed_ms": 2_000_000}])
def test_finished_work_is_not_halted_for_what_it_took(live, folder, usage):
    assert not report_run(folder, **usage, outcome="done").should_halt
    assert ask_governor("comment", folder).allowed
    assert report_run(folder, **usage, outcome="failed").should_halt
    assert ask_governor("comment", folder).verdict == "deny"


def test_usage_adds_up_and_only_the_operator_clears_a_halt(live, folder):
    assert not report_run(folder, budget=4, outcome="done").should_halt
    assert not report_run(folder, budget=4).should_halt
    assert report_run(folder, budget=1).reason == "budget_exceeded"
    assert report_run(folder, outcome="done").reason == "prior_halt"
    set_policy("submissionMode: enforce\ncapLimits: {budget: 100}")
    assert resume_governor().halted == ("local/plain",)
    assert codes(ask_governor("comment", folder)) == ["run_already_halted"]
    assert resume_governor(folder).halted == ()
    assert ask_governor("comment", folder).allowed


def test_three_failures_in_a_row_halt_the_run(folder):
    outcomes = ["failed", "failed", "done", "failed", "requeued", "failed", "failed"]
    assert [report_run(folder, outcome=outcome).should_halt for outcome in outcomes] == [False] * 6 + [True]


def test_an_attempt_that_keeps_its_own_total_halts_only_itself(live, folder):
    step, limits = Usage(budget_spent=3), CapLimits()
    assert not record_usage(folder, step, earlier=Usage(), limits=limits).should_halt
    assert record_usage(folder, step, earlier=step, limits=limits).reason == "budget_exceeded"
    assert [event.decision for event in read_ledger(folder)] == ["continue", "halt"]
    assert ask_governor("comment", folder).allowed
