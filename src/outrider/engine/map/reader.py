"""Reading a few files closely: their terms in order, and their own spelling of what matched."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from outrider.engine.map.arrays import Indexes, Keys
from outrider.engine.map.digest import defined_names, keys_of
from outrider.engine.map.history import CommitIndex
from outrider.engine.map.pieces import ParsedFile
from outrider.engine.map.shards import Shard
from outrider.engine.redaction import redact_code
from outrider.engine.tokens import spelled_terms

__all__ = ["Code", "FileReader", "FileTerms", "spelling_in"]

_T = TypeVar("_T")
_LONGEST_LINE_QUOTED = 2000


class Code(Protocol):
    """What a map needs to know of a code base."""

    skipped: dict[str, str]
    """Reasons by path. It grows as files are read."""

    def shards(self) -> list[Shard]:
        """Return the index of the readable files, in order of path."""

    def sequences(self, paths: Sequence[str]) -> list[bytes]:
        """Return the keys of each file's terms, with 0 for the end of each line."""

    def texts(self, paths: Sequence[str]) -> list[str]: ...

    def parse(self, paths: Sequence[str]) -> Iterator[ParsedFile]: ...

    def history(self) -> CommitIndex: ...


class FileTerms(NamedTuple):
    keys: Keys
    lines: Indexes
    """The line of each key, from 1."""


class FileReader:
    """The files of a corpus by index. Each is fetched once, and fetching several together is cheaper."""

    def __init__(self, code: Code, paths: Sequence[str]) -> None:
        self._code, self._paths = code, paths
        self._terms: dict[int, FileTerms] = {}
        self._texts: dict[int, str] = {}
        self._parsed: dict[int, ParsedFile] = {}
        self._names: dict[int, list[str]] = {}

    def terms(self, files: Sequence[int]) -> list[FileTerms]:
        return self._fetch(files, self._terms, lambda paths: map(_with_lines, self._code.sequences(paths)))

    def texts(self, files: Sequence[int]) -> list[str]:
        return self._fetch(files, self._texts, self._code.texts)

    def parsed(self, files: Sequence[int]) -> list[ParsedFile]:
        return self._fetch(files, self._parsed, self._code.parse)

    def names(self, file: int) -> list[str]:
        """Return the names that a file defines."""
        if file not in self._names:
            self._names[file] = defined_names(self.texts([file])[0])
        return self._names[file]

    def spell(self, file: int, keys: Keys) -> str:
        """Return a term, or a run of terms, as the file writes it on one line. It is empty if no line has it."""
        own, lines = self.terms([file])[0]
        starts = np.flatnonzero(own[: max(len(own) - len(keys) + 1, 0)] == keys[0])
        for offset in range(1, len(keys)):
            starts = starts[(own[starts + offset] == keys[offset]) & (lines[starts + offset] == lines[starts])]
        if not len(starts):
            return ""
        number = int(lines[starts[0]])
        line = "".join(self.texts([file])[0].split("\n", number)[number - 1 : number])
        return spelling_in(redact_code(line), keys) if len(line) <= _LONGEST_LINE_QUOTED else ""

    def _fetch(
        self, files: Sequence[int], known: dict[int, _T], fetch: Callable[[list[str]], Iterable[_T]]
    ) -> list[_T]:
        missing = [file for file in files if file not in known]
        if missing:
            known.update(zip(missing, fetch([self._paths[file] for file in missing]), strict=True))
        return [known[file] for file in files]


def _with_lines(sequence: bytes) -> FileTerms:
    keys = np.frombuffer(sequence, "<u4")
    places = np.flatnonzero(keys)
    # Each place that was passed over ended a line.
    return FileTerms(keys[places], places - np.arange(len(places)) + 1)


def spelling_in(line: str, keys: Keys) -> str:
    """Return the characters of a line that give this run of keys, or nothing if it has no such run."""
    spelled = spelled_terms(line)
    own, wanted = keys_of(term for term, _, _ in spelled).tolist(), keys.tolist()
    for first in range(len(own)):
        if own[first : first + len(wanted)] == wanted:
            run = spelled[first : first + len(wanted)]
            return line[min(start for _, start, _ in run) : max(end for _, _, end in run)]
    return ""
