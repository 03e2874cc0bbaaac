"""A small project with a history, and what the tests ask of replay about it."""

import shlex
import sys
import time

import psutil

from outrider.workflows.replay import replay_report, replay_run

PYTHON = shlex.quote(sys.executable)
PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {PYTHON} -m pytest"
QUICK_TESTS = "sh {files}"
BROKEN = "add() { echo $(($1 - $2)); }\n"
FIXED = "add() { echo $(($1 + $2)); } # the future\n"
HIDDEN_TEST = '. ./calc.sh\n[ "$(add 2 3)" = 5 ] # only the grader knows\n'
SOLVER = "solver=echo 'add() { expr $1 + $2; }' > calc.sh"


def start(repo):
    return repo.commit({"calc.sh": BROKEN, "README.md": "Calc\n", ".gitignore": "*.log\n"}, "Start")


def fix_add(repo, message="Make add return the sum"):
    return repo.commit({"calc.sh": FIXED, "tests/test_add.sh": HIDDEN_TEST}, message)


def add_command(repo, name, message=None):
    files = {f"{name}.sh": f"echo {name}\n", f"tests/test_{name}.sh": f'[ "$(sh {name}.sh)" = {name} ]\n'}
    return repo.commit(files, message or f"Print {name} on request")


def python_project(repo):
    """One task, in a project whose commands can be found. Two other tests pass throughout, and one always fails."""
    calc = "def add(a, b):\n    return a - b\n\n\ndef double(a):\n    return a * 2\n"
    others = "".join(f"def test_double_{n}():\n    assert calc.double({n}) == {2 * n}\n" for n in (1, 2))
    files = {"calc.py": calc, "tests/test_double.py": f"import calc\n{others}def test_moon():\n    assert False\n"}
    repo.commit(files | {"pytest.ini": "[pytest]\n", ".gitignore": ".venv\n"})
    test = "import calc\ndef test_add():\n    assert calc.add(2, 3) == 5\ndef test_mars():\n    assert False\n"
    return repo.commit({"calc.py": calc.replace("-", "+"), "tests/test_add.py": test}, "Make add return the sum")


def attempts_of(repo, *agents, **options):
    """Each agent's attempt at the newest task."""
    run = replay_run(repo, agents=agents, tasks=1, **options)
    return {attempt.agent: attempt for attempt in replay_report(run.run_id).tasks[0].attempts}


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
