"""The separate changes that a patch makes to source code, and the file without each of them."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from outrider.engine.check.diff import FileDiff, Line, split_lines
from outrider.engine.check.files import PatchFile
from outrider.engine.edits import SYMLINK, FileContent
from outrider.engine.proof.variants import Variants
from outrider.engine.toolchain.roles import is_source
from outrider.engine.toolchain.rust import split_rust_tests

__all__ = ["Hunk", "changes_source", "code_hunks"]

_MOST_HUNKS_READ = 40
_MAX_COMPARED_LINES = 20_000
"""Beyond this many lines between a file's first and last change, they all count as one hunk."""


class Hunk(NamedTuple):
    path: str
    line: int
    """Where it starts in the patched file."""
    reverted: FileContent | None
    """The patched file with this hunk taken out. None if the hunk is the whole of a new file."""


class _Span(NamedTuple):
    old: slice
    new: slice


def code_hunks(variants: Variants) -> list[Hunk]:
    """Return each unbroken run of changed lines in the source files that stay, unless it changes only comments."""
    hunks: list[Hunk] = []
    for path in filter(is_source, variants.source_paths):
        old, new = variants.base.get(path), variants.patched[path]
        if new is None or new.mode == SYMLINK:
            continue
        if old is not None:
            hunks += _hunks_of_file(path, old, new)
        elif new.data.strip():
            hunks.append(Hunk(path, 1, None))
    return hunks


def changes_source(variants: Variants, hunks: list[Hunk]) -> bool:
    """Return whether the patch changes what the product's code does."""
    return bool(hunks) or any(variants.patched[path] is None for path in filter(is_source, variants.source_paths))


def _hunks_of_file(path: str, old: FileContent, new: FileContent) -> Iterator[Hunk]:
    old_lines, new_lines = old.data.splitlines(keepends=True), new.data.splitlines(keepends=True)
    for count, span in enumerate(_changed_spans(old_lines, new_lines)):
        lines = list(new_lines)
        lines[span.new] = old_lines[span.old]
        reverted = b"".join(lines)
        # Each look parses the file, so in a file with very many hunks the later ones are taken to be code.
        if count < _MOST_HUNKS_READ and _is_same_code(path, reverted, new.data, span):
            continue
        yield Hunk(path, _first_line_of_code(new_lines, span.new), FileContent(new.mode, reverted))


def _is_same_code(path: str, reverted: bytes, patched: bytes, span: _Span) -> bool:
    if path.endswith(".rs") and split_rust_tests(reverted)[0].split() == split_rust_tests(patched)[0].split():
        return True  # The hunk is among the file's own tests.
    before, after = reverted.decode(errors="replace"), patched.decode(errors="replace")
    start, removed_count = span.new.start, span.old.stop - span.old.start
    removed, added = split_lines(before)[start : start + removed_count], split_lines(after)[span.new]
    lines = [Line("-", number, start + 1, text) for number, text in enumerate(removed, start + 1)]
    lines += [Line("+", start + removed_count + 1, number, text) for number, text in enumerate(added, start + 1)]
    return PatchFile(FileDiff(path, path, lines=lines, versions=(before, after))).changes_only_comments


def _changed_spans(old: list[bytes], new: list[bytes]) -> Iterator[_Span]:
    # Trimming the lines that both versions start and end with keeps the comparison quick in a long file.
    start, end = 0, 0
    shorter = min(len(old), len(new))
    while start < shorter and old[start] == new[start]:
        start += 1
    while start + end < shorter and old[-1 - end] == new[-1 - end]:
        end += 1
    old_middle, new_middle = old[start : len(old) - end], new[start : len(new) - end]
    if max(len(old_middle), len(new_middle)) > _MAX_COMPARED_LINES:
        yield _Span(slice(start, len(old) - end), slice(start, len(new) - end))
        return
    for tag, old_from, old_to, new_from, new_to in SequenceMatcher(None, old_middle, new_middle).get_opcodes():
        if tag != "equal":
            yield _Span(slice(start + old_from, start + old_to), slice(start + new_from, start + new_to))


def _first_line_of_code(lines: list[bytes], span: slice) -> int:
    for index in range(span.start, span.stop):
        if lines[index].strip():
            return index + 1
    return max(1, min(int(span.start) + 1, len(lines)))
