"""A task's test files, and the command that runs them."""

import posixpath
import re
from collections.abc import Container, Sequence

from outrider.engine.edits import Edits, Files, apply_edits
from outrider.engine.toolchain.roles import describe_file, is_test
from outrider.engine.toolchain.runners.suite import SuiteCommand, fill_placeholders
from outrider.engine.toolchain.tree import FileTree

__all__ = ["fill_command", "hidden_names", "is_runner", "named_paths", "runnable_tests"]

_GO_TEST = re.compile(r"\bgo +test\b")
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


def runnable_tests(base: Files, solution: Edits, command: str) -> list[str]:
    """Return the test files of a change that the command can be given."""
    files = apply_edits(base, solution)

    def read(path: str) -> str | None:
        return files[path].data.decode(errors="replace") if path in files else None

    return SuiteCommand(command, FileTree.from_paths(files, read)).runnable(sorted(filter(is_test, solution)))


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


def fill_command(command: str, tests: Sequence[str]) -> str:
    """Put the test files in place of `{files}`, and their folders in place of `{dirs}`."""
    # Go names the tests that pass only with -v, and otherwise says `ok` of a package that exits before any has run.
    return fill_placeholders(_GO_TEST.sub(r"\g<0> -v", command), tests)
