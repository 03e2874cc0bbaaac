"""Each client's events and answers. The shapes of all but Cursor's are those that the real clients send."""

import json

import pytest

from outrider import init
from outrider.cli import hook_answer
from outrider.cli.hook_entry import _may_need_answer, answer_if_hook
from outrider.cli.hook_judge import judge
from outrider.engine.hook.clients import HOOK_CLIENTS
from outrider.engine.hook.events import read_event
from outrider.workflows.hook.calls import find_submissions

LINE = {"command": "gh issue comment 7 --body Thanks"}
SHELL_EVENTS = {
    "claude": {"hook_event_name": "PreToolUse", "prompt_id": "p", "tool_name": "Bash", "tool_input": LINE},
    "codex": {"hook_event_name": "PreToolUse", "turn_id": "t", "tool_name": "Bash", "tool_input": LINE},
    "gemini": {"hook_event_name": "BeforeTool", "timestamp": "t", "tool_name": "run_shell_command", "tool_input": LINE},
    "copilot": {"hook_event_name": "PreToolUse", "timestamp": "t", "tool_name": "Bash", "tool_input": LINE},
    "cursor": {"hook_event_name": "beforeShellExecution", "cursor_version": "3", **LINE},
}
ANSWERS = {
    "claude": '"permissionDecision": "ask"',
    "codex": '"permissionDecision": "deny"',
    "gemini": '{"decision": "deny"',
    "copilot": '"permissionDecision": "ask"',
    "cursor": '{"permission": "deny"',
}


@pytest.fixture
def asking(monkeypatch):
    """A governor that leaves everything to a person. test_hook.py runs the real one."""
    monkeypatch.setattr(hook_answer, "_judge_apart", lambda question: ("ask", "Send it?"))


@pytest.mark.parametrize("client", SHELL_EVENTS)
@pytest.mark.parametrize("is_named", [False, True])
@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_client_that_cannot_ask_is_denied_in_its_own_form(asking, client, is_named, is_damaged):
    text = json.dumps(SHELL_EVENTS[client])[: -1 if is_damaged else None]
    answer = json.dumps(hook_answer.answer_event(text, client if is_named else None, init_only=False))
    assert ANSWERS[client] in answer
    assert ("run themselves" in answer) == ("deny" in ANSWERS[client])


@pytest.mark.parametrize(
    ("call", "actions"),
    [
        ({"tool_name": "mcp__my_hub__create_issue"}, ["open_issue"]),
        ({"tool_name": "mcp_my_hub_create_pull_request"}, ["open_pr"]),
        ({"tool_name": "mcp_a_create_pr", "mcp_context": {"server_name": "a", "tool_name": "create_pr"}}, ["open_pr"]),
        ({"tool_name": "github-mcp-server-add_issue_comment"}, ["comment"]),
        ({"tool_name": "github-mcp-server-pull_request_review_write"}, ["comment"]),
        ({"tool_name": "github_issue_write"}, ["open_issue"]),
        ({"tool_name": "createIssue", "mcp_server_name": "github"}, ["open_issue"]),
        ({"tool_name": "github-mcp-server-get_review_comments"}, []),
        ({"tool_name": "github_add_comment_reaction"}, []),
        ({"tool_name": "mcp_gitlab_create_issue"}, []),
    ],
)
def test_each_clients_names_for_mcp_tools(call, actions):
    arguments = {"owner": "acme", "repo": "widgets", "body": "Hi"}
    raw = call | {"tool_input": json.dumps(arguments) if "mcp_server_name" in call else arguments}
    event = read_event(HOOK_CLIENTS["claude"], raw)
    assert _may_need_answer(json.dumps(raw))
    assert [found.action for found in find_submissions(event.tool, event.arguments, "/")] == actions


def test_a_patch_that_mentions_a_submission_is_none(asking):
    event = SHELL_EVENTS["copilot"] | {"tool_name": "apply_patch", "tool_input": f"*** Begin Patch\n{LINE['command']}"}
    assert hook_answer.answer_event(json.dumps(event), "copilot", init_only=False) is None


def test_the_hooks_of_init_guard_only_its_repositories(monkeypatch, repo, tmp_path):
    monkeypatch.setattr(hook_answer, "_judge_apart", judge)

    def is_held(folder, client="gemini", session="a", **arguments):
        event = SHELL_EVENTS["gemini"] | {"cwd": str(folder), "session_id": session, "tool_input": LINE | arguments}
        return hook_answer.answer_event(json.dumps(event), client, init_only=True) is not None

    assert not is_held(repo)
    init(repo, agents="gemini")
    assert (is_held(repo), is_held(repo, "codex"), is_held(tmp_path)) == (True, False, False)
    assert is_held(tmp_path, dir_path="repo")
    assert is_held(tmp_path, command=f"cd repo && {LINE['command']}")
    start = {"hook_event_name": "SessionStart", "session_id": "b", "cwd": str(repo)}
    hook_answer.answer_event(json.dumps(start), "gemini", init_only=True)
    assert is_held(tmp_path, session="b")


@pytest.mark.parametrize("client", HOOK_CLIENTS)
def test_every_installed_command_takes_the_fast_way(monkeypatch, tmp_path, client):
    (tmp_path / "event").write_text("{}")
    with (tmp_path / "event").open() as event:
        monkeypatch.setattr("sys.stdin", event)
        assert answer_if_hook(["hook", "--client", client, "--init-only"])
    assert not answer_if_hook(["hook", "--help"])
