"""The outline of some files, and its text within a budget of characters."""

from collections.abc import Sequence
from typing import NamedTuple

from outrider.engine.map.symbols import Symbol, find_symbols, parents_of
from outrider.engine.records import Record
from outrider.engine.text import counted, printable, squeeze
from outrider.engine.toolchain.languages import parsed_language_of
from outrider.engine.toolchain.syntax import Overdue, ParseError
from outrider.errors import InputError

__all__ = [
    "BINARY",
    "DEFAULT_BUDGET",
    "MAX_FILE_BYTES",
    "OVERSIZED",
    "UNSUPPORTED",
    "Entry",
    "Fitted",
    "SourceFile",
    "build_repo_map",
    "check_budget",
    "fit_outline",
    "is_binary",
    "outline_file",
    "render_repo_map",
]

DEFAULT_BUDGET = 8000
MAX_FILE_BYTES = 2 * 2**20

BINARY = "binary"
OVERSIZED = f"larger than {MAX_FILE_BYTES // 2**20} MiB"
UNSUPPORTED = "unsupported language"

# A line's turn comes at (its place in its file) * (its file's place + the offset), and later if it matches nothing.
_RANK_OFFSET = 2
_UNMATCHED_DELAY = 6
_MAX_INDENT = 8


class SourceFile(Record, frozen=True):
    path: str
    text: str


class Entry(Record, frozen=True):
    """One file of an outline."""

    path: str
    language: str | None = None
    symbols: tuple[Symbol, ...] = ()
    skipped: str | None = None
    """Why its symbols could not be read."""
    tests: tuple[str, ...] = ()


class Fitted(NamedTuple):
    text: str
    truncated: bool
    """Some of the entries did not fit."""


def is_binary(text: str) -> bool:
    return "\0" in text[:8000]  # as git judges it


def build_repo_map(files: Sequence[SourceFile]) -> list[Entry]:
    """The symbols of each file, in the order given. A file that cannot be outlined says why in `skipped`."""
    return [outline_file(file) for file in files]


def outline_file(file: SourceFile, overdue: Overdue = None) -> Entry:
    language = parsed_language_of(file.path)
    if language is None:
        return Entry(file.path, skipped=UNSUPPORTED)
    if len(file.text) > MAX_FILE_BYTES:
        return Entry(file.path, language.name, skipped=OVERSIZED)
    if is_binary(file.text):
        return Entry(file.path, language.name, skipped=BINARY)
    try:
        return Entry(file.path, language.name, tuple(find_symbols(file.text, language, overdue)))
    except ParseError as error:
        return Entry(file.path, language.name, skipped=str(error))


def render_repo_map(entries: Sequence[Entry], budget: int = DEFAULT_BUDGET) -> str:
    """The outline as text of at most `budget` characters. Earlier files get more room, and `…` marks each cut."""
    return fit_outline(entries, budget).text


def check_budget(budget: int) -> None:
    if budget < 0:
        raise InputError(f"the budget is {budget}; give a number of characters, 0 or more")


def fit_outline(
    entries: Sequence[Entry], budget: int, relevance: Sequence[Sequence[float]] = (), more_files: int = 0
) -> Fitted:
    """Spend the budget on the earlier files and, within each, on the symbols of most `relevance`.

    `more_files` counts the files that follow the entries.
    """
    check_budget(budget)
    blocks = [_FileBlock(entry) for entry in entries]
    whole = "".join(block.text(whole=True) for block in blocks) + _more(more_files)
    if len(whole) <= budget:
        return Fitted(whole, False)

    opened = _spend(blocks, _turns(entries, relevance), budget - len(_more(len(blocks) + more_files)))
    text = "".join(block.text() for block in blocks[:opened]) + _more(len(blocks) - opened + more_files)
    if len(text) > budget:
        text = "…\n" if budget > 1 else ""
    return Fitted(text, True)


def _turns(entries: Sequence[Entry], relevance: Sequence[Sequence[float]]) -> list[tuple[int, int]]:
    """Return the order in which lines get room, as pairs of a file's rank and a symbol's index. A heading has -1."""
    turns = []
    for rank, entry in enumerate(entries, 1):
        scores = relevance[rank - 1] if relevance else [-symbol.depth for symbol in entry.symbols]
        turns.append((rank, rank, -1))
        for place, index in enumerate(sorted(range(len(scores)), key=scores.__getitem__, reverse=True), 1):
            delay = 1 if scores[index] > 0 else _UNMATCHED_DELAY
            turns.append(((rank + _RANK_OFFSET) * place * delay, rank, index))
    return [(rank, index) for _, rank, index in sorted(turns)]


def _spend(blocks: Sequence["_FileBlock"], turns: Sequence[tuple[int, int]], room: int) -> int:
    """Show each line that fits when its turn comes. Return how many files got their heading."""
    opened = 0
    for rank, index in turns:
        block = blocks[rank - 1]
        if index >= 0 and rank <= opened:
            room -= block.show(index, room)
        elif index < 0 and rank == opened + 1 and len(block.text()) <= room:
            room -= len(block.text())
            opened = rank
    return opened


class _FileBlock:
    """The lines of one file, and which of them are shown."""

    def __init__(self, entry: Entry) -> None:
        self._head = _line(0, entry.path + (f" ({entry.skipped})" if entry.skipped else ""))
        if entry.tests:
            self._head += _line(1, f"tests: {', '.join(entry.tests)}")
        self._lines = [_line(symbol.depth + 1, f"{symbol.line}: {symbol.signature}") for symbol in entry.symbols]
        self._shown: set[int] = set()
        self._parents = parents_of(entry.symbols)

    def show(self, index: int, room: int) -> int:
        """Show a symbol and those that enclose it, if they fit. Returns the characters spent."""
        wanted = []
        while index >= 0 and index not in self._shown:
            wanted.append(index)
            index = self._parents[index]
        hidden = len(self._lines) - len(self._shown)
        cost = sum(len(self._lines[i]) for i in wanted) + len(_cut(hidden - len(wanted))) - len(_cut(hidden))
        if cost > room:
            return 0
        self._shown.update(wanted)
        return cost

    def text(self, *, whole: bool = False) -> str:
        lines = self._lines if whole else [self._lines[index] for index in sorted(self._shown)]
        return self._head + "".join(lines) + _cut(len(self._lines) - len(lines))


def _line(indent: int, text: str) -> str:
    return f"{'  ' * min(indent, _MAX_INDENT)}{printable(text if text.isprintable() else squeeze(text))}\n"


def _cut(symbols: int) -> str:
    return f"  … {symbols} more\n" if symbols else ""


def _more(files: int) -> str:
    return f"… {counted(files, 'more file')}\n" if files else ""
