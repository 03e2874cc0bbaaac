"""Workspaces that are kept in the cache between runs, with their installed packages and what they compiled."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from outrider.harness.shell import Shell
from outrider.harness.supervisor import remove_folder
from outrider.sources.home import cache_folder, make_private

__all__ = ["MOST_KEPT", "claim_folder", "drop_oldest", "pool_folder", "try_lock"]

MOST_KEPT = 8


def pool_folder() -> Path:
    return cache_folder() / "workspaces"


@contextmanager
def claim_folder(name: str, shell: Shell, *, outside: Path) -> Iterator[Path]:
    """Give the kept folder of this name to one process at a time. It need not exist yet.

    It is a scratch folder if the cache cannot be written, or lies in the checkout that it must stay `outside` of.
    """
    with ExitStack() as held:
        folder = None
        if not pool_folder().resolve().is_relative_to(outside):
            with suppress(OSError):
                folder = _claim(name, held)
        yield folder or held.enter_context(shell.scratch()) / "workspace"


def _claim(name: str, held: ExitStack) -> Path:
    # Runs side by side each get a folder of their own.
    folders = (pool_folder() / f"{name}-{slot}" for slot in count())
    folder = next(folder for folder in folders if try_lock(folder, held))
    os.utime(_lock_file(folder))
    drop_oldest(pool_folder(), MOST_KEPT)
    return folder


def try_lock(folder: Path, held: ExitStack) -> bool:
    """Lock `FOLDER.lock` for as long as the stack is open. The lock ends with the process, however that ends."""
    lock_file = make_private(_lock_file(folder))
    lock = held.enter_context(open(lock_file, "r+b"))  # noqa: SIM115 - the stack closes it
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # Another process may have dropped this folder, and its lock, in the meantime.
        return os.path.samestat(os.fstat(lock.fileno()), lock_file.stat())
    except (BlockingIOError, FileNotFoundError):
        return False


def drop_oldest(parent: Path, most_kept: int) -> None:
    """Remove the folders that were used longest ago, unless they are in use."""
    with suppress(FileNotFoundError):
        locks = sorted(parent.glob("*.lock"), key=lambda lock: lock.stat().st_mtime, reverse=True)
        for lock in locks[most_kept:]:
            with ExitStack() as held:
                if try_lock(lock.with_suffix(""), held):
                    remove_folder(os.fspath(lock.with_suffix("")))
                    lock.unlink()


def _lock_file(folder: Path) -> Path:
    return folder.with_suffix(".lock")
