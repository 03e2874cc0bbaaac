"""Comparing text, and keeping other people's text inert when it is shown."""

import re
from collections.abc import Iterable, Sequence

__all__ = [
    "counted",
    "dollars",
    "escape_markdown",
    "fence",
    "fold",
    "indent_of",
    "last_line",
    "line_at",
    "markdown_table",
    "printable",
    "shorten",
    "squeeze",
    "strip_colours",
    "word_pattern",
]

_COLOURS = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")
_LINE_BREAKS = re.compile(r"[\r\n\t]+")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|~]")
# Control codes but tab and newline, the marks that reorder text, and lone surrogates.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def fold(text: str) -> str:
    return text.strip().lower()


def squeeze(text: str) -> str:
    """Trim, and turn each run of whitespace into one space."""
    return " ".join(text.split())


def shorten(text: str, length: int) -> str:
    """One line of at most `length` characters, with an ellipsis where it was cut."""
    line = squeeze(text)
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def last_line(text: str) -> str:
    """Return the last line that is not blank. That is where a program says why it failed."""
    return text.strip().rpartition("\n")[2]


def line_at(text: str, position: int) -> int:
    """Return the number, from 1, of the line that holds a position."""
    return text.count("\n", 0, position) + 1


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 file`, `1,200 files`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def dollars(amount: float | None) -> str:
    """Write a cost in cents, or more finely if it is below ten of them. An unknown one is a dash."""
    if amount is None:
        return "-"
    return f"${amount:.3f}" if round(amount, 2) != round(amount, 3) and amount < 0.1 else f"${amount:,.2f}"


def word_pattern(*alternatives: str) -> re.Pattern[str]:
    """Match any of these regular expressions between ASCII word boundaries, ignoring case."""
    return re.compile(rf"(?<![A-Za-z0-9_])(?:{'|'.join(alternatives)})(?![A-Za-z0-9_])", re.IGNORECASE)


def printable(text: str) -> str:
    """Replace whatever could steer a terminal."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def strip_colours(text: str) -> str:
    """A program's output without the escape codes for colours and the cursor."""
    return _COLOURS.sub("", text) if "\x1b" in text else text


def escape_markdown(text: str) -> str:
    """One line of Markdown that cannot add a row, cell, heading, link or tag."""
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", _LINE_BREAKS.sub(" ", text))


def markdown_table(columns: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    """A table whose cells are escaped. It is empty if there are no rows."""
    lines = [f"| {' | '.join(map(escape_markdown, cells))} |" for cells in (columns, ["---"] * len(columns), *rows)]
    return "\n".join(lines) if lines[2:] else ""


def fence(text: str, language: str = "text") -> str:
    """A Markdown code block that the text cannot close."""
    ticks = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{ticks}{language}\n{text.rstrip()}\n{ticks}"
