"""The evidence that a fix changes a piece of a file. Each signal has a value for each piece."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from outrider.engine.map.arrays import (
    Floats,
    Indexes,
    grouped,
    locate,
    ngrams,
    rarity,
    run_weights,
    scaled,
    shared_runs,
    sums,
)
from outrider.engine.map.digest import keys_of, name_of, sequence_of
from outrider.engine.map.mentions import NamedFiles
from outrider.engine.map.piece_table import PieceTable
from outrider.engine.map.query import TaskQuery
from outrider.engine.tokens import terms

__all__ = ["PieceSignals"]

_CONSTRUCTORS = ("init", "new", "constructor", "initialize")
# A line number in a task is often from another version, so the pieces around it count too.
_LINES_OF_DRIFT = 30
_MOST_POINTERS = 50
_K1 = 1.2


class PieceSignals:
    def __init__(self, table: PieceTable, query: TaskQuery) -> None:
        self._table, self._query = table, query
        places, self._columns = locate(query.keys, table.keys)
        self._holders = table.owners[places]
        self._weights = query.weights * query.in_prose
        self._short_names = [re.split(r"[.:]", symbol.name)[-1] for symbol in table.symbols]
        self._names = list(map(name_of, self._short_names))
        _, namesakes = grouped(self._names)
        self._distinctness: Floats = sums(namesakes)[namesakes] ** -0.5
        """Of each symbol's name: less than 1 if others have it too."""
        self._in_function = table.is_function[table.symbol]

    def all(self, named: Sequence[NamedFiles], file_scores: Floats) -> dict[str, Floats]:
        signals = self._wording() | self._naming() | self._shape()
        signals["pointed_at"] = self._pointed_at(named)
        signals["file"] = file_scores[self._table.file] - file_scores.max()
        return signals | self._calls(signals)

    def _wording(self) -> dict[str, Floats]:
        table, query = self._table, self._query
        width = len(query.keys)
        cells = np.unique(self._holders * width + self._columns, return_counts=True)[0]
        telling = rarity(sums(cells % width, None, width), table.size)
        each_piece = np.arange(table.size)
        text = self._bm25(each_piece, telling * self._weights, b=0.5)
        best_in_file = np.full(table.file.max(initial=0) + 1, 1e-9)
        np.maximum.at(best_in_file, table.file, text)
        return {
            "text": text / best_in_file[table.file],
            "title": scaled(self._bm25(each_piece, telling * query.in_title, b=0.5)),
            "definition_text": scaled(self._bm25(table.symbol, telling * self._weights, b=0.75)),
            "pairs": self._runs(2),
            "triples": self._runs(3),
        }

    def _bm25(self, groups: Indexes, weights: Floats, b: float) -> Floats:
        """Score groups of pieces as documents, and return for each piece the score of its group."""
        width, size = len(weights), groups.max(initial=0) + 1
        cells, counts = np.unique(groups[self._holders] * width + self._columns, return_counts=True)
        lengths = sums(groups[self._table.owners], None, size)
        damping = _K1 * (1 - b + b * lengths / max(lengths.mean(), 1))
        values = weights[cells % width] * counts / (counts + damping[cells // width])
        return sums(cells // width, values, size)[groups]

    def _runs(self, length: int) -> Floats:
        """Score the runs of terms that a piece shares with the task, such as quoted code or an error message."""
        table = self._table
        holders, places = shared_runs(ngrams(self._query.sequence, length), ngrams(table.keys, length), table.owners)
        values = run_weights(places)
        return np.sqrt(scaled(sums(holders, values, table.size), 1))

    def _naming(self) -> dict[str, Floats]:
        table, query = self._table, self._query
        in_title, as_code = self._whole_names(query.title_names), self._whole_names(query.code_names)
        title_terms, task_terms = self._name_terms([query.in_title, self._weights])
        return {
            "name_in_title": in_title[table.symbol] * self._in_function,
            "name_as_code": as_code[table.symbol] * self._in_function,
            "name_like_title": title_terms[table.symbol] * self._in_function,
            "name_like_task": task_terms[table.symbol] * self._in_function,
            "class_in_title": in_title[table.container],
            "class_like_title": title_terms[table.container],
        }

    def _whole_names(self, weights: Mapping[str, float]) -> Floats:
        values: Floats = np.array([weights.get(name, 0) for name in self._names], float)
        return values * self._distinctness

    def _name_terms(self, weightings: Sequence[Floats]) -> list[Floats]:
        """Score each symbol by the task's terms in its name, once for each weighting of those terms."""
        keys = [set(sequence_of(name).tolist()) for name in self._short_names]
        sizes = np.array(list(map(len, keys)), np.intp)
        places, columns = locate(self._query.keys, np.array([key for own in keys for key in own], np.uint32))
        symbols = np.repeat(np.arange(len(keys)), sizes)[places]
        telling = rarity(sums(columns, None, len(self._query.keys)), len(keys))
        totals = [sums(symbols, (telling * weights)[columns], len(keys)) for weights in weightings]
        return [scaled(total / np.sqrt(np.maximum(sizes, 1))) for total in totals]

    def _shape(self) -> dict[str, Floats]:
        """Return what makes a piece likely to change whatever the task's words are."""
        table, names = self._table, self._names
        is_test, is_constructor = np.zeros((2, len(names)))
        for index, (name, parent) in enumerate(zip(names, table.parents.tolist(), strict=True)):
            is_test[index] = name.startswith("test") or names[parent] in ("test", "tests")
            is_constructor[index] = name in _CONSTRUCTORS or name == names[parent]
        return {
            "length": np.log(table.length),
            "code": np.log1p(table.code_lines),
            "branches": np.log1p(table.branches),
            "file_length": np.log1p(sums(table.file, table.code_lines.astype(float)))[table.file],
            "constructor": is_constructor[table.symbol] * self._in_function,
            "test": is_test[table.symbol],
        }

    def _pointed_at(self, named: Sequence[NamedFiles]) -> Floats:
        """Score the pieces at the lines that a traceback or a link gives, the innermost frame most."""
        table = self._table
        values = np.zeros(table.size)
        present = set(table.symbols_by_file)
        pointers = [each for each in named if each.mention.line and not present.isdisjoint(each.files)]
        for depth, (mention, files, _) in enumerate(pointers[:_MOST_POINTERS], 1):
            distance = np.maximum(table.line - mention.line, mention.line - table.end_line).clip(0)
            nearness = np.isin(table.file, files) * np.exp(-distance / _LINES_OF_DRIFT)
            values = np.maximum(values, nearness / np.sqrt(depth))
        return values

    def _calls(self, signals: Mapping[str, Floats]) -> dict[str, Floats]:
        """Score the functions that matching pieces use, and the pieces that use matching functions, by name."""
        table = self._table
        parts = ("definition_text", "title", "name_in_title", "name_as_code", "name_like_title", "triples")
        seed = np.sum([signals[part] for part in parts], 0)
        likelihood = np.exp(2 * (seed - seed.max(initial=0)))

        # The last term of a name is the whole of it.
        wholes = ["".join(terms(name)[-1:]) for name in self._short_names]
        keys, name_by_symbol = np.unique(keys_of(wholes), return_inverse=True)
        name_by_piece = name_by_symbol[table.symbol]
        users, used = shared_runs(keys, table.keys, table.owners)
        is_other = name_by_piece[users] != used
        users, used = users[is_other], used[is_other]
        specificity = 1 / np.sqrt(sums(used, None, len(keys)) + 1)

        wanted = (sums(used, likelihood[users], len(keys)) * specificity)[name_by_symbol]
        matching = np.zeros(len(keys))
        np.maximum.at(matching, name_by_piece, likelihood * self._in_function)
        return {
            "called": np.sqrt(scaled(wanted * table.is_function * self._distinctness))[table.symbol],
            "calls": np.sqrt(scaled(sums(users, (matching * specificity)[used], table.size))),
        }
