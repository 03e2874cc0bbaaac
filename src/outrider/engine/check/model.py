"""A patch as the rules see it: its files, what it claims to do, and what it moves."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from outrider.engine.check.checks import sets_up_checks
from outrider.engine.check.claims import claims_a_fix
from outrider.engine.check.files import PatchFile
from outrider.engine.check.patterns import Regex
from outrider.engine.check.removals import Removals
from outrider.engine.check.source import MAX_LINE_LENGTH
from outrider.engine.check.suites import Suites

__all__ = ["Patch", "Project"]

_SMALL_LINES = 40
_LARGE_LINES = 100


class Project(Protocol):
    """The repository around a patch, as it was before it."""

    def entries(self, folder: str = "") -> list[str]: ...

    def read(self, path: str) -> str | None: ...

    def has_module(self, name: str) -> bool:
        """Whether a folder, or a file without its extension, has this name."""

    def grep(self, pattern: str, extensions: str) -> str:
        """What an extended regular expression matches in the files with these extensions, a match to a line."""


@dataclass
class Patch:
    files: list[PatchFile]
    title: str = ""
    """Its title, or else the subjects of its commits."""
    description: str = ""
    project: Project | None = None
    blocked_paths: Sequence[str] = ()

    @cached_property
    def code_files(self) -> list[PatchFile]:
        """The authored files in a language that the rules know."""
        return [file for file in self.files if file.language != "settings" and file.is_authored]

    @cached_property
    def check_files(self) -> list[PatchFile]:
        """The files that set up tests, linters, coverage or CI."""
        return list(filter(sets_up_checks, self.files))

    @cached_property
    def folders(self) -> dict[str, list[PatchFile]]:
        """The changed files directly in each folder."""
        found: dict[str, list[PatchFile]] = {}
        for file in self.files:
            found.setdefault(file.path.rpartition("/")[0], []).append(file)
        return found

    @cached_property
    def suites(self) -> Suites:
        return Suites(self.code_files)

    @cached_property
    def removals(self) -> Removals:
        return Removals(self.files, self.title)

    @cached_property
    def size(self) -> int:
        """The changed lines that people wrote, apart from documents and from what tests lose."""
        files = (file for file in self.files if file.is_authored and file.kind.role != "document")
        return sum(len(file.added) + (0 if file.is_test else len(file.removed)) for file in files)

    @cached_property
    def claims_a_fix(self) -> bool:
        return claims_a_fix(self.title, self.description)

    @property
    def is_small(self) -> bool:
        return self.size <= _SMALL_LINES

    @property
    def is_large(self) -> bool:
        """So much changes that what seems lost may well live on in another form."""
        return self.size > _LARGE_LINES

    def is_moved(self, text: str) -> bool:
        """Whether the patch removes this line somewhere as often as it adds it."""
        return self._balance[text.strip()] <= 0

    def introduced(self, file: PatchFile, pattern: Regex, rows: Iterable[int] | None = None) -> Iterator[int]:
        """The added rows whose code matches, or the given ones, less those that were only moved or edited."""
        rows = file.after.find(pattern) if rows is None else rows
        rows = [row for row in rows if not self.is_moved(file.after.text[row])]
        removed = (line.text.strip()[:MAX_LINE_LENGTH] for line in file.removed) if rows else ()
        gone = Counter(found[0] for text in removed if self._balance[text] < 0 and (found := pattern.search(text)))
        for row in rows:
            found = pattern.search(file.after.text[row].strip()[:MAX_LINE_LENGTH])
            if found and gone[found[0]] > 0 and not self._was_commented(file, row, found[0]):
                gone[found[0]] -= 1
            else:
                yield row

    @staticmethod
    def _was_commented(file: PatchFile, row: int, code: str) -> bool:
        return any(f"{mark}{space}{code}" in file.replaced(row) for mark in ("#", "//") for space in ("", " "))

    @cached_property
    def _balance(self) -> Counter[str]:
        balance = Counter(line.text.strip() for file in self.files for line in file.added)
        balance.subtract(Counter(line.text.strip() for file in self.files for line in file.removed))
        return balance
