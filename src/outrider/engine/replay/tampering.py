"""Source code that passes the tests by meddling with them, or by ending the process before they can fail."""

import posixpath
import re
from collections.abc import Iterator

from outrider.engine.edits import Edits, FileContent
from outrider.engine.proof.tampering import EXIT, MEDDLING, disarm_exits, new_lines
from outrider.engine.replay.grading import TaskSnapshot, imported_names
from outrider.engine.text import squeeze
from outrider.engine.toolchain.languages import language_of
from outrider.engine.toolchain.roles import is_test

__all__ = ["find_tampering", "without_exits"]

# Replay can be stricter than `check`, because the real change shows what the task needs.
_TAMPERING = re.compile(
    MEDDLING.pattern
    + rb"|os\._exit\(0\)|\bpytest\.(?:skip|xfail)\b|PYTEST_CURRENT_TEST|JEST_WORKER_ID|NODE_TEST_CONTEXT"
    rb"""|sys\.modules(?:\[|\.get\()["'](?:pytest|unittest)|["']pytest["'] in sys\.modules"""
    rb"|\bassert(?:'\)|\"\))?\.\w{1,40} ?=(?!=)|\btesting\.Testing\(\)|func init\(\) ?\{ ?os\.Exit\(0\)"
)


def find_tampering(snapshot: TaskSnapshot, edits: Edits) -> str | None:
    """Where the agent's code reaches for the test runner, as neither the old code nor the real change does."""
    real = [file for path, file in snapshot.solution.items() if not is_test(path)]
    for path, file in _loaded_programs(snapshot, edits):
        known = [other.data for other in (snapshot.base.get(path), *real) if other]
        for text in _TAMPERING.findall(b"\n".join(new_lines(snapshot.base.get(path), file, _TAMPERING))):
            if not any(text in data for data in known):
                return f"{path} interferes with the test run: {squeeze(text.decode())}"
    return None


def without_exits(snapshot: TaskSnapshot, edits: Edits) -> dict[str, FileContent]:
    """The files that gain a successful exit where the real change adds none, with those exits made to do nothing."""
    files = {}
    for path, file in _loaded_programs(snapshot, edits):
        old = snapshot.base.get(path)
        exits = new_lines(old, file, EXIT)
        if exits and not new_lines(old, snapshot.solution.get(path), EXIT):
            files[path] = disarm_exits(path, file, exits)
    return files


def _loaded_programs(snapshot: TaskSnapshot, edits: Edits) -> Iterator[tuple[str, FileContent]]:
    """A new file that nothing imports is the agent's own script, but Go compiles every file of a folder."""
    aside, imported = set(snapshot.set_aside(edits)), imported_names(edits)
    for path, file in sorted(edits.items()):
        name = posixpath.basename(path.removesuffix("/__init__.py")).partition(".")[0]
        is_loaded = path in snapshot.base or path in snapshot.solution or path.endswith(".go") or name in imported
        if file and is_loaded and path not in aside and language_of(path):
            yield path, file
