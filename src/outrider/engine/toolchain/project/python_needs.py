"""What a Python package's tests need installed. Projects declare that in a dozen different places."""

import ast
import configparser
import posixpath
import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from outrider.engine.toolchain.project.stated import workflow_files
from outrider.engine.toolchain.tasks import tox_setting
from outrider.engine.toolchain.tree import FileTree, join, table_at

__all__ = ["PythonNeeds", "find_needs", "names_package"]

_TEST_NAME = re.compile(r"(?:^|[-_./])(?:unit)?test(?:s|ing)?(?:$|[-_./])")
_DEVELOPMENT_NAME = re.compile(r"(?:^|[-_./])(?:dev|develop|development|devel|ci|local)(?:$|[-_./])")
_OTHER_PURPOSE = re.compile(r"doc|lint|typ|bench|min|old|integration|e2e|gpu|cuda|fuzz|release|downstream|py2")
_REQUIREMENT_FOLDERS = ("", "requirements", "requirements.d", "tests", "test", "ci")
_REQUIREMENT = re.compile(r"[A-Za-z0-9][\w.-]*(?:\[[\w,. -]*\])?\s*(?:[<>=!~;(@].*)?")
_NOT_FOR_TESTS = re.compile(r"(?i)sphinx|furo|mkdocs|myst|pre[-_]commit|twine|tox\b|nox\b|bump|towncrier|ipdb|jupyter")

_Places = Mapping[str, list[str]]
"""Extras, groups or files by name, each with its requirements."""


@dataclass
class PythonNeeds:
    """Paths are relative to the package's folder."""

    extras: list[str] = field(default_factory=list)
    groups: dict[str, list[str]] = field(default_factory=dict)
    """Dependency groups, each with its requirements written out, since only a recent pip knows of groups."""
    files: list[str] = field(default_factory=list)
    packages: list[str] = field(default_factory=list)
    """Requirements that stand in no extra, group or file, such as those of tox."""
    mentioned: list[str] = field(default_factory=list)
    """Every requirement that all of these name."""

    @property
    def grouped(self) -> list[str]:
        return [package for group in self.groups.values() for package in group]


def names_package(requirements: Iterable[str], package: str) -> bool:
    pattern = re.compile(rf"\s*{re.escape(package)}(?![\w.-])", re.IGNORECASE)
    return any(pattern.match(requirement) for requirement in requirements)


def find_needs(tree: FileTree, folder: str) -> PythonNeeds:
    """Return the places named for tests, and those for development if there are no others or pytest is there."""
    extras = _extras(tree, folder)
    groups = _groups(tree.document(join(folder, "pyproject.toml")))
    files = _requirement_files(tree, folder)
    needs = PythonNeeds()
    _add_tox_needs(needs, tree, folder, extras, groups)
    _add_named(needs, _TEST_NAME, extras, groups, files)
    for_tests = _mentioned(needs, extras, files)
    if not names_package(for_tests, "pytest"):
        for_development = PythonNeeds()
        _add_named(for_development, _DEVELOPMENT_NAME, extras, groups, files)
        if not for_tests or names_package(_mentioned(for_development, extras, files), "pytest"):
            _add_named(needs, _DEVELOPMENT_NAME, extras, groups, files)
    if not names_package(_mentioned(needs, extras, files), "pytest"):
        needs.packages += _other_test_packages(tree, folder)
    needs.extras += _extras_in_ci(tree, extras)
    if "requirements.txt" in files and not any("requirements.txt" in " ".join(files[name]) for name in needs.files):
        needs.files.insert(0, "requirements.txt")
    needs.extras = list(dict.fromkeys(needs.extras))
    needs.files = list(dict.fromkeys(needs.files))
    needs.mentioned = _mentioned(needs, extras, files)
    return needs


def _add_named(needs: PythonNeeds, pattern: re.Pattern[str], extras: _Places, groups: _Places, files: _Places) -> None:
    needs.extras += _best_named(extras, pattern)
    needs.groups.update({name: groups[name] for name in _best_named(groups, pattern)})
    needs.files += _best_named(files, pattern)


def _mentioned(needs: PythonNeeds, extras: _Places, files: _Places) -> list[str]:
    lists = [needs.packages, *needs.groups.values()]
    lists += [extras.get(name, []) for name in needs.extras]
    lists += [files.get(name, []) for name in needs.files]
    return [requirement for requirements in lists for requirement in requirements]


def _best_named(places: _Places, pattern: re.Pattern[str]) -> list[str]:
    names = [name for name in places if pattern.search(name.lower()) and not _OTHER_PURPOSE.search(name.lower())]
    # A `.txt` file pins what the `.in` file beside it lists.
    return sorted(names, key=lambda name: (name.endswith(".in"), len(name)))[:1]


def _add_tox_needs(needs: PythonNeeds, tree: FileTree, folder: str, extras: _Places, groups: _Places) -> None:
    def names_in(key: str) -> list[str]:
        return [name.strip() for line in tox_setting(tree, folder, key) for name in line.split(",")]

    needs.extras += [name for name in names_in("extras") if name in extras]
    needs.groups.update({name: groups[name] for name in names_in("dependency_groups") if name in groups})
    for line in tox_setting(tree, folder, "deps"):
        line = re.sub(r"\{toxinidir\}/|(?<!\s)\s++#.*", "", line)
        if line.startswith("-r") and tree.is_file(join(folder, line[2:].strip())):
            needs.files.append(line[2:].strip())
        elif _REQUIREMENT.fullmatch(line) and "{" not in line:
            needs.packages.append(line)


def _other_test_packages(tree: FileTree, folder: str) -> list[str]:
    """Return what Hatch's environments, a Pipfile or `tests_require` list."""
    environments = table_at(tree.document(join(folder, "pyproject.toml")), "tool", "hatch", "envs")
    environments = environments or table_at(tree.document(join(folder, "hatch.toml")), "envs")
    for name in ("hatch-test", "test", "tests", "default"):
        environment = table_at(environments, name)
        if packages := _strings(environment.get("dependencies")) + _strings(environment.get("extra-dependencies")):
            return [package for package in packages if _REQUIREMENT.fullmatch(package) and "{" not in package]
    pipfile = tree.document(join(folder, "Pipfile"))
    packages = [*table_at(pipfile, "packages"), *table_at(pipfile, "dev-packages")]
    packages += _strings(_setup_keyword(tree.text(join(folder, "setup.py")), "tests_require"))
    return [package for package in packages if _REQUIREMENT.fullmatch(package)]


def _extras_in_ci(tree: FileTree, extras: _Places) -> list[str]:
    """Return the extras that CI installs before it runs tests, as in `pip install -e .[test,yaml]`."""
    for path in workflow_files(tree):
        text = tree.text(path)
        for found in re.finditer(r"pip install.{0,400}\.\[([\w, -]+)\]|uv (?:sync|run).{0,400}(--all-extras)", text):
            names = list(extras) if found[2] else [name.strip() for name in found[1].split(",")]
            names = [name for name in names if name in extras and not _OTHER_PURPOSE.search(name)]
            if names and re.search(r"pytest|unittest|make test", text):
                return names
    return []


def _extras(tree: FileTree, folder: str) -> dict[str, list[str]]:
    pyproject = tree.document(join(folder, "pyproject.toml"))
    declared = table_at(pyproject, "project", "optional-dependencies")
    declared = declared or table_at(pyproject, "tool", "flit", "metadata", "requires-extra")
    declared = declared or table_at(pyproject, "tool", "setuptools", "dynamic", "optional-dependencies")
    declared = declared or table_at(pyproject, "tool", "poetry", "extras")
    declared = declared or table_at(_setup_keyword(tree.text(join(folder, "setup.py")), "extras_require"))
    if declared:
        return {name: _strings(value) for name, value in declared.items()}
    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_string(tree.text(join(folder, "setup.cfg")))
        return {name: value.strip().split("\n") for name, value in parser.items("options.extras_require")}
    except configparser.Error:
        return {}


def _groups(pyproject: dict[str, Any]) -> dict[str, list[str]]:
    tools = table_at(pyproject, "tool")
    declared = {**table_at(tools, "pdm", "dev-dependencies"), **table_at(pyproject, "dependency-groups")}
    groups = {name: _expand_group(declared, name, set()) for name in declared}
    for tool in ("uv", "rye"):
        if packages := _strings(table_at(tools, tool).get("dev-dependencies")):
            groups["dev"] = groups.get("dev", []) + packages
    poetry = {name: table_at(group, "dependencies") for name, group in table_at(tools, "poetry", "group").items()}
    poetry["dev"] = {**table_at(tools, "poetry", "dev-dependencies"), **poetry.get("dev", {})}
    for name, table in poetry.items():
        if table:
            groups[name] = [package + _poetry_extras(value) for package, value in table.items()]
    return {name: list(filter(_may_serve_tests, packages)) for name, packages in groups.items()}


def _may_serve_tests(requirement: str) -> bool:
    return bool(_REQUIREMENT.fullmatch(requirement)) and not _NOT_FOR_TESTS.match(requirement)


def _poetry_extras(value: object) -> str:
    extras = _strings(table_at(value).get("extras"))
    return f"[{','.join(extras)}]" if extras else ""


def _expand_group(declared: Mapping[str, object], name: str, seen: set[str]) -> list[str]:
    entries = declared.get(name)
    if name in seen or not isinstance(entries, list):
        return []
    seen.add(name)
    packages = _strings(entries)
    for entry in entries:
        packages += _expand_group(declared, str(table_at(entry).get("include-group", name)), seen)
    return packages


def _requirement_files(tree: FileTree, folder: str) -> dict[str, list[str]]:
    files = {}
    for place in _REQUIREMENT_FOLDERS:
        for path in tree.files_in(join(folder, place)):
            name = posixpath.join(place, posixpath.basename(path))
            if "requirements" in name and name.endswith((".txt", ".in", ".pip")):
                files[name] = tree.text(path).split("\n")
    return files


def _setup_keyword(source: str, keyword: str) -> object:
    """Return the value of a keyword of `setup()` as far as it is written out. Nothing is run."""
    if keyword not in source:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError):
        return None
    values = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
    for node in nodes:
        if isinstance(node, ast.keyword) and node.arg == keyword:
            return _literal(node.value, values)
    return None


def _literal(node: ast.expr, values: Mapping[str, ast.expr]) -> object:
    if isinstance(node, ast.Name) and node.id in values:
        node = values[node.id]
    if isinstance(node, ast.Dict):
        pairs = zip(node.keys, node.values, strict=True)
        return {str(key.value): _strings_in(value, values) for key, value in pairs if isinstance(key, ast.Constant)}
    return _strings_in(node, values)


def _strings_in(node: ast.expr, values: Mapping[str, ast.expr]) -> list[str]:
    if isinstance(node, ast.Name):
        node = values.get(node.id, node)
    elements = node.elts if isinstance(node, ast.List | ast.Tuple) else []
    return _strings([element.value for element in elements if isinstance(element, ast.Constant)])


def _strings(value: object) -> list[str]:
    return [entry for entry in value if isinstance(entry, str)] if isinstance(value, list) else []
