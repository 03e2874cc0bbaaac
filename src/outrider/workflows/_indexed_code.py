"""A repository's code as the map needs it, worked out once for each blob and then taken from the index."""

import time
from collections.abc import Iterable, Iterator, Sequence

from msgspec import msgpack
from msgspec.structs import replace

from outrider.engine.map.digest import digest_texts
from outrider.engine.map.history import COMMITS, History, summarise_history
from outrider.engine.map.outline import BINARY, Entry, SourceFile, is_binary, outline_file
from outrider.sources.files import decode
from outrider.sources.progress import Progress, no_progress
from outrider.sources.snapshot import Snapshot
from outrider.sources.workers import map_in_processes
from outrider.store import code_index

__all__ = ["IndexedCode"]

_BATCH_FILES = 1000
_OUTLINE_BATCH_FILES = 50
_BATCH_BYTES = 4 * 2**20
# Below this many new files, starting other processes costs more than it saves.
_FILES_FOR_WORKERS = 4000
_PARSE_SECONDS = 3


class IndexedCode:
    """A snapshot as the engine's `Code`."""

    def __init__(self, snapshot: Snapshot, progress: Progress = no_progress) -> None:
        self._snapshot, self._progress = snapshot, progress
        self.paths, self.skipped = list(snapshot.blobs), snapshot.skipped
        self._history_key = f"history {snapshot.history_key}"
        self._history = code_index.get(self._history_key, History)
        if self._history is None:
            from concurrent.futures import ThreadPoolExecutor

            # git reads the log on another core while the files are indexed.
            reader = ThreadPoolExecutor(1)
            self._log = reader.submit(snapshot.log, COMMITS)
            reader.shutdown(wait=False)

    def counts(self) -> Iterator[tuple[str, bytes]]:
        return self._digests(self.paths, "counts")

    def sequences(self, paths: Sequence[str]) -> list[bytes]:
        found = dict(self._digests(paths, "sequence"))
        return [found.get(path, b"") for path in paths]

    def outline(self, paths: Sequence[str]) -> Iterator[tuple[Entry, str]]:
        for start in range(0, len(paths), _OUTLINE_BATCH_FILES):
            self._progress("Outlining files", start, len(paths))
            batch = paths[start : start + _OUTLINE_BATCH_FILES]
            keys = {path: f"symbols {self._snapshot.blobs[path]}.{path.rpartition('.')[2]}" for path in batch}
            texts, stored, fresh = dict(self._texts(batch)), code_index.load(list(keys.values())), {}
            for path, key in keys.items():
                if path not in texts:
                    entry = Entry(path, skipped=self.skipped[path])
                elif key in stored:
                    entry = replace(msgpack.decode(stored[key], type=Entry), path=path)
                elif (entry := _outline_in_time(SourceFile(path, texts[path]))).skipped:
                    self.skipped[path] = entry.skipped
                else:
                    fresh[key] = msgpack.encode(replace(entry, path=""))
                yield entry, texts.get(path, "")
            code_index.save(fresh)

    def history(self) -> History:
        if self._history is None:
            self._history = summarise_history(self._log.result())
            code_index.put(self._history_key, self._history)
        return self._history

    def _texts(self, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
        for path, data in self._snapshot.read(paths):
            if is_binary(text := decode(data)):
                self.skipped[path] = BINARY
            else:
                yield path, text

    def _digests(self, paths: Sequence[str], part: str) -> Iterator[tuple[str, bytes]]:
        blobs, new = self._snapshot.blobs, []
        for start in range(0, len(paths), _BATCH_FILES):
            self._progress("Reading the index", start, len(paths))
            keys = {path: f"{part} {blobs[path]}" for path in paths[start : start + _BATCH_FILES]}
            stored = code_index.load(list(keys.values()))
            yield from ((path, stored[key]) for path, key in keys.items() if key in stored)
            new += [path for path, key in keys.items() if key not in stored]
        done, spread = 0, map_in_processes if len(new) >= _FILES_FOR_WORKERS else map
        for digests in spread(digest_texts, _batches(self._texts(new))):
            parts = ((blobs[path], digest._asdict()) for path, digest in digests.items())
            code_index.save({f"{name} {blob}": value for blob, values in parts for name, value in values.items()})
            yield from ((path, getattr(digest, part)) for path, digest in digests.items())
            done += len(digests)
            self._progress("Indexing files", done, len(new))


def _outline_in_time(file: SourceFile) -> Entry:
    deadline = time.thread_time() + _PARSE_SECONDS
    return outline_file(file, lambda: time.thread_time() > deadline)


def _batches(files: Iterable[tuple[str, str]]) -> Iterator[dict[str, str]]:
    batch, size = {}, 0
    for path, text in files:
        batch[path] = text
        size += len(text)
        if size >= _BATCH_BYTES or len(batch) >= _BATCH_FILES:
            yield batch
            batch, size = {}, 0
    yield batch
