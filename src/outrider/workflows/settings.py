"""Finding and reading settings: a repository's from its tree, and the operator's from their own folder only."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar

from outrider.engine.config import FocusManifest, GoalSpec, OperatorPolicy, RepoConfig, parse_focus_manifest
from outrider.engine.config.goal_spec import GOAL_SPEC_PATHS, MAX_BYTES
from outrider.engine.config.manifest import MANIFEST_PATHS, MAX_MANIFEST_BYTES
from outrider.engine.config.operator_policy import MAX_OPERATOR_POLICY_BYTES, OPERATOR_POLICY_NAMES
from outrider.engine.config.parsing import NOTHING_SET, load_settings, parse_value
from outrider.engine.config.switches import REPO_CONFIG_PATHS
from outrider.engine.config.typos import unknown_keys, with_mended_globs, with_stated_stops
from outrider.engine.records import Record
from outrider.errors import InputError, SourceError
from outrider.sources.files import StrPath, read_text
from outrider.sources.home import config_folder
from outrider.sources.trees import MAX_DOCUMENT_BYTES, FolderTree, Tree, open_project, open_tree

__all__ = [
    "Loaded",
    "find_operator_file",
    "folder_goal_spec",
    "load_goal_spec",
    "load_manifest",
    "load_operator_policy",
    "load_repo_config",
]

_R = TypeVar("_R", bound=Record)


class Loaded(Record, Generic[_R], frozen=True):
    spec: _R
    """Always complete: what the file does not set, or sets wrongly, has its default."""
    path: str | None
    """The file that was read, or None if there is none."""
    warnings: tuple[str, ...]
    """Each starts with the path."""
    faults: tuple[str, ...]
    """The warnings by which a limit may have been lost."""


def load_goal_spec(tree: Tree) -> Loaded[GoalSpec]:
    """Whether and where a repository wants agent work. Raises `SourceError` if its file cannot be read."""
    path, content = _read_first(tree, GOAL_SPEC_PATHS)
    goal, faults, _ = _parse(GoalSpec, content, MAX_BYTES)
    if content and faults and (stopped := with_stated_stops(goal, content)) != goal:
        goal, faults = stopped, [*faults, "its opt-out or pause holds all the same"]
    for other in _existing(GOAL_SPEC_PATHS, tree.entries) if path else ():
        if other != path and with_stated_stops(goal, tree.read(other) or "") != goal:
            faults.append(f"it comes before {other}, whose opt-out or pause is therefore not applied")
    return _loaded(with_mended_globs(goal), path, faults)


def folder_goal_spec(folder: StrPath) -> Loaded[GoalSpec]:
    """The goal spec of the project in a folder. One within a repository is bound by that repository's opt-out."""
    project = open_project(folder)
    if isinstance(project, FolderTree) and project.root == Path(folder).resolve():
        whole = load_goal_spec(open_tree(folder))
        if not whole.spec.miner_enabled:
            return whole
    return load_goal_spec(project)


def load_manifest(tree: Tree) -> Loaded[FocusManifest]:
    """What a repository wants of a pull request. Raises `SourceError` if its file cannot be read."""
    path, content = _read_first(tree, MANIFEST_PATHS)
    manifest = parse_focus_manifest(content)
    is_blank = not re.search(r"(?m)^[ \t]*(?!---)[^#\s]", content or "")
    return _loaded(manifest, path, () if is_blank else manifest.warnings)


def load_repo_config(tree: Tree) -> Loaded[RepoConfig]:
    """The optional features that a repository turns on. Raises `SourceError` if its file cannot be read."""
    path, content = _read_first(tree, REPO_CONFIG_PATHS)
    document, warnings = load_settings(content, MAX_MANIFEST_BYTES, flow_yaml=True)
    config = RepoConfig.resolve(document)
    return _loaded(config, path, warnings + config.warnings)


def load_operator_policy() -> Loaded[OperatorPolicy]:
    """The operator's limits. It takes no repository, so that none can loosen them. An unreadable file is a warning."""
    path = find_operator_file(*OPERATOR_POLICY_NAMES)
    try:
        content = path and read_text(path, MAX_DOCUMENT_BYTES)
    except (InputError, OSError) as error:
        return _loaded(OperatorPolicy(), path, [f"the defaults are used: {error}"])
    policy, faults, foreign_keys = _parse(OperatorPolicy, content, MAX_OPERATOR_POLICY_BYTES)
    return _loaded(policy, path, faults, (f"{key} is not a setting, and is ignored" for key in foreign_keys))


def find_operator_file(*names: str) -> str | None:
    """The path of the first of these files in the operator's configuration folder."""
    folder = config_folder()
    try:
        name = next(_existing(names, FolderTree(folder).entries), None)
    except SourceError:  # reading the file will say why
        name = names[0]
    return name and str(folder / name)


def _read_first(tree: Tree, paths: Iterable[str]) -> tuple[str | None, str | None]:
    for path in _existing(paths, tree.entries):
        if (content := tree.read(path)) is not None:
            return path, content
    return None, None


def _existing(paths: Iterable[str], list_folder: Callable[[str], list[str]]) -> Iterator[str]:
    """Those that exist by their exact names, then those in another case, as `.yaml`, or with Notepad's `.txt`."""
    entries = cache(list_folder)  # on GitHub two listings cost less than a request for each name
    found = [
        (name != wanted, posixpath.join(folder, name))
        for folder, wanted in map(posixpath.split, paths)
        if not folder or f"{folder}/" in entries("")
        for name in entries(folder)
        if name.lower().removesuffix(".txt").replace(".yaml", ".yml") == wanted
    ]
    return (path for _, path in sorted(found, key=lambda pair: pair[0]))


def _parse(kind: type[_R], content: str | None, max_bytes: int) -> tuple[_R, list[str], list[str]]:
    """The spec, its faults, and the keys that resemble no setting."""
    raw, problems = load_settings(content, max_bytes)
    parsed, unknown = parse_value(kind, raw), dict(unknown_keys(kind, raw))
    misspelt = (f"{key} is not a setting; write {meant}" for key, meant in unknown.items() if meant)
    return parsed.spec, [*problems, *parsed.warnings, *misspelt], [key for key in unknown if not unknown[key]]


def _loaded(spec: _R, path: str | None, problems: Iterable[str], remarks: Iterable[str] = ()) -> Loaded[_R]:
    # A file may well spell out the defaults, so as to have them at hand.
    faults = tuple(f"{path}: {problem}" for problem in problems if problem != NOTHING_SET)
    return Loaded(spec, path, (*faults, *(f"{path}: {remark}" for remark in remarks)), faults)
