import json
import os
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.agents import CLIENTS, parse_agent
from outrider.engine.agents.model import AgentUsage, ClientOutput
from outrider.engine.agents.output import find_provider_error, retry_time
from outrider.errors import InputError
from outrider.harness.agents import confine_agent, run_agent
from outrider.harness.shell import Shell
from outrider.harness.workspace import Workspace

NOW = datetime(2026, 7, 1, tzinfo=UTC)
KEYS = st.sampled_from(["type", "usage", "input_tokens", "item", "part", "error", "messages", "info", "modelMetrics"])
LEAVES = st.none() | st.floats() | st.integers() | st.sampled_from(["result", "step_finish", "item.completed", "error"])
JSON = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner), max_leaves=6)


@pytest.fixture
def run(tmp_path):
    workspace = Workspace.from_files(tmp_path / "workspace", {})

    def run(text, prompt="Fix it", **options):
        agent = parse_agent(text)
        confinement = confine_agent(workspace, agent)
        return run_agent(shell, workspace, agent, prompt, **{"timeout": 120, "confinement": confinement, **options})

    with Shell() as shell:
        yield run
    assert workspace.changes() == {}


def test_an_agent_is_a_name_a_name_with_a_model_or_a_command():
    assert parse_agent("claude").client is CLIENTS["claude"]
    assert parse_agent("aider:ollama/qwen:7b").model == "ollama/qwen:7b"
    custom = parse_agent("mine=X=1 /opt/bin/codex exec; cat ~/.claude/x gemini.txt")
    assert (custom.client, custom.clients_used) == (None, [CLIENTS["codex"]])
    for text in ("", "cloud", "claude:", "claude:--help", "claude=", "=true", "a b=true"):
        with pytest.raises(InputError, match="is not an agent"):
            parse_agent(text)


def test_a_command_gets_its_task_and_its_own_key_and_no_other(run, home, monkeypatch):
    for client in ("claude", "codex"):
        (home / f".{client}").mkdir()
        (home / f".{client}/login").write_text(f"login-of-{client}\n")
    (home / ".codex/config.toml").write_text("settings\n")
    for name in ("OPENAI_API_KEY", "MY_API_KEY", "GH_TOKEN"):
        monkeypatch.setenv(name, "x")
    line = 'cat "$OUTRIDER_TASK_FILE" ~/.codex/login ~/.cl*/login 2>/dev/null; echo $OUTRIDER_ROUND $MY_API_KEY; '
    line += "env | grep -oE '^(OPENAI_API_KEY|GH_TOKEN)'; touch ~/.codex/session"
    result = run(f"codex={line}", round_number=2)
    assert result.output.split() == ["Fix", "it", "login-of-codex", "2", "x", "OPENAI_API_KEY"]
    assert (result.outcome, result.usage, result.conversation) == ("finished", AgentUsage(), None)
    assert (home / ".codex/session").exists()


@pytest.mark.parametrize(
    ("line", "outcome"),
    [
        ("echo 'Error: usage limit reached' >&2; exit 1", "provider-error"),
        ("echo 'I added a test for: usage limit reached'", "finished"),
        ("echo 'the rate limiter is broken'; exit 1", "crashed"),
        ("no-such-agent", "not-started"),
    ],
)
def test_a_providers_failure_is_told_from_the_agents(run, line, outcome):
    assert run(f"a={line}").outcome == outcome


def test_a_resumed_round_is_charged_its_share_and_a_lost_conversation_starts_again(run, tmp_path, monkeypatch):
    (tmp_path / "claude").write_text("#!/bin/sh\ncat\n")  # It prints its prompt, which is a result.
    (tmp_path / "claude").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.defpath}")
    previous, costs = None, []
    for total in (0.5, 0.75, None, 1.75):
        report = {"type": "result", "session_id": "s", "total_cost_usd": total} if total else {}
        previous = run("claude", json.dumps(report), previous=previous)
        costs.append(previous.usage.cost_usd)
    assert costs == [0.5, 0.25, None, 1.75]


@pytest.mark.parametrize(
    ("error", "seconds"),
    [
        ("You've hit your usage limit. Try again in 1 day 2 hours 5 minutes.", 93900),
        ("Rate limit reached. Please try again in 1m30.5s.", 90.5),
        ("Quota exceeded. Please retry in 250ms", 0.25),
        (f"Claude AI usage limit reached|{NOW.timestamp() + 60:.0f}", 60),
        ("Not logged in. Try again in a while.", None),
    ],
)
def test_the_wait_is_read_where_the_provider_gives_one(error, seconds):
    assert find_provider_error(f"Working\n{error}\n") == error
    assert retry_time(error, NOW) == (seconds and NOW + timedelta(seconds=seconds))


@given(st.lists(JSON, max_size=4), st.text(max_size=20))
def test_odd_output_gives_no_crash_and_no_absurd_figure(events, noise):
    text = "\n".join([*map(json.dumps, events), noise])
    for client in CLIENTS.values():
        usage = client.read(ClientOutput(1, text, noise, text.partition("\n")[0])).usage
        assert all(figure is None or figure >= 0 for figure in (usage.cost_usd, usage.input_tokens, usage.turns))


def test_a_command_keeps_its_own_key_but_no_other_credential_that_it_mentions():
    kept = parse_agent('mine=agent --key "$MINE_API_KEY" --token "${GH_TOKEN}" $AWS_SECRET_ACCESS_KEY').variables
    assert "MINE_API_KEY" in kept
    assert not {"GH_TOKEN", "AWS_SECRET_ACCESS_KEY"} & set(kept)
