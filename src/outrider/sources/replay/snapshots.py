"""Snapshots on disk. They are built from the bytes of files alone, so they hold nothing else of a repository."""

import os
import re
import stat
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from outrider.engine.replay.files import EXECUTABLE, REGULAR, SYMLINK, Edits, File, Files
from outrider.sources.git import Git, detached_environment

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

__all__ = [
    "MAX_EDIT_BYTES",
    "EditsTooLargeError",
    "make_patch",
    "read_edits",
    "seal",
    "sealed_environment",
    "write_files",
]

MAX_EDIT_BYTES = 64 * 2**20

_GIT_FOLDER = {
    "HEAD": "ref: refs/heads/main\n",
    "config": "[user]\n\tname = Replay\n\temail = replay@example.invalid\n",
    "info/attributes": "* -text -filter -ident -working-tree-encoding\n",  # files are exactly their blobs
}
_WITHOUT_USER_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_IMPORT_SETTINGS = ("pack.compression=0", "fastimport.unpackLimit=0", "core.fsync=none", "core.logAllRefUpdates=false")
_BY_PRODUCTS = re.compile(r"__pycache__|node_modules|\.venv|\.tox|\.\w+_cache|\.hypothesis|\.aider.*|\.DS_Store")
# Our own settings lead to the stored tasks, and those of CI name the repository and its commits.
_REVEALING = re.compile(r"OUTRIDER_.*|OLDPWD|_|GIT_(?!EXEC_PATH|SSL).*|(?:GITHUB|CI|CIRCLE|BUILDKITE)_(?!TOKEN\Z).*")


class EditsTooLargeError(Exception):
    """The agent wrote more than `MAX_EDIT_BYTES`."""


def write_files(folder: Path, files: Edits) -> None:
    """Write or delete each path. Folders come first and symlinks last, so that nothing is written through a link."""
    root = os.fspath(folder)
    for path in (path for path, file in files.items() if file is None):
        os.unlink(f"{root}/{path}")
    for parent in {path.rpartition("/")[0] for path, file in files.items() if file}:
        os.makedirs(f"{root}/{parent}", exist_ok=True)
    for path, (mode, data) in sorted(((p, f) for p, f in files.items() if f), key=lambda item: item[1].mode == SYMLINK):
        with suppress(IsADirectoryError, FileExistsError):  # a folder has the name, and the folder wins
            if mode == SYMLINK:
                os.symlink(data, os.fsencode(f"{root}/{path}"))
                continue
            descriptor = os.open(f"{root}/{path}", os.O_WRONLY | os.O_CREAT, 0o777 if mode == EXECUTABLE else 0o666)
            with open(descriptor, "wb") as stream:
                stream.write(data)


def seal(folder: Path, files: Files) -> None:
    """Make a repository whose one commit holds these files."""
    write_files(folder, files)
    _import(folder, files).run("read-tree", "HEAD", env=_WITHOUT_USER_SETTINGS)


def read_edits(folder: Path, base: Files, wanted: Collection[str]) -> dict[str, File | None]:
    """How a folder differs from `base`. Its .git is not consulted: the agent may have done anything to that.

    New files that `base` ignores are left out, unless they are `wanted`.
    """
    edits: dict[str, File | None] = dict.fromkeys(base)
    room = MAX_EDIT_BYTES
    for path, entry in _walk(folder, base, wanted):
        facts, old = entry.stat(follow_symlinks=False), base.get(path)
        if facts.st_size > room + (len(old.data) if old else 0):
            raise EditsTooLargeError
        if entry.is_symlink():
            file = File(SYMLINK, os.fsencode(os.readlink(entry)))
        elif facts.st_mode & stat.S_IRUSR:
            with open(entry, "rb", buffering=0) as stream:
                file = File(EXECUTABLE if facts.st_mode & stat.S_IXUSR else REGULAR, stream.read())
        else:
            continue
        if file == old:
            del edits[path]
        else:
            edits[path] = file
            room -= len(file.data)
    return edits


def make_patch(folder: Path, base: Files, edits: Edits) -> str:
    """The edits as a unified diff. `folder` is an empty one to work in."""
    if not edits:
        return ""
    before = {path: base[path] for path in edits if path in base}
    git = _import(folder, before, {path: file for path, file in edits.items() if file})
    return git.run("diff-tree", "-p", "-M", "HEAD~", "HEAD", env=_WITHOUT_USER_SETTINGS).decode(errors="replace")


def sealed_environment(secrets: Sequence[str]) -> dict[str, str]:
    """This process's environment without the variables, or the entries of a search path, that hold a secret."""
    tells = re.compile(rf"(?:{'|'.join(map(re.escape, secrets))})(?![\w.-])")
    environment = {}
    for name, value in detached_environment().items():
        if name.endswith("PATH"):
            value = os.pathsep.join(entry for entry in value.split(os.pathsep) if not tells.search(entry))
        if not (_REVEALING.fullmatch(name) or tells.search(value)):
            environment[name] = value
    return environment


def _import(folder: Path, *commits: Files) -> Git:
    write_files(folder / ".git", {name: File(REGULAR, text.encode()) for name, text in _GIT_FOLDER.items()})
    for name in ("objects", "refs"):
        (folder / ".git" / name).mkdir()
    stream = []
    for files in commits:
        stream.append(b"commit refs/heads/main\ncommitter Replay <replay@example.invalid> 946684800 +0000\n")
        stream.append(b"data 9\nSnapshot\n\ndeleteall\n")
        for path, (mode, data) in files.items():
            quoted = re.sub(rb'["\\\n]', lambda found: b"\\%03o" % found[0][0], os.fsencode(path))
            stream += [b'M %b inline "%b"\ndata %d\n' % (mode.encode(), quoted, len(data)), data, b"\n"]
    git, settings = Git(folder), {"GIT_CONFIG_PARAMETERS": " ".join(f"'{setting}'" for setting in _IMPORT_SETTINGS)}
    git.run("fast-import", "--quiet", "--depth=0", stdin=b"".join(stream), env=_WITHOUT_USER_SETTINGS | settings)
    return git


def _walk(folder: Path, base: Files, wanted: Collection[str]) -> Iterator[tuple[str, os.DirEntry[str]]]:
    known = {*base, *wanted}
    for path in list(known):
        while (path := path.rpartition("/")[0]) and f"{path}/" not in known:
            known.add(f"{path}/")
    pending = [("", os.fspath(folder))] if folder.is_dir() and not folder.is_symlink() else []
    while pending:
        prefix, location = pending.pop()
        try:
            entries = list(os.scandir(location))
        except OSError:  # the agent locked it, or nested it too deeply: its files count as deleted
            continue
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            path = prefix + entry.name + "/" * is_folder
            if path not in known and _is_ignored(path, entry.name, base):
                continue
            if is_folder:
                pending.append((path, entry.path))
            elif entry.is_symlink() or entry.is_file():
                yield path, entry


def _is_ignored(path: str, name: str, base: Files) -> bool:
    if name.lower() == ".git" or _BY_PRODUCTS.fullmatch(name):
        return True
    folder = path.removesuffix("/")
    while folder:
        folder = folder.rpartition("/")[0]
        prefix = f"{folder}/".lstrip("/")
        rules = base.get(f"{prefix}.gitignore")
        if rules and (verdict := _ignore_rules(rules.data).check_file(path.removeprefix(prefix)).include) is not None:
            return verdict
    return False


@lru_cache(maxsize=256)
def _ignore_rules(data: bytes) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    rules = GitIgnoreSpec.from_lines([])
    for line in os.fsdecode(data).splitlines():
        with suppress(ValueError, re.error):  # git passes over a malformed pattern too
            rules += GitIgnoreSpec.from_lines([line])
    return rules
