"""What conventions are read from: a project's files, its guides and its recent history."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple, Protocol

from outrider.engine.policy.places import Kind, kind_of
from outrider.engine.text import shorten

__all__ = [
    "GITHUB_FOLDERS",
    "GuideSentence",
    "PastCommit",
    "ProjectFiles",
    "RecentHistory",
    "find_sentences",
    "find_setting",
    "is_negated",
    "read_guides",
]

GITHUB_FOLDERS = (".github/", "", "docs/")
"""Where GitHub looks for a guide or a template, in its order."""

_LONGEST_GUIDE = 200_000
_LONGEST_QUOTE = 240
_BOT = re.compile(r"\[bot\]|\bbot\b|dependabot|renovate|github.actions|pre-commit.ci", re.IGNORECASE)
# A sentence ends at a full stop, a blank line, or the start of a list item or a heading.
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s|\n(?=[ \t]{0,12}(?:\n|[-*+#>] |#|\d{1,2}[.)] ))")
_NEGATION = re.compile(
    r"\b(?:no need|need not|never|automatically|auto-?generated|generated (?:from|by)|no longer"
    r"|(?:do|does|must|should|is|are)(?: not|n['’]t) (?:\w+ ){0,2}?"
    r"(?:need|have to|require|add|edit|update|modify|change|touch|use|ask|sign|necessary)"
    r"|(?:is|have|requires?) no|without (?:a |any )?(?:cla|dco))",
    re.IGNORECASE,
)


class ProjectFiles(Protocol):
    def entries(self, folder: str = "") -> list[str]:
        """Return the sorted names in a folder, those of folders ending in `/`."""

    def read(self, path: str) -> str | None:
        """Return the text of a file, or None if there is none."""


class PastCommit(NamedTuple):
    author: str
    subject: str
    is_signed_off: bool
    paths: tuple[str, ...]

    @property
    def by_bot(self) -> bool:
        return bool(_BOT.search(self.author))


class RecentHistory(NamedTuple):
    """Two views of the latest commits, each with the newest first."""

    authored: tuple[PastCommit, ...] = ()
    """The commits as their authors wrote them, without merges."""
    merged: tuple[PastCommit, ...] = ()
    """The commits of the branch itself. A merge has every path that its pull request changed, and its title."""


class GuideSentence(NamedTuple):
    text: str
    place: str
    """As `path:line`."""


def read_guides(files: ProjectFiles) -> dict[str, str]:
    """Return the texts that are addressed to contributors or to their agents, by path."""
    guides = {}
    for folder in (*GITHUB_FOLDERS, "doc/"):
        for name in files.entries(folder):
            if not name.endswith("/") and kind_of(folder + name) in (Kind.GUIDE, Kind.AGENT_ORDERS):
                guides[folder + name] = files.read(folder + name) or ""
    return guides


def find_sentences(guides: Mapping[str, str], subject: re.Pattern[str]) -> Iterator[GuideSentence]:
    """Yield the guides' sentences in which a pattern matches."""
    for path, whole in guides.items():
        text = whole[:_LONGEST_GUIDE].replace("\r\n", "\n")
        if not subject.search(text):
            continue
        line = 1
        start = 0
        for boundary in _SENTENCE_END.finditer(text + "\n\n"):
            sentence = text[start : boundary.end()]
            if mention := subject.search(sentence):
                number = line + sentence.count("\n", 0, mention.start())
                yield GuideSentence(shorten(sentence, _LONGEST_QUOTE), f"{path}:{number}")
            line += sentence.count("\n")
            start = boundary.end()


def is_negated(sentence: str) -> bool:
    """Return whether a sentence says that something is not wanted, or is done by a tool."""
    return bool(_NEGATION.search(sentence.replace("*", "")))


def find_setting(files: ProjectFiles, names: re.Pattern[str]) -> str | None:
    """Return the first file with such a name, at the root, in `.github` or among its workflows."""
    for folder in ("", ".github/", ".github/workflows/"):
        for name in files.entries(folder):
            if names.fullmatch(name.lower()):
                return folder + name
    return None
