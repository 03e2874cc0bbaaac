"""The arithmetic on arrays that every signal shares."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "Floats",
    "Indexes",
    "Keys",
    "concatenated_ranges",
    "grouped",
    "locate",
    "ngrams",
    "rarity",
    "run_weights",
    "scaled",
    "shared_runs",
    "sums",
]

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]
Keys = NDArray[np.uint32]
"""Hashes of terms."""


def locate(keys: Keys, among: Keys) -> tuple[Indexes, Indexes]:
    """Return the places in `among` that hold one of `keys`, and which key each holds."""
    # A table of the keys' high bits rules out most places before the slower search.
    bits = min(len(keys).bit_length() + 7, 24)
    table = np.zeros(2**bits, bool)
    table[keys >> (32 - bits)] = True
    places = np.flatnonzero(table.take(among >> (32 - bits)))
    order = np.argsort(keys, kind="stable")
    columns = order[np.searchsorted(keys[order], among[places]) % max(len(keys), 1)]
    exact = keys[columns] == among[places]
    return places[exact], columns[exact]


def concatenated_ranges(starts: Indexes, sizes: Indexes) -> Indexes:
    """Return `range(start, start + size)` for each pair, one after another."""
    before = np.cumsum(sizes) - sizes
    indexes: Indexes = np.arange(sizes.sum()) + np.repeat(starts - before, sizes)
    return indexes


def ngrams(keys: Keys, length: int) -> Keys:
    """Return one key for each run of this many keys."""
    runs = keys[: max(len(keys) - length + 1, 0)]
    for offset in range(1, length):
        runs = runs * np.uint32(0x9E3779B1) + keys[offset : offset + len(runs)]
    return runs


def shared_runs(wanted: Keys, among: Keys, owners: Indexes) -> tuple[Indexes, Indexes]:
    """Return the distinct pairs of an owner and the first place in `wanted` of a key that the owner holds."""
    places, columns = locate(wanted, among)
    # Asking for the counts makes numpy sort, which is faster here than its hash table.
    cells = np.unique(owners[places] * len(wanted) + columns, return_counts=True)[0]
    return cells // len(wanted), cells % len(wanted)


def run_weights(places: Indexes) -> Floats:
    """Weigh the places that `shared_runs` found. A run counts for more if few hold it, and if it comes early."""
    return 1 / sums(places)[places] / np.sqrt(1 + places / 50)


def grouped(labels: Iterable[str]) -> tuple[list[str], Indexes]:
    """Return the distinct labels, and the number of each one given."""
    numbers: dict[str, int] = {}
    numbered = np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.intp)
    return list(numbers), numbered


def sums(groups: Indexes, values: Floats | None = None, size: int = 0) -> Floats:
    """Return for each group the sum of its values, or else how often it occurs."""
    return np.bincount(groups, values, size).astype(float, copy=False)


def rarity(holders: Floats, population: float) -> Floats:
    """Return BM25's inverse document frequency."""
    return np.log1p((population - holders + 0.5) / (holders + 0.5))


def scaled(values: Floats, floor: float = 1e-9) -> Floats:
    """Divide by the greatest value, or by `floor` if that is greater, so that weak evidence stays weak."""
    return values / float(values.max(initial=floor))
