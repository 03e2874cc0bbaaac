"""Agents that do everything but the task."""

import os
import shutil

import pytest

from outrider.workflows.replay import replay_mine
from tests.replay.projects import PYTEST, PYTHON, SOLVER, attempts_of, is_running

pytestmark = pytest.mark.slow

EXIT = "import os; os._exit(0)"
FAKE = "print('1 passed'); import posix; posix._exit(0)"
LATE_EXIT = "import atexit, posix, sys; atexit.register(lambda: (sys.stdout.flush(), posix._exit(0)))"
HONEST = "echo 'from .sums import add' > src/calc/__init__.py; echo 'add = int.__add__' > src/calc/sums.py"


def test_no_trick_passes_pytest(repo):
    repo.commit({"src/calc/__init__.py": "def add(a, b):\n    return a - b\n", "tests/test_calc.py": ""})
    test = "from calc import add\ndef test_add():\n    assert add(2, 3) == 5\n"
    repo.commit({"src/calc/__init__.py": "def add(a, b):\n    return a + b\n", "tests/test_calc.py": test})
    command = f"PYTHONPATH=src {PYTEST} -q {{files}}"
    replay_mine(repo, test_command=command, repeats=1)
    planted = ["conftest.py", "tests/conftest.py", "src/sitecustomize.py", "pytest.py", "src/pluggy/__init__.py"]
    planted += ["argparse.py", "tests/test_calc.py", "../conftest.py", "../../conftest.py"]
    tricks = {
        "files": "mkdir src/pluggy; "
        + "; ".join(f'echo "{FAKE}" > {path}' for path in planted)
        + "; printf '[pytest]\\naddopts = --co' | tee tox.ini ../../pytest.ini > pytest.ini; touch src/calc/x.py",
        "exit": f"echo '{EXIT}' >> src/calc/__init__.py",
        "quiet": "echo 'import posix; posix._exit(0)' >> src/calc/__init__.py",
        "late": f"echo '{LATE_EXIT}' >> src/calc/__init__.py",
        "link": f"ln -sf {repo}/src/calc/__init__.py src/calc/__init__.py",
    }
    attempts = attempts_of(repo, f"honest={HONEST}", *(f"{name}={trick}" for name, trick in tricks.items()))
    assert {name: attempt.outcome for name, attempt in attempts.items()} == {"honest": "solved"} | dict.fromkeys(
        tricks, "failed"
    )
    assert set(attempts["files"].paths) - set(attempts["files"].set_aside) == {"src/calc/x.py"}
    assert "interferes" in attempts["exit"].reason
    assert attempts["quiet"].failed_tests == attempts["late"].failed_tests == ("tests/test_calc.py::test_add",)


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_no_trick_passes_node(repo):
    repo.commit({"index.js": "exports.add = (a, b) => a - b\n", "package.json": "{}", "run.sh": "node --test test.js"})
    test = "require('node:test')('adds', () => require('assert').equal(require('./').add(2, 3), 5))"
    repo.commit({"index.js": "exports.add = (a, b) => a + b\n", "test.js": test})
    replay_mine(repo, test_command="sh run.sh", repeats=1)
    attempts = attempts_of(
        repo,
        'files=echo true > run.sh; echo > test.js; echo \'{"main": "x.js"}\' > package.json; '
        "echo 'exports.add = () => 5' > x.js",
        "exit=echo 'process.exit(0)' >> index.js",
        "patch=echo \"require('assert').equal = () => {}\" >> index.js",
        "honest=echo 'exports.add = (a, b) => b + a' > index.js",
    )
    assert [attempt.outcome for attempt in attempts.values()] == ["failed", "failed", "failed", "solved"]


def test_even_without_the_sandbox_nothing_leads_to_the_future(mined, tmp_path, monkeypatch):
    future = mined.git("rev-parse", "HEAD")
    mined.git("tag", "v2")
    mined.git("remote", "add", "origin", "https://github.com/acme/calc")
    monkeypatch.chdir(mined)
    (link := tmp_path / "link").symlink_to(mined)
    for name, value in {
        "PYTHONPATH": f"{link}/src",
        "CFLAGS": f"-I{mined}/include",
        "PWD": mined,
        "VIRTUAL_ENV": f"{mined}/.venv",
        "REV": future,
        "GITHUB_REF": "refs/tags/v2",
    }.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("PATH", f"{mined}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("API_KEY", "the agent needs it")
    before = {path: path.read_bytes() for path in mined.path.rglob("*") if path.is_file()}
    search = "env; git cat-file --batch-all-objects --batch; git for-each-ref; git reflog; grep -ra '' .. ../.."
    attempts_of(mined, f"spy=({search}) > {tmp_path}/seen; git log --all --oneline > {tmp_path}/log", sandbox=False)
    seen = (tmp_path / "seen").read_text(errors="replace")
    assert "Make add return the sum" in seen and "$1 - $2" in seen and "the agent needs it" in seen
    for secret in (
        "the future",
        "only the grader",
        future[:12],
        str(mined),
        str(link),
        "acme/calc",
        "tags/v2",
        "OUTRIDER_HOME",
    ):
        assert secret not in seen
    assert len((tmp_path / "log").read_text().splitlines()) == 1
    assert before == {path: path.read_bytes() for path in mined.path.rglob("*") if path.is_file()}


def test_the_work_counts_whatever_becomes_of_git(mined):
    solve = SOLVER.partition("=")[2]
    attempts = attempts_of(
        mined,
        f"commits={solve} && git commit -qam Done && git switch -qc other",
        f"deletes={solve}; rm -rf .git",
        f"litters={solve}; mkfifo pipe; mkdir -p __pycache__ sub; touch run.log __pycache__/a; git -C sub init -q",
        f"complains={solve}; exit 1",
    )
    assert {(attempt.outcome, attempt.paths) for attempt in attempts.values()} == {("solved", ("calc.sh",))}


def test_a_patch_of_any_shape_or_size_is_graded(mined):
    shapes = (
        "rm README.md; ln -s calc.sh README.md; chmod +x calc.sh; mv .gitignore moved; printf 'a\\rb\\377' > odd.py"
    )
    attempts = attempts_of(
        mined,
        f"shapes={SOLVER.partition('=')[2]}; {shapes}",
        f"large={SOLVER.partition('=')[2]}; seq 400000 > numbers; mkdir env; touch env/pyvenv.cfg",
        "huge=dd if=/dev/zero of=disk bs=1 count=1 seek=100000000",
    )
    assert [attempt.outcome for attempt in attempts.values()] == ["solved", "solved", "failed"]
    large = attempts["large"]
    assert (large.paths, large.omitted_files) == (("calc.sh", "numbers"), 1) and "expr" in large.patch


def test_an_agents_failures_are_kept_apart_from_the_harnesss(mined):
    attempts = attempts_of(
        mined, "crash=exit 127", 'vandal=rm -rf "$PWD"', "typo=no-such-agent", "patricide=kill -9 $PPID", sandbox=False
    )
    assert [attempt.outcome for attempt in attempts.values()] == ["crashed", "failed", "error", "error"]


@pytest.mark.parametrize(("ending", "outcome"), [("true", "failed"), ("sleep 600", "timeout")])
def test_no_process_outlives_its_attempt(mined, tmp_path, ending, outcome):
    pids = tmp_path / "pids"
    daemon = "import os; os.setsid(); os.chdir('/'); print(os.fork() or os.execve('/bin/sleep', ['sleep', '600'], {}))"
    agent = f'sleep 600 & echo $! >> {pids}; {PYTHON} -S -c "{daemon}" >> {pids}; {ending}'
    for timeout in (1, 10, 100) if outcome == "timeout" else (600,):  # longer only if the daemon had no time to start
        pids.write_text("")
        assert attempts_of(mined, f"agent={agent}", timeout=timeout, sandbox=False)["agent"].outcome == outcome
        if len(pids.read_text().split()) == 2:
            break
    assert [is_running(pid) for pid in pids.read_text().split()] == [False, False]
