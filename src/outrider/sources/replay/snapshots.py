"""Snapshots on disk. They are built from the bytes of files alone, so they hold nothing else of a repository."""

import os
import re
import stat
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

from outrider.engine.replay.files import EXECUTABLE, REGULAR, SYMLINK, Edits, File, Files, apply_edits
from outrider.engine.replay.packs import Pack
from outrider.sources.files import decode
from outrider.sources.folders import IgnoreRules, is_ignored, parse_ignore_rules
from outrider.sources.git import Git, detached_environment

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

_BY_PRODUCTS = re.compile(r"__pycache__|node_modules|\.(?:git|venv|tox|\w+_cache|hypothesis|aider.*|ds_store)", re.I)
# Our own settings lead to the stored tasks, and those of direnv and CI name the repository and its commits.
_REVEALING = re.compile(
    r"(?:OUTRIDER|DIRENV)_.*|OLDPWD|_|GIT_(?!EXEC_PATH|SSL).*|(?:GITHUB|CI|CIRCLE|BUILDKITE)_(?!.*TOKEN).*"
)
_PATH = re.compile(r"/[^\s:;,'\"]{1,4096}")  # it may follow a flag such as -I, and lead through a symlink
_parse_rules = lru_cache(maxsize=256)(parse_ignore_rules)


class EditsTooLargeError(Exception):
    """The agent wrote more than `MAX_EDIT_BYTES`."""


def write_files(folder: Path, files: Edits) -> None:
    """Write or delete each path. Folders come first and symlinks last, so that nothing is written through a link."""
    root = os.fspath(folder)
    for path in (path for path, file in files.items() if file is None):
        os.unlink(f"{root}/{path}")
        with suppress(OSError):  # only while they are empty
            os.removedirs(os.path.dirname(f"{root}/{path}"))
    for parent in {path.rpartition("/")[0] for path, file in files.items() if file}:
        os.makedirs(f"{root}/{parent}", exist_ok=True)
    for path, (mode, data) in sorted(((p, f) for p, f in files.items() if f), key=lambda item: item[1].mode == SYMLINK):
        with suppress(IsADirectoryError, FileExistsError):  # a folder has the name, and the folder wins
            if mode == SYMLINK:
                os.symlink(data, os.fsencode(f"{root}/{path}"))
                continue
            descriptor = os.open(
                f"{root}/{path}", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o777 if mode == EXECUTABLE else 0o666
            )
            try:
                while data:
                    data = data[os.write(descriptor, data) :]
            finally:
                os.close(descriptor)


def seal(folder: Path, files: Files) -> None:
    """Make a repository whose one commit holds these files."""
    pack = Pack()
    pack.commit(files)
    write_files(folder, {**files, **pack.git_folder()})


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
    pack = Pack()
    before = pack.commit({path: base[path] for path in edits if path in base})
    after = pack.commit(apply_edits({}, edits))
    write_files(folder, pack.git_folder())
    unconfigured = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    return Git(folder).run("diff-tree", "-p", "-M", before, after, env=unconfigured).decode(errors="replace")


def sealed_environment(secrets: Sequence[str]) -> dict[str, str]:
    """This process's environment without the variables, or the entries of a search path, that hold a secret."""
    named = re.compile(rf"(?<![\w.-])(?:{'|'.join(map(re.escape, secrets))})(?![\w.-])")

    def tells(text: str) -> bool:
        return bool(named.search(text)) or any(map(named.match, map(os.path.realpath, _PATH.findall(text))))

    environment = {}
    for name, value in detached_environment().items():
        if name.endswith("PATH"):
            value = os.pathsep.join(entry for entry in value.split(os.pathsep) if not tells(entry))
        if not (_REVEALING.fullmatch(name) or tells(value)):
            environment[name] = value
    return environment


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
        if prefix and prefix not in known and any(entry.name == "pyvenv.cfg" for entry in entries):
            continue
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            path = prefix + entry.name + "/" * is_folder
            if path not in known and (
                _BY_PRODUCTS.fullmatch(entry.name) or is_ignored(path, _ignore_rules(base, path))
            ):
                continue
            if is_folder:
                pending.append((path, entry.path))
            elif entry.is_symlink() or entry.is_file():
                yield path, entry


def _ignore_rules(base: Files, path: str) -> IgnoreRules:
    folders = accumulate(["", *path.removesuffix("/").split("/")[:-1]], lambda above, name: f"{above}{name}/")
    files = ((folder, base.get(f"{folder}.gitignore")) for folder in folders)
    return [(folder, _parse_rules(decode(file.data))) for folder, file in files if file][::-1]
