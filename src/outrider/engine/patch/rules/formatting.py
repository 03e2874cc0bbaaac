"""Reformatting that buries the real change."""

from collections import defaultdict
from collections.abc import Iterator

from outrider.engine.patch.diff import Line
from outrider.engine.patch.findings import PatchFinding, error_if
from outrider.engine.patch.model import Patch
from outrider.engine.patch.patterns import Pattern

__all__ = ["unrelated_reformats"]

_ANNOUNCED = Pattern(
    r"^style|\b(?:re-?format|(?:re-?)?indent|whitespace|prettier|black|ruff|rustfmt|gofu?mp?t|fmt|spotless|rubocop|biome|tidy|clean ?up|cosmetic)",
    r"\b(?:formatt(?:ing|er)|lint\w*|code style|line.(?:endings?|length)|pre-commit|(?:double|single).quote|edition)\b",
    r"(?:^|: )format\b|\bformat (?:the )?(?:code|files?|sources?)|\b(?:and|run|apply|auto-?) ?format",
    ignore_case=True,
)
_LAYOUT = str.maketrans({"'": '"', **dict.fromkeys(" \t;,()\\")})
_LEAST_LINES = 8
_ERROR_LINES = 12
_LEAST_RATIO = 2


def unrelated_reformats(patch: Patch) -> Iterator[PatchFinding]:
    """A file in which most changed lines differ only in spacing, quotes or wrapping, under a title about other work."""
    if _ANNOUNCED.search(patch.title):
        return
    for file in patch.files:
        if len(file.removed) < _LEAST_LINES // 2 or file.kind.category == "docs" or not file.is_authored:
            continue
        cosmetic: list[Line] = []
        real = 0
        for removed, added in file.runs():
            restyled, changed = _split(removed, added)
            cosmetic += restyled
            real += changed
        if len(cosmetic) >= max(_LEAST_LINES, _LEAST_RATIO * real) or len(cosmetic) >= max(3 * _ERROR_LINES, real):
            is_pure = not real and len(patch.files) == 1
            if patch.title or not is_pure:
                severity = error_if(len(cosmetic) >= _ERROR_LINES and not patch.is_large_without(len(cosmetic)))
                detail = f"{len(cosmetic):,} lines change only in layout, beside {real:,} that really change."
                yield file.finding("unrelated_reformat", severity, detail, cosmetic[0].new, cosmetic[0].text)


def _split(removed: list[Line], added: list[Line]) -> tuple[list[Line], int]:
    """The lines of one run that were only restyled, and how many old lines really changed."""
    old_keys, new_keys = ([line.text.translate(_LAYOUT) for line in side] for side in (removed, added))
    if old_keys != new_keys and "".join(old_keys) == "".join(new_keys):
        return [line for line in max(added, removed, key=len) if line.text.strip()], 0
    spare: defaultdict[str, list[Line]] = defaultdict(list)
    for key, line in zip(reversed(old_keys), reversed(removed), strict=True):
        spare[key].append(line)
    pairs = [(spare[key].pop().text, line) for key, line in zip(new_keys, added, strict=True) if key and spare[key]]
    changed = sum(len(lines) for key, lines in spare.items() if key)
    is_whole_run = old_keys == new_keys
    # A block that moves in or out of another shifts by one amount; a change of style scales each indent.
    shifts = {_indent(line.text) - _indent(old) for old, line in pairs}
    is_rescaled = (
        len(shifts - {0}) > 1 and len({_indent(line.text) / _indent(old) for old, line in pairs if _indent(old)}) == 1
    )
    restyled = [
        line
        for old, line in pairs
        if "".join(old.split()) != "".join(line.text.split())
        or (old.lstrip() != line.text.lstrip() and (is_whole_run or len(old.split()) != len(line.text.split())))
        or (old != line.text and (is_rescaled or {old[0], line.text[0]} == {" ", "\t"}))
        or (old == line.text and len(pairs) > _ERROR_LINES and len(shifts) == 1)  # only the line ending differs
    ]
    return restyled, changed


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())
