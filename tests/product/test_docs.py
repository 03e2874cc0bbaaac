"""The manual's examples run, its commands parse, and its links lead somewhere."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest
from markdown_it import MarkdownIt

from outrider.cli.app import app
from outrider.engine.toolchain.shell import parse_shell

ROOT = Path(__file__).parents[2]
PAGES = {str(path.relative_to(ROOT)): path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]}


def blocks(page, *languages):
    tokens = MarkdownIt().parse(PAGES[page].read_text(encoding="utf-8"))
    return [token.content for token in tokens if token.type == "fence" and token.info in languages]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_python_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    script = "\n".join(blocks(page, "python"))
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def command_lines(page):
    typed = [line[2:] for block in blocks(page, "console") for line in block.split("\n") if line.startswith("$ ")]
    parsed = [command for script in typed + blocks(page, "sh") for command in parse_shell(script)]
    return [list(command.argv[1:]) for command in parsed if command.program == "outrider"]


@pytest.mark.parametrize("page", [page for page in PAGES if command_lines(page)])
def test_commands_and_options_exist(page):
    for words in command_lines(page):
        command = app
        while isinstance(command, click.Group) and words and words[0] in command.list_commands(click.Context(command)):
            command = command.get_command(click.Context(command), words.pop(0))
        if isinstance(command, click.Group) and "--help" not in words and "--version" not in words:
            command = command.resolve_command(click.Context(command), words)[1]
        if words and words[0] in getattr(command, "subcommands", {}):
            command = command.subcommands[words[0]]
        known = {"--help"} | {name for option in command.params for name in option.opts + option.secondary_opts}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known, words


def anchors(path):
    """Return the anchors that GitHub makes of a page's headings."""
    headings = re.findall(r"(?m)^#+ (.+)", path.read_text(encoding="utf-8"))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files_and_headings(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)", PAGES[page].read_text(encoding="utf-8")):
        file, _, anchor = link.partition("#")
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
