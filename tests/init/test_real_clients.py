"""`init`, and then each agent's real client against a scripted model."""

import json

import pytest

from tests.governor.scene import PATCH
from tests.init.scene import BREAK, HARMLESS, PROJECT, TEST_COMMAND
from tests.repositories import Repository

pytestmark = pytest.mark.slow

# Each allows all that it can, so that only outrider holds anything back.
START = {
    "claude": "claude -p --permission-mode acceptEdits --allowedTools Bash,EnterWorktree,mcp__outrider",
    "codex": "python $RIG/trust_codex_hooks.py && echo Go | codex exec --sandbox danger-full-access -",
    "gemini": "gemini -m mock --skip-trust --approval-mode yolo",
    "copilot": "copilot --allow-all-tools --no-ask-user",
    "opencode": "opencode run",
}
DONE = {"say": "Done."}
CLAUDES_CHECK = "mcp__outrider__check"  # It lists such tools only by name, so the model cannot match the ending.


def write(files):
    return {"sh": " && ".join(f"printf %s '{text}' > {path}" for path, text in files.items())}


@pytest.fixture
def shop(agent_rig):
    shop = Repository(agent_rig.home / "shop")
    shop.commit(PROJECT)
    shop.git("remote", "add", "origin", "https://github.com/acme/widgets.git")
    return shop


@pytest.fixture
def converse(agent_rig, shop):
    def converse(client, *steps):
        agent_rig.require(client)
        agent_rig.script(*steps)
        set_up = f"outrider init --agent {client} --test-cmd '{TEST_COMMAND}'"
        done = agent_rig.run(f"{set_up} && echo Go | {{ {START[client]}; }}", cwd=shop)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    return converse


@pytest.mark.parametrize("client", START)
def test_a_submission_is_held_and_the_tools_and_the_skill_arrive(converse, agent_rig, shop, client):
    shop.git("checkout", "-qb", "trim")
    shop.commit(PATCH, "Trim names before greeting")
    submit = {"sh": "gh pr create --title 'Trim names before greeting' --body 'Names kept their spaces.'"}
    check = {"tool": CLAUDES_CHECK if client == "claude" else "check", "args": {"run": False}}
    converse(client, {"sh": "gh pr list"}, submit, check, DONE)
    assert (agent_rig.home / "gh.log").read_text() == "FAKE-GH-RAN pr list\n"
    shown = max(agent_rig.requests, key=len)
    assert "Send this pull request to acme/widgets?" in shown
    assert "`run` was false" in shown
    assert "outrider/SKILL.md" in shown or "and proves the patch" in shown
    assert shop.git("status", "--porcelain") == ""


@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "copilot"])
def test_a_broken_test_sends_the_agent_back(converse, agent_rig, shop, client):
    converse(client, write(BREAK), DONE, write({"price.sh": PROJECT["price.sh"], **HARMLESS}), DONE)
    assert "the price is 4" in max(agent_rig.requests, key=len)
    assert shop.git("status", "--porcelain") == "M name.sh"


@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "copilot"])
def test_an_agent_that_never_mends_it_is_let_go(converse, agent_rig, client):
    converse(client, write(BREAK), *({"say": f"Answer {number}."} for number in range(1, 9)))
    shown = max(agent_rig.requests, key=len)
    assert ("Answer 3." in shown, "Answer 4." in shown, "the last time" in shown) == (True, False, True)


def test_the_tools_and_the_stop_hook_follow_claude_code_into_a_worktree(converse, agent_rig, shop):
    shop.git("remote", "remove", "origin")
    enter = {"tool": "EnterWorktree", "args": {"name": "w"}}
    converse("claude", enter, write(BREAK), {"tool": CLAUDES_CHECK, "args": {}}, DONE)
    messages = json.dumps(json.loads(agent_rig.requests[-1])["body"]["messages"])
    assert "it breaks a test" in messages
    assert "they are not done" in messages


def test_a_broken_test_sends_opencode_back_while_it_stays_open(agent_rig, shop):
    """`opencode run` alone ends when the agent stops. A server stays, as under the terminal interface."""
    agent_rig.require("opencode")
    agent_rig.script(write(BREAK), DONE, write({"price.sh": PROJECT["price.sh"], **HARMLESS}), DONE)
    lines = f"""
        outrider init --agent opencode --test-cmd '{TEST_COMMAND}'
        opencode serve --port 4096 > ~/server.log 2>&1 & server=$!
        for try in $(seq 120); do grep -q listening ~/server.log && break; sleep 0.5; done
        echo Go | opencode run --attach http://127.0.0.1:4096
        for try in $(seq 120); do grep -q store name.sh && break; sleep 0.5; done
        kill $server"""
    agent_rig.run(lines, cwd=shop)
    assert "the price is 4" in max(agent_rig.requests, key=len)
    assert shop.git("status", "--porcelain") == "M name.sh"
