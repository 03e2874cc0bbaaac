"""The commit that a change starts from: finding it, and reading it."""

import math
import os
import posixpath
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from outrider.errors import InputError
from outrider.sources.git import Git
from outrider.sources.trees import CommitTree

__all__ = ["BaseTree", "Branch", "Branches", "find_base", "merge_base"]

_TRUNKS = ("main", "master", "trunk", "develop")


class BaseTree(CommitTree):
    """A commit as the rules for patches see it."""

    def __init__(self, git: Git, commit: str) -> None:
        super().__init__(git, commit)
        self.commit = commit
        self._texts: dict[str, str | None] = {}

    def read(self, path: str) -> str | None:
        if path not in self._texts:
            self._texts[path] = super().read(path)
        return self._texts[path]

    def has_module(self, name: str) -> bool:
        return name in self._module_names

    def grep(self, pattern: str, extensions: str) -> str:
        globs = (f"*.{extension}" for extension in extensions.split())
        found = self._git.attempt("grep", "-h", "-o", "-I", "-E", "-e", pattern, self._commit, "--", *globs)
        return found.stdout.decode(errors="replace")

    @cached_property
    def _module_names(self) -> set[str]:
        paths = os.fsdecode(self._git.run("ls-tree", "-r", "-z", "--name-only", self._commit)).split("\0")
        return {part for path in paths for part in posixpath.splitext(path)[0].split("/")}


class Branch(NamedTuple):
    ref: str
    """In full, such as `refs/remotes/origin/main`."""
    commit: str
    is_current: bool = False
    points_to: str = ""
    """For a remote's `HEAD`, the ref of that remote's default branch."""

    @property
    def short_name(self) -> str:
        """Such as `origin/main`."""
        return self.ref.removeprefix("refs/remotes/").removeprefix("refs/heads/")

    @property
    def remote(self) -> str | None:
        return self.ref.split("/")[2] if self.ref.startswith("refs/remotes/") else None

    @property
    def name(self) -> str:
        """Without the remote."""
        return self.short_name.partition("/")[2] if self.remote else self.short_name


class Branches:
    """The branches of a clone, and which of them is the project's default branch."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._by_ref: dict[str, Branch] = {}
        layout = "--format=%(refname) %(objectname) %(symref) %(HEAD)"
        for line in os.fsdecode(git.run("for-each-ref", layout, "refs/heads", "refs/remotes")).split("\n")[:-1]:
            ref, commit, points_to, mark = line.split(" ", 3)
            self._by_ref[ref] = Branch(ref, commit, mark == "*", points_to)
        self._remote_branches = [branch for branch in self._by_ref.values() if branch.remote]
        self._current = next((branch for branch in self._by_ref.values() if branch.is_current), None)

    @property
    def default(self) -> Branch | None:
        """The default branch of `upstream`, of `origin` or of the clone. It may be a guess from its name."""
        return self._candidates[0] if self._candidates else None

    def knows_default(self) -> bool:
        """Whether `default` is the project's own, and cannot be the contributor's branch under a likely name."""
        if self.default is None:
            return False
        remote_branches = self._remote_branches
        if remote_branches and self.default.remote != "upstream" and self._setting("remote.upstream.url"):
            return False  # The project's remote was never fetched, and the other one is a fork.
        if any(branch.points_to == self.default.ref for branch in remote_branches):
            return True
        fetched = self._by_ref if self._git.bare else remote_branches
        return len(fetched) != 1 or not self._is_partial()

    @cached_property
    def base(self) -> Branch | None:
        """The branch that this clone's work is meant for. Among several likely ones, the one that it left last."""
        if target := self._by_ref.get(f"refs/remotes/origin/{os.environ.get('GITHUB_BASE_REF')}"):
            return target
        own_name = self._current.name if self._current else None
        if len(self._candidates) < 2 or self._candidates[0].name == own_name:
            return self.default
        others = [branch for branch in self._candidates if branch.name != own_name]
        return min(others, key=self._commits_since)

    @cached_property
    def _candidates(self) -> list[Branch]:
        """The one default branch if a remote names it, or else those with a usual name, the likeliest first."""
        remotes = list(dict.fromkeys(("upstream", "origin", *(branch.remote for branch in self._remote_branches))))
        heads = self._existing(f"refs/remotes/{remote}/HEAD" for remote in remotes)
        # git before 2.48 records HEAD only for the remote that was cloned, and a fork inherits its default branch.
        stated = self._existing(head.points_to or head.ref for head in heads)
        for remote in remotes:
            if found := self._candidates_of(remote, stated):
                return found
        if self._git.bare and self._current and self._current.name in _TRUNKS:
            return [self._current]
        return self._existing(f"refs/heads/{name}" for name in _TRUNKS)

    def _candidates_of(self, remote: str | None, stated: list[Branch]) -> list[Branch]:
        """`stated` are the branches that the remotes' `HEAD`s point to."""
        if own := [branch for branch in stated if branch.remote == remote]:
            return own
        if namesakes := self._existing(f"refs/remotes/{remote}/{branch.name}" for branch in stated):
            return namesakes[:1]
        return self._existing(f"refs/remotes/{remote}/{name}" for name in _TRUNKS)

    def _existing(self, refs: Iterable[str]) -> list[Branch]:
        return [self._by_ref[ref] for ref in refs if ref in self._by_ref]

    def _commits_since(self, branch: Branch) -> float:
        counted = self._git.attempt("rev-list", "--count", f"{branch.commit}..HEAD", "--")
        return math.inf if counted.returncode else int(counted.stdout)

    def _is_partial(self) -> bool:
        """Whether the clone was made with `--depth` or `--single-branch`."""
        if self._git.text("rev-parse", "--is-shallow-repository") == "true":
            return True
        refspec = self._setting("remote.origin.fetch")
        return bool(refspec) and "*" not in refspec

    def _setting(self, key: str) -> str:
        return self._git.attempt("config", "--get-all", key).stdout.decode(errors="replace")


def find_base(git: Git) -> str | None:
    """The ref that this clone's work is meant for."""
    base = Branches(git).base
    return base.ref if base else None


def merge_base(git: Git, base: str | None, *tips: str) -> str:
    """Where a commit, or the merge of several, leaves the base. Raises `InputError` if there is no telling."""
    ref = base or find_base(git) or _only_other_branch(git)
    found = git.attempt("merge-base", git.commit(base) if base else ref, *tips)
    if found.returncode:
        raise InputError(f"this branch shares no history with {ref}; deepen a shallow clone, or give another --base")
    return found.stdout.decode().strip()


def _only_other_branch(git: Git) -> str:
    """HEAD if this is the only branch there is. A clone that fetched one branch, as CI does, cannot know that."""
    refs = git.text("for-each-ref", "--format=%(HEAD)%(refname)", "refs/heads", "refs/remotes").split()
    others = [ref for ref in refs if ref.startswith("refs/heads/")]
    if len(others) == 1:
        return others[0]
    if others or len(refs) != 1 or not refs[0].startswith("*"):
        raise InputError(f"cannot tell which branch this work in {git.root} is meant for; fetch it, or give --base")
    return "HEAD"
