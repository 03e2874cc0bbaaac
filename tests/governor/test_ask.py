import json

import pytest

from outrider.errors import InputError
from outrider.workflows.governor.ask import ask_governor
from outrider.workflows.governor.control import pause_governor, read_ledger, report_run, resume_governor
from outrider.workflows.governor.status import governor_status
from tests.governor.scene import BAN, FAULT, GOAL_SPEC, NOW, OPT_IN, PATCH, TEXT, codes, set_policy, start_work


def test_out_of_the_box_it_only_records_what_would_have_happened(clone):
    good = ask_governor("open_pr", clone, **TEXT)
    clone.write(FAULT)
    bad = ask_governor("open_pr", clone, **TEXT)
    assert (good.allowed, good.verdict, good.if_live) == (False, "ask", "allow")
    assert (bad.allowed, bad.verdict, bad.if_live) == (False, "ask", "deny")
    assert "conflict_markers" in codes(bad)
    assert [(event.repo_full_name, event.decision, event.reason) for event in read_ledger()] == [
        ("acme/widgets", "dry_run", "observe_mode_active:would_have_allowed"),
        ("acme/widgets", "dry_run", "observe_mode_active:would_have_blocked"),
    ]


def test_it_takes_all_three_consents(live, folder, monkeypatch):
    assert ask_governor("comment", folder).allowed
    monkeypatch.setenv("OUTRIDER_MODE", "true")
    assert codes(ask_governor("comment", folder)) == ["operator_not_live"]
    monkeypatch.setenv("OUTRIDER_MODE", "live")
    set_policy("submissionMode: observe")
    assert codes(ask_governor("comment", folder)) == ["observe_mode_active"]
    set_policy("submissionMode: enforce")
    (folder / GOAL_SPEC).unlink()
    assert codes(ask_governor("comment", folder)) == ["repo_not_live"]


def test_no_file_in_the_repository_loosens_a_limit(repo, monkeypatch):
    loose = "submissionMode: enforce\ncapLimits: {budget: 1000}\n"
    start_work(repo, {"policy.yml": loose, ".loopover-ams.yml": loose, GOAL_SPEC: OPT_IN + loose})
    monkeypatch.setenv("OUTRIDER_MODE", "live")
    monkeypatch.chdir(repo)
    assert codes(ask_governor("comment")) == ["observe_mode_active"]
    assert report_run(budget=5).should_halt


@pytest.mark.parametrize(
    ("policy", "files"),
    [
        ("capLimits:\n  budget: 0,5", {}),
        ("slop_threshold: clean", {}),
        ("", {GOAL_SPEC: OPT_IN + "blockedPaths: greet.py"}),
        ("", {".loopover.yml": "gate:\n\tlinkedIssue: block"}),
    ],
)
def test_a_setting_that_is_not_understood_needs_a_person(live, repo, policy, files):
    set_policy(f"submissionMode: enforce\n{policy}")
    decision = ask_governor("open_pr", start_work(repo, files), **TEXT)
    assert (decision.verdict, codes(decision)) == ("ask", ["settings_not_understood"])


def test_a_patch_can_neither_opt_itself_in_nor_delete_a_ban(live, repo):
    start_work(repo, {GOAL_SPEC: ""})
    repo.commit({GOAL_SPEC: OPT_IN})
    assert codes(ask_governor("comment", repo)) == ["repo_not_live"]
    repo.git("checkout", "--quiet", "main")
    repo.commit({"AI_POLICY.md": BAN})  # after the branch left
    repo.git("checkout", "--quiet", "trim")
    assert codes(ask_governor("open_pr", repo, **TEXT)) == ["ai_policy_banned"]


@pytest.mark.parametrize(
    ("file", "text", "verdict", "code"),
    [
        ("CONTRIBUTING.md", BAN, "deny", "ai_policy_banned"),
        (GOAL_SPEC, OPT_IN + "killSwitch: {paused: true}", "deny", "repo_kill_switch_active"),
        (GOAL_SPEC, OPT_IN + "minerEnabled: false", "deny", "repo_opted_out"),
        (GOAL_SPEC, OPT_IN + "issueDiscoveryPolicy: discouraged", "ask", "issues_discouraged"),
        (
            "AI_POLICY.md",
            "Pull requests from autonomous agents are not allowed.",
            "ask",
            "ai_policy_no_autonomous_agents",
        ),
        (
            "AI_POLICY.md",
            "AI-assisted pull requests need prior approval from a maintainer.",
            "ask",
            "ai_policy_prior_approval",
        ),
    ],
)
def test_a_restriction_counts_even_in_the_work_tree(live, clone, file, text, verdict, code):
    clone.write({file: text})
    decision = ask_governor("open_issue", clone)
    assert (decision.verdict, codes(decision)) == (verdict, [code])


def test_rules_that_were_read_before_are_never_stale(live, folder):
    for guide, allowed in [("Welcome.", True), (BAN, False), ("Welcome.", True)]:
        (folder / "CONTRIBUTING.md").write_text(guide)
        assert ask_governor("comment", folder).allowed == allowed
    (folder / ".github").mkdir()
    (folder / ".github/AI_POLICY.md").write_text(BAN)
    assert not ask_governor("comment", folder).allowed


def test_a_pull_request_is_held_to_check(live, repo):
    start_work(repo, {"AI_POLICY.md": "You must disclose any use of AI tools in the pull request description."})
    assert ask_governor("open_pr", repo).verdict == "ask"
    undisclosed = ask_governor("open_pr", repo, **TEXT)
    assert (undisclosed.verdict, codes(undisclosed)) == ("deny", ["ai_policy_disclosure"])
    disclosed = {"title": TEXT["title"], "description": TEXT["description"] + " Written with Claude Code."}
    assert ask_governor("open_pr", repo, **disclosed).allowed
    repo.write({".github/workflows/ci.yml": "on: push\n"})
    held = ask_governor("open_pr", repo, **disclosed)
    assert (held.verdict, codes(held)) == ("ask", ["predicted_gate_not_passing:neutral"])


def test_a_credential_in_the_text_is_denied_and_never_stored(live, clone):
    token = "ghp_" + "Zr8k2LmQ9xVt4WbN7cHs1JdY6uFe3PaG5oKi"
    assert codes(ask_governor("open_pr", clone, **TEXT | {"title": f"Use {token}"})) == ["secret_in_text"]
    assert token not in json.dumps([event.payload for event in read_ledger()])


def test_the_same_patch_goes_once_but_may_be_asked_about_again(live, repo):
    start_work(repo, {GOAL_SPEC: OPT_IN + "selfPlagiarism: {similarityThreshold: 1}"})
    repo.commit({f"docs/{name}.md": "Text\n" for name in "abcdef"}, "Describe the trimming")
    assert ask_governor("open_pr", repo, **TEXT).allowed
    assert ask_governor("open_pr", repo, **TEXT).allowed
    repo.git("checkout", "--quiet", "-b", "again")
    repo.write({"docs/g.md": "Text\n"})
    assert codes(ask_governor("open_pr", repo, **TEXT)) == ["near_duplicate_self_plagiarism"]


def test_the_rate_limit_has_a_window_that_a_wrong_clock_cannot_stretch(live, folder):
    answers = [ask_governor("open_issue", folder, now="2030-01-01") for _ in range(4)]
    assert [answer.allowed for answer in answers] == [True, True, True, False]
    assert answers[-1].objections[0].action == "Try again in 60 s."
    assert ask_governor("comment", folder, now="2030-01-01").allowed
    assert not ask_governor("open_issue", folder, now=NOW).allowed
    assert ask_governor("open_issue", folder, now="2026-07-04T12:01:00Z").allowed


def test_a_rehearsal_uses_up_nothing(folder):
    assert {ask_governor("open_issue", folder, now=NOW).if_live for _ in range(5)} == {"allow"}


def test_pause_and_resume(live, folder, monkeypatch):
    assert [pause_governor("Too noisy").changed, pause_governor().changed] == [True, False]
    assert "Too noisy" in ask_governor("comment", folder).objections[0].detail
    assert [resume_governor().changed, resume_governor().changed] == [True, False]
    assert ask_governor("comment", folder).allowed
    monkeypatch.setenv("OUTRIDER_KILL_SWITCH", "On")
    assert resume_governor().paused_by_variable
    assert ask_governor("comment", folder).verdict == "deny"
    assert [event.decision for event in read_ledger()] == ["tripped", "paused", "resumed", "allow", "paused"]


def test_usage_adds_up_and_only_the_operator_clears_a_halt(live, folder):
    assert not report_run(folder, budget=4, outcome="done").should_halt
    assert not report_run(folder, budget=4).should_halt
    assert report_run(folder, budget=1, outcome="done").reason == "budget_exceeded"
    set_policy("submissionMode: enforce\ncapLimits: {budget: 100}")
    assert resume_governor().halted == ("local/plain",)
    assert codes(ask_governor("comment", folder)) == ["run_already_halted"]
    assert resume_governor(folder).halted == ()
    assert ask_governor("comment", folder).allowed


def test_three_failures_in_a_row_halt_the_run(folder):
    outcomes = ["failed", "failed", "done", "failed", "requeued", "failed", "failed"]
    assert [report_run(folder, outcome=outcome).should_halt for outcome in outcomes] == [False] * 6 + [True]


def test_another_repository_is_judged_by_its_own_rules(live, clone, github):
    github.add("other/strict", {"CONTRIBUTING.md": BAN})
    github.add("other/open", {GOAL_SPEC: OPT_IN})
    github.add("other/quiet", {"README.md": "Hello"})
    assert codes(ask_governor("comment", clone, target="other/strict")) == ["ai_policy_banned"]
    assert codes(ask_governor("comment", clone, target="other/quiet")) == ["repo_not_live"]
    assert codes(ask_governor("comment", "other/missing")) == ["ai_policy_unclear", "repo_not_live"]
    assert codes(ask_governor("open_pr", clone, target="other/open", **TEXT)) == ["another_repository"]
    clone.write({"AI_POLICY.md": BAN})
    assert ask_governor("comment", clone, target="other/open").allowed
    github.requests.clear()
    assert codes(ask_governor("comment", clone, target="parent/widgets")) == ["ai_policy_banned"]
    assert codes(ask_governor("comment", clone, target="ACME/Widgets")) == ["ai_policy_banned"]
    assert not github.requests


def test_another_branch_is_checked_as_committed(live, clone):
    clone.git("checkout", "--quiet", "-b", "broken")
    clone.commit(FAULT)
    clone.write(PATCH)
    assert ask_governor("open_pr", clone, head="ann:trim", **TEXT).allowed
    assert "conflict_markers" in codes(ask_governor("open_pr", clone, head="broken", **TEXT))


@pytest.mark.parametrize(
    "call",
    [
        lambda clone: ask_governor("merge", clone),
        lambda clone: ask_governor("comment", clone, target="no name"),
        lambda clone: ask_governor("comment", clone.path / "missing"),
        lambda clone: ask_governor("open_pr", clone, base="missing"),
        lambda clone: report_run(clone, budget=-1),
        lambda clone: report_run(clone, budget=float("nan")),
    ],
)
def test_bad_arguments_are_refused_and_not_recorded(clone, call):
    with pytest.raises(InputError):
        call(clone)
    assert not list(read_ledger())


def test_status_gives_the_answers_without_recording_them(live, clone, home):
    assert set(governor_status(clone).verdicts.values()) == {"allow"}
    assert not list(home.rglob("*.db"))
    for _ in range(3):
        ask_governor("open_issue", clone, now=NOW)
    assert governor_status(clone, now=NOW).verdicts == {"open_pr": "allow", "open_issue": "deny", "comment": "allow"}


def test_the_command_exits_0_only_if_the_action_may_go_ahead(live, clone, outrider):
    line = ("governor", "ask", "open_pr", clone, "--title", TEXT["title"], "--description-file", "-")
    allowed = outrider(*line, stdin=TEXT["description"])
    assert (allowed.returncode, allowed.stdout) == (0, "Allowed: pull request in acme/widgets.\n")
    assert outrider("governor", "report", clone, "--turns", 20).returncode == 1
    denied = outrider("governor", "ask", "comment", clone, "--json")
    assert (denied.returncode, json.loads(denied.stdout)["allowed"]) == (1, False)
    status = outrider("governor", "status", clone, env={"OUTRIDER_MODE": ""}).stdout
    for words in (
        "denied",
        "outrider governor resume acme/widgets",
        "OUTRIDER_MODE=live",
        "20 of 20 turns",
        "Calibration",
    ):
        assert words in status
