"""The words that scouting knows, which live in labels.toml and phrases.toml."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, Literal

from outrider.engine.text import squeeze

__all__ = ["Phrases", "meanings_of"]

MAX_SCANNED_CHARACTERS = 10_000

_MAX_LABEL_LENGTH = 100  # twice what GitHub allows
_SHORTCODE = re.compile(r"(?<!\w):[\w+-]+:(?!\w)")
_PUNCTUATION = re.compile(r"[^a-z0-9]+")
_WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyz0123456789")


def meanings_of(labels: Iterable[str]) -> dict[str, str]:
    """Each meaning in labels.toml that these labels have, with a label that has it."""
    return {meaning: label for label in labels for meaning in _label_meanings(label)}


class Phrases:
    """Where a text has the phrases of one section of phrases.toml."""

    __slots__ = ("_found", "_text")

    def __init__(self, text: str, section: Literal["body", "comment"]) -> None:
        automaton, kinds = _automaton(section)
        self._text = data = text[:MAX_SCANNED_CHARACTERS].replace("’", "'").encode(errors="replace").lower()
        self._found: dict[str, list[tuple[int, int]]] = {}
        for phrase, start, end in automaton.find_matches_as_indexes(data, overlapping=True):
            if not (start and data[start - 1] in _WORD_BYTES and data[start] in _WORD_BYTES):
                self._found.setdefault(kinds[phrase], []).append((start, end))

    def __contains__(self, kind: str) -> bool:
        return kind in self._found

    def all(self, kind: str) -> list[str]:
        return [self._text[start:end].decode() for start, end in self._found.get(kind, ())]

    def before(self, kind: str, length: int) -> Iterable[str]:
        """What leads up to each phrase of this kind."""
        places = self._found.get(kind, ())
        return (self._text[max(0, start - length) : start].decode(errors="ignore") for start, _ in places)

    def after(self, kind: str, length: int) -> Iterable[str]:
        """What follows each phrase of this kind."""
        return (self._text[end : end + length].decode(errors="ignore") for _, end in self._found.get(kind, ()))


@lru_cache(maxsize=4096)
def _label_meanings(label: str) -> tuple[str, ...]:
    facets, areas, meanings = _label_patterns()
    text = _SHORTCODE.sub(" ", label[:_MAX_LABEL_LENGTH].lower()).replace("'", "").replace("’", "").strip()
    readings = [squeeze(_PUNCTUATION.sub(" ", text))]
    if area := areas.match(text):
        is_documentation = meanings["documentation"].fullmatch(text[area.end() :].strip())
        return ("documentation",) if is_documentation else ()
    while facet := facets.match(readings[-1]):
        readings.append(readings[-1][facet.end() :])
    return tuple(name for name, pattern in meanings.items() if any(map(pattern.fullmatch, readings)))


@cache
def _label_patterns() -> tuple[re.Pattern[str], re.Pattern[str], dict[str, re.Pattern[str]]]:
    table = _load("labels")
    meanings = {name: re.compile("|".join(patterns)) for name, patterns in table["meanings"].items()}
    return re.compile(f"(?:{table['facets']}) "), re.compile(f"(?:{table['areas']}) ?[:/-]+"), meanings


@cache
def _automaton(section: str) -> tuple[Any, list[str]]:
    from ahocorasick_rs import BytesAhoCorasick, Implementation

    pairs = [(kind, phrase) for kind, phrases in _load("phrases")[section].items() for phrase in phrases]
    automaton = BytesAhoCorasick([phrase.encode() for _, phrase in pairs], implementation=Implementation.DFA)
    return automaton, [kind for kind, _ in pairs]


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / f"{name}.toml").read_text(encoding="utf-8"))
