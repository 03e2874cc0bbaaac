"""Evidence from the paths that a task names, in its prose, its links and its tracebacks."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from outrider.engine.map.corpus import Corpus, Signal
from outrider.engine.map.task import Task

__all__ = ["mention_signals"]

_MAX_SEGMENTS = 40


def mention_signals(corpus: Corpus, task: Task) -> dict[str, Signal]:
    """A path's worth is shared among the files that it may mean, and falls with each frame further out."""
    named, traced = np.zeros(corpus.size), np.zeros(corpus.size)
    depth = 0
    for files, is_frame in _resolve(corpus, task):
        if not is_frame:
            named[files] = np.maximum(named[files], 1 / len(files))
        elif corpus.sources[files].any() and not traced[files].any():
            depth += 1
            traced[files] = 1 / len(files) / depth
    return {
        "named": Signal(named / np.sqrt(max(named.sum(), 1)), lambda _: "the task names it"),
        "traceback": Signal(traced, lambda _: "the task points to a line in it"),
    }


def _resolve(corpus: Corpus, task: Task) -> Iterator[tuple[list[int], bool]]:
    """For each path in the task, the files whose own paths end most like it."""
    mentions = task.mentions()
    segments = {segment for mention in mentions for segment in mention.segments}
    by_ending: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    for index, file in enumerate(corpus.files):
        if file.extension in segments:
            parts = tuple(file.path.lower().replace(".", "/").split("/"))
            for length in range(2, len(parts) + 1):
                if parts[-length] not in segments:
                    break
                by_ending[parts[-length:]].append(index)
    for parts, is_frame in mentions:
        parts = parts[-_MAX_SEGMENTS:]
        for start in range(len(parts) - 1):
            files = by_ending.get(parts[start:], [])
            if start and start == len(parts) - 2:
                # Only the name agrees, so `other/package/utils.py` can mean no file but one at the root.
                files = [index for index in files if not corpus.files[index].folder]
            if files:
                yield files, is_frame
                break
