"""Mining loses nothing, whatever cuts it short, and neither do the user's choices."""

import json
import signal
import subprocess
import sys
from collections import namedtuple

import pytest

from outrider.errors import InputError, SourceError
from outrider.store.database import open_database
from outrider.workflows.replay import (
    candidates,
    replay_drop,
    replay_edit,
    replay_keep,
    replay_mine,
    replay_report,
    replay_run,
    replay_tasks,
)
from tests.replay.projects import QUICK_TESTS, SOLVER, add_command, fix_add, start, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def three(repo):
    start(repo)
    return [add_command(repo, name)[:12] for name in ("one", "two", "three")][::-1]


def stored(repo):
    return [task.id for task in replay_tasks(repo).tasks]


def test_ctrl_c_keeps_the_tasks_so_far_and_the_same_command_goes_on(repo, three, tmp_path):
    log, stall = tmp_path / "log", tmp_path / "stall"
    stall.touch()
    command = f"echo {{files}} >> {log}; if [ -e {stall} ] && [ ! -e two.sh ] && [ -e one.sh ] "
    command += "&& [ ! -e tests/test_two.sh ]; then sleep 600; fi; sh {files}"
    line = [sys.executable, "-m", "outrider", "replay", "mine", repo, "--test-cmd", command]
    line += ["--repeats=1", "--jobs=1", "--no-sandbox"]
    with subprocess.Popen(line, stderr=subprocess.PIPE) as process:
        wait_until(lambda: log.exists() and "test_one" in log.read_text())
        process.send_signal(signal.SIGINT)
        assert b"tasks found so far are kept" in process.communicate()[1]
    assert stored(repo) == three[:2]

    stall.unlink()
    log.write_text("")
    subprocess.run(line, check=True, capture_output=True)
    assert stored(repo) == three and set(log.read_text().split()) == {"tests/test_one.sh"}


def test_a_full_disk_costs_no_task(repo, three, monkeypatch):
    replay_mine(repo, test_command=QUICK_TESTS, repeats=1)
    verify_task = candidates.verify_task

    def fill_disk_after_one(shell, inputs, repeats):
        if inputs.task.id != three[0]:
            monkeypatch.setattr("shutil.disk_usage", lambda _: namedtuple("Usage", "free")(0))
        return verify_task(shell, inputs, repeats)

    monkeypatch.setattr(candidates, "verify_task", fill_disk_after_one)
    with pytest.raises(SourceError, match="is full; no task was lost"):
        replay_mine(repo, test_command=QUICK_TESTS, repeats=1, jobs=1)
    assert stored(repo) == three


def test_a_commit_on_which_the_harness_fails_keeps_its_earlier_task(repo, three, outrider, monkeypatch):
    replay_mine(repo, test_command=QUICK_TESTS, repeats=1)
    kill = "[ -e tests/test_two.sh ] || kill -9 $PPID; sh {files}"
    done = outrider("replay", "mine", repo, "--test-cmd", kill, "--repeats=1", "--no-sandbox")
    assert (done.returncode, stored(repo)) == (3, three)


def test_choices_apply_to_runs_and_reports_and_outlast_mining(repo, three, outrider):
    replay_mine(repo, test_command=QUICK_TESTS, repeats=1)
    reader = 'reader=cat "$OUTRIDER_TASK_FILE"'
    earlier = replay_run(repo, agents=[reader])
    assert outrider("replay", "drop", three[0][:7], "--repo", repo).returncode == 0
    edited = outrider("replay", "edit", three[1], "--prompt-file", "-", "--json", stdin="\ufeffSay two\r\n", cwd=repo)
    assert json.loads(edited.stdout)["tasks"][0]["prompt"] == "Say two"
    report = replay_report(earlier.run_id)
    assert (report.task_count, report.pending, report.tasks[0].task.prompt[:9]) == (2, 0, "Print two")
    assert [(found.task, found.code) for found in report.left_out] == [(three[0], "dropped")]

    replay_mine(repo, test_command=QUICK_TESTS, repeats=1, max_commits=1)
    with pytest.raises(InputError, match="every task is left out"):
        replay_run(repo, agents=[reader])
    replay_mine(repo, test_command=QUICK_TESTS, repeats=1)
    later = replay_report(replay_run(repo, agents=[reader]).run_id)
    assert [result.attempts[0].agent_output[:9] for result in later.tasks] == ["Say two\n", "Print one"]
    replay_drop(three[1], repo=repo)
    assert [task.prompt[:11] for task in replay_keep(three[:2], repo=repo).tasks] == ["Print three", "Say two"]
    assert replay_report(earlier.run_id).task_count == 3
    for mistake in (lambda: replay_drop("abc", repo=repo), lambda: replay_edit(three[0], " ", repo=repo)):
        with pytest.raises(InputError):
            mistake()


def test_tasks_and_runs_of_data_format_1_open_and_are_graded_by_name(repo):
    base, commit = start(repo), fix_add(repo)
    task = {
        "id": "t",
        "commit": commit,
        "base": base,
        "prompt": "Make add return the sum",
        "issue": None,
        "vague": False,
    }
    task |= {"paths": ["calc.sh", "tests/test_add.sh"], "testFiles": ["tests/test_add.sh"]}
    task |= {name: {"exitCode": code, "passed": None, "failed": 0} for name, code in (("before", 1), ("after", 0))}
    tasks = {"testCommand": QUICK_TESTS, "testTimeout": 600, "tasks": [task], "patches": {"t": ""}}
    agents = [{"name": "solver", "command": SOLVER.partition("=")[2]}]
    plan = {"agents": agents, "taskIds": ["t"], "attempts": 2, "timeout": 1800}
    attempt = {"task": "t", "agent": "solver", "number": 1, "outcome": "failed", "seconds": 3, "anchorScore": 1}
    with open_database() as database:
        database.execute("INSERT INTO replay_task_sets VALUES ('s', ?)", (json.dumps(tasks),))
        database.execute("INSERT INTO replay_mined VALUES (?, 's')", (bytes(repo.path),))
        row = (bytes(repo.path), json.dumps(plan))
        database.execute("INSERT INTO replay_runs VALUES (1, 'old', ?, '2026-07-01T00:00:00Z', 's', ?)", row)
        database.execute("INSERT INTO replay_attempts VALUES ('old', 't', 'solver', 1, ?)", (json.dumps(attempt),))
    assert replay_report("old").pending == 1
    resumed = replay_run(repo, agents=[SOLVER], attempts=2)
    assert (resumed.run_id, resumed.agents[0].solve_rate) == ("old", 0.5)
