"""Spreading pure work over the machine's cores."""

import os
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from threading import Thread
from typing import TypeVar

__all__ = ["map_in_processes"]

_T = TypeVar("_T")
_R = TypeVar("_R")
_MAX_WORKERS = 4


def map_in_processes(work: Callable[[_T], _R], items: Iterator[_T]) -> Iterator[_R]:
    """Like `map`, in other processes. It takes only a few items ahead of its results, so memory stays small."""
    # Unlike multiprocessing, loky neither forks a process that has threads nor runs the caller's script again.
    import loky

    workers = min(loky.cpu_count(), _MAX_WORKERS)
    with loky.ProcessPoolExecutor(workers, initializer=_end_with, initargs=(os.getpid(),)) as pool:
        pending = [pool.submit(work, item) for item in islice(items, workers + 1)]
        while pending:
            yield pending.pop(0).result()
            pending += [pool.submit(work, item) for item in islice(items, 1)]


def _end_with(parent: int) -> None:
    """Leave an interrupt to the parent, and do not outlive one that was killed."""
    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            watched = psutil.Process(parent)
            while watched.is_running() and watched.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=watch, daemon=True).start()
