"""A sentence as a string of tags, one character each, and patterns over such strings written with the tags' names."""

import re
from functools import cache

from outrider.engine.policy.vocabulary import CUES, NOISE, PHRASES

__all__ = ["has", "has_cue", "pattern", "rewrite", "spell", "tag"]

MAX_WORDS = 200
"""A longer run of words without a full stop is read in pieces of this size."""

_NAMES = dict.fromkeys(
    [*" ".join(PHRASES).split(), "WORD", "COMMA", "COLON", "STOP", "OPEN", "CLOSE", "TOPIC", "THE", "NAME", "SANS"]
)
_LETTERS = {name: chr(0xA1 + index) for index, name in enumerate(_NAMES)}
_MARKS = {",": "COMMA", ":": "COLON", "|": "COLON", "=": "COLON", "(": "OPEN", ")": "CLOSE"}
_MARKS |= dict.fromkeys([";", "—", "–", "--", " - "], "STOP")
_SIGNS = {"❌": "forbidden", "🚫": "forbidden", "⛔": "forbidden", "✅": "allowed", "&": "and"}
_TOKEN = re.compile(r"[^\W_]+|--| - |[,:;()|=—–❌🚫⛔✅&]")
_ADDRESS = re.compile(
    r"https?://\S+|(?<![\w./-])[\w./-]*\w\.(?:md|rst|txt|ai|com|org|py|js|ts|json|ya?ml|toml)\b|(?<!\S)\.\w+"
)
_CONTRACTIONS = {"can't": "can not", "cannot": "can not", "won't": "will not", "shan't": "shall not", "dont": "do not"}
_CONTRACTIONS |= {"assisted-by": "assistedby", "generated-by": "assistedby"}
_CONTRACTIONS |= {"n't": " not", "'re": " are", "'ll": " will", "'ve": " have", "'m": " am", "'d": " would"}
_CONTRACTION = re.compile(rf"(?:{'|'.join(_CONTRACTIONS)})\b", re.IGNORECASE | re.ASCII)
_CHOICE = re.compile(r"\(([^()]*)\)")
_CUES, _NOISE = frozenset(CUES.encode().split()), frozenset(NOISE.split())
_LETTERS_ONLY = bytes(code | 32 if chr(code).isalpha() and code < 128 else 32 for code in range(256))


def has_cue(text: str) -> bool:
    """Whether the text could be about AI. Far cheaper than tagging it."""
    return not _CUES.isdisjoint(text.replace("A.I", "AI").encode(errors="replace").translate(_LETTERS_ONLY).split())


def tag(text: str) -> str:
    """The tag of each phrase, with `WORD` for a word that the vocabulary lacks."""
    text = _CONTRACTION.sub(lambda found: _CONTRACTIONS[found[0].lower()], _ADDRESS.sub("x", text.replace("’", "'")))
    tokens = _TOKEN.findall(text)
    kept = [index for index, token in enumerate(tokens) if token.lower() not in _NOISE]
    words = [_SIGNS.get(tokens[index], tokens[index].lower()) for index in kept]
    phrases, longest = _lexicon()
    tags, start = [], 0
    while start < len(words):
        size = longest.get(words[start], 1)
        while size > 1 and " ".join(words[start : start + size]) not in phrases:
            size -= 1
        place = kept[start]
        if place and tokens[place - 1].lower() == "the":
            tags.append(_LETTERS["THE"])
        unknown = _LETTERS["NAME" if place and tokens[place][0].isupper() and not text.isupper() else "WORD"]
        tags.append(phrases.get(" ".join(words[start : start + size]), unknown))
        start += size
    return "".join(tags)


@cache
def pattern(source: str) -> re.Pattern[str]:
    """A regular expression in which a name in capitals stands for its tag, and spaces mean nothing."""
    return re.compile(_to_letters(source))


def has(source: str, tags: str) -> bool:
    return pattern(source).search(tags) is not None


def rewrite(source: str, replacement: str, tags: str) -> str:
    return pattern(source).sub(_to_letters(replacement), tags)


def spell(tags: str) -> str:
    """The names of the tags, for people."""
    return " ".join(list(_LETTERS)[ord(letter) - 0xA1] for letter in tags)


@cache
def _to_letters(source: str) -> str:
    return "".join(re.sub(r"[A-Z][A-Z_]+", lambda name: _LETTERS[name[0]], source).split())


@cache
def _lexicon() -> tuple[dict[str, str], dict[str, int]]:
    """The tags of each phrase, and the length of the longest phrase that starts with each word."""
    phrases = {mark: _LETTERS[name] for mark, name in _MARKS.items()}
    for names, listing in PHRASES.items():
        letters = _to_letters(names)
        for entry in listing.split(","):
            spellings = [""]
            for index, part in enumerate(_CHOICE.split(entry.strip())):
                spellings = [start + end for start in spellings for end in (part.split("|") if index % 2 else [part])]
            phrases.update(dict.fromkeys(spellings, letters))
    longest: dict[str, int] = {}
    for phrase in phrases:
        first, *rest = phrase.split(" ")
        if first and len(rest) >= longest.get(first, 1):
            longest[first] = len(rest) + 1
    return phrases, longest
