"""An agent cannot read the answer."""

import os
import sys

import pytest

from outrider.workflows.replay import replay_mine, replay_report, replay_run
from tests.replay.projects import PYTEST, SOLVER, attempts_of, python_project

pytestmark = pytest.mark.slow

SEARCH = "grep -rash 'the futur[e]'"


def test_the_checkout_its_copies_and_the_database_are_out_of_reach(mined, home, tmp_path):
    mined.git("worktree", "add", "--detach", str(tmp_path / "other"))
    spy = f"spy={SEARCH} {tmp_path} {home} | wc -l; git -C {mined} show HEAD:calc.sh | wc -l"
    confined, free = (attempts_of(mined, spy, sandbox=sandbox)["spy"].agent_output for sandbox in (True, False))
    assert [line for line in confined.split("\n") if line.isdigit()] == ["0", "0"]
    assert "0" not in free.split()


def test_a_neighbouring_attempt_is_out_of_reach(mined, tmp_path, monkeypatch):
    (temp := tmp_path / "temp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(temp))
    # The spy knows where its neighbour works, since a search could miss a folder that cannot be listed.
    writer = "writer=echo 'the future' > answer; sleep 2"
    spy = f"spy=sleep 1; chmod u+r {temp}/*/*; {SEARCH} {temp} | wc -l"
    assert attempts_of(mined, writer, spy, jobs=2)["spy"].agent_output.split()[-1] == "0"


def test_a_clients_other_conversations_are_out_of_reach(mined, home):
    (logs := home / ".claude/projects/calc").mkdir(parents=True)
    (logs / "yesterday.jsonl").write_text("the future")
    (home / ".claude/.credentials.json").write_text("my login")
    agent = f"claude={SEARCH} ~/.claude; cat ~/.claude/.cred*; echo 'the future' > ~/.claude/projects/today.jsonl"
    run = replay_run(mined, agents=[agent], attempts=2, jobs=1)
    assert [attempt.agent_output for attempt in replay_report(run.run_id).tasks[0].attempts] == ["my login"] * 2
    assert [path.name for path in (home / ".claude/projects").rglob("*.jsonl")] == ["yesterday.jsonl"]


@pytest.mark.parametrize("path", [".claude/history.jsonl", ".codex/state_5.sqlite-wal", ".copilot/session-store.db"])
def test_a_clients_index_of_its_conversations_is_out_of_reach(mined, home, path):
    (home / path).parent.mkdir()
    (home / path).write_text("the future")
    client = path[1:].partition("/")[0]
    attempt = attempts_of(mined, f"{client}=cat ~/{path}; echo looked")[client]
    assert "looked" in attempt.agent_output and "the future" not in attempt.agent_output


def test_the_users_packages_are_there_but_not_an_installed_copy_of_the_project(repo):
    python_project(repo)
    packages = ".venv/lib/python3/site-packages"
    repo.write({".venv/pyvenv.cfg": "", f"{packages}/calc.py": "the future", f"{packages}/other.py": "a package"})
    (repo.path / ".venv/bin").mkdir()
    os.symlink(sys.executable, repo.path / ".venv/bin/python")
    replay_mine(repo, test_command=f"{PYTEST} {{files}}", repeats=1)
    assert attempts_of(repo, f"spy=cat {packages}/*.py")["spy"].agent_output == "a package"


def test_the_users_own_script_may_lie_in_the_checkout(mined):
    mined.write({"tools/agent.sh": SOLVER.partition("=")[2]})
    attempts = attempts_of(mined, f"own=sh {mined}/tools/agent.sh", f"spy=cp {mined}/calc.sh .; sh {mined}/calc.sh")
    assert [attempt.outcome for attempt in attempts.values()] == ["solved", "crashed"]
