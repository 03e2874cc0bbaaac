"""Evidence from the paths and modules that a task names, in its prose, its links and its tracebacks."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from outrider.engine.map.arrays import Floats
from outrider.engine.map.corpus import Corpus, FileSignal
from outrider.engine.map.query import Mention, TaskQuery

__all__ = ["NamedFiles", "mention_signals", "resolve_mentions"]

_MAX_SEGMENTS = 40

_FilesByEnding = dict[tuple[str, ...], list[int]]


class NamedFiles(NamedTuple):
    mention: Mention
    files: list[int]
    """The files that it may mean."""
    is_module: bool = False
    """It is a qualified name, such as `shop.cart.Cart`, and no path."""


def resolve_mentions(corpus: Corpus, query: TaskQuery) -> list[NamedFiles]:
    """Return for each path or qualified name in the task the files whose own paths end most like it."""
    segments = {segment for mention in query.mentions for segment in mention.segments}
    paths, modules = _index_endings(corpus, segments)
    resolved = []
    for mention in query.mentions:
        parts = mention.segments[-_MAX_SEGMENTS:]
        if files := _files_of_path(corpus, parts, paths):
            resolved.append(NamedFiles(mention, files))
        elif files := _files_of_module(parts, modules):
            resolved.append(NamedFiles(mention, files, is_module=True))
    return resolved


def mention_signals(corpus: Corpus, resolved: list[NamedFiles]) -> dict[str, FileSignal]:
    """A mention's worth is shared among the files that it may mean, and falls with each frame further out."""
    named, modules, traced = np.zeros((3, corpus.size))
    depth = 0
    for mention, files, is_module in resolved:
        if is_module:
            modules[files] = np.maximum(modules[files], 1 / len(files))
        elif not mention.is_frame:
            named[files] = np.maximum(named[files], 1 / len(files))
        elif corpus.sources[files].any() and not traced[files].any():
            depth += 1
            traced[files] = 1 / len(files) / depth
    certain = {each.files[0] for each in resolved if len(each.files) == 1 and not each.is_module}

    def signal(values: Floats, verb: str) -> FileSignal:
        return FileSignal(values, lambda file: f"the task {verb} {'it' if file in certain else 'a file of its name'}")

    return {
        "named": signal(_damped(named), "names"),
        "traceback": signal(traced, "points to a line in"),
        "module": FileSignal(_damped(modules), lambda _: "the task names its module"),
    }


def _damped(values: Floats) -> Floats:
    """The more files a task names, the less each counts."""
    return values / float(np.sqrt(max(values.sum(), 1)))


def _index_endings(corpus: Corpus, segments: set[str]) -> tuple[_FilesByEnding, _FilesByEnding]:
    """Return the files whose names occur in the task, by the endings of their paths and by those of their modules."""
    paths: _FilesByEnding = defaultdict(list)
    modules: _FilesByEnding = defaultdict(list)
    for index in corpus.with_stems(segments):
        file = corpus.file(index)
        parts = tuple(file.path.lower().replace(".", "/").split("/"))
        for length in range(2, len(parts) + 1):
            paths[parts[-length:]].append(index)
        if file.role == "source" and not file.is_front:
            modules[tuple(name for name in file.module if name not in ("src", "lib"))[-2:]].append(index)
    return paths, modules


def _files_of_path(corpus: Corpus, parts: tuple[str, ...], paths: _FilesByEnding) -> list[int]:
    for start in range(len(parts) - 1):
        files = paths.get(parts[start:], [])
        if start and start == len(parts) - 2:
            # Only the name agrees, so `other/package/utils.py` can mean no file but one at the root.
            files = [index for index in files if "/" not in corpus.paths[index]]
        if files:
            return files
    return []


def _files_of_module(parts: tuple[str, ...], modules: _FilesByEnding) -> list[int]:
    for end in range(len(parts), 1, -1):
        if files := modules.get(parts[end - 2 : end]):
            return files
    return []
