"""The traps between a log and the truth about it."""

import pytest

from tests.learn.logs import REJECTION, WRAPCHECK, Claude


def test_tool_results_start_no_episode(learned):
    counts = learned(Claude("a").say("fix it").repair()).counts
    assert (counts.human_prompts, counts.episodes, counts.repairs) == (1, 1, 1)


@pytest.mark.parametrize("command", ["go test ./... 2>&1 | tail -20", "go test ./...; echo done", "go test || true"])
def test_exit_code_0_is_not_a_pass(learned, command):
    counts = learned(Claude("a").run(command, "\x1b[31mFAIL\x1b[0m\ta").edit().run(command, "ok  \ta")).counts
    assert (counts.failed_commands, counts.hidden_failures, counts.repairs) == (0, 1, 1)


def test_a_piped_check_that_shows_neither_outcome_is_unknown(learned):
    counts = learned(Claude("a").run("go test", "FAIL", 1).edit().run("go test | head -1", "go: downloading")).counts
    assert (counts.hidden_failures, counts.repairs) == (0, 0)


@pytest.mark.parametrize("command", ["go test | grep FAIL", "go test && git commit"])
def test_another_commands_exit_code_is_not_the_checks(learned, command):
    assert learned(Claude("a").run(command, "", 1).edit().run(command, "ok  \ta")).counts.repairs == 0


def test_exit_code_1_of_a_search_is_an_answer(learned):
    sessions = (
        Claude(name).run("rg todo", "", 1).run("rg -i todo", "a").run("diff a b", WRAPCHECK, 1) for name in "ab"
    )
    assert learned(*(session.edit().run("mise run lint") for session in sessions)).findings == ()


def test_one_check_has_many_spellings(learned):
    session = Claude("a").run("cd /home/ann/shop && mise run lint 2>&1 | tail -9", WRAPCHECK).edit()
    assert learned(session.run("timeout 90 mise run lint")).counts.repairs == 1


def test_copied_history_counts_once(learned):
    original, resumed = Claude("a").say("use pnpm, not npm").repair(), Claude("b", day=2)
    resumed.records = [record | {"sessionId": "b"} for record in original.records]
    result = learned(original, resumed.run("ls"))
    assert (result.counts.human_prompts, result.counts.tool_calls, result.counts.failed_commands) == (1, 5, 1)
    assert result.findings == ()


def test_a_later_copy_completes_a_call_that_was_cut_off(learned):
    cut, whole = Claude("a").say("x" * 9000).run("make", "no", 1), Claude("b", day=2)
    whole.records, cut.records = cut.records[1:], cut.records[:-1]
    assert learned(cut, whole).counts.failed_commands == 1


def test_one_project_has_many_paths(learned):
    folders = {"a": "/home/ann/shop", "b": "/Users/bo/work/shop/.worktrees/2", "c": "C:\\Users\\cy\\shop"}
    sessions = (
        Claude(name, cwd).read("ci.yml", "File does not exist.").read("ci.yaml") for name, cwd in folders.items()
    )
    assert [(it.signature, it.session_count) for it in learned(*sessions).findings] == [("ci.yml", 3)]


@pytest.mark.parametrize("message", [REJECTION, "PreToolUse:Edit hook error: no"])
def test_a_refused_call_is_neither_an_edit_nor_a_failed_check(learned, message):
    unedited = Claude("a").run("pytest", "1 failed", 1).call("Edit", {"file_path": "a.py"}, message, True).run("pytest")
    unchecked = Claude("b").call("Bash", {"command": "pytest"}, message, True).edit().run("pytest")
    assert learned(unedited, unchecked).counts.repairs == 0


def test_an_episode_in_which_a_guard_acted_joins_no_group(learned):
    assert learned(Claude("a").repair(), Claude("b").repair()).counts.groups == 1
    guarded = Claude("b").repair().call("Bash", {"command": "git push"}, "PreToolUse:Bash hook error: no", True)
    assert learned(guarded).counts.groups == 0


def test_no_edit_repairs_the_sandbox(learned):
    denied = "--- FAIL: TestServe\npanic: listen tcp6 [::1]:0: bind: operation not permitted"
    result = learned(*(Claude(name).repair(denied, "go test") for name in "ab"))
    assert (result.counts.repairs, [finding.kind for finding in result.findings]) == (0, ["sandbox"])


def test_until_leaves_out_what_came_later(learned):
    assert learned(Claude("a").repair(), Claude("b", day=9).repair(), until="2026-03-05").counts.sessions == 1
