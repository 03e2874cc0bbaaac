"""A sentence as a string of tags, one character each, and patterns over such strings written with the tags' names."""

import re
from functools import cache, cached_property
from textwrap import dedent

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
_TOKEN = re.compile(r"(?i:(?:assisted|generated)-by(?!-))|[^\W_]+|--| - |[,:;()|=—–❌🚫⛔✅&]")
_ADDRESS = re.compile(
    r"https?://\S+|(?<![\w./-])[\w./-]*\w\.(?:md|rst|txt|ai|com|org|py|js|ts|json|ya?ml|toml)\b|(?<!\S)(?:\.|--)\w[\w-]*"
)
_FOLDER = re.compile(r"(?<!\S)(?:[\w/.-]*\w/(?![\w/])|(?:src|lib)/\S+)")
_ENUMERATOR = re.compile(r"\((?:[a-z1-9]|i[iv]i?)\)")
_CONTRACTIONS = {"can't": "can not", "cannot": "can not", "won't": "will not", "shan't": "shall not", "dont": "do not"}
_CONTRACTIONS |= {"n't": " not", "'re": " are", "'ll": " will", "'ve": " have", "'m": " am", "'d": " would"}
_CONTRACTION = re.compile(rf"(?:{'|'.join(_CONTRACTIONS)})\b", re.IGNORECASE | re.ASCII)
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
    words = text.replace("A.I", "AI").encode(errors="replace").translate(_LOWER_CASE_OR_SPACE).split()
    return not _CUES.isdisjoint(words) or not (_WEAK_CUES.isdisjoint(words) or _AUTHORSHIP_CUES.isdisjoint(words))


def tag(text: str) -> str:
    """The tag of each phrase of a sentence."""
    text = _ADDRESS.sub("x", _ENUMERATOR.sub("", text.replace("’", "'").replace("A.I", "AI")))
    text = _FOLDER.sub("folder", text)
    tokens = _TOKEN.findall(_CONTRACTION.sub(lambda found: _CONTRACTIONS[found[0].lower()], text))
    phrases, longest, adverbs = _lexicon()
    lowered = [token.lower() for token in tokens]
    places = [
        place for place, word in enumerate(lowered) if word not in _NOISE and (word[-2:] != "ly" or word in adverbs)
    ]
    words = [lowered[place] for place in places]
    tags, start = [], 0
    while start < len(words):
        size, place = longest.get(words[start], 1), places[start]
        while size > 1 and " ".join(words[start : start + size]) not in phrases:
            size -= 1
        if place and tokens[place - 1].lower() == "the":
            tags.append(_LETTERS["THE"])
        unknown = _LETTERS["NAME" if place and tokens[place][0].isupper() and not text.isupper() else "WORD"]
        tags.append(phrases.get(" ".join(words[start : start + size]), unknown))
        start += size
    return "".join(tags)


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


@cache
def _lexicon() -> tuple[dict[str, str], dict[str, int], set[str]]:
    """The tags of each phrase, the length of the longest phrase that each word starts, and the adverbs that matter."""
    phrases = {}
    for names, listing in PHRASES.items():
        letters = _to_letters(names)
        for entry in listing.split(","):
            spellings = [""]
            for index, part in enumerate(_CHOICE.split(entry.strip())):
                spellings = [start + end for start in spellings for end in (part.split("|") if index % 2 else [part])]
            phrases.update(dict.fromkeys(spellings, letters))
    longest = {words[0]: len(words) for words in sorted(map(str.split, phrases), key=len)}
    adverbs = {word for word in " ".join(phrases).split() if word.endswith("ly")}
    return phrases | {mark: _LETTERS[name] for name, marks in _MARKS.items() for mark in marks}, longest, adverbs
