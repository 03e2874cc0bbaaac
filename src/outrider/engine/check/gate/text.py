"""What the words of a pull request and its commits say."""

import re
from functools import cache

from outrider.engine.text import word_pattern

__all__ = ["has_no_issue_rationale", "has_validation_note", "is_generic_message"]

_RATIONALE = (
    "maintenance|typo|chore|cleanup",
    r"(?:docs?|tests?|ci|refactor)[\s-]++only",
    r"no (?:issue|linked issue|ticket)\s*+because",
)
_RATIONALE_BEFORE_COLON = r"no (?:issue|linked issue|ticket)(?=\s*+:)"

_DONE = r"test(?:s|ed|ing)?|validat(?:ion|ed)|verified|smoke(?: tests?)?|manual check"
_STEM = rf"(?:{_DONE}|verify(?:ing)?)"
_GAP = r"(?:\s++|[:;\-–—]\s*+)"
_FILLER = r"(?:[^\s;]{1,500}+\s++)"  # bounded, or a text like `no-no-no-…` would cost its square
_NEGATIONS = (
    "un(?:tested|validated|verified)",
    rf"(?:no|not|never|without|skip|skipped|(?:did|does|is|was|were|have|has)n't){_GAP}{_FILLER}{{0,3}}{_STEM}",
    rf"{_STEM}{_GAP}{_FILLER}{{0,2}}(?:not|never|failed|failing|skipped|incomplete)",
)

_GENERIC_MESSAGE = r"""(?ix)
    (?: \. | wip | fix(?:es|ed|ing)? | updat(?:e[sd]?|ing) | change[sd]? | edits? | patch | minor | tweaks? | misc
      | cleanup | chore | stuff | te?mp | test | final | done | commit | asdf+ ) [\s.!]*"""

_words = cache(word_pattern)


def has_no_issue_rationale(text: str) -> bool:
    """Whether the text says why the change needs no issue."""
    return bool(_words(*_RATIONALE, _RATIONALE_BEFORE_COLON).search(text))


def has_validation_note(text: str) -> bool:
    """Whether some clause says that the change was tested, and does not take it back."""
    positive, negation = _words(_DONE, "pytest", "vitest"), _words(*_NEGATIONS)
    return any(positive.search(clause) and not negation.search(clause) for clause in re.split("[.,!?]", text))


def is_generic_message(message: str) -> bool:
    """Whether a commit message is a mere word like `wip` or `fix`."""
    return bool(re.fullmatch(_GENERIC_MESSAGE, message.strip()))
