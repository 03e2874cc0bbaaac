"""Paths as a log gives them. They may be from another machine, so nothing here asks the file system."""

import posixpath
import re
from functools import lru_cache

__all__ = ["checkout_path", "is_absolute", "is_in_checkout", "is_under", "normal_path", "resolve_path"]

_ABSOLUTE = re.compile(r"/|~|[A-Za-z]:/")
_NESTED_WORKTREE = re.compile(r"\A(?:\.claude/|\.)worktrees/[^/]+/")


def normal_path(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))


def is_absolute(path: str) -> bool:
    return bool(_ABSOLUTE.match(path))


def resolve_path(path: str, folder: str) -> str:
    """Return the path that a program in this folder would open."""
    path = normal_path(path)
    return path if is_absolute(path) else normal_path(f"{folder}/{path}")


def is_under(path: str, folder: str) -> bool:
    """Return whether a path is the folder or lies in it."""
    return f"{path}/".startswith(folder.rstrip("/") + "/")


def is_in_checkout(path: str) -> bool:
    """Return whether a path that was made relative to the checkout lies in the checkout."""
    return not is_absolute(path) and not f"{path}/".startswith("../")


@lru_cache(maxsize=4096)
def checkout_path(path: str, cwd: str, root: str) -> str:
    """Return a path relative to its checkout, so that worktrees and clones agree. One outside stays absolute."""
    resolved = resolve_path(path, cwd or root)
    return _NESTED_WORKTREE.sub("", f"{resolved}/".removeprefix(f"{root}/")).removesuffix("/") or "."
