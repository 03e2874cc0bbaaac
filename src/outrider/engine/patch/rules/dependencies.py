"""Imports of packages that no manifest declares."""

import posixpath
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from outrider.engine.patch.ecosystems import ECOSYSTEMS, Ecosystem
from outrider.engine.patch.findings import PatchFinding, error_if
from outrider.engine.patch.files import File
from outrider.engine.patch.model import Patch
from outrider.engine.patch.patterns import Pattern

__all__ = ["undeclared_imports"]

_OPTIONAL = Pattern(r"^(?:try\b|begin$|except|if\b|else|with )")
_INLINE_METADATA = "# /// script"
_MAX_LOOKUPS = 20


class _Manifests(NamedTuple):
    text: str
    """As the ecosystem compares names."""
    paths: list[str]
    is_complete: bool
    """A whole list of dependencies is at hand."""


def undeclared_imports(patch: Patch) -> Iterator[PatchFinding]:
    """Without the repository, only a manifest that the diff itself shows is evidence."""
    manifests, local_names = (
        cache(lambda *key: _manifests(patch, *key)),
        cache(lambda language: _local_names(patch, language)),
    )
    judged: set[tuple[str, str]] = set()
    for file in patch.code_files:
        if not file.added or file.is_example or not _may_have_manifest(patch, file.language):
            continue
        ecosystem, source = ECOSYSTEMS[file.language], file.after
        for row in source.find(ecosystem.imports, view=source.bare):
            name = ecosystem.package_of(source.bare[row])
            if not name or (file.language, name) in judged or not _is_required(file, row):
                continue
            declared = manifests(file.language, posixpath.dirname(file.path))
            if (
                not declared.paths
                or ecosystem.is_declared(name, declared.text)
                or ecosystem.is_local(name, local_names(file.language))
            ):
                continue
            judged.add((file.language, name))
            if not (patch.project and (len(judged) > _MAX_LOOKUPS or _is_known(patch, ecosystem, name))):
                detail = f"`{name}` is not declared in {' or '.join(declared.paths[:3])}"
                detail += "." if declared.is_complete else ", as far as the diff shows it."
                yield file.at(row, "undeclared_dependency", error_if(declared.is_complete), detail)


def _may_have_manifest(patch: Patch, language: str) -> bool:
    return bool(patch.project) or any(ECOSYSTEMS[language].manifests.search(name) for name in patch.settings_paths)


def _is_required(file: File, row: int) -> bool:
    source = file.after
    is_code = source.code[row][:1] != "·"
    is_optional = any(map(_OPTIONAL.search, source.enclosing(row))) and file.language in (
        "python",
        "ruby",
        "javascript",
    )
    return is_code and not is_optional and not any(line.startswith(_INLINE_METADATA) for line in source.text[:10])


def _is_known(patch: Patch, ecosystem: Ecosystem, name: str) -> bool:
    """The repository has a module of this name, or imported it before."""
    assert patch.project
    return patch.project.has_module(name) or patch.project.mentions(ecosystem.usage.format(name.replace(".", "[.]")))


def _local_names(patch: Patch, language: str) -> set[str]:
    """What the patch shows to be the project's own, or imported before."""
    ecosystem = ECOSYSTEMS[language]
    names = {part for file in patch.files for part in posixpath.splitext(file.path)[0].split("/")}
    for file in patch.code_files:
        for line in file.diff.lines if file.language == language else ():
            text = line.text.strip()[:400]
            names.update(ecosystem.declarations.captures(text))
            if line.sign != "+":
                names.add(ecosystem.package_of(text))
    return names - {""}


def _manifests(patch: Patch, language: str, folder: str) -> _Manifests:
    """Those in a folder and above it, as they are after the patch."""
    ecosystem = ECOSYSTEMS[language]
    changed = {file.path: file for file in patch.files if ecosystem.manifests.search(file.path)}
    parts = folder.split("/") if folder else []
    folders = ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)] + ["requirements", "gradle"]
    paths = [path for path in changed if posixpath.dirname(path) in folders]
    if project := patch.project:
        listed = (posixpath.join(above, name) for above in folders for name in project.entries(above))
        paths = list(dict.fromkeys([*filter(ecosystem.manifests.search, listed), *paths]))
        texts = [
            (project.read(path) or "") + "\n".join(line.text for line in changed[path].added)
            if path in changed
            else project.read(path) or ""
            for path in paths
        ]
        return _Manifests(ecosystem.normalise("\n".join(texts)), paths, True)
    shown = [changed[path].after for path in paths]
    lists = [
        (source, row)
        for source in shown
        for row in source.find(ecosystem.dependency_list, range(len(source.bare)), view=source.bare)
    ]
    is_complete = any(source.is_closed(row) for source, row in lists) or any(
        changed[path].shows_whole for path in paths
    )
    text = ecosystem.normalise("\n".join(line for source in shown for line in source.bare))
    return _Manifests(text, paths if lists or is_complete else [], is_complete)
