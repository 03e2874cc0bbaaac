"""Finding and reading settings: a repository's from its tree, and the operator's from their own folder only."""

import os
import posixpath
from collections.abc import Iterable
from functools import cache
from typing import Generic, TypeVar

from outrider.engine.config import (
    FocusManifest,
    GoalSpec,
    OperatorPolicy,
    RepoConfig,
    parse_focus_manifest,
    parse_goal_spec_content,
)
from outrider.engine.config.goal_spec import GOAL_SPEC_PATHS
from outrider.engine.config.manifest import MANIFEST_PATHS, MAX_MANIFEST_BYTES
from outrider.engine.config.operator_policy import MAX_OPERATOR_POLICY_BYTES, OPERATOR_POLICY_NAMES
from outrider.engine.config.parsing import NOTHING_SET, load_settings, parse_content
from outrider.engine.config.switches import REPO_CONFIG_PATHS
from outrider.engine.records import Record
from outrider.errors import InputError
from outrider.sources.files import read_text
from outrider.sources.home import config_folder
from outrider.sources.trees import MAX_DOCUMENT_BYTES, Tree

__all__ = ["Loaded", "load_goal_spec", "load_manifest", "load_operator_policy", "load_repo_config"]

_R = TypeVar("_R", bound=Record)


class Loaded(Record, Generic[_R], frozen=True):
    spec: _R
    """Always complete: what the file does not set, or sets wrongly, has its default."""
    path: str | None
    """The file that was read, or None if there is none."""
    warnings: tuple[str, ...]
    """Each starts with the path."""


def load_goal_spec(tree: Tree) -> Loaded[GoalSpec]:
    """Whether and where a repository wants agent work. Raises `SourceError` if its file cannot be read."""
    path, content = _read_first(tree, GOAL_SPEC_PATHS)
    parsed = parse_goal_spec_content(content)
    return _loaded(parsed.spec, path, parsed.warnings)


def load_manifest(tree: Tree) -> Loaded[FocusManifest]:
    """What a repository wants of a pull request. Raises `SourceError` if its file cannot be read."""
    path, content = _read_first(tree, MANIFEST_PATHS)
    manifest = parse_focus_manifest(content)
    return _loaded(manifest, path, manifest.warnings)


def load_repo_config(tree: Tree) -> Loaded[RepoConfig]:
    """The optional features that a repository turns on. Raises `SourceError` if its file cannot be read."""
    path, content = _read_first(tree, REPO_CONFIG_PATHS)
    document, warnings = load_settings(content, MAX_MANIFEST_BYTES, flow_yaml=True)
    config = RepoConfig.resolve(document)
    return _loaded(config, path, warnings + config.warnings)


def load_operator_policy() -> Loaded[OperatorPolicy]:
    """The operator's limits. It takes no repository, so that none can loosen them. An unreadable file is a warning."""
    folder = config_folder()
    path = next(filter(os.path.lexists, (str(folder / name) for name in OPERATOR_POLICY_NAMES)), None)
    try:
        content = path and read_text(path, MAX_DOCUMENT_BYTES)
    except (InputError, OSError) as error:
        return _loaded(OperatorPolicy(), path, [f"the defaults are used: {error}"])
    parsed = parse_content(OperatorPolicy, content, MAX_OPERATOR_POLICY_BYTES, strict_keys=True)
    # A file may well spell out the defaults, so as to have them at hand.
    return _loaded(parsed.spec, path, [warning for warning in parsed.warnings if warning != NOTHING_SET])


def _read_first(tree: Tree, paths: Iterable[str]) -> tuple[str | None, str | None]:
    entries = cache(tree.entries)  # on GitHub two listings cost less than a request for each name
    for path in paths:
        folder, name = posixpath.split(path)
        listed = (not folder or f"{folder}/" in entries("")) and name in entries(folder)
        if listed and (content := tree.read(path)) is not None:
            return path, content
    return None, None


def _loaded(spec: _R, path: str | None, warnings: Iterable[str]) -> Loaded[_R]:
    return Loaded(spec, path, tuple(f"{path}: {warning}" for warning in warnings))
