"""Evidence from the recent commits: what their subjects say, and which files they changed together."""

from collections.abc import Sequence

import numpy as np

from outrider.engine.map.arrays import Floats, locate, rarity, scaled, sums
from outrider.engine.map.corpus import Corpus, FileSignal
from outrider.engine.map.digest import sequence_of
from outrider.engine.map.query import TaskQuery
from outrider.engine.map.result import SimilarCommit
from outrider.engine.map.roles import is_code
from outrider.engine.records import Record
from outrider.engine.redaction import redact_code
from outrider.engine.text import counted, printable, shorten

__all__ = ["COMMITS", "CommitIndex", "CommitSearch", "index_commits"]

COMMITS = 3000
_RECENT_COMMITS = 700
# A commit that changes more files than this reformats or moves them, and says nothing of any one.
_MAX_FILES = 30
_SUBJECT_LENGTH = 100


class CommitIndex(Record, frozen=True):
    """The commits that changed code, numbered from the newest."""

    ids: list[str]
    subjects: list[str]
    paths: list[str]
    terms: bytes
    """Pairs of a commit and the key of a term in its subject."""
    changes: bytes
    """Pairs of a commit and an index into `paths`."""


def index_commits(log: Sequence[tuple[str, str, Sequence[str]]]) -> CommitIndex:
    """Index the ids, subjects and changed paths of commits, newest first."""
    ids: list[str] = []
    subjects: list[str] = []
    paths: dict[str, int] = {}
    terms: list[int] = []
    changes: list[int] = []
    for commit, subject, changed in log:
        code = list(filter(is_code, changed))
        if not 0 < len(code) <= _MAX_FILES:
            continue
        for key in set(sequence_of(subject).tolist()):
            terms += len(ids), key
        for path in code:
            changes += len(ids), paths.setdefault(path, len(paths))
        ids.append(commit)
        subjects.append(printable(subject[: 10 * _SUBJECT_LENGTH]))
    packed_terms, packed_changes = np.array(terms, "<u4").tobytes(), np.array(changes, "<u4").tobytes()
    return CommitIndex(ids, subjects, list(map(printable, paths)), packed_terms, packed_changes)


class CommitSearch:
    """The recent commits, laid over the files that exist now."""

    def __init__(self, corpus: Corpus, index: CommitIndex) -> None:
        self._corpus, self._index = corpus, index
        self._count = len(index.ids)
        commits, paths = np.frombuffer(index.changes, "<u4").reshape(-1, 2).T.astype(np.intp)
        files = np.array(list(map(corpus.index_of, index.paths)), np.intp)[paths]
        self._commits, self._files = commits[files >= 0], files[files >= 0]
        self._shares = 1 / sums(commits)[self._commits]
        self._changes_by_file = corpus.total(self._files)

    def churn(self) -> FileSignal:
        def explain(file: int) -> str:
            return f"changed in {self._changes_by_file[file]:.0f} of the last {counted(self._count, 'commit')} to code"

        return FileSignal(scaled(np.log1p(self._corpus.total(self._files, self._shares))), explain)

    def similarity_signals(self, query: TaskQuery) -> dict[str, FileSignal]:
        is_recent = np.arange(self._count) < _RECENT_COMMITS
        return {
            "similar_commits": self._changed_by(scaled(self._likeness(query, query.weights)) ** 4),
            "recent_commits": self._changed_by(scaled(self._likeness(query, query.in_title)) ** 3 * is_recent),
        }

    def changed_with(self, tests: Floats) -> FileSignal:
        """Score the source files that were changed together with these likely tests."""
        by_commit = sums(self._commits, (tests / np.maximum(self._changes_by_file, 3))[self._files], self._count)
        values = self._corpus.total(self._files, by_commit[self._commits] * self._shares) * self._corpus.sources
        return FileSignal(np.sqrt(scaled(values)), lambda _: "changed together with tests that match")

    def most_similar(self, query: TaskQuery, files: Sequence[int]) -> SimilarCommit | None:
        """Return the commit that changed one of these files and is most like the task, if it shares two title words."""
        commits, keys = np.frombuffer(self._index.terms, "<u4").reshape(-1, 2).T
        places, _ = locate(query.keys[query.in_title > 0], keys)
        is_close = sums(commits[places], None, self._count) >= 2
        is_there = sums(self._commits[np.isin(self._files, files)], None, self._count) > 0
        likeness = self._likeness(query, query.weights) * is_close * is_there
        if not likeness.any():
            return None
        best = int(likeness.argmax())
        paths = tuple(self._corpus.paths[file] for file in self._files[self._commits == best])
        return SimilarCommit(self._index.ids[best], self._subject(best), paths)

    def _likeness(self, query: TaskQuery, weights: Floats) -> Floats:
        commits, keys = np.frombuffer(self._index.terms, "<u4").reshape(-1, 2).T
        places, columns = locate(query.keys, keys)
        telling = weights * rarity(sums(columns, None, len(query.keys)), self._count)
        lengths = np.sqrt(sums(commits, None, self._count) + 4)
        return sums(commits[places], telling[columns], self._count) / lengths

    def _changed_by(self, likeness: Floats) -> FileSignal:
        values = likeness[self._commits] * np.sqrt(self._shares)

        def explain(file: int) -> str:
            commit = int(self._commits[np.argmax(values * (self._files == file))])
            return f"changed by the commit `{self._subject(commit)}`"

        return FileSignal(np.sqrt(scaled(self._corpus.total(self._files, values))), explain)

    def _subject(self, commit: int) -> str:
        return shorten(redact_code(self._index.subjects[commit]), _SUBJECT_LENGTH)
