"""Reformatting that buries the real change."""

from collections import defaultdict
from collections.abc import Iterator

from outrider.engine.check.diff import Line
from outrider.engine.check.files import PatchFile
from outrider.engine.check.findings import error_if
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex
from outrider.engine.problems import Problem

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


def unrelated_reformats(patch: Patch) -> Iterator[Problem]:
    """A file in which most changed lines differ only in spacing, quotes or wrapping, under a title about other work."""
    if _ANNOUNCED.search(patch.title):
        return
    judged = [(file, *_restyled(file)) for file in patch.files if len(file.removed) > 3 and _has_a_style(file)]
    rest = patch.size - sum(len(lines) * (2 - file.is_test) for file, lines, _ in judged)
    if _HINTED.search(patch.title) and not (rest > 0 and _PRODUCT_WORK.search(patch.title)):
        return
    for file, lines, real in judged:
        is_mostly_layout = len(lines) >= max(_LEAST_LINES, _LEAST_RATIO * real) or len(lines) >= max(_MANY_LINES, real)
        if is_mostly_layout and (patch.title or rest > 0):
            severity = error_if(len(lines) >= _ERROR_LINES and rest <= max(_MANY_LINES, len(lines)))
            detail = f"{len(lines):,} lines change only in layout, beside {real:,} that really change."
            yield file.finding("unrelated_reformat", severity, detail, lines[0].new, lines[0].text)


def _has_a_style(file: PatchFile) -> bool:
    return file.is_authored and file.kind.role != "document" and not file.name.endswith((".txt", ".csv", ".snap"))


def _restyled(file: PatchFile) -> tuple[list[Line], int]:
    """The added lines that only restyle old ones, and how many old lines really change."""
    restyled: list[Line] = []
    real = 0
    block_reaches = -1
    for removed, added in file.runs():
        old_keys, new_keys = ([_key(line) for line in side] for side in (removed, added))
        start = (added or removed)[0].new
        is_layout = old_keys == new_keys or (len(removed) != len(added) and _flow(old_keys) == _flow(new_keys))
        if is_layout and old_keys != new_keys:
            restyled += [line for line, key in zip(added, new_keys, strict=True) if key]
            continue
        spare: defaultdict[str, list[str]] = defaultdict(list)
        for key, line in zip(reversed(old_keys), reversed(removed), strict=True):
            spare[key].append(line.text)
        pairs = [(spare[key].pop(), line) for key, line in zip(new_keys, added, strict=True) if key and spare[key]]
        real += sum(len(lines) for key, lines in spare.items() if key)
        # A block that moves into or out of another is indented anew, and blank lines split it into several runs.
        may_be_nested = not is_layout or start <= block_reaches
        block_reaches = start + len(added) + 4 if may_be_nested else -1
        restyled += _differing(pairs, may_be_nested)
    return restyled, real


def _differing(pairs: list[tuple[str, Line]], may_be_nested: bool) -> list[Line]:
    if not may_be_nested:
        return [line for _, line in pairs]
    shifts = {_indent(line.text) - _indent(old) for old, line in pairs}
    scales = {_indent(line.text) / _indent(old) for old, line in pairs if _indent(old)}
    is_rescaled = len(shifts - {0}) > 1 and len(scales) == 1
    is_line_ending = len(pairs) >= _ERROR_LINES and all(old == line.text for old, line in pairs)
    return [
        line
        for old, line in pairs
        if is_line_ending
        or old.split() != line.text.split()
        or (old != line.text and (is_rescaled or {old[0], line.text[0]} == {" ", "\t"}))
    ]


def _flow(keys: list[str]) -> str:
    return "".join(keys).replace(",", "")


def _key(line: Line) -> str:
    """What is left of a line without its layout. Nothing is left of a comment, which may be wrapped at will."""
    key = "".join(line.text.split()).replace("'", '"').replace("(", "").replace(")", "").rstrip(";,\\")
    return "" if key.startswith(("*", "//")) else key


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())
