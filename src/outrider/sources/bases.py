"""The commit that a change starts from: finding it, and reading it."""

import os
import posixpath
from functools import cached_property

from outrider.errors import InputError
from outrider.sources.git import Git
from outrider.sources.trees import CommitTree

__all__ = ["BaseTree", "find_base", "merge_base"]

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


def find_base(git: Git) -> str | None:
    """The ref that this clone's work is meant for: the default branch of `upstream`, of `origin`, or of the clone."""
    refs = git.text("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").split()
    remotes = dict.fromkeys(("upstream", "origin", *(ref.split("/")[2] for ref in refs if "/remotes/" in ref)))
    target = [f"refs/remotes/origin/{name}"] if (name := os.environ.get("GITHUB_BASE_REF")) else []
    defaults = [f"refs/remotes/{remote}/{branch}" for remote in remotes for branch in ("HEAD", *_TRUNKS)]
    wanted = (*target, *defaults, *(f"refs/heads/{branch}" for branch in _TRUNKS))
    return next((ref for ref in wanted if ref in refs), None)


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
