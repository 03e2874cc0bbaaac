"""A file's text as arrays of hashed terms, which can be stored by blob id and searched without the text."""

import math
import re
from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import NamedTuple
from zlib import crc32

import numpy as np

from outrider.engine.map.arrays import Keys
from outrider.engine.map.imports import find_imports
from outrider.engine.tokens import LINE_BREAK, word_terms, words, words_and_breaks

__all__ = [
    "BRANCH",
    "Digest",
    "Field",
    "defined_names",
    "digest_texts",
    "in_field",
    "keys_of",
    "name_of",
    "sequence_of",
]


class Field(IntEnum):
    """Where in a file a term stands. Each field hashes the same term to another key."""

    TEXT = 0
    DEFINITION = 1
    """A term of a name that the file defines."""
    NAME = 2
    """The whole of such a name."""
    FILE_NAME = 3
    """A term of the file's own name."""
    FOLDER = 4
    """A term of its folder's path."""


BRANCH = r"(?:\} ?)?(?:if|elif|elsif|else|unless|for|while|switch|match|case|when|try|except|catch)\b"
"""The start of a line that branches or loops."""

# Parsing every file would take ten times as long as all else, so ranking goes by the look of a line. Each pattern
# starts at a line feed and reads no further than that line and the next.
_DEFINITION = r"""(?xa)\n[ \t]{0,8}+(?:
    (?:(?:pub(?:\(\w++\))?|export|default|async|public|private|protected|internal|static|final|abstract|sealed
        |unsafe|partial|typedef|declare|cdef|const(?=[ ](?:fn|enum)))[ ]){0,4}+
    (?:def|class|fn|fun|func(?:[ ]\([^)\n]{0,80}\))?|function\*?|struct|enum|trait|@?interface|type|module|record
        |macro_rules!|\#[ ]{0,8}define)[ ](?:self\.)?(\w++)
    | (?:export[ ])?(?:(?:const|let|var)[ ])?(?:\w++\.){0,3}+(\w++)(?::[ ]\w++(?=[ ]=[ ]))?[ ]?[:=][ ](?:async[ ])?
        (?:function\b|\w++[ ]=>|(?:<[^>\n]{1,80}+>)?\([^()\n]{0,200}+\)(?::[^=\n]{1,80}+|[ ])=>)
    | export[ ]const[ ](\w++) | \}[ ](\w++);
)"""
_BRACED_DEFINITION = r"""(?xa)\n[ \t]{0,8}+(?!(?:if|for|while|switch|return|else|catch|new|throw|case|await|try)\b)(?:
    (?:[\w<][\w<>\[\],:*&?]{0,60}+[ ]++[*&]*+){1,8}+(?:\w++::)*+(\w++)\(
        (?=\n|[^;\n'"=]{0,200}?(?:,\n|\)[^;\n{)]{0,80}+\n?[ \t]{0,8}\{))
    | (?:\w++::)*+(\w++)[ ]?\([^;\n'"=()]{0,200}+\)(?::[^;\n{]{1,80}+|[ \n])\{
)"""
_BRANCH_LINE = re.compile(rf"\n[ \t]*+{BRANCH}")
_MAX_REMEMBERED_WORDS = 300_000


class Digest(NamedTuple):
    length: int
    """How many terms the text has."""
    logic: float
    """How densely its lines branch. Faults are in logic more often than in tables and declarations."""
    keys: bytes
    """The distinct keys of all fields that come from the text, four bytes each."""
    counts: bytes
    """How often each key occurs, up to 255."""
    imports: list[str]


class _PackedTerms(dict[bytes, bytes]):
    """The keys of each word's terms. Most words of a code base recur, so each is split and stemmed once."""

    def __missing__(self, word: bytes) -> bytes:
        if len(self) > _MAX_REMEMBERED_WORDS:
            self.clear()
        keys = [0] if word == LINE_BREAK else [crc32(term.encode()) for term in word_terms(word)]
        self[word] = b"".join([key.to_bytes(4, "little") for key in keys])
        return self[word]


_PACKED = _PackedTerms()


def keys_of(terms: Iterable[str], field: Field = Field.TEXT) -> Keys:
    return in_field(np.array([crc32(term.encode(errors="replace")) for term in terms], np.uint32), field)


def in_field(keys: Keys, field: Field) -> Keys:
    """Return the keys that these terms of the text have in another field."""
    return keys ^ np.uint32(field * 0x3779B97F)


def name_of(identifier: str) -> str:
    """Return an identifier without its style: `MAX_SIZE`, `maxSize` and `max-size` are one name."""
    return identifier.lower().replace("_", "").replace("-", "")


def sequence_of(text: str) -> Keys:
    """Return the keys of a text's terms, in order."""
    return np.frombuffer(b"".join(map(_PACKED.__getitem__, words(text))), "<u4")


def defined_names(text: str) -> list[str]:
    """Return the names that a text seems to define, by the look of its lines."""
    text = _with_plain_breaks(text)
    found = re.findall(_DEFINITION, text)
    if text.count(";\n") + text.count(" {\n") > text.count(":\n"):
        found += re.findall(_BRACED_DEFINITION, text)
    return list(map("".join, found))


def digest_texts(texts: Mapping[str, str]) -> dict[str, tuple[Digest, bytes]]:
    """Return for each text its digest, and the keys of its terms in order, with 0 for the end of each line."""
    return {path: _digest(text) for path, text in texts.items()}


def _digest(text: str) -> tuple[Digest, bytes]:
    packed = b"".join(map(_PACKED.__getitem__, words_and_breaks(text)))
    sequence = np.frombuffer(packed, "<u4")
    sequence = sequence[sequence > 0]
    defined = " ".join(defined_names(text))
    fields = sequence, in_field(sequence_of(defined), Field.DEFINITION), keys_of(name_of(defined).split(), Field.NAME)
    keys, counts = np.unique(np.concatenate(fields), return_counts=True)
    capped = np.minimum(counts, 255).astype(np.uint8)
    imports = find_imports(_with_plain_breaks(text))
    return Digest(len(sequence), _logic(text), keys.astype("<u4").tobytes(), capped.tobytes(), imports), packed


def _logic(text: str) -> float:
    branches = len(_BRANCH_LINE.findall(text))
    return 2 * math.sqrt(branches / (text.count("\n") + 20))


def _with_plain_breaks(text: str) -> str:
    return "\n" + text.replace("\r\n", "\n")
