"""Drawing a map: rank the files, then outline the best of them until the budget is spent."""

from collections.abc import Iterator, Sequence
from itertools import starmap
from typing import Protocol

from msgspec.structs import replace

from outrider.engine.map.corpus import Corpus
from outrider.engine.map.focus import Relevance, TestFinder, describe_folders, prominence
from outrider.engine.map.history import Changes, History
from outrider.engine.map.outline import UNSUPPORTED, Entry, fit_outline
from outrider.engine.map.ranking import OVERVIEW_WEIGHTS, TASK_WEIGHTS, Ranking, overview_signals, task_signals
from outrider.engine.map.result import RankedFile, RepoMap
from outrider.engine.map.task import Task
from outrider.engine.map.wording import Wording
from outrider.engine.records import Unread
from outrider.engine.toolchain.languages import parsed_language_of

__all__ = ["Code", "draw_map"]

# Only the files that the outline has room for are parsed: at first one for this many characters.
_TASK_CHARACTERS_PER_FILE = 700
_OVERVIEW_CHARACTERS_PER_FILE = 400
_MIN_FILES_OUTLINED = 3


class Code(Protocol):
    """What a map needs to know of a code base."""

    paths: list[str]
    skipped: dict[str, str]
    """Reasons by path. It grows as files are read."""

    def counts(self) -> Iterator[tuple[str, bytes]]:
        """Each readable file with the counts of its digest, in any order."""

    def sequences(self, paths: Sequence[str]) -> list[bytes]:
        """The sequences of these files' digests."""

    def outline(self, paths: Sequence[str]) -> Iterator[tuple[Entry, str]]:
        """The entry and the text of each of these files, in order."""

    def history(self) -> History: ...


def draw_map(code: Code, task: Task, budget: int, limit: int) -> RepoMap:
    """A task that matches nothing in the code, such as an empty one, gives the overview."""
    corpus = Corpus(code.paths, code.counts(), task.wanted_keys)
    changes, wording = Changes(corpus, code.history()), Wording(corpus, task)
    signals = task_signals(corpus, changes, task, wording, code.sequences) if task.text else None
    if signals:
        ranking, relevance, heading = Ranking(signals, TASK_WEIGHTS), Relevance(task, wording.importance), ""
    else:
        ranking, relevance = Ranking(overview_signals(corpus, changes), OVERVIEW_WEIGHTS), None
        heading = describe_folders(corpus.files, budget // 8)
    order, finder = ranking.order, TestFinder(corpus, ranking.scores)
    paths = [corpus.files[index].path for index in order]

    entries: list[Entry] = []
    scores: list[list[float]] = []
    count = budget // (_TASK_CHARACTERS_PER_FILE if relevance else _OVERVIEW_CHARACTERS_PER_FILE)
    while True:
        for entry, text in code.outline(paths[len(entries) : max(count, _MIN_FILES_OUTLINED)]):
            scores.append(relevance.of(entry, text) if relevance else prominence(entry))
            entries.append(replace(entry, tests=finder.tests_of(order[len(entries)])) if relevance else entry)
        outline = fit_outline(entries, budget - len(heading), scores, len(paths) - len(entries))
        if outline.truncated or len(entries) == len(paths):
            break
        count = 2 * len(entries)

    caveat = ("nothing matches the task",) if task.text and not signals else ()
    files = tuple(
        RankedFile(path, float(ranking.scores[index]), caveat + ranking.reasons(index), finder.tests_of(index))
        for path, index in zip(paths[:limit], order, strict=False)
    )
    skipped = {path: UNSUPPORTED for path in paths if not parsed_language_of(path)} | code.skipped
    return RepoMap(files, heading + outline.text, outline.truncated, tuple(starmap(Unread, sorted(skipped.items()))))
