"""Searching a code base for a task: first its files are ranked, and then the pieces of the best ones."""

from functools import cached_property
from itertools import filterfalse, islice

from outrider.engine.map.corpus import Corpus
from outrider.engine.map.history import CommitSearch
from outrider.engine.map.mentions import resolve_mentions
from outrider.engine.map.piece_signals import PieceSignals
from outrider.engine.map.piece_table import PieceTable
from outrider.engine.map.query import TaskQuery
from outrider.engine.map.ranking import OVERVIEW_WEIGHTS, TASK_WEIGHTS, FileRanking, overview_signals, task_signals
from outrider.engine.map.reader import Code, FileReader
from outrider.engine.map.related_tests import TestFinder
from outrider.engine.map.result import RankedSpan
from outrider.engine.map.spans import PieceRanking
from outrider.engine.map.wording import Wording

__all__ = ["TaskSearch"]

_FILES_CUT_INTO_PIECES = 10


class TaskSearch:
    """A task that matches nothing in the code, such as an empty one, ranks the files as for an overview."""

    def __init__(self, code: Code, query: TaskQuery) -> None:
        self.code, self.query = code, query
        self.corpus = corpus = Corpus(code.shards())
        self.reader = FileReader(code, corpus.paths)
        self.commits = CommitSearch(corpus, code.history())
        self._named = resolve_mentions(corpus, query)
        wording = Wording(corpus, query, self.reader)
        self.importance = wording.importance
        self.signals = task_signals(corpus, query, wording, self.commits, self._named) if query.text else {}
        """Those of the task, or none if it matches nothing."""
        if self.signals:
            self.ranking = FileRanking(self.signals, TASK_WEIGHTS)
        else:
            self.ranking = FileRanking(overview_signals(corpus, self.commits), OVERVIEW_WEIGHTS)
        self.tests = TestFinder(corpus, self.ranking.scores)

    @cached_property
    def best_pieces(self) -> PieceRanking:
        """Leave out copies, and leave out tests unless the task is about one."""
        order = self.ranking.order
        is_left_out = self.signals["test_or_copy"].values > 0
        is_left_out[order[0]] = False
        is_left_out |= self.corpus.with_role("copy") > 0
        return self.rank_pieces(list(islice(filterfalse(is_left_out.__getitem__, order), _FILES_CUT_INTO_PIECES)))

    @cached_property
    def spans(self) -> tuple[RankedSpan, ...]:
        return self.best_pieces.spans(self.corpus) if self.signals else ()

    def rank_pieces(self, files: list[int]) -> PieceRanking:
        table = PieceTable(self.reader, files)
        signals = PieceSignals(table, self.query)
        return PieceRanking(table, signals.all(self._named, self.ranking.scores))
