"""Running a shell command with a time-out, in a scratch folder, leaving no process and no file behind."""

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
from typing import NamedTuple

from outrider.errors import SourceError
from outrider.sources.files import StrPath
from outrider.sources.replay import keeper

__all__ = ["CancelledError", "Finished", "Shell"]

_POLL_SECONDS = 0.1


class CancelledError(Exception):
    """The run was called off while this command was in flight."""


class Finished(NamedTuple):
    exit_code: int | None
    """None after a time-out."""
    seconds: float
    output: str
    """The end of standard output and standard error together."""


class Shell:
    """Runs one command at a time, through a keeper process."""

    def __init__(self, is_cancelled: Callable[[], bool]) -> None:
        self._is_cancelled = is_cancelled
        self._root = os.path.join(os.path.realpath(tempfile.gettempdir()), f"outrider-{os.urandom(6).hex()}")
        line = [sys.executable, "-P", keeper.__file__, self._root]
        environment = {name: os.environ[name] for name in ("PYTHONPATH", "LD_LIBRARY_PATH") if name in os.environ}
        self._keeper = subprocess.Popen(
            line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd="/", env=environment, start_new_session=True
        )

    @property
    def is_open(self) -> bool:
        return self._keeper.poll() is None

    def close(self) -> None:
        with suppress(BrokenPipeError, ValueError):
            self._keeper.communicate()

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """An empty folder. Its parent goes with it, so that nothing planted there reaches the next command."""
        os.mkdir(self._root, 0o300)  # unlistable, so that a search from another attempt does not come in
        try:
            yield Path(tempfile.mkdtemp(dir=self._root))
        finally:
            keeper.remove_folder(self._root)

    def run(
        self, command: str, folder: Path, environment: Mapping[str, str], timeout: float, stdin: StrPath = os.devnull
    ) -> Finished:
        assert self._keeper.stdin and self._keeper.stdout
        request = {
            "command": command,
            "folder": str(folder),
            "environment": {**environment, "PWD": str(folder), "GIT_CEILING_DIRECTORIES": self._root},
            "stdin": os.fspath(stdin),
            "timeout": timeout,
        }
        self._keeper.stdin.write(json.dumps(request).encode() + b"\n")
        self._keeper.stdin.flush()
        leader = int.from_bytes(os.read(self._keeper.stdout.fileno(), keeper.PID_BYTES))
        with selectors.DefaultSelector() as selector:
            selector.register(self._keeper.stdout, selectors.EVENT_READ)
            while not selector.select(_POLL_SECONDS):
                if self._is_cancelled():
                    self.close()
                    raise CancelledError
        if answer := self._keeper.stdout.readline():
            return Finished(*json.loads(answer))
        if leader:
            keeper.signal_group(leader, signal.SIGKILL)
        self.close()
        raise SourceError("the process that watched over the command ended before the command did")
