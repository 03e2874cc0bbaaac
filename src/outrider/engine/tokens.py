"""Turning prose and code into search terms."""

import re
from functools import lru_cache
from itertools import chain

from Stemmer import Stemmer

__all__ = [
    "LINE_BREAK",
    "STOP_WORDS",
    "spelled_terms",
    "split_identifier",
    "stem",
    "terms",
    "word_terms",
    "words",
    "words_and_breaks",
]

STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be because been before being but by can could did do does doesn
    don for from had has have he her here his how i if in into is isn it its just me more my no not of on only or other
    our she should so some such than that the their them then there these they this those to too us ve very was we were
    what when where which while who why will with would you your""".split()  # noqa: SIM905
)

LINE_BREAK = b"\0"
"""What `words_and_breaks` gives for the end of a line. No word equals it."""

_STEMMER = Stemmer("english", 0)
_MAX_WORD_LENGTH = 80  # anything longer is data, such as base64
_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() or chr(byte) == "_" else 32 for byte in range(256))
_SEPARATORS_BUT_BREAKS = _SEPARATORS[:10] + b"\n" + _SEPARATORS[11:]
_WORD = r"[^\x00-/:-@\[-^`{-\x7f]+"  # as `words` splits
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
# Scripts that are written without spaces give a word for each character.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_UNICODE_WORD = rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+"  # slow to compile, and seldom needed


def words(text: str) -> list[bytes]:
    """The runs between ASCII spaces and punctuation, as UTF-8, which splits several times faster than text does."""
    return text.encode(errors="replace").translate(_SEPARATORS).split()


def words_and_breaks(text: str) -> list[bytes]:
    """Return the same words, with `LINE_BREAK` wherever a line ends."""
    return text.encode(errors="replace").translate(_SEPARATORS_BUT_BREAKS).replace(b"\n", b" \0 ").split()


def split_identifier(identifier: str) -> list[str]:
    """`parseHTTPDate_v2` gives `parse`, `http`, `date`, `v` and `2`."""
    return [part.lower() for part in _PART.findall(identifier)]


@lru_cache(maxsize=2**16)
def stem(word: str) -> str:
    """The English stem of a lower-case word."""
    return str(_STEMMER.stemWord(word))


def word_terms(word: bytes) -> tuple[str, ...]:
    """The terms of one of `words`: its parts, stemmed and without stop words, then the whole if it has several."""
    text = word.decode(errors="replace")
    if not text.isascii():
        pieces = re.findall(_UNICODE_WORD, text)
        return tuple(chain(*(word_terms(piece.encode()) if piece.isascii() else [piece.lower()] for piece in pieces)))
    if len(text) > _MAX_WORD_LENGTH:
        return ()
    parts = split_identifier(text)
    found = [stem(part) for part in parts if _is_term(part)]
    return (*found, "".join(parts)) if len(parts) > 1 else tuple(found)


def spelled_terms(text: str) -> list[tuple[str, int, int]]:
    """Return each of the text's `terms`, with the start and the end of the characters that gave it."""
    found = []
    for word in re.finditer(_WORD, text):
        own = _recent_word_terms(word[0].encode(errors="replace"))
        places = []
        if len(own) > 1 and word[0].isascii():
            places = [part.span() for part in _PART.finditer(text, *word.span()) if _is_term(part[0].lower())]
        places += [word.span()] * (len(own) - len(places))
        for term, (start, end) in zip(own, places, strict=True):
            found.append((term, start, end))
    return found


def _is_term(part: str) -> bool:
    return len(part) > 1 and part not in STOP_WORDS


_recent_word_terms = lru_cache(maxsize=2**17)(word_terms)


def terms(text: str) -> list[str]:
    """The search terms of a text, in order and with repeats.

    >>> terms("The parseDates helper")
    ['pars', 'date', 'parsedates', 'helper']
    """
    return list(chain.from_iterable(map(_recent_word_terms, words(text))))
