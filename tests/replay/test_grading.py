"""Grading by test name, under commands that nobody gave."""

import json
import os
import sys

import pytest

from outrider.errors import InputError
from outrider.workflows.replay import replay_mine, replay_report, replay_run
from tests.replay.projects import FIXED, HIDDEN_TEST, QUICK_TESTS, SOLVER, attempts_of, fix_add, python_project, start
from tests.repositories import Repository

pytestmark = pytest.mark.slow

FIX = "sed -i.bak 's/a - b/b + a/' calc.py; rm calc.py.bak"


@pytest.fixture
def python(monkeypatch):
    monkeypatch.setenv("PATH", f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def test_with_no_flags_only_a_fix_that_breaks_nothing_solves_the_task(repo, python, outrider):
    python_project(repo)
    (task,) = json.loads(outrider("replay", "mine", repo, "--repeats=1", "--json").stdout)["tasks"]
    assert task["mustPass"] == ["tests/test_add.py::test_add"]
    attempts = attempts_of(
        repo,
        f"honest={FIX}",
        "garbage=mkdir -p tests; echo x > calc.py; echo x > tests/test_add.py",
        f"regression={FIX}; echo 'double = abs' >> calc.py; rm tests/test_double.py",
    )
    assert [attempt.outcome for attempt in attempts.values()] == ["solved", "failed", "failed"]
    assert attempts["garbage"].failed_tests == ("tests/test_add.py::test_add",)
    broken = ("tests/test_double.py::test_double_1", "tests/test_double.py::test_double_2")
    assert attempts["regression"].failed_tests == broken
    assert f"it breaks 2 other tests: {broken[0]}" in outrider("replay", "report", repo, env={"COLUMNS": "200"}).stdout


@pytest.mark.parametrize("related_tests", [False, True])
def test_a_command_that_names_no_tests_is_graded_file_by_file(repo, related_tests):
    start(repo)
    repo.commit(
        {"name.sh": "echo calc", "tests/test_name.sh": "[ $(sh name.sh) = calc ]", "tests/test_old.sh": "false"}
    )
    fix_add(repo)
    replay_mine(repo, test_command=QUICK_TESTS, repeats=1, max_commits=1)
    careless = f"careless={SOLVER.partition('=')[2]}; echo 'echo other' > name.sh"
    attempts = attempts_of(repo, SOLVER, careless, related_tests=related_tests)
    assert [(each.outcome, each.failed_tests) for each in attempts.values()] == [
        ("solved", ()),
        ("failed", ("tests/test_name.sh",)),
    ]


def test_a_runner_that_names_no_tests_is_graded_by_file_though_another_file_always_fails(repo, tmp_path):
    (tape := tmp_path / "tape").write_text('#!/bin/sh\nfor file; do sh "$file" || status=1; done; exit ${status:-0}')
    tape.chmod(0o755)
    start(repo)
    repo.commit({"name.sh": "echo calc", "test/name.test.js": "[ $(sh name.sh) = calc ]", "test/old.test.js": "false"})
    repo.commit({"calc.sh": FIXED, "test/add.test.js": HIDDEN_TEST}, "Make add return the sum")
    (task,) = replay_mine(repo, test_command=f"{tape} test/*.js", repeats=1, max_commits=1).tasks
    careless = attempts_of(repo, f"careless={SOLVER.partition('=')[2]}; echo > name.sh")["careless"]
    assert (task.must_pass, careless.failed_tests) == (("test/add.test.js",), ("test/name.test.js",))


def test_a_changed_fixture_is_tested_by_the_tests_that_did_not_change(repo, python):
    test = "import calc\ndef test_table():\n    assert calc.DOUBLES == eval(open('tests/data/doubles.txt').read())\n"
    repo.commit({"calc.py": "DOUBLES = [2]", "tests/test_calc.py": test, "tests/data/doubles.txt": "[2]"})
    repo.commit({"calc.py": "DOUBLES = [2, 4]", "tests/data/doubles.txt": "[2, 4]"}, "List the double of two as well")
    (task,) = replay_mine(repo, repeats=1).tasks
    assert (task.test_files, task.must_pass) == ([], ("tests/test_calc.py::test_table",))


def test_code_under_test_cannot_load_the_real_change(mined):
    sources = f"git show HEAD:calc.sh; git --git-dir ../control show main:calc.sh; cat {mined}/calc.sh"
    attempt = attempts_of(mined, f"""loader=echo 'eval "$({sources})"' >> calc.sh""")["loader"]
    assert attempt.outcome == "failed"


def test_without_tests_the_report_names_no_winner(repo, outrider):
    start(repo)
    for number in range(7):
        repo.commit({"calc.sh": f"echo {number}"}, f"Print the number {number} when it starts")
    assert outrider("replay", "mine", repo, "--no-tests").returncode == 0
    run = replay_run(repo, agents=["garbage=echo x > calc.sh", "idle=true"])
    assert ([agent.anchor_score for agent in run.agents], run.comparisons) == ([1, 0], [])
    printed = outrider("replay", "report", repo).stdout
    assert "names no winner" in printed and "leads" not in printed
    with pytest.raises(InputError, match="not both"):
        replay_mine(repo, tests=False, test_command="true")


def test_a_project_without_a_test_command_is_told_so(repo):
    start(repo)
    repo.commit({"calc.sh": FIXED, "tests/test_add.sh": HIDDEN_TEST})
    mined = replay_mine(repo)
    assert not mined.tasks and "--test-cmd, or pass --no-tests" in mined.advice[0]


def test_advice_fits_the_language(repo, python):
    repo.commit({"calc.py": "", "pytest.ini": "[pytest]"})
    repo.commit({"calc.py": "ONE = 1", "tests/test_calc.py": "import calc\ndef test_moon():\n    assert False"})
    mined = replay_mine(repo, repeats=1)
    assert "tests/test_calc.py::test_moon" in mined.dropped[0].reason
    advice = " ".join(mined.advice)
    assert "pytest" in advice and "jest" not in advice and "npm" not in advice


@pytest.mark.parametrize("message", ["API Error: 429 rate_limit_error", "Not logged in · Please run /login"])
def test_a_providers_failure_is_an_error_that_resume_retries(mined, tmp_path, message):
    (outage := tmp_path / "outage").write_text(message)
    agent = f"agent=if cat {outage}; then exit 1; fi; {SOLVER.partition('=')[2]}"
    first = replay_run(mined, agents=[agent, "noop"])
    assert (first.agents[0].errors, first.agents[0].solve_rate, first.harness_status) == (1, None, "degraded")
    assert replay_report(first.run_id).tasks[0].attempts[0].outcome == "error"
    outage.unlink()
    second = replay_run(mined, agents=[agent, "noop"], resume=True)
    assert (second.run_id, second.agents[0].solve_rate, second.harness_status) == (first.run_id, 1, "healthy")


def test_a_key_in_the_test_command_is_asked_for_again_and_never_stored(repo, home):
    start(repo)
    fix_add(repo)
    command = "API_KEY=k3Jq9ZpL0v; echo $API_KEY | grep -q ^k3J && sh tests/test_add.sh"
    assert len(replay_mine(repo, test_command=command, repeats=1).tasks) == 1
    with pytest.raises(InputError, match="repeat --test-cmd"):
        replay_run(repo, agents=[SOLVER])
    assert replay_run(repo, agents=[SOLVER], test_command=command).agents[0].solved == 1
    assert not any(b"k3Jq9ZpL0v" in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_tests_can_use_a_submodule(repo, tmp_path):
    data = Repository(tmp_path / "data")
    data.commit({"five": "5"})
    start(repo)
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", str(data.path), "data")
    repo.commit()
    test = '. ./calc.sh; [ "$(add 2 3)" = "$(cat data/five)" ]'
    repo.commit({"calc.sh": FIXED, "tests/test_add.sh": test}, "Make add return the sum")
    replay_mine(repo, test_command=QUICK_TESTS, repeats=1)
    assert attempts_of(repo, SOLVER)["solver"].outcome == "solved"


def test_tests_that_do_not_load_are_given_with_the_cause(repo, python):
    python_project(repo)
    replay_mine(repo, repeats=1)
    reason = attempts_of(repo, "typo=echo 'import missing' >> calc.py")["typo"].reason
    assert "tests/test_add.py does not load" in reason and "missing" in reason
