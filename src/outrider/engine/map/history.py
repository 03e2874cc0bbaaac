"""Evidence from the recent commits: what their subjects say, and which files they changed together."""

from collections.abc import Sequence

import numpy as np

from outrider.engine.map.corpus import Corpus, Floats, Signal, locate, rarity, scaled, sums
from outrider.engine.map.digest import sequence_of
from outrider.engine.map.roles import is_code
from outrider.engine.map.task import Task
from outrider.engine.records import Record
from outrider.engine.text import counted, printable, shorten

__all__ = ["COMMITS", "Changes", "History", "summarise_history"]

COMMITS = 3000
_RECENT_COMMITS = 700
# A commit that changes more files than this reformats or moves them, and says nothing of any one.
_MAX_FILES = 30
_SUBJECT_LENGTH = 100


class History(Record, frozen=True):
    """The commits that changed code, numbered from the newest."""

    subjects: list[str]
    paths: list[str]
    terms: bytes
    """Pairs of a commit and the key of a term in its subject."""
    changes: bytes
    """Pairs of a commit and an index into `paths`."""


def summarise_history(log: Sequence[tuple[str, Sequence[str]]]) -> History:
    """Summarise subjects and changed paths, newest first."""
    subjects: list[str] = []
    paths: dict[str, int] = {}
    terms: list[int] = []
    changes: list[int] = []
    for subject, changed in log:
        if 0 < len(code := list(filter(is_code, changed))) <= _MAX_FILES:
            for key in set(sequence_of(subject).tolist()):
                terms += len(subjects), key
            for path in code:
                changes += len(subjects), paths.setdefault(path, len(paths))
            subjects.append(printable(subject[: 2 * _SUBJECT_LENGTH]))
    return History(
        subjects, [*map(printable, paths)], np.array(terms, "<u4").tobytes(), np.array(changes, "<u4").tobytes()
    )


class Changes:
    """A history laid over the files that exist now."""

    def __init__(self, corpus: Corpus, history: History) -> None:
        self._corpus, self._history = corpus, history
        self._count = len(history.subjects)
        commits, paths = np.frombuffer(history.changes, "<u4").reshape(-1, 2).T.astype(np.intp)
        indexes = {file.path: index for index, file in enumerate(corpus.files)}
        files = np.array([indexes.get(path, -1) for path in history.paths], np.intp)[paths]
        self._commits, self._files = commits[files >= 0], files[files >= 0]
        self._shares = 1 / sums(commits)[self._commits]
        self._changes_by_file = corpus.total(self._files)

    def churn(self) -> Signal:
        def explain(file: int) -> str:
            return f"changed in {self._changes_by_file[file]:.0f} of the last {counted(self._count, 'commit')}"

        return Signal(scaled(np.log1p(self._corpus.total(self._files, self._shares))), explain)

    def similar_commits(self, task: Task) -> dict[str, Signal]:
        commits, keys = np.frombuffer(self._history.terms, "<u4").reshape(-1, 2).T
        places, columns = locate(task.keys, keys)
        telling = rarity(sums(columns, None, len(task.keys)), self._count)
        lengths = np.sqrt(sums(commits, None, self._count) + 4)

        def likeness(weights: Floats) -> Floats:
            return scaled(sums(commits[places], (telling * weights)[columns], self._count) / lengths)

        is_recent = np.arange(self._count) < _RECENT_COMMITS
        return {
            "similar_commits": self._changed_by(likeness(task.weights) ** 4),
            "recent_commits": self._changed_by(likeness(task.in_title) ** 3 * is_recent),
        }

    def changed_with(self, tests: Floats) -> Signal:
        """The source files that were changed together with these tests."""
        by_commit = sums(self._commits, (tests / np.maximum(self._changes_by_file, 3))[self._files], self._count)
        values = self._corpus.total(self._files, by_commit[self._commits] * self._shares) * self._corpus.sources
        return Signal(np.sqrt(scaled(values)), lambda _: "changed together with tests that match")

    def _changed_by(self, likeness: Floats) -> Signal:
        values = likeness[self._commits] * np.sqrt(self._shares)

        def explain(file: int) -> str:
            subject = self._history.subjects[self._commits[np.argmax(values * (self._files == file))]]
            return f"changed by the commit `{shorten(subject, _SUBJECT_LENGTH)}`"

        return Signal(np.sqrt(scaled(self._corpus.total(self._files, values))), explain)
