"""Drawing in a terminal. Text is never read as markup, and cannot carry escape codes."""

import shutil
import sys
from collections.abc import Iterable

from rich import box
from rich.console import Console, RenderableType
from rich.segment import Segment
from rich.table import Column, Table

from outrider.engine.text import printable

__all__ = ["show", "table"]

_PIPE_WIDTH = 120


def show(*parts: RenderableType) -> None:
    """Print strings and rich renderables to standard output, one below the other."""
    width = None if sys.stdout.isatty() else shutil.get_terminal_size((_PIPE_WIDTH, 0)).columns
    console = _Console(markup=False, emoji=False, highlight=False, width=width)
    for part in parts:
        console.print(_Inert(part), crop=False)


def table(*columns: str | Column, title: str | None = None) -> Table:
    """An empty table in the house style, whose cells wrap and are never cut."""
    headed = (Column(column, overflow="fold") if isinstance(column, str) else column for column in columns)
    return Table(*headed, title=title, title_justify="left", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich would exit with 1, which is a verdict here


class _Inert:
    """Renders its content without control codes or trailing blanks, so that no caller has to remember to."""

    def __init__(self, content: RenderableType) -> None:
        self._content = content

    def __rich_console__(self, console: Console, options: object) -> Iterable[Segment]:
        for line in Segment.split_lines(console.render(self._content)):
            width = len("".join(segment.text for segment in line).rstrip())
            for text, style, _ in line:
                kept = printable(text[:width])
                width -= len(kept)
                yield Segment(kept.encode(console.encoding, "replace").decode(console.encoding), style)
            yield Segment.line()
