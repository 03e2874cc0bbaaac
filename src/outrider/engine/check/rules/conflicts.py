"""The markers of a merge that was not finished."""

from collections.abc import Iterator
from itertools import accumulate

from outrider.engine.check.files import PatchFile
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex
from outrider.engine.problems import Problem

__all__ = ["conflict_markers"]

_MARKER = Regex(r"^(?:<{7}|>{7}|\|{7})(?: \S|$)")
_ABOUT_MERGING = Regex(r"conflict|marker|merge|rebase", ignore_case=True)
_SEPARATOR = "======="
_FENCES = ("```", "~~~")


def conflict_markers(patch: Patch) -> Iterator[Problem]:
    """The first marker in a file, unless it is quoted by a test or by a text about merging."""
    for file in patch.files:
        is_suspect = any(line.text.startswith(("<<<<<<<", ">>>>>>>", _SEPARATOR)) for line in file.added)
        if not is_suspect or file.is_fixture or file.name.endswith((".patch", ".diff")):
            continue
        lines = file.after.version.lines
        index = next(_marker_lines(file), None)
        if index is not None:
            detail = "A merge conflict is not resolved."
            yield file.finding("conflict_markers", "error", detail, lines.numbers[index], lines.texts[index])


def _marker_lines(file: PatchFile) -> Iterator[int]:
    version = file.after.version
    may_quote = file.is_test or _ABOUT_MERGING.search(f"{file.path} {version.text}")
    quoted = _quoted_lines(file) if may_quote else set()
    for index in version.lines.changed:
        is_marker = _MARKER.search(version.lines.texts[index]) and index not in quoted
        if is_marker or _is_separator(file, index):
            yield index


def _quoted_lines(file: PatchFile) -> set[int]:
    """Return the changed lines that begin in a comment or a string of code, or in a fence of a document."""
    version = file.after.version
    texts, changed = version.lines.texts, version.lines.changed
    if file.language != "other":
        return {index for index in changed if version.masked_line(index)[:1] != texts[index][:1]}
    fences_above = list(accumulate(text.lstrip().startswith(_FENCES) for text in texts))
    return {index for index in changed if fences_above[index] % 2}


def _is_separator(file: PatchFile, index: int) -> bool:
    """In a document, or in a docstring that a hunk cuts, the same line underlines a heading."""
    if file.language == "other" or (file.language == "python" and not file.after.is_whole):
        return False
    return file.after.version.masked_line(index) == _SEPARATOR
