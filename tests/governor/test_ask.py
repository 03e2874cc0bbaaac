import json

import pytest
from msgspec.structs import replace

from outrider.engine.governor.objections import Objection
from outrider.engine.issues import Issue
from outrider.errors import InputError
from outrider.report.governor import decision_text
from outrider.workflows.governor.ask import ask_governor
from outrider.workflows.governor.control import pause_governor, read_ledger, report_run, resume_governor
from outrider.workflows.governor.status import governor_status, objections_to_starting
from tests.governor.scene import BAN, FAULT, GOAL_SPEC, NOW, OPT_IN, PATCH, TEXT, codes, set_policy, start_work


def test_out_of_the_box_it_only_records_what_would_have_happened(clone):
    good = ask_governor("open_pr", clone, **TEXT)
    clone.commit(FAULT)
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
def test_a_setting_that_is_not_understood_needs_a_person(live, repo, widgets, policy, files):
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


def test_a_pull_request_is_held_to_check(live, repo, widgets):
    start_work(repo, {"AI_POLICY.md": "You must disclose any use of AI tools in the pull request description."})
    assert ask_governor("open_pr", repo).verdict == "ask"
    undisclosed = ask_governor("open_pr", repo, **TEXT)
    assert (undisclosed.verdict, codes(undisclosed)) == ("deny", ["ai_policy_disclosure"])
    disclosed = {"title": TEXT["title"], "description": TEXT["description"] + " Written with Claude Code."}
    assert ask_governor("open_pr", repo, **disclosed).allowed
    repo.commit({".github/workflows/ci.yml": "on: push\n"})
    held = ask_governor("open_pr", repo, **disclosed)
    assert (held.verdict, codes(held)) == ("ask", ["predicted_gate_not_passing:neutral"])


def test_pause_and_resume(live, folder, monkeypatch):
    assert [pause_governor("Too noisy").changed, pause_governor().changed] == [True, False]
    assert "Too noisy" in ask_governor("comment", folder).objections[0].detail
    assert [resume_governor().changed, resume_governor().changed] == [True, False]
    assert ask_governor("comment", folder).allowed
    monkeypatch.setenv("OUTRIDER_KILL_SWITCH", "On")
    assert resume_governor().paused_by_variable
    assert ask_governor("comment", folder).verdict == "deny"
    assert [event.decision for event in read_ledger()] == ["tripped", "paused", "resumed", "allow", "paused"]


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


def test_a_pull_request_is_its_commits_and_not_the_work_tree(live, clone):
    clone.write(FAULT)
    assert ask_governor("open_pr", clone, **TEXT).allowed
    clone.commit()
    clone.write(PATCH)
    assert "conflict_markers" in codes(ask_governor("open_pr", clone, **TEXT))
    clone.git("reset", "--quiet", "main")
    uncommitted = ask_governor("open_pr", clone, **TEXT)
    assert (uncommitted.verdict, uncommitted.objections[0].action) == ("deny", "Commit the change first.")


def test_a_clone_of_one_branch_cannot_opt_itself_in(live, clone, tmp_path):
    clone.git("checkout", "--quiet", "main")
    clone.git("clone", "--quiet", "--depth=1", "--branch=trim", f"file://{clone}", str(tmp_path / "copy"))
    (objection,) = ask_governor("comment", tmp_path / "copy").objections
    assert (objection.code, "does not know its default branch" in objection.detail) == ("repo_not_live", True)


def test_a_rival_pull_request_is_an_objection(live, clone, widgets):
    widgets.pull(8, "Another matter", body="Fixes #70, and mentions #7")
    widgets.pull(9, "An earlier try", body="Fixes #7", state="closed")
    assert ask_governor("open_pr", clone, **TEXT).allowed
    widgets.pull(10, "Strip the name", body="Closes #7")
    decision = ask_governor("open_pr", clone, **TEXT)
    assert (decision.verdict, "rival_pull_request" in codes(decision)) == ("deny", True)
    assert "#10 also closes #7" in decision.objections[0].detail
    clone.commit(message="Explain the trimming of names\n\nFixes #7")
    assert "rival_pull_request" in codes(ask_governor("open_pr", clone))


def test_a_person_decides_if_github_cannot_be_searched_for_rivals(live, repo):
    start_work(repo)
    decision = ask_governor("open_pr", repo, **TEXT)
    assert (decision.verdict, codes(decision)) == ("ask", ["rivals_unknown"])
    assert ask_governor("open_pr", repo, title=TEXT["title"], description="Names kept their spaces.").allowed


def test_a_guide_that_takes_no_pull_requests_stops_only_those(live, repo):
    start_work(repo, {"CONTRIBUTING.md": "This project does not take pull requests."})
    assert codes(ask_governor("open_pr", repo, **TEXT)) == ["guide_no_pull_requests"]
    assert governor_status(repo).verdicts == {"open_pr": "deny", "open_issue": "allow", "comment": "allow"}


def test_a_guide_that_wants_an_accepted_issue(live, repo, widgets):
    start_work(repo, {"CONTRIBUTING.md": "You may only open pull requests for issues labelled `accepted`."})
    unread = ask_governor("open_pr", repo, **TEXT)
    assert (unread.verdict, codes(unread)) == ("ask", ["guide_accepted_issue"])
    widgets.issue(7, "Names keep their spaces", labels=["bug"])
    assert ask_governor("open_pr", repo, **TEXT).verdict == "deny"
    widgets.issue(7, "Names keep their spaces", labels=["accepted"])
    assert ask_governor("open_pr", repo, **TEXT).allowed


def test_only_what_no_patch_could_remove_keeps_an_agent_from_starting(repo):
    def reasons(*labels):
        issue = Issue(number=7, title="Names keep their spaces", labels=labels)
        return [objection.code for objection in objections_to_starting(repo, issue)]

    start_work(repo, {"CONTRIBUTING.md": "You may only open pull requests for issues labelled `accepted`."})
    assert (reasons("accepted"), reasons("bug")) == ([], ["guide_accepted_issue"])
    repo.write({"AI_POLICY.md": BAN})
    pause_governor()
    assert reasons("accepted") == ["global_kill_switch_active", "ai_policy_banned"]
    assert len(list(read_ledger())) == 1


def test_a_cure_that_several_objections_share_is_said_once(clone):
    objections = [Objection("broken_test", "fix", f"Test {number} fails.", "Fix the code.") for number in range(2)]
    objections.append(Objection("secret", "fix", "A token is in it.", "Remove it."))
    decision = replace(ask_governor("comment", clone, description="Thanks."), objections=tuple(objections))
    assert "- Test 0 fails. Fix the code.\n- Test 1 fails.\n- A token is in it. Remove it." in decision_text(decision)
