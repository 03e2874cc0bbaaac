"""Evidence from wording: the task's terms in a file's text, definitions and path.

A reason quotes the file's own spelling, so that whatever it says the file has can be found there.
"""

from collections.abc import Callable, Mapping

import numpy as np

from outrider.engine.map.arrays import (
    Floats,
    Indexes,
    Keys,
    locate,
    ngrams,
    rarity,
    run_weights,
    scaled,
    shared_runs,
    sums,
)
from outrider.engine.map.corpus import Corpus, FileSignal, Matches
from outrider.engine.map.digest import Field, in_field, keys_of, name_of, sequence_of
from outrider.engine.map.query import TaskQuery
from outrider.engine.map.reader import FileReader, spelling_in
from outrider.engine.text import shorten

__all__ = ["Wording"]

_PASSAGE_TERMS = 64
_WORDS_SHOWN = 4
_WORDS_TRIED = 6
_WORD_LENGTH = 80

_Spell = Callable[[int, int], str]
"""Given a file and a column of some matches, it returns how the file writes that match."""


class Wording:
    def __init__(self, corpus: Corpus, query: TaskQuery, reader: FileReader) -> None:
        self._corpus, self._query, self._reader = corpus, query, reader
        self._text = corpus.find(query.keys)
        holders = sums(self._text.columns, None, len(query.keys))
        self.importance: Floats = query.weights * rarity(holders, corpus.size) * (holders > 0)
        """Of each of the task's terms: 0 if no file has it."""

    def signals(self) -> dict[str, FileSignal]:
        query, corpus = self._query, self._corpus
        defined = corpus.find(in_field(query.keys, Field.DEFINITION))
        in_sources = sums(self._text.columns, corpus.sources[self._text.files], len(query.keys))
        title_weights = query.in_title * rarity(in_sources, corpus.sources.sum())
        definition_weights = query.weights * rarity(sums(defined.columns, None, len(query.keys)), corpus.size)
        return {
            "title": self._bm25("has the title's words", self._text, title_weights, self._spell_term, k1=5, b=0.6),
            "text": self._bm25("has the task's words", self._text, self.importance, self._spell_term, k1=2, b=0.75),
            "definitions": self._bm25("defines", defined, definition_weights, self._spell_definition, k1=1.2, b=0.5),
            "title_names": self._defines(query.title_names),
            "file_name": self._file_name(),
            "folder_name": self._folder_name(),
        }

    def close_signals(self, files: Indexes) -> dict[str, FileSignal]:
        """Return the signals that need the order of terms, and so are read for a few files only."""
        sequences = [terms.keys for terms in self._reader.terms(files.tolist())]
        terms = np.concatenate([np.empty(0, np.uint32), *sequences])
        owners = np.repeat(files, [len(sequence) for sequence in sequences])
        return {
            "phrases": self._phrases(terms, owners),
            "message": self._messages(terms, owners),
            "passage": self._passage(terms, owners),
        }

    def _bm25(self, says: str, matches: Matches, weights: Floats, spell: _Spell, *, k1: float, b: float) -> FileSignal:
        files, columns, counts = matches
        lengths = self._corpus.lengths
        damping = k1 * (1 - b + b * lengths * len(lengths) / max(lengths.sum(), 1))
        return self._signal(says, files, columns, weights[columns] * counts / (counts + damping[files]), spell)

    def _defines(self, weights: Mapping[str, float]) -> FileSignal:
        """A name counts most if few files define it."""
        names = list(weights)
        files, columns, _ = self._corpus.find(keys_of(names, Field.NAME))
        definers = np.maximum(sums(columns, self._corpus.sources[files] + 0.1), 1)
        values = np.array(list(weights.values()), float)[columns] / definers[columns]

        def spell(file: int, column: int) -> str:
            return next((name for name in self._reader.names(file) if name_of(name) == names[column]), "")

        return self._signal("defines", files, columns, values, spell, floor=1)

    def _file_name(self) -> FileSignal:
        """Measure how much of the name the task has, and how telling that is."""
        corpus = self._corpus
        files, columns, _ = corpus.find(in_field(self._query.keys, Field.FILE_NAME))
        sizes = np.maximum(corpus.facts["name_terms"], 1)
        cover = corpus.total(files) / sizes
        strength = scaled(corpus.total(files, self.importance[columns]) / np.sqrt(sizes))
        values = (cover**2 + strength) / 2
        # A file that is named after the project, such as its top `__init__.py`, matches every task.
        folders, size_by_name = corpus.folder_sizes
        places, names = locate(folders, corpus.facts["name"])
        values[places] *= (1 - size_by_name[names] / max(corpus.sources.sum(), 1)).clip(0)
        words = self._signal("its path has", files, columns, self.importance[columns] + 1, self._spell_in_path)
        return FileSignal(values, words.explain)

    def _folder_name(self) -> FileSignal:
        corpus, query = self._corpus, self._query
        files, columns, _ = corpus.find(in_field(query.keys, Field.FOLDER))
        weights = query.weights * rarity(sums(columns, None, len(query.keys)), corpus.size)
        values = corpus.total(files, weights[columns]) / np.sqrt(np.maximum(corpus.facts["folder_terms"], 1))
        words = self._signal("its path has", files, columns, weights[columns], self._spell_in_path)
        return FileSignal(scaled(values), words.explain)

    def _phrases(self, terms: Keys, owners: Indexes) -> FileSignal:
        sequence = self._query.sequence
        holders, places = shared_runs(ngrams(sequence, 2), ngrams(terms, 2), owners)
        values = run_weights(places)

        def spell(file: int, place: int) -> str:
            return self._reader.spell(file, sequence[place : place + 2])

        return self._signal("has the phrases", holders, places, values, spell, floor=1)

    def _messages(self, terms: Keys, owners: Indexes) -> FileSignal:
        sequences = list(map(sequence_of, self._query.messages))
        runs = [sequence[start : start + 3] for sequence in sequences for start in range(len(sequence) - 2)]
        triples = np.concatenate([terms[:0], *(ngrams(sequence, 3) for sequence in sequences)])
        holders, places = shared_runs(triples, ngrams(terms, 3), owners)

        def spell(file: int, place: int) -> str:
            return self._reader.spell(file, runs[place])

        return self._signal("has part of the message:", holders, places, 1 / sums(places)[places], spell, floor=2)

    def _passage(self, terms: Keys, owners: Indexes) -> FileSignal:
        """Score each file by the best of its half-overlapping stretches."""
        places, columns = locate(self._query.keys, terms)
        width, best = len(self._query.keys), np.zeros(self._corpus.size)
        starts = np.flatnonzero(np.diff(owners, prepend=-1))
        start = starts[np.searchsorted(starts, places, "right") - 1]
        for offset in (0, _PASSAGE_TERMS // 2):
            stretches = start + (places - start + offset) // _PASSAGE_TERMS
            cells, counts = np.unique(stretches * width + columns, return_counts=True)
            scores = sums(cells // width, self.importance[cells % width] * counts / (counts + 1.2))
            np.maximum.at(best, owners[cells // width], scores[cells // width])
        return FileSignal(scaled(best))

    def _spell_term(self, file: int, column: int) -> str:
        return self._reader.spell(file, self._query.keys[column : column + 1])

    def _spell_in_path(self, file: int, column: int) -> str:
        return spelling_in(self._corpus.paths[file], self._query.keys[column : column + 1])

    def _spell_definition(self, file: int, column: int) -> str:
        key = self._query.keys[column]
        return next((name for name in self._reader.names(file) if key in sequence_of(name).tolist()), "")

    def _signal(
        self, says: str, files: Indexes, columns: Indexes, values: Floats, spell: _Spell, floor: float = 1e-9
    ) -> FileSignal:
        """Sum each file's values, and explain them by the columns that add most."""

        def explain(file: int) -> str:
            own = np.flatnonzero((files == file) & (values > 0))
            best = columns[own[np.argsort(-values[own], kind="stable")]][:_WORDS_TRIED]
            spellings = _distinct([spell(file, column) for column in best.tolist()])[:_WORDS_SHOWN]
            quoted = ", ".join(f"`{shorten(spelling, _WORD_LENGTH)}`" for spelling in spellings)
            return f"{says} {quoted}" if quoted else ""

        return FileSignal(scaled(self._corpus.total(files, values), floor), explain)


def _distinct(spellings: list[str]) -> list[str]:
    """Drop what is empty, and what is part of another spelling."""
    unique = list(dict.fromkeys(filter(None, spellings)))
    return [each for each in unique if not any(each != other and each in other for other in unique)]
