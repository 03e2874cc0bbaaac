"""Where a task's commands run: with the packages that they need, and with no way to the real change."""

import os
import posixpath
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from outrider.engine.edits import Edits, Files
from outrider.engine.proof.tampering import new_lines
from outrider.engine.replay.grading import TaskSnapshot
from outrider.engine.replay.records import ReplayTask, TaskCommands
from outrider.engine.toolchain.roles import is_source
from outrider.errors import SourceError
from outrider.harness.environment import EnvironmentRequest
from outrider.harness.sandbox import require_sandbox
from outrider.harness.shared_setup import shared_setup
from outrider.harness.shell import Shell, scratch_parent
from outrider.harness.worktree import read_file
from outrider.sources.git import Git
from outrider.sources.home import cache_folder
from outrider.sources.installed import Installed, find_installed
from outrider.sources.replay import CommitReader
from outrider.store.database import database_path
from outrider.workflows.proof.plans import tree_of

__all__ = [
    "Checkout",
    "DiskFullError",
    "TaskInputs",
    "open_checkout",
    "open_request",
    "require_room",
    "sealed_environment",
    "without_answers",
]

# Our own settings lead to the stored tasks, and those of direnv and CI name the repository and its commits.
_REVEALING = re.compile(
    r"(?:OUTRIDER|DIRENV)_.*|OLDPWD|_|GIT_(?!EXEC_PATH|SSL).*|(?:GITHUB|CI|CIRCLE|BUILDKITE)_(?!.*TOKEN).*"
)
_PATH = re.compile(r"/[^\s:;,'\"]{1,4096}")  # It may follow a flag such as -I, and lead through a symlink.
_TELLING_LINE = re.compile(rb"\w")
_LEAST_ROOM = 2**20
_LITTLE_ROOM = 2**30


class DiskFullError(SourceError):
    """Tests that fail on a full disk say nothing about a change."""


class Checkout(NamedTuple):
    """What all tasks of one repository share."""

    installed: Installed
    locations: tuple[str, ...]
    """The folders through which the repository can be reached."""
    stored: tuple[Path, ...]
    """outrider's database and caches, and the workspaces of the other attempts."""
    sandbox: bool
    timeout: float


class TaskInputs(NamedTuple):
    """All of a task, read from the repository once for all its attempts. It may travel to another machine."""

    task: ReplayTask
    snapshot: TaskSnapshot
    commands: TaskCommands | None
    setup_files: Files | None
    """The snapshot in which the shared set-up is done."""
    checkout: Checkout


def open_checkout(history: CommitReader, *, sandbox: bool, timeout: float) -> Checkout:
    if sandbox:
        require_sandbox()
    installed = find_installed(history.git)
    return Checkout(installed, history.locations(), _stored_paths(), sandbox, timeout)


@contextmanager
def open_request(shell: Shell, inputs: TaskInputs, files: Files, edits: Edits) -> Iterator[EnvironmentRequest]:
    """Give the request for a sealed workspace of these files. Raises `SetupFailedError`."""
    checkout, commands = inputs.checkout, inputs.commands or TaskCommands("")
    root = checkout.installed.root
    # A worker of a cluster has places of its own, and may share this machine's.
    hidden = [*map(Path, checkout.locations), *checkout.stored, *_stored_paths()]
    request = EnvironmentRequest(
        git=Git(root),
        base="",
        edits=edits,
        installed=checkout.installed if root.is_dir() else Installed(root, [], [], []),
        setup=commands.setup,
        manifests=commands.manifests,
        python=Path(commands.python) if commands.python else None,
        sandbox=checkout.sandbox,
        timeout=checkout.timeout,
        is_cancelled=lambda: False,
        snapshot=files,
        hidden=[path for path in hidden if not Path.home().is_relative_to(path)],
    )
    if commands.setup_commit is None:
        yield request
        return
    setup = replace(request, base=commands.setup_commit, snapshot=inputs.setup_files, edits={})
    with shared_setup(shell, setup) as made:
        python = made.root / min(made.python_environments, key=len) if made.python_environments else None
        yield replace(request, installed=made, setup="", python=python)


def without_answers(request: EnvironmentRequest, solution: Edits) -> EnvironmentRequest:
    """Keep from an agent the later versions of the changed files that lie among the user's packages and builds."""
    sources = [path for path in solution if is_source(path)]
    copies = [*_python_copies(request, sources), *_node_copies(request, solution)]
    installed = request.installed
    if installed.root == request.git.root:
        stems = {_stem(path) for path in sources}
        generated = [path for path in installed.generated_files if _stem(path) not in stems]
        installed = installed._replace(generated_files=generated)
    return replace(request, installed=installed, hidden=[*request.hidden, *copies])


def sealed_environment(variables: Mapping[str, str], clues: Sequence[str], allowed: Sequence[Path]) -> dict[str, str]:
    """Drop the variables, or the entries of a search path, that mention a clue outside the `allowed` folders."""
    clue = re.compile(rf"(?<![\w.-])(?:{'|'.join(map(re.escape, clues))})(?![\w.-])")

    def mentions_clue(text: str) -> bool:
        if any(map(Path(text).is_relative_to, allowed)):
            return False
        return bool(clue.search(text)) or any(clue.match(os.path.realpath(path)) for path in _PATH.findall(text))

    environment = {}
    for name, value in variables.items():
        if name.endswith("PATH"):
            entries = [entry for entry in value.split(os.pathsep) if not mentions_clue(entry)]
            value, is_revealing = os.pathsep.join(entries), False
        else:
            is_revealing = mentions_clue(value)
        if not (is_revealing or _REVEALING.fullmatch(name)):
            environment[name] = value
    return environment


def require_room(output: str = "") -> None:
    """Raise `DiskFullError` if a command that failed with this output may have lacked room."""
    least = _LITTLE_ROOM if "no space left on device" in output.lower() else _LEAST_ROOM
    for folder in (scratch_parent(), cache_folder()):
        if folder.exists() and shutil.disk_usage(folder).free < least:
            raise DiskFullError(f"the disk that holds {folder} is full")


def _stored_paths() -> tuple[Path, ...]:
    database = database_path()
    return database, Path(f"{database}-wal"), cache_folder(), scratch_parent()


def _python_copies(request: EnvironmentRequest, sources: Sequence[str]) -> Iterator[Path]:
    """The snapshot's own package comes first on Python's path, so nothing misses the installed one."""
    for packages in request.python.glob("lib/*/site-packages") if request.python else ():
        for path in sources:
            parts = path.split("/")
            starts = [start for start in range(len(parts)) if start < len(parts) - 1 or len(parts) <= 2]
            yield from (packages / parts[start] for start in starts if packages.joinpath(*parts[start:]).is_file())


def _node_copies(request: EnvironmentRequest, solution: Edits) -> Iterator[Path]:
    """A tool may need a release of the project itself, so only the files that hold the real change are hidden."""
    base = request.snapshot or {}
    name = tree_of(base).document("package.json").get("name")
    for path in filter(is_source, solution):
        written = new_lines(base.get(path), solution[path], _TELLING_LINE)
        for folder in request.installed.node_modules:
            copy = read_file(request.installed.root, f"{folder}/{name}/{path}")
            if written and copy and all(line in copy.data for line in written):
                yield request.installed.root / folder / str(name) / path


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]
