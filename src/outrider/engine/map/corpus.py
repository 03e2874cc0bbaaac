"""The files of one code base as arrays: what they hold, and which imports which."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from outrider.engine.map.arrays import Floats, Indexes, Keys, locate, sums
from outrider.engine.map.imports import MODULE_KEYS
from outrider.engine.map.roles import CodePath, Role, describe_path
from outrider.engine.map.shards import FILE_FACTS, ROLES, Shard, name_key

__all__ = ["Corpus", "FileSignal", "ImportGraph", "Matches"]


class FileSignal(NamedTuple):
    """One kind of evidence: a value for each file, mostly within 0 and 1, and its words for the file at an index."""

    values: Floats
    explain: Callable[[int], str] = lambda _: ""
    """It returns nothing if there is nothing that a reader could check."""


class Matches(NamedTuple):
    """In the file at `files[i]`, the key at `columns[i]` occurs `counts[i]` times."""

    files: Indexes
    columns: Indexes
    counts: Floats


class Corpus:
    """The readable files, in order of path. A file is known by its index."""

    def __init__(self, shards: Sequence[Shard]) -> None:
        self._shards = shards
        self._offsets: list[int] = []
        self.paths: list[str] = []
        for shard in shards:
            self._offsets.append(len(self.paths))
            self.paths += shard.paths
        self.size = len(self.paths)
        self.facts = np.frombuffer(b"".join(shard.facts for shard in shards), FILE_FACTS)
        self.lengths: Floats = self.facts["length"].astype(float)
        self.sources = self.with_role("source")

    def file(self, index: int) -> CodePath:
        return describe_path(self.paths[index])

    def index_of(self, path: str) -> int:
        """Return the index of a file, or -1 if it is not here."""
        index = bisect_left(self.paths, path)
        return index if index < self.size and self.paths[index] == path else -1

    def with_role(self, *roles: Role) -> Floats:
        values: Floats = np.array([role in roles for role in ROLES], float)[self.facts["role"]]
        return values

    def with_stems(self, stems: Iterable[str]) -> list[int]:
        """Return the files whose name, up to its first dot, is one of these in any style."""
        places, _ = locate(np.array(list(map(name_key, stems)), np.uint32), self.facts["stem"])
        return list(places.tolist())

    def find(self, keys: Keys) -> Matches:
        """Return where these keys occur."""
        parts = [(np.empty(0, np.intp),) * 3]
        for shard, offset in zip(self._shards, self._offsets, strict=True):
            files, columns, counts = shard.find(keys)
            parts.append((files + offset, columns, counts))
        files, columns, counts = map(np.concatenate, zip(*parts, strict=True))
        return Matches(files, columns, counts.astype(float))

    def total(self, files: Indexes, values: Floats | None = None) -> Floats:
        """Return for each file the sum of its values."""
        return sums(files, values, self.size)

    @cached_property
    def folder_sizes(self) -> tuple[Keys, Floats]:
        """Return the keys of the folders' names, and how many files are anywhere below a folder of each name."""
        _, firsts, counts = np.unique(self.facts["folder"], return_index=True, return_counts=True)
        sizes = Counter[str]()
        for first, count in zip(firsts.tolist(), counts.tolist(), strict=True):
            for name in set(self.paths[first].lower().split("/")[:-1]):
                sizes[name] += count
        return np.array(list(map(name_key, sizes)), np.uint32), np.array(list(sizes.values()), float)

    @cached_property
    def imports(self) -> "ImportGraph":
        pairs = [np.empty((0, 2), np.intp)]
        for shard, offset in zip(self._shards, self._offsets, strict=True):
            pairs.append(np.frombuffer(shard.imports, "<u4").reshape(-1, 2) + np.array([0, offset]))
        keys, importers = np.concatenate(pairs).T
        return ImportGraph(self, keys.astype(np.uint32), importers)


class ImportGraph:
    """Imports, by way of modules. Several files may be one module, as a Go package or a header and its source are."""

    def __init__(self, corpus: Corpus, keys: Keys, importers: Indexes) -> None:
        known, modules = np.unique(corpus.facts["modules"].ravel(), return_inverse=True)
        places, self._imported = locate(known, keys)
        self._importers = importers[places]
        self._modules_by_file = modules.reshape(-1, MODULE_KEYS)
        self._module_count = len(known)
        # A test is named after what it tests, and is seldom what an import means.
        claims = (corpus.sources + 0.1)[:, None]
        self._shares = claims / sums(modules, np.repeat(claims, MODULE_KEYS))[self._modules_by_file]
        self.counts = corpus.total(self._importers)
        """How many of the code base's modules each file imports."""

    def received(self, given: Floats, *, shared: bool = False) -> Floats:
        """Return for each file the sum of `given` over its importers. If `shared`, a module's files divide it."""
        by_module = sums(self._imported, given[self._importers], self._module_count)[self._modules_by_file]
        values: Floats = (by_module * self._shares if shared else by_module).sum(axis=1)
        return values

    def importers_of(self, file: int) -> list[int]:
        is_own = np.zeros(self._module_count, bool)
        is_own[self._modules_by_file[file]] = True
        return sorted(set(self._importers[is_own[self._imported]].tolist()) - {file})
