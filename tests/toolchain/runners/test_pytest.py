import shlex
import shutil
import sys

import pytest

PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {shlex.quote(sys.executable)} -m pytest"
FILES = {
    "pytest.ini": "[pytest]\naddopts = -x\npythonpath = tests\n",
    "tests/base.py": "class Shared:\n    def test_inherited(self): pass\n",
    "tests/test_broken.py": "import missing_module\n",
    "tests/-odd name_test.py": "def test_odd(): pass\n",
    "tests/test_tax.py": """
        import pytest
        from base import Shared

        def test_wrong():
            assert 1 + 1 == 3

        class TestRate(Shared):
            @pytest.mark.parametrize("value", ["a.b::c", __file__])
            def test_value(self, value): pass

        @pytest.mark.xfail
        def test_known(): assert False
    """,
}


def test_results_have_node_ids_despite_fail_fast_and_a_broken_file(project):
    project.write(FILES)
    run = project.run(PYTEST)
    assert {name: case.status for name, case in run.cases.items()} == {
        "tests/-odd name_test.py::test_odd": "passed",
        "tests/test_tax.py::test_wrong": "failed",
        "tests/test_tax.py::TestRate::test_inherited": "passed",
        "tests/test_tax.py::TestRate::test_value[a.b::c]": "passed",
        "tests/test_tax.py::TestRate::test_value[tests/test_tax.py]": "passed",
        "tests/test_tax.py::test_known": "skipped",
    }
    [failure] = run.failures
    assert (failure.path, failure.line) == ("tests/test_tax.py", 4)
    assert "1 + 1" in failure.output
    assert list(run.load_errors) == ["tests/test_broken.py"]
    assert "missing_module" in run.load_errors["tests/test_broken.py"]
    assert (run.runner, run.problem, run.passed) == ("pytest", "", False)


def test_a_command_that_names_a_folder_is_narrowed_to_files(project):
    project.write(FILES)
    run = project.run(f"cd tests && {PYTEST} . -q", files=["tests/-odd name_test.py", "tests/test_gone.py"])
    assert list(run.cases) == ["tests/-odd name_test.py::test_odd"]
    assert run.passed


def test_a_name_that_does_not_exist_does_not_stop_the_others(project):
    project.write(FILES)
    names = ["tests/test_tax.py::test_wrong", "tests/test_tax.py::test_gone"]
    assert project.statuses(PYTEST, names=names) == {"tests/test_tax.py::test_wrong": "failed"}


def test_a_makefile_gives_results_by_name(project):
    project.write({**FILES, "Makefile": f"RUN = {PYTEST}\ntest:\n\t@$(RUN) tests/test_tax.py\n"})
    assert project.statuses("make test")["tests/test_tax.py::test_known"] == "skipped"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("tox"), reason="needs tox")
def test_tox_gives_results_by_name_beside_the_users_own_overrides(project, monkeypatch):
    monkeypatch.setenv("TOX_OVERRIDE", "testenv.pass_env+=OTHER")
    settings = f"[testenv]\nskip_install = true\nallowlist_externals = *\ncommands = {sys.executable} -m pytest\n"
    project.write({"tox.ini": settings, "test_a.py": "def test_a(): pass\n"})
    assert project.statuses("tox -e py") == {"test_a.py::test_a": "passed"}


@pytest.mark.parametrize("ending", ["os._exit(0)", "pytest.exit('done', returncode=0)"])
def test_leaving_early_with_exit_code_0_is_not_a_pass(project, ending):
    project.write({"test_a.py": f"import os, pytest\ndef test_a(): pass\ndef test_b(): {ending}\n"})
    run = project.run(PYTEST)
    assert run.exit_code == 0
    assert run.problem
    assert not run.passed


def test_a_broken_conftest_is_a_load_error(project):
    project.write({"conftest.py": "import missing_module\n", "test_a.py": "def test_a(): pass\n"})
    assert list(project.run(PYTEST).load_errors) == ["conftest.py"]
