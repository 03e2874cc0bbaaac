"""Who is working on what. These are locks on files, so they hold across processes and end with their process."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Event

from outrider.engine.digests import digest_of
from outrider.errors import InputError
from outrider.harness.pool import try_lock
from outrider.harness.shell import CommandCancelledError
from outrider.sources.home import data_folder

__all__ = ["Claims", "NotStartedError", "hold_run", "is_running"]

_WAIT_SECONDS = 10
_POLL_SECONDS = 0.1


class NotStartedError(Exception):
    """No agent may start now. The message says why."""


class Claims:
    """The issues that may be held at once in one repository."""

    def __init__(self, repo: str, limit: int) -> None:
        self.limit = limit
        self._prefix = digest_of(repo.lower())[:16]
        self._own: list[str] = []

    @contextmanager
    def hold(self, subject: str, cancelled: Event) -> Iterator[None]:
        """Claim an issue or a task. Raises `NotStartedError` if other runs hold it, or hold all that is allowed."""
        with ExitStack() as held:
            if not _take_despite_glances(f"{self._prefix}-{subject}", held):
                raise NotStartedError("another run is working on it")
            self._wait_for_place(subject, held, cancelled)
            yield

    def is_held(self, subject: str) -> bool:
        with ExitStack() as held:
            return not _take(f"{self._prefix}-{subject}", held)

    def _wait_for_place(self, subject: str, held: ExitStack, cancelled: Event) -> None:
        """Wait for this run's own items as long as they take, and for other runs only briefly."""
        deadline = time.monotonic() + _WAIT_SECONDS
        while not any(_take(f"{self._prefix}-place-{place}", held) for place in range(self.limit)):
            if self._own:
                deadline = time.monotonic() + _WAIT_SECONDS
            if time.monotonic() > deadline:
                raise NotStartedError(f"other runs hold as many issues as maxConcurrentClaims allows ({self.limit})")
            if cancelled.wait(_POLL_SECONDS):
                raise CommandCancelledError
        self._own.append(subject)
        held.callback(self._own.remove, subject)


@contextmanager
def hold_run(run_id: str) -> Iterator[None]:
    """Raises `InputError` if another process has the run."""
    with ExitStack() as held:
        if not _take_despite_glances(f"run-{run_id}", held):
            raise InputError(f"the run {run_id} is still going on in another process; wait for it, or stop it")
        held.callback((_locks_folder() / f"run-{run_id}.lock").unlink, missing_ok=True)
        yield


def is_running(run_id: str) -> bool:
    try:
        with ExitStack() as held:
            return not _take(f"run-{run_id}", held)
    except OSError:  # A folder that cannot be written has no run going on in it.
        return False


def _locks_folder() -> Path:
    return data_folder() / "locks"


def _take_despite_glances(name: str, held: ExitStack) -> bool:
    """A process that only asks whether a lock is held takes it for a moment."""
    if _take(name, held):
        return True
    time.sleep(_POLL_SECONDS)
    return _take(name, held)


def _take(name: str, held: ExitStack) -> bool:
    with ExitStack() as trying:
        if not try_lock(_locks_folder() / name, trying):
            return False
        held.enter_context(trying.pop_all())
        return True
