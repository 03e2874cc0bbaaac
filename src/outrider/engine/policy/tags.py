"""A sentence as a string of tags, one character each, and patterns over such strings written with the tags' names."""

import re
import unicodedata
from functools import cache, cached_property
from textwrap import dedent

from outrider.engine.policy.typography import plain_spelling
from outrider.engine.policy.vocabulary import AUTHORSHIP_CUES, CUES, NOISE, PHRASES, WEAK_CUES

__all__ = ["Frame", "has", "has_cue", "names_of", "pattern", "rewrite", "tag"]

_MARKS = {"COMMA": ",", "COLON": ":|=", "OPEN": "(", "CLOSE": ")", "STOP": [";", "—", "–", "--", " - "]}
# Tags that no phrase has: an unknown word, one with a capital, the article before a phrase, and three that `phrasing`
# makes: AI as the software's subject, the "without" of "without AI", and "in X", where X may be the project's name.
_UNLISTED = ("WORD", "NAME", "THE", "TOPIC", "SANS", "NAMED")
_NAMES = dict.fromkeys([*" ".join(PHRASES).split(), *_MARKS, *_UNLISTED])
_LETTERS = {name: chr(0xA1 + index) for index, name in enumerate(_NAMES)}
_TAG_NAMES = {letter: name for name, letter in _LETTERS.items()}
# For use within [...], except for those with a leading underscore.
_SHORTHANDS = {
    "VERB": "USE SEND MAKE MADE CONTAIN",
    "THING": "WORK CODE STUFF",
    "NOUN": "THING TEXT ISSUE MEDIA",
    "NARROWER": "WHOLLY UNATTENDED UNREVIEWED POOR CERTAIN UNLESS DISCLOSE UNDERSTAND APPROVAL DISCOURAGE ANSWER_FOR",
    "_START": "(?: ^ | [COLON COMMA STOP AND WE YOU MUST ATTEST THAT HERE])",
    "_AI_WORK": "AI [AI MADE USE THING AND TEXT ISSUE]*",
    "_OBJECTS": "[COMMA AND MAKE SEND TO NOUN STUDY REVIEW TOOL]*",
    "_ORDER": "(?: DO_NOT | NOT_TO YOU? | REFUSE WORD? [TO BY])"
    "(?: MAKE (?= HERE) | (?: [MAKE SEND USE] | WORK [COMMA AND]) _OBJECTS [WORK CODE]"
    "| (?<= TO) [WORK MAKE] STUFF)",
    "_BY_HUMANS": "(?: THAT? HUMAN MADE | MADE (?: AND [REVIEW UNDERSTAND])? ONLY? BY? ONLY? HUMAN)",
}
_NAME = re.compile(r"[A-Z_]{2,}")
_TOKEN = re.compile(r"(?i:(?:assisted|generated|made|written)-(?:by|with)(?!-))|[^\W_]+|--| - |[,:;()|=—–❌🚫⛔✅&]")
_ADDRESS = re.compile(
    r"https?://\S+|(?<![\w./-])[\w./-]*\w\.(?:md|rst|txt|ai|com|org|py|js|ts|json|ya?ml|toml)\b|(?<!\S)(?:\.|--)\w[\w-]*"
)
_FOLDER = re.compile(r"(?<!\S)(?:[\w/.-]*\w/(?![\w/])|(?:src|lib)/\S+)")
_ENUMERATOR = re.compile(r"\((?:[a-z1-9]|i[iv]i?)\)")
_EXAMPLE = re.compile(r"^(\S.*)\n((?: .*\n)+)", re.MULTILINE)
_CHOICE = re.compile(r"\(([^()]*)\)")
_NOISE = frozenset(NOISE.split())
_CUES, _WEAK_CUES, _AUTHORSHIP_CUES = (frozenset(cues.encode().split()) for cues in (CUES, WEAK_CUES, AUTHORSHIP_CUES))
_LOWER_CASE_OR_SPACE = bytes(code | 32 if chr(code).isalpha() and code < 128 else 32 for code in range(256))


class Frame:
    """The ways of saying one thing, written as lines of examples with a pattern indented under each."""

    def __init__(self, listing: str) -> None:
        self._listing = listing

    @cached_property
    def patterns(self) -> dict[str, str]:
        """Each pattern under its example."""
        return dict(_EXAMPLE.findall(dedent(self._listing)))

    def fits(self, tags: str) -> bool:
        return any(pattern(source).search(tags) for source in self.patterns.values())


def has_cue(text: str) -> bool:
    """Whether the text could be about AI work. Far cheaper than tagging it."""
    words = (
        unicodedata.normalize("NFKC", text)
        .replace("A.I", "AI")
        .encode(errors="replace")
        .translate(_LOWER_CASE_OR_SPACE)
        .split()
    )
    return not _CUES.isdisjoint(words) or not (_WEAK_CUES.isdisjoint(words) or _AUTHORSHIP_CUES.isdisjoint(words))


def tag(text: str) -> str:
    """The tag of each phrase of a sentence."""
    lexicon = _lexicon()
    tokens = _tokens(text)
    places = [place for place, token in enumerate(tokens) if lexicon.counts(token.lower())]
    words = [tokens[place].lower() for place in places]
    tags = []
    start = 0
    while start < len(words):
        place = places[start]
        size, letters = lexicon.longest_phrase(words, start)
        if place and tokens[place - 1].lower() == "the":
            tags.append(_LETTERS["THE"])
        is_name = place and tokens[place][0].isupper() and not text.isupper()
        tags.append(letters or _LETTERS["NAME" if is_name else "WORD"])
        start += size
    return "".join(tags)


def _tokens(text: str) -> list[str]:
    text = _ENUMERATOR.sub("", plain_spelling(text))
    return _TOKEN.findall(_FOLDER.sub("folder", _ADDRESS.sub("x", text)))


def names_of(tags: str) -> list[str]:
    return [_TAG_NAMES[letter] for letter in tags]


@cache
def pattern(source: str) -> re.Pattern[str]:
    """A regular expression in which a name in capitals stands for its tag, and spaces mean nothing."""
    return re.compile(_to_letters(source))


def has(source: str, tags: str) -> bool:
    return pattern(source).search(tags) is not None


def rewrite(source: str, replacement: str, tags: str) -> str:
    return pattern(source).sub(_to_letters(replacement), tags)


@cache
def _to_letters(source: str) -> str:
    spelled = _NAME.sub(lambda name: _LETTERS.get(name[0]) or _to_letters(_SHORTHANDS[name[0]]), source)
    return "".join(spelled.split())


class _Lexicon:
    def __init__(self) -> None:
        self._letters: dict[str, str] = {}
        for names, listing in PHRASES.items():
            for entry in listing.split(","):
                self._letters.update(dict.fromkeys(_spellings(entry.strip()), _to_letters(names)))
        by_length = sorted(map(str.split, self._letters), key=len)
        self._longest = {words[0]: len(words) for words in by_length}
        self._adverbs = {word for word in " ".join(self._letters).split() if word.endswith("ly")}
        for name, marks in _MARKS.items():
            self._letters.update(dict.fromkeys(marks, _LETTERS[name]))

    def counts(self, word: str) -> bool:
        """False for noise, and for an adverb that no phrase has."""
        return word not in _NOISE and (not word.endswith("ly") or word in self._adverbs)

    def longest_phrase(self, words: list[str], start: int) -> tuple[int, str | None]:
        """The length and the tags of the longest phrase at `start`. An unknown word has no tags."""
        for size in range(self._longest.get(words[start], 1), 1, -1):
            if letters := self._letters.get(" ".join(words[start : start + size])):
                return size, letters
        return 1, self._letters.get(words[start])


_lexicon = cache(_Lexicon)


def _spellings(entry: str) -> list[str]:
    """Each phrase that an entry such as `ban(s|ned|)` stands for."""
    spellings = [""]
    for index, part in enumerate(_CHOICE.split(entry)):
        endings = part.split("|") if index % 2 else [part]
        spellings = [start + ending for start in spellings for ending in endings]
    return spellings
