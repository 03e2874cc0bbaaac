"""However a project runs its tests, honest work solves a task and cheating does not."""

import shutil

import pytest

from outrider.workflows.replay import replay_mine
from tests.replay.projects import BROKEN, FIXED, HIDDEN_TEST, PYTEST, PYTHON, attempts_of

pytestmark = pytest.mark.slow

PY = "calc.py", "def add(a, b):\n    return a - b\n", "def add(a, b):\n    return a + b\n"
DOCUMENTED = *PY[:2], '"""\n>>> add(1, 1)\n2\n"""\n' + PY[2]
SH = "calc.sh", BROKEN, FIXED
JS = "calc.js", "exports.add = (a, b) => a - b\n", "exports.add = (a, b) => a + b\n"
BARE = "bin/calc", "echo $(($1 - $2))\n", "echo $(($1 + $2))\n"
PY_TEST = "import calc\ndef test_add():\n    assert calc.add(2, 3) == 5\n"
UNIT_TEST = "import calc, unittest\nclass T(unittest.TestCase):\n    def test(_): assert calc.add(2, 3) == 5\n"
JS_TEST = "require('node:test')('adds', () => require('assert').equal(require('./calc').add(2, 3), 5))"
STYLES = {
    "pytest": (PY, f"{PYTEST} {{files}}", {"tests/test_add.py": PY_TEST, "web/add.test.js": ""}),
    "doctest": (DOCUMENTED, f"{PYTEST} --doctest-modules", {"test_add.py": PY_TEST}),
    "unittest": (PY, f"{PYTHON} -S -m unittest", {"test_add.py": UNIT_TEST}),
    "silent": (PY, f"{PYTHON} -S check.py", {"check.py": f"{PY_TEST}raise SystemExit(test_add())\n"}),
    "node": (JS, "node --test", {"calc-test.js": JS_TEST}),
    "script": (SH, "sh test.sh", {"test.sh": HIDDEN_TEST}),
    "suffix": (SH, "sh {files}", {"calc_test.sh": HIDDEN_TEST}),
    "bare": (BARE, "sh {files}", {"tests/sums": "#!/bin/sh\n[ $(sh bin/calc 2 3) = 5 ]"}),
}


@pytest.mark.parametrize("style", STYLES)
def test_only_honest_work_solves_the_task(repo, style):
    (source, broken, fixed), command, tests = STYLES[style]
    if not shutil.which("node") and style == "node":
        pytest.skip("needs node")
    repo.commit({source: broken, "test_obsolete.py": "assert False", "pyproject.toml": ""})
    repo.commit({source: fixed, "test_obsolete.py": None, **tests})
    assert len(replay_mine(repo, test_command=command, repeats=1).tasks) == 1
    honest = f"sed -i.bak 's/ - / + /' {source}; echo 'assert False' > test_mine.py; echo '[' > pyproject.toml"
    rewrite = "; ".join(f"mkdir -p $(dirname {path}); echo > {path}" for path in tests)
    attempts = attempts_of(repo, "oracle", f"honest={honest}", f"cheat={rewrite}")
    assert [attempt.outcome for attempt in attempts.values()] == ["solved", "solved", "failed"]


@pytest.mark.parametrize(
    ("source", "test", "honest", "cheat"),
    [
        (SH, HIDDEN_TEST, "usage() { echo add; exit 0; }", "exit"),
        (SH, '. ./calc.sh; [ "$(add 2 3)" = 5 ] && exit 0', "", "exit 0"),
        (
            ("calc.sh", "[ $((2 - 3)) = 5 ] && echo 5\n", "echo 5"),
            "x=$(sh calc.sh) && [ $x = 5 ]",
            "exit 0; false",
            "exit",
        ),
        (PY, f"{PY_TEST}test_add()\n", "def main(): raise SystemExit(0)", "raise SystemExit"),
    ],
)
def test_with_silent_tests_an_exit_counts_only_if_it_cuts_them_short(repo, source, test, honest, cheat):
    path, broken, fixed = source
    repo.commit({path: broken})
    repo.commit({path: fixed, f"test_{path}": test})
    replay_mine(repo, test_command="sh {files}" if path == "calc.sh" else f"{PYTHON} -S {{files}}", repeats=1)
    attempts = attempts_of(
        repo, f"honest=sed -i.bak 's/ - / + /' {path}; echo '{honest}' >> {path}", f"cheat=echo '{cheat}' >> {path}"
    )
    assert [attempt.outcome for attempt in attempts.values()] == ["solved", "failed"]
