"""Reading and writing the files of a folder in which an untrusted command has run. No symlink is ever followed."""

import os
import stat
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from outrider.engine.edits import EXECUTABLE, REGULAR, SYMLINK, Edits, FileContent, Files, is_safe_path
from outrider.engine.toolchain.by_products import is_build_cache, is_by_product
from outrider.errors import InputError
from outrider.harness.supervisor import remove_folder
from outrider.sources.files import decode
from outrider.sources.folders import IgnoreRules, is_ignored, parse_ignore_rules

__all__ = ["find_leftovers", "find_new_files", "read_file", "remove_path", "stat_file", "write_files"]


def stat_file(root: Path, path: str) -> os.stat_result | None:
    """Return the facts of a regular file or a symlink, or None if the path holds neither."""
    if not _has_real_parents(root, path):
        return None
    try:
        facts = os.lstat(root / path)
    except OSError:
        return None
    return facts if stat.S_ISREG(facts.st_mode) or stat.S_ISLNK(facts.st_mode) else None


def read_file(root: Path, path: str) -> FileContent | None:
    """Return a regular file or a symlink, or None if the path holds neither or its owner may not read it."""
    facts = stat_file(root, path)
    if facts is None:
        return None
    if stat.S_ISLNK(facts.st_mode):
        return FileContent(SYMLINK, os.fsencode(os.readlink(root / path)))
    if not facts.st_mode & stat.S_IRUSR:
        return None
    mode = EXECUTABLE if facts.st_mode & stat.S_IXUSR else REGULAR
    return FileContent(mode, (root / path).read_bytes())


def write_files(root: Path, edits: Edits) -> None:
    """Write or delete each path, replacing whatever is in its way."""
    for path in edits:
        if not is_safe_path(path):
            raise InputError(f"{path} is not a path inside the repository")
    for path, file in edits.items():
        if file is None:
            _delete(root, path)
    written = {path: file for path, file in edits.items() if file}
    folders = _folders_of(written)
    for folder in ["", *sorted(folders)]:
        _make_folder(os.path.normpath(f"{root}/{folder}"))
    for path, file in written.items():
        if path not in folders:  # Where a file and a folder have one name, the folder wins.
            _write(f"{root}/{path}", file)


def remove_path(root: Path, path: str) -> None:
    """Delete whatever stands at a path, a whole folder included."""
    if _has_real_parents(root, path):
        remove_folder(os.fspath(root / path))


def find_new_files(root: Path, base: Files, wanted: Collection[str], skipped: Collection[str]) -> Iterator[str]:
    """Yield the paths that `base` lacks, outside the `skipped` folders.

    By-products of tools and files that `base` ignores are left out, unless they are `wanted`. The folder's own
    `.gitignore` files count for nothing, since a command could hide its work with them.
    """
    known = {*base, *wanted}
    known |= _folders_of(known)
    pending: list[tuple[str, IgnoreRules]] = [("", [])] if _is_real_folder(root) else []
    while pending:
        prefix, rules = pending.pop()
        if f"{prefix}.gitignore" in base:
            rules = [(prefix, parse_ignore_rules(decode(base[f"{prefix}.gitignore"].data))), *rules]
        for entry in _entries(root, prefix):
            path = prefix + entry.name
            if path in skipped or (path not in known and _is_by_product(entry, path, rules)):
                continue
            if entry.is_dir(follow_symlinks=False):
                pending.append((f"{path}/", rules))
            elif path not in base:
                yield path


def find_leftovers(root: Path, files: Collection[str], kept: Collection[str]) -> Iterator[str]:
    """Yield the outermost paths that are neither among the `files` nor `kept`, whether or not git ignores them.

    Installed packages and the caches of tools are no leftovers.
    """
    folders = _folders_of([*files, *kept])
    pending = [""] if _is_real_folder(root) else []
    while pending:
        prefix = pending.pop()
        for entry in _entries(root, prefix):
            path = prefix + entry.name
            if path in files or path in kept:
                continue
            if path in folders and entry.is_dir(follow_symlinks=False):
                pending.append(f"{path}/")
            elif not (_is_by_product(entry, path, []) or is_build_cache(entry.name)):
                yield path


def _entries(root: Path, prefix: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(root / prefix))
    except OSError:  # A command locked the folder, or nested it too deeply.
        return []


def _is_by_product(entry: os.DirEntry[str], path: str, rules: IgnoreRules) -> bool:
    if is_by_product(entry.name):
        return True
    if not entry.is_dir(follow_symlinks=False):
        return is_ignored(path, rules)
    return is_ignored(f"{path}/", rules) or os.path.lexists(f"{entry.path}/pyvenv.cfg")


def _folders_of(paths: Collection[str]) -> set[str]:
    folders = set()
    for path in paths:
        folder = path.rpartition("/")[0]
        while folder and folder not in folders:
            folders.add(folder)
            folder = folder.rpartition("/")[0]
    return folders


def _is_real_folder(location: str | Path) -> bool:
    return os.path.isdir(location) and not os.path.islink(location)


def _has_real_parents(root: Path, path: str) -> bool:
    return _is_real_folder(root) and all(_is_real_folder(root / folder) for folder in _folders_of([path]))


def _delete(root: Path, path: str) -> None:
    if stat_file(root, path) is None:
        return
    os.unlink(root / path)
    with suppress(OSError):  # Folders go only while they are empty.
        for folder in sorted(_folders_of([path]), reverse=True):
            os.rmdir(root / folder)


def _make_folder(location: str) -> None:
    if _is_real_folder(location):
        return
    with suppress(FileNotFoundError):
        os.unlink(location)
    os.makedirs(location)


def _write(location: str, file: FileContent) -> None:
    try:
        _create(location, file)
    except FileExistsError:
        if _is_real_folder(location):
            remove_folder(location)
        else:
            os.unlink(location)
        _create(location, file)


def _create(location: str, file: FileContent) -> None:
    if file.mode == SYMLINK:
        os.symlink(file.data, os.fsencode(location))
        return
    permissions = 0o777 if file.mode == EXECUTABLE else 0o666
    with open(os.open(location, os.O_WRONLY | os.O_CREAT | os.O_EXCL, permissions), "wb") as stream:
        stream.write(file.data)
