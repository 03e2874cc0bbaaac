"""A clone of acme/widgets with a good patch on a branch, and an operator who can be made to consent."""

from pathlib import Path

import pytest

from outrider.sources.home import config_folder, make_private

FORMAT_1 = Path(__file__).with_name("format-1.sql")
NOW = "2026-07-04T12:00:00Z"
GOAL_SPEC = ".loopover-miner.yml"
OPT_IN = "execution: {liveModeOptIn: live}\n"
BAN = "We do not accept AI-generated contributions."
TEXT = {"title": "Trim names before greeting", "description": "Fixes #7. Names kept their spaces. Tested with pytest."}
PATCH = {
    "greet.py": "def greet(name):\n    return 'Hello ' + name.strip()\n",
    "tests/test_greet.py": "from greet import greet\n\n\ndef test_trims():\n    assert greet(' a ') == 'Hello a'\n",
}
TOKEN = "ghp_" + "Zr8k2LmQ9xVt4WbN7cHs1JdY6uFe3PaG5oKi"
FAULT = {"greet.py": "<<<<<<< HEAD\nx = 1\n=======\nx = 2\n>>>>>>> other\n"}


def start_work(repo, files=None):
    """`files` go on the default branch, beside the repository's opt-in."""
    repo.commit({"greet.py": "def greet(name):\n    return 'Hello ' + name\n", GOAL_SPEC: OPT_IN} | (files or {}))
    repo.git("remote", "add", "origin", "https://github.com/acme/widgets.git")
    repo.git("checkout", "--quiet", "-b", "trim")
    repo.commit(PATCH, "Trim names before greeting")
    return repo


def set_policy(text):
    make_private(config_folder() / "policy.yml").write_text(text)


def codes(decision):
    return [objection.code for objection in decision.objections]


@pytest.fixture
def live(monkeypatch):
    set_policy("submissionMode: enforce\n")
    monkeypatch.setenv("OUTRIDER_MODE", "live")


@pytest.fixture
def widgets(github):
    """The repository on GitHub, where the governor looks for rival pull requests."""
    return github.add("acme/widgets", {})


@pytest.fixture
def clone(repo, widgets):
    return start_work(repo)


@pytest.fixture
def folder(tmp_path):
    """The cheapest place that has opted in: no repository, only a goal spec."""
    (tmp_path / "plain").mkdir()
    (tmp_path / "plain" / GOAL_SPEC).write_text(OPT_IN)
    return tmp_path / "plain"
