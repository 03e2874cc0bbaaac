"""Which test files are related to a change, the closest first."""

import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence

from outrider.engine.toolchain.roles import describe_file, strip_test_affix

__all__ = ["FindImporters", "tests_beside", "tests_that_import"]

FindImporters = Callable[[Sequence[str]], Mapping[str, Sequence[str]]]
"""Gives, for each of some files, the files that import it."""

# These files stand for their folder.
_FOLDER_MODULES = ("__init__", "index", "mod", "lib", "main")
_MOST_NAMESAKES = 3
"""A common name such as `utils` has tests all over a large repository, and only the nearest are about this file."""


def tests_beside(changed: Iterable[str], tests: Sequence[str]) -> list[str]:
    """Return the changed test files, and those that are named for a changed file or share its Go package."""
    by_subject: dict[str, list[str]] = {}
    for test in tests:
        by_subject.setdefault(_subject(test), []).append(test)
    known = set(tests)
    found = []
    for path in changed:
        if path in known:
            found.append(path)
        elif path.endswith(".go"):
            found += [test for test in tests if posixpath.dirname(test) == posixpath.dirname(path)]
        elif describe_file(path).role != "document":
            found += _nearest(by_subject.get(_subject(path), []), path)[:_MOST_NAMESAKES]
    return list(dict.fromkeys(found))


def tests_that_import(changed: Sequence[str], tests: Sequence[str], find_importers: FindImporters) -> list[str]:
    """Return the tests that import a changed file, and then those that import or are named for its importers."""
    known = set(tests)
    importers = _flatten(find_importers(changed))
    direct = [path for path in importers if path in known]
    between = [path for path in importers if path not in known]
    indirect = [path for path in _flatten(find_importers(between)) if path in known]
    groups = (direct, tests_beside(between, tests), indirect)
    return list(dict.fromkeys(test for group in groups for test in _nearest_first(group, changed)))


def _subject(path: str) -> str:
    """Return the name that a file and its test have in common."""
    folder, _, name = path.rpartition("/")
    stem = strip_test_affix(posixpath.splitext(name)[0])
    if stem in _FOLDER_MODULES or stem in ("test", "tests"):
        stem = posixpath.basename(folder)
    return stem.lower().replace("-", "_").strip("_")


def _nearest(tests: Sequence[str], path: str) -> list[str]:
    least = min((_distance(test, path) for test in tests), default=0)
    return [test for test in tests if _distance(test, path) == least]


def _nearest_first(tests: Iterable[str], changed: Sequence[str]) -> list[str]:
    def distance(test: str) -> tuple[int, str]:
        return min((_distance(test, path) for path in changed), default=0), test

    return sorted(tests, key=distance)


def _distance(first: str, second: str) -> int:
    """Count the folder names that only one of two paths has."""
    return len(set(first.split("/")[:-1]) ^ set(second.split("/")[:-1]))


def _flatten(importers: Mapping[str, Sequence[str]]) -> list[str]:
    return list(dict.fromkeys(path for paths in importers.values() for path in paths))
