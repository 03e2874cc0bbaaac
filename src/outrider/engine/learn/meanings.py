"""What a sentence is about, as a set of word stems that can be compared with another's."""

import re
from functools import cache

from outrider.engine.learn.knowledge import knowledge
from outrider.engine.tokens import STOP_WORDS, terms

__all__ = ["Meaning", "contradicts", "meaning", "stems", "topics", "word_list"]

Meaning = frozenset[str]
"""A stem under a negation starts with `!`, so that `X, not Y` differs from `Y, not X`."""

_NEGATION = re.compile(
    r"(?i)(?<!-)\b(?:(?:do|does|should|must) ?n[o'’]?t|not|no|never|stop|avoid|without|instead of|rather than)\b"
    r"([^,;—]*)"
)
_SHORT_OPTION = re.compile(r"(?<![\w-])-[a-zA-Z]\b")
_CODE_WORD = re.compile(r"`(\w+)`")


def meaning(sentence: str) -> Meaning:
    filler = word_list("filler")
    affirmed = set(_terms(_NEGATION.sub(" ", sentence))) - filler
    denied = set(_terms(" ".join(_NEGATION.findall(sentence)))) - filler
    return frozenset(affirmed | {f"!{term}" for term in denied})


def topics(found: Meaning) -> Meaning:
    """Return the stems without their negation."""
    return frozenset(term.removeprefix("!") for term in found)


def contradicts(one: Meaning, other: Meaning) -> bool:
    """Return whether one denies most of what they both speak of, and the other affirms it."""
    shared = topics(one) & topics(other)
    return 2 * len(topics(one & other)) < len(shared)


def word_list(name: str) -> Meaning:
    """Return the stems of one of the lists under `words` in `knowledge.toml`."""
    return stems(knowledge().words[name])


@cache
def stems(words: str) -> Meaning:
    return frozenset(_terms(words))


def _terms(text: str) -> list[str]:
    """A word in backticks counts even if it is a stop word, as `any` is. So does an option such as `-s`."""
    synonyms = _synonyms()
    quoted = [word for word in _CODE_WORD.findall(text) if word in STOP_WORDS]
    return [synonyms.get(term, term) for term in terms(text)] + quoted + _SHORT_OPTION.findall(text)


@cache
def _synonyms() -> dict[str, str]:
    return {term: group[0] for group in map(terms, knowledge().words["synonyms"].splitlines()) for term in group}
