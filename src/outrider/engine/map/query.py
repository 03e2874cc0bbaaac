"""A task as a query: its terms, the identifiers and the paths that it names, and the messages that it quotes."""

import re
from functools import cached_property
from typing import NamedTuple

import numpy as np

from outrider.engine.map.arrays import Floats
from outrider.engine.map.digest import keys_of, name_of
from outrider.engine.map.roles import is_code
from outrider.engine.tokens import terms
from outrider.errors import InputError

__all__ = ["MAX_TASK_LENGTH", "Mention", "TaskQuery"]

MAX_TASK_LENGTH = 1_000_000

# A term that first occurs this many terms into the task counts 1/√2: logs and version lists come last.
_FADE_TERMS = 50
_FADE_CHARACTERS = 600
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
_IDENTIFIER = re.compile(r"(?<![\w-])([`.:#]|--)?([A-Za-z_][\w-]++)([`(])?", re.ASCII)
_STYLED = re.compile(r"_|[a-z0-9][A-Z]|[A-Z]{2}[a-z]")
_FILE = re.compile(r"(?<![\w.-])(?:[\w.-]++[/\\]){0,20}+([\w-]++)(?:\.\w++)++")
_PATH = re.compile(
    r"""(?<![\w-]) (?P<path> [\w-]++ (?: (?:[./\\]|::) [\w-]++ )++ )
    (?: (?P<frame> (?: ",[ ]line[ ] | :line[ ] | : ) (?P<line> \d{1,9} ) | [ ]in[ ] (?= [\w<]++ [(>] ) )
      | \#L (?P<linked_line> \d{1,9} ) )?""",
    re.VERBOSE,
)
# Python and pytest print the innermost frame last, and other languages print it first.
_INNERMOST_LAST = re.compile(r"most recent call last|\.py:\d++: in |\n[>E] {3}")
_SEPARATOR = re.compile(r"[./\\]|::")
_MESSAGE = re.compile(r"(?:error|exception|warning|panicked)[:\]] ?(.{10,200})|\"([^\"\n]{10,200}+)\"", re.IGNORECASE)


class Mention(NamedTuple):
    """Something like a path, a URL or a qualified name, split at its slashes and dots."""

    segments: tuple[str, ...]
    is_frame: bool
    line: int = 0


class TaskQuery:
    """A task whose first line is its title. Its arrays of weights run alongside `keys`."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_TASK_LENGTH:
            raise InputError(f"the task is longer than the limit of {MAX_TASK_LENGTH:,} characters; give a shorter one")
        self.text = "\n".join(_TEMPLATE_COMMENT.sub(" ", text).strip().splitlines())
        self.title = self.text.partition("\n")[0]
        wording = _BOILERPLATE.sub(" ", self.text)
        # The folders of a named file say where it is. As words they would match every file's imports.
        prose = _FILE.sub(lambda path: " " if _is_file(path[0]) else path[0], wording)
        wording = _FILE.sub(lambda path: path[1] if _is_file(path[0]) else path[0], wording)
        self.sequence = keys_of(terms(wording))
        self.keys, firsts, counts = np.unique(self.sequence, return_index=True, return_counts=True)
        self.in_title: Floats = (firsts < len(terms(wording.partition("\n")[0]))).astype(float)
        self.in_prose: Floats = np.isin(self.keys, keys_of(terms(prose))).astype(float)
        """It is 0 for a term that stands only in the name of a file, and so says nothing of where in it to look."""
        self.weights: Floats = np.log1p(counts + self.in_title) / np.sqrt(1 + firsts / _FADE_TERMS)

    @cached_property
    def code_names(self) -> dict[str, float]:
        """Return the names that the task writes as code. Those that come early weigh most."""
        names: dict[str, float] = {}
        for found in _IDENTIFIER.finditer(self.text):
            before, word, after = found.groups()
            if before or after or _STYLED.search(word):
                names.setdefault(name_of(word), (1 + found.start() / _FADE_CHARACTERS) ** -0.5)
        return names

    @cached_property
    def title_names(self) -> dict[str, float]:
        """Return the title's words as names. Those that the task ever writes as code weigh most."""
        names = [name_of(word) for _, word, _ in _IDENTIFIER.findall(self.title)]
        return {name: 1 if name in self.code_names else _PLAIN_WORD_WEIGHT for name in names}

    @cached_property
    def mentions(self) -> list[Mention]:
        """Return the distinct paths, with the innermost frame of a traceback first."""
        mentions = []
        for found in _PATH.finditer(self.text):
            segments = tuple(_SEPARATOR.split(found["path"].lower()))
            line = int(found["line"] or found["linked_line"] or 0)
            mentions.append(Mention(segments, bool(found["frame"]), line))
        if _INNERMOST_LAST.search(self.text):
            mentions.reverse()
        return list(dict.fromkeys(mentions))

    @cached_property
    def messages(self) -> list[str]:
        """Return the error messages and the quoted phrases."""
        quoted = map("".join, _MESSAGE.findall(self.text))
        return [message for message in quoted if message.count(" ") > 1]


def _is_file(word: str) -> bool:
    """An ending of one letter is as often a member, as in `matrix.T`, unless there is a folder."""
    return is_code(word) and (word[-2] != "." or "/" in word)
