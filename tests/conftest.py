import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.repositories import Repository

settings.register_profile(
    "quick", derandomize=True, max_examples=50, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

pytest_plugins = ["tests.agent_rig", "tests.browser", "tests.github_server"]

USER_VARIABLES = ("OUTRIDER_", "GH_", "GITHUB_", "GIT_", "XDG_", "CLAUDE", "CODEX_", "GEMINI_", "COPILOT_", "OPENCODE_")


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    """pytest lists all its temporary folders to number a new one, so the thousands of homes are kept apart."""
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(scope="session")
def dead_address():
    """A loopback address that is ours and refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def home(homes, monkeypatch, dead_address):
    """Keep every test away from the user's settings, logs and tokens, and from GitHub."""
    folder = Path(tempfile.mkdtemp(dir=homes))
    for name in list(os.environ):
        if name.startswith(USER_VARIABLES) or name in ("COLUMNS", "NO_COLOR", "FORCE_COLOR"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("OUTRIDER_HOME", str(folder / "outrider"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GITHUB_API_URL", dead_address)
    return folder


@pytest.fixture
def repo(tmp_path):
    """An empty git repository on the branch `main`."""
    return Repository(tmp_path / "repo")


@pytest.fixture
def outrider(tmp_path):
    """Run the real command in a process of its own."""

    def run(*arguments, stdin="", cwd=tmp_path, env=None):
        line = [sys.executable, "-m", "outrider", *map(str, arguments)]
        environment = os.environ | (env or {})
        return subprocess.run(line, input=stdin, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")

    return run
