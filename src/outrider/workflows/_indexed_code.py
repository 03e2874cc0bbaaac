"""A repository's code as the map needs it, worked out once for each blob and then taken from the index."""

import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain

from msgspec import msgpack
from msgspec.structs import replace

from outrider.engine.digests import digest_of
from outrider.engine.map.digest import Digest, digest_texts
from outrider.engine.map.history import COMMITS, CommitIndex, index_commits
from outrider.engine.map.outline import BINARY, OVERSIZED, Entry, SourceFile, is_binary, outline_file
from outrider.engine.map.pieces import ParsedFile, cut_pieces
from outrider.engine.map.shards import Shard, build_shard, split_into_shards
from outrider.engine.records import Record
from outrider.engine.redaction import redact_code
from outrider.engine.toolchain.generated import says_generated
from outrider.sources.files import decode
from outrider.sources.progress import Progress, no_progress
from outrider.sources.snapshot import Snapshot
from outrider.sources.workers import map_in_processes
from outrider.store import code_index

__all__ = ["IndexedCode"]

_BATCH_FILES = 1000
_PARSE_BATCH_FILES = 50
_BATCH_BYTES = 4 * 2**20
_BATCH_SHARDS = 16
# Below this many new files, starting other processes costs more than it saves.
_FILES_FOR_WORKERS = 4000
_PARSE_SECONDS = 3
_OPENING_LENGTH = 300


class _StoredShard(Record, frozen=True):
    """A shard is stored under its folder and its first path, so that each edit replaces it and adds nothing."""

    listing: str
    """The hash of its files' paths and blob ids."""
    shard: Shard
    skipped: dict[str, str]


class IndexedCode:
    """A snapshot as the engine's `Code`."""

    def __init__(self, snapshot: Snapshot, progress: Progress = no_progress) -> None:
        self._snapshot, self._progress = snapshot, progress
        self.skipped = snapshot.skipped
        self._history: Future[CommitIndex] | None = None

    def start_reading_history(self) -> Future[CommitIndex]:
        """Let git read the log on another core while the files are indexed."""
        if self._history is None:
            reader = ThreadPoolExecutor(1)
            self._history = reader.submit(self._read_history)
            reader.shutdown(wait=False)
        return self._history

    def shards(self) -> list[Shard]:
        groups = list(split_into_shards(sorted(self._snapshot.blobs)))
        shards: list[Shard | None] = []
        for start in range(0, len(groups), _BATCH_SHARDS):
            self._progress("Reading the index", start, len(groups))
            shards += self._stored_shards(groups[start : start + _BATCH_SHARDS])
        outdated = [paths for paths, shard in zip(groups, shards, strict=True) if shard is None]
        self._index_new_files(chain.from_iterable(outdated))
        return [shard or self._build_shard(paths) for paths, shard in zip(groups, shards, strict=True)]

    def sequences(self, paths: Sequence[str]) -> list[bytes]:
        found = self._load("sequence", paths)
        missing = [path for path in paths if path not in found]
        for path, (_, sequence) in digest_texts(dict(self._read(missing))).items():
            found[path] = sequence
        return [found.get(path, b"") for path in paths]

    def texts(self, paths: Sequence[str]) -> list[str]:
        found = dict(self._read(paths))
        return [found.get(path, "") for path in paths]

    def parse(self, paths: Sequence[str]) -> Iterator[ParsedFile]:
        for start in range(0, len(paths), _PARSE_BATCH_FILES):
            self._progress("Outlining files", start, len(paths))
            batch = paths[start : start + _PARSE_BATCH_FILES]
            parsed = self._parse_batch(batch)
            for path in batch:
                entry, pieces = parsed.get(path) or (Entry(path, skipped=self.skipped[path]), [])
                yield ParsedFile(replace(entry, path=path), pieces)

    def history(self) -> CommitIndex:
        return self.start_reading_history().result()

    def _read_history(self) -> CommitIndex:
        key = f"history {self._snapshot.history_key}"
        history = code_index.get(key, CommitIndex)
        if history is None:
            history = index_commits(self._snapshot.log(COMMITS))
            code_index.put(key, history)
        return history

    def _shard_key(self, paths: Sequence[str]) -> str:
        return f"shard {str(self._snapshot.root)!a} {paths[0]!a}"

    def _listing(self, paths: Sequence[str]) -> str:
        names = "\0".join([*paths, *map(self._snapshot.blobs.__getitem__, paths)])
        return digest_of(names)

    def _stored_shards(self, groups: Sequence[Sequence[str]]) -> Iterator[Shard | None]:
        rows = code_index.load(list(map(self._shard_key, groups)))
        for paths in groups:
            row = rows.get(self._shard_key(paths))
            stored = msgpack.decode(row, type=_StoredShard) if row else None
            if stored and stored.listing == self._listing(paths):
                self.skipped |= stored.skipped
                yield stored.shard
            else:
                yield None

    def _build_shard(self, paths: Sequence[str]) -> Shard:
        digests = {path: msgpack.decode(row, type=Digest) for path, row in self._load("digest", paths).items()}
        # The index keeps nothing if it cannot be written.
        missing = [path for path in paths if path not in digests and path not in self.skipped]
        for path, (digest, _) in digest_texts(dict(self._read(missing))).items():
            digests[path] = digest
        shard = build_shard(digests)
        skipped = {path: self.skipped[path] for path in paths if path not in digests}
        # Any other reason, such as a file's permissions, may be gone by the next run.
        if set(skipped.values()) <= {BINARY, OVERSIZED}:
            code_index.put(self._shard_key(paths), _StoredShard(self._listing(paths), shard, skipped))
        return shard

    def _index_new_files(self, paths: Iterable[str]) -> None:
        blobs = self._snapshot.blobs
        keys = {path: f"digest {blobs[path]}" for path in paths}
        known = code_index.present(list(keys.values()))
        new = [path for path, key in keys.items() if key not in known]
        spread = map_in_processes if len(new) >= _FILES_FOR_WORKERS else map
        done = 0
        for digests in spread(digest_texts, _batches(self._read(new))):
            rows = {}
            for path, (digest, sequence) in digests.items():
                rows[f"digest {blobs[path]}"] = msgpack.encode(digest)
                rows[f"sequence {blobs[path]}"] = sequence
            code_index.save(rows)
            done += len(digests)
            self._progress("Indexing files", done, len(new))

    def _load(self, part: str, paths: Sequence[str]) -> dict[str, bytes]:
        keys = {path: f"{part} {self._snapshot.blobs[path]}" for path in paths}
        stored = code_index.load(list(keys.values()))
        return {path: stored[key] for path, key in keys.items() if key in stored}

    def _parse_batch(self, paths: Sequence[str]) -> dict[str, ParsedFile]:
        keys = {path: f"symbols {self._snapshot.blobs[path]}.{path.rpartition('.')[2]}" for path in paths}
        stored = code_index.load(list(keys.values()))
        parsed = {path: msgpack.decode(stored[key], type=ParsedFile) for path, key in keys.items() if key in stored}
        fresh = {}
        for path, text in self._read([path for path in paths if path not in parsed]):
            parsed[path] = _parse(SourceFile(path, text))
            if reason := parsed[path].entry.skipped:
                self.skipped[path] = reason
            else:
                fresh[keys[path]] = msgpack.encode(parsed[path])
        code_index.save(fresh)
        return parsed

    def _read(self, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
        for path, data in self._snapshot.read(paths):
            text = decode(data)
            if is_binary(text):
                self.skipped[path] = BINARY
            else:
                yield path, text


def _parse(file: SourceFile) -> ParsedFile:
    """Parse within a time limit. The entry has no path, since the same blob may be at several."""
    deadline = time.thread_time() + _PARSE_SECONDS
    entry = outline_file(file, lambda: time.thread_time() > deadline)
    # A default argument may be a credential.
    signatures = redact_code("\n".join(symbol.signature for symbol in entry.symbols)).split("\n")
    symbols = tuple(replace(symbol, signature=text) for symbol, text in zip(entry.symbols, signatures, strict=False))
    pieces = [] if says_generated(file.text[:_OPENING_LENGTH]) else cut_pieces(symbols, file.text)
    return ParsedFile(replace(entry, path="", symbols=symbols), pieces)


def _batches(files: Iterable[tuple[str, str]]) -> Iterator[dict[str, str]]:
    batch, size = {}, 0
    for path, text in files:
        batch[path] = text
        size += len(text)
        if size >= _BATCH_BYTES or len(batch) >= _BATCH_FILES:
            yield batch
            batch, size = {}, 0
    yield batch
