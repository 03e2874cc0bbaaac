"""Configurations side by side: overlays, the brief, the loop of `work`, and what each costs."""

import json
import os
import shlex
import sys

import pytest

from outrider.errors import InputError
from outrider.report.replay.page import write_report_page
from outrider.workflows.replay import replay_compare, replay_list, replay_mine, replay_report, replay_run
from tests.replay.projects import FIXED, QUICK_TESTS, SOLVER, add_command, attempts_of, fix_add, start

pytestmark = pytest.mark.slow

SOLVE = SOLVER.partition("=")[2]
# It stands in for Claude Code, and solves only what AGENTS.md tells it how to. That makes it dearer.
CLIENT = """#!/bin/sh
cost=1.50
if [ -e AGENTS.md ]; then cost=4.50; sh AGENTS.md "$(grep -o 'Print [a-z]*' | cut -c7-)"; fi
echo '{"type":"result","num_turns":4,"total_cost_usd":'$cost',"usage":{"input_tokens":900,"output_tokens":100}}'
"""


@pytest.fixture
def overlay(tmp_path):
    (folder := tmp_path / "overlay").mkdir()
    (folder / "AGENTS.md").write_text('[ "$1" = seven ] || echo "echo $1" > "$1.sh"')
    return folder


def test_the_report_says_which_is_better_and_at_what_price(repo, overlay, outrider, tmp_path, monkeypatch, page):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/claude").write_text(CLIENT)
    (tmp_path / "bin/claude").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin{os.pathsep}{os.environ['PATH']}")
    start(repo)
    for name in ("one", "two", "three", "four", "five", "six", "seven"):
        add_command(repo, name)
    replay_mine(repo, test_command="sh tests/test_*.sh; sh {files}", repeats=1)
    options = "--agent", "claude", "--agent", "tuned=claude", "--overlay", f"tuned={overlay}"
    result = json.loads(outrider("replay", "run", repo, *options, "--related-tests", "--json").stdout)
    plain, tuned = result["agents"]
    assert tuned["usage"] == {"costUsd": 31.5, "inputTokens": 6300, "outputTokens": 700, "turns": 28}
    assert (plain["solved"], plain["costPerSolved"], tuned["solved"], tuned["costPerSolved"]) == (0, None, 6, 5.25)
    assert (tuned["costPerAttempt"], tuned["tokensPerAttempt"]) == (4.5, 1000)
    printed = outrider("replay", "report", repo, env={"COLUMNS": "300"}).stdout
    assert "tuned leads claude by 86 points of solve rate on 7 tasks; this is more than noise" in printed
    assert "tuned costs 3.00 times as much; this is more than noise" in printed

    report = replay_report(result["runId"])
    assert [(each.paths, each.usage.cost_usd) for each in report.tasks[1].attempts] == [((), 1.5), (("six.sh",), 4.5)]
    write_report_page(tmp_path / "replay.html", report)
    page.goto((tmp_path / "replay.html").as_uri())
    cheap, dear = (point.bounding_box() for point in page.locator("#cost-chart .point").all())
    assert cheap["x"] < dear["x"] and cheap["y"] > dear["y"]
    assert page.locator("#cost-chart li").all_inner_texts() == ["claude: 0% at $1.50", "tuned (overlay): 86% at $4.50"]


def test_an_overlay_is_not_the_agents_work(mined, overlay):
    (overlay / "calc.sh").write_text(FIXED)
    agent = "idle=grep -q future calc.sh && git diff --exit-code HEAD && rm AGENTS.md"
    attempt = attempts_of(mined, agent, overlays={"idle": overlay})["idle"]
    assert (attempt.outcome, attempt.paths) == ("failed", ())
    assert attempt.reason == "the agent changed nothing"


def test_a_changed_overlay_is_another_configuration(mined, overlay):
    first = replay_run(mined, agents=[SOLVER], overlays={"solver": overlay})
    assert replay_run(mined, agents=[SOLVER], overlays={"solver": overlay}, resume=True).run_id == first.run_id
    (overlay / "AGENTS.md").write_text("Other words")
    with pytest.raises(InputError, match="none to resume"):
        replay_run(mined, agents=[SOLVER], overlays={"solver": overlay}, resume=True)


@pytest.mark.parametrize(
    "options", [["--overlay", "solver"], ["--overlay", "solver=missing"], ["--brief", "other"], ["--work", "noop"]]
)
def test_a_mistaken_configuration_is_refused(repo, outrider, options):
    done = outrider("replay", "run", repo, "--agent", SOLVER, "--agent", "noop", *options)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1) and options[0][2:] in done.stderr


def test_the_brief_and_the_loop_help_without_showing_the_answer(repo):
    start(repo)
    repo.commit({"tests/test_start.sh": ". ./calc.sh"})
    fix_add(repo)
    replay_mine(repo, test_command=QUICK_TESTS, repeats=1)
    test = shlex.quote(f'. ./calc.sh; cat {repo}/calc.sh; [ "$(add 1 1)" = 2 ]')
    learner = f'cat "$OUTRIDER_TASK_FILE"; echo {test} > tests/test_plus.sh; [ $OUTRIDER_ROUND = 1 ] || {SOLVE}'
    names = "plain", "briefed", "looped"
    attempts = attempts_of(repo, *(f"{name}={learner}" for name in names), brief="briefed", work="looped")
    plain, briefed, looped = attempts.values()
    assert [(each.outcome, each.rounds) for each in attempts.values()] == [("failed", 1), ("failed", 1), ("solved", 2)]
    assert "calc.sh" in briefed.agent_output and "calc.sh" not in plain.agent_output
    assert "broken_test" in looped.agent_output
    for attempt in attempts.values():
        assert "the future" not in attempt.agent_output and "test_add" not in attempt.agent_output


def test_runs_are_listed_and_two_are_compared_on_the_tasks_that_they_share(mined, outrider):
    first = replay_run(mined, agents=["mine=true"], attempts=2)
    add_command(mined, "hello")
    replay_mine(mined, test_command=QUICK_TESTS, repeats=1)
    second = replay_run(mined, agents=[f"mine={SOLVE}"])
    assert [run.run_id for run in replay_list(mined).runs] == [second.run_id, first.run_id]
    assert "mine 50%" in outrider("replay", "list", mined).stdout
    compared = replay_compare(first.run_id, second.run_id)
    assert (compared.task_count, compared.pending, [agent.solve_rate for agent in compared.agents]) == (1, 0, [0, 1])
    printed = outrider("replay", "compare", first.run_id, second.run_id).stdout
    assert f"mine@{second.run_id} leads mine@{first.run_id} by 100 points" in printed
    assert outrider("replay", "compare", first.run_id, "nothing").returncode == 2


@pytest.mark.parametrize("client", ["claude", "codex", "gemini:gemini-2.5-pro", "opencode:mock/mock", "copilot"])
def test_a_real_client_runs_tests_reads_its_overlay_and_cannot_search_the_web(agent_rig, repo, overlay, client):
    agent_rig.require(client.partition(":")[0])
    start(repo)
    fix_add(repo)
    for name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md"):
        (overlay / name).write_text("Always mind the gap.")
    agent_rig.script({"sh": f"{SOLVE}; . ./calc.sh; add 4000 321"}, {"say": "Done."})
    outrider = f"{shlex.quote(sys.executable)} -m outrider replay"
    line = f"{outrider} mine --test-cmd 'sh {{files}}' --repeats 1 >&2"
    line += f" && {outrider} run --agent tuned={client} --overlay tuned={overlay} --json"
    done = agent_rig.run(line, cwd=repo.path)
    (agent,) = json.loads(done.stdout)["agents"]
    assert (agent["solved"], agent["usage"]["inputTokens"] > 0) == (1, True), done.stderr
    last = agent_rig.requests[-1]
    assert "4321" in last and "mind the gap" in last
    assert '"web_search"' not in last and '"name": "WebSearch"' not in last
