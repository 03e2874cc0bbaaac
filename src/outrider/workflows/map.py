"""What must the agent read?"""

import hashlib
import os

from outrider.engine.map.outline import BINARY, DEFAULT_BUDGET, OVERSIZED
from outrider.engine.map.result import RankedFile, RepoMap
from outrider.errors import InputError
from outrider.sources.files import StrPath
from outrider.sources.progress import Progress, no_progress
from outrider.sources.snapshot import Snapshot, Stamps, open_snapshot
from outrider.store import code_index

__all__ = ["RankedFile", "RepoMap", "map_repository", "take_snapshot"]

_MAX_LIMIT = 1000


def map_repository(
    repo: StrPath = ".",
    *,
    rev: str | None = None,
    task: str | None = None,
    budget: int = DEFAULT_BUDGET,
    limit: int = 20,
    progress: Progress = no_progress,
) -> RepoMap:
    """Rank the code in a folder, list the `limit` best files, and outline the best within `budget` characters.

    With a `task`, whose first line is its title, the best files are those that its fix is likely to touch. With none,
    they are those that a newcomer should read. `rev` reads a commit in place of the files on disk, and nothing newer.
    """
    if budget < 0:
        raise InputError(f"the budget is {budget}; give a number of characters, 0 or more")
    if not 1 <= limit <= _MAX_LIMIT:
        raise InputError(f"the limit is {limit}; give a number of files from 1 to {_MAX_LIMIT}")
    if task is not None and not task.strip():
        raise InputError("the task is empty; describe it, or leave it out for an overview")
    snapshot = take_snapshot(repo, rev, progress)
    question = snapshot.history_key, snapshot.blobs, snapshot.skipped, task, budget, limit
    key = f"map {hashlib.sha256(ascii(question).encode()).hexdigest()}"
    if known := code_index.get(key, RepoMap):
        return known

    # A map that was drawn before costs less than importing numpy does.
    from outrider.engine.map.drawing import draw_map
    from outrider.engine.map.task import Task
    from outrider.workflows._indexed_code import IndexedCode

    listed = set(snapshot.skipped)
    result = draw_map(IndexedCode(snapshot, progress), Task(task or ""), budget, limit)
    # Any other reason, such as a grammar that is not installed, may be gone by the next run.
    if all(reason in (BINARY, OVERSIZED) for path, reason in snapshot.skipped.items() if path not in listed):
        code_index.put(key, result)
    return result


def take_snapshot(repo: StrPath, rev: str | None = None, progress: Progress = no_progress) -> Snapshot:
    """List the code, reading only the files that have changed since it was last listed."""
    key = f"stamps {os.path.realpath(repo)!a}"
    known = {} if rev is not None else code_index.get(key, Stamps) or {}
    snapshot = open_snapshot(repo, rev, known, progress)
    if snapshot.stamps != known:
        code_index.put(key, snapshot.stamps)
    return snapshot
