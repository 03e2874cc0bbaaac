"""Drawing a map: list the best files, and outline them until the budget is spent."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from outrider.engine.map.outline import UNSUPPORTED, Entry, Fitted, fit_outline
from outrider.engine.map.overview import describe_folders, prominence
from outrider.engine.map.result import RankedFile, RepoMap
from outrider.engine.map.search import TaskSearch
from outrider.engine.records import Unread

__all__ = ["draw_map"]

# Only the files that the outline has room for are parsed: at first one for this many characters.
_TASK_CHARACTERS_PER_FILE = 800
_OVERVIEW_CHARACTERS_PER_FILE = 400
_MIN_FILES_OUTLINED = 3


def draw_map(search: TaskSearch, budget: int, limit: int) -> RepoMap:
    heading = "" if search.signals else _describe_folders(search, budget // 8)
    outline = _outline(search, budget - len(heading))
    files = tuple(_describe_files(search, search.ranking.order[:limit]))
    spans = search.spans
    return RepoMap(files, heading + outline.text, outline.truncated, _skipped(search), spans)


def _describe_folders(search: TaskSearch, room: int) -> str:
    corpus = search.corpus
    sources = [corpus.paths[file] for file in np.flatnonzero(corpus.sources).tolist()]
    return describe_folders(sources, int(corpus.with_role("test").sum()), room)


def _outline(search: TaskSearch, budget: int) -> Fitted:
    order = search.ranking.order
    entries: list[Entry] = []
    scores: list[list[float]] = []
    count = budget // (_TASK_CHARACTERS_PER_FILE if search.signals else _OVERVIEW_CHARACTERS_PER_FILE)
    while True:
        for entry, own_scores in _scored_entries(search, order[len(entries) : max(count, _MIN_FILES_OUTLINED)]):
            entries.append(entry)
            scores.append(own_scores)
        outline = fit_outline(entries, budget, scores, len(order) - len(entries))
        if outline.truncated or len(entries) == len(order):
            return outline
        count = 2 * len(entries)


def _scored_entries(search: TaskSearch, files: list[int]) -> Iterator[tuple[Entry, list[float]]]:
    """Yield each file's entry, with a score for each symbol that is above 0 if it is worth showing."""
    entries = [parsed.entry for parsed in search.reader.parsed(files)]
    if not search.signals:
        yield from zip(entries, map(prominence, entries), strict=True)
        return
    relevance = search.best_pieces.relevance()
    if others := [file for file in files if file not in relevance]:
        relevance |= search.rank_pieces(others).relevance()
    for file, entry in zip(files, entries, strict=True):
        yield replace(entry, tests=search.tests.tests_of(file)), relevance[file]


def _describe_files(search: TaskSearch, files: list[int]) -> Iterator[RankedFile]:
    caveat = ("nothing matches the task",) if search.query.text and not search.signals else ()
    if search.signals:
        # The reasons quote the files, and reading them together is cheaper.
        search.reader.texts(files)
        search.reader.terms(files)
    for file in files:
        score, reasons = float(search.ranking.scores[file]), caveat + search.ranking.reasons(file)
        yield RankedFile(search.corpus.paths[file], score, reasons, search.tests.tests_of(file))


def _skipped(search: TaskSearch) -> tuple[Unread, ...]:
    unparsed = np.flatnonzero(~search.corpus.facts["is_parsed"]).tolist()
    reasons = {search.corpus.paths[file]: UNSUPPORTED for file in unparsed} | search.code.skipped
    return tuple(Unread(path, reasons[path]) for path in sorted(reasons))
