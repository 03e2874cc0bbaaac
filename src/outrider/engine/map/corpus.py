"""The files of one code base as arrays, and the arithmetic that every signal shares."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from outrider.engine.map.digest import Field, Keys, keys_of, name_of
from outrider.engine.map.roles import Role, describe_path

__all__ = ["Corpus", "Floats", "Indexes", "Matches", "Signal", "grouped", "locate", "rarity", "scaled", "sums"]

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]

_BATCH = 100


class Signal(NamedTuple):
    """One kind of evidence: a value for each file, mostly within 0 and 1, and its words for the file at an index."""

    values: Floats
    explain: Callable[[int], str]


class Matches(NamedTuple):
    """In the file at `files[i]`, the key at `columns[i]` occurs `counts[i]` times."""

    files: Indexes
    columns: Indexes
    counts: Floats


class Corpus:
    """Files in order of path, with what their digests hold of the wanted keys and of each other's names.

    All else is dropped as the digests stream by, so memory stays small. `paths` may hold files that have no digest.
    """

    def __init__(self, paths: Iterable[str], digests: Iterable[tuple[str, bytes]], wanted: Sequence[Keys] = ()) -> None:
        described = {path: describe_path(path) for path in paths}
        names = {name_of(file.imported_as) for file in described.values()}
        sieve = _sieve(np.concatenate([keys_of(names, Field.IMPORT), *wanted]))
        arrived: list[str] = []
        lengths, owners, pairs = [np.empty(0)], [np.empty(0, np.int32)], [np.empty((0, 2), np.uint32)]
        stream = iter(digests)
        while batch := dict(islice(stream, _BATCH)):
            rows = np.frombuffer(b"".join(batch.values()), "<u4").reshape(-1, 2)
            starts = np.cumsum([0, *(len(counts) // 8 for counts in batch.values())])[:-1]
            kept = np.flatnonzero(sieve(rows[:, 0]))
            owners.append((np.searchsorted(starts, kept, "right") - 1 + len(arrived)).astype(np.int32))
            pairs.append(rows[kept])
            lengths.append(rows[starts, 1].astype(float))
            arrived += batch
        order = np.array(sorted(range(len(arrived)), key=arrived.__getitem__), np.intp)
        self.files = [described[arrived[index]] for index in order.tolist()]
        self.size = len(self.files)
        self.lengths: Floats = np.concatenate(lengths)[order]
        self._owners = np.argsort(order).astype(np.int32)[np.concatenate(owners)]
        self._keys, self._counts = np.concatenate(pairs).T
        self.sources = self.with_role("source")

    def with_role(self, *roles: Role) -> Floats:
        return np.array([file.role in roles for file in self.files], float)

    def find(self, keys: Keys) -> Matches:
        """Where these keys occur."""
        places, columns = locate(keys, self._keys)
        return Matches(self._owners[places].astype(np.intp), columns, self._counts[places].astype(float))

    def total(self, files: Indexes, values: Floats | None = None) -> Floats:
        """For each file, the sum of its values."""
        return sums(files, values, self.size)

    @cached_property
    def imports(self) -> "Imports":
        names, name_by_file = grouped(name_of(file.imported_as) for file in self.files)
        importers, imported, _ = self.find(keys_of(names, Field.IMPORT))
        claims = self.sources + 0.1
        return Imports(importers, imported, name_by_file, claims / sums(name_by_file, claims)[name_by_file])


class Imports(NamedTuple):
    """The file at `importers[i]` imports the name numbered `names[i]`, which is shared among the files that bear it."""

    importers: Indexes
    names: Indexes
    name_by_file: Indexes
    share_by_file: Floats

    def received(self, given: Floats) -> Floats:
        """For each file, the sum of `given` over the files that import its name."""
        return sums(self.names, given[self.importers], len(self.name_by_file))[self.name_by_file]


def locate(keys: Keys, among: Keys) -> tuple[Indexes, Indexes]:
    """The places in `among` that hold one of `keys`, and which key each holds."""
    places = np.flatnonzero(_sieve(keys)(among))
    order = np.argsort(keys, kind="stable")
    columns = order[np.searchsorted(keys[order], among[places]) % max(len(keys), 1)]
    exact = keys[columns] == among[places]
    return places[exact], columns[exact]


def _sieve(keys: Keys) -> Callable[[Keys], NDArray[np.bool_]]:
    """A quick test that passes all of these keys and few others."""
    bits = min(len(keys).bit_length() + 7, 24)
    table = np.zeros(2**bits, bool)
    table[keys >> (32 - bits)] = True
    return lambda candidates: table.take(candidates >> (32 - bits))


def grouped(labels: Iterable[str]) -> tuple[list[str], Indexes]:
    """The distinct labels, and the number of each one given."""
    numbers: dict[str, int] = {}
    numbered = np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.intp)
    return list(numbers), numbered


def sums(groups: Indexes, values: Floats | None = None, size: int = 0) -> Floats:
    """For each group, the sum of its values, or else how often it occurs."""
    return np.bincount(groups, values, size).astype(float, copy=False)


def rarity(holders: Floats, population: float) -> Floats:
    """BM25's inverse document frequency."""
    return np.log1p((population - holders + 0.5) / (holders + 0.5))


def scaled(values: Floats, floor: float = 1e-9) -> Floats:
    """Relative to the greatest, or to `floor` if that is greater, so that weak evidence stays weak."""
    return values / float(values.max(initial=floor))
