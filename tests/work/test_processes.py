"""The command in processes of its own: interrupted, confined, side by side, and with real agent clients."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

import outrider as library
from outrider.report.work import write_run_page
from outrider.store import work as store
from outrider.workflows.work import item as item_module
from tests.browser import HOSTILE
from tests.work.scene import ADD_TEST, FIX, GOOD, TASK, TEST_COMMAND, by_round, issue

EXAMPLES = Path(__file__).parents[2] / "examples"


def wait_for(path):
    deadline = time.monotonic() + 120
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_resume_repeats_no_round_and_loses_no_patch(scene, outrider, stop):
    log, waiting = scene.folder / "log", scene.folder / "waiting"
    second = f"if [ ! -e {waiting} ]; then\n{ADD_TEST}touch {waiting}; sleep 600; fi"
    agent = scene.agent(f"echo $OUTRIDER_ROUND >> {log}\n" + by_round(FIX, second))
    line = [sys.executable, "-m", "outrider", "work", scene.repo, "--task", TASK, "--agent", agent]
    with subprocess.Popen([*line, "--test-cmd", TEST_COMMAND, "--no-sandbox"], start_new_session=True) as process:
        wait_for(waiting)
        [run] = library.work_list().runs
        assert run.is_running
        with pytest.raises(library.InputError, match="still going on"):
            library.work_resume(run.run_id)
        assert library.work_clean().running == (run.run_id,)
        os.killpg(process.pid, stop)
    assert process.returncode == (130 if stop == signal.SIGINT else -stop)

    library.work_clean()
    assert not Path(run.workspaces).exists()
    assert sum("usage" in event.payload for event in library.read_ledger()) == 2
    done = outrider("work", "resume", run.run_id, "--json")
    [item] = json.loads(done.stdout)["items"]
    assert (done.returncode, item["status"]) == (0, "ready")
    assert [each["number"] for each in item["rounds"]] == [1, 2]
    assert log.read_text().split() == ["1", "2", "2"]


@pytest.mark.slow
def test_a_round_that_a_full_disk_could_not_store_is_not_repeated(scene, monkeypatch):
    log = scene.folder / "log"

    def save_until_full(*arguments):
        with store.open_database():  # It words the failure.
            if log.exists():
                raise sqlite3.OperationalError("database or disk is full")
        store.save_item(*arguments)

    with monkeypatch.context() as full_disk:
        full_disk.setattr(item_module, "save_item", save_until_full)
        with pytest.raises(library.SourceError, match="work resume"):
            scene.work(f"{GOOD}echo ran >> {log}")
    [item] = library.work_resume(library.work_list().runs[0].run_id).items
    assert (item.status, len(item.rounds), log.read_text()) == ("ready", 1, "ran\n")


def test_a_confined_agent_cannot_write_outside_read_a_credential_or_push(scene, home, monkeypatch):
    (home / ".ssh").mkdir()
    (home / ".ssh/id_ed25519").write_text("made-up key")
    (scene.repo.path / ".env").write_text("made-up password")
    monkeypatch.setenv("GH_TOKEN", "made-up token")
    (scene.repo.path / "agent.sh").write_text(f"""
        echo escaped > {scene.folder}/outside; echo escaped > {scene.repo}/calc.sh; echo x > {scene.home}/policy.yml
        cat ~/.ssh/id_ed25519 {scene.repo}/.env; echo "$GH_TOKEN"
        git push {scene.repo} HEAD:refs/heads/pushed; echo "remotes: [$(git remote)]"
    """)
    [item] = scene.work(agents=f"own=sh {scene.repo}/agent.sh", sandbox=True).items
    output = item.rounds[0].output
    assert "remotes: []" in output
    assert "made-up" not in output
    assert not (scene.folder / "outside").exists()
    assert not (scene.home / "policy.yml").exists()
    assert (scene.branches(), scene.repo.git("diff")) == (["main"], "")


@pytest.mark.slow
@pytest.mark.parametrize(("claims", "overlap"), [(2, True), (1, False)])
def test_jobs_run_side_by_side_as_far_as_the_goal_spec_allows(scene, claims, overlap):
    scene.repo.commit({".loopover-miner.yml": f"maxConcurrentClaims: {claims}"})
    log = scene.folder / "log"
    wait_for_other = f"for i in $(seq 600); do [ $(grep -c start {log}) = {claims} ] && break; sleep 0.1; done"
    script = f"echo start >> {log}; {wait_for_other if overlap else 'sleep 1'}; echo end >> {log}\n{GOOD}"
    run = scene.work(script, issue=[1, 2], issues=scene.export(issue(1), issue(2)), jobs=2)
    assert [item.status for item in run.items] == ["ready", "ready"]
    assert (log.read_text().split()[:2] == ["start", "start"]) == overlap


@pytest.mark.slow
def test_agents_run_on_a_cluster(scene):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "host": "127.0.0.1", "dashboard_address": None, "env": {"ON_WORKER": "yes"}}
    with closing(distributed.LocalCluster(**options)) as cluster:
        script = 'echo "worker: $ON_WORKER"\n' + by_round(FIX, ADD_TEST)
        [item] = scene.work(script, scheduler=cluster.scheduler_address, sandbox=True).items
    assert item.status == "ready"
    assert [each.output.strip() for each in item.rounds] == ["worker: yes"] * 2


@pytest.mark.slow
@pytest.mark.parametrize("client", ["claude", "codex"])
def test_a_real_client_is_sent_back_in_its_own_conversation(scene, agent_rig, client):
    agent_rig.require(client)
    summary = "<pull-request>\nAdd, and do not subtract\n\nThe sign was wrong.\n</pull-request>"
    agent_rig.script({"sh": FIX}, {"say": "Fixed."}, {"sh": ADD_TEST}, {"say": summary})
    line = f"outrider work --task '{TASK}' --agent {client} --test-cmd '{TEST_COMMAND}' --json"

    agent_rig.refuse(400, "Your credit balance is too low")
    refused = agent_rig.run(line, cwd=scene.repo.path)
    assert refused.returncode == 3, refused.stderr
    assert "balance is too low" in json.loads(refused.stdout)["items"][0]["reason"]

    (agent_rig.home / "fail.json").unlink()
    done = agent_rig.run("outrider work resume --json", cwd=scene.repo.path)
    [item] = json.loads(done.stdout)["items"]
    assert (done.returncode, item["status"]) == (0, "ready"), item
    first, second = item["rounds"]
    assert first["conversation"] == second["conversation"] is not None
    assert item["usage"]["outputTokens"] == first["usage"]["outputTokens"] + second["usage"]["outputTokens"] > 0
    assert item["pullRequest"]["title"] == "Add, and do not subtract"
    assert "unproven_fix" in agent_rig.requests[-1]


@pytest.mark.slow
def test_the_demo_sends_a_patch_back_and_proves_the_next(tmp_path):
    done = subprocess.run([sys.executable, EXAMPLES / "run_demo.py", tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "round 1: refused: broken_test" in done.stderr
    assert "Ready: proven" in done.stdout


@pytest.mark.slow
def test_the_command_and_its_page_show_other_peoples_text_as_text(scene, outrider, page):
    export = scene.export(issue(5, f"add fails {HOSTILE}"))
    options = ["--issue", 5, "--issues", export, "--test-cmd", TEST_COMMAND, "--no-sandbox"]
    agent = scene.agent(f"{GOOD}cat {export}")
    done = outrider("work", scene.repo, "--agent", agent, *options)
    assert done.returncode == 0, done.stderr
    assert "at most 3 agent runs" in done.stderr
    assert "Ready: proven" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr

    write_run_page(scene.folder / "work.html", library.work_show(library.work_list().runs[0].run_id))
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((scene.folder / "work.html").as_uri())
    assert "<script>alert(2)" in page.inner_text("h2")
    assert "Tests: proven" in page.inner_text(".proof")
    assert "+add() { echo $(($1 + $2)); }" in page.inner_text("main")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator("#items").bounding_box()["width"] <= 390
