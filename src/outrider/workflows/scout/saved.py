"""Gathering what scout judges from saved exports and a folder."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from outrider.engine.issues import Issue, Listing, PullRequest, Repository
from outrider.engine.names import RepoName, local_name
from outrider.engine.policy.fatigue_cache import resolve_fatigue
from outrider.engine.scout.backlog import Backlog
from outrider.engine.scout.shortlist import Assessment, assess
from outrider.sources.doc_changes import read_doc_changes
from outrider.sources.exports import load_exports, parse_exports
from outrider.sources.files import StrPath
from outrider.sources.git import Git
from outrider.sources.github.targets import remote_of
from outrider.sources.trees import FolderTree, Tree, open_project
from outrider.workflows.rules import folder_rules
from outrider.workflows.scout.gathered import FATIGUE_WINDOW, Gathered, measure_recent_fatigue

__all__ = ["gather_saved"]

_WITHOUT = {
    "body": "no bodies, so only titles and labels were read",
    "labels": "no labels",
    "assignees": "no assignees, so assigned issues may be listed",
    "comments": "no comments, so claimed issues may be listed",
}


class _AssessedRepo(NamedTuple):
    backlog: Backlog
    assessments: list[Assessment]
    notes: list[str]


# Reading the issues is nearly all of the work, so a long-lived process keeps the last export that it read.
_last_export: dict[object, list[_AssessedRepo]] = {}


def gather_saved(
    folder: StrPath, files: Sequence[StrPath], pull_files: Sequence[StrPath], now: datetime
) -> list[Gathered]:
    """Return each repository that the files name. The folder supplies the AI policy and the goal spec of them all."""
    tree = open_project(folder)
    git = _own_repository(folder, tree)
    remote = remote_of(git) if git else None
    own_name = remote.name if remote else local_name((git.root if git else Path(folder)).resolve().name)
    assessed = _assess_exports(files, pull_files, own_name)
    rules = folder_rules(folder)
    changes = list(read_doc_changes(git, tree, now - FATIGUE_WINDOW, now)) if git else []
    gathered = []
    for backlog, assessments, export_notes in assessed:
        name = backlog.repository.name
        notes = [*export_notes, *rules.goal.warnings]
        if remote and name.lower() != own_name.lower():
            notes.append(f"the AI policy and the goal spec are those of {own_name}; give a clone of {name} for its own")
        measure = partial(measure_recent_fatigue, backlog.listing.pulls, changes, now)
        policy = resolve_fatigue(rules.policy, now, name, None, measure)
        gathered.append(Gathered(os.fspath(folder), backlog, assessments, policy, rules.goal.spec, now, notes))
    return gathered


def _own_repository(folder: StrPath, tree: Tree) -> Git | None:
    """Return None for a folder that is a project of its own inside another's repository."""
    git = Git.find(folder)
    if git and isinstance(tree, FolderTree) and tree.root != git.root:
        return None
    return git


def _assess_exports(files: Sequence[StrPath], pull_files: Sequence[StrPath], own_name: RepoName) -> list[_AssessedRepo]:
    loaded = load_exports(files, pull_files)
    key = own_name, tuple((file.name, file.only_pulls, hashlib.sha256(file.content).digest()) for file in loaded)
    if known := _last_export.get(key):
        return known
    _last_export.clear()
    export = parse_exports(loaded)
    del loaded  # The raw bytes are as large as the issues.
    assessed = []
    for name, listing in _by_repository(export, own_name).items():
        backlog = Backlog(Repository(name), listing)
        assessments = [assess(issue, backlog) for issue in listing.issues]
        assessed.append(_AssessedRepo(backlog, assessments, list(_notes(export, listing))))
    _last_export[key] = assessed
    return assessed


def _notes(export: Listing, listing: Listing) -> Iterator[str]:
    yield from export.notes
    for field, lack in _WITHOUT.items():
        if field in export.omitted:
            yield f"the export has {lack}"
    if not listing.pulls and not any(issue.links for issue in listing.issues):
        yield "the export has no pull requests, so issues that have one may be listed"


def _by_repository(export: Listing, own_name: RepoName) -> dict[RepoName, Listing]:
    spellings: dict[str, RepoName] = {}

    def name_of(item: Issue | PullRequest) -> RepoName:
        name = item.repo or own_name
        return spellings.setdefault(name.lower(), name)

    issues: defaultdict[RepoName, list[Issue]] = defaultdict(list)
    pulls: defaultdict[RepoName, list[PullRequest]] = defaultdict(list)
    for issue in export.issues:
        issues[name_of(issue)].append(issue)
    for pull in export.pulls:
        pulls[name_of(pull)].append(pull)
    names = list(issues or pulls) or [own_name]
    return {name: Listing(tuple(issues[name]), tuple(pulls[name])) for name in names}
