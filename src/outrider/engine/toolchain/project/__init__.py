"""Which commands a repository uses: to set up, to run all tests or one file, to lint and to check types.

Each language is one module with `MANIFESTS` and `find`. Nothing is run; the commands follow from the files.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from itertools import islice
from typing import Protocol

from msgspec.structs import replace

from outrider.engine.toolchain.commands import commands_of
from outrider.engine.toolchain.languages import language_of
from outrider.engine.toolchain.project import cargo, go, jvm, node, python, ruby
from outrider.engine.toolchain.project.model import Project, ProjectQuery, StatedCommand
from outrider.engine.toolchain.project.stated import Prohibition, find_prohibitions, find_stated, is_forbidden, is_guide
from outrider.engine.toolchain.roles import describe_file, strip_test_affix
from outrider.engine.toolchain.runners.suite import SuiteCommand
from outrider.engine.toolchain.tree import FileTree, join

__all__ = ["Project", "StatedCommand", "find_project"]


class _Ecosystem(Protocol):
    @property
    def MANIFESTS(self) -> tuple[str, ...]: ...

    def find(self, query: ProjectQuery) -> Project: ...


_ECOSYSTEMS: dict[str, _Ecosystem] = {
    "python": python,
    "javascript": node,
    "go": go,
    "rust": cargo,
    "java": jvm,
    "ruby": ruby,
}
_JVM_LANGUAGES = ("kotlin", "groovy", "scala")
_MAX_FILES = 6000
"""So many files, the shallowest first, show what a package is. A larger one is not read to its end."""
_ROOT_MANIFEST_WEIGHT = 5
_TRIED_TEST_FILES = 50
_OPENED_TEST_FILES = 3
_DEFINES_TESTS = re.compile(
    r"^[ \t]*(?:(?:RSpec\.)?(?:describe|it|test|suite)(?:\.\w+)*(?:\(| [\"'A-Z])|(?:async )?def test|func Test|assert)"
    r"|TestCase|test\]|@Test",
    re.MULTILINE,
)


def find_project(
    tree: FileTree, programs: Container[str] | None = None, path: str = "", *, python: str = ""
) -> Project:
    """Return the commands of the package that holds `path`, or else those of the repository's main package.

    `programs` are the installed programs; with None, the project's own tools are taken to be there. `python` is the
    command of an interpreter that has the project's dependencies, so that a Python package needs no set-up.
    """
    prohibitions = find_prohibitions(tree)
    stated = [command for command in find_stated(tree) if _may_be_run(command, prohibitions, programs)]
    project = Project()
    tests: Sequence[str] = ()
    for language, folder, candidates in _candidates(tree, path):
        tests = _without_leading_data(candidates, tree)
        found = _ECOSYSTEMS[language].find(ProjectQuery(tree, folder, tests, stated, programs, python))
        if found.test or not project.language:
            project = found
        if found.test:
            break
    if tree.text(".gitmodules").strip():
        command = StatedCommand("setup", "git submodule update --init --recursive", ".gitmodules", 1)
        project = replace(project, submodules=command)
    # One file may be run even where the whole suite is forbidden.
    project = _without_forbidden(_with_test_file(project, tree, tests), prohibitions)
    project = _with_stated(project, [command for command in stated if _is_complete(command, tree)])
    return _with_test_file(project, tree, tests) if project.test in stated else project


def _candidates(tree: FileTree, path: str) -> list[tuple[str, str, list[str]]]:
    """Return the languages to try, the likeliest first, each with the folder to start from and its test files."""
    folder = posixpath.dirname(path)
    manifests = [name for ecosystem in _ECOSYSTEMS.values() for name in ecosystem.MANIFESTS]
    package = posixpath.dirname(tree.nearest(folder, *manifests) or "")
    tests = _tests_by_language(tree, path, dict.fromkeys((folder, package, "")))

    def weight(language: str) -> tuple[bool, float]:
        has_manifest = tree.nearest(folder, *_ECOSYSTEMS[language].MANIFESTS) is not None
        count = len(tests[language]) + has_manifest / _ROOT_MANIFEST_WEIGHT
        return language == _language_of(path), count * (_ROOT_MANIFEST_WEIGHT if has_manifest else 1)

    candidates = []
    for language in sorted(_ECOSYSTEMS, key=weight, reverse=True):
        if tree.nearest(folder, *_ECOSYSTEMS[language].MANIFESTS):
            candidates.append((language, folder, tests[language]))
        if tests[language]:
            candidates.append((language, posixpath.dirname(tests[language][0]), tests[language]))
    return candidates


def _tests_by_language(tree: FileTree, path: str, folders: Mapping[str, None]) -> dict[str, list[str]]:
    paths = dict.fromkeys([path] if tree.is_file(path) else [])
    for folder in folders:
        paths.update(dict.fromkeys(islice(tree.walk(folder), _MAX_FILES)))
    tests = defaultdict(list)
    for candidate in paths:
        language = _language_of(candidate)
        if language in _ECOSYSTEMS and _may_hold_tests(candidate, language):
            tests[language].append(candidate)
    for found in tests.values():
        found.sort(key=lambda test: _distance(test, path))
    return tests


def _without_leading_data(tests: list[str], tree: FileTree) -> list[str]:
    """Start at a file that defines tests. One such as `cases.spec.ts` may hold only data for the others."""
    for index, path in enumerate(tests[:_OPENED_TEST_FILES]):
        if _DEFINES_TESTS.search(tree.text(path)):
            return tests[index:] + tests[:index]
    return tests


def _language_of(path: str) -> str:
    language = language_of(path)
    if language is None:
        return ""
    return "java" if language.name in _JVM_LANGUAGES else language.family


def _may_hold_tests(path: str, language: str) -> bool:
    kind = describe_file(path)
    if kind.in_examples or "fixture" in path or "snapshots/" in path or "helper" in posixpath.basename(path):
        return False
    if language == "rust":
        return kind.role in ("test", "source")
    # Only in JavaScript are the files of a test folder commonly named like any other.
    return kind.role == "test" and (kind.is_named_as_test or language == "javascript")


def _distance(test: str, path: str) -> tuple[bool, bool, int, bool, bool]:
    stem = posixpath.splitext(posixpath.basename(test))[0]
    is_its_test = strip_test_affix(stem) == posixpath.splitext(posixpath.basename(path))[0]
    shared = posixpath.commonprefix([test, path]).count("/")
    is_special = any(word in test for word in ("e2e", "integration", "browser", "perf/", "-d.ts", "types"))
    return test != path, not is_its_test, -shared, is_special, not describe_file(test).is_named_as_test


def _with_test_file(project: Project, tree: FileTree, tests: Sequence[str]) -> Project:
    if project.test is None or project.test_file:
        return project
    suite = SuiteCommand(project.test.command, tree)
    for path in tests[:_TRIED_TEST_FILES]:
        if line := suite.line_for(path):
            return replace(project, test_file=replace(project.test, purpose="test-file", command=line))
    return project


def _may_be_run(command: StatedCommand, prohibitions: Container[Prohibition], programs: Container[str] | None) -> bool:
    if is_forbidden(command.command, prohibitions, is_recommended=is_guide(command.path)):
        return False
    needed = [step.argv[0] for step in commands_of(command.command) if "/" not in step.argv[0]]
    return programs is None or all(program in programs for program in needed)


def _without_forbidden(project: Project, prohibitions: Container[Prohibition]) -> Project:
    changes: dict[str, object] = {}
    for field in ("test", "test_file", "lint", "types", "check_setup", "submodules"):
        command = getattr(project, field)
        if command and is_forbidden(command.command, prohibitions):
            changes[field] = None
    changes["setup"] = tuple(step for step in project.setup if not is_forbidden(step.command, prohibitions))
    return replace(project, **changes)


def _with_stated(project: Project, stated: Sequence[StatedCommand]) -> Project:
    """Fill the gaps with stated commands, and add those that the guides give besides."""
    best: dict[str, StatedCommand] = {}
    for command in stated:
        # What CI runs often relies on the steps before it, so it is the last resort.
        if not project.test or not command.path.startswith(".github/workflows/"):
            best.setdefault(command.purpose, command)
    for purpose, command in best.items():
        own = getattr(project, purpose, None)
        if own is None and purpose != "all":
            project = replace(project, **{purpose: command})
        elif own is None or (is_guide(command.path) and not _are_alike(own.command, command.command)):
            project = replace(project, also_stated=(*project.also_stated, command))
    return project


def _is_complete(command: StatedCommand, tree: FileTree) -> bool:
    """Return whether a stated line runs as given. mypy needs a target, and an example's file may not exist."""
    words = command.command.split()
    if words[-1] in ("mypy", "pylint", "ruff"):
        return False
    for word in words:
        path = join("", word.partition("::")[0].removesuffix("..."))
        is_path = "/" in word and not re.search(r"^-|[*=]|venv/|node_modules/", word)
        if is_path and not tree.is_file_or_folder(path):
            return False
    return True


def _are_alike(one: str, other: str) -> bool:
    words, other_words = (
        {posixpath.basename(word) for word in line.split()} - {"run", "uv", "poetry"} for line in (one, other)
    )
    return words <= other_words or other_words <= words
