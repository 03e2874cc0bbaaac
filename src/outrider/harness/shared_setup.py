"""A set-up that is done once and kept in the cache, so that many workspaces can borrow what it made."""

import fcntl
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from outrider.engine.digests import digest_of
from outrider.engine.edits import is_safe_path
from outrider.engine.toolchain.by_products import is_by_product
from outrider.engine.toolchain.tree import folders_above
from outrider.harness.environment import EnvironmentRequest, prepare_environment
from outrider.harness.pool import drop_oldest
from outrider.harness.shell import Shell
from outrider.harness.supervisor import remove_folder
from outrider.harness.workspace import Workspace
from outrider.sources.files import write_atomically
from outrider.sources.home import cache_folder, make_private
from outrider.sources.installed import Installed, is_python_environment
from outrider.sources.progress import no_progress

__all__ = ["setup_name", "shared_setup"]

_MOST_KEPT = 20
_LISTING = "made.json"
_POLL_SECONDS = 0.05
_MOST_COPIED_FILES = 500
"""A folder with more files is linked, and so cannot be written."""


@contextmanager
def shared_setup(shell: Shell, request: EnvironmentRequest) -> Iterator[Installed]:
    """Give what set-up makes of the request's snapshot. Raises `SetupFailedError`."""
    folder = cache_folder().resolve() / "setups" / setup_name(request)
    with make_private(folder.with_suffix(".lock")).open("r+b") as lock:
        os.utime(lock.fileno())
        # All who borrow share the lock, which keeps the folder from being dropped. Only one may fill it.
        _wait_for(lock, fcntl.LOCK_SH, shell)
        if not (folder / _LISTING).exists():
            with make_private(folder.with_suffix(".building")).open("r+b") as building:
                _wait_for(building, fcntl.LOCK_EX, shell)
                _set_up_once(shell, folder, request)
        made = json.loads((folder / _LISTING).read_bytes())
        yield Installed(folder / "repo", *made)


def setup_name(request: EnvironmentRequest) -> str:
    """Return a name that two requests share only if their set-up is the same."""
    assert request.snapshot is not None
    parts: list[str | bytes] = [os.fspath(request.git.root), request.base, request.setup]
    for path in sorted(request.manifests):
        file = request.snapshot.get(path)
        parts += [path, file.data if file else b""]
    return digest_of(*parts)[:16]


def _wait_for(lock: BinaryIO, kind: int, shell: Shell) -> None:
    while True:
        with suppress(BlockingIOError):
            return fcntl.flock(lock, kind | fcntl.LOCK_NB)
        shell.stop_if_cancelled()
        time.sleep(_POLL_SECONDS)


def _set_up_once(shell: Shell, folder: Path, request: EnvironmentRequest) -> None:
    if (folder / _LISTING).exists():
        return
    try:
        drop_oldest(folder.parent, _MOST_KEPT)
        made = _find_made(prepare_environment(shell, folder, request, no_progress).workspace)
        write_atomically(folder / _LISTING, json.dumps(made[1:]).encode())
        folder.with_suffix(".building").unlink()
    except BaseException:
        remove_folder(os.fspath(folder))
        raise


def _find_made(workspace: Workspace) -> Installed:
    """Sort all that set-up added into what a workspace links to, and what it gets a copy of."""
    made = Installed(workspace.path, [], [], [])
    other_packages = []
    for path in _new_paths(workspace):
        if os.path.basename(path) == "node_modules":
            made.node_modules.append(path)
        elif is_python_environment(workspace.path / path):
            made.python_environments.append(path)
        elif not is_by_product(os.path.basename(path)):
            files = _files_below(workspace.path, path)
            if len(files) > _MOST_COPIED_FILES:
                other_packages.append(path)
            else:
                made.generated_files.extend(files)
    return made._replace(other_packages=other_packages)


def _new_paths(workspace: Workspace) -> Iterator[str]:
    """Yield the outermost paths that the snapshot lacks. No symlink is followed."""
    folders = {folder for path in workspace.base for folder in folders_above(os.path.dirname(path))}
    for folder in sorted(folders):
        location = workspace.path / folder
        if location.resolve() == location and location.is_dir():
            paths = (os.path.join(folder, name) for name in sorted(os.listdir(location)))
            yield from (path for path in paths if path not in folders and path not in workspace.base)


def _files_below(root: Path, path: str) -> list[str]:
    if (root / path).is_symlink() or not (root / path).is_dir():
        return [path]
    files: list[str] = []
    for folder, inner, names in os.walk(root / path):
        links = [name for name in inner if os.path.islink(os.path.join(folder, name))]
        files += (os.path.relpath(os.path.join(folder, name), root) for name in (*names, *links))
    return [file for file in files if is_safe_path(file)]
