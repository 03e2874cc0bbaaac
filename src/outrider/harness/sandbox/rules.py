"""A confinement as an ordered list of rules on real paths, which every mechanism can follow."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from outrider.harness.confinement import Confinement
from outrider.harness.credentials import credential_sockets, listening_sockets, without_credentials

__all__ = ["PathRule", "clean_settings", "path_rules"]

Access = Literal["read", "write", "hide"]


class PathRule(NamedTuple):
    path: str
    access: Access
    source: str | None
    """What a mount puts at `path`: the thing itself, or a stand-in for a hidden file. None is an empty folder."""


def clean_settings(files: Iterable[Path], folder: Path) -> dict[Path, Path]:
    """Write a copy without credentials of each file that has some, and return the copies by their originals."""
    copies = {}
    for number, file in enumerate(files):
        try:
            text = os.fsdecode(file.read_bytes())
        except OSError:
            continue
        cleaned = without_credentials(text)
        if cleaned != text:
            copies[file] = folder / f"{number}-{file.name}"
            copies[file].write_bytes(os.fsencode(cleaned))
    return copies


def path_rules(confinement: Confinement, temp: Path, copies: Mapping[Path, Path], folder: Path) -> list[PathRule]:
    """Return the rules that change something, parents first. `folder` is where the stand-ins are kept."""
    empty = folder / "empty"
    empty.touch()
    rules = {}
    for rule in (*_grants([*confinement.readable, folder], "read"), *_grants([*confinement.writable, temp], "write")):
        rules[rule.path] = rule
    for path, other in confinement.separate.items():
        real = os.path.realpath(path)
        rules[real] = PathRule(real, "write", os.fspath(other))
    sockets = [path for path in credential_sockets() | listening_sockets() if not path.is_relative_to(temp.parent)]
    for path in (*confinement.hidden, *sockets, *copies):
        real = os.path.realpath(path)
        if os.path.exists(real):
            stand_in = None if os.path.isdir(real) else os.fspath(copies.get(path, empty))
            rules[real] = PathRule(real, "hide", stand_in)
    return _without_redundant(sorted(rules.values()))


def _grants(paths: Iterable[Path], access: Access) -> Iterable[PathRule]:
    for path in paths:
        real = os.path.realpath(path)
        if not os.path.exists(real):
            continue
        yield PathRule(real, access, real)
        if path.is_symlink():  # In a hidden folder, the link itself would be gone.
            yield PathRule(os.fspath(path.parent.resolve() / path.name), access, real)


def _without_redundant(rules: list[PathRule]) -> list[PathRule]:
    kept: list[PathRule] = []
    for rule in rules:
        above = [other for other in kept if rule.path.startswith(f"{other.path}/")]
        parent = above[-1] if above else PathRule("/", "read", "/")
        if parent.source != parent.path:  # The path is gone from view, unless a rule brings it back.
            is_needed = rule.access != "hide"
        else:
            changes_something = rule.access != parent.access or rule.source != rule.path
            # A link that is in view leads to its target's own rule, and bubblewrap refuses to mount on one.
            is_needed = changes_something and not os.path.islink(rule.path)
        if is_needed:
            kept.append(rule)
    return kept
