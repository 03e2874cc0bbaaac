"""Progress on standard error: a bar in a terminal, and in a log a line for each step that takes long."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from outrider.engine.text import printable
from outrider.sources.progress import Progress

__all__ = ["progress_bar"]

_QUIET_SECONDS = 30.0


@contextmanager
def progress_bar(quiet_seconds: float = _QUIET_SECONDS) -> Iterator[Progress]:
    """Give a bar that vanishes when the work ends. Without a terminal, nothing is printed for `quiet_seconds`."""
    with _bar() if sys.stderr.isatty() else _slow_steps(quiet_seconds) as progress:
        yield progress


@contextmanager
def _slow_steps(quiet_seconds: float) -> Iterator[Progress]:
    """Whoever reads a log, or waits for a command that an agent ran, must be able to tell slow from stuck."""
    current = ""
    has_ended = threading.Event()

    def advance(activity: str, done: int, total: int | None) -> None:
        nonlocal current
        current = f"{activity}: {done:,} of {total:,}" if total else activity

    def watch() -> None:
        printed = ""
        while not has_ended.wait(quiet_seconds):
            if current != printed:
                printed = current
                with suppress(OSError):  # A reader that has gone does not stop the work.
                    print(f"{printable(printed)}...", file=sys.stderr, flush=True)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield advance
    finally:
        has_ended.set()
        watcher.join()


@contextmanager
def _bar() -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    label = progress.TextColumn("{task.description}", markup=False)
    columns = (label, progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn())
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None, visible=False)

        def advance(activity: str, done: int, total: int | None) -> None:
            bar.tasks[0].total = total  # `update` cannot return to an unknown total
            bar.update(task, description=printable(activity), completed=done, visible=True)

        yield advance
