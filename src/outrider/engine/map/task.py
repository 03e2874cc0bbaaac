"""Reading a task: its terms, the identifiers in its title, the paths that it names and the messages that it quotes."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from outrider.engine.map.corpus import Floats
from outrider.engine.map.digest import Field, Keys, in_field, keys_of, name_of
from outrider.engine.tokens import terms, word_terms, words
from outrider.errors import InputError

__all__ = ["MAX_TASK_LENGTH", "Mention", "Task"]

MAX_TASK_LENGTH = 1_000_000

# A term that first occurs this many terms into the task counts 1/√2: logs and version lists come last.
_FADE_TERMS = 50
_PLAIN_WORD_WEIGHT = 0.25

_TEMPLATE_COMMENT = re.compile(r"<!--(?:(?!<!--|-->).)*+-->", re.DOTALL)
_BOILERPLATE = re.compile(
    r"""\A[\[(]?(?:bug|enh|feat|feature(?:[ ]request)?|fix|question)[\]):]++  # the title's tag
    | https?://[^/\s]++/(?:[^/\s]++/){0,4}  # a link, as far as a GitHub link's path in the repository
    | (?<=\n)(?:\#{2,6}[ ].{0,60} | \*\*.{0,60}\*\*:?[ ]*+ | [ ]?[-*][ ]\[[ x]\].*)$  # a form's headings and checklists
    | (?<=\n)(?:.{0,40}\b\d++\.\d++\.\d.{0,20} | [\w.-]++:[ ]None)$  # a list of versions
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_IDENTIFIER = re.compile(r"(?<![\w-])([`.:]|--)?([A-Za-z_][\w-]++)([`(])?", re.ASCII)
_STYLED = re.compile(r"_|[a-z0-9][A-Z]|[A-Z]{2}[a-z]")
_PATH = re.compile(r"(?<![\w-])([\w-]++(?:[./\\][\w-]++)++)(\", line \d|:\d| in )?")
_SEPARATOR = re.compile(r"[./\\]")
_MESSAGE = re.compile(r"(?:error|exception|warning|panicked)[:\]] ?(.{10,200})|\"([^\"\n]{10,200}+)\"", re.IGNORECASE)


class Mention(NamedTuple):
    """Something like a path or a URL, split at its slashes and dots."""

    segments: tuple[str, ...]
    is_frame: bool


class Task:
    """A task whose first line is its title. `keys`, `spellings`, `in_title` and `weights` run alongside `terms`."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_TASK_LENGTH:
            raise InputError(f"the task is longer than the limit of {MAX_TASK_LENGTH:,} characters; give a shorter one")
        self.text = "\n".join(_TEMPLATE_COMMENT.sub(" ", text).strip().splitlines())
        self.title = self.text.partition("\n")[0]
        wording = _BOILERPLATE.sub(" ", self.text)
        spelled = [(term, word) for word in words(wording) for term in word_terms(word)]
        self.sequence = keys_of(term for term, _ in spelled)
        self.words = [word.decode(errors="replace") for _, word in spelled]
        """The word that each key of `sequence` came from."""
        self.keys, firsts, counts = np.unique(self.sequence, return_index=True, return_counts=True)
        self.terms = [spelled[first][0] for first in firsts]
        self.spellings = [self.words[first] for first in firsts]
        self.in_title: Floats = (firsts < len(terms(wording.partition("\n")[0]))).astype(float)
        self.weights: Floats = np.log1p(counts + self.in_title) / np.sqrt(1 + firsts / _FADE_TERMS)

        names = Counter[str]()
        for before, word, after in _IDENTIFIER.findall(self.text):
            names[name_of(word)] += bool(before or after or _STYLED.search(word))
        self.identifiers = {
            word: 1 if names[name_of(word)] else _PLAIN_WORD_WEIGHT for _, word, _ in _IDENTIFIER.findall(self.title)
        }
        """The title's words, weighed by whether the task ever writes them as code."""
        self.identifier_keys = keys_of(map(name_of, self.identifiers), Field.NAME)

    @property
    def wanted_keys(self) -> list[Keys]:
        return [self.keys, in_field(self.keys, Field.DEFINITION), self.identifier_keys]

    def mentions(self) -> list[Mention]:
        """Distinct, and with the innermost frame of a traceback first."""
        found = [Mention(tuple(_SEPARATOR.split(path.lower())), bool(line)) for path, line in _PATH.findall(self.text)]
        return list(dict.fromkeys(reversed(found) if "most recent call last" in self.text else found))

    def messages(self) -> list[str]:
        """Error messages and quoted phrases."""
        return [message for groups in _MESSAGE.findall(self.text) if (message := "".join(groups)).count(" ") > 1]
