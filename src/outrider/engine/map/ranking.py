"""Ranking files by a weighted sum of signals: for a task, or for a newcomer."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from outrider.engine.map.corpus import Corpus, Floats, Signal, grouped, scaled, sums
from outrider.engine.map.history import Changes
from outrider.engine.map.mentions import mention_signals
from outrider.engine.map.task import Task
from outrider.engine.map.wording import Wording
from outrider.engine.text import counted

__all__ = ["OVERVIEW_WEIGHTS", "TASK_WEIGHTS", "Ranking", "overview_signals", "task_signals"]

# Fitted by `python -m bench.map_fit`.
TASK_WEIGHTS = {
    "title": 1.6,
    "text": 0.85,
    "definitions": 0.9,
    "identifier": 1.22,
    "file_name": 0.76,
    "folder_name": 0.98,
    "named": 2.12,
    "traceback": 1.56,
    "similar_commits": 1.46,
    "recent_commits": 1.1,
    "phrases": 0.76,
    "message": 1.34,
    "passage": 1.73,
    "folder": 0.41,
    "imported": 0.85,
    "changed_with_tests": 0.72,
    "churn": -0.55,
    "front": -0.8,
    "header": -1.55,
    "aside": -1.0,
    "test_or_copy": -3.77,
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
_HEADER_ENDINGS = (".h", ".hh", ".hpp", ".hxx", ".pyi", ".d.ts")
_ENTRY_NAMES = {"__init__", "__main__", "app", "cli", "index", "lib", "main", "program"}
_ROLE_REASONS = {
    "test": "ranked lower: a test",
    "copy": "ranked lower: generated or vendored",
    "aside": "ranked lower: an example, benchmark, script or setting",
}


class Ranking:
    def __init__(self, signals: Mapping[str, Signal], weights: Mapping[str, float]) -> None:
        self._parts = [(weights[name], signal) for name, signal in signals.items()]
        self._demotions = signals["aside"], signals["test_or_copy"]
        self.scores: Floats = np.round(np.sum([weight * signal.values for weight, signal in self._parts], 0), 3) + 0.0
        self.order: list[int] = np.argsort(-self.scores, kind="stable").tolist()

    def reasons(self, file: int) -> tuple[str, ...]:
        """The evidence that adds most to a file's score, then what its role takes away."""
        points = [(weight * signal.values[file], signal) for weight, signal in self._parts]
        points.sort(key=lambda part: -part[0])
        enough = min(_REASON_POINTS, points[0][0])
        gains = [signal.explain(file) for value, signal in points[:_REASONS] if value >= enough and value > 0]
        losses = [signal.explain(file) for signal in self._demotions if signal.values[file]]
        return (*(dict.fromkeys(gains) or ["nothing points to it"]), *losses)


def task_signals(
    corpus: Corpus, changes: Changes, task: Task, wording: Wording, sequences: Callable[[Sequence[str]], list[bytes]]
) -> dict[str, Signal]:
    """Every signal for a task, or none if nothing matches it. `sequences` gives that part of some files' digests."""
    direct = wording.signals() | mention_signals(corpus, task) | changes.similar_commits(task)
    # The plain sum picks the files to read closely, and those whose neighbours gain. It needs no fitted weight.
    seed = np.sum([signal.values for signal in direct.values()], 0)
    if not seed.any():
        return {}
    shortlist = np.argsort(-(seed + 2 * corpus.sources), kind="stable")[:_SHORTLIST]
    close = [np.frombuffer(data, "<u4") for data in sequences([corpus.files[index].path for index in shortlist])]
    sources, tests = (_likelihood(2 * seed, corpus.with_role(role)) for role in ("source", "test"))
    roles = _role_signals(corpus)
    for index in np.flatnonzero(direct["named"].values + direct["traceback"].values):
        if corpus.files[index].path.rpartition("/")[2] in task.title:  # the task is about this very file
            for signal in roles.values():
                signal.values[index] = 0
    return {
        **direct,
        **wording.close_signals(shortlist, close),
        "folder": _folder(corpus, _likelihood(seed, corpus.sources)),
        "imported": _imported_by(corpus, sources + tests),
        "changed_with_tests": changes.changed_with(tests),
        "churn": changes.churn(),
        "front": Signal(np.array([file.is_front for file in corpus.files], float), lambda _: "stands for its folder"),
        **roles,
    }


def overview_signals(corpus: Corpus, changes: Changes) -> dict[str, Signal]:
    """What much else rests on, what is worked on, and where a program starts."""
    importers = corpus.imports.received(corpus.sources)
    entries = [
        (file.path.rpartition("/")[2].partition(".")[0].lower() in _ENTRY_NAMES) / max(file.path.count("/"), 1) ** 2
        for file in corpus.files
    ]
    size, churn = scaled(np.log1p(corpus.lengths / 500)), changes.churn()
    # A file of constants is imported and changed often, and explains little.
    substance = np.sqrt(size)
    return {
        "imported": Signal(
            scaled(np.log1p(importers * np.sqrt(corpus.imports.share_by_file)) * substance),
            lambda file: f"its name is imported by {counted(int(importers[file]), 'file')}",
        ),
        "churn": Signal(scaled(churn.values * substance), churn.explain),
        "size": Signal(size, lambda file: f"{counted(int(corpus.lengths[file]), 'term')} long"),
        "entry": Signal(np.array(entries, float), lambda _: "an entry point"),
        **_role_signals(corpus),
    }


def _likelihood(scores: Floats, among: Floats) -> Floats:
    odds: Floats = np.exp(scores - scores.max(initial=0)) * among
    return odds / max(float(odds.sum()), 1e-12)


def _folder(corpus: Corpus, likelihood: Floats) -> Signal:
    _, folders = grouped(file.folder for file in corpus.files)
    return Signal(scaled(sums(folders, likelihood)[folders]), lambda _: "in a folder whose files match")


def _imported_by(corpus: Corpus, likelihood: Floats) -> Signal:
    """Each file passes its likelihood on to those that it imports. What all import gains less."""
    imports = corpus.imports
    received = imports.received(likelihood / np.sqrt(np.maximum(corpus.total(imports.importers), 1)))
    values = received * imports.share_by_file / (1 + imports.received(np.ones(corpus.size))) ** 0.3
    return Signal(scaled(values), lambda _: "imported by files that match")


def _role_signals(corpus: Corpus) -> dict[str, Signal]:
    def explain(file: int) -> str:
        return _ROLE_REASONS[corpus.files[file].role]

    headers = np.array([file.path.endswith(_HEADER_ENDINGS) for file in corpus.files], float)
    return {
        "header": Signal(headers, lambda _: "a header"),
        "aside": Signal(corpus.with_role("aside"), explain),
        "test_or_copy": Signal(corpus.with_role("test", "copy"), explain),
    }
