"""Filling in a project's pull request template."""

import re
from collections.abc import Collection
from typing import Literal, NamedTuple

from outrider.engine.conventions.template import CHECKBOX, COMMENT, heading_on

__all__ = ["DescriptionParts", "VerifiedFact", "fill_template"]

VerifiedFact = Literal["tests-added", "tests-pass", "changelog", "ai-used"]


class DescriptionParts(NamedTuple):
    explanation: str
    closing: str
    evidence: str
    disclosure: str


class _BoxWording(NamedTuple):
    required: str
    """A pattern that the box must match."""
    words: str
    """All that it may say besides. Any other word could claim something that was not verified."""


# The first pattern that matches a heading decides, so "How was this change tested?" is not the explanation.
_SECTIONS = {
    "disclosure": re.compile(r"\b(?:(?-i:AI)|LLMs?|disclos\w+|generative)\b", re.IGNORECASE),
    "evidence": re.compile(r"\b(?:test\w*|verif\w+|validat\w+|proof)\b", re.IGNORECASE),
    "closing": re.compile(r"\b(?:related|linked|issues?|tickets?|fixes|closes|references?)\b", re.IGNORECASE),
    "": re.compile(
        r"\b(?:check ?list|types?|kind|breaking|screenshots?|release|changelog|user.facing)\b", re.IGNORECASE
    ),
    "explanation": re.compile(
        r"\b(?:description|describe|summary|overview|what|why|changes?|motivation|purpose|problem|solution)\b", re.I
    ),
}
_CLOSING_LINE = re.compile(
    r"[\s*_>-]*(?:(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[\s/*:]*)+(?:issue )?#[^\n]{0,40}", re.IGNORECASE
)
_TICK = re.compile(r"\[[ xX]?\]")
_COMMON_WORDS = (
    "i ve have has been a an the my this these that for to of in is are was were or and with pr change changes"
)
_BOXES: dict[VerifiedFact, _BoxWording] = {
    "tests-added": _BoxWording(
        r"(?=.*\btests?\b).*\b(?:add|added|adds|included|includes|written|wrote)\b",
        "test tests add added adds included includes written wrote updated update new unit regression cover covering "
        "prove fix feature works effective if applicable where appropriate necessary needed relevant fail without",
    ),
    "tests-pass": _BoxWording(
        r"(?=.*\btests?\b).*\bpass", "test tests suite pass passes passed passing all new existing unit locally still"
    ),
    "changelog": _BoxWording(
        r".*\b(?:changelog|changeset)\b", "changelog changeset md rst entry add added update updated if applicable"
    ),
    "ai-used": _BoxWording(
        r"(?=.*\b(?:ai|llm)\b).*\b(?:used|assisted|generated|written|assistance)\b",
        "ai llm used assisted generated written assistance tool tools by help code contains includes generative",
    ),
}


def fill_template(template: str, parts: DescriptionParts, verified: Collection[VerifiedFact]) -> str:
    """Put each part under the heading that asks for it, and tick only the boxes that state a verified fact.

    A part that no heading asks for goes above the template if it says what was done, and otherwise below it.
    """
    unplaced = parts._asdict()
    lines = COMMENT.sub("", template).split("\n")
    has_closing_line = any(map(_CLOSING_LINE.fullmatch, lines))
    filled = []
    for previous, line in zip(["", *lines], lines, strict=False):
        if _CLOSING_LINE.fullmatch(line):
            filled.append(unplaced.pop("closing", ""))
            continue
        filled.append(_with_tick(line, verified))
        section = _section_under(heading_on(line, previous))
        if section in unplaced and not (section == "closing" and has_closing_line):
            filled.append(f"\n{unplaced.pop(section)}\n")

    above = [unplaced.pop("explanation", ""), unplaced.pop("closing", "")]
    text = "\n\n".join([*above, "\n".join(filled), *unplaced.values()])
    return re.sub(r"\n\s*\n", "\n\n", text).strip() + "\n"


def _section_under(heading: str) -> str:
    for section, pattern in _SECTIONS.items():
        if pattern.search(heading):
            return section
    return ""


def _with_tick(line: str, verified: Collection[VerifiedFact]) -> str:
    box = CHECKBOX.match(line)
    if box is None:
        return line
    words = re.findall(r"[^\W_]+", box[1].lower())
    is_verified = any(_states(words, _BOXES[fact]) for fact in verified)
    return _TICK.sub("[x]" if is_verified else "[ ]", line, count=1)


def _states(words: list[str], wording: _BoxWording) -> bool:
    allowed = f"{_COMMON_WORDS} {wording.words}".split()
    return set(words).issubset(allowed) and re.match(wording.required, " ".join(words)) is not None
