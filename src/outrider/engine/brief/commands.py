"""The test and lint commands that a repository states in its own files."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Literal

from outrider.engine.documents import load_json
from outrider.engine.records import Record
from outrider.engine.toolchain.commands import commands_of, find_checks
from outrider.errors import InputError

__all__ = ["COMMAND_FOLDERS", "StatedCommand", "find_commands", "may_state_commands"]

COMMAND_FOLDERS = ("", ".github/", "docs/", ".github/workflows/")

Purpose = Literal["test", "lint", "types", "all"]

_PURPOSES: dict[str, Purpose] = {"test": "test", "lint": "lint", "type": "types", "all": "all"}
_PER_PURPOSE = 2
_LONGEST_LINE = 400
_LONGEST_COMMAND = 120

_GUIDE = r"(?:\.github/|docs/)?(?:{})(?:\.(?:md|rst|adoc|txt|markdown))?"
# The most deliberate statements first: what is written for agents or contributors, then tasks, then what CI runs.
_SOURCES = {
    "agent guide": _GUIDE.format("agents|claude|gemini|copilot-instructions"),
    "guide": _GUIDE.format("contributing|develop(?:ment|ing|ers)|hacking|testing"),
    "tasks": r"(?:gnu)?makefile|\.?justfile|taskfile\.ya?ml|\.?mise\.toml",
    "scripts": r"package\.json",
    "readme": r"readme(?:\.\w+)?",
    "settings": r"(?:pyproject|cargo)\.toml|setup\.cfg|(?:tox|pytest)\.ini|\.pre-commit-config\.yaml|go\.mod|pom\.xml",
    "workflow": r"\.github/workflows/[^/]*\.ya?ml",
}
_NARROWING = re.compile(r"\s-(?!m )|\w[:/_=-]\w")  # an option, a path or a sub-task
_NARROWING_COST = 5
"""In places of the list of sources."""
_TASKS = {
    "makefile": (re.compile(r"([\w-]+) *:(?!=)"), "make"),
    "justfile": (re.compile(r"@?([\w-]+)(?: +\*\w+)? *:(?!=)"), "just"),
    "taskfile": (re.compile(r"  ([\w:-]+):\s*$"), "task"),
    "mise": (re.compile(r'\[tasks\."?([\w:-]+)'), "mise run"),
}
_PACKAGE_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
# A line that configures a tool, and the command that the tool's users run.
_CONFIGURED = {
    r"\[(?:tool[.:])?pytest": "pytest",
    r"\[tool\.ruff": "ruff check .",
    r"\[(?:tool\.)?mypy": "mypy",
    r"\[(?:tool\.)?tox": "tox",
    r"repos:": "pre-commit run --all-files",
    r"\[(?:package|workspace)\]": "cargo test",
    r"module [^\s=]": "go test ./...",
    r"\s*<modelVersion>": "mvn test",
}
_CODE_SPAN = re.compile(r"`+([^`]+)`")
_PROMPT = re.compile(r"(?:[$%>] |(?:- )?run: )?")
_COMMENT = re.compile(r"\s#\s.*")
# Not runnable as it stands: it holds a variable or a placeholder, goes on in the next line, or never ends.
_INCOMPLETE = re.compile(r"[$<\[{`…]|\\$|path/to|\bwatch|(?<![./])\.\.\.|[.,:]\s+[A-Za-z]+\s|[a-z][.,:]$")
_REWRITES = re.compile(r"(?<![a-z])(?<!no-)(?:fix|write)(?![a-z])")
_PROSE = re.compile(r"\s(?:a|and|are|for|if|in|is|of|or|sure|that|the|to|will|with|you|your)\s")


class StatedCommand(Record, frozen=True):
    purpose: Purpose
    command: str
    path: str
    line: int


def may_state_commands(path: str) -> bool:
    return _source(path) is not None


def find_commands(documents: Mapping[str, str], root_names: Collection[str]) -> tuple[StatedCommand, ...]:
    """For each purpose, the plainest commands from the most deliberate files."""
    stated = (
        (rank + _NARROWING_COST * len(_NARROWING.findall(command)), StatedCommand(purpose, command, path, line))
        for rank, source in enumerate(_SOURCES)
        for path in sorted(documents)
        if _source(path) == source
        for line, command in _candidates(source, path, documents[path], root_names)
        if (purpose := _purpose(command))
    )
    chosen: dict[Purpose, list[StatedCommand]] = {purpose: [] for purpose in _PURPOSES.values()}
    best: dict[Purpose, int] = {}
    for cost, each in sorted(stated, key=lambda pair: pair[0]):
        kept = chosen[each.purpose]
        close = cost < best.setdefault(each.purpose, cost) + _NARROWING_COST
        if close and len(kept) < _PER_PURPOSE and not any(_alike(each.command, other.command) for other in kept):
            kept.append(each)
    return tuple(each for kept in chosen.values() for each in kept)


def _source(path: str) -> str | None:
    return next((source for source, names in _SOURCES.items() if re.fullmatch(names, path.lower())), None)


def _candidates(source: str, path: str, text: str, root_names: Collection[str]) -> Iterator[tuple[int, str]]:
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if len(line) <= _LONGEST_LINE]
    if source == "scripts":
        runner = next((runner for lock, runner in _PACKAGE_MANAGERS.items() if lock in root_names), "npm")
        for name in _script_names(text):
            number = next((number for number, line in lines if f'"{name}":' in line), 1)
            yield number, f"{runner} run {name}"
    elif source == "tasks":
        task, runner = next(row for name, row in _TASKS.items() if name in posixpath.basename(path).lower())
        yield from ((number, f"{runner} {found[1]}") for number, line in lines if (found := task.match(line)))
    elif source == "settings":
        for setting, command in _CONFIGURED.items():
            yield from ((number, command) for number, line in lines if re.match(setting, line))
    else:
        for number, line in lines:
            # One word in a code span names a tool; it does not say how to run it.
            spans = _CODE_SPAN.findall(line)
            for code in [span for span in spans if " " in span] if spans else [line]:
                yield number, _COMMENT.sub("", _PROMPT.sub("", code.strip(), count=1)).strip()


def _script_names(text: str) -> list[str]:
    try:
        package = load_json(text)
    except InputError:
        return []
    scripts = package.get("scripts") if isinstance(package, dict) else None
    if not isinstance(scripts, dict):
        return []
    # `npm init` writes a test script that only fails.
    return [name for name, script in scripts.items() if "no test specified" not in str(script)]


def _purpose(command: str) -> Purpose | None:
    """Only a line that does nothing but check is passed on, since an agent will run it."""
    if len(command) > _LONGEST_COMMAND or not (checks := find_checks(command)):
        return None
    plain = not any(sign.search(command) for sign in (_INCOMPLETE, _REWRITES, _PROSE)) and ">" not in command
    return _PURPOSES.get(checks[0].family) if plain and len(checks) == len(commands_of(command)) else None


def _alike(one: str, other: str) -> bool:
    words, others = set(one.split()), set(other.split())
    return words <= others or others <= words
