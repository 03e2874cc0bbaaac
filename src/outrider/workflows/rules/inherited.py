"""The AI policy that a repository inherits from its owner's `.github` repository and, if it is a fork, from its parent.

No clone holds either. So what GitHub last showed is kept in the database, for the commands that fetch nothing.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from outrider.engine.names import RepoName
from outrider.engine.policy.places import Kind
from outrider.engine.policy.verdict import PolicyVerdict, strictest
from outrider.engine.records import Unread
from outrider.errors import SourceError
from outrider.sources.git import Git
from outrider.sources.github.targets import remote_of
from outrider.store.inherited_policies import PolicyKey, load_policies, save_policy
from outrider.workflows.rules.one_tree import read_rules

if TYPE_CHECKING:
    from outrider.engine.issues import Repository
    from outrider.sources.github.client import GitHub

__all__ = ["fetch_inherited", "recall_inherited"]

_OWNER_PREFIX = "OWNER/.github/"


def recall_inherited(git: Git, kinds: Sequence[Kind]) -> list[PolicyVerdict]:
    """What this clone's repository inherited when GitHub was last read."""
    remote = remote_of(git)
    if remote is None:
        return []
    keys = [_owner_key(remote.host, remote.name, kind) for kind in kinds]
    return _recall([*keys, _parent_key(remote.host, remote.name)])


def fetch_inherited(github: GitHub, repository: Repository, kinds: Sequence[Kind]) -> list[PolicyVerdict]:
    """What a repository inherits now. `kinds` are the kinds of document that it lacks."""
    verdicts = _fetch_from_owner(github, repository.name, kinds)
    from_parent = _fetch_from_parent(github, repository.parent) if repository.parent else PolicyVerdict()
    return [*verdicts, _remember(_parent_key(github.host.name, repository.name), from_parent)]


def _fetch_from_owner(github: GitHub, name: RepoName, kinds: Sequence[Kind]) -> list[PolicyVerdict]:
    from outrider.sources.github.rest import owner_tree
    from outrider.sources.policy_documents import PolicySearch

    found = dict.fromkeys(kinds, PolicyVerdict())
    try:
        if kinds and (tree := owner_tree(github, name)):
            search = PolicySearch(tree)
            documents = search.usual_documents()
            for kind in kinds:
                found[kind] = search.read({path: kind for path in documents if documents[path] is kind})
    except SourceError as error:
        found = dict.fromkeys(kinds, _unread("", error))
    host = github.host.name
    return [_remember(_owner_key(host, name, kind), found[kind].under(_OWNER_PREFIX)) for kind in kinds]


def _fetch_from_parent(github: GitHub, parent: RepoName) -> PolicyVerdict:
    from outrider.sources.github.tree import GitHubTree

    try:
        rules = read_rules(GitHubTree(github, parent))
    except SourceError as error:
        return _unread(f"{parent}/", error)
    inherited = _fetch_from_owner(github, parent, rules.inherits) if rules.policy.allowed else []
    # A parent that takes no pull requests is often the very reason for a fork.
    return replace(strictest([rules.policy, *inherited]), pull_requests=()).under(f"{parent}/")


def _remember(key: PolicyKey, verdict: PolicyVerdict) -> PolicyVerdict:
    """Store a fresh verdict. One that was not read in full erases nothing, and is joined with the stored one."""
    if verdict.skipped and verdict.allowed:
        return strictest([verdict, *_recall([key])])
    try:
        save_policy(key, verdict)
    except SourceError as error:
        if verdict != PolicyVerdict():
            return strictest([verdict, _unread(key.source, error)])
    return verdict


def _recall(keys: Sequence[PolicyKey]) -> list[PolicyVerdict]:
    try:
        return load_policies(keys)
    except SourceError as error:
        return [_unread(_OWNER_PREFIX, error)]


def _unread(path: str, error: SourceError) -> PolicyVerdict:
    return PolicyVerdict("unclear", skipped=(Unread(path, str(error)),))


def _owner_key(host: str, name: RepoName, kind: Kind) -> PolicyKey:
    return PolicyKey(host, name.partition("/")[0] + "/.github", kind.name.lower())


def _parent_key(host: str, name: RepoName) -> PolicyKey:
    return PolicyKey(host, name, "parent")
