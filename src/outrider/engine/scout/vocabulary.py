"""The words that scouting knows, which live in labels.toml and phrases.toml."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, Literal

from outrider.engine.text import squeeze

__all__ = ["Phrases", "cited_numbers", "described_meanings", "meanings_of", "plain_words"]

MAX_SCANNED_CHARACTERS = 10_000

_MAX_LABEL_LENGTH = 100  # twice what GitHub allows
_SPACERS = re.compile(r"(?<!\w):[\w+-]+:(?!\w)|(?<=[a-z]{2})(?=[A-Z][a-z])")  # an emoji's code, or a hump of CamelCase
_PUNCTUATION = re.compile(r"[^a-z0-9]+")
_CITATIONS = (re.compile(r"#(?<![\w&]#)(\d{1,15})\b"), re.compile(r"/(?:issues|pull)/(\d{1,15})\b"))
_SENTENCE_END = re.compile(r" (?<=[.!?] )")
_LONGEST_SENTENCE = 400
_DECORATION = re.compile(r"\*+|(?<!\w)_+|_+(?!\w)|^[^\w@/.!#`]+|^#+ |<[^<>]*>")
_QUOTATION = re.compile(r'`[^`]*`|"[^"]*"|“[^”]*”')
_WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyz0123456789")


@lru_cache(maxsize=4096)
def meanings_of(labels: tuple[str, ...]) -> Mapping[str, str]:
    """Each meaning in labels.toml that these labels have, with a label that has it."""
    return {meaning: label for label in labels if label for meaning in _label_meanings(label)}


@lru_cache(maxsize=4096)
def described_meanings(description: str) -> tuple[str, ...]:
    """The meanings in labels.toml that a label's description spells out."""
    words = plain_words(description)
    return tuple(meaning for meaning, pattern in _description_patterns().items() if pattern.search(words))


def plain_words(sentence: str) -> str:
    """A sentence in lower case, without emphasis, a bullet or what it only quotes, as in "Comment `/assign`"."""
    words = squeeze(sentence[:_LONGEST_SENTENCE]).lower().replace("’", "'")
    if words.startswith("`") and words.find("`", 1) == len(words) - 1:
        words = words.strip("`")
    return _DECORATION.sub("", _QUOTATION.sub("…", words)).strip()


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
        return [self._text[start:end].decode() for start, end in self.get(kind, ())]

    def before(self, kind: str, length: int) -> list[str]:
        """What leads up to each phrase of this kind, in lower case."""
        return [self._text[max(0, start - length) : start].decode(errors="ignore") for start, _ in self[kind]]

    def after(self, kind: str, length: int) -> list[str]:
        return [self._text[end : end + length].decode(errors="ignore") for _, end in self.get(kind, ())]

    def sentences(self, kind: str) -> list[str]:
        """The sentences, as they were written, of the lines that have a phrase of this kind."""
        if kind not in self:
            return []
        numbers = {self._text.count(b"\n", 0, start): None for start, _ in self[kind]}
        lines = self._original[:MAX_SCANNED_CHARACTERS].split("\n")
        return [sentence for number in numbers for sentence in _SENTENCE_END.split(lines[number].strip())]


@lru_cache(maxsize=4096)
def _label_meanings(label: str) -> tuple[str, ...]:
    facets, areas, meanings = _label_patterns()
    text = _SPACERS.sub(" ", label[:_MAX_LABEL_LENGTH]).lower().replace("'", "").replace("’", "").strip()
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
    return re.compile(f"(?:{table['facets']}) "), re.compile(table["areas"]), meanings


@cache
def _description_patterns() -> dict[str, re.Pattern[str]]:
    return {name: re.compile("|".join(patterns)) for name, patterns in _load("labels")["descriptions"].items()}


@cache
def _automaton(section: str) -> tuple[Any, list[str]]:
    from ahocorasick_rs import BytesAhoCorasick, Implementation

    pairs = [(kind, phrase) for kind, phrases in _load("phrases")[section].items() for phrase in phrases]
    automaton = BytesAhoCorasick([phrase.encode() for _, phrase in pairs], implementation=Implementation.DFA)
    return automaton, [kind for kind, _ in pairs]


@cache
def _load(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / f"{name}.toml").read_text(encoding="utf-8"))
