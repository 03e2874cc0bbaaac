"""What to show of the ranked files: their tests, their most telling symbols, and the folders of the whole."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate

from outrider.engine.map.corpus import Corpus, Floats
from outrider.engine.map.digest import name_of
from outrider.engine.map.outline import Entry
from outrider.engine.map.roles import CodePath
from outrider.engine.map.task import Task
from outrider.engine.text import counted, printable, squeeze
from outrider.engine.tokens import terms

__all__ = ["Relevance", "TestFinder", "describe_folders", "prominence"]

_TESTS_SHOWN = 3
_BODY_WORDS = 24
# A symbol matches if it scores this share of the best one in its file.
_MATCHING_SHARE = 0.35
_TYPE_KINDS = {"class", "enum", "interface", "struct", "trait"}
_PUBLIC = ("export ", "pub ", "public ")
_FOLDERS_SHOWN = 24


class TestFinder:
    """A file's tests are those named after it and nearest to it, or else the best-ranked ones that import it."""

    def __init__(self, corpus: Corpus, scores: Floats) -> None:
        self._corpus, self._scores = corpus, scores
        self._is_test = corpus.with_role("test") > 0
        self._by_name: defaultdict[str, list[int]] = defaultdict(list)
        self._by_folder: defaultdict[str, list[int]] = defaultdict(list)
        for index, file in enumerate(corpus.files):
            self._by_name[file.name].append(index)
            if file.role == "test":
                self._by_folder[file.folder].append(index)

    def tests_of(self, index: int) -> tuple[str, ...]:
        files, imports = self._corpus.files, self._corpus.imports
        if self._is_test[index]:
            return ()
        namesakes = self._by_name[files[index].name]
        rivals = [files[other] for other in namesakes if self._corpus.sources[other] and other != index]
        named = [(_nearness(files[test], files[index]), test) for test in namesakes if self._is_test[test]]
        found = [
            test
            for nearness, test in sorted(named, reverse=True)[: 4 * _TESTS_SHOWN]
            if all(_nearness(files[test], rival) <= nearness for rival in rivals)
        ]
        if not found and files[index].extension == "go":  # a package's tests import nothing of it
            found = [*self._by_folder[files[index].folder]]
        elif not found and imports.share_by_file[index] > 0.5:
            importers = imports.importers[imports.names == imports.name_by_file[index]]
            found = importers[self._is_test[importers]].tolist()
        found.sort(key=lambda test: (-self._scores[test], test))
        return tuple(files[test].path for test in found[:_TESTS_SHOWN])


def _nearness(test: CodePath, file: CodePath) -> tuple[int, int]:
    ours, theirs = ({name.removeprefix("test_").removesuffix("_tests") for name in f.module} for f in (test, file))
    return len(ours & theirs), -len(ours ^ theirs)


class Relevance:
    """How well symbols match a task, by their names and by the rare words in their own lines."""

    def __init__(self, task: Task, importance: Floats) -> None:
        weights = (importance * (1 + task.in_title)).tolist()
        self._by_term: Mapping[str, float] = dict(zip(task.terms, weights, strict=True))
        self._words: dict[str, float] = {}
        for weight, word in sorted(zip(weights, task.spellings, strict=True), reverse=True)[:_BODY_WORDS]:
            self._words.setdefault(word.lower(), weight)
        self._names = set(map(name_of, task.words))

    def of(self, entry: Entry, text: str) -> list[float]:
        """For each symbol: above 0 if it matches."""
        text = text.lower()
        starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        words = {word: weight for word, weight in self._words.items() if word in text}
        scores = []
        for symbol, following in zip(entry.symbols, [*entry.symbols[1:], None], strict=False):
            end = following.line - 1 if following and following.depth > symbol.depth else symbol.end_line
            body = text[starts[symbol.line - 1] : starts[min(end, len(starts) - 1)]]
            name_terms = set(terms(symbol.name))
            by_name = sum(self._by_term.get(term, 0) for term in sorted(name_terms)) / math.sqrt(len(name_terms) or 1)
            by_body = sum(weight for word, weight in words.items() if word in body) / math.log(math.e + len(body) / 500)
            scores.append(by_name * (3 if name_of(symbol.name) in self._names else 1) + by_body)
        threshold = _MATCHING_SHARE * max(scores, default=0)
        return [score - threshold for score in scores]


def prominence(entry: Entry) -> list[float]:
    """For each symbol, with no task: above 0 if it is public. Types, long definitions and outer ones come first."""
    # Where some symbols say that they are public, the others at their depth are not.
    declaring = {symbol.depth for symbol in entry.symbols if symbol.signature.startswith(_PUBLIC)}
    scores, hidden_below = [], math.inf
    for symbol in entry.symbols:
        private = (
            symbol.depth > hidden_below
            or symbol.name.startswith(("_", "#"))
            or symbol.signature.startswith("private ")
            or (entry.language == "go" and symbol.name[:1].islower())
            or (entry.language == "c" and symbol.signature.startswith("static "))
            or (symbol.depth in declaring and symbol.kind != "impl" and not symbol.signature.startswith(_PUBLIC))
        )
        if symbol.depth <= hidden_below:
            hidden_below = symbol.depth if private else math.inf
        size = math.log(2 + symbol.end_line - symbol.line) + 2 * (symbol.kind in _TYPE_KINDS)
        scores.append(-1 / size if private else size / (1 + (symbol.kind == "method") / 2))
    return scores


def describe_folders(files: Sequence[CodePath], room: int) -> str:
    """One line of at most `room` characters on where the source files are. A folder that holds much of it is opened."""
    sources = [file for file in files if file.role == "source"]
    tests = counted(sum(file.role == "test" for file in files), "test file")
    sizes = Counter[str]()
    for folder, count in Counter(file.folder for file in sources).items():
        for prefix in accumulate(f"{name}/" for name in folder.split("/") if name):
            sizes[prefix] += count
    shown = [folder for folder in sizes if folder.count("/") == 1]
    for folder in sorted(sizes):
        if folder in shown and sizes[folder] > 0.4 * len(sources):
            inner = [other for other in sizes if other.startswith(folder) and other.count("/") == folder.count("/") + 1]
            if 2 * sum(sizes[other] for other in inner) > sizes[folder]:
                shown = [other for other in shown if other != folder] + inner
    shown.sort(key=lambda folder: (-sizes[folder], folder))
    for count in range(min(len(shown), _FOLDERS_SHOWN), 0, -1):
        listing = ", ".join([*(f"{folder} {sizes[folder]}" for folder in shown[:count]), *"…" * (count < len(shown))])
        line = f"{tests} and {counted(len(sources), 'source file')}: {printable(squeeze(listing))}\n"
        if len(line) <= room:
            return line
    return ""
