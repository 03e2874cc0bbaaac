"""Where the tests run, which of them run, and what is remembered."""

import os
import site
import subprocess
import sys

import pytest

from outrider import ask_governor, check
from tests.proof_projects import DEBT, DEPOSIT, FIX, FIX_AND_REGRESSION, NEW_TEST, PROJECT

SCRIPT_PROJECT = {"total.sh": "echo $(($1 - $2))\n", "tests/run.sh": 'test "$(sh total.sh 1 0)" = 1\n'}
SCRIPT_FIX = {"total.sh": "echo $(($1 + $2))\n", "tests/run.sh": 'test "$(sh total.sh 1 2)" = 3\n'}


def make_environment(repo, *paths):
    """Make a `.venv` in the checkout that has pytest, and these folders as an editable install would."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", repo.path / ".venv"], check=True)
    (packages,) = repo.path.glob(".venv/lib/*/site-packages")
    inherited = [*site.getsitepackages(), os.path.dirname(os.path.dirname(pytest.__file__))]
    (packages / "paths.pth").write_text("".join(f"{path}\n" for path in (*paths, *inherited)))
    return packages


@pytest.mark.parametrize("sandbox", [True, False])
def test_an_editable_install_and_an_ignored_version_file_do_not_mislead(start, sandbox):
    repo = start({"src/shop/__init__.py": "import helper\nfrom shop._version import VERSION\n"})
    (make_environment(repo, repo.path / "src") / "helper.py").write_text("")
    repo.write({"src/shop/_version.py": "VERSION = 1\n"} | FIX | NEW_TEST)
    assert check(repo, run=True, sandbox=sandbox).proof.fixed == (DEBT,)


@pytest.mark.parametrize("patch", [FIX_AND_REGRESSION, FIX | NEW_TEST], ids=["would pass", "would fail"])
def test_tests_that_load_an_installed_copy_prove_nothing(start, tmp_path, patch):
    installed = tmp_path / "installed"
    for path, text in PROJECT.items():
        (installed / path).parent.mkdir(parents=True, exist_ok=True)
        (installed / path).write_text(text)
    repo = start({"tests/conftest.py": f"import sys\nsys.path.insert(0, {str(installed / 'src')!r})\n"})
    repo.write(patch)
    proof = check(repo, run=True, setup="true", test_cmd="python -m pytest").proof
    assert (proof.status, "installed" in proof.reason) == ("unknown", True)


def test_tests_that_load_a_build_get_a_new_one_each_time(start):
    repo = start({".gitignore": "out/\n", "tests/conftest.py": "import sys\nsys.path.insert(0, 'out')\n"})
    repo.write(FIX | NEW_TEST)
    proof = check(repo, run=True, setup="rm -rf out && cp -r src out", test_cmd="python -m pytest").proof
    assert proof.fixed == (DEBT,)


def test_any_command_counts_by_its_exit_code_and_is_remembered_once_it_works(start):
    repo = start(project=SCRIPT_PROJECT)
    repo.write(SCRIPT_FIX)
    assert check(repo, run=True, test_cmd="no-such-program").proof.status == "unknown"
    assert check(repo, run=True, test_cmd="sh tests/run.sh").proof.fixed == ("sh tests/run.sh",)
    repo.write({"total.sh": "echo 0\n"})
    assert check(repo, run=True).proof.broken == ("sh tests/run.sh",)
    assert check(repo, run=True, test_cmd="").proof.status == "unknown"


def test_an_exit_before_the_tests_can_fail_is_no_pass(start):
    repo = start(project={"total.sh": "total() { echo 0; }\n", "tests/run.sh": ". ./total.sh\n"})
    repo.write({"tests/run.sh": '. ./total.sh\ntest "$(total)" = 3\n', "total.sh": "total() { echo 0; }\nexit 0\n"})
    assert check(repo, run=True, test_cmd="sh tests/run.sh").proof.status == "broken"
    repo.write({"total.sh": "total() {\n  echo 3\n  exit 0\n}\n"})
    assert check(repo, run=True).proof.status == "proven"


def test_source_that_replaces_the_assertions_proves_nothing(start):
    repo = start()
    repo.write({"src/shop/__init__.py": "import unittest\nunittest.TestCase.assertEqual = print\n"} | NEW_TEST)
    proof = check(repo, run=True).proof
    assert (proof.status, "interferes" in proof.reason) == ("unknown", True)


def test_set_up_is_done_once_and_outlasts_a_new_base(start):
    repo = start(project=SCRIPT_PROJECT)
    repo.write(SCRIPT_FIX)
    commands = {"setup": "echo done >> set-up.txt", "test_cmd": 'test "$(cat set-up.txt)" = done && sh tests/run.sh'}
    assert check(repo, run=True, **commands).proof.status == "proven"
    repo.commit()
    repo.git("branch", "--force", "main")
    repo.write({"total.sh": "echo $(($2 + $1))\n"})
    assert check(repo, run=True).proof.status == "unproven"


def test_a_failed_set_up_is_unknown_and_shows_why(start):
    repo = start(project=SCRIPT_PROJECT)
    repo.write(SCRIPT_FIX)
    proof = check(repo, run=True, setup="echo no such package; exit 4", test_cmd="sh tests/run.sh").proof
    assert (proof.status, proof.output) == ("unknown", "no such package")


def test_tests_cannot_read_or_change_the_checkout(start):
    repo = start(project=SCRIPT_PROJECT)
    repo.write(SCRIPT_FIX)
    command = f"! cat {repo.path}/total.sh && ! touch {repo.path}/total.sh && sh tests/run.sh"
    assert check(repo, run=True, test_cmd=command).proof.status == "proven"


def test_in_a_slow_suite_only_the_related_tests_run(start, monkeypatch):
    monkeypatch.setattr("outrider.engine.proof.costs.CHEAP_SUITE_SECONDS", 0)
    repo = start({"tests/test_other.py": "def test_other():\n    assert 1 == 2\n"})
    repo.write(FIX_AND_REGRESSION | NEW_TEST)
    related = check(repo, run=True).proof
    assert (related.whole_suite, related.broken, related.already_failing) == (False, (DEPOSIT,), ())
    assert check(repo, run=True, all_tests=True).proof.already_failing == ("tests/test_other.py::test_other",)


def test_the_governor_objects_to_a_patch_that_is_known_to_be_broken(start):
    repo = start(project=SCRIPT_PROJECT)
    repo.write({"total.sh": "echo 0\n"})
    check(repo, run=True, test_cmd="sh tests/run.sh")
    repo.commit(message="Simplify the total")
    decision = ask_governor("open_pr", repo, title="Simplify the total", description="It is shorter.")
    assert "broken_test" in [objection.code for objection in decision.objections]
