"""Gathering the operator's settings and a repository's rules for the governor."""

import os
from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from typing import NamedTuple

from outrider.engine.config.operator_policy import OPERATOR_POLICY_NAMES
from outrider.engine.governor.standing import Operator, Rules
from outrider.engine.names import RepoName, local_name
from outrider.engine.policy.verdict import PolicyVerdict
from outrider.engine.records import Unread
from outrider.errors import InputError, SourceError
from outrider.sources.bases import find_base
from outrider.sources.files import StrPath
from outrider.sources.git import Git
from outrider.sources.github.hosts import default_host
from outrider.sources.github.targets import Remote, parse_remote, parse_target, remote_of
from outrider.sources.home import config_folder
from outrider.sources.trees import CommitTree, FolderTree
from outrider.workflows.rules import RepoRules, read_rules, recall_rules
from outrider.workflows.settings import load_operator_policy

__all__ = ["Place", "load_operator", "load_rules", "locate"]


class Place(NamedTuple):
    """Where a submission goes, and the clone that it comes from."""

    name: RepoName
    folder: Path | None = None
    git: Git | None = None
    elsewhere: Remote | None = None
    """The repository on GitHub, if the folder cannot speak for it."""
    is_related: bool = True
    """The folder may be a copy of it: a clone, a fork, or a folder without a remote."""


def load_operator() -> Operator:
    """From this process's environment and the operator's own folder, never from a repository or a command line."""
    loaded = load_operator_policy()
    path = loaded.path or str(config_folder() / OPERATOR_POLICY_NAMES[0])
    switches = os.environ.get("OUTRIDER_KILL_SWITCH"), os.environ.get("OUTRIDER_MODE")
    return Operator(loaded.spec, path, *switches, loaded.warnings[len(loaded.faults) :], loaded.faults)


def locate(repo: StrPath, target: str | None = None) -> Place:
    """`repo` is a folder, `owner/name` or an address. `target` overrides the repository that a folder belongs to."""
    named = None if target is None else parse_remote(target)
    if target is not None and named is None:
        raise InputError(f"{target!r} is not a repository; write it as owner/name")
    folder = parse_target(repo)
    if isinstance(folder, Remote):
        return Place((named or folder).name, elsewhere=named or folder, is_related=False)
    git = Git.find(folder)
    own = remote_of(git) if git else None
    folder = git.root if git else folder.resolve()
    if named is None or str(named).lower() == str(own).lower():
        return Place(own.name if own else local_name(folder.name), folder, git)
    is_related = own is None or own.name.lower().split("/")[1] == named.name.lower().split("/")[1]
    return Place(named.name, folder, git, named, is_related)


def load_rules(place: Place) -> Rules:
    """Permissions come from the default branch alone, so a patch can neither opt itself in nor delete a ban.

    Restrictions count wherever they are, in the working tree too.
    """
    copies = [_for_governor(place.name, copy) for copy in _local_copies(place)]
    if place.elsewhere:
        is_moot = any(copy.policy.stance == "banned" for copy in copies)
        copies.insert(0, Rules(place.name) if is_moot else _fetch(place.elsewhere))
    return reduce(Rules.tightened, copies)


def _for_governor(name: RepoName, read: RepoRules) -> Rules:
    return Rules(name, read.goal.spec, read.goal.path, read.policy, read.goal.faults, read.manifest.faults)


def _local_copies(place: Place) -> Iterator[RepoRules]:
    if place.folder is None or not place.is_related:
        return
    git = place.git
    if git and (commit := git.find_commit(find_base(git) or "HEAD")):
        yield recall_rules(CommitTree(git, commit), commit)
        if git.bare:
            return
    yield recall_rules(FolderTree(place.folder), str(place.folder), can_change=True)


def _fetch(remote: Remote) -> Rules:
    from outrider.sources.github.rest import fetch_repository, owner_tree
    from outrider.sources.github.tree import GitHubTree
    from outrider.workflows.github import connect

    try:
        # The name may come from an agent's command, which must not choose the hosts that outrider calls.
        if remote.host != default_host():
            raise SourceError(f"the governor reads only from {default_host()}, which GH_HOST sets")
        with connect(remote.host) as github:
            name = fetch_repository(github, remote.name).name
            return _for_governor(name, read_rules(GitHubTree(github, name), owner_tree(github, name)))
    except SourceError as error:
        return Rules(remote.name, policy=PolicyVerdict("unclear", skipped=(Unread(str(remote), str(error)),)))
