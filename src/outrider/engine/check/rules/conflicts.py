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
    is_code = file.language != "other"
    fences_above = list(accumulate(text.lstrip().startswith(_FENCES) for text in version.lines.texts))
    for index in version.lines.changed:
        text, code = version.lines.texts[index], version.masked_line(index)
        is_quoted = code[:1] != text[:1] if is_code else fences_above[index] % 2
        if _MARKER.search(text) and not (is_quoted and may_quote):
            yield index
        elif code == _SEPARATOR and is_code and (version.lines.is_whole or file.language != "python"):
            yield index  # In a document, or in a docstring that a hunk cuts, this underlines a heading.
