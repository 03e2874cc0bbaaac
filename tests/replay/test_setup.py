"""Set-up is done once for each set of manifests, for the agent and for the tests."""

import json
import shutil

import pytest

from outrider.workflows.replay import replay_mine, replay_report, replay_run
from tests.replay.projects import FIXED, QUICK_TESTS, SOLVER, attempts_of, fix_add, start

pytestmark = pytest.mark.slow

STAMP = "mkdir -p node_modules/tool deps; od -An -N8 -tx8 /dev/urandom | tee deps/stamp > node_modules/tool/stamp"


def add_command(repo, name, **files):
    test = f'cmp deps/stamp node_modules/tool/stamp && [ "$(sh {name}.sh)" = {name} ]'
    repo.commit({f"{name}.sh": f"echo {name}", f"tests/test_{name}.sh": test, **files}, f"Print {name} on request")


def test_tasks_with_the_same_manifests_share_one_set_up_that_holds_no_answer(repo):
    repo.commit({"package.json": "{}", "start.sh": ""})
    add_command(repo, "one")
    add_command(repo, "two")
    add_command(repo, "three", **{"package.json": '{"version": "2"}'})
    mined = replay_mine(repo, test_command=QUICK_TESTS, setup=f"{STAMP}; ls *.sh > deps/built", repeats=1)
    assert len(mined.tasks) == 3
    spy = "spy=cat deps/stamp deps/built; echo spoilt | tee deps/stamp node_modules/tool/stamp >/dev/null 2>&1; true"
    run = replay_run(repo, agents=["reader=cat deps/stamp", spy, "oracle"])
    assert run.agents[2].solved == 3
    three, two, one = (result.attempts for result in replay_report(run.run_id).tasks)
    assert three[0].agent_output != two[0].agent_output == one[0].agent_output
    assert one[0].paths == ()
    assert one[1].agent_output.split()[1:] == two[1].agent_output.split()[1:] == ["start.sh"]


def test_tests_that_load_a_build_get_one_of_each_version(repo):
    start(repo)
    repo.commit(
        {"calc.sh": FIXED, "tests/test_add.sh": '. ./built.log; [ "$(add 2 3)" = 5 ]'}, "Make add return the sum"
    )
    (task,) = replay_mine(repo, test_command=QUICK_TESTS, setup="cp calc.sh built.log", repeats=1).tasks
    assert task.commands.setup_commit is None
    attempts = attempts_of(repo, SOLVER, "noop", "forger=grep -q ' - ' built.log && sed -i.log 's/ - / + /' built.log")
    assert [attempt.outcome for attempt in attempts.values()] == ["solved", "failed", "failed"]


def test_a_set_up_that_fails_is_named_and_is_not_held_against_an_agent(repo, home, tmp_path):
    start(repo)
    fix_add(repo)
    setup = f"cat {tmp_path}/mirror"
    mined = replay_mine(repo, test_command=QUICK_TESTS, setup=setup, repeats=1)
    assert mined.dropped[0].reason.startswith("the set-up fails: cat:") and "--setup" in mined.advice[0]

    (tmp_path / "mirror").touch()
    assert len(replay_mine(repo, test_command=QUICK_TESTS, setup=setup, repeats=1).tasks) == 1
    (tmp_path / "mirror").unlink()
    assert replay_run(repo, agents=[SOLVER]).agents[0].solved == 1
    shutil.rmtree(home / "outrider/cache")
    assert replay_run(repo, agents=[SOLVER]).agents[0].errors == 1


def test_a_found_set_up_serves_older_commits_unless_they_need_their_own(repo):
    def commit(name, tool, version):
        scripts = {"test": "node --test", "postinstall": f"mkdir -p node_modules && echo 1 > node_modules/{tool}.js"}
        manifest = {"version": version, "scripts": scripts, "devDependencies": {"old": "file:vendor/old"}}
        test = f"require('{tool}'); require('node:test')('{name}', () => require('../{name}.js'))"
        files = {f"{name}.js": "", f"test/{name}.test.js": test, "package.json": json.dumps(manifest)}
        repo.commit(files, f"Offer the module {name} to callers")

    repo.commit({"vendor/old/package.json": '{"name": "old", "version": "1.0.0"}', ".gitignore": "node_modules"})
    commit("one", "retired", "1.0.0")
    commit("two", "current", "2.0.0")
    commit("three", "current", "3.0.0")
    three, two, one = replay_mine(repo, repeats=1).tasks
    assert three.commands == two.commands and three.commands.manifests_commit == three.commit
    assert one.commands.manifests_commit is None
    assert replay_run(repo, agents=["oracle"]).agents[0].solved == 3
