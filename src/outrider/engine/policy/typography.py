"""The many ways of typing the same words, brought to one."""

import html
import re
import unicodedata

__all__ = ["is_garbled", "plain_spelling", "visible_text"]

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060-\u2064\ufeff]")
_ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,30};)")
# Anything may stand for an apostrophe: an accent, a lost byte, nothing at all, or UTF-8 read as Windows-1252.
_APOSTROPHE = r"(?:â€.?|Â´|[\W_ʼʻʹˈˊ]{0,3})"
_NEGATION = re.compile(
    rf"\b(do|does|did|is|are|was|were|has|have|had|ca|wo|sha|would|should|could|must|need|may|ai)n{_APOSTROPHE}t\b",
    re.IGNORECASE,
)
_IRREGULAR_VERBS = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}
_SHORT_VERBS = {"re": "are", "ll": "will", "ve": "have", "m": "am", "d": "would"}
_SHORT_VERB = re.compile(r"(?<=\w)(?:â€™|['’‘ʼ´′\ufffd])(re|ll|ve|m|d)\b", re.IGNORECASE | re.ASCII)
_GARBLED = re.compile("\ufffd|â€|Ã[\x80-\xbf]|[\x80-\x9f]")


def visible_text(text: str) -> str:
    """The text as a browser shows it: entities are resolved, and characters without width are dropped."""
    if "&" in text:
        text = _ENTITY.sub(_resolve_entity, text)
    return text if text.isascii() else _INVISIBLE.sub("", text)


def plain_spelling(text: str) -> str:
    """The text with contractions written out, and with plain letters for full-width, bold or joined ones."""
    text = _NEGATION.sub(_write_out_negation, text.replace("cannot", "can not").replace("Cannot", "Can not"))
    text = _SHORT_VERB.sub(lambda found: " " + _SHORT_VERBS[found[1].lower()], text)
    return unicodedata.normalize("NFKC", text).replace("A.I", "AI").replace("CANNOT", "CAN NOT")


def is_garbled(text: str) -> bool:
    """Whether some of the text was lost or mangled in decoding."""
    return _GARBLED.search(text) is not None


def _resolve_entity(found: re.Match[str]) -> str:
    character = html.unescape("&" + found[1])
    return " " if character.isspace() else character  # An encoded line break must not move the line numbers.


def _write_out_negation(found: re.Match[str]) -> str:
    verb = found[1].lower()
    return f"{_IRREGULAR_VERBS.get(verb, verb)} not"
