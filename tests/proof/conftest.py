import os
import sys
from pathlib import Path

import pytest

from tests.proof.projects import PROJECT


@pytest.fixture(autouse=True)
def python_with_pytest(monkeypatch):
    """Put the interpreter that has pytest first, and keep its plugins out, since they only slow each run down."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)


@pytest.fixture(autouse=True)
def no_registry(monkeypatch):
    """No project here has anything to download. If a set-up tries to, it fails."""
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("npm_config_offline", "true")


@pytest.fixture
def slow_suite(monkeypatch):
    """No suite counts as cheap. `selection` comes first, or its import would keep the changed value for good."""
    for module in ("workflows.proof.selection", "engine.proof.costs"):
        monkeypatch.setattr(f"outrider.{module}.CHEAP_SUITE_SECONDS", 0)


@pytest.fixture
def start(repo):
    """Commit the project, with any other files, and start a branch."""

    def commit(files=None, project=PROJECT):
        repo.commit({**project, **(files or {})}, "Start")
        repo.git("switch", "--quiet", "--create", "work")
        return repo

    return commit
