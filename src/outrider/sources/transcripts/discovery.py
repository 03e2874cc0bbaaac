"""Finding logs: under the paths that a user gives, where the agents keep them, and in a repository's own refs."""

import hashlib
import json
import os
import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from outrider.errors import InputError, SourceError
from outrider.sources.files import StrPath, open_input
from outrider.sources.git import Git
from outrider.sources.transcripts import aider, claude_code, codex, copilot_cli, cursor, gemini_cli, opencode, specstory
from outrider.sources.transcripts._log import Log
from outrider.sources.transcripts.entire import find_checkpoints, open_checkpoints
from outrider.sources.transcripts.formats import recognise

__all__ = ["discover_logs", "logs_in_git", "logs_under"]

_KEPT_TOGETHER = (claude_code, codex, gemini_cli, copilot_cli, opencode)
"""These keep all projects' logs in one place, which their `stored()` gives."""
_KEPT_IN_REPOSITORY = (specstory, aider)
"""Their `stored(root)` gives one project's, as Cursor's does."""
_CHUNK_BYTES = 2**20


def logs_under(paths: Iterable[StrPath], spool: Path | None = None) -> list[Log]:
    """Return every file at or under these paths, the oldest session first. What is no log has no `agent`.

    Standard input and pipes can be read only once, so they are first copied into the folder `spool`.
    """
    given, stream_names = [], {}
    for path in map(Path, paths):
        is_stdin = str(path) == "-"
        if not is_stdin and (path.is_file() or path.is_dir()):
            given.append(path)
        elif spool and (is_stdin or path.exists()):
            copy = spool / str(len(given))
            with open_input(path) as stream, copy.open("wb") as target:
                shutil.copyfileobj(stream, target)
            given.append(copy)
            stream_names[copy] = str(path)
        else:
            raise InputError(f"{path} is not a file or a folder; give the path of an agent's logs")
    return _in_order(recognise(Log(file, stream_names.get(file, str(file)))) for file in _files(given))


def discover_logs(roots: Sequence[str]) -> list[Log]:
    """Return the logs that the agents keep of work in these folders, the oldest session first."""
    root_of_hash = {hashlib.sha256(os.fsencode(root)).hexdigest(): root for root in roots}
    found = []
    for file in _files(path for reader in _KEPT_TOGETHER for path in reader.stored()):
        log = recognise(Log(file, str(file), roots=tuple(roots)))
        log.cwd = root_of_hash.get(log.project_hash, log.cwd)
        if _may_be_about(log, roots):
            found.append(log)
    for root in roots:
        found += _kept_by_project(root)
    return _in_order(found)


def logs_in_git(git: Git) -> tuple[int, Iterator[Log]]:
    """Return the number of logs in a repository's checkpoints, and the logs. Read each before you take the next."""
    try:
        checkpoints = find_checkpoints(git)
    except SourceError:  # A partial clone may lack their folders.
        skipped = Counter({"unreadable: git cannot list them": 1})
        return 1, iter([Log(Path(), "Entire's checkpoints", skipped=skipped)])
    logs = open_checkpoints(git, checkpoints)
    return len(checkpoints), (log if log.content is None else recognise(log) for log in logs)


def _kept_by_project(root: str) -> Iterator[Log]:
    in_repository = _files(path for reader in _KEPT_IN_REPOSITORY for path in reader.stored(Path(root)))
    # A link in a repository could lead to another project's logs.
    own = [file for file in in_repository if file.resolve().is_relative_to(Path(root).resolve())]
    for file in (*own, *_files(cursor.stored(Path(root)))):
        yield recognise(Log(file, str(file), cwd=root))


def _may_be_about(log: Log, roots: Sequence[str]) -> bool:
    is_unreadable = any(reason.startswith("unreadable") for reason in log.skipped)
    if log.is_database or is_unreadable or log.wants(log.cwd):
        return True
    return log.agent == "claude-code" and _mentions(log.path, roots)


def _files(paths: Iterable[Path]) -> Iterator[Path]:
    """Yield each file once. A compressed log is left out if the plain one is beside it."""
    seen = set()
    for path in paths:
        for file in _walk(path):
            real = os.path.realpath(file)
            has_plain_twin = file.suffix == ".zst" and file.with_suffix("").is_file()
            if real not in seen and not has_plain_twin:
                seen.add(real)
                yield file


def _walk(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    if not path.is_dir():
        return
    unlisted: list[OSError] = []
    for folder, folders, names in os.walk(path, onerror=unlisted.append):
        folders[:] = sorted(name for name in folders if name != ".git")
        yield from filter(os.path.isfile, (Path(folder, name) for name in sorted(names)))
    # Reading a folder that could not be listed fails again, and so it is reported.
    yield from (Path(error.filename) for error in unlisted)


def _in_order(logs: Iterable[Log]) -> list[Log]:
    """Put an original before its forks, and the fullest copy of a session before the others."""
    return sorted(logs, key=lambda log: (log.started, -log.size, log.path))


def _mentions(path: Path, roots: Sequence[str]) -> bool:
    """Return whether a session that started elsewhere may have moved into one of the folders."""
    spelled = (re.escape(json.dumps(root, ensure_ascii=False)[:-1].encode(errors="replace")) for root in roots)
    pattern = re.compile(rb'"cwd": ?(?:%b)["/\\]' % b"|".join(spelled))
    with suppress(OSError), path.open("rb") as stream:  # The agent may have purged it by now.
        while chunk := stream.read(_CHUNK_BYTES) + stream.readline():
            if pattern.search(chunk):
                return True
    return False
