"""Doing jobs in parallel: in this process, or on the workers of a Dask cluster.

A job carries all that it needs, and its result all that it found, so no file system is shared.
"""

import logging
import os
import threading
import uuid
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib import import_module
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from outrider.errors import InputError, SourceError
from outrider.harness.shell import Shell

__all__ = ["Executor", "open_executor"]

_J = TypeVar("_J")
_R = TypeVar("_R")
_MAX_DEFAULT_JOBS = 4
_CONNECT_SECONDS = 10
_WORKER_WAIT_SECONDS = 60
# Dask sets these for its workers, and they can change what a test does.
_SET_BY_DASK = "PYTHONHASHSEED", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MALLOC_TRIM_THRESHOLD_"


class Executor(ABC):
    def map(self, work: Callable[[Shell, _J], _R], jobs: Iterable[_J]) -> Iterator[tuple[_J, _R | BaseException]]:
        """Each job with its result or its failure, as they end. Jobs are drawn one ahead of those in flight."""
        ended: SimpleQueue[Any] = SimpleQueue()
        running: dict[Any, _J] = {}

        def collect() -> tuple[_J, _R | BaseException]:
            future = ended.get()
            return running.pop(future), self._outcome(future)

        for job in jobs:
            while running and (not ended.empty() or len(running) >= self._width()):
                yield collect()
            future = self._submit(work, job)
            running[future] = job
            future.add_done_callback(ended.put)
        while running:
            yield collect()

    @abstractmethod
    def close(self) -> None:
        """End the jobs in flight."""

    @abstractmethod
    def _width(self) -> int:
        """How many jobs may be in flight."""

    @abstractmethod
    def _submit(self, work: Callable[[Shell, _J], _R], job: _J) -> Any:
        """Start a job, and give its future."""

    def _outcome(self, future: Any) -> Any:
        return future.exception() or future.result()


def open_executor(jobs: int | None = None, scheduler: str | None = None) -> closing[Executor]:
    """Give an executor for a `with` block: the Dask cluster at `scheduler`, or else `jobs` threads of this process."""
    if scheduler:
        return closing(_ClusterExecutor(scheduler, jobs))
    return closing(_LocalExecutor(jobs or min(os.cpu_count() or 1, _MAX_DEFAULT_JOBS)))


class _LocalExecutor(Executor):
    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._pool = ThreadPoolExecutor(jobs)
        self._closing = threading.Event()
        self._shells: dict[int, Shell] = {}

    def close(self) -> None:
        self._closing.set()
        self._pool.shutdown(cancel_futures=True)
        for shell in self._shells.values():
            shell.close()

    def _width(self) -> int:
        return self._jobs

    def _submit(self, work: Callable[[Shell, _J], _R], job: _J) -> Any:
        return self._pool.submit(lambda: work(self._own_shell(), job))

    def _own_shell(self) -> Shell:
        thread = threading.get_ident()
        if thread not in self._shells or not self._shells[thread].is_open:
            self._shells[thread] = Shell(self._closing.is_set)
        return self._shells[thread]


class _ClusterExecutor(Executor):
    def __init__(self, address: str, jobs: int | None) -> None:
        self._jobs = jobs
        try:
            distributed = import_module("distributed")
        except ImportError as error:
            raise InputError("--scheduler needs Dask; install outrider with its extra `cluster`") from error
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except ValueError as error:
            raise InputError(f"{address} is not a scheduler's address; write it like tcp://HOST:8786") from error
        except OSError as error:
            raise SourceError(f"cannot reach the scheduler at {address}: {error}") from error
        try:
            self._client.wait_for_workers(1, timeout=_WORKER_WAIT_SECONDS)
        except TimeoutError as error:
            self.close()
            raise SourceError(f"the scheduler at {address} has no worker; start one with `dask worker`") from error

    def close(self) -> None:
        log = logging.getLogger("distributed.client")  # it prints a traceback if the scheduler is gone
        was_disabled, log.disabled = log.disabled, True
        try:
            self._client.close()
        finally:
            log.disabled = was_disabled

    def _width(self) -> int:
        with self._connection():
            return self._jobs or max(1, sum(self._client.nthreads().values()))

    def _submit(self, work: Callable[[Shell, _J], _R], job: _J) -> Any:
        # Wrapped, because Dask would search the job's collections for tasks of its own.
        with self._connection(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            remote = _RemoteJob(work, job, {name: os.environ.get(name) for name in _SET_BY_DASK})
            return self._client.submit(remote, key=f"outrider-{uuid.uuid4().hex}")

    def _outcome(self, future: Any) -> Any:
        with self._connection():
            return super()._outcome(future)

    @contextmanager
    def _connection(self) -> Iterator[None]:
        """Dask cancels every future when it loses the scheduler, and queues new ones that may never be sent."""
        lost = SourceError("the scheduler was lost; run the same command again to resume")
        if self._client.status != "running":
            raise lost
        try:
            yield
        except (OSError, CancelledError) as error:
            raise lost from error


@dataclass
class _RemoteJob(Generic[_J, _R]):
    """A job as a worker receives it."""

    work: Callable[[Shell, _J], _R]
    job: _J
    variables: dict[str, str | None]
    """What the user's own process has for the variables that Dask sets."""

    def __call__(self) -> _R:
        for name, value in self.variables.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
        worker = import_module("distributed").get_worker()
        task = worker.state.tasks[worker.get_current_task()]
        with Shell(lambda: task.state == "cancelled" or worker.status.name in ("closing", "closed")) as shell:
            return self.work(shell, self.job)
