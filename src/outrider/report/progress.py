"""A progress bar, which costs nothing to import when nobody watches."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from outrider.engine.text import printable
from outrider.sources.progress import Progress, no_progress

__all__ = ["progress_bar"]


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error that vanishes when the work ends. Silent unless that is a terminal."""
    if not sys.stderr.isatty():
        yield no_progress
        return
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
