"""Gathering what scout judges: from saved files and a folder, or from GitHub."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec

from outrider.engine.issues import Issue, Item, Listing, PullRequest, Repository
from outrider.engine.names import RepoName, local_name
from outrider.engine.policy.fatigue import DocChange, Fatigue, PullOutcome, measure_fatigue
from outrider.engine.policy.fatigue_cache import CacheEntry, create_cache_entry, resolve_fatigue
from outrider.engine.scout.setting import Setting
from outrider.engine.scout.vocabulary import meanings_of
from outrider.errors import SourceError
from outrider.sources.doc_changes import fetch_doc_changes, read_doc_changes
from outrider.sources.exports import read_exports
from outrider.sources.files import StrPath
from outrider.sources.git import Git
from outrider.sources.github import listings, rest
from outrider.sources.github.client import GitHub
from outrider.sources.github.targets import Remote, remote_of
from outrider.sources.github.tree import GitHubTree
from outrider.sources.trees import FolderTree, open_project
from outrider.store.cache import KeyedCache
from outrider.workflows.policy import folder_policy, read_policy
from outrider.workflows.settings import folder_goal_spec, load_goal_spec

__all__ = ["Gathered", "gather_live", "gather_saved"]

_I = TypeVar("_I", bound=Item)
_FATIGUE_WINDOW = timedelta(days=90)
_ONE_PAGE = 100
_WITHOUT = {
    "body": "no bodies, so only titles and labels were read",
    "labels": "no labels",
    "assignees": "no assignees, so assigned issues may be listed",
    "comments": "no comments, so claimed issues may be listed",
}


@dataclass(eq=False)
class Gathered:
    target: str
    """What names the repository on a command line."""
    listing: Listing
    setting: Setting
    notes: list[str]
    github: GitHub | None = None

    def lacks_timeline(self, issue: Issue) -> bool:
        """It came from REST's list, and has comments or may have a pull request that the lists did not reach."""
        return bool(self.github and not self.github.authenticated and (issue.comments_count or self.listing.notes))

    def with_timeline(self, issue: Issue) -> Issue:
        if self.github:
            issue = rest.with_timeline(self.github, self.setting.repository.name, issue)
            self.setting.rivals.add_links(issue)
        return issue


def gather_saved(
    folder: StrPath, files: Sequence[StrPath], pull_files: Sequence[StrPath], now: datetime
) -> list[Gathered]:
    """One for each repository that the files name. The folder supplies the policy and the goal spec of them all."""
    tree, git = open_project(folder), Git.find(folder)
    if git and isinstance(tree, FolderTree) and tree.root != git.root:
        git = None  # the folder is a project of its own, inside another's repository
    export = read_exports(files, pull_files)
    policy, goal, remote = folder_policy(folder), folder_goal_spec(folder), git and remote_of(git)
    changes = list(read_doc_changes(git, tree, now - _FATIGUE_WINDOW, now)) if git else []
    own_name = remote.name if remote else local_name((git.root if git else Path(folder)).resolve().name)
    gathered = []
    for name, listing in _by_repository(export, own_name).items():
        notes = [*export.notes, *(f"the export has {lack}" for key, lack in _WITHOUT.items() if key in export.omitted)]
        if not listing.pulls and not any(issue.links for issue in listing.issues):
            notes.append("the export has no pull requests, so issues that have one may be listed")
        if remote and name.lower() != own_name.lower():
            notes.append(f"the policy and the goal spec are those of {own_name}; give a clone of {name} for its own")
        verdict = resolve_fatigue(policy, now, name, None, partial(_measure, listing.pulls, changes, now))
        setting = Setting(Repository(name), listing, verdict, goal.spec, now)
        gathered.append(Gathered(os.fspath(folder), listing, setting, [*notes, *goal.warnings]))
    return gathered


def gather_live(github: GitHub, repository: Repository, most: int, now: datetime) -> Gathered:
    """Raises `SourceError` if the goal spec or the first page of issues cannot be read. Other failures are notes."""
    name = repository.name
    github.progress(f"Reading the policy of {name}", 0, None)
    tree = GitHubTree(github, name)
    policy, goal = read_policy(tree, rest.owner_tree(github, name)), load_goal_spec(tree)
    is_open = policy.allowed and repository.accepts_pulls and goal.spec.miner_enabled and not repository.archived
    listing = listings.fetch_open_issues(github, name, most if is_open else min(most, _ONE_PAGE))
    notes = [*listing.notes, *goal.warnings]
    pulls = {pull.number: pull for pull in listing.pulls}
    try:
        # REST's list of issues shows whether there are pull requests, but not which branch each is for.
        if is_open and (github.authenticated or listing.pulls or listing.notes):
            found = listings.fetch_open_pulls(github, name, most)
            pulls |= {pull.number: pull for pull in found.pulls}
            notes += found.notes
    except SourceError as error:
        notes.append(f"the open pull requests could not be read: {error}")
    cache, key = KeyedCache("fatigue", CacheEntry), f"{github.host.rest_url} {name.lower()}"

    def measure() -> Fatigue:
        try:
            closed = listings.fetch_closed_pulls(github, name, _ONE_PAGE).pulls
            fatigue = _measure(closed, fetch_doc_changes(github, name, tree, now - _FATIGUE_WINDOW, now), now)
        except SourceError as error:
            notes.append(f"AI-policy fatigue could not be measured: {error}")
            return Fatigue()
        cache.put(key, create_cache_entry(name, fatigue, now))
        return fatigue

    verdict = resolve_fatigue(policy, now, name, cache.get(key), measure if is_open else Fatigue)
    listing = msgspec.structs.replace(listing, pulls=tuple(pulls.values()))
    target = str(Remote(github.host.name, name))
    return Gathered(target, listing, Setting(repository, listing, verdict, goal.spec, now), notes, github)


def _measure(pulls: Iterable[PullRequest], changes: Iterable[DocChange], now: datetime) -> Fatigue:
    recent = [pull for pull in pulls if pull.closed_at and now - _FATIGUE_WINDOW <= pull.closed_at <= now]
    return measure_fatigue(map(_outcome, recent), changes, now)


def _outcome(pull: PullRequest) -> PullOutcome:
    meanings = meanings_of(pull.labels)
    reason = "spam" if "spam" in meanings else "not_planned" if "declined" in meanings else pull.state_reason
    times = (pull.created_at, pull.closed_at, pull.merged_at)
    return PullOutcome(pull.state, pull.title, pull.labels, pull.author, *times, pull.review_decision, reason)


def _by_repository(export: Listing, own_name: RepoName) -> dict[RepoName, Listing]:
    names: dict[str, RepoName] = {}

    def split(items: Iterable[_I]) -> defaultdict[RepoName, list[_I]]:
        groups = defaultdict(list)
        for item in items:
            name = item.repo or own_name
            groups[names.setdefault(name.lower(), name)].append(item)
        return groups

    issues, pulls = split(export.issues), split(export.pulls)
    return {name: Listing(tuple(issues[name]), tuple(pulls[name])) for name in list(issues or pulls) or [own_name]}
