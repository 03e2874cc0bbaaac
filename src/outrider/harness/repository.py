"""The git repositories that outrider makes for itself. Nothing in the user's settings or attributes affects them."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Self

from outrider.engine.edits import Edits, FileContent, Files, apply_edits
from outrider.sources.blobs import BlobRef, list_tree, read_blobs
from outrider.sources.git import Git

__all__ = ["BRANCH", "CommitFiles", "PrivateRepository", "make_patch"]

BRANCH = "main"
_NAME, _EMAIL = "outrider", "outrider@example.invalid"
_UNCONFIGURED = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_DEFAULT_REF_FORMAT": "files"}
# The identity lets a command commit, although the user's own git settings are hidden from it.
_SETTINGS = f"[user]\n\tname = {_NAME}\n\temail = {_EMAIL}\n"
_SETTINGS += "[checkout]\n\tworkers = 0\n\tthresholdForParallelism = 5000\n[core]\n\tfsync = none\n"
# With these attributes, a file on disk is exactly its blob.
_ATTRIBUTES = "* -text -filter -ident -working-tree-encoding\n"


class PrivateRepository:
    """A git folder, with the work tree that its commands act on."""

    def __init__(self, folder: Path, work_tree: Path | None = None) -> None:
        self.folder = folder
        self._environment = _UNCONFIGURED | {"GIT_DIR": os.fspath(folder)}
        self._environment["GIT_WORK_TREE"] = os.fspath(work_tree or folder)
        self._git = Git(work_tree or folder)

    @classmethod
    def create(cls, folder: Path, work_tree: Path | None = None, object_format: str = "sha1") -> Self:
        """Make an empty repository. Its folder can be copied to become any work tree's `.git`."""
        (folder / "info").mkdir(parents=True)
        options = ["--quiet", "--template=", f"--initial-branch={BRANCH}", f"--object-format={object_format}"]
        Git(folder).run("init", "--bare", *options, env=_UNCONFIGURED)
        settings = (folder / "config").read_text().replace("bare = true", "bare = false")
        (folder / "config").write_text(settings + _SETTINGS)
        (folder / "info" / "attributes").write_text(_ATTRIBUTES)
        return cls(folder, work_tree)

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return self._git.run(*arguments, stdin=stdin, env=self._environment)

    def commit_files(self, branches: Mapping[str, Files]) -> None:
        """Give each branch one commit that holds these files, without a parent or a true date."""
        stream = []
        for branch, files in branches.items():
            stream.append(f"commit refs/heads/{branch}\ncommitter {_NAME} <{_EMAIL}> 946684800 +0000\n".encode())
            stream.append(b"data 9\nSnapshot\n")
            for path, (mode, data) in files.items():
                stream += [b"M %b inline %b\ndata %d\n" % (mode.encode(), _quoted(path), len(data)), data, b"\n"]
        # Without deltas or compression, the import takes a third of the time.
        settings = {"GIT_CONFIG_PARAMETERS": "'core.compression=0' 'fastimport.unpackLimit=0'"}
        self._git.run("fast-import", "--quiet", "--depth=0", stdin=b"".join(stream), env=self._environment | settings)


class CommitFiles(Mapping[str, FileContent]):
    """The files of a commit. Each is read when it is first asked for; `load` reads many at once."""

    def __init__(self, git: Git, commit: str) -> None:
        self._git = git
        self._commit = commit
        self._data: dict[str, bytes] = {}

    @cached_property
    def _blobs(self) -> dict[str, BlobRef]:
        return list_tree(self._git, self._commit).files

    def load(self, paths: Iterable[str]) -> None:
        wanted = {self._blobs[path].id for path in paths if path in self._blobs}
        self._data.update(read_blobs(self._git, sorted(wanted - self._data.keys())))

    def __getitem__(self, path: str) -> FileContent:
        blob = self._blobs[path]
        self.load([path])
        return FileContent(blob.mode, self._data[blob.id])

    def __contains__(self, path: object) -> bool:
        return path in self._blobs

    def __iter__(self) -> Iterator[str]:
        return iter(self._blobs)

    def __len__(self) -> int:
        return len(self._blobs)


def make_patch(scratch: Path, base: Files, edits: Edits) -> str:
    """Return the edits as a unified diff. `scratch` is an empty folder to work in."""
    if not edits:
        return ""
    before = {path: base[path] for path in edits if path in base}
    repository = PrivateRepository.create(scratch / "git")
    repository.commit_files({"before": before, "after": apply_edits({}, edits)})
    return repository.run("diff-tree", "-p", "-M", "before", "after", "--").decode(errors="replace")


def _quoted(path: str) -> bytes:
    escaped = os.fsencode(path).replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
    return b'"%b"' % escaped
