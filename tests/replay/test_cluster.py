"""A real scheduler and two workers, on loopback."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from outrider.errors import SourceError
from outrider.sources.replay import executors
from outrider.workflows.replay import replay_mine, replay_report, replay_run
from tests.replay.projects import QUICK_TESTS, SOLVER, add_command, is_running, wait_until


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and the workers by name. Each has a home and a temporary folder of its own."""
    with ExitStack() as stack:

        def start(name, role, *arguments):
            (tmp_path / name).mkdir()
            own = dict.fromkeys(("TMPDIR", "HOME", "OUTRIDER_HOME"), str(tmp_path / name))
            line = [sys.executable, "-m", f"distributed.cli.dask_{role}", "--host=127.0.0.1", "--no-dashboard"]
            line += ["--dashboard-address=127.0.0.1:0", f"--scheduler-file={tmp_path}/scheduler.json", *arguments]
            process = subprocess.Popen(line, env=os.environ | own | {"WORKER": name}, stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        start("scheduler", "scheduler", "--port=0")
        workers = {name: start(name, "worker", "--nthreads=1", "--no-nanny") for name in ("one", "two")}
        file = tmp_path / "scheduler.json"
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        yield json.loads(file.read_text())["address"], workers


def results(run):
    attempts = (attempt for task in replay_report(run.run_id).tasks for attempt in task.attempts)
    return [(attempt.key, attempt.outcome, attempt.anchor_score, attempt.patch) for attempt in attempts]


def test_a_cluster_that_loses_a_worker_gives_the_local_results(mined, cluster, tmp_path):
    address, workers = cluster
    add_command(mined, "hello")
    replay_mine(mined, test_command=QUICK_TESTS, repeats=1)
    victim = tmp_path / "victim"
    agents = [
        "oracle",
        "noop",
        f'{SOLVER}; if [ "$WORKER" ] && mkdir {victim}; then echo $WORKER $$ > {victim}/id; sleep 600; fi',
    ]
    with ThreadPoolExecutor() as pool:
        remote = pool.submit(replay_run, mined, agents=agents, attempts=2, scheduler=address, timeout=90)
        wait_until(lambda: remote.done() or ((victim / "id").exists() and (victim / "id").read_text()))
        name, agent = (victim / "id").read_text().split()
        workers[name].kill()
    wait_until(lambda: not is_running(agent))
    assert [score.solved for score in remote.result().agents] == [4, 0, 2]
    assert results(remote.result()) == results(replay_run(mined, agents=agents, attempts=2))


def test_an_unreachable_scheduler_is_named(mined, dead_address, monkeypatch):
    monkeypatch.setattr(executors, "_CONNECT_SECONDS", 0.2)
    with pytest.raises(SourceError, match="cannot reach the scheduler"):
        replay_run(mined, agents=["noop"], scheduler=dead_address.replace("http", "tcp"))
