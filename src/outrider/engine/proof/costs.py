"""How long test files are likely to take, from those that have run."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from msgspec import field

from outrider.engine.records import Record
from outrider.engine.toolchain.runners.results import SuiteRun

__all__ = ["CHEAP_SUITE_SECONDS", "MOST_FILES", "Batch", "CostModel", "Timings"]

CHEAP_SUITE_SECONDS = 20.0
"""A suite that is expected to take no longer is run whole."""
MOST_FILES = 400
"""More paths than this may not fit on a command line."""

_SHARE_OF_SUITE = 0.025
_LEAST_BUDGET_SECONDS = 5.0
_MOST_BUDGET_SECONDS = 60.0
_PATIENCE = 3
"""A run may take this many times its estimate."""
_BATCH_SHARE_OF_BUDGET = 0.25
_LEAST_START_UPS_IN_A_BATCH = 2
_SECONDS_PER_BYTE_TO_LOAD = 5e-6
"""What a runner spends on reading and collecting a test file, which the times of its tests leave out."""
_LEAST_PATIENCE_SECONDS = 45.0
_MOST_PATIENCE_SECONDS = 300.0
_SECONDS_PER_BYTE_IF_SLOW = 3e-3


class Timings(Record, frozen=True):
    """What earlier runs of a repository's tests took."""

    file_seconds: dict[str, float] = field(default_factory=dict)
    suite_seconds: float | None = None
    """The time of the whole suite, or the time after which it was stopped."""


class Batch(NamedTuple):
    files: list[str]
    limit: float
    """The seconds after which their run is stopped."""


class CostModel:
    def __init__(self, sizes: Mapping[str, int], timings: Timings) -> None:
        """`sizes` gives the length of each test file."""
        self._sizes = sizes
        self._file_seconds = {path: seconds for path, seconds in timings.file_seconds.items() if path in sizes}
        self._suite_seconds = timings.suite_seconds

    @property
    def timings(self) -> Timings:
        return Timings(self._file_seconds, self._suite_seconds)

    @property
    def is_known_to_be_cheap(self) -> bool:
        return self._suite_seconds is not None and self.is_cheap

    @property
    def is_cheap(self) -> bool:
        return self.suite_seconds < CHEAP_SUITE_SECONDS

    @property
    def suite_seconds(self) -> float:
        if self._suite_seconds is not None and self._suite_seconds < CHEAP_SUITE_SECONDS:
            return self._suite_seconds
        return max(self._suite_seconds or 0, self.seconds_for(self._sizes))

    @property
    def budget(self) -> float:
        """The time that optional runs of one kind may take, so that a proof stays far cheaper than the suite."""
        return min(max(self.suite_seconds * _SHARE_OF_SUITE, _LEAST_BUDGET_SECONDS), _MOST_BUDGET_SECONDS)

    def observe(self, run: SuiteRun, files: Sequence[str] | None) -> None:
        """Learn from a run of some files, or of the whole suite."""
        if files is None:
            self._suite_seconds = run.seconds
        totals: dict[str, float] = {}
        for case in run.cases.values():
            if case.path in self._sizes:
                totals[case.path] = totals.get(case.path, 0) + case.seconds
        if files and (run.exit_code is None or not totals):
            totals = dict.fromkeys(files, run.seconds / len(files))
        self._file_seconds.update(totals)

    def seconds_for(self, files: Iterable[str]) -> float:
        return sum(self._estimates(files))

    def first_limit(self, files: Sequence[str] | None) -> float:
        """Return the time after which a run may have hung, so that the base is tried. Longer files get longer."""
        expected = self.suite_seconds if files is None else self.seconds_for(files)
        size = sum(self._sizes.get(path, 0) for path in files or self._sizes)
        patience = min(_LEAST_PATIENCE_SECONDS + size * _SECONDS_PER_BYTE_IF_SLOW, _MOST_PATIENCE_SECONDS)
        return max(patience, _PATIENCE * expected)

    def next_batch(self, files: Sequence[str], done: Sequence[str], start_up: float) -> Batch:
        """Return the first of the files that fit in what is left of the budget after those that are `done`.

        `start_up` is what a run costs before its first test. A runner that is slow to start gets larger batches.
        """
        seconds_left = self.budget - self.seconds_for(done)
        waiting = [path for path in files if path not in done]
        affordable = self._affordable(waiting, seconds_left)[: MOST_FILES - len(done)]
        if not any(self._file_seconds.values()):
            # This runner does not time its tests, so one batch would tell nothing about the next.
            return Batch(affordable, _PATIENCE * seconds_left)
        enough = max(self.budget * _BATCH_SHARE_OF_BUDGET, start_up * _LEAST_START_UPS_IN_A_BATCH)
        fitting = sum(total <= enough for total in accumulate(self._estimates(affordable)))
        batch = affordable[: max(fitting, 1)]
        return Batch(batch, max(seconds_left, _PATIENCE * self.seconds_for(batch)))

    def _affordable(self, files: Sequence[str], seconds: float) -> list[str]:
        """Return those of the files, in order, that fit in the time."""
        chosen = []
        for path, cost in zip(files, self._estimates(files), strict=True):
            if cost <= seconds:
                chosen.append(path)
                seconds -= cost
        return chosen

    def _estimates(self, files: Iterable[str]) -> list[float]:
        timed_bytes = sum(self._sizes.get(path, 0) for path in self._file_seconds)
        seconds_per_byte = sum(self._file_seconds.values()) / max(timed_bytes, 1)
        estimates = []
        for path in files:
            size = self._sizes.get(path, 0)
            running = self._file_seconds.get(path, size * seconds_per_byte)
            estimates.append(running + size * _SECONDS_PER_BYTE_TO_LOAD)
        return estimates
