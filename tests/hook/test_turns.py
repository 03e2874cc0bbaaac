"""The Stop hook, through the events that a client sends."""

import json
import os
import shutil
import time

import pytest

from outrider import init, undo_init
from outrider.cli.hook_answer import answer_event
from outrider.workflows import check as check_workflow
from tests.governor.scene import BAN, set_policy
from tests.init.scene import BREAK, CONFLICT, HARMLESS, PROJECT, TEST_COMMAND
from tests.repositories import Repository

pytestmark = pytest.mark.slow


def send(name, folder, client="claude", **fields):
    event = {"hook_event_name": name, "session_id": "one", "cwd": str(folder), **fields}
    return answer_event(json.dumps(event), client, init_only=True) or {}


def prompt(folder):
    assert send("UserPromptSubmit", folder) == {}


def stop(folder, **fields):
    return send("Stop", folder, **fields)


@pytest.fixture
def shop(repo):
    repo.commit(PROJECT)
    init(repo, agents=["claude", "cursor"], test_cmd=TEST_COMMAND)
    return repo


@pytest.fixture
def checks(monkeypatch):
    """The changed files of each check. The tests are left out, since the lines alone show a conflict."""
    seen, real_check = [], check_workflow.check

    def check(repo, base, head, **options):
        result = real_check(repo, base=base, head=head)
        seen.append([file.path for file in result.changed_files])
        return result

    monkeypatch.setattr(check_workflow, "check", check)
    return seen


def test_a_broken_test_sends_the_agent_back_until_it_is_mended(shop, monkeypatch):
    for name, value in {"COUNT": "1", "KEY_0": "safe.bareRepository", "VALUE_0": "explicit"}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)  # As Copilot CLI does.
    shop.write({"staged.txt": "a\n"})
    shop.git("add", "staged.txt")
    prompt(shop)
    shop.write(BREAK)
    state = shop.git("status", "--porcelain"), shop.git("for-each-ref"), (shop.path / ".git/index").read_bytes()
    answer = stop(shop)
    assert (answer["decision"], "the price is 4" in answer["reason"]) == ("block", True)
    assert state[2] == (shop.path / ".git/index").read_bytes()
    assert state[:2] == (shop.git("status", "--porcelain"), shop.git("for-each-ref"))

    shop.write(PROJECT | HARMLESS)
    assert "no error" in stop(shop)["systemMessage"]
    assert stop(shop) == {}


def test_an_agent_that_checks_with_its_own_command_does_not_change_the_hooks(shop):
    prompt(shop)
    shop.write(BREAK)
    proof = check_workflow.check(shop, run=True, test_cmd="true").proof
    assert "for this run only" in proof.notes[-1]
    assert "the price is 4" in stop(shop)["reason"]


def test_it_gives_up_with_a_word_and_never_checks_one_patch_twice(shop, checks):
    set_policy("maxIterations: 2\n")
    prompt(shop)
    shop.write(CONFLICT)
    assert "last time" not in stop(shop)["reason"]
    prompt(shop)  # Gemini CLI and Copilot CLI send the reason as a prompt.
    shop.commit()
    assert "last time" in stop(shop)["reason"]
    answer = stop(shop)
    assert ("decision" in answer, "greet.py:1" in answer["systemMessage"]) == (False, True)
    prompt(shop)
    assert (stop(shop), len(checks)) == ({}, 1)
    shop.write(HARMLESS)
    assert ["decision" in stop(shop) for _ in range(2)] == [True, False]


def test_the_users_edits_before_and_between_turns_are_left_alone(shop, checks):
    shop.write(CONFLICT)
    prompt(shop)
    shop.write({"__pycache__/a.pyc": b"\0"})
    assert stop(shop) == {}
    shop.write(BREAK | {"tests/test_price.sh": None})
    prompt(shop)
    assert stop(shop) == {}
    prompt(shop)
    shop.write(HARMLESS)
    shop.git("commit", "--all", "--message", "Commit the user's edits too")
    assert ("decision" in stop(shop), checks) == (False, [["name.sh"]])


def test_the_patch_runs_from_the_start_of_the_conversation(shop, checks):
    for files in ({"a.sh": "a\n"}, HARMLESS, {"a.sh": None}):
        prompt(shop)
        shop.write(files)
        stop(shop)
    assert checks == [["a.sh"], ["a.sh", "name.sh"], ["name.sh"]]


@pytest.mark.parametrize("move", ["merge --no-edit theirs", "rebase theirs", "checkout theirs"])
@pytest.mark.parametrize("works", [False, True])
def test_what_git_brings_is_not_the_agents(shop, checks, move, works):
    shop.git("checkout", "-qb", "theirs")
    shop.commit(CONFLICT)
    shop.git("checkout", "-q", "main")
    shop.commit({"mine.sh": "a\n"})
    prompt(shop)
    if works and "checkout" not in move:
        shop.commit(HARMLESS)
    shop.git(*move.split())
    if works:
        shop.commit({"more.sh": "b\n", **HARMLESS})
    assert ("decision" in stop(shop), checks) == (False, [["more.sh", "name.sh"]] * works)


@pytest.mark.parametrize(
    "steps",
    [
        "checkout main; merge fix",
        "checkout main; checkout fix",
        "checkout main; commit --allow-empty -m Other; checkout fix; rebase main",
        "checkout main; STOP; merge fix",
    ],
)
def test_the_agents_own_commit_stays_its_work_when_git_brings_it_back(shop, checks, steps):
    prompt(shop)
    shop.git("checkout", "-b", "fix")
    shop.commit(CONFLICT)
    for step in steps.split("; "):
        if step == "STOP":
            assert stop(shop) == {}
            prompt(shop)
        else:
            shop.git(*step.split())
    assert (stop(shop)["decision"], checks) == ("block", [["greet.py"]])


def test_a_folder_that_became_a_link_and_the_users_git_settings_do_not_stop_the_check(shop, checks):
    shop.commit({"old/a.sh": "a\n"})
    for setting in ("core.autocrlf", "core.safecrlf", "core.splitIndex"):
        shop.git("config", setting, "true")
    prompt(shop)
    shutil.rmtree(shop.path / "old")
    (shop.path / "old").symlink_to("tests")
    shop.write(CONFLICT)
    assert stop(shop)["decision"] == "block"
    assert (sorted(checks[0]), list(shop.path.glob(".git/sharedindex*"))) == (["greet.py", "old", "old/a.sh"], [])


def test_it_follows_the_agent_into_a_worktree(shop, checks, tmp_path):
    shop.git("worktree", "add", "-q", tmp_path / "tree")
    (tmp_path / "tree/users.py").write_text(CONFLICT["greet.py"])
    prompt(shop)
    time.sleep(0.02)  # File times are coarser than the clock.
    (tmp_path / "tree/greet.py").write_text(CONFLICT["greet.py"])
    assert (stop(tmp_path / "tree")["decision"], checks) == ("block", [["greet.py"]])


def test_leaving_the_folder_hides_nothing_even_before_the_first_commit(repo, checks, tmp_path):
    init(repo, agents="claude")
    prompt(repo)
    repo.write(CONFLICT)
    assert stop(tmp_path)["decision"] == "block"


def test_only_a_finished_agent_is_judged(shop, checks):
    prompt(shop)
    shop.write(CONFLICT)
    assert stop(shop, background_tasks=[{"type": "subagent"}]) == {}
    assert stop(shop, background_tasks=[{"type": "shell"}])["decision"] == "block"


def test_cursor_gets_a_follow_up(shop, checks):
    fields = {"cwd": None, "workspace_roots": [str(shop)], "cursor_version": "3"}
    send("beforeSubmitPrompt", shop, "cursor", **fields)
    shop.write(CONFLICT)
    assert send("stop", shop, "cursor", status="aborted", **fields) == {}
    assert send("stop", shop, "claude", status="completed", **fields) == {}
    assert "greet.py:1" in send("stop", shop, "cursor", status="completed", **fields)["followup_message"]


def test_tests_run_only_where_the_user_ran_init(shop, tmp_path):
    copy = Repository(shutil.copytree(shop, tmp_path / "copy"))
    prompt(copy)
    copy.write(BREAK)
    assert "No tests were run: run `outrider init`" in stop(copy)["systemMessage"]
    prompt(shop)
    undo_init(shop)
    shop.write(BREAK | CONFLICT)
    assert stop(shop) == {}


def test_what_the_agent_cannot_fix_goes_to_the_user(shop):
    shop.commit({"CONTRIBUTING.md": BAN})
    init(shop, agents="claude", test_cmd="no-such-runner")
    assert "did not see this conversation begin" in stop(shop)["systemMessage"]
    shop.write(HARMLESS)
    answer = stop(shop)
    assert ("decision" in answer, "No tests were run" in answer["systemMessage"]) == (False, True)


def test_a_conversation_goes_on_after_git_has_pruned_its_trees(shop, checks):
    shop.write(HARMLESS)
    prompt(shop)
    shop.git("prune")
    shop.write(BREAK)
    assert "cannot check" in stop(shop)["systemMessage"]
    prompt(shop)
    stop(shop)
    shop.git("prune")
    prompt(shop)
    shop.write({os.fsdecode(b"caf\xe9.sh"): "a\n", **CONFLICT})
    assert stop(shop)["decision"] == "block"


def test_a_stop_with_nothing_new_loads_no_rules(shop, outrider):
    prompt(shop)
    event = json.dumps({"hook_event_name": "Stop", "session_id": "one", "cwd": str(shop)})
    done = outrider("hook", "--client", "claude", "--init-only", stdin=event, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert (done.returncode, done.stdout) == (0, "")
    assert ("hook.turns" in done.stderr, "engine.check" in done.stderr, " click" in done.stderr) == (True, False, False)
