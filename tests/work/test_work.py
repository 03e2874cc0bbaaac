"""Whole runs, with real git, a real database and scripted agents."""

import json
import sqlite3
import subprocess
import sys

import pytest

import outrider
from outrider.sources.git import Git
from outrider.store.work import list_rounds
from outrider.workflows.work import claims
from tests.governor.scene import FORMAT_1
from tests.work.scene import ADD_TEST, CALC, FIX, GOOD, TASK, TEST_COMMAND, by_round, issue, rival

CONSENT = {".loopover-miner.yml": "execution: {liveModeOptIn: live}\n"}
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def codes(round_):
    return [problem.code for problem in round_.problems]


def test_a_patch_is_sent_back_proven_and_left_on_a_branch(scene, home):
    (home / "outrider").mkdir()
    with sqlite3.connect(home / "outrider/outrider.db") as first_format:
        first_format.executescript(FORMAT_1.read_text())
    first_format.close()
    outrider.resume_governor()
    old_events = list(outrider.read_ledger())
    main = scene.repo.git("rev-parse", "main")
    scene.repo.git("switch", "--quiet", "--create", "mine")
    scene.repo.commit({"calc.sh": CALC + "# work of my own\n"})
    scene.repo.write({"README.md": "unsaved", "notes.txt": "mine"})
    before = scene.repo.git("status", "--porcelain", "--branch")
    prompts = scene.folder / "prompts"
    script = f'cat "$OUTRIDER_TASK_FILE" >> {prompts}\n' + by_round(FIX, ADD_TEST)

    run = scene.work(script, issues=scene.export(issue(5)), setup="echo made > by-setup.txt")

    [item] = run.items
    assert (item.status, item.issue_number, run.exit_code) == ("ready", 5, 0)
    assert list(map(codes, item.rounds)) == [["unproven_fix"], []]
    assert "unproven_fix" in prompts.read_text()
    assert "work of my own" not in prompts.read_text()
    assert scene.repo.git("show", "--format=%an %P", "--name-only", item.branch).split() == [
        *("Ada", main, "calc.sh", "tests/run.sh")
    ]
    assert scene.repo.git("status", "--porcelain", "--branch") == before
    assert "Fixes #5" in item.pull_request.body
    assert (item.governor.verdict, item.plan.is_done) == ("ask", True)
    events = list(outrider.read_ledger())
    assert events[: len(old_events)] == old_events != []
    assert [event.action_class for event in events[len(old_events) :]] == ["report", "report", "open_pr"]
    assert [codes(past.round) for past in list_rounds(Git.open(scene.repo))] == [["unproven_fix"], []]
    assert outrider.work_show(run.run_id) == run

    again = scene.work(script, issues=scene.export(issue(5)), issue=5)
    assert again.items[0].status == "skipped"
    assert item.branch in again.items[0].reason
    assert "has not changed" in scene.work(issues=scene.export(issue(5))).notes[-1]
    changed = scene.work("true", issues=scene.export(issue(5, body="Steps to reproduce: `add 2 2` prints 0.")))
    assert changed.items[0].status == "failed"


def test_a_failed_patch_is_kept_exactly_and_shown_without_its_credential(scene):
    scene.operator_policy("maxIterations: 1")
    script = f"echo 'KEY={TOKEN}' >> calc.sh; printf '\\0\\377\\r\\n' > 'odd name'; rm README.md; chmod +x calc.sh"
    run = scene.work(script + f"; echo {TOKEN}")
    assert (run.items[0].status, run.exit_code, scene.branches()) == ("failed", 1, ["main"])
    assert "secret" in codes(run.items[0].rounds[0])
    assert TOKEN not in outrider.to_json(run)

    subprocess.run(["git", "apply"], input=outrider.work_patch(run.run_id), cwd=scene.repo.path, check=True)
    assert (scene.repo.path / "calc.sh").read_text() == f"{CALC}KEY={TOKEN}\n"
    assert (scene.repo.path / "odd name").read_bytes() == b"\0\377\r\n"
    assert not (scene.repo.path / "README.md").exists()

    assert outrider.work_clean(scene.repo, forget=True).forgotten == (run.run_id,)
    assert outrider.work_list().runs == ()


@pytest.mark.parametrize(
    ("files", "items", "reason"),
    [
        ({"CONTRIBUTING.md": "We do not accept AI-generated pull requests."}, [issue(5)], "bans AI"),
        ({".loopover-miner.yml": "minerEnabled: false"}, [issue(5)], "minerEnabled"),
        ({".loopover-miner.yml": "blockedLabels: [bug]"}, [issue(5)], "blocks the label"),
        ({}, [issue(5, assignees=[{"login": "bo"}]), rival(6, closes=5)], "rival pull request: #6"),
        ({}, [issue(5, state="CLOSED")], "closed"),
    ],
)
def test_no_agent_starts_against_the_rules(scene, files, items, reason):
    scene.repo.commit(files)
    [item] = scene.work(f"touch {scene.folder}/ran", issue=5, issues=scene.export(*items)).items
    assert item.status == "skipped"
    assert reason in item.reason
    assert not (scene.folder / "ran").exists()


def test_no_agent_starts_under_a_pause(scene):
    outrider.pause_governor("lunch")
    run = scene.work(issues=scene.export(issue(5)))
    assert (run.items[0].status, run.exit_code) == ("skipped", 1)
    assert "lunch" in run.items[0].reason


def test_no_agent_starts_until_the_tests_run_and_a_command_with_a_credential_is_asked_for_again(scene):
    script = f"touch {scene.folder}/ran"
    run = scene.work(script, setup=f"KEY={TOKEN}; echo no such package; exit 1")
    assert (run.items[0].status, run.exit_code) == ("error", 3)
    assert "no such package" in run.items[0].reason
    with pytest.raises(outrider.InputError, match="--setup held a credential"):
        outrider.work_resume(run.run_id)
    assert outrider.work_resume(run.run_id, setup="", test_cmd="no-such-runner").items[0].status == "error"
    assert not (scene.folder / "ran").exists()
    outrider.work_resume(run.run_id, test_cmd=TEST_COMMAND)
    assert (scene.folder / "ran").exists()


@pytest.mark.slow
def test_a_run_stops_after_three_errors(scene):
    export = scene.export(*map(issue, range(1, 5)))
    run = scene.work(f"echo >> {scene.folder}/ran; echo 'Not logged in'; exit 1", issue=[1, 2, 3, 4], issues=export)
    assert ([item.status for item in run.items], run.exit_code) == (["error"] * 4, 3)
    assert (scene.folder / "ran").read_text() == "\n" * 3
    assert "Not logged in" in run.items[0].reason
    assert all(item.can_resume for item in run.items)


@pytest.mark.parametrize("has_rival", [False, True])
def test_the_submit_command_runs_only_if_the_governor_allows(scene, monkeypatch, has_rival):
    scene.repo.commit(CONSENT)
    scene.operator_policy("submissionMode: enforce")
    monkeypatch.setenv("OUTRIDER_MODE", "live")
    export, sent = scene.export(issue(5)), scene.folder / "sent"
    refresh = f"cat > {export} <<'END'\n{json.dumps([issue(5), rival(6, closes=5)])}\nEND\n" if has_rival else ""
    submit = f'(echo "$OUTRIDER_BRANCH"; cat "$OUTRIDER_BODY_FILE") > {sent}'
    [item] = scene.work(GOOD + refresh, issues=export, submit=submit).items
    assert item.status == "ready"
    assert item.submitted == sent.exists() == (not has_rival)
    if has_rival:
        assert (item.governor.verdict, item.governor.reason) == ("deny", "rival_pull_request")
    else:
        assert sent.read_text() == f"{item.branch}\n{item.pull_request.body}"


@pytest.mark.slow
def test_issues_come_from_github_and_the_commands_name_the_fork(scene, github):
    project = github.add("acme/calc")
    project.issue(5, TASK, "Steps to reproduce: run `add 1 2`. It prints -1.", labels=["bug"])
    project.issue(7, "half rounds down", labels=["bug"])
    project.pull(8, "Round up", "Fixes #7")
    scene.repo.git("remote", "add", "upstream", "https://github.com/acme/calc.git")
    scene.repo.git("remote", "add", "origin", "https://github.com/ada/calc.git")
    ready, taken = scene.work(issue=[5, 7]).items
    assert (ready.status, taken.status) == ("ready", "skipped")
    push, create = ready.commands
    assert push.endswith(f"push --set-upstream origin {ready.branch}")
    assert f"gh pr create --repo acme/calc --head ada:{ready.branch}" in create
    assert {request.method for request in github.requests} == {"GET"}


def test_claims_hold_across_runs(scene, monkeypatch):
    monkeypatch.setattr(claims, "_WAIT_SECONDS", 0)
    other_run = claims.Claims(str(Git.open(scene.repo).common_folder), limit=1)
    with other_run.hold("issue-5", None):
        same, other = scene.work(issue=[5, 6], issues=scene.export(issue(5), issue(6))).items
    assert (same.status, same.reason) == ("skipped", "another run is working on it")
    assert (other.status, other.can_resume) == ("skipped", True)
    assert "maxConcurrentClaims" in other.reason


def test_only_the_turn_caps_that_the_operator_wrote_apply(scene):
    outrider.pause_governor()
    caps = scene.work().caps
    assert (caps.rounds, caps.cost_usd, caps.turns, caps.turns_per_round) == (3, 5, None, None)
    scene.operator_policy("maxTurnsPerIteration: 6\ncapLimits: {turns: 20}")
    assert (scene.work().caps.turns, scene.work().caps.turns_per_round) == (20, 6)
    scene.operator_policy("capLimits: {budget: '1'}")
    with pytest.raises(outrider.InputError, match="budget"):
        scene.work()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": " "}, "the task is empty"),
        ({"task": "x", "top": 2}, "only one of"),
        ({"issue": 5}, "--issues FILE"),
        ({"issues": "missing.json"}, "not a file"),
        ({"agents": "nobody"}, "not an agent"),
        ({"agents": ["a=true", "a=false"]}, "same name"),
        ({"jobs": 0}, "--jobs"),
    ],
)
def test_bad_input_gets_one_clear_error(scene, options, message):
    with pytest.raises(outrider.InputError, match=message):
        scene.work(**options)
    assert outrider.work_list().runs == ()


@pytest.mark.parametrize(("space", "newline"), [(" ", "\r\n"), ("\u00a0", "\r")])
def test_a_tasks_markdown_heading_is_its_title(scene, space, newline):
    [item] = scene.work(task=f"#{space}{TASK}  {newline}{newline}It prints -1.").items
    assert item.title == TASK
    assert scene.repo.git("show", "--format=%s", "--no-patch", item.branch) == TASK
    assert item.pull_request.body.startswith(f'This is for "{TASK}".')


def test_a_task_that_is_done_in_one_folder_is_still_open_in_another(scene):
    assert [scene.work().items[0].status for _ in range(2)] == ["ready", "skipped"]
    options = {"task": TASK, "agents": scene.agent(GOOD), "test_cmd": TEST_COMMAND, "sandbox": False}
    assert outrider.work(scene.repo.path / "tests", **options).items[0].status == "ready"


def test_the_path_of_the_agents_copy_is_not_published(scene):
    summary = 'printf "<pull-request>\\nAdd up\\n\\nSee %s/calc.sh\\n</pull-request>\\n" "$PWD"\n'
    [item] = scene.work(GOOD + summary).items
    assert item.pull_request.body.startswith("See ./calc.sh\n")
    assert scene.repo.git("show", "--format=%b", "--no-patch", item.branch) == "See ./calc.sh"


def test_a_task_that_is_not_utf_8_is_stored_and_read_back(scene):
    run = scene.work(task=f"{TASK} in caf\udce9")
    assert run.items[0].status == "ready"
    assert [listed.run_id for listed in outrider.work_list(scene.repo).runs] == [run.run_id]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such a name")
def test_an_agent_may_write_a_file_whose_name_is_not_utf_8(scene):
    [item] = scene.work(GOOD + """echo "if (" > "$(printf 'caf\\351.py')"\n""").items
    assert item.status == "failed"
    assert "syntax_error" in codes(item.rounds[0])


def test_an_endless_timeout_is_refused_before_a_run_is_stored(scene):
    with pytest.raises(outrider.InputError, match="--timeout must be above 0 and at most"):
        scene.work(timeout=float("inf"))
    assert outrider.work_list(scene.repo).runs == ()
