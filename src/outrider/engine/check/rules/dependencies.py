"""Imports of packages that no manifest declares."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from outrider.engine.check.ecosystems import ECOSYSTEMS, Ecosystem
from outrider.engine.check.files import PatchFile
from outrider.engine.check.findings import error_if
from outrider.engine.check.model import Patch, PatchBase
from outrider.engine.check.patterns import Regex
from outrider.engine.check.reading.long_rows import MAX_ROW_LENGTH
from outrider.engine.check.reading.source import Source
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
    """An import of a package that no manifest names, and that the project did not use before."""
    for language, ecosystem in ECOSYSTEMS.items():
        files = [file for file in patch.code_files if file.language == language]
        if not files:
            continue
        suspects = _suspects(patch, ecosystem, files)
        names = set(suspects)
        if names:
            names -= _local_names(ecosystem, files)
        if names and patch.project:
            names -= _known_names(patch.project, language, sorted(names))
        yield from (suspects[name] for name in names)


def _suspects(patch: Patch, ecosystem: Ecosystem, files: list[PatchFile]) -> dict[str, Problem]:
    """Return the first import of each package that the manifests above it do not name."""
    manifests_above = cache(partial(_manifests, patch, ecosystem))
    suspects: dict[str, Problem] = {}
    for file, row, name in _foreign_imports(patch, ecosystem, files):
        manifests = manifests_above(posixpath.dirname(file.path))
        is_evidence = manifests.paths and (manifests.is_whole or not file.is_test)
        if name in suspects or not is_evidence or ecosystem.is_declared(name, manifests.text):
            continue
        detail = f"`{name}` is not declared in {' or '.join(manifests.paths[:3])}"
        detail += "." if manifests.is_complete else ", as far as the diff shows it."
        # CI often installs what its own scripts need.
        is_certain = manifests.is_complete and not file.path.startswith((".", "scripts/"))
        suspects[name] = file.at(row, "undeclared_dependency", error_if(is_certain), detail)
    return suspects


def _foreign_imports(
    patch: Patch, ecosystem: Ecosystem, files: list[PatchFile]
) -> Iterator[tuple[PatchFile, int, str]]:
    """Yield the file, the row and the package of each new import that the code cannot do without."""
    owners = _own_namespaces(ecosystem, files)
    own_names = {""}
    for file in patch.files:
        own_names.update(posixpath.splitext(file.path)[0].split("/"))
    for file in files:
        source = file.after
        for row in source.find(ecosystem.imports, view=source.bare):
            name = ecosystem.package_of(source.bare[row])
            if name not in own_names and ecosystem.owner.capture(name) not in owners and _is_required(file, row):
                yield file, row, name


def _own_namespaces(ecosystem: Ecosystem, files: list[PatchFile]) -> set[str]:
    """Java names a project's packages in its folders, and at the top of each file."""
    folders = (file.path.partition("/java/")[2].replace("/", ".") for file in files)
    tops = (line.text[:MAX_ROW_LENGTH] for file in files for line in file.diff.lines[:30])
    return set(map(ecosystem.owner.capture, (*folders, *(top for top in tops if top.startswith("package "))))) - {""}


def _is_required(file: PatchFile, row: int) -> bool:
    source = file.after
    is_optional = file.language != "rust" and any(map(_OPTIONAL.search, source.enclosing(row)))
    is_script = any(line.startswith(_INLINE_METADATA) for line in source.text[:10])
    return not (is_optional or is_script or file.is_example)


def _local_names(ecosystem: Ecosystem, files: list[PatchFile]) -> set[str]:
    """Return what the diff shows to be defined here, or to have been imported before."""
    names: set[str] = set()
    for file in files:
        old, new = file.before, file.after
        names.update(
            ecosystem.package_of(old.bare[row]) for row in old.find(ecosystem.imports, old.rows, view=old.bare)
        )
        for row in new.find(ecosystem.declarations, new.rows):
            names.update(ecosystem.declarations.captures(new.code[row]))
    return names


def _known_names(project: PatchBase, language: str, names: list[str]) -> set[str]:
    """Return those of which the repository has a module, or which it imported before."""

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
    """Return those in a folder and above it, as they are after the patch."""
    parts = folder.split("/") if folder else []
    folders = ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)] + ["requirements", "gradle"]
    changed: dict[str, PatchFile] = {}
    for above in folders:
        changed |= {file.path: file for file in patch.folders.get(above, ()) if ecosystem.manifests.search(file.path)}
    if patch.project is None:
        return _manifests_in_diff(patch, ecosystem, changed)
    return _manifests_in_project(patch.project, ecosystem, folders, changed)


def _manifests_in_project(
    project: PatchBase, ecosystem: Ecosystem, folders: list[str], changed: dict[str, PatchFile]
) -> _Manifests:
    texts = {path: _shown_text(file) for path, file in changed.items()}
    listed = [posixpath.join(folder, name) for folder in folders for name in project.entries(folder)]
    for path in filter(ecosystem.manifests.search, listed):
        if path not in changed or not changed[path].after.is_whole:
            texts[path] = f"{project.read(path) or ''}\n{texts.get(path, '')}"
    return _Manifests(ecosystem.normalise("\n".join(texts.values())), list(texts), is_complete=True, is_whole=True)


def _manifests_in_diff(patch: Patch, ecosystem: Ecosystem, changed: dict[str, PatchFile]) -> _Manifests:
    """Without the repository, only a list of dependencies that the diff itself shows is evidence."""
    text = ecosystem.normalise("\n".join(map(_shown_text, changed.values())))
    if any(file.shows_whole for file in changed.values()):
        return _Manifests(text, list(changed), is_complete=True, is_whole=True)
    lists_are_whole = []
    for file in changed.values():
        rows = file.after.find(ecosystem.dependency_list, file.after.rows, view=file.after.bare)
        lists_are_whole += [_is_whole_list(file.after, row) for row in rows]
    paths = list(changed) if lists_are_whole and not patch.is_large else []
    return _Manifests(text, paths, is_complete=any(lists_are_whole), is_whole=False)


def _shown_text(file: PatchFile) -> str:
    return "\n".join((*file.diff.headings.values(), *(row.bare for row in file.after.version.rows)))


def _is_whole_list(source: Source, row: int) -> bool:
    last = source.bare[source.block(row)[-1]]
    if last == "[dependencies]":
        return any(source.bare[below].startswith("[") for below in source.following(row))
    return last.startswith(("]", "}", ")", "</dependencies>")) or (last.endswith("]") and "=" in last)
