"""Ranking files by a weighted sum of signals: for a task, or for a newcomer."""

from collections.abc import Mapping

import numpy as np

from outrider.engine.map.arrays import Floats, scaled
from outrider.engine.map.corpus import Corpus, FileSignal
from outrider.engine.map.history import CommitSearch
from outrider.engine.map.mentions import NamedFiles, mention_signals
from outrider.engine.map.query import TaskQuery
from outrider.engine.map.wording import Wording
from outrider.engine.text import counted, printable, squeeze

__all__ = ["OVERVIEW_WEIGHTS", "TASK_WEIGHTS", "FileRanking", "overview_signals", "task_signals"]

# Fitted by `python -m bench.map_fit`.
TASK_WEIGHTS = {
    "title": 1.33,
    "text": 1.69,
    "definitions": 0.82,
    "title_names": 1.56,
    "file_name": 1.19,
    "folder_name": 0.87,
    "named": 2.27,
    "traceback": 2.02,
    "similar_commits": 1.33,
    "recent_commits": 1.13,
    "phrases": 1.09,
    "message": 0.98,
    "passage": 1.86,
    "module": 0.72,
    "logic": 2.18,
    "imported": 1.26,
    "changed_with_tests": 0.41,
    "churn": -0.7,
    "front": -1.46,
    "header": -1.01,
    "aside": -2.01,
    "test_or_copy": -4.86,
}
OVERVIEW_WEIGHTS = {
    "imported": 1.5,
    "churn": 2.0,
    "size": 0.5,
    "entry": 1.5,
    "header": -0.3,
    "aside": -3.0,
    "test_or_copy": -6.0,
}

_SHORTLIST = 60
_REASONS = 4
_REASON_POINTS = 0.25
_ROLE_REASONS = {
    "test": "ranked lower: a test",
    "copy": "ranked lower: generated or vendored",
    "aside": "ranked lower: an example, benchmark, script or setting",
}


class FileRanking:
    def __init__(self, signals: Mapping[str, FileSignal], weights: Mapping[str, float]) -> None:
        self._parts = [(weight, signals[name]) for name, weight in weights.items()]
        self._demotions = signals["aside"], signals["test_or_copy"]
        total = np.sum([weight * signal.values for weight, signal in self._parts], 0)
        self.scores: Floats = np.round(total, 3) + 0.0  # Adding 0 turns -0.0 into 0.0.
        self.order: list[int] = np.argsort(-self.scores, kind="stable").tolist()

    def reasons(self, file: int) -> tuple[str, ...]:
        """Return the evidence that adds most to a file's score, then what its role takes away."""
        losses = [signal.explain(file) for signal in self._demotions if signal.values[file]]
        return (*(self._gains(file) or ["nothing points to it"]), *losses)

    def _gains(self, file: int) -> list[str]:
        points = [(weight * signal.values[file], signal) for weight, signal in self._parts]
        points.sort(key=lambda part: -part[0])
        gains: dict[str, str] = {}
        for value, signal in points:
            if value <= 0 or len(gains) == _REASONS or (gains and value < _REASON_POINTS):
                break
            reason = signal.explain(file)
            if reason:
                # The title's words and the task's words are often the same ones.
                gains.setdefault(reason.partition("'s words ")[2] or reason, reason)
        return list(gains.values())


def task_signals(
    corpus: Corpus, query: TaskQuery, wording: Wording, commits: CommitSearch, named: list[NamedFiles]
) -> dict[str, FileSignal]:
    """Return every signal for a task, or none if nothing matches it."""
    direct = wording.signals() | mention_signals(corpus, named) | commits.similarity_signals(query)
    # The plain sum picks the files to read closely, and those whose neighbours gain. It needs no fitted weight.
    seed = np.sum([signal.values for signal in direct.values()], 0)
    if not seed.any():
        return {}
    shortlist = np.argsort(-(seed + 2 * corpus.sources), kind="stable")[:_SHORTLIST]
    sources = _likelihood(2 * seed, corpus.sources)
    tests = _likelihood(2 * seed, corpus.with_role("test"))
    mentioned = direct["named"].values + direct["traceback"].values
    return {
        **direct,
        **wording.close_signals(shortlist),
        "logic": FileSignal(corpus.facts["logic"].astype(float)),
        "imported": _imported_by(corpus, sources + tests),
        "changed_with_tests": commits.changed_with(tests),
        "churn": commits.churn(),
        "front": FileSignal(corpus.facts["is_front"].astype(float), lambda _: "stands for its folder"),
        **_role_signals(corpus, exempt=_named_in_title(corpus, query, mentioned)),
    }


def overview_signals(corpus: Corpus, commits: CommitSearch) -> dict[str, FileSignal]:
    """Return the signals for what much else rests on, what is worked on, and where a program starts."""
    importers = np.sqrt(corpus.imports.received(corpus.sources) * corpus.imports.received(corpus.sources, shared=True))
    size, churn = scaled(np.log1p(corpus.lengths / 500)), commits.churn()
    # A file of constants is imported and changed often, and explains little.
    substance = np.sqrt(size)

    def explain_imports(file: int) -> str:
        count = len(corpus.imports.importers_of(file))
        return f"its module is imported by {counted(count, 'file')}" if count else ""

    return {
        "imported": FileSignal(scaled(np.log1p(importers) * substance), explain_imports),
        "churn": FileSignal(scaled(churn.values * substance), churn.explain),
        "size": FileSignal(size, lambda file: f"{counted(int(corpus.lengths[file]), 'term')} long"),
        "entry": FileSignal(corpus.facts["entry"].astype(float), lambda _: "named like an entry point"),
        **_role_signals(corpus, exempt=[]),
    }


def _likelihood(scores: Floats, among: Floats) -> Floats:
    """Return a softmax over those of some files that have any evidence."""
    odds: Floats = np.exp(scores - scores.max(initial=0)) * among * (scores > 0)
    return odds / max(float(odds.sum()), 1e-12)


def _imported_by(corpus: Corpus, likelihood: Floats) -> FileSignal:
    """Each file passes its likelihood on to those that it imports. What many import gains less."""
    imports = corpus.imports
    received = imports.received(likelihood / np.sqrt(np.maximum(imports.counts, 1)), shared=True)
    values = received / (1 + imports.received(np.ones(corpus.size))) ** 0.3

    def explain(file: int) -> str:
        importer = max(imports.importers_of(file), key=likelihood.__getitem__, default=None)
        if importer is None or not likelihood[importer]:
            return ""
        return f"its module is imported by {printable(squeeze(corpus.paths[importer]))}, which matches"

    return FileSignal(scaled(values), explain)


def _named_in_title(corpus: Corpus, query: TaskQuery, mentioned: Floats) -> list[int]:
    files: list[int] = np.flatnonzero(mentioned).tolist()
    return [file for file in files if corpus.paths[file].rpartition("/")[2] in query.title]


def _role_signals(corpus: Corpus, exempt: list[int]) -> dict[str, FileSignal]:
    """A task that is about one very file exempts it, whatever its role."""

    def explain(file: int) -> str:
        return _ROLE_REASONS[corpus.file(file).role]

    signals = {
        "header": FileSignal(corpus.facts["is_header"].astype(float), lambda _: "a header"),
        "aside": FileSignal(corpus.with_role("aside"), explain),
        "test_or_copy": FileSignal(corpus.with_role("test", "copy"), explain),
    }
    for signal in signals.values():
        signal.values[exempt] = 0
    return signals
