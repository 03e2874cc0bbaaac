"""A copy of a repository in which commands may run. The user's own work tree, index and refs are only read.

A workspace is a folder with two parts. `repo` is the copy, with a `.git` for its commands to use and spoil. `control`
is a second git folder, which confined commands cannot write. It is the only one that outrider itself consults.
"""

import json
import os
import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Self

from outrider.engine.edits import Edits, FileContent, Files
from outrider.errors import SourceError
from outrider.harness.repository import BRANCH, CommitFiles, PrivateRepository
from outrider.harness.supervisor import remove_folder
from outrider.harness.worktree import find_leftovers, find_new_files, read_file, remove_path, stat_file, write_files
from outrider.sources.blobs import alternate_folders, list_tree
from outrider.sources.git import Git, split_fields

__all__ = ["MAX_EDIT_BYTES", "EditsTooLargeError", "Workspace"]

MAX_EDIT_BYTES = 64 * 2**20
_MAX_WAIT_SECONDS = 3
_MANIFEST = "workspace.json"


class EditsTooLargeError(SourceError):
    """A command changed more than `MAX_EDIT_BYTES`."""

    def __init__(self, message: str = f"the changes exceed {MAX_EDIT_BYTES:,} bytes") -> None:
        super().__init__(message)


class Workspace:
    """`Workspace(folder)` opens one that was made earlier, even by another process."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.path = self.folder / "repo"
        """Where commands run."""
        self._control = PrivateRepository(self.folder / "control", self.path)
        self._written_at: dict[str, float] = {}
        try:
            manifest = json.loads((self.folder / _MANIFEST).read_bytes())
        except (OSError, ValueError) as error:
            raise SourceError(f"{folder} holds no complete workspace") from error
        self.borrowed = tuple(map(Path, manifest["borrowed"]))
        """The user's folders of git objects, if the history is kept. Git in the workspace needs to read them."""
        self.submodules: dict[str, bool] = manifest["submodules"]
        """For each submodule, whether the user's checkout had its commit. If not, its folder is empty."""

    @classmethod
    def from_commit(cls, folder: Path, source: Git, commit: str) -> Self:
        """Check a commit out in `folder`, with its history, tags and submodules, and with no remote."""
        control = _start(folder, source.text("rev-parse", "--show-object-format"))
        _finish(control, *_check_out_with_history(control, source, commit))
        return cls(folder)

    @classmethod
    def from_files(cls, folder: Path, files: Files) -> Self:
        """Make a sealed workspace in `folder`. Its one commit holds these files and nothing else of a repository."""
        control = _start(folder, "sha1")
        control.commit_files({BRANCH: files})
        _check_out(control, f"refs/heads/{BRANCH}")
        _finish(control, [], {})
        return cls(folder)

    def switch(self, source: Git, commit: str) -> None:
        """Become a fresh copy of a commit. Only files that differ are written, and ignored files stay.

        Raises `SourceError` if the source has lost the old base. The workspace must then be removed and made anew.
        """
        self.reset()
        (self.folder / _MANIFEST).unlink()
        for path in (".git", *self.submodules):
            remove_path(self.path, path)
        self._control.run("update-index", "-q", "--ignore-submodules", "--refresh")
        # Git gives the files that it writes the present time, which must be a later second than any they have had.
        time.sleep(self._seconds_until_unused(source, commit))
        borrowed, self.submodules = _check_out_with_history(self._control, source, commit)
        self.borrowed = tuple(map(Path, borrowed))
        del self.base
        _finish(self._control, borrowed, self.submodules)

    @cached_property
    def base(self) -> CommitFiles:
        """The files as they were checked out."""
        return CommitFiles(Git(self._control.folder, bare=True), f"refs/heads/{BRANCH}")

    def read(self, path: str) -> FileContent | None:
        """Return a file as it is on disk."""
        return read_file(self.path, path)

    def write(self, edits: Edits) -> None:
        """Lay edits over the files on disk."""
        for path in edits:
            if facts := stat_file(self.path, path):
                self._written_at[path] = facts.st_mtime
        write_files(self.path, edits)
        # Python's bytecode cache and some build tools overlook a second change within the same second.
        now = time.time()
        for path in edits:
            next_second = int(self._written_at.get(path, 0)) + 1
            if next_second > now and stat_file(self.path, path):
                os.utime(self.path / path, (next_second, next_second), follow_symlinks=False)

    @contextmanager
    def edited(self, edits: Edits) -> Iterator[None]:
        """Lay edits over the files on disk, and afterwards put back what those paths held. Blocks may be nested."""
        before = {path: self.read(path) for path in edits}
        try:
            self.write(edits)
            yield
        finally:
            self.write(before)

    def changes(self, wanted: Collection[str] = ()) -> dict[str, FileContent | None]:
        """Return how the files differ from `base`, whatever became of `.git`. Raises `EditsTooLargeError`.

        Submodules are left out. So are tools' by-products and new files that `base` ignores, unless they are `wanted`.
        """
        touched = self._touched_paths()
        self.base.load([*touched, *(path for path in self.base if path.endswith(".gitignore"))])
        edits = {}
        room = MAX_EDIT_BYTES
        for path in sorted([*touched, *find_new_files(self.path, self.base, wanted, self.submodules)]):
            old = self.base.get(path)
            facts = stat_file(self.path, path)
            if facts and facts.st_size > room + (len(old.data) if old else 0):
                raise EditsTooLargeError
            new = self.read(path)
            if new != old:
                edits[path] = new
                room -= len(new.data) if new else 0
        return edits

    def reset(self, edits: Edits | None = None) -> None:
        """Make the files equal to `base` with these edits. Ignored files, such as installed packages, stay."""
        paths = [*self._touched_paths(), *find_new_files(self.path, self.base, (), self.submodules)]
        self.base.load(paths)
        target = {path: self.base.get(path) for path in paths} | dict(edits or {})
        self.write({path: file for path, file in target.items() if file is None or file != self.read(path)})

    def restore(self, edits: Edits, kept: Collection[str]) -> None:
        """Do as `reset` does, but remove ignored files too, except for the `kept` paths and the caches of tools."""
        touched = self._touched_paths()
        self.base.load(touched)
        target = {path: self.base.get(path) for path in touched} | dict(edits)
        self.write({path: file for path, file in target.items() if file != self.read(path)})
        for path in self.leftovers(edits, kept):
            remove_path(self.path, path)

    def leftovers(self, edits: Edits, kept: Collection[str]) -> list[str]:
        """Return the outermost paths on disk that `base` with these edits lacks, and that `restore` would remove."""
        files = {*self.base, *edits}.difference(path for path, file in edits.items() if file is None)
        return list(find_leftovers(self.path, files, {*kept, *self.submodules}))

    def remove(self) -> None:
        remove_folder(os.fspath(self.folder))

    def _seconds_until_unused(self, source: Git, commit: str) -> float:
        old = self._control.run("rev-parse", f"refs/heads/{BRANCH}").decode().strip()
        differing = split_fields(source.run("diff-tree", "-z", "-r", "--name-only", old, source.commit(commit)))
        times = [facts.st_mtime for path in differing if (facts := stat_file(self.path, path))]
        return min(max(int(max(times, default=0)) + 1.01 - time.time(), 0), _MAX_WAIT_SECONDS)

    def _touched_paths(self) -> list[str]:
        """Return the paths of `base` that may have changed, judged by their times and sizes."""
        if self.path.is_symlink() or not os.access(self.path, os.X_OK) or not self.path.is_dir():
            return list(self.base)
        return split_fields(self._control.run("diff-files", "-z", "--name-only", "--ignore-submodules=all"))


def _start(folder: Path, object_format: str) -> PrivateRepository:
    folder = folder.resolve()
    (folder / "repo").mkdir(parents=True)
    return PrivateRepository.create(folder / "control", folder / "repo", object_format)


def _finish(control: PrivateRepository, borrowed: list[str], submodules: dict[str, bool]) -> None:
    folder = control.folder.parent
    shutil.copytree(control.folder, folder / "repo" / ".git")
    # This comes last, so that a workspace that was interrupted cannot be opened.
    (folder / _MANIFEST).write_text(json.dumps({"borrowed": borrowed, "submodules": submodules}))


def _check_out_with_history(control: PrivateRepository, source: Git, commit: str) -> tuple[list[str], dict[str, bool]]:
    """Return the borrowed folders and the submodules."""
    commit = source.commit(commit)
    borrowed = _borrow_objects(control, source)
    tags = source.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
    (control.folder / "packed-refs").write_bytes(f"{commit} refs/heads/{BRANCH}\n".encode() + tags)
    _check_out(control, commit)
    work_tree = control.folder.with_name("repo")
    return borrowed, _check_out_submodules(source, commit, work_tree, control.folder / "submodule")


def _borrow_objects(repository: PrivateRepository, source: Git) -> list[str]:
    """Let a repository read the source's objects in place. Hard links would let a command overwrite them."""
    common = source.common_folder
    (repository.folder / "objects" / "info" / "alternates").write_bytes(os.fsencode(common / "objects") + b"\n")
    (repository.folder / "shallow").unlink(missing_ok=True)
    if (common / "shallow").exists():
        shutil.copyfile(common / "shallow", repository.folder / "shallow")
    return [os.fspath(common / "objects"), *alternate_folders(source)]


def _check_out(repository: PrivateRepository, commit: str) -> None:
    try:
        repository.run("read-tree", "--reset", "-u", commit)
    except SourceError as error:
        first_line = str(error).partition("\n")[0]
        raise SourceError(f"{first_line}; if this is a partial clone, fetch its files in full") from error


def _check_out_submodules(source: Git, commit: str, work_tree: Path, scratch: Path) -> dict[str, bool]:
    """Fill the folder of each submodule from the user's copy of it, and return which could be filled."""
    if not (work_tree / ".gitmodules").exists():
        return {}
    filled = {}
    for path, pinned in list_tree(source, commit).submodules.items():
        submodule = Git(source.root / path)
        filled[path] = (submodule.root / ".git").exists() and submodule.find_commit(pinned) is not None
        if not filled[path]:
            continue
        repository = PrivateRepository.create(scratch, work_tree / path, "sha1" if len(pinned) == 40 else "sha256")
        _borrow_objects(repository, submodule)
        _check_out(repository, pinned)
        remove_folder(os.fspath(scratch))
        for inner, is_filled in _check_out_submodules(submodule, pinned, work_tree / path, scratch).items():
            filled[f"{path}/{inner}"] = is_filled
    return filled
