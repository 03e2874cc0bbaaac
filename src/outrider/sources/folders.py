"""Listing a folder that git does not track, as git would."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from outrider.errors import SourceError
from outrider.sources.trees import FolderTree

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

__all__ = ["IgnoreRules", "is_ignored", "parse_ignore_rules", "walk_unignored"]

IgnoreRules = list[tuple[str, "GitIgnoreSpec"]]
"""Each `.gitignore` in force with its folder, the nearest first."""

_ALWAYS_IGNORED = {".git", ".hg", ".svn", "__pycache__", "node_modules"}


def walk_unignored(tree: FolderTree, skipped: dict[str, str]) -> set[str]:
    """The paths of all but folders, without following symlinks. What cannot be read is added to `skipped`."""
    paths = set()
    pending: list[tuple[str, IgnoreRules]] = [("", [])]
    while pending:
        folder, rules = pending.pop()
        try:
            entries = _list(tree, folder)
            if ".gitignore" in entries:
                rules = [(folder, parse_ignore_rules(tree.read(folder + ".gitignore") or "")), *rules]
        except (OSError, SourceError) as error:
            skipped[folder or "."] = f"unreadable: {getattr(error, 'strerror', error)}"
            continue
        if folder and "pyvenv.cfg" in entries:
            skipped[folder] = "virtual environment"
            continue
        for path in _unignored(folder, entries, rules):
            if path.endswith("/"):
                pending.append((path, rules))
            else:
                paths.add(path)
    return paths


def _list(tree: FolderTree, folder: str) -> dict[str, bool]:
    """Return for each name in a folder whether it is a folder itself."""
    return {entry.name: entry.is_dir(follow_symlinks=False) for entry in os.scandir(tree.root / folder)}


def _unignored(folder: str, entries: dict[str, bool], rules: IgnoreRules) -> Iterator[str]:
    for name, is_folder in entries.items():
        path = f"{folder}{name}/" if is_folder else folder + name
        if name not in _ALWAYS_IGNORED and not (rules and is_ignored(path, rules)):
            yield path


def parse_ignore_rules(text: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    def is_valid(line: str) -> bool:
        try:
            GitIgnoreSpec.from_lines([line])
        except ValueError:
            return False  # git passes over such a line too
        return True

    return GitIgnoreSpec.from_lines(filter(is_valid, text.splitlines()))


def is_ignored(path: str, rules: IgnoreRules) -> bool:
    """Whether the rules exclude this very path. That of a folder ends in `/`."""
    verdicts = (spec.check_file(path.removeprefix(folder)).include for folder, spec in rules)
    return next((verdict for verdict in verdicts if verdict is not None), False)
