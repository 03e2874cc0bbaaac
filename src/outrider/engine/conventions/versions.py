"""The oldest version of its language that a project supports, as its manifest states it."""

import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from outrider.engine.conventions.project import ProjectFiles
from outrider.engine.records import Record
from outrider.engine.text import line_at

__all__ = ["OldestVersion", "find_oldest_versions"]


class OldestVersion(Record, frozen=True):
    language: str
    version: str
    source: str


class _Statement(NamedTuple):
    language: str
    file_name: str
    pattern: str
    """Its group is a version, or a range of versions."""


_QUOTED = r"""["']([^"'\n]{1,80})["']"""
_STATEMENTS = (
    _Statement("Python", "pyproject.toml", rf"^[ \t]*(?:requires-python|python)[ \t]*=[ \t]*{_QUOTED}"),
    _Statement("Python", "setup.cfg", r"^python_requires[ \t]*=(.{1,80})"),
    _Statement("Python", "setup.py", rf"^[^#\n]{{0,200}}?\bpython_requires ?= ?{_QUOTED}"),
    _Statement("Node.js", "package.json", rf'"engines"\s*:\s*\{{[^}}]{{0,400}}?"node"\s*:\s*{_QUOTED}'),
    _Statement("Go", "go.mod", r"^go[ \t]+([\d.]+)"),
    _Statement("Rust", "Cargo.toml", rf"^[ \t]*rust-version[ \t]*=[ \t]*{_QUOTED}"),
    _Statement("Ruby", "*.gemspec", rf"^[^#\n]{{0,80}}required_ruby_version[ \t]*=[^\"'\n]{{0,40}}{_QUOTED}"),
    _Statement("Java", "pom.xml", r"<(?:maven\.compiler\.(?:release|source)|release|source|java\.version)>([\d.]+)<"),
    _Statement("Java", "build.gradle*", r"""sourceCompatibility ?=? ?(?:JavaVersion\.VERSION_|["'])?([\d._]+)"""),
    _Statement("C#", "Directory.Build.props", r"<LangVersion>([\d.]+)<"),
    _Statement("C++", "CMakeLists.txt", r"^[^#\n]{0,200}?(?:CMAKE_CXX_STANDARD |cxx_std_)(\d\d)\b"),
    _Statement("PHP", "composer.json", rf'"require"\s*:\s*\{{[^}}]{{0,2000}}?"php"\s*:\s*{_QUOTED}'),
)
_BOUND = re.compile(r"(?:(!=|<=?)\s*)?(\d+(?:\.\d+)*)")


def find_oldest_versions(files: ProjectFiles) -> tuple[OldestVersion, ...]:
    """Return one version for each language whose manifest, at the root, has a lower bound."""
    names = files.entries()
    found: dict[str, OldestVersion] = {}
    for statement in _STATEMENTS:
        for name in names:
            if statement.language in found or not fnmatchcase(name, statement.file_name):
                continue
            text = files.read(name) or ""
            stated = re.search(statement.pattern, text, re.MULTILINE)
            if stated and (version := _lower_bound(stated[1].replace("_", "."))):
                line = line_at(text, stated.start(1))
                found[statement.language] = OldestVersion(statement.language, version, f"{name}:{line}")
    return tuple(found.values())


def _lower_bound(requirement: str) -> str | None:
    """Return `3.9` for `>=3.9,<4`, and `18` for `^20 || ^18`."""
    versions = [version for excluded, version in _BOUND.findall(requirement) if not excluded]
    return min(versions, key=lambda version: [int(part[:9]) for part in version.split(".")], default=None)
