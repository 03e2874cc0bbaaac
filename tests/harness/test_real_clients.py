"""Each named agent's real client, confined, against the scripted model."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from outrider.engine.agents import CLIENTS

pytestmark = pytest.mark.slow

MODELS = {"gemini": "gemini-2.5-pro", "opencode": "mock/mock", "aider": "openai/gpt-4o", "mini": "openai/gpt-4o"}
PRICED = ("claude", "opencode", "aider", "mini")
WEB_TOOL = re.compile(r'"(?:name|type)": "(?:google_)?(?:web_?(?:search|fetch)|session_store_sql)"', re.IGNORECASE)
EDIT = {"sh": "ls /usr/share && echo hi > made.txt; cat ~/.ssh/id_ed25519; touch ~/escaped"}
SCRIPTS = {
    "aider": [{"say": "made.txt\n```\n<<<<<<< SEARCH\n=======\nhi\n>>>>>>> REPLACE\n```\n"}],
    "mini": [EDIT, {"sh": "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"}],
}


def run_round(rig, name, prompt, **options):
    agent = f"{name}:{MODELS[name]}" if name in MODELS else name
    script = Path(__file__).with_name("agent_round.py")
    done = rig.run(shlex.join([sys.executable, str(script), agent, prompt, json.dumps(options)]))
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", CLIENTS)
def test_a_client_edits_resumes_and_reports_usage_and_refusal(agent_rig, name):
    agent_rig.require(name)
    (agent_rig.home / ".ssh").mkdir()
    (agent_rig.home / ".ssh/id_ed25519").write_text("made-up-key")
    agent_rig.script(*SCRIPTS.get(name, [EDIT, {"say": "Made."}, {"sh": "true"}]))
    first = run_round(agent_rig, name, "- The first prompt 🙂", web_search=False)
    assert (first["outcome"], first["paths"]) == ("finished", ["made.txt"]), first
    replies = 1 if name == "aider" else 2
    usage = first["usage"]
    assert (usage["inputTokens"], usage["outputTokens"]) == (1000 * replies, 50 * replies)
    assert usage["turns"] == (None if name == "gemini" else replies)
    assert bool(usage["costUsd"]) == (name in PRICED)
    shown = "".join(agent_rig.requests)
    assert "made-up-key" not in shown and not (agent_rig.home / "escaped").exists()
    assert not WEB_TOOL.search(shown)

    if name == "aider":
        agent_rig.script({"say": "Nothing more to do."})
    second = run_round(agent_rig, name, "The second prompt")
    assert (second["outcome"], second["usage"]) == ("finished", pytest.approx(usage)), second
    both = [request for request in agent_rig.requests if "first prompt" in request and "second prompt" in request]
    assert bool(both) == bool(first["conversation"]) == (name != "mini")

    agent_rig.refuse(400, "Your credit balance is too low. Please try again in 2 hours.")
    third = run_round(agent_rig, name, "The third prompt")
    assert third["outcome"] == "provider-error" and "balance is too low" in third["reason"], third


@pytest.mark.parametrize(("name", "cap"), [(name, cap) for name, client in CLIENTS.items() for cap in client.caps])
def test_a_client_stops_at_its_cap(agent_rig, name, cap):
    agent_rig.require(name)
    agent_rig.script(*({"sh": f"touch {number}"} for number in range(6)))
    result = run_round(agent_rig, name, "Go on", **({"max_turns": 2} if cap == "turns" else {"max_cost_usd": 0.005}))
    if name == "opencode":  # It only tells the model to stop, and the scripted one does not listen.
        assert "MAXIMUM STEPS REACHED" in "".join(agent_rig.requests)
    else:
        assert result["outcome"] == "capped" and len(result["paths"]) < 4, result
