"""The pieces of some files as arrays."""

from collections.abc import Sequence

import numpy as np

from outrider.engine.map.arrays import Floats, Indexes, Keys
from outrider.engine.map.pieces import Piece
from outrider.engine.map.reader import FileReader, FileTerms
from outrider.engine.map.symbols import CALLABLE_KINDS, Symbol, parents_of

__all__ = ["PieceTable"]

_TOP_LEVEL = Symbol("file", "", "", 1, 1)


class PieceTable:
    """The pieces of some files, one after another, and the terms that each holds.

    Each file's symbols start with one that stands for its top level, so that every piece has a symbol.
    """

    def __init__(self, reader: FileReader, files: Sequence[int]) -> None:
        pieces: list[Piece] = []
        self.symbols: list[Symbol] = []
        self.symbols_by_file: dict[int, range] = {}
        """A file's own symbols, without its top level."""
        parents, piece_files, piece_symbols = [], [], []
        keys, owners = [np.empty(0, np.uint32)], [np.empty(0, np.intp)]
        for file, (entry, own), terms in zip(files, reader.parsed(files), reader.terms(files), strict=True):
            first = len(self.symbols) + 1
            self.symbols += [_TOP_LEVEL, *entry.symbols]
            self.symbols_by_file[file] = range(first, len(self.symbols))
            parents += [first + parent for parent in (-1, *parents_of(entry.symbols))]
            piece_files += [file] * len(own)
            piece_symbols += [first + piece.symbol for piece in own]
            held_keys, holders = _held_terms(own, terms)
            keys.append(held_keys)
            owners.append(holders + len(pieces))
            pieces += own

        self.size = len(pieces)
        self.keys: Keys = np.concatenate(keys)
        self.owners: Indexes = np.concatenate(owners)
        """The piece of each key."""
        self.parents: Indexes = np.array(parents, np.intp)
        """The symbol that encloses each symbol."""
        self.is_function: Floats = np.array([symbol.kind in CALLABLE_KINDS for symbol in self.symbols], float)

        # These arrays have a value for each piece.
        self.file: Indexes = np.array(piece_files, np.intp)
        self.symbol: Indexes = np.array(piece_symbols, np.intp)
        self.container: Indexes = np.where(self.is_function[self.symbol], self.parents[self.symbol], self.symbol)
        """Its class or module, or else its file's top level."""
        columns = np.array(pieces, np.intp).reshape(-1, len(Piece._fields)).T
        self.line, self.end_line, _, self.code_lines, self.branches = columns
        self.length: Indexes = self.end_line - self.line + 1

    def name_of(self, symbol: int) -> str:
        """Return a symbol's name after that of its class, such as `Cart.total`."""
        own, parent = self.symbols[symbol], self.symbols[self.parents[symbol]]
        is_member = own.kind in CALLABLE_KINDS and parent.name and parent.kind != "namespace"
        return f"{parent.name}.{own.name}" if is_member else own.name


def _held_terms(pieces: Sequence[Piece], terms: FileTerms) -> tuple[Keys, Indexes]:
    """Return the keys that are in some piece, and the piece of each."""
    ends = np.array([piece.end_line for piece in pieces], np.intp)
    starts = np.array([*(piece.line for piece in pieces), np.iinfo(np.intp).max], np.intp)
    holders = np.searchsorted(ends, terms.lines)
    is_held = starts[holders] <= terms.lines
    return terms.keys[is_held], holders[is_held]
