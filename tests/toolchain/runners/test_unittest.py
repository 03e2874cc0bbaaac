import shlex
import sys

import pytest

PYTHON = shlex.quote(sys.executable)
FILES = {
    "tests/helper.py": "",
    "tests/test_broken.py": "def (\n",
    "tests/test_other.py": "import unittest\nclass Other(unittest.TestCase):\n    def test_it(self): pass\n",
    "tests/test_tax.py": """
        import unittest

        class Rate(unittest.TestCase):
            def test_a_wrong(self):
                for number in (1, 2):
                    with self.subTest(number):
                        self.assertEqual(number, 2)

            def test_prints(self):
                print("test_fake (a.B) ... FAIL")

            @unittest.expectedFailure
            def test_known(self): self.fail()

        class Unprepared(unittest.TestCase):
            @classmethod
            def setUpClass(cls): raise OSError
            def test_never(self): pass
    """,
}


def test_discovery_goes_on_after_a_failure_and_a_broken_file(project):
    project.write(FILES)
    run = project.run(f"{PYTHON} -m unittest discover -f -s tests")
    assert {name: case.status for name, case in run.cases.items()} == {
        "test_other.Other.test_it": "passed",
        "test_tax.Rate.test_a_wrong": "failed",
        "test_tax.Rate.test_known": "skipped",
        "test_tax.Rate.test_prints": "passed",
        "test_tax.Unprepared.setUpClass": "failed",
    }
    failure = run.cases["test_tax.Rate.test_a_wrong"]
    assert (failure.path, failure.line) == ("tests/test_tax.py", 4)
    assert "1 != 2" in failure.output
    assert list(run.load_errors) == ["tests/test_broken.py"]
    assert not run.problem


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ("discover tests", "test_other.Other.test_it"),
        ("-v tests.test_tax tests.test_other", "tests.test_other.Other.test_it"),
        ("tests/test_*.py", "tests.test_other.Other.test_it"),
    ],
)
def test_a_narrowed_run_keeps_the_names_of_the_whole_one(project, arguments, name):
    project.write(FILES)
    command = f"{PYTHON} -m unittest {arguments}"
    assert name in project.statuses(command)
    assert project.statuses(command, files=["tests/test_other.py"]) == {name: "passed"}
    assert project.statuses(command, names=[name]) == {name: "passed"}


def test_leaving_early_with_exit_code_0_is_not_a_pass(project):
    project.write({"test_a.py": "import os, unittest\nclass A(unittest.TestCase):\n  def test_a(self): os._exit(0)\n"})
    run = project.run(f"{PYTHON} -m unittest")
    assert (run.exit_code, run.passed) == (0, False)


@pytest.mark.slow
def test_django(project):
    pytest.importorskip("django")
    test = "from django.test import SimpleTestCase\nclass Page(SimpleTestCase):\n    def test_it(self): pass\n"
    manage = """
        import sys
        from django.conf import settings
        from django.core.management import execute_from_command_line
        settings.configure()
        execute_from_command_line(sys.argv)
    """
    apps = {"shop/__init__.py": "", "shop/tests.py": test, "blog/__init__.py": "", "blog/tests.py": test}
    project.write({"manage.py": manage, **apps})
    assert len(project.statuses(f"{PYTHON} manage.py test")) == 2
    assert project.statuses(f"{PYTHON} manage.py test", files=["shop/tests.py"]) == {
        "shop.tests.Page.test_it": "passed"
    }
