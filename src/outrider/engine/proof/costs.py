"""How long test files are likely to take, from those that have run."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import field

from outrider.engine.records import Record
from outrider.engine.toolchain.runners.results import SuiteRun

__all__ = ["CHEAP_SUITE_SECONDS", "CostModel", "Timings"]

CHEAP_SUITE_SECONDS = 20.0
"""A suite that is expected to take no longer is run whole."""

_SHARE_OF_SUITE = 0.025
_LEAST_BUDGET_SECONDS = 5.0
_MOST_BUDGET_SECONDS = 60.0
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
        return max(patience, 3 * expected)

    def affordable(self, files: Sequence[str], seconds: float) -> list[str]:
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
