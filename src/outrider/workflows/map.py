"""What must the agent read?"""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from outrider.engine.digests import digest_of
from outrider.engine.map.outline import BINARY, DEFAULT_BUDGET, OVERSIZED, check_budget
from outrider.engine.map.result import RankedFile, RankedSpan, RepoMap
from outrider.engine.redaction import redact_record
from outrider.errors import InputError
from outrider.sources.files import StrPath, as_list
from outrider.sources.progress import Progress, no_progress
from outrider.sources.snapshot import Snapshot, Stamps, open_snapshot
from outrider.store import code_index

if TYPE_CHECKING:
    from outrider.engine.map.search import TaskSearch

__all__ = ["RankedFile", "RankedSpan", "RepoMap", "find_importers", "map_repository", "search_code", "take_snapshot"]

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

    With a `task`, whose first line is its title, the best files and spans are those that its fix is likely to touch.
    With none, the best files are those that a newcomer should read. `rev` reads a commit in place of the files on
    disk, and nothing newer.
    """
    check_budget(budget)
    if not 1 <= limit <= _MAX_LIMIT:
        raise InputError(f"the limit is {limit}; give a number of files from 1 to {_MAX_LIMIT}")
    if task is not None and not task.strip():
        raise InputError("the task is empty; describe it, or leave it out for an overview")
    snapshot = take_snapshot(repo, rev, progress)
    key = _answer_key(snapshot, ascii((task, budget, limit)))
    if known := code_index.get(key, RepoMap):
        return known

    from outrider.engine.map.drawing import draw_map

    listed = set(snapshot.skipped)
    # Even the name of a file may hold a credential.
    result = redact_record(draw_map(search_code(snapshot, task or "", progress), budget, limit))
    # Any other reason, such as a grammar that is not installed, may be gone by the next run.
    if {snapshot.skipped[path] for path in snapshot.skipped.keys() - listed} <= {BINARY, OVERSIZED}:
        code_index.put(key, result)
    return result


def find_importers(repo: StrPath, paths: Iterable[str] | str, rev: str | None = None) -> dict[str, tuple[str, ...]]:
    """Return for each path the files that import it directly, as far as their import lines show.

    A Go file is imported with its package, and a C file with its header. Use within one Java package, C#'s namespaces
    and Ruby's autoloading leave no such line. A path that is not a file of code there has no importers.
    """
    from outrider.engine.map.corpus import Corpus
    from outrider.workflows._indexed_code import IndexedCode

    corpus = Corpus(IndexedCode(take_snapshot(repo, rev)).shards())
    importers = {}
    for path in as_list(paths):
        file = corpus.index_of(path)
        found = corpus.imports.importers_of(file) if file >= 0 else []
        importers[path] = tuple(corpus.paths[importer] for importer in found)
    return importers


def search_code(snapshot: Snapshot, task: str, progress: Progress = no_progress) -> TaskSearch:
    # These import numpy, which costs more than a map that was drawn before does.
    from outrider.engine.map.query import TaskQuery
    from outrider.engine.map.search import TaskSearch
    from outrider.workflows._indexed_code import IndexedCode

    query = TaskQuery(task)
    code = IndexedCode(snapshot, progress)
    code.start_reading_history()
    return TaskSearch(code, query)


def take_snapshot(repo: StrPath, rev: str | None = None, progress: Progress = no_progress) -> Snapshot:
    """List the code, reading only the files that have changed since it was last listed."""
    key = f"stamps {os.path.realpath(repo)!a}"
    known = {} if rev is not None else code_index.get(key, Stamps) or {}
    snapshot = open_snapshot(repo, rev, known, progress)
    if snapshot.stamps != known:
        code_index.put(key, snapshot.stamps)
    return snapshot


def _answer_key(snapshot: Snapshot, question: str) -> str:
    blobs, skipped = snapshot.blobs, snapshot.skipped
    facts = "\0".join([question, snapshot.history_key, *blobs, *blobs.values(), *skipped, *skipped.values()])
    return f"map {digest_of(facts)}"
