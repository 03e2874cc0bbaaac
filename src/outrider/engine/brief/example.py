"""Choosing one existing test for a new one to be modelled on."""

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from outrider.engine.brief.excerpts import numbered_lines, safe_lines
from outrider.engine.brief.result import CodeExcerpt
from outrider.engine.map.arrays import locate, sums
from outrider.engine.map.digest import sequence_of
from outrider.engine.map.search import TaskSearch
from outrider.engine.text import indent_of
from outrider.engine.toolchain.roles import describe_file

__all__ = ["find_example_test"]

_TEST_START = re.compile(
    r"""[ \t]*(?:
      (?:async[ ])?def[ ]test | func[ ](?:\([^)]*\)[ ])?Test(?!Main\b) | public[ ](?:void|function)[ ]test
    | (?:it|test|specify)(?:\.\w+)?(?:\(|[ ]['"]|[ ]do\b) | (?:TEST|SCENARIO)\w*\(
    | \#\[(?:\w+::)*test\b | @\w*Test\b | \[(?:Fact|Theory|Test|TestMethod)\b
    )""",
    re.VERBOSE,
)
_SWITCHED_OFF = re.compile(r"[.@\[](?:skip|xfail|fails|todo|ignore|Ignore|Disabled)\b")
_ATTRIBUTE_STARTS = ("@", "#[", "[")
_BLOCK_EDGES = ("{", ")", "]", "}", "end")
_MOST_LINES = 40
_USUAL_LINES = 15
_FILES_READ = 4
_BEST_SPANS = 3


def find_example_test(search: TaskSearch) -> CodeExcerpt | None:
    """Return the test that is most about the task, among those of the likeliest files. Short ones are preferred."""
    best, best_score = None, -1.0
    for place, file in enumerate(_test_files(search)):
        lines = search.reader.texts([file])[0].split("\n")
        blocks = list(_test_blocks(lines))
        for (first, last), score in zip(blocks, _scores(search, file, blocks), strict=True):
            weighted = score / (1 + place / 2)
            if weighted > best_score:
                best, best_score = (file, first, last), weighted
    if best is None:
        return None
    file, first, last = best
    shown = numbered_lines(safe_lines(search.reader.texts([file])[0]), first, min(last, first + _MOST_LINES - 1))
    ellipsis = ["…"] if last >= first + _MOST_LINES else []
    return CodeExcerpt(search.corpus.paths[file], first, first + len(shown) - 1, "", "\n".join(shown + ellipsis))


def _test_files(search: TaskSearch) -> list[int]:
    """Return the tests of the likeliest files, then the best-ranked tests in their language."""
    corpus = search.corpus
    files: list[int] = []
    for path in dict.fromkeys(span.path for span in search.spans[:_BEST_SPANS]):
        files += map(corpus.index_of, search.tests.tests_of(corpus.index_of(path))[:2])
        if path.endswith(".rs"):  # Rust keeps tests in the file itself.
            files.append(corpus.index_of(path))
    family = _family(search.spans[0].path)
    may_hold_tests = corpus.with_role("test", "source") if family == "rust" else corpus.with_role("test")
    for file in search.ranking.order:
        if len(files) >= _FILES_READ:
            break
        if may_hold_tests[file] and _family(corpus.paths[file]) == family and file not in files:
            files.append(file)
    return list(dict.fromkeys(files))[:_FILES_READ]


def _family(path: str) -> str:
    kind = describe_file(path)
    return kind.language.family if kind.language and kind.role != "fixture" else ""


def _test_blocks(lines: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the first and the last line of each test, from 1. A test ends where its indentation does."""
    after = 0
    for start, line in enumerate(lines):
        if start < after or not _TEST_START.match(line):
            continue
        first = header = start
        while first > after and lines[first - 1].lstrip().startswith(_ATTRIBUTE_STARTS):
            first -= 1
        while header + 1 < len(lines) and lines[header].lstrip().startswith(_ATTRIBUTE_STARTS):
            header += 1
        after = _block_end(lines, header)
        if not _SWITCHED_OFF.search("\n".join(lines[first : header + 1])):
            yield first + 1, after


def _block_end(lines: Sequence[str], header: int) -> int:
    indent = indent_of(lines[header])
    in_string = False
    for index in range(header + 1, len(lines)):
        line = lines[index]
        if line.strip() and not in_string:
            is_edge = indent_of(line) == indent and line.lstrip().startswith(_BLOCK_EDGES)
            if indent_of(line) <= indent and not is_edge:
                return index
        in_string ^= line.count('"""') % 2 == 1
    return len(lines)


def _scores(search: TaskSearch, file: int, blocks: Sequence[tuple[int, int]]) -> list[float]:
    """Score each test by the task's terms and the best spans' names in it."""
    if not blocks:
        return []
    names = sequence_of(" ".join(span.name for span in search.spans[:_BEST_SPANS]))
    keys = np.concatenate([search.query.keys, np.setdiff1d(names, search.query.keys)])
    weights = np.zeros(len(keys))
    weights[: len(search.importance)] = search.importance * (1 + search.query.in_title)
    weights += np.isin(keys, names) * max(weights.max(initial=0) / 3, 0.1)

    own = search.reader.terms([file])[0]
    places, columns = locate(keys, own.keys)
    firsts, lasts = np.array(blocks).T
    holders = np.searchsorted(lasts, own.lines[places]).clip(max=len(blocks) - 1)
    is_held = (firsts[holders] <= own.lines[places]) & (own.lines[places] <= lasts[holders])
    cells = np.unique(holders[is_held] * len(keys) + columns[is_held])
    totals = sums(cells // len(keys), weights[cells % len(keys)], len(blocks)).tolist()
    return [
        total / math.sqrt(max(last - first, _USUAL_LINES)) for total, (first, last) in zip(totals, blocks, strict=True)
    ]
