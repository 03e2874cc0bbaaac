"""A real scheduler and two workers, on loopback."""

import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import pytest

from outrider.errors import SourceError
from outrider.harness import executors
from outrider.workflows.replay import replay_mine, replay_report, replay_run
from tests.replay.projects import FIXED, HIDDEN_TEST, QUICK_TESTS, SOLVER, add_command, is_running, start, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """The scheduler's address, and the processes by name. Each has a home and a temporary folder of its own."""
    monkeypatch.setattr(executors, "_CONNECT_SECONDS", 300)
    monkeypatch.setattr(executors, "_WORKER_WAIT_SECONDS", 300)
    with ExitStack() as stack:

        def launch(name, role, *arguments):
            (tmp_path / name).mkdir()
            own = dict.fromkeys(("TMPDIR", "HOME", "OUTRIDER_HOME"), str(tmp_path / name))
            line = [sys.executable, "-m", f"distributed.cli.dask_{role}", "--host=127.0.0.1", "--no-dashboard"]
            line += ["--dashboard-address=127.0.0.1:0", f"--scheduler-file={tmp_path}/scheduler.json", *arguments]
            own |= {"WORKER": name, "PYTHONHASHSEED": "6640"}  # Dask's nanny gives every worker this seed.
            process = subprocess.Popen(line, env=os.environ | own, stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        processes = {"scheduler": launch("scheduler", "scheduler", "--port=0")}
        processes |= {name: launch(name, "worker", "--nthreads=1", "--no-nanny") for name in ("one", "two")}
        file = tmp_path / "scheduler.json"
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        yield json.loads(file.read_text())["address"], processes


def results(run):
    attempts = (attempt for task in replay_report(run.run_id).tasks for attempt in task.attempts)
    return [(attempt.key, attempt.outcome, attempt.anchor_score, attempt.patch) for attempt in attempts]


def stalling_once(folder):
    """An agent whose first attempt on a worker hangs."""
    return f'{SOLVER}; if [ "$WORKER" ] && mkdir {folder}; then echo $WORKER $$ > {folder}/id; sleep 900; fi'


def interrupt(run, folder, action):
    """Act on the name of the worker where the attempt hangs, and see its agent end."""
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run)
        wait_until(lambda: running.done() or ((folder / "id").exists() and (folder / "id").read_text()))
        name, agent = (folder / "id").read_text().split()
        action(name)
    wait_until(lambda: not is_running(agent))
    return running.result()


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_a_lost_worker_changes_no_result_and_a_lost_scheduler_only_stops_the_run(mined, cluster, tmp_path, ending):
    address, processes = cluster
    add_command(mined, "hello")
    replay_mine(mined, test_command=QUICK_TESTS, repeats=1)
    run = partial(
        replay_run, mined, agents=["oracle", "noop", stalling_once(tmp_path / "stalled")], timeout=600, sandbox=False
    )
    remote = partial(run, scheduler=address)
    survived = interrupt(remote, tmp_path / "stalled", lambda name: processes[name].send_signal(ending))
    assert [score.solved for score in survived.agents] == [2, 0, 1]

    shutil.rmtree(tmp_path / "stalled")
    with pytest.raises(SourceError, match="scheduler was lost"):
        interrupt(remote, tmp_path / "stalled", lambda _: processes["scheduler"].send_signal(ending))
    stopped = replay_report(repo=mined)
    assert 0 < stopped.pending < 6
    resumed = run()
    assert resumed.run_id == stopped.run_id
    assert results(survived) == results(resumed) == results(run())


def test_a_worker_sets_up_and_grades_as_this_machine_does(repo, cluster, monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    start(repo)
    test = f'set -e; [ -e ready.log ]; [ -z "$PYTHONHASHSEED" ]\n{HIDDEN_TEST}'
    repo.commit({"calc.sh": FIXED, "tests/test_add.sh": test}, "Make add return the sum")
    replay_mine(repo, test_command=QUICK_TESTS, setup="touch ready.log", repeats=1)
    run = replay_run(repo, agents=[SOLVER, "noop"], scheduler=cluster[0])
    assert [(agent.solved, agent.errors) for agent in run.agents] == [(1, 0), (0, 0)]


def test_an_unreachable_scheduler_is_named(mined, dead_address, monkeypatch):
    monkeypatch.setattr(executors, "_CONNECT_SECONDS", 0.2)
    with pytest.raises(SourceError, match="cannot reach the scheduler"):
        replay_run(mined, agents=["noop"], scheduler=dead_address.replace("http", "tcp"))
