"""One answer from the several copies of its rules that a repository has.

Consent comes from the default branch alone, so that a patch cannot opt itself in. A restriction counts wherever it is,
so that neither a patch nor an old branch can lift a ban.
"""

from __future__ import annotations

from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import astuple, replace

from outrider.engine.config import GoalSpec
from outrider.engine.config.goal_spec import Execution
from outrider.engine.policy.verdict import PolicyVerdict, strictest
from outrider.sources.bases import Branches
from outrider.sources.files import StrPath
from outrider.sources.git import Git
from outrider.sources.trees import GUIDE_FOLDERS, CommitTree, FolderTree, SparseTree, Tree
from outrider.workflows.rules.inherited import fetch_inherited, recall_inherited
from outrider.workflows.rules.one_tree import RepoRules, read_rules, recall_rules
from outrider.workflows.settings import Loaded

if TYPE_CHECKING:
    from outrider.engine.issues import Repository
    from outrider.sources.github.client import GitHub

__all__ = ["clone_rules", "folder_rules", "github_rules", "tightened"]


def folder_rules(folder: StrPath) -> RepoRules:
    """The rules of the project in a folder, which need not be a clone. Nothing is fetched.

    A folder with a guide or a goal spec of its own is a project in itself: the paths and labels of the goal spec are
    then its own, and the repository around it still binds it. Raises `SourceError` if a settings file is unreadable.
    """
    git = Git.find(folder)
    own = FolderTree(folder)
    if git is None:
        return _recall_folder(own, own.root)
    rules = clone_rules(git, folder)
    if git.bare or own.root == git.root or not own.is_project():
        return rules
    goal = _recall_folder(own, own.root).goal
    spec = replace(_with_stops(goal.spec, rules.goal.spec), execution=rules.goal.spec.execution)
    return replace(rules, goal=replace(goal, spec=spec))


def clone_rules(git: Git, folder: StrPath | None = None, *, base: str | None = None) -> RepoRules:
    """The rules of a clone, with the goal spec's paths relative to its root. Nothing is fetched.

    The documents of `folder`, a folder in the clone, count too, and so do those of `base`, the id of the commit that a
    patch starts from. Raises `SourceError` if a settings file is unreadable.
    """
    branches = Branches(git)
    default = branches.default if branches.knows_default() else None
    rules = _committed_rules(git, _commits_to_read(git, branches, base), with_head=default is None)
    rules = _with_checkout(rules, git)
    if default:
        rules = replace(rules, default_branch=default.short_name, commit=default.commit)
    else:
        rules = replace(rules, goal=replace(rules.goal, spec=replace(rules.goal.spec, execution=Execution())))
    rules = replace(rules, policy=strictest([rules.policy, *recall_inherited(git, rules.inherits)]))
    return _with_subfolder(rules, git, Path(folder).resolve()) if folder and not git.bare else rules


def github_rules(
    github: GitHub, repository: Repository, *, clone: StrPath | None = None, tree: Tree | None = None
) -> RepoRules:
    """The rules of a repository on GitHub, with the AI policy that it inherits from its owner or its fork parent.

    The restrictions of `clone`, a folder with a copy of it, count too. Give `tree` to share its listings with other
    readers. Raises `SourceError` if a settings file is unreadable.
    """
    from outrider.sources.github.tree import GitHubTree

    rules = read_rules(tree or GitHubTree(github, repository.name))
    if rules.policy.allowed:
        rules = replace(rules, policy=strictest([rules.policy, *fetch_inherited(github, repository, rules.inherits)]))
    if clone is not None:
        rules = tightened(rules, folder_rules(clone))
    return replace(rules, default_branch=repository.default_branch or None)


def _commits_to_read(git: Git, branches: Branches, base: str | None) -> dict[str, str]:
    """Each commit with its name, the default branch first."""
    commits: dict[str, str] = {}
    for branch in (branches.default, branches.base):
        if branch:
            commits.setdefault(branch.commit, branch.short_name)
    if base:
        commits.setdefault(base, base[:12])
    if git.bare and (head := git.find_commit("HEAD")):
        commits.setdefault(head, "HEAD")
    return commits


def _committed_rules(git: Git, commits: dict[str, str], *, with_head: bool) -> RepoRules:
    """The rules of the first commit, with the restrictions of the others."""
    copies = [_recall_commit(git, commit, name) for commit, name in commits.items()]
    head = git.find_commit("HEAD") if with_head else None
    if head and head not in commits:
        tip = _recall_commit(git, head, "HEAD")
        # The tip may be the patch itself, so its manifest counts only if there is no other commit to ask.
        copies.append(replace(tip, manifest=RepoRules().manifest) if commits else tip)
    return reduce(tightened, copies) if copies else RepoRules()


def _recall_commit(git: Git, commit: str, name: str) -> RepoRules:
    rules = recall_rules(CommitTree(git, commit), commit)
    return replace(rules, policy=rules.policy.with_quotes(lambda quote: replace(quote, ref=name)))


def _recall_folder(tree: Tree, root: Path) -> RepoRules:
    return recall_rules(tree, str(root), can_change=True)


def _with_checkout(rules: RepoRules, git: Git) -> RepoRules:
    """Add the restrictions of the work tree."""
    if git.bare:
        return rules
    tree: Tree = FolderTree(git.root)
    is_sparse = git.attempt("config", "--type=bool", "core.sparseCheckout").stdout.strip() == b"true"
    if is_sparse and (head := git.find_commit("HEAD")):
        tree = SparseTree(tree, CommitTree(git, head))
    checkout = _recall_folder(tree, git.root)
    joined = tightened(rules, replace(checkout, manifest=RepoRules().manifest))
    # The work tree comes first, so that a sentence is quoted at the line where the user can open it.
    return replace(joined, policy=strictest([checkout.policy, rules.policy]))


def _with_subfolder(rules: RepoRules, git: Git, folder: Path) -> RepoRules:
    """Add the stops of a folder inside the clone. Paths are then shown as seen from that folder."""
    if folder == git.root or not folder.is_relative_to(git.root):
        return rules
    own = _recall_folder(FolderTree(folder), folder)
    above = rules.policy.under("../" * len(folder.relative_to(git.root).parts))
    # The guides in `docs/` and its like are the repository's own, and have been read.
    is_read = folder.parent == git.root and folder.name in GUIDE_FOLDERS
    policy = strictest([PolicyVerdict() if is_read else own.policy, above])
    spec = _with_stops(rules.goal.spec, own.goal.spec)
    path = rules.goal.path if spec == rules.goal.spec else own.goal.path
    return replace(rules, policy=policy, goal=replace(rules.goal, spec=spec, path=path))


def tightened(rules: RepoRules, other: RepoRules) -> RepoRules:
    """`rules` with the restrictions of another copy, and none of its consent."""
    own, theirs = rules.goal, other.goal
    spec = _with_limits(own.spec, theirs.spec) if own.path else replace(theirs.spec, execution=Execution())
    path = own.path if own.path and spec == own.spec else theirs.path or own.path
    if theirs.path:  # Preferences permit nothing, so the later copy's are taken.
        spec = replace(spec, wanted_paths=theirs.spec.wanted_paths, preferred_labels=theirs.spec.preferred_labels)
    return replace(
        rules,
        policy=strictest([rules.policy, other.policy]),
        goal=Loaded(spec, path, _union(own.warnings, theirs.warnings), _union(own.faults, theirs.faults)),
        manifest=rules.manifest if rules.manifest.path else other.manifest,
        inherits=tuple(sorted({*rules.inherits, *other.inherits})),
    )


def _with_limits(goal: GoalSpec, other: GoalSpec) -> GoalSpec:
    return replace(
        _with_stops(goal, other),
        blocked_paths=_union(goal.blocked_paths, other.blocked_paths),
        blocked_labels=_union(goal.blocked_labels, other.blocked_labels),
        self_plagiarism=min(goal.self_plagiarism, other.self_plagiarism, key=astuple),
    )


def _with_stops(goal: GoalSpec, other: GoalSpec) -> GoalSpec:
    """`goal` with the opt-out, the pause and the refusal of agents' issues that `other` states."""
    if not other.miner_enabled:
        goal = replace(goal, miner_enabled=False)
    if other.kill_switch.paused:
        goal = replace(goal, kill_switch=other.kill_switch)
    if other.issue_discovery_policy == "discouraged":
        goal = replace(goal, issue_discovery_policy="discouraged")
    return goal


def _union(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(first + second))
