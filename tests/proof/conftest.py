import os
import sys
from pathlib import Path

import pytest

from tests.proof_projects import PROJECT


@pytest.fixture(autouse=True)
def python_with_pytest(monkeypatch):
    """Put the interpreter that has pytest first, and keep its plugins out, since they only slow each run down."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)


@pytest.fixture
def start(repo):
    """Commit the project, with any other files, and start a branch."""

    def commit(files=None, project=PROJECT):
        repo.commit({**project, **(files or {})}, "Start")
        repo.git("switch", "--quiet", "--create", "work")
        return repo

    return commit
