"""Issues that read like a given one. They are shown to a person, and never declared duplicates.

The score is a cosine over which terms two issues have, with a title's terms counted more. Two budgets keep the cost
linear: the issues share one of characters, and the queries share one of postings, which each spends on the terms that
tell most for their cost. Neither is felt below a few thousand issues.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, count, pairwise

import numpy as np
from numpy.typing import NDArray

from outrider.engine.issues import Issue, Item, PullRequest
from outrider.engine.scout.vocabulary import cited_numbers
from outrider.engine.tokens import word_terms, words

__all__ = ["SimilarIssues"]

_MOST_SIMILAR = 5
_TITLE_WEIGHT = 1.5
_RARITY_POWER = 0.6
_CITED_GAIN = 1.5
_PIVOT = 0.75
"""How far a score is divided by an issue's own length, and not by the mean. The plain cosine favours short issues."""
_STEM_LETTERS = 5
"""`recursive` and `recursion`, or `config` and `configuration`, are one term."""
_CHARACTERS_IN_ALL, _FEWEST_CHARACTERS, _MOST_CHARACTERS = 12_000_000, 500, 2_000
_POSTINGS_IN_ALL, _FEWEST_POSTINGS = 12_000_000, 1_000
_CELLS = 2**18
"""The scores of one batch of queries, few enough to stay in the processor's cache."""
_ADDRESS = re.compile(r"https?://\S+")

_Indexes = NDArray[np.intp]
_Weights = NDArray[np.float64]


class SimilarIssues:
    """An index of issues, which can be asked about any of them and about the pull requests given with them."""

    def __init__(self, issues: Sequence[Issue], pulls: Sequence[PullRequest] = ()) -> None:
        items: list[Item] = [*issues, *pulls]
        self._issues, self._size = issues, max(1, len(items))
        self._places = {(type(item), item.number): place for place, item in enumerate(items)}
        self._length = min(_MOST_CHARACTERS, max(_FEWEST_CHARACTERS, _CHARACTERS_IN_ALL // self._size))
        # One entry for each term of each item, sorted by term and so with a term's issues before its pull requests.
        self._owners, self._terms, weights = _entries(items, self._length)
        holders = np.bincount(self._terms)
        weights *= (np.log((self._size + 10) / (holders + 0.5)) ** _RARITY_POWER)[self._terms]
        lengths = np.sqrt(np.bincount(self._owners, weights**2, self._size))
        self._weights = weights / (_PIVOT * lengths + (1 - _PIVOT) * lengths.mean())[self._owners]
        self._starts = holders.cumsum() - holders
        self._postings = np.bincount(self._terms[self._owners < len(issues)], minlength=len(holders))

    def to_each(self, items: Sequence[Item], least_score: float = 0) -> list[list[Issue]]:
        """For each item, the five issues most like it, best first."""
        chance = min(0.2, 0.05 + 0.5 / self._size**0.5)  # among few issues, common words seem rare
        found: list[list[Issue]] = [[] for _ in items]
        for row, other in self._best(items, max(chance, least_score)) if items else ():
            found[row].append(self._issues[other])
        return found

    def _best(self, items: Sequence[Item], least: float) -> Iterator[tuple[int, int]]:
        """Pairs of an item's position and the place of an issue like it. A batch of items is scored at a time."""
        size, places = self._size, np.array([self._places[type(item), item.number] for item in items])
        rows, entries = self._queries(places)
        batch = max(1, _CELLS // max(size, 8 * _FEWEST_POSTINGS))
        table = np.zeros(batch * size)
        edges = rows.searchsorted(np.arange(0, len(items) + batch, batch)).tolist()
        for first, (start, end) in zip(count(0, batch), pairwise(edges)):
            terms = self._terms[entries[start:end]]
            counts, asked = self._postings[terms], places[first : first + batch]
            postings = _ranges(self._starts[terms], counts)
            cells = self._owners[postings] + ((rows[start:end] - first) * size).repeat(counts)
            np.add.at(table, cells, self._weights[postings] * self._weights[entries[start:end]].repeat(counts))
            table[np.arange(len(asked)) * size + asked] = 0
            table[list(self._cited_cells(items[first : first + batch]))] *= _CITED_GAIN
            yield from _top_of_each_row(table, cells[table[cells] >= least], size, first)
            table[cells] = 0

    def _queries(self, places: _Indexes) -> tuple[_Indexes, _Indexes]:
        """The entries that fit each item's part of the budget, with the item's position among `places`."""
        row_of = np.full(self._size, -1)
        row_of[places] = np.arange(len(places))
        entries = np.flatnonzero(row_of[self._owners] >= 0)
        rows, counts = row_of[self._owners[entries]], self._postings[self._terms[entries]]
        cost = np.log2(1 + counts / self._weights[entries] ** 3)
        order = np.sort(rows << 42 | np.minimum(16 * cost, 1023).astype(np.intp) << 32 | np.arange(len(rows))) % 2**32
        rows, counts = rows[order], counts[order]
        spent = counts.cumsum()
        spent -= np.maximum.accumulate(np.where(np.diff(rows, prepend=-1), spent - counts, 0))
        affordable = spent <= max(_FEWEST_POSTINGS, _POSTINGS_IN_ALL // len(places))
        return rows[affordable], entries[order[affordable]]

    def _cited_cells(self, items: Sequence[Item]) -> Iterator[int]:
        for row, item in enumerate(items):
            for number in cited_numbers(item.body[: self._length]):
                if (Issue, number) in self._places:
                    yield row * self._size + self._places[Issue, number]


def _entries(items: Sequence[Item], length: int) -> tuple[_Indexes, _Indexes, _Weights]:
    """Places, terms and weights. Each distinct word is turned into terms once."""
    word_ids: defaultdict[bytes, int] = defaultdict(count().__next__)
    term_ids: defaultdict[str, int] = defaultdict(count().__next__)
    used: list[int] = []
    lengths: list[int] = []
    for item in items:
        for found in (words(item.title), words(_ADDRESS.sub(" ", item.body[:length]))):
            used += map(word_ids.__getitem__, found)
            lengths.append(len(found))
    expansions = [[term_ids[term] for term in _terms_of(word)] for word in word_ids]
    sizes = np.array([len(terms) for terms in expansions], np.intp)
    uses = np.fromiter(used, np.intp, len(used))
    terms = np.fromiter(chain(*expansions), np.intp)[_ranges((sizes.cumsum() - sizes)[uses], sizes[uses])]
    fields = np.arange(len(lengths)).repeat(lengths).repeat(sizes[uses])  # twice the place, plus 1 for a body
    keys = _distinct(terms << 32 | fields)
    firsts = np.flatnonzero(np.diff(keys >> 1, prepend=-1))
    weights = np.add.reduceat(np.where(keys & 1, 1.0, _TITLE_WEIGHT), firsts)
    return keys[firsts] % 2**32 >> 1, keys[firsts] >> 32, weights


def _terms_of(word: bytes) -> list[str]:
    terms = word_terms(word)
    parts = terms[:-1] or terms  # the last of several is a whole identifier, which is kept in full
    return [*(term[:_STEM_LETTERS] for term in parts), *terms[len(parts) :]]


def _top_of_each_row(table: _Weights, cells: _Indexes, size: int, first_row: int) -> Iterator[tuple[int, int]]:
    """Row, score and column are packed into one integer, which sorts far faster than three keys do."""
    rows, columns = np.divmod(cells, size)
    keys = _distinct(rows << 52 | (2**20 / (1 + table[cells])).astype(np.intp) << 32 | columns)
    rows = keys >> 52
    best = keys[np.concatenate((np.full(_MOST_SIMILAR, -1), rows))[: len(rows)] != rows]
    return zip((first_row + (best >> 52)).tolist(), (best % 2**32).tolist(), strict=True)


def _distinct(values: _Indexes) -> _Indexes:
    """Sorted. `np.unique` gives the same, several times slower."""
    values.sort()
    return np.concatenate((values[:1], values[1:][values[1:] != values[:-1]]))


def _ranges(starts: _Indexes, sizes: _Indexes) -> _Indexes:
    """The ranges that have these starts and sizes, one after another."""
    indexes: _Indexes = (starts - sizes.cumsum() + sizes).repeat(sizes)
    indexes += np.arange(len(indexes))
    return indexes
