"""Imports of packages that no manifest declares."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from outrider.engine.check.ecosystems import ECOSYSTEMS, Ecosystem
from outrider.engine.check.files import PatchFile
from outrider.engine.check.findings import error_if
from outrider.engine.check.model import Patch, Project
from outrider.engine.check.patterns import Regex
from outrider.engine.check.source import MAX_LINE_LENGTH, Source
from outrider.engine.problems import Problem
from outrider.engine.toolchain.languages import extensions_of

__all__ = ["undeclared_imports"]

_OPTIONAL = Regex(r"^(?:try\b|begin$|except|if\b|else|with )")
_INLINE_METADATA = "# /// script"
_NAMES_A_SEARCH = 200


class _Manifests(NamedTuple):
    text: str
    paths: list[str]
    """Empty if no list of dependencies is at hand."""
    is_complete: bool
    """The list of dependencies is at hand in full."""
    is_whole: bool
    """So are any lists for tests and tools."""


def undeclared_imports(patch: Patch) -> Iterator[Problem]:
    """Without the repository, only a manifest that the diff itself shows is evidence."""
    for language, ecosystem in ECOSYSTEMS.items():
        files = [file for file in patch.code_files if file.language == language]
        if files and (patch.project or any(ecosystem.manifests.search(file.path) for file in patch.files)):
            suspects = dict(_suspects(patch, ecosystem, files))
            names = set(suspects)
            if names and patch.project:
                names -= _known_names(patch.project, language, sorted(names))
            if names and (not patch.project or language == "rust"):  # a new `use` may bring a module into scope
                names -= _local_names(ecosystem, files)
            yield from (suspects[name] for name in names)


def _suspects(patch: Patch, ecosystem: Ecosystem, files: list[PatchFile]) -> Iterator[tuple[str, Problem]]:
    """The first import of each package that the manifests above it do not name."""
    manifests, owners = cache(partial(_manifests, patch, ecosystem)), _own_namespaces(ecosystem, files)
    settled = {"", *(part for file in patch.files for part in posixpath.splitext(file.path)[0].split("/"))}
    for file in files:
        source = file.after
        for row in source.find(ecosystem.imports, view=source.bare):
            name = ecosystem.package_of(source.bare[row])
            if name in settled or ecosystem.owner.capture(name) in owners or not _is_required(file, row):
                continue
            declared = manifests(posixpath.dirname(file.path))
            is_evidence = declared.paths and (declared.is_whole or not file.is_test)
            if is_evidence and not ecosystem.is_declared(name, declared.text):
                settled.add(name)
                detail = f"`{name}` is not declared in {' or '.join(declared.paths[:3])}"
                detail += "." if declared.is_complete else ", as far as the diff shows it."
                yield name, file.at(row, "undeclared_dependency", error_if(declared.is_complete), detail)


def _own_namespaces(ecosystem: Ecosystem, files: list[PatchFile]) -> set[str]:
    """Java names a project's packages in its folders, and at the top of each file."""
    folders = (file.path.partition("/java/")[2].replace("/", ".") for file in files)
    tops = (line.text[:MAX_LINE_LENGTH] for file in files for line in file.diff.lines[:30])
    return set(map(ecosystem.owner.capture, (*folders, *(top for top in tops if top.startswith("package "))))) - {""}


def _is_required(file: PatchFile, row: int) -> bool:
    source = file.after
    is_optional = file.language != "rust" and any(map(_OPTIONAL.search, source.enclosing(row)))
    is_script = any(line.startswith(_INLINE_METADATA) for line in source.text[:10])
    return not (source.code[row].startswith("·") or is_optional or is_script or file.is_example)


def _local_names(ecosystem: Ecosystem, files: list[PatchFile]) -> set[str]:
    """What the diff shows to be defined here, or to have been imported before."""
    names: set[str] = set()
    for file in files:
        old, new = file.before, file.after
        names.update(
            ecosystem.package_of(old.bare[row]) for row in old.find(ecosystem.imports, old.rows, view=old.bare)
        )
        for row in new.find(ecosystem.declarations, new.rows):
            names.update(ecosystem.declarations.captures(new.code[row]))
    return names


def _known_names(project: Project, language: str, names: list[str]) -> set[str]:
    """Those of which the repository has a module, or which it imported before."""

    def usage(*packages: str) -> str:
        return ECOSYSTEMS[language].usage.format(f"({'|'.join(packages).replace('.', '[.]')})")

    known = set(filter(project.has_module, names))
    names = [name for name in names if name not in known]
    for start in range(0, len(names), _NAMES_A_SEARCH):
        some = names[start : start + _NAMES_A_SEARCH]
        found = project.grep(usage(*some), " ".join(extensions_of(language)))
        known.update(name for name in some if re.search(usage(name), found, re.MULTILINE))
    return known


def _manifests(patch: Patch, ecosystem: Ecosystem, folder: str) -> _Manifests:
    """Those in a folder and above it, as they are after the patch."""
    parts = folder.split("/") if folder else []
    folders = ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)] + ["requirements", "gradle"]
    changed = {
        file.path: file
        for above in folders
        for file in patch.folders.get(above, ())
        if ecosystem.manifests.search(file.path)
    }
    texts = {path: "\n".join((*file.diff.headings.values(), *file.after.bare)) for path, file in changed.items()}
    if project := patch.project:
        listed = (posixpath.join(above, name) for above in folders for name in project.entries(above))
        for path in filter(ecosystem.manifests.search, listed):
            if path not in changed or not changed[path].after.is_whole:
                texts[path] = f"{project.read(path) or ''}\n{texts.get(path, '')}"
        return _Manifests(ecosystem.normalise("\n".join(texts.values())), list(texts), True, True)
    is_whole = any(file.shows_whole for file in changed.values())
    sources = [] if patch.is_large else [file.after for file in changed.values()]
    closed = [
        _is_whole_list(source, row)
        for source in sources
        for row in source.find(ecosystem.dependency_list, source.rows, view=source.bare)
    ]
    paths = list(texts) if is_whole or closed else []
    return _Manifests(ecosystem.normalise("\n".join(texts.values())), paths, is_whole or any(closed), is_whole)


def _is_whole_list(source: Source, row: int) -> bool:
    last = source.bare[source.block(row)[-1]]
    if last == "[dependencies]":
        return any(source.bare[below].startswith("[") for below in source.following(row))
    return last.startswith(("]", "}", ")", "</dependencies>")) or (last.endswith("]") and "=" in last)
