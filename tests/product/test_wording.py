"""A user meets the words of Gittensor and LoopOver only on their page, and is always told which policy is meant."""

import re
import shlex
import shutil
import sys

import click
import pytest

from outrider.mcp.server import list_tools
from tests.product.test_command_line import COMMANDS
from tests.product.test_docs import PAGES, ROOT

OUTSIDE_WORD = re.compile(r"gittensor|loopover|emission|phase ?7|\bminers?\b|\blane fit", re.IGNORECASE)
BARE_POLICY = re.compile(r"(?<!\bAI )(?<!\boperator )(?<![\w/.-])polic(?:y|ies)\b(?![./]\w)", re.IGNORECASE)
THEIR_PAGE = "docs/gittensor.md"

EXPORT = f"--issues {shlex.quote(str(ROOT / 'examples/issues.json'))} --now 2026-07-01"
AGENT = shlex.quote(f"stand-in={shlex.join([sys.executable, str(ROOT / 'examples/stand_in_agent.py')])}")
ORDINARY_COMMANDS = [
    "config",
    "policy",
    f"scout {EXPORT} --html ../scout.html",
    f"brief --issue 41 {EXPORT}",
    f"work {EXPORT} --agent {AGENT} --html ../work.html",
    "work show",
    "check --head outrider/41-even-split-loses-cent --title Fix --description Fixed",
    "governor ask open_pr --head outrider/41-even-split-loses-cent",
    "governor ledger",
    "governor status",
    "calibrate",
    "init --agent claude --dry-run",
    "learn --html ../learn.html",
    f"track-record ann {EXPORT.replace('--issues', '--prs')}",
    "score",
]


def outside_words(text):
    return OUTSIDE_WORD.findall(text)


def bare_policies(text):
    """Return each "policy" that does not say which it is. Commands and keys in backticks are names."""
    prose = " ".join(without_code(text).split())
    prose = re.sub(r"outrider policy|\[policy\]|Content-Security-Policy", "", prose)
    return [prose[max(0, match.start() - 30) : match.end()] for match in BARE_POLICY.finditer(prose)]


def without_code(text):
    return re.sub(r"(?s)```.*?```|`[^`]*`", "", text)


def test_the_searches_find_what_they_are_for():
    assert outside_words("Set phase7LoopEnabled in .loopover.yml") == ["phase7", "loopover"]
    assert not outside_words("This determines a submission.")
    assert len(bare_policies("Your policy, and the policy's condition.")) == 2
    assert not bare_policies("The AI\npolicy, the operator policy in policy.yml, and `outrider policy`.")


@pytest.mark.parametrize("page", [page for page in PAGES if page != THEIR_PAGE])
def test_other_pages_name_the_outside_systems_only_in_a_link_to_their_page(page):
    text = re.sub(r"\[[^\]]*\]\([./\w]*gittensor\.md[^)]*\)", "", PAGES[page].read_text(encoding="utf-8"))
    if page.startswith("docs/operations/"):
        text = without_code(text)  # The reference has to spell the operations' names and keys.
    assert outside_words(text) == []


@pytest.mark.parametrize("page", PAGES)
def test_pages_say_which_policy(page):
    assert bare_policies(PAGES[page].read_text(encoding="utf-8")) == []


@pytest.mark.parametrize("name", COMMANDS)
def test_help_is_free_of_these_words(name):
    text = COMMANDS[name].get_help(click.Context(COMMANDS[name]))
    text = re.sub(r"(?m)^  policy  ", "", text)
    assert bare_policies(text) == []
    # `score` exists only for Gittensor, so its own help has to introduce it.
    assert bool(outside_words(text)) == (name == "outrider score")


def descriptions(schema):
    if isinstance(schema, dict):
        for key, value in schema.items():
            if key == "description" and isinstance(value, str):
                yield value
            yield from descriptions(value)
    elif isinstance(schema, list):
        for item in schema:
            yield from descriptions(item)


def test_what_an_agent_reads_is_free_of_these_words():
    skill = (ROOT / "src/outrider/workflows/init/SKILL.md").read_text(encoding="utf-8")
    text = "\n".join([skill, *descriptions(list_tools())])
    assert "Call this" in text
    assert (outside_words(text), bare_policies(text)) == ([], [])


def printed_by(outrider, project, line):
    done = outrider(*shlex.split(line), cwd=project)
    printed = done.stdout + done.stderr
    assert done.returncode in (0, 1) and printed, printed
    return printed


@pytest.fixture
def project(repo):
    """The example project without its goal spec."""
    ignored = shutil.ignore_patterns("__pycache__", "*-miner.yml")
    shutil.copytree(ROOT / "examples/demo", repo.path, ignore=ignored, dirs_exist_ok=True)
    repo.git("config", "user.name", "Test")
    repo.git("config", "user.email", "test@example.com")
    repo.commit()
    return repo


@pytest.mark.slow
def test_output_is_free_of_these_words(outrider, project):
    texts = {line: printed_by(outrider, project, line) for line in ORDINARY_COMMANDS}
    for name in ("scout.html", "work.html", "learn.html"):
        texts[name] = (project.path.parent / name).read_text(encoding="utf-8")
    for name, text in texts.items():
        assert (outside_words(text), bare_policies(text)) == ([], []), name


def test_a_repository_with_the_files_is_told_their_names(outrider, project):
    project.commit({".loopover-miner.yml": "wantedPaths: [tally/]\n", ".loopover.yml": "wantedPaths: [tally/]\n"})
    assert ".loopover-miner.yml" in printed_by(outrider, project, "governor ask comment --description Hello")
    assert ".loopover.yml" in printed_by(outrider, project, f"track-record ann {EXPORT.replace('--issues', '--prs')}")
