"""A file's text as arrays of hashed terms, which can be stored by blob id and searched without the text."""

import re
from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from outrider.engine.tokens import word_terms, words

__all__ = ["Digest", "Field", "Keys", "digest_texts", "in_field", "keys_of", "name_of", "sequence_of"]

Keys = NDArray[np.uint32]


class Field(IntEnum):
    """Where in a file a term stands. Each field hashes the same term to another key."""

    TEXT = 0
    DEFINITION = 1
    """A term of a name that the file defines."""
    NAME = 2
    """The whole of such a name."""
    IMPORT = 3
    """A word of an import."""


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
_IMPORT = r"""(?xa)\n[ \t]{0,4}+(?:
    (?:import[ ]|(?<=\t))(?:\w++[ ])?"[\w-]++\.[\w./-]{1,200}/([\w.-]++)"(?=\n)  # Go, outside its own library
    | (?:import|from|use|pub[ ]use|using|require|require_relative|\#[ ]{0,8}include|\}[ ]from|export[ ][*{]
        |(?:const|var|let)[ ][^=\n]{0,200}+=[ ]require)[ (](?!std::|java\.|System\b)([^\n]{0,300}+)
)"""
# Projects often give a module of their own one of these names.
_PYTHON_LIBRARY = {"abc", "collections", "enum", "io", "json", "logging", "os", "pathlib", "time", "types", "typing"}
_MAX_REMEMBERED_WORDS = 300_000


class Digest(NamedTuple):
    counts: bytes
    """Pairs of a key and how often it occurs. The first key is 0, and counts the terms of the text."""
    sequence: bytes
    """The keys of the text's terms, in order."""


class _PackedTerms(dict[bytes, bytes]):
    """The keys of each word's terms. Most words of a code base recur, so each is split and stemmed once."""

    def __missing__(self, word: bytes) -> bytes:
        if len(self) > _MAX_REMEMBERED_WORDS:
            self.clear()
        packed = self[word] = b"".join([crc32(term.encode()).to_bytes(4, "little") for term in word_terms(word)])
        return packed


_PACKED = _PackedTerms()


def keys_of(terms: Iterable[str], field: Field = Field.TEXT) -> Keys:
    return in_field(np.array([crc32(term.encode(errors="replace")) for term in terms], np.uint32), field)


def in_field(keys: Keys, field: Field) -> Keys:
    """The keys that these terms of the text have in another field."""
    return keys ^ np.uint32(field * 0x3779B97F)


def name_of(identifier: str) -> str:
    """An identifier without its style: `MAX_SIZE`, `maxSize` and `max-size` are one name."""
    return identifier.lower().replace("_", "").replace("-", "")


def sequence_of(text: str) -> Keys:
    return np.frombuffer(b"".join(map(_PACKED.__getitem__, words(text))), "<u4")


def digest_texts(texts: Mapping[str, str]) -> dict[str, Digest]:
    return {path: _digest(text) for path, text in texts.items()}


def _captures(pattern: str, text: str) -> Iterable[str]:
    return map("".join, re.findall(pattern, text))


def _digest(text: str) -> Digest:
    text = "\n" + text.replace("\r\n", "\n")
    sequence = sequence_of(text)
    defined = " ".join(_captures(_DEFINITION, text))
    if text.count(";\n") + text.count(" {\n") > text.count(":\n"):
        defined = " ".join([defined, *_captures(_BRACED_DEFINITION, text)])
    imports = _captures(_IMPORT, text)
    imported = name_of(" ".join(line for line in imports if line.partition(" import ")[0] not in _PYTHON_LIBRARY))
    fields = (
        sequence,
        in_field(sequence_of(defined), Field.DEFINITION),
        keys_of(name_of(defined).split(), Field.NAME),
        in_field(np.array(list(map(crc32, set(words(imported)))), np.uint32), Field.IMPORT),
    )
    keys, counts = np.unique(np.concatenate(fields), return_counts=True)
    pairs = np.empty((len(keys) + 1, 2), "<u4")
    pairs[0], pairs[1:, 0], pairs[1:, 1] = (0, len(sequence)), keys, counts
    return Digest(pairs.tobytes(), sequence.tobytes())
