"""The scripts that a test command names, and the names that would give a task's tests away."""

import posixpath
import re
from collections.abc import Container

from outrider.engine.edits import Edits, Files
from outrider.engine.toolchain.roles import describe_file, is_test

__all__ = ["hidden_names", "is_runner", "named_paths"]

_WORD = re.compile(r"[\w.@+/-]+")
_RUNNER_NAME = re.compile(
    r"(?<![a-z])(?:(?:run|self|unit)?tests?|checks?|specs?|ci|run|verify)(?![a-z])", re.IGNORECASE
)
_TEST_FUNCTION = re.compile(rb"\b(?:def|func|fn|void) (test_\w+|[Tt]est[A-Z]\w*)")


def named_paths(command: str) -> set[str]:
    return set(map(posixpath.normpath, _WORD.findall(command)))


def is_runner(path: str, named: Container[str]) -> bool:
    """Return whether this is a script such as `check.py` that the test command names."""
    return path in named and bool(_RUNNER_NAME.search(posixpath.basename(path)))


def hidden_names(base: Files, solution: Edits) -> set[str]:
    """Return the names of the test files and test functions that a change introduces."""
    names: set[str] = set()
    for path, file in solution.items():
        kind = describe_file(path)
        if file is None or not (kind.is_test or path.endswith(".rs")):
            continue
        known = _TEST_FUNCTION.findall(base[path].data) if path in base else []
        names.update(map(bytes.decode, set(_TEST_FUNCTION.findall(file.data)).difference(known)))
        if path not in base and kind.is_test:
            names.update([path, *filter(is_test, [posixpath.basename(path)])])
    return names
