"""Ranking pieces by a weighted sum of signals, and joining the best into spans."""

from collections.abc import Mapping

import numpy as np

from outrider.engine.map.arrays import Floats, Indexes
from outrider.engine.map.corpus import Corpus
from outrider.engine.map.piece_table import PieceTable
from outrider.engine.map.result import RankedSpan

__all__ = ["PIECE_WEIGHTS", "PieceRanking", "worth_per_line"]

# Fitted by `python -m bench.map_fit`.
PIECE_WEIGHTS = {
    "file": 0.69,
    "text": 2.31,
    "title": 0.4,
    "definition_text": 1.09,
    "pairs": 0.52,
    "triples": 0.69,
    "name_in_title": 0.08,
    "name_as_code": 1.05,
    "name_like_title": 0.7,
    "name_like_task": 0.92,
    "class_in_title": 0.9,
    "class_like_title": 0.77,
    "pointed_at": 2.73,
    "called": 0.33,
    "calls": 0.79,
    "length": -0.38,
    "code": 0.95,
    "branches": 0.27,
    "file_length": -0.58,
    "constructor": -1.15,
    "test": -0.78,
}

_LINES_LISTED = 300
_LONGEST_SPAN = 60
# Opening a span costs a reader as much as this many lines do.
_OPENING_COST = 8
# A symbol is worth a place in the outline if it has a word of the task, and is within this of the best in its file.
_RELEVANT_MARGIN = 2.5


def worth_per_line(scores: Floats, lengths: Indexes) -> Floats:
    """Turn the logarithm of each piece's chance into that of its chance for each line that must be read."""
    worth: Floats = scores - np.log(lengths + _OPENING_COST)
    return worth


class PieceRanking:
    def __init__(self, table: PieceTable, signals: Mapping[str, Floats]) -> None:
        self.table, self.signals = table, signals
        total = np.sum([weight * signals[name] for name, weight in PIECE_WEIGHTS.items()], 0)
        self._scores: Floats = np.round(worth_per_line(total, table.length), 3) + 0.0

    def spans(self, corpus: Corpus) -> tuple[RankedSpan, ...]:
        """Return about 300 lines, best first. Neighbouring pieces of one definition become one span."""
        table = self.table
        order = np.argsort(-self._scores, kind="stable")
        lines_before = np.cumsum(table.length[order]) - table.length[order]
        waiting = dict.fromkeys(order[lines_before < _LINES_LISTED].tolist())
        spans = []
        while waiting:
            best = next(iter(waiting))
            first, last = self._grow(best, waiting)
            for piece in range(first, last + 1):
                del waiting[piece]
            path, name = corpus.paths[table.file[best]], table.name_of(table.symbol[best])
            spans.append(
                RankedSpan(path, int(table.line[first]), int(table.end_line[last]), name, float(self._scores[best]))
            )
        return tuple(spans)

    def relevance(self) -> dict[int, list[float]]:
        """Return for each file a score for each of its symbols, which is above 0 if the symbol matches."""
        table = self.table
        best = np.full(len(table.symbols), -1e3)
        np.maximum.at(best, table.symbol, self._scores - 100 * (self.signals["text"] == 0))
        relevance = {}
        for file, symbols in table.symbols_by_file.items():
            own = best[symbols.start : symbols.stop]
            relevance[file] = (own - max(own.max(initial=-50), -50) + _RELEVANT_MARGIN).tolist()
        return relevance

    def _grow(self, piece: int, among: Mapping[int, None]) -> tuple[int, int]:
        """Return the first and the last of the pieces that join this one."""
        table = self.table

        def joins(first: int, last: int) -> bool:
            if first not in among or last not in among or table.symbol[first] != table.symbol[last]:
                return False
            lines = table.end_line[last] - table.line[first] + 1
            return bool(lines <= _LONGEST_SPAN and lines == table.length[first : last + 1].sum())

        first = last = piece
        while joins(first, last + 1):
            last += 1
        while joins(first - 1, last):
            first -= 1
        return first, last
