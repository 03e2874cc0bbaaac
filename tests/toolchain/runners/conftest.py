import textwrap

import pytest

from outrider.harness.shell import Shell
from outrider.harness.testrun import run_tests


class Project:
    """A folder of files whose tests are run by the real runner."""

    def __init__(self, folder, shell):
        self.folder = folder
        self.shell = shell

    def write(self, files):
        for path, text in files.items():
            file = self.folder / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(textwrap.dedent(text).lstrip("\n"))

    def run(self, command, timeout=120, **narrowing):
        return run_tests(self.shell, self.folder, command, timeout=timeout, confinement=None, **narrowing)

    def statuses(self, command, **narrowing):
        run = self.run(command, **narrowing)
        assert not run.problem, run.output
        return {name: case.status for name, case in run.cases.items()}


@pytest.fixture
def project(tmp_path):
    with Shell() as shell:
        yield Project(tmp_path / "a project", shell)
