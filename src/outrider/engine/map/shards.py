"""The inverted index, in shards of a few hundred files. An edit rebuilds one shard, and a search loops over no file."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import get_args
from zlib import crc32

import numpy as np

from outrider.engine.map.arrays import Indexes, Keys, concatenated_ranges
from outrider.engine.map.digest import Digest, Field, in_field, name_of, sequence_of
from outrider.engine.map.imports import MODULE_KEYS, import_keys, module_keys
from outrider.engine.map.roles import CodePath, Role, describe_path
from outrider.engine.records import Record
from outrider.engine.toolchain.languages import parsed_language_of

__all__ = ["FILE_FACTS", "ROLES", "Shard", "build_shard", "name_key", "split_into_shards"]

ROLES: tuple[Role, ...] = get_args(Role)
FILE_FACTS = np.dtype(
    [
        ("length", "<u4"),  # the number of terms in its text
        ("logic", "<f4"),
        ("role", "u1"),  # an index into ROLES
        ("is_front", "?"),
        ("is_header", "?"),
        ("is_parsed", "?"),  # its language has a grammar
        ("entry", "<f4"),  # how much it looks like the start of a program
        ("stem", "<u4"),  # the key of its name, up to the first dot
        ("name", "<u4"),  # the key of its module's name
        ("name_terms", "<u2"),
        ("folder", "<u4"),  # the key of its folder's path
        ("folder_terms", "<u2"),
        ("modules", "<u4", MODULE_KEYS),
    ]
)

_USUAL_FILES = 512
_MOST_FILES = 4096
_HEADER_ENDINGS = (".h", ".hh", ".hpp", ".hxx", ".pyi", ".d.ts")
_ENTRY_NAMES = {"__init__", "__main__", "app", "cli", "index", "lib", "main", "program"}


class Shard(Record, frozen=True):
    """Some files in order of path. The arrays are kept as bytes, and a file is known by its place in `paths`."""

    paths: list[str]
    facts: bytes
    """A row of `FILE_FACTS` for each file."""
    keys: bytes
    """The distinct keys, sorted."""
    starts: bytes
    """Where each key's postings start, and where the last ends."""
    files: bytes
    counts: bytes
    imports: bytes
    """Pairs of the key of an import and the file that has it."""

    def find(self, wanted: Keys) -> tuple[Indexes, Indexes, Indexes]:
        """Return for each posting of the wanted keys its file, the key's place in `wanted`, and its count."""
        keys, starts = np.frombuffer(self.keys, "<u4"), np.frombuffer(self.starts, "<u4")
        first, after = starts[keys.searchsorted(wanted, "left")], starts[keys.searchsorted(wanted, "right")]
        sizes = (after - first).astype(np.intp)
        postings = concatenated_ranges(first.astype(np.intp), sizes)
        files = np.frombuffer(self.files, "<u2")[postings].astype(np.intp)
        counts = np.frombuffer(self.counts, np.uint8)[postings].astype(np.intp)
        return files, np.repeat(np.arange(len(wanted)), sizes), counts


def split_into_shards(paths: Sequence[str]) -> Iterator[Sequence[str]]:
    """Cut sorted paths at places that the paths themselves choose, so that a new file moves no other cut."""
    start = 0
    for index, path in enumerate(paths):
        is_cut = crc32(path.encode(errors="replace")) % _USUAL_FILES == 0 or index - start == _MOST_FILES
        if is_cut and index > start:
            yield paths[start:index]
            start = index
    if paths:
        yield paths[start:]


def name_key(name: str) -> int:
    return crc32(name_of(name).encode(errors="replace"))


def build_shard(digests: Mapping[str, Digest]) -> Shard:
    paths = sorted(digests)
    facts, keys, counts = [], [], []
    imports: list[tuple[int, int]] = []
    for index, path in enumerate(paths):
        file, digest = describe_path(path), digests[path]
        name_keys = _label_keys(_spelled_name(file), Field.FILE_NAME)
        folder_keys = _label_keys(file.folder, Field.FOLDER)
        facts.append(_facts(file, digest, len(name_keys) // 4, len(folder_keys) // 4))
        keys.append(digest.keys + name_keys + folder_keys)
        counts.append(digest.counts.ljust(len(keys[-1]) // 4, b"\1"))
        imports += ((key, index) for key in import_keys(file, digest.imports))

    all_keys = np.frombuffer(b"".join(keys), "<u4")
    files = np.repeat(np.arange(len(paths), dtype="<u2"), [len(own) for own in counts])
    # Sorting each key with its place as one number is several times faster than a stable argsort.
    order = np.sort(all_keys.astype(np.uint64) << np.uint64(32) | np.arange(len(all_keys), dtype=np.uint64))
    sorted_keys, places = (order >> np.uint64(32)).astype("<u4"), order.astype(np.uint32)
    starts = np.flatnonzero(np.diff(sorted_keys.astype(np.int64), prepend=-1))
    return Shard(
        paths=paths,
        facts=np.array(facts, FILE_FACTS).tobytes(),
        keys=sorted_keys[starts].tobytes(),
        starts=np.append(starts, len(all_keys)).astype("<u4").tobytes(),
        files=files[places].tobytes(),
        counts=np.frombuffer(b"".join(counts), np.uint8)[places].tobytes(),
        imports=np.array(sorted(imports), "<u4").tobytes(),
    )


def _facts(file: CodePath, digest: Digest, name_terms: int, folder_terms: int) -> tuple[object, ...]:
    stem = file.path.rpartition("/")[2].lstrip(".").partition(".")[0].lower()
    return (
        digest.length,
        digest.logic,
        ROLES.index(file.role),
        file.is_front,
        file.path.endswith(_HEADER_ENDINGS),
        parsed_language_of(file.path) is not None,
        (stem in _ENTRY_NAMES) / max(file.path.count("/"), 1) ** 2,
        name_key(stem),
        name_key(file.name),
        name_terms,
        crc32(file.folder.encode(errors="replace")),
        folder_terms,
        module_keys(file),
    )


@lru_cache(maxsize=2**10)
def _label_keys(label: str, field: Field) -> bytes:
    distinct = np.array(sorted(set(sequence_of(label).tolist())), np.uint32)
    return in_field(distinct, field).astype("<u4").tobytes()


def _spelled_name(file: CodePath) -> str:
    """Return the module's name with the capitals that show its parts."""
    stem = file.path.rpartition("/")[2].rpartition(".")[0]
    return stem if file.name in stem.lower() else file.name
