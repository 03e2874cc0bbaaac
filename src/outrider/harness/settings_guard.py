"""Keeping a confined agent from leaving settings, such as a hook, that the user's next session would obey unconfined.

An agent writes its state in the folder that also holds its settings. A sandbox can make a path there read-only only
if it exists and is no symlink. So a missing one gets a blank placeholder, and the others are put back afterwards.
"""

import fcntl
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from outrider.sources.home import data_folder, make_private

__all__ = ["guard_settings"]

_PLACEHOLDER_TIME = 86_400
"""A placeholder is known by this date, which any edit by the user changes."""


@contextmanager
def guard_settings(settings: Sequence[Path], overrides: Sequence[Path]) -> Iterator[None]:
    """Guard these paths while a command runs. `overrides` get no placeholder, as even a blank one has an effect."""
    if not settings and not overrides:
        yield
        return
    with open(make_private(data_folder() / "locks" / "placeholders.lock"), "rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        for path in settings:
            _make_placeholder(path)
        missing = [path for path in overrides if not os.path.lexists(path)]
        links = {path: os.readlink(path) for path in (*settings, *overrides) if path.is_symlink()}
        try:
            yield
        finally:
            for path in missing:
                _set_aside(path)
            for path, target in links.items():
                _restore_link(path, target)
            _remove_placeholders(settings, lock)


def _blank_text(path: Path) -> str | None:
    """Return None for a folder, which is any name without a dot."""
    if "." not in path.name:
        return None
    return "{}\n" if path.suffix in (".json", ".jsonc") else ""


def _make_placeholder(path: Path) -> None:
    text = _blank_text(path)
    with suppress(FileExistsError):
        if text is None:
            path.mkdir(mode=0o700)
        else:
            path.touch(mode=0o600, exist_ok=False)
            path.write_text(text)
        os.utime(path, (_PLACEHOLDER_TIME, _PLACEHOLDER_TIME))


def _remove_placeholders(settings: Sequence[Path], lock: IO[bytes]) -> None:
    """Removing one would lift its protection in every other sandbox, so only the last command to end does it."""
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return
    for path in settings:
        with suppress(OSError):
            if path.lstat().st_mtime != _PLACEHOLDER_TIME:
                continue
            if path.is_dir():
                path.rmdir()
            elif path.read_bytes().strip() in (b"", b"{}"):
                path.unlink()


def _restore_link(path: Path, target: str) -> None:
    if path.is_symlink() and os.readlink(path) == target:
        return
    _set_aside(path)
    path.symlink_to(target)


def _set_aside(path: Path) -> None:
    """The user may have made it meanwhile, so it is renamed and not deleted."""
    if not os.path.lexists(path):
        return
    aside = path.with_name(f"{path.name}.set-aside-{os.urandom(4).hex()}")
    path.rename(aside)
    print(f"outrider: {path} was written while an agent ran, so it was moved to {aside.name}", file=sys.stderr)
