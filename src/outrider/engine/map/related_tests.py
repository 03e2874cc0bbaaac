"""Finding the tests of a file."""

import numpy as np

from outrider.engine.map.arrays import Floats
from outrider.engine.map.corpus import Corpus
from outrider.engine.map.roles import CodePath

__all__ = ["TestFinder"]

_TESTS_SHOWN = 3
_MOST_NAMESAKES = 200


class TestFinder:
    """A file's tests are those named after it and nearest to it, or else the best-ranked ones that import it."""

    def __init__(self, corpus: Corpus, scores: Floats) -> None:
        self._corpus, self._scores = corpus, scores
        self._is_test = corpus.with_role("test") > 0

    def tests_of(self, file: int) -> tuple[str, ...]:
        if self._is_test[file]:
            return ()
        found = self._named_after(file) or self._using(file)
        found.sort(key=lambda test: (-self._scores[test], test))
        return tuple(self._corpus.paths[test] for test in found[:_TESTS_SHOWN])

    def _named_after(self, file: int) -> list[int]:
        """Return the tests of the same name that are not nearer to another source file of that name."""
        corpus = self._corpus
        namesakes = corpus.facts["name"] == corpus.facts["name"][file]
        tests: list[int] = np.flatnonzero(namesakes & self._is_test).tolist()
        if not tests:
            return []
        # In order of path, the nearest files are mostly neighbours.
        tests = sorted(tests, key=lambda test: abs(test - file))[:_MOST_NAMESAKES]
        sources = np.flatnonzero(namesakes & (corpus.sources > 0)).tolist()
        rivals = [
            corpus.file(other) for other in sorted(sources, key=lambda other: abs(other - file))[:_MOST_NAMESAKES]
        ]
        nearest = sorted(((_nearness(corpus.file(test), corpus.file(file)), test) for test in tests), reverse=True)
        found = []
        for nearness, test in nearest[: 4 * _TESTS_SHOWN]:
            if all(_nearness(corpus.file(test), rival) <= nearness for rival in rivals):
                found.append(test)
        return found

    def _using(self, file: int) -> list[int]:
        corpus = self._corpus
        if corpus.paths[file].endswith(".go"):  # The tests of a package import nothing of it.
            in_folder = corpus.facts["folder"] == corpus.facts["folder"][file]
            return list(np.flatnonzero(in_folder & self._is_test).tolist())
        return [importer for importer in corpus.imports.importers_of(file) if self._is_test[importer]]


def _nearness(test: CodePath, file: CodePath) -> tuple[int, int]:
    ours, theirs = _folder_words(test), _folder_words(file)
    return len(ours & theirs), -len(ours ^ theirs)


def _folder_words(file: CodePath) -> set[str]:
    return {name.removeprefix("test_").removesuffix("_tests") for name in file.module}
