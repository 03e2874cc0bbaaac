"""Running a shell line with a time limit, leaving no process and no temporary file behind."""

import json
import os
import selectors
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from outrider.errors import InputError, SourceError
from outrider.harness import sandbox, supervisor
from outrider.harness.confinement import Confinement
from outrider.harness.settings_guard import guard_settings
from outrider.sources.files import StrPath
from outrider.sources.git import detached_environment

__all__ = ["CANNOT_START", "CommandCancelledError", "CommandResult", "Shell", "require_timeout", "scratch_parent"]

CANNOT_START = (126, 127)
"""The exit codes of a shell that could not run a program, or find it."""

_LONGEST_TIMEOUT = 10**9
_POLL_SECONDS = 0.1
_SANDBOX_TRIES = 3
_MAX_OUTPUT_BYTES = 4 * 2**20


def require_timeout(seconds: float | None, option: str = "--timeout") -> None:
    """Raise `InputError` for a time limit that no timer can keep. None stands for the default."""
    if seconds is not None and not 0 < seconds <= _LONGEST_TIMEOUT:
        raise InputError(f"{option} must be above 0 and at most {_LONGEST_TIMEOUT:,} seconds")


class CommandCancelledError(Exception):
    """The run was called off while this command was in flight."""


class CommandResult(NamedTuple):
    exit_code: int | None
    """None after a time-out."""
    seconds: float
    output: str
    """Standard output, with standard error unless that was asked for separately."""
    errors: str = ""
    truncated: bool = False
    """Whether the start of a stream was dropped to keep within the cap."""


def scratch_parent() -> Path:
    """Return the folder that holds the scratch folders of all of this user's runs, so that one rule can hide them."""
    if os.name != "posix":
        raise InputError("running tests or agents needs a POSIX shell; on Windows, run outrider in WSL")
    folder = Path(tempfile.gettempdir()).resolve() / f"outrider-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.is_symlink() or folder.stat().st_uid != os.getuid():
        raise SourceError(f"{folder} is not a folder of your own; remove it, or set TMPDIR to another folder")
    return folder


class Shell:
    """Runs one command at a time, through a supervisor process. Use it in a `with` block, and from one thread."""

    def __init__(self, is_cancelled: Callable[[], bool] = lambda: False) -> None:
        self._is_cancelled = is_cancelled
        self._root = scratch_parent() / os.urandom(4).hex()
        self._open_scratches = 0
        line = [sys.executable, "-P", supervisor.__file__, os.fspath(self._root)]
        environment = {name: os.environ[name] for name in ("PYTHONPATH", "LD_LIBRARY_PATH") if name in os.environ}
        self._supervisor = subprocess.Popen(
            line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd="/", env=environment, start_new_session=True
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def is_open(self) -> bool:
        return self._supervisor.poll() is None

    def stop_if_cancelled(self) -> None:
        if self._is_cancelled():
            raise CommandCancelledError

    def close(self) -> None:
        with suppress(BrokenPipeError, ValueError):
            self._supervisor.communicate()
        supervisor.remove_folder(os.fspath(self._root))

    @property
    def temp(self) -> Path:
        """The commands' private temporary folder, which they know as `$TMPDIR`. It is the place for their reports."""
        folder = self._make_root() / "tmp"
        folder.mkdir(exist_ok=True)
        return folder

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """Give an empty folder, and delete it afterwards.

        `temp` goes with the outermost one, so that nothing left there reaches an unrelated command.
        """
        folder = tempfile.mkdtemp(prefix="", dir=self._make_root())
        self._open_scratches += 1
        try:
            yield Path(folder)
        finally:
            self._open_scratches -= 1
            supervisor.remove_folder(folder if self._open_scratches else os.fspath(self._root))

    def run(
        self,
        command: str,
        folder: Path,
        *,
        timeout: float,
        confinement: Confinement | None,
        variables: Mapping[str, str] | None = None,
        inherited: Mapping[str, str] | None = None,
        stdin: StrPath = os.devnull,
        separate_errors: bool = False,
        max_output: int = _MAX_OUTPUT_BYTES,
    ) -> CommandResult:
        """Run a shell line in a folder. When this returns or raises, as on Ctrl-C, all its processes have ended.

        The environment is `inherited`, by default this process's own, with `variables` added. A confinement
        takes credentials out of the first only. With None for it, the command has all the user's rights.
        """
        inherited = detached_environment() if inherited is None else inherited
        added = {"PWD": str(folder), "TMPDIR": str(self.temp), "GIT_CEILING_DIRECTORIES": str(self._root)}
        added.update(variables or {})
        arguments = ["/bin/sh", "-c", command]
        request: dict[str, Any] = {
            "folder": os.fspath(folder),
            "stdin": os.path.abspath(stdin),
            "timeout": timeout,
            "separate_errors": separate_errors,
            "max_output": max_output,
        }
        if confinement is None:
            return self._ask(request | {"arguments": arguments, "environment": {**inherited, **added}})
        with guard_settings(confinement.settings, confinement.overrides):
            # A sandbox fails to start if a path to hide, such as another program's socket, has just vanished.
            for _ in range(_SANDBOX_TRIES):
                prefix, environment = self._confine(confinement, inherited)
                result = self._ask(request | {"arguments": [*prefix, *arguments], "environment": environment | added})
                if not _sandbox_failed(result):
                    return result
        raise SourceError(f"the sandbox could not start: {(result.errors or result.output).strip()}")

    def _confine(self, confinement: Confinement, inherited: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
        stand_ins = self._make_root() / "stand-ins"
        stand_ins.mkdir(exist_ok=True)
        return sandbox.confine(confinement, inherited, self.temp, stand_ins)

    def _make_root(self) -> Path:
        # It cannot be listed, so that a search by another, unconfined command does not come in.
        self._root.mkdir(mode=0o300, exist_ok=True)
        return self._root

    def _ask(self, request: dict[str, Any]) -> CommandResult:
        assert self._supervisor.stdout
        self._send(json.dumps(request))
        leader = int.from_bytes(os.read(self._supervisor.stdout.fileno(), supervisor.PID_BYTES))
        try:
            self._wait_for_answer()
        except BaseException:
            with suppress(OSError):
                self._send("")
                self._supervisor.stdout.readline()
            raise
        line = self._supervisor.stdout.readline()
        if not line:
            if leader:
                supervisor.signal_group(leader, signal.SIGKILL)
            self.close()
            raise SourceError("the process that watched over the command ended before the command did")
        answer = json.loads(line)
        if "failure" in answer:
            raise SourceError(f"the command could not be started: {answer['failure']}")
        return CommandResult(**answer)

    def _send(self, line: str) -> None:
        assert self._supervisor.stdin
        self._supervisor.stdin.write(f"{line}\n".encode())
        self._supervisor.stdin.flush()

    def _wait_for_answer(self) -> None:
        assert self._supervisor.stdout
        with selectors.DefaultSelector() as selector:
            selector.register(self._supervisor.stdout, selectors.EVENT_READ)
            while not selector.select(_POLL_SECONDS):
                self.stop_if_cancelled()


def _sandbox_failed(result: CommandResult) -> bool:
    text = result.output + result.errors
    return bool(result.exit_code) and text.startswith(sandbox.FAILURE_PREFIXES) and text.count("\n") == 1
