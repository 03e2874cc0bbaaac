"""The words that scouting knows, which live in labels.toml and phrases.toml."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, Literal

from outrider.engine.text import squeeze

__all__ = ["Phrases", "cited_numbers", "meanings_of"]

MAX_SCANNED_CHARACTERS = 10_000

_MAX_LABEL_LENGTH = 100  # twice what GitHub allows
_SPACERS = re.compile(r"(?<!\w):[\w+-]+:(?!\w)|(?<=[a-z]{2})(?=[A-Z][a-z])")  # an emoji's code, or a hump of CamelCase
_PUNCTUATION = re.compile(r"[^a-z0-9]+")
_CITATIONS = (re.compile(r"#(?<![\w&]#)(\d{1,15})\b"), re.compile(r"/(?:issues|pull)/(\d{1,15})\b"))
_WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyz0123456789")


@lru_cache(maxsize=4096)
def meanings_of(labels: tuple[str, ...]) -> Mapping[str, str]:
    """Each meaning in labels.toml that these labels have, with a label that has it."""
    return {meaning: label for label in labels for meaning in _label_meanings(label)}


def cited_numbers(text: str) -> list[int]:
    """The issues and pull requests that a text names, as `#12` or by address."""
    return [int(number) for form in _CITATIONS for number in form.findall(text)]


class Phrases(dict[str, list[tuple[int, int]]]):
    """For each kind in one section of phrases.toml that a text has, where its phrases are."""

    __slots__ = ("_original", "_text")

    def __init__(self, text: str, section: Literal["title", "body", "comment"]) -> None:
        automaton, kinds = _automaton(section)
        self._original = text
        self._text = data = text[:MAX_SCANNED_CHARACTERS].replace("’", "'").encode(errors="replace").lower()
        for phrase, start, end in automaton.find_matches_as_indexes(data, overlapping=True):
            if not (start and data[start - 1] in _WORD_BYTES and data[start] in _WORD_BYTES):
                self.setdefault(kinds[phrase], []).append((start, end))

    def found(self, kind: str) -> list[str]:
        return [self._text[start:end].decode() for start, end in self[kind]]

    def before(self, kind: str, length: int) -> list[str]:
        """What leads up to each phrase of this kind, in lower case."""
        return [self._text[max(0, start - length) : start].decode(errors="ignore") for start, _ in self[kind]]

    def after(self, kind: str, length: int) -> list[str]:
        return [self._text[end : end + length].decode(errors="ignore") for _, end in self[kind]]

    def lines(self, kind: str) -> list[str]:
        """The lines that have a phrase of this kind, as they were written."""
        numbers = {self._text.count(b"\n", 0, start): None for start, _ in self[kind]}
        lines = self._original.split("\n")
        return [lines[number] for number in numbers]


@lru_cache(maxsize=4096)
def _label_meanings(label: str) -> tuple[str, ...]:
    facets, areas, meanings = _label_patterns()
    text = _SPACERS.sub(" ", label[:_MAX_LABEL_LENGTH]).lower().replace("'", "").replace("’", "").strip()
    readings = [squeeze(_PUNCTUATION.sub(" ", text))]
    if area := areas.match(text):
        return tuple(
            name for name in ("documentation", "platform") if meanings[name].fullmatch(text[area.end() :].strip())
        )
    while facet := facets.match(readings[-1]):
        readings.append(readings[-1][facet.end() :])
    return tuple(name for name, pattern in meanings.items() if any(map(pattern.fullmatch, readings)))


@cache
def _label_patterns() -> tuple[re.Pattern[str], re.Pattern[str], dict[str, re.Pattern[str]]]:
    table = _load("labels")
    meanings = {name: re.compile("|".join(patterns)) for name, patterns in table["meanings"].items()}
    return re.compile(f"(?:{table['facets']}) "), re.compile(table["areas"]), meanings


@cache
def _automaton(section: str) -> tuple[Any, list[str]]:
    from ahocorasick_rs import BytesAhoCorasick, Implementation

    pairs = [(kind, phrase) for kind, phrases in _load("phrases")[section].items() for phrase in phrases]
    automaton = BytesAhoCorasick([phrase.encode() for _, phrase in pairs], implementation=Implementation.DFA)
    return automaton, [kind for kind, _ in pairs]


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / f"{name}.toml").read_text(encoding="utf-8"))
