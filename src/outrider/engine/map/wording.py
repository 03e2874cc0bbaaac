"""Evidence from wording: the task's terms in a file's text, definitions and path."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from outrider.engine.map.corpus import (
    Corpus,
    Floats,
    Indexes,
    Matches,
    Signal,
    grouped,
    locate,
    rarity,
    scaled,
    sums,
)
from outrider.engine.map.digest import Field, Keys, in_field, sequence_of
from outrider.engine.map.task import Task
from outrider.engine.text import shorten

__all__ = ["Wording"]

_PASSAGE_TERMS = 64
_WORDS_SHOWN = 4
_WORD_LENGTH = 80


class Wording:
    def __init__(self, corpus: Corpus, task: Task) -> None:
        self._corpus, self._task = corpus, task
        self._text = corpus.find(task.keys)
        holders = sums(self._text.columns, None, len(task.keys))
        self.importance: Floats = task.weights * rarity(holders, corpus.size) * (holders > 0)
        """Of each of the task's terms: 0 if no file has it."""

    def signals(self) -> dict[str, Signal]:
        task, corpus = self._task, self._corpus
        defined = corpus.find(in_field(task.keys, Field.DEFINITION))
        in_sources = sums(self._text.columns, corpus.sources[self._text.files], len(task.keys))
        title_weights = task.in_title * rarity(in_sources, corpus.sources.sum())
        definition_weights = task.weights * rarity(sums(defined.columns, None, len(task.keys)), corpus.size)
        return {
            "title": self._bm25("has the title's words", self._text, title_weights, 2.5, 0.75),
            "text": self._bm25("has the task's words", self._text, self.importance, 1.2, 0.75),
            "definitions": self._bm25("defines names like", defined, definition_weights, 1.2, 0.5),
            "identifier": self._identifier(),
            "file_name": self._file_name(),
            "folder_name": self._folder_name(),
        }

    def close_signals(self, files: Indexes, sequences: Sequence[Keys]) -> dict[str, Signal]:
        """What takes the order of terms, and so is read for a few files only."""
        task = self._task
        terms = np.concatenate([np.empty(0, np.uint32), *sequences])
        owners = np.repeat(files, [len(sequence) for sequence in sequences])

        pairs = _runs(task.sequence, 2)
        holders, places = _holders(pairs, _runs(terms, 2), owners)
        values = 1 / sums(places)[places] / np.sqrt(1 + places / 50)
        phrases = self._signal(
            "has the phrases", holders, places, values, lambda i: " ".join(dict.fromkeys(task.words[i : i + 2])), 1
        )

        messages = task.messages()
        triples = [_runs(sequence_of(message), 3) for message in messages]
        message_of = np.repeat(np.arange(len(messages)), [len(runs) for runs in triples])
        holders, places = _holders(np.concatenate([pairs[:0], *triples]), _runs(terms, 3), owners)
        quotes = self._signal(
            "has part of the message", holders, message_of[places], 1 / sums(places)[places], messages.__getitem__, 2
        )
        return {"phrases": phrases, "message": quotes, "passage": self._passage(terms, owners)}

    def _bm25(self, says: str, matches: Matches, weights: Floats, k1: float, b: float) -> Signal:
        files, columns, counts = matches
        lengths = self._corpus.lengths
        damping = k1 * (1 - b + b * lengths * len(lengths) / max(lengths.sum(), 1))
        values = weights[columns] * counts / (counts + damping[files])
        return self._signal(says, files, columns, values, self._task.spellings.__getitem__)

    def _identifier(self) -> Signal:
        """A word of the title that few files define."""
        files, columns, _ = self._corpus.find(self._task.identifier_keys)
        definers = np.maximum(sums(columns, self._corpus.sources[files] + 0.1), 1)
        values = np.array(list(self._task.identifiers.values()), float)[columns] / definers[columns]
        return self._signal("defines", files, columns, values, list(self._task.identifiers).__getitem__, 1)

    def _file_name(self) -> Signal:
        """How much of the name the task has, and how telling that is."""
        names, name_by_file = grouped(_spelled_name(file.path, file.name) for file in self._corpus.files)
        owners, columns, sizes = self._match_labels(names)
        cover = sums(owners, None, len(names)) / np.maximum(sizes, 1)
        strength = scaled(sums(owners, self.importance[columns] / np.sqrt(sizes[owners]), len(names)))
        # A file that is named after the project, such as its top `__init__.py`, matches every task.
        below = Counter(chain.from_iterable(set(file.module[:-1]) for file in self._corpus.files))
        distinct = 1 - np.array([below[name.lower()] for name in names]) / max(self._corpus.sources.sum(), 1)
        return Signal(((cover**2 + strength) / 2 * distinct.clip(0))[name_by_file], lambda _: "its name matches")

    def _folder_name(self) -> Signal:
        folders, folder_by_file = grouped(file.folder for file in self._corpus.files)
        owners, columns, sizes = self._match_labels(folders)
        holders = sums(columns, sums(folder_by_file)[owners], len(self._task.keys))
        values = (self._task.weights * rarity(holders, self._corpus.size))[columns] / np.sqrt(sizes[owners])
        return Signal(scaled(sums(owners, values, len(folders)))[folder_by_file], lambda _: "its folder's name matches")

    def _match_labels(self, labels: Sequence[str]) -> tuple[Indexes, Indexes, Indexes]:
        """Which label has which of the task's terms, and how many terms each label has."""
        keys = [set(sequence_of(label).tolist()) for label in labels]
        sizes = np.array([len(distinct) for distinct in keys], np.intp)
        places, columns = locate(self._task.keys, np.array([key for distinct in keys for key in distinct], np.uint32))
        return np.repeat(np.arange(len(labels)), sizes)[places], columns, sizes

    def _passage(self, terms: Keys, owners: Indexes) -> Signal:
        """The best of a file's half-overlapping stretches."""
        places, columns = locate(self._task.keys, terms)
        width, best = len(self._task.keys), np.zeros(self._corpus.size)
        starts = np.flatnonzero(np.diff(owners, prepend=-1))
        start = starts[np.searchsorted(starts, places, "right") - 1]
        for offset in (0, _PASSAGE_TERMS // 2):
            stretches = start + (places - start + offset) // _PASSAGE_TERMS
            cells, counts = np.unique(stretches * width + columns, return_counts=True)
            scores = sums(cells // width, self.importance[cells % width] * counts / (counts + 1.2))
            np.maximum.at(best, owners[cells // width], scores[cells // width])
        return Signal(scaled(best), lambda _: "one passage has many of the task's words")

    def _signal(
        self,
        says: str,
        files: Indexes,
        columns: Indexes,
        values: Floats,
        spell: Callable[[int], str],
        floor: float = 1e-9,
    ) -> Signal:
        """The sum of each file's values, explained by the columns that add most."""

        def explain(file: int) -> str:
            own = np.flatnonzero((files == file) & (values > 0))
            best = dict.fromkeys(map(spell, columns[own[np.argsort(-values[own], kind="stable")]].tolist()))
            return f"{says} {', '.join(f'`{shorten(word, _WORD_LENGTH)}`' for word in list(best)[:_WORDS_SHOWN])}"

        return Signal(scaled(self._corpus.total(files, values), floor), explain)


def _spelled_name(path: str, name: str) -> str:
    """The name with the capitals that show its parts."""
    stem = path.rpartition("/")[2].rpartition(".")[0]
    return stem if name in stem.lower() else name


def _runs(keys: Keys, length: int) -> Keys:
    """One key for each run of this many keys."""
    runs = keys[: max(len(keys) - length + 1, 0)]
    for offset in range(1, length):
        runs = runs * np.uint32(0x9E3779B1) + keys[offset : offset + len(runs)]
    return runs


def _holders(wanted: Keys, among: Keys, owners: Indexes) -> tuple[Indexes, Indexes]:
    """The distinct pairs of a file and the first place in `wanted` of a key that the file holds."""
    places, columns = locate(wanted, among)
    cells = np.unique(owners[places] * len(wanted) + columns, return_counts=True)[0]
    return cells // len(wanted), cells % len(wanted)
