"""Which commands check the code, also behind launchers and task runners, and what is the same check."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Literal, NamedTuple

from outrider.engine.text import squeeze
from outrider.engine.toolchain.shell import Command, parse_shell, program_name
from outrider.errors import InputError

__all__ = [
    "Check",
    "Family",
    "commands_of",
    "find_check",
    "find_checks",
    "launched",
    "mentioned_families",
    "operands",
    "plain_command",
]

Family = Literal["test", "type", "lint", "audit", "all", "build", "format"]
"""`all` is a task such as `make check`, which may do anything. A `format` run changes files."""


class Check(NamedTuple):
    category: str
    family: Family
    command: Command


class _Row(NamedTuple):
    programs: str
    arguments: str
    """A pattern for the start of the arguments."""
    family: Family
    category: str = ""
    """By default, the family's."""


_NODE_RUNNERS = "npm pnpm yarn bun"
_RUNNERS = f"{_NODE_RUNNERS} mise make just task rake nx turbo deno poe pdm hatch pixi composer mix gradle gradlew"
_JVM = "mvn mvnw gradle gradlew"
_RUNNER_NAMES = set(_RUNNERS.split())
_ALSO_START_PROGRAMS = ("pnpm", "yarn", "bun", "hatch", "pdm", "pixi")
_TASK = r"(?:run(?:-script)? )?(?:[\w/:-]{{0,40}}:)?(?:{})(?![a-z])"
_ANYWHERE = r"(?:\S++ ){{0,20}}(?:{})(?!\S)"
# In a line that runs several, the first row names the check.
_ROWS = (
    *(_Row(name, r"(?:run )?(?:test(?![a-z])|t(?!\S))", "test", f"{name} test") for name in ("npm", "pnpm", "yarn")),
    _Row("node", _ANYWHERE.format("--test"), "test", "node --test"),
    *(_Row(name, "", "test", name) for name in ("vitest", "jest", "pytest")),
    *(_Row(name, r"test\b", "test", f"{name} test") for name in ("go", "cargo")),
    _Row("agent-lint", "", "lint", "agent-lint"),
    _Row("tsc vue-tsc", "", "type"),
    _Row(_RUNNERS, _TASK.format("type-?check|check[:-]types|types|tsc|mypy|compile"), "type"),
    _Row(_NODE_RUNNERS, _TASK.format("check"), "all", "typecheck"),
    _Row("ruff", r"format(?!.{0,200}--check)", "format", "lint"),
    _Row("eslint ruff flake8 pylint", "", "lint"),
    _Row("mix dotnet dart deno", r"(?:format|fmt)\b.{0,200}--(?:check|verify|set-exit)", "lint"),
    _Row(_JVM, _ANYWHERE.format(r"\S*(?:spotless:?[Aa]pply|ktlintFormat)"), "format"),
    _Row(_JVM, _ANYWHERE.format(r"\S*(?:checkstyle|spotless|ktlint|detekt|pmd|spotbugs)\S*"), "lint"),
    _Row(_RUNNERS, _TASK.format("lint|vet|clippy|credo|(?:fmt|format)[:-]check"), "lint"),
    _Row("git", _ANYWHERE.format("diff") + " " + _ANYWHERE.format("--check"), "lint", "git diff --check"),
    _Row(_RUNNERS, _TASK.format("tests?|spec|e2e|unit|coverage"), "test"),
    _Row("cypress", r"run\b", "test"),
    _Row("mocha rspec phpunit pest ctest tox nox unittest gotestsum invoke-pester bats", "", "test"),
    _Row("test.sh tests.sh run_tests.sh run-tests.sh runtests.py", "", "test"),
    _Row("cargo playwright dotnet swift flutter dart bazel rails manage.py zig", r"(?:next)?test\b", "test"),
    _Row(f"{_JVM} sbt xcodebuild", _ANYWHERE.format("test|verify"), "test"),
    _Row("mypy pyright basedpyright tsgo svelte-check phpstan srb", "", "type"),
    _Row("cargo ty pyrefly", r"check\b", "type"),
    _Row("golangci-lint pre-commit", r"run\b", "lint"),
    # These are the names under which pre-commit and GitHub Actions know their linters.
    _Row("golangci-lint golangci-lint-action ruff-check ruff-action clippy biome-check", r"$", "lint"),
    _Row(f"{_NODE_RUNNERS} cargo bundle bundler", r"audit\b", "audit"),
    _Row("pip-audit bundle-audit bundler-audit cargo-audit bandit brakeman gosec govulncheck", "", "audit"),
    _Row("biome ultracite", r"(?:check|lint|ci)\b", "lint"),
    _Row("go cargo dart flutter", r"(?:vet|clippy|analyze)\b", "lint"),
    _Row("staticcheck oxlint stylelint rubocop shellcheck swiftlint markdownlint actionlint lint.sh", "", "lint"),
    _Row("standardrb ktlint detekt phpcs hadolint yamllint clang-tidy markdownlint-cli2", "", "lint"),
    _Row("prettier black isort gofmt gofumpt cargo", _ANYWHERE.format("--check|-l(?! -w)"), "lint"),
    _Row(_RUNNERS, _TASK.format("check|verify|validate") + r"|run ci\b", "all"),
    _Row("check.sh ci.sh verify.sh", "", "all"),
    _Row("make just task mise", r"ci\b", "all"),
    _Row(f"{_RUNNERS} go cargo dotnet swift zig", _TASK.format("build"), "build"),
    _Row(f"{_JVM} sbt", _ANYWHERE.format("compile|package|install|build"), "build"),
    _Row(f"{_RUNNERS} go cargo biome ultracite golangci-lint dotnet dart", _TASK.format("fmt|format|fix"), "format"),
    _Row("prettier black isort gofmt gofumpt goimports rustfmt", "", "format"),
)
_CATEGORIES = {"type": "typecheck", "all": "check"}
_NAMES = {program for row in _ROWS for program in row.programs.split()}
_LAUNCHER = re.compile(
    r"(?:npx|bunx|pnpx|uvx|corepack|xvfb-run|python[\d.]*|py)(?= )|(?:uv|poetry|pipenv|pipx|conda|coverage) run(?= )"
    r"|(?:npm|pnpm|yarn|bun|bundle|mise|asdf|rbenv|fnm) (?:exec|dlx|x)(?= )|go tool(?= )|(?:ba)?sh(?= \S+\.sh)"
)
_VALUED = {
    *("--filter", "-F", "--prefix", "-C", "--dir", "--cwd", "--workspace", "workspace", "-f", "--with", "--from"),
    *("--package", "-p", "--python", "--extra", "--group", "--project", "--directory", "-n"),
}
_PROGRAMS = frozenset(map(str.encode, _NAMES))
_WORDS = bytes.maketrans(b";&|()\"'/\\@\t\r\n", b" " * 13).lower()
_REST = re.compile(rb"[;&|()\n]")
_MAX_MENTION = 400
_FILTERS = ("head", "tail", "grep", "tee")
_PREFIX = re.compile(r"""(?:env +|g?timeout +(?:-\S+ +)*\d\S* +|[A-Za-z_]\w*=(?:"[^"]*"|'[^']*'|[^\s"'])*+ +)++""")


@lru_cache(maxsize=4096)
def commands_of(line: str) -> tuple[Command, ...]:
    """A line's own simple commands, without those of substitutions. Empty if it is too intricate to follow."""
    try:
        return tuple(command for command in parse_shell(line) if "$()" not in command.wrappers)
    except InputError:
        return ()


@lru_cache(maxsize=4096)
def find_checks(line: str) -> tuple[Check, ...]:
    """Return the checks, builds and formatters that a shell line runs, the main one first. `echo pytest` runs none."""
    line = unicodedata.normalize("NFKC", line)
    # Most lines mention no check at all, which spares parsing them.
    if not any(mentioned_families(line)):
        return ()
    ranked = []
    for command in commands_of(line):
        rank = _rank(launched(command.argv))
        if rank is not None:
            row = _ROWS[rank]
            category = row.category or _CATEGORIES.get(row.family, row.family)
            ranked.append((rank, Check(category, row.family, command)))
    return tuple(check for _, check in sorted(ranked, key=itemgetter(0)))


def find_check(line: str, cwd: str | None = None) -> Check | None:
    """The test, lint or type check that a line runs."""
    return next((check for check in find_checks(line) if check.category not in ("audit", "build", "format")), None)


def launched(argv: Sequence[str]) -> Sequence[str]:
    """What a launcher such as `npx`, `uv run` or `python -m` starts."""
    while launcher := _LAUNCHER.match(" ".join((program_name(argv[0]), *argv[1:3]))):
        rest = argv[launcher[0].count(" ") + 1 :]
        rest = rest[rest.index("--") + 1 :] if launcher[0].startswith("mise") and "--" in rest else operands(rest)
        if not rest or "-c" in argv[: len(argv) - len(rest)]:
            break
        argv = rest
    return argv


@lru_cache(maxsize=4096)
def plain_command(line: str, cwd: str | None = None) -> str:
    """The line without what does not change its check: `cd` to the root, prefixes, `2>&1` and trailing filters."""
    line = unicodedata.normalize("NFKC", line).strip()
    commands = list(commands_of(line))
    while commands and commands[-1].before == "|" and commands[-1].program in _FILTERS:
        line = line.rpartition(commands.pop().text)[0].rstrip("|& \t\n\\") or line
    folder, line = _leading_cd(line, commands, cwd or "")
    for command in commands:
        if prefix := _PREFIX.match(command.text):
            line = line.replace(command.text, command.text[prefix.end() :], 1)
    line = squeeze(line).replace(" 2>&1", "")
    return line if folder == "." else f"cd {folder} && {line}"


def _leading_cd(line: str, commands: Sequence[Command], root: str) -> tuple[str, str]:
    """Split `cd FOLDER && REST` into the folder, as seen from the root, and the rest."""
    if not commands:
        return ".", line
    first = commands[0]
    if first.program != "cd" or first.after != "&&" or not line.startswith(first.text):
        return ".", line
    folder = first.text[len("cd") :].strip(" \t\"'")
    return _from_root(folder, root), line[len(first.text) :].lstrip("& \t\n\\")


def mentioned_families(line: str) -> Iterator[Family]:
    """Yield the family of each run of words that reads as a check, wherever it stands in the line.

    This suits lines that are not plain shell, such as those of a CI file, a Makefile or a noxfile.
    """
    text = f" {line} ".encode(errors="replace").replace(b"\\\n", b" ").replace(b".exe", b"").replace(b".EXE", b"")
    words = text.translate(_WORDS)
    for name in sorted(_PROGRAMS.intersection(words.split())):
        at = -1
        while (at := words.find(b" %b " % name, at + 1)) >= 0:
            rest = _REST.split(text[at + len(name) + 1 : at + _MAX_MENTION], 1)[0].translate(None, b"'\",")
            rank = _rank((name + rest).decode(errors="replace").split())
            if rank is not None:
                yield _ROWS[rank].family


def _rank(argv: Sequence[str]) -> int | None:
    """Return the position of the first row that matches a command."""
    program = program_name(argv[0])
    program = program.rpartition("@")[0] or program
    if program not in _NAMES or not {"--help", "--version", "-h"}.isdisjoint(argv):
        return None
    arguments = _task_arguments(program, argv[1:])
    text = " ".join(arguments)
    for rank, pattern in _rows_of(program):
        if pattern.match(text):
            return rank
    started = arguments[1:] if "run" in arguments[:1] else arguments
    if program in _ALSO_START_PROGRAMS and started and started[0] not in _RUNNER_NAMES:
        return _rank(started)
    return None


def _task_arguments(program: str, arguments: Sequence[str]) -> Sequence[str]:
    """Drop what stands between a program and its task: a runner's options, or cargo's `+nightly`."""
    if program == "cargo" and arguments and arguments[0].startswith("+"):
        return arguments[1:]
    if program not in _RUNNER_NAMES:
        return arguments
    arguments = operands(arguments)
    if "run" in arguments[:1]:
        return ("run", *operands(arguments[1:]))
    return arguments


@lru_cache(maxsize=len(_NAMES))
def _rows_of(program: str) -> list[tuple[int, re.Pattern[str]]]:
    return [(rank, re.compile(row.arguments)) for rank, row in enumerate(_ROWS) if program in row.programs.split()]


def operands(arguments: Sequence[str]) -> Sequence[str]:
    """From the first word that is neither an option nor an option's value."""
    at = 0
    while at < len(arguments) and (arguments[at].startswith("-") or arguments[at] in _VALUED):
        at += 2 if arguments[at] in _VALUED else 1
    return arguments[at:]


def _from_root(folder: str, root: str) -> str:
    folder, root = (posixpath.normpath(path.replace("\\", "/")) for path in (folder, root))
    if folder.startswith("/") and root.startswith("/"):
        return posixpath.relpath(folder, root)
    return "." if folder == root else folder.removeprefix(root + "/")
