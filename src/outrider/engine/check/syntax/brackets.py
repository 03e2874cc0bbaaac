"""Brackets that a change leaves unbalanced. This needs no complete file."""

from collections import Counter
from collections.abc import Iterable

from outrider.engine.check.diff import Line
from outrider.engine.check.files import PatchFile
from outrider.engine.check.patterns import Regex
from outrider.engine.check.reading.literals import mask, scan_literals
from outrider.engine.check.syntax.fault import SyntaxFault

__all__ = ["unbalanced_brackets"]

_PAIRS = ("{}", "()", "[]")
# A hunk may lie wholly inside a docstring or a comment, where brackets need not pair.
_PROSE = Regex(
    r"(?<![\w.])(?:(?!(?:if|in|is|not|and|or|for|else|as|let|mut|pub|fn|new|const|async|static)\b)[a-z]{2,},? ){3}",
    r"\(\?[<:=!]",  # A line of a long regular expression.
    r"^\s*(?:>>> |\.\.\. |\* [a-zA-Z]+ |\d+\) |[a-z]\) )|\s:-?[()](?:\s*$|<)",
)
# The branches of the preprocessor may each open the same block.
_CONDITIONAL = Regex(r"^\s*#\s*(?:if|el|endif)")


def unbalanced_brackets(file: PatchFile, language: str) -> SyntaxFault | None:
    """Return a fault if the change adds more of an opening bracket than of its closing one, or fewer.

    It must do so both when its lines are read in their context and when each is read alone, because a hunk does not
    always show where a string begins.
    """
    if language in ("c", "csharp") and any(_CONDITIONAL.search(line.text) for line in (*file.added, *file.removed)):
        return None
    before, after = file.before.version.masked.text, file.after.version.masked.text
    for pair in _PAIRS:
        surplus = _surplus(after, pair) - _surplus(before, pair)
        # The strings of JSON are not masked, and never span lines.
        if surplus == 0 and file.language != "other":
            continue
        by_place = _surplus_by_place((*file.added, *file.removed), language, pair)
        if total := sum(by_place.values()):
            return SyntaxFault(_likeliest_line(by_place, total), _describe(pair, total))
    return None


def _surplus(code: str, pair: str) -> int:
    return code.count(pair[0]) - code.count(pair[1])


def _surplus_by_place(lines: Iterable[Line], language: str, pair: str) -> Counter[int]:
    """Return what the changed lines add to the count of open brackets, by their place in the new file."""
    surplus: Counter[int] = Counter()
    for line in lines:
        if pair[0] not in line.text and pair[1] not in line.text:
            continue
        code = mask(line.text, scan_literals(line.text, language)).text
        if pair == "{}" or not _PROSE.search(code):
            surplus[line.new] += _surplus(code, pair) * (1 if line.sign == "+" else -1)
    return surplus


def _likeliest_line(by_place: Counter[int], total: int) -> int:
    """Return the line from which the count never comes back to zero."""
    running = 0
    likeliest = min(by_place)
    for line in sorted(by_place):
        if running * total <= 0:
            likeliest = line
        running += by_place[line]
    return likeliest


def _describe(pair: str, surplus: int) -> str:
    brackets = pair if surplus > 0 else pair[::-1]
    return f"the change leaves {abs(surplus)} `{brackets[0]}` without a `{brackets[1]}`"
