import json
import os
import signal
import subprocess
import sys

import pytest

from outrider.errors import InputError
from outrider.workflows.calibrate import calibrate
from outrider.workflows.replay import replay_mine, replay_report, replay_run
from tests.replay.projects import SOLVER, attempts_of, is_running, wait_until
from tests.repositories import Repository


def test_the_commands_from_mining_to_the_report(mined, outrider):
    listed = outrider("replay", "mine", mined, "--test-cmd", "sh {files}", "--json")
    assert {"id", "commit", "base", "prompt"} <= json.loads(listed.stdout)["tasks"][0].keys()
    agents = [f"--agent={agent}" for agent in ("oracle", "noop", "map", SOLVER)]
    done = outrider("replay", "run", mined, *agents, "--attempts", 2, "--json")
    assert "starting 8 agent runs" in done.stderr
    result = json.loads(done.stdout)
    scores = [(agent["name"], agent["attempts"], agent["solved"], agent["solveRate"]) for agent in result["agents"]]
    assert scores == [("oracle", 2, 2, 1), ("noop", 2, 0, 0), ("map", 2, 0, None), ("solver", 2, 2, 1)]
    assert [agent["anchorScore"] > 0 for agent in result["agents"]] == [True, False, True, True]
    assert (
        "solver leads noop by 100 points of solve rate on 1 task; this could be noise"
        in outrider("replay", "report", mined).stdout
    )
    assert "| solver | 2/2 |" in outrider("replay", "report", result["runId"], "--markdown").stdout


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_an_ended_run_loses_only_the_attempt_in_flight(mined, tmp_path, ending):
    log, scratch = tmp_path / "log", tmp_path / "scratch"
    scratch.mkdir()
    agent = f"{SOLVER}; echo $$ >> {log}; [ $(wc -l < {log}) -ne 3 ] || exec sleep 600"
    line = [sys.executable, "-m", "outrider", "replay", "run", mined, "--agent", agent, "--attempts=4", "--jobs=1"]
    line.append("--no-sandbox")
    with subprocess.Popen(line, env=os.environ | {"TMPDIR": str(scratch)}, stderr=subprocess.PIPE) as process:
        wait_until(lambda: log.exists() and len(log.read_text().split()) == 3)
        with pytest.raises(InputError, match="in progress"):
            replay_run(mined, agents=[agent], attempts=4)
        process.send_signal(ending)
        said = process.communicate()[1]
    assert b"Traceback" not in said and (b"the same command goes on" in said) == (ending == signal.SIGINT)
    wait_until(lambda: not is_running(log.read_text().split()[2]) and not list(scratch.glob("*/*")))
    interrupted = replay_report(repo=mined)
    assert (interrupted.pending, interrupted.harness_status) == (2, "degraded")
    resumed = replay_run(mined, agents=[agent], attempts=4, sandbox=False)
    assert (resumed.run_id, resumed.agents[0].solved, len(log.read_text().split())) == (interrupted.run_id, 4, 5)


def test_tests_that_stopped_working_cost_no_agent_run_and_can_be_retried(mined, tmp_path):
    runner, agent = tmp_path / "runner", f"{SOLVER}; touch {tmp_path}/ran"
    runner.write_text('sh "$@"')
    replay_mine(mined, test_command=f"sh {runner} {{files}}", repeats=1)
    for fault, reason in (("exit 4", "fail after the change"), ("exit 0", "installed copy")):
        runner.write_text(fault)
        broken = replay_run(mined, agents=[agent], sandbox=False)
        assert (broken.harness_status, broken.agents[0].solve_rate) == ("unavailable", None)
        assert reason in broken.problems[0] and not (tmp_path / "ran").exists()
    runner.write_text('sh "$@"')
    retried = replay_run(mined, agents=[agent], resume=True)
    assert (retried.run_id, retried.harness_status, retried.agents[0].solved) == (broken.run_id, "healthy", 1)


def test_each_patch_is_checked(mined):
    attempt = attempts_of(mined, "messy=printf '<<<<<<< a\\nx\\n=======\\ny\\n>>>>>>> b\\n' >> calc.sh")["messy"]
    assert [(finding.code, finding.path) for finding in attempt.findings] == [("conflict_markers", "calc.sh")]


def test_a_patch_is_checked_against_its_snapshot_and_keeps_no_credential(repo):
    repo.commit({"app.py": "import yaml\n", "lib.py": "", "requirements.txt": "rich\n"})
    repo.commit({".loopover-miner.yml": "blockedPaths: [lib.py]"})
    repo.commit({"app.py": ""})
    replay_mine(repo, tests=False)
    token = "ghp_" + "k3Jq9ZpL0vXw7TbN2mRc8YdH5sGf1AeU6iOx"
    attempt = attempts_of(
        repo, f"""a=printf 'import %s\\n' yaml app rich requests > lib.py; echo 'KEY = "{token}"' >> lib.py"""
    )["a"]
    details = {finding.code: finding.detail for finding in attempt.findings}
    assert details.keys() == {"blocked_path", "undeclared_dependency", "secret"}
    assert "requests" in details["undeclared_dependency"] and token not in attempt.patch


@pytest.mark.parametrize("agents", [[], ["nobody"], ["oracle=true"], ["a=true", "a=false"], ["=true"], ["a="]])
def test_bad_agents_are_refused(repo, agents):
    with pytest.raises(InputError):
        replay_run(repo, agents=agents)


def test_calibrate_names_the_agents_that_it_knows(mined):
    replay_run(mined, agents=["noop", SOLVER])
    assert calibrate(mined, agent="noop").warnings[0].endswith("the agents are: solver")


def test_what_is_missing_is_named(repo):
    with pytest.raises(InputError, match="replay mine"):
        replay_run(repo, agents=["noop"])
    with pytest.raises(InputError, match="replay run"):
        replay_report(repo=repo)


def test_another_repositorys_run_is_not_shown_as_this_ones(mined, tmp_path):
    run = replay_run(mined, agents=["noop"], tasks=1)
    with pytest.raises(InputError, match=f"no replay run of .*other.*{run.run_id}"):
        replay_report(repo=Repository(tmp_path / "other"))


def test_a_judge_is_asked_in_both_orders_about_anonymous_patches(mined, tmp_path):
    judge = f"cat >> {tmp_path}/asked; grep -q expr \"$OUTRIDER_CANDIDATE_A\" && echo A || echo '**Verdict:** B'"
    (agent,) = replay_run(mined, agents=[SOLVER], judge=judge).agents
    assert (agent.judge_score, agent.judge.order_instability_rate) == (1, 0)
    replay_report(repo=mined, judge=judge)
    asked = (tmp_path / "asked").read_text()
    assert asked.count("## Task") == 2
    assert not any(word in asked for word in ("solver", "oracle", "real", "test_add", "index "))


@pytest.mark.parametrize("answer", ["echo A", "echo perhaps", "echo tie; false"])
def test_a_biased_or_broken_judge_is_retried_up_to_the_cap_and_reported(mined, tmp_path, answer):
    replay_run(mined, agents=[SOLVER])
    (agent,) = replay_report(repo=mined, judge=f"echo >> {tmp_path}/calls; {answer}", judge_attempts=2).agents
    assert (agent.judge_score, agent.judge.exhausted_samples, agent.judge.order_instability_rate) == (None, 1, 1)
    assert (tmp_path / "calls").read_text() == "\n" * 4


def test_a_key_in_an_agents_command_is_used_but_not_stored(mined, home):
    agent = f"keyed=API_KEY=k3Jq9ZpL0v; echo $API_KEY | grep -q ^k3J && {SOLVER.partition('=')[2]}"
    first = replay_run(mined, agents=agent)
    assert first.agents[0].solved == 1 and replay_run(mined, agents=agent, resume=True).run_id == first.run_id
    assert not any(b"k3Jq9ZpL0v" in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_an_agents_first_error_is_told_while_the_run_goes_on(mined):
    told = []
    replay_run(mined, agents=["down=echo 'API Error: 429 rate_limit_error'; exit 1"], attempts=3, announce=told.append)
    assert len(told) == 2 and "429" in told[1]
