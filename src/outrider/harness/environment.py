"""A workspace that is ready to run a commit's tests: with the user's own packages, or after a set-up of its own."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from outrider.engine.digests import digest_of
from outrider.engine.edits import Edits, Files
from outrider.engine.records import Record, from_json, json_bytes
from outrider.engine.toolchain.installed import lacks_package
from outrider.engine.toolchain.runners.results import SuiteRun
from outrider.engine.toolchain.tree import is_inside
from outrider.errors import SourceError
from outrider.harness.borrowing import borrow_packages, borrowed_folders, python_variables, return_packages
from outrider.harness.confinement import Confinement, confine_setup, confine_tests
from outrider.harness.pool import claim_folder
from outrider.harness.repository import CommitFiles
from outrider.harness.sandbox import require_sandbox
from outrider.harness.shell import CommandResult, Shell
from outrider.harness.supervisor import remove_folder
from outrider.harness.testrun import run_tests
from outrider.harness.workspace import EditsTooLargeError, Workspace
from outrider.sources.git import Git
from outrider.sources.installed import Installed
from outrider.sources.progress import Progress

__all__ = [
    "Environment",
    "EnvironmentRequest",
    "SetupFailedError",
    "hidden_folders",
    "open_environment",
    "prepare_environment",
]

_STATE_FILE = "environment.json"
_NAME_LENGTH = 12


class SetupFailedError(Exception):
    def __init__(self, command: str, result: CommandResult) -> None:
        ending = "timed out" if result.exit_code is None else f"failed with exit code {result.exit_code}"
        super().__init__(f"set-up (`{command}`) {ending}")
        self.output = result.output
        self.seconds = result.seconds


@dataclass(frozen=True, kw_only=True)
class EnvironmentRequest:
    git: Git
    base: str
    edits: Edits
    """The patch that will be tested. Set-up sees it only if it changes a manifest."""
    installed: Installed
    setup: str
    """Empty to use the packages that the user has installed."""
    manifests: Sequence[str]
    """Set-up is done once for each content of these files."""
    python: Path | None
    """The user's Python environment, where there is no set-up."""
    sandbox: bool
    timeout: float
    is_cancelled: Callable[[], bool]
    snapshot: Files | None = None
    """The files for a sealed workspace, which has no history. They take the place of the base commit."""
    hidden: Sequence[Path] = ()
    """What commands may not read, besides the user's checkout."""


class _State(Record, frozen=True):
    """What a kept workspace holds besides its commit."""

    kept: tuple[str, ...]
    """The paths that were borrowed, or that set-up added. Whatever else appears was left by a test."""
    set_up_at: str | None = None
    """The commit at which set-up was done, if it need not be done again."""
    made_by_setup: tuple[str, ...] = ()
    """The files that set-up wrote and that git does not ignore."""
    only_for: str | None = None
    """The commit to which set-up is tied, if it edited tracked files."""


class Environment:
    def __init__(self, shell: Shell, workspace: Workspace, request: EnvironmentRequest, state: _State) -> None:
        self.shell = shell
        self.workspace = workspace
        self.seconds = 0.0
        """The time that the project's own commands have taken."""
        self.lacks_packages = False
        """Whether some test has failed as if a dependency were not installed."""
        self.variables = _variables(workspace, request)
        """What a command needs in its environment to find the project's packages."""
        self.hidden = [*hidden_folders(request.git), *request.hidden]
        self.readable = [] if request.setup else borrowed_folders(request.installed)
        """The folders inside `hidden` that a command needs."""
        self.has_old_setup = state.set_up_at not in (None, request.base)
        """Whether set-up was done at another commit, so that what it built may be out of date."""
        self._sandbox = request.sandbox
        self._state = state
        self._shown: Edits | None = None
        """None if a command may have changed the files."""
        self._resting = {path: workspace.read(path) for path in state.made_by_setup}

    def show(self, edits: Edits) -> None:
        """Make the files on disk those of the base with these edits, with nothing left over from an earlier run."""
        if edits == self._shown:
            return
        base = self.workspace.base
        base.load(edits)
        for path in edits.keys() - self._resting.keys():
            is_kept = any(is_inside(path, kept) for kept in self._state.kept)
            self._resting[path] = self.workspace.read(path) if is_kept else base.get(path)
        self.workspace.restore({**self._resting, **edits}, self._state.kept)
        self._shown = edits

    def rebuild(self, command: str, timeout: float) -> CommandResult:
        """Run set-up on the files that are shown. What it builds from them is of no use to the next patch."""
        _save(self.workspace.folder, replace(self._state, set_up_at=None))
        return self.run_setup(command, timeout)

    def run_setup(self, command: str, timeout: float) -> CommandResult:
        self._shown = None
        confinement = confine_setup(self.workspace, hidden=self.hidden) if self._sandbox else None
        result = self.shell.run(command, self.workspace.path, timeout=timeout, confinement=confinement)
        self.seconds += result.seconds
        return result

    def run_tests(
        self, command: str, timeout: float, *, files: Sequence[str] | None = None, names: Sequence[str] | None = None
    ) -> SuiteRun:
        self._shown = None
        run = run_tests(
            self.shell,
            self.workspace.path,
            command,
            timeout=timeout,
            files=files,
            names=names,
            variables=self.variables,
            confinement=self._test_confinement(),
        )
        self.seconds += run.seconds
        outputs = [*run.load_errors.values(), *(case.output for case in run.failures)]
        self.lacks_packages |= any(map(lacks_package, outputs))
        return run

    def _test_confinement(self) -> Confinement | None:
        return confine_tests(self.workspace, hidden=self.hidden, readable=self.readable) if self._sandbox else None


@contextmanager
def open_environment(request: EnvironmentRequest, progress: Progress) -> Iterator[Environment]:
    """Give a kept workspace at the base commit. Raises `SetupFailedError`."""
    with Shell(request.is_cancelled) as shell, claim_folder(_name(request), shell, outside=request.git.root) as folder:
        environment = prepare_environment(shell, folder, request, progress)
        try:
            yield environment
        finally:
            with suppress(OSError, SourceError):  # The next run restores the files anyway.
                environment.show({})


def prepare_environment(
    shell: Shell, folder: Path, request: EnvironmentRequest, progress: Progress, *, set_up: bool = True
) -> Environment:
    """Make a workspace at the base commit in a folder, or bring the one that is there back to that commit.

    A caller that will `rebuild` before each run of the tests needs no `set_up` now.
    """
    if request.sandbox:
        require_sandbox()
    progress("Copying the repository", 0, None)
    workspace, state = _open_workspace(folder, request)
    seconds = 0.0
    if not request.setup:
        return_packages(workspace, state.kept)
        state = _State(kept=tuple(borrow_packages(workspace, request.installed)))
    elif set_up and state.set_up_at is None:
        progress("Setting up", 0, None)
        bare = Environment(shell, workspace, request, state)
        state, seconds = _set_up(bare, request), bare.seconds
    _save(folder, state)
    environment = Environment(shell, workspace, request, state)
    environment.seconds = seconds
    return environment


def _name(request: EnvironmentRequest) -> str:
    parts: list[str | bytes] = [os.fspath(request.git.common_folder), request.setup]
    base = CommitFiles(request.git, request.base)
    for path in sorted(request.manifests) if request.setup else ():
        file = request.edits[path] if path in request.edits else base.get(path)
        parts += [path, file.data if file else b""]
    return digest_of(*parts)[:_NAME_LENGTH]


def _open_workspace(folder: Path, request: EnvironmentRequest) -> tuple[Workspace, _State]:
    if request.snapshot is not None:
        remove_folder(os.fspath(folder))
        return Workspace.from_files(folder, request.snapshot), _State(kept=())
    with suppress(OSError, SourceError, ValueError):
        state = from_json((folder / _STATE_FILE).read_bytes(), _State)
        if state.only_for in (None, request.base):
            workspace = Workspace(folder)
            made = {path: workspace.read(path) for path in state.made_by_setup}
            workspace.switch(request.git, request.base)
            if state.only_for is None:
                made = {path: file for path, file in made.items() if path not in workspace.base}
            workspace.write(made)
            return workspace, state
    remove_folder(os.fspath(folder))
    return Workspace.from_commit(folder, request.git, request.base), _State(kept=())


def _set_up(environment: Environment, request: EnvironmentRequest) -> _State:
    workspace = environment.workspace
    edits = request.edits if request.edits.keys() & set(request.manifests) else {}
    with workspace.edited(edits):
        result = environment.run_setup(request.setup, request.timeout)
    if result.exit_code != 0:
        workspace.remove()
        raise SetupFailedError(request.setup, result)
    kept = tuple(workspace.leftovers({}, ()))
    try:
        made = tuple(workspace.changes())
    except EditsTooLargeError:
        return _State(kept)  # It is too much to put back after a change of base, so set-up is done again next time.
    edits_tracked = any(path in workspace.base and path not in request.manifests for path in made)
    return _State(kept, request.base, made, only_for=request.base if edits_tracked else None)


def _save(folder: Path, state: _State) -> None:
    (folder / _STATE_FILE).write_bytes(json_bytes(state))


def _variables(workspace: Workspace, request: EnvironmentRequest) -> Mapping[str, str]:
    if not request.setup:
        return python_variables(workspace, list(request.edits), request.python)
    variables = python_variables(workspace, list(request.edits), None)
    # A command such as `pytest` then finds what set-up installed, as it would in an activated environment.
    programs = [workspace.path / ".venv" / "bin", workspace.path / "venv" / "bin"]
    return variables | {"PATH": os.pathsep.join([*map(os.fspath, programs), *os.get_exec_path()]), "UV_NO_SYNC": "1"}


def hidden_folders(git: Git) -> list[Path]:
    """Tests that cannot read the user's checkout cannot be testing it by mistake."""
    holds_home = Path.home().is_relative_to(git.root)
    return [] if holds_home else [git.root]
