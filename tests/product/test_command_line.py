import json
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from typing import get_args, get_type_hints

import click
import pytest

import outrider as library
from outrider.cli.app import app


def commands(command=app, words=()):
    yield words, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), (*words, name))
    for name, subcommand in getattr(command, "subcommands", {}).items():
        yield (*words, name), subcommand


COMMANDS = {" ".join(("outrider", *words)): command for words, command in commands()}


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_an_example_and_speaks_json(name):
    command = COMMANDS[name]
    assert "Example" in command.help
    assert isinstance(command, click.Group) or any("--json" in parameter.opts for parameter in command.params)


@pytest.mark.parametrize("name", COMMANDS)
def test_help_explains_every_option_and_cuts_no_summary(name):
    command = COMMANDS[name]
    assert all(option.help for option in command.params if isinstance(option, click.Option))
    listing = command.get_help(click.Context(command, terminal_width=78)).partition("Options:")[2]
    assert "..." not in listing


@pytest.mark.parametrize("command", ["mine", "run"])
def test_help_does_not_call_a_missing_sandbox_the_default(outrider, command):
    assert "[default: True]" not in outrider("replay", command, "--help").stdout


def test_help_lists_the_everyday_commands_first(outrider):
    sections = outrider("--help").stdout.partition("Options:")[2].split("\n\n")[1:-1]
    listed = [line.split()[0] for section in sections for line in section.splitlines()[1:]]
    assert sections[0].startswith("Everyday commands:")
    assert listed[:3] == ["work", "init", "check"]
    assert listed == app.list_commands(click.Context(app))


@pytest.mark.parametrize(
    "line",
    ["calibrate --markdown --json", "replay report --markdown --json", "brief --task a --task-file b"],
)
def test_options_that_exclude_each_other_are_refused(outrider, line):
    done = outrider(*line.split())
    assert (done.returncode, "not both" in done.stderr) == (2, True)


def test_policy_reads_the_current_folder_by_default(outrider, tmp_path):
    (tmp_path / "CONTRIBUTING.md").write_text("We do not accept AI-generated pull requests.")
    assert outrider("policy").returncode == 1


def test_help_imports_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "outrider", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"rich", "msgspec", "numpy", "httpx2", "mcp", "tree_sitter", "sqlite3", "jinja2"}


@pytest.mark.parametrize(("words", "expected"), [("sc", ["scout", "score"]), ("governor pa", ["pause"])])
def test_shell_completion(outrider, words, expected):
    request = {"_OUTRIDER_COMPLETE": "bash_complete", "COMP_WORDS": f"outrider {words}"}
    done = outrider(env=request | {"COMP_CWORD": str(len(words.split()))})
    assert [line.partition(",")[2] for line in done.stdout.split()] == expected


def test_the_version_is_the_packages(outrider):
    assert library.__version__ == version("outrider")
    assert outrider("--version").stdout == f"outrider {library.__version__}\n"


@pytest.mark.parametrize("name", library.__all__)
def test_each_export_is_documented(name):
    export = getattr(library, name)
    assert export.__doc__ or isinstance(export, type)


@pytest.mark.parametrize("name", [name for name in library.__all__ if name.islower()])
def test_each_result_type_is_exported(name):
    result = get_type_hints(getattr(library, name))["return"]
    for kind in get_args(result) or [result]:
        if getattr(kind, "__module__", "").startswith("outrider"):
            assert getattr(library, kind.__name__) is kind


def test_call_answers_in_order_and_goes_on_after_errors(outrider):
    requests = [
        '{"id": 1, "op": "has_no_issue_rationale", "input": {"text": "typo"}}\r',
        "",
        "{broken",
        '{"id": "b", "op": "absent"}',
        '{"id": 3, "op": "rank_opportunities", "input": {"candidates": 5}}',
        '{"id": 4, "op": "has_no_issue_rationale", "input": {"text": "NaN"}}',
    ]
    done = outrider("call", stdin="\ufeff" + "\n".join(requests))
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(answer["id"], answer.get("output", "error")) for answer in answers] == [
        (1, True),
        (None, "error"),
        ("b", "error"),
        (3, "error"),
        (4, False),
    ]


def test_call_answers_before_its_input_ends():
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-m", "outrider", "call"], stdin=pipe, stdout=pipe) as process:
        os.write(process.stdin.fileno(), b'{"id": 1, "op": "has_no_issue_rationale", "input": {"text": ""}}\n')
        assert json.loads(process.stdout.readline()) == {"id": 1, "output": False}


def test_call_lists_valid_schemas(outrider):
    from jsonschema import Draft202012Validator

    from tests.test_vectors import VECTORS

    listed = json.loads(outrider("call", "--list").stdout)
    assert {vector["op"] for vector in VECTORS.values()} <= {each["op"] for each in listed}
    for each in listed[::10]:
        Draft202012Validator.check_schema(each["inputSchema"])
        Draft202012Validator.check_schema(each["outputSchema"])


def test_config_shows_what_is_in_force_and_no_token(outrider, repo, home):
    repo.write({".gittensory-miner.yml": "blockedPaths: [vendor/]\nminerEnabled: maybe\n"})
    done = outrider("config", repo, env={"GH_TOKEN": "sesame"})
    for expected in (
        str(home / "outrider"),
        "with a token",
        '"observe" (default)',
        'blockedPaths: ["vendor/"]',
        "Warning",
    ):
        assert expected in done.stdout
    assert "sesame" not in done.stdout + outrider("config", "--json", env={"GH_TOKEN": "sesame"}).stdout
    assert not (home / "outrider").exists()


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_a_reader_that_leaves_is_no_verdict(form):
    examples = Path(__file__).parents[2] / "examples"
    line = [sys.executable, "-m", "outrider", "scout", examples / "demo", "--issues", examples / "issues.json", *form]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
