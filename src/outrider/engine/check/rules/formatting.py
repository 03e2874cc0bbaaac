"""Reformatting that buries the real change."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from outrider.engine.check.diff import FileDiff, Line
from outrider.engine.check.files import PatchFile
from outrider.engine.check.findings import error_if
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex
from outrider.engine.check.reading.literals import FILL
from outrider.engine.problems import Problem
from outrider.engine.text import indent_of

__all__ = ["unrelated_reformats"]

_ANNOUNCED = Regex(
    r"^style|\b(?:re-?format|re-?indent|prettier|black\b|ruff|rustfmt|gofu?mp?t|spotless|rubocop|biome|cosmetic)",
    r"\b(?:lint\w*|code style|pre-commit|edition|msrv)\b|\b(?:and|run|apply|auto-?) ?(?:the |cargo )?(?:format|fmt)",
    ignore_case=True,
)
# In the title of a fix or a feature, these words more often mean what the product does.
_HINTED = Regex(r"\b(?:format|fmt|indent|whitespace|tidy|clean ?up|quot|line.(?:ending|length)|tabs)", ignore_case=True)
_PRODUCT_WORK = Regex(r"^(?:[\w/-]+: )?(?:fix|feat|add|handle|support)", ignore_case=True)
_LEAST_LINES = 8
_ERROR_LINES = 10
_MANY_LINES = 40
_LEAST_RATIO = 2
_LEAST_REMOVED = 4
_LEAST_GAP = 4


class _Restyling(NamedTuple):
    file: PatchFile
    lines: list[Line]
    """The added lines that only restyle old ones."""
    real: int
    """How many old lines really change."""

    @property
    def is_most_of_the_change(self) -> bool:
        count = len(self.lines)
        return count >= max(_LEAST_LINES, _LEAST_RATIO * self.real) or count >= max(_MANY_LINES, self.real)


def unrelated_reformats(patch: Patch) -> Iterator[Problem]:
    """A file in which most changed lines differ only in spacing, quotes or wrapping, under a title about other work."""
    restylings = [_restyling(file) for file in patch.files if _has_a_style(file)]
    if not any(restyling.is_most_of_the_change for restyling in restylings):
        return
    other_work = _other_work(patch, restylings)
    if _is_the_purpose(patch.title, other_work):
        return
    for restyling in restylings:
        file, lines, real = restyling
        if restyling.is_most_of_the_change:
            severity = error_if(len(lines) >= _ERROR_LINES and other_work <= max(_MANY_LINES, len(lines)))
            detail = f"{len(lines):,} lines change only in layout, beside {real:,} that really change."
            yield file.finding("unrelated_reformat", severity, detail, lines[0].new, lines[0].text)


def _has_a_style(file: PatchFile) -> bool:
    is_data = file.kind.role == "document" or file.name.endswith((".txt", ".csv"))
    return len(file.removed) >= _LEAST_REMOVED and file.is_authored and not is_data


def _other_work(patch: Patch, restylings: list[_Restyling]) -> int:
    """Return about how many lines the patch changes in more than layout."""
    lines = 0
    for file in patch.files:
        if file.is_authored and file.kind.role != "document":
            lines += len(file.added) + len(file.removed)
    return lines - 2 * sum(len(restyling.lines) for restyling in restylings)


def _is_the_purpose(title: str, other_work: int) -> bool:
    if _ANNOUNCED.search(title):
        return True
    if other_work <= 0:
        return not title or bool(_HINTED.search(title))
    return bool(_HINTED.search(title)) and not _PRODUCT_WORK.search(title)


def _runs(diff: FileDiff) -> Iterator[tuple[list[Line], list[Line]]]:
    """Yield the removed and the added lines of each unbroken run of changes."""
    removed: list[Line] = []
    added: list[Line] = []
    expected = 0
    for line in diff.lines:
        if (line.sign == " " or line.old != expected) and (removed or added):
            yield removed, added
            removed, added = [], []
        if line.sign != " ":
            (added if line.sign == "+" else removed).append(line)
        expected = line.old + (line.sign != "+")
    if removed or added:
        yield removed, added


def _restyling(file: PatchFile) -> _Restyling:
    restyled: list[Line] = []
    real = 0
    nesting_reaches = -1
    for removed, added in _runs(file.diff):
        old_keys, new_keys = list(map(_key, removed)), list(map(_key, added))
        if len(removed) != len(added) and _flow(old_keys) == _flow(new_keys):
            restyled += filter(_key, added)
            continue
        pairs = _same_lines(removed, added)
        real += sum(map(bool, old_keys)) - len(pairs)
        # A block that moves into or out of another is indented anew, and blank lines split it into several runs.
        start = (added or removed)[0].new
        if old_keys != new_keys or start <= nesting_reaches:
            nesting_reaches = start + len(added) + _LEAST_GAP
            restyled += _restyled_beyond_nesting(pairs)
        else:
            restyled += (line for _, line in pairs)
    return _Restyling(file, _outside_strings(file, restyled), real)


def _outside_strings(file: PatchFile, lines: list[Line]) -> list[Line]:
    """Leave out the lines that begin inside a string, where blanks are content."""
    if file.language == "other":
        return lines
    version = file.after.version
    inside = {version.lines.numbers[at] for at in version.lines.changed if version.masked_line(at).startswith(FILL)}
    return [line for line in lines if line.new not in inside]


def _same_lines(removed: list[Line], added: list[Line]) -> list[tuple[str, Line]]:
    """Pair each added line with the text of a removed one that differs at most in layout."""
    spare: defaultdict[str, list[str]] = defaultdict(list)
    for line in reversed(removed):
        spare[_key(line)].append(line.text)
    spare.pop("", None)
    return [(texts.pop(), line) for line in added if (texts := spare.get(_key(line)))]


def _restyled_beyond_nesting(pairs: list[tuple[str, Line]]) -> list[Line]:
    is_line_ending = len(pairs) >= _ERROR_LINES and all(old == line.text for old, line in pairs)
    is_rescaled = _is_rescaled(pairs)
    restyled = []
    for old, line in pairs:
        is_reindented = (is_rescaled and old != line.text) or {old[0], line.text[0]} == {" ", "\t"}
        if is_line_ending or is_reindented or old.split() != line.text.split():
            restyled.append(line)
    return restyled


def _is_rescaled(pairs: list[tuple[str, Line]]) -> bool:
    """Nesting shifts every line alike, while a new width of indentation multiplies it."""
    shifts = {indent_of(line.text) - indent_of(old) for old, line in pairs}
    scales = {indent_of(line.text) / indent_of(old) for old, line in pairs if indent_of(old)}
    return len(shifts - {0}) > 1 and len(scales) == 1


def _flow(keys: list[str]) -> str:
    return "".join(keys).replace(",", "")


def _key(line: Line) -> str:
    """What is left of a line without its layout. Nothing is left of a comment, which may be wrapped at will."""
    key = "".join(line.text.split()).replace("'", '"').replace("(", "").replace(")", "").rstrip(";,\\")
    return "" if key.startswith(("*", "//")) else key
