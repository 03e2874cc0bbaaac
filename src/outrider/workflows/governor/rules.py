"""Gathering the operator's settings and a repository's rules for the governor."""

import os
from pathlib import Path
from typing import NamedTuple

from outrider.engine.config.operator_policy import OPERATOR_POLICY_NAMES
from outrider.engine.governor.operator import Operator, is_kill_switch_on, is_live
from outrider.engine.governor.rules import SubmissionRules
from outrider.engine.names import RepoName, local_name
from outrider.engine.policy.verdict import PolicyVerdict
from outrider.engine.records import Unread
from outrider.errors import InputError, SourceError
from outrider.sources.files import StrPath
from outrider.sources.git import Git
from outrider.sources.github.hosts import default_host
from outrider.sources.github.targets import Remote, parse_remote, parse_target, remote_of
from outrider.sources.home import config_folder
from outrider.workflows.rules import RepoRules, clone_rules, folder_rules, github_rules, tightened
from outrider.workflows.settings import load_operator_policy

__all__ = ["Destination", "load_operator", "load_rules", "locate", "require_known_host"]


class Destination(NamedTuple):
    """Where a submission goes, and the folder that it comes from."""

    name: RepoName
    remote: Remote | None = None
    """None if it is not on GitHub."""
    folder: Path | None = None
    git: Git | None = None
    is_elsewhere: bool = False
    """It is not the folder's own repository, so its rules must be read from GitHub."""
    is_related: bool = True
    """The folder may be a copy of it: a clone, a fork, or a folder without a remote."""


def load_operator() -> Operator:
    """Read this process's environment and the operator's own folder, never a repository or a command line."""
    loaded = load_operator_policy()
    return Operator(
        policy=loaded.spec,
        policy_path=loaded.path or str(config_folder() / OPERATOR_POLICY_NAMES[0]),
        has_kill_switch_on=is_kill_switch_on(os.environ.get("OUTRIDER_KILL_SWITCH")),
        is_live=is_live(os.environ.get("OUTRIDER_MODE")),
        warnings=tuple(warning for warning in loaded.warnings if warning not in loaded.faults),
        faults=loaded.faults,
    )


def locate(repo: StrPath, target: str | None = None) -> Destination:
    """`repo` is a folder, `owner/name` or an address. `target` overrides the repository that a folder belongs to."""
    named = None
    if target is not None:
        named = parse_remote(target)
        if named is None:
            raise InputError(f"{target!r} is not a repository; write it as owner/name")
    found = parse_target(repo)
    if isinstance(found, Remote):
        remote = named or found
        return Destination(remote.name, remote, is_elsewhere=True, is_related=False)
    return _locate_folder(found.resolve(), named)


def load_rules(destination: Destination) -> SubmissionRules:
    """Read the destination's rules. A folder that may be a fork of it adds its restrictions."""
    rules = _local_rules(destination)
    if destination.is_elsewhere and destination.remote:
        # Nothing that GitHub says could lift a ban.
        fetched = _fetch_rules(destination.remote) if rules.policy.allowed else RepoRules()
        rules = tightened(fetched, rules)
    is_own_clone = destination.git is not None and not destination.is_elsewhere
    return SubmissionRules(
        repo=destination.name,
        goal=rules.goal.spec,
        goal_path=rules.goal.path,
        policy=rules.policy,
        goal_faults=rules.goal.faults,
        manifest_faults=rules.manifest.faults,
        lacks_default_branch=is_own_clone and rules.default_branch is None,
    )


def require_known_host(remote: Remote) -> None:
    """A target may come from an agent's command, which must not choose the hosts that outrider calls."""
    if remote.host != default_host():
        raise SourceError(f"the governor reads only from {default_host()}, which GH_HOST sets")


def _locate_folder(folder: Path, named: Remote | None) -> Destination:
    git = Git.find(folder)
    own = remote_of(git) if git else None
    if named and str(named).lower() != str(own).lower():
        may_be_fork = own is None or own.name.lower().split("/")[1] == named.name.lower().split("/")[1]
        return Destination(named.name, named, folder, git, is_elsewhere=True, is_related=may_be_fork)
    if own:
        return Destination(own.name, own, folder, git)
    root = git.root if git else folder
    return Destination(local_name(root.name), None, folder, git)


def _local_rules(destination: Destination) -> RepoRules:
    if destination.folder is None or not destination.is_related:
        return RepoRules()
    if destination.git:
        return clone_rules(destination.git, destination.folder)
    return folder_rules(destination.folder)


def _fetch_rules(remote: Remote) -> RepoRules:
    from outrider.sources.github.rest import fetch_repository
    from outrider.workflows.github import connect

    try:
        require_known_host(remote)
        with connect(remote.host) as github:
            return github_rules(github, fetch_repository(github, remote.name))
    except SourceError as error:
        return RepoRules(PolicyVerdict("unclear", skipped=(Unread(str(remote), str(error)),)))
