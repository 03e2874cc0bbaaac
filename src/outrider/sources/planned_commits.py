"""Making beforehand the commits that a command line is about to make, so that they can be judged.

They are built on a copy of the index, and no branch points to them. Git prunes such objects by itself.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from outrider.engine.governor.submission import PlannedAdd, PlannedCommit
from outrider.errors import SourceError
from outrider.sources.git import Git
from outrider.sources.scratch_index import scratch_index
from outrider.sources.work_trees import scratch_commit

__all__ = ["rehearse_commits"]


def rehearse_commits(git: Git, commits: Sequence[PlannedCommit]) -> str:
    """Return the id of a commit like the one that HEAD will then be. Raises `SourceError` if git refuses a step."""
    tip = git.commit("HEAD")
    index = git.root / os.fsdecode(git.run("rev-parse", "--git-path", "index")).removesuffix("\n")
    with scratch_index(git, index if index.exists() else None) as view:
        for commit in commits:
            for add in commit.adds:
                _stage(view, add)
            tip = _commit(view, commit, tip)
    return tip


def _stage(git: Git, add: PlannedAdd) -> None:
    if Path(add.folder) != git.root and Git.open(add.folder).root != git.root:
        raise SourceError(f"the line also commits in {add.folder}, which is another repository")
    options = ["--update" if add.only_tracked else "--all"]
    if add.force:
        options.append("--force")
    Git(add.folder, variables=git.variables).run("add", *options, "--", *add.pathspecs)


def _commit(git: Git, commit: PlannedCommit, tip: str) -> str:
    parents, message = [tip], commit.message
    if commit.amends:
        old_parents, _, old_message = git.text("log", "-1", "--no-notes", "--format=%P%x00%B", tip).partition("\0")
        parents, message = old_parents.split(), message or old_message
    elif merging := git.find_commit("MERGE_HEAD"):
        parents.append(merging)
    return scratch_commit(git, git.text("write-tree"), parents, message)
