"""A patch as the rules see it: its files, what it claims to do, and what it moves."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from outrider.engine.check.claims import claims_a_fix
from outrider.engine.check.files import PatchFile
from outrider.engine.check.patterns import Regex
from outrider.engine.check.removals import Removals
from outrider.engine.check.suites import Suites
from outrider.engine.toolchain.check_files import sets_up_checks

__all__ = ["Patch", "PatchBase"]

_SMALL_SIZE = 30
_LARGE_SIZE = 80


class PatchBase(Protocol):
    """The repository around a patch, as it was before it."""

    def entries(self, folder: str = "") -> list[str]: ...

    def read(self, path: str) -> str | None: ...

    def has_module(self, name: str) -> bool:
        """Whether a folder, or a file without its extension, has this name."""

    def grep(self, pattern: str, extensions: str) -> str:
        """What a POSIX extended regular expression matches in the files with these extensions, a match to a line."""


@dataclass
class Patch:
    files: list[PatchFile]
    title: str = ""
    """Its title, or else the subjects of its commits."""
    description: str = ""
    project: PatchBase | None = None
    blocked_paths: Sequence[str] = ()

    @cached_property
    def code_files(self) -> list[PatchFile]:
        """The authored files in a language that the rules know."""
        return [file for file in self.files if file.language != "other" and file.is_authored]

    @cached_property
    def product_files(self) -> list[PatchFile]:
        """The files of code that stay, and that are neither tests nor examples."""
        return [file for file in self.code_files if not (file.is_test or file.is_example or file.diff.is_deleted)]

    @cached_property
    def check_files(self) -> list[PatchFile]:
        """The files that set up tests, linters, coverage or CI."""
        return [file for file in self.files if sets_up_checks(file.path) and file.is_authored and not file.is_example]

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
        """The changed lines that people wrote, apart from documents and from what tests lose.

        Code counts by its rows, so that wrapping lines anew does not make a patch large.
        """
        size = 0
        for file in self.files:
            if not file.is_authored or file.kind.role == "document":
                continue
            if file.language == "other":
                added, removed = len(file.added), len(file.removed)
            else:
                added, removed = len(file.after.changed), len(file.before.changed)
            size += added if file.is_test else added + removed
        return size

    @cached_property
    def claims_a_fix(self) -> bool:
        return claims_a_fix(self.title, self.description)

    @cached_property
    def only_reworks_tests(self) -> bool:
        """It rewrites many rows of tests, and has no change to the product that they could be bent to."""
        return not self.is_small and all(file.is_test for file in self.files)

    @property
    def is_small(self) -> bool:
        return self.size <= _SMALL_SIZE

    @property
    def is_large(self) -> bool:
        """So much changes that what seems lost may well live on in another form."""
        return self.size > _LARGE_SIZE

    def is_moved(self, text: str) -> bool:
        """Return whether the patch removes this line somewhere as often as it adds it."""
        return self._line_balance[text.strip()] <= 0

    def was_moved(self, file: PatchFile, row: int) -> bool:
        """Return whether the patch removes this row somewhere as often as it adds it, in any layout."""
        return self._row_balance[file.after.key(row)] <= 0

    def is_new(self, file: PatchFile, row: int) -> bool:
        """Return whether a row is added, and does not come from elsewhere."""
        return row in file.after.changed_rows and not self.was_moved(file, row)

    def introduced(self, file: PatchFile, pattern: Regex, rows: Iterable[int] | None = None) -> Iterator[int]:
        """Yield the added rows whose code matches, or the given ones, less those that were only moved or edited."""
        if rows is None:
            rows = file.after.find(pattern)
        rows = [row for row in rows if not self.was_moved(file, row)]
        if not rows:
            return
        removed = self._removed_matches(file, pattern)
        for row in rows:
            match = _spelling(pattern, file.after.text[row])
            if removed[match] > 0:
                removed[match] -= 1
            else:
                yield row

    def _removed_matches(self, file: PatchFile, pattern: Regex) -> Counter[str]:
        """Count what the pattern matches in the rows that are gone. Code that was commented out does not count."""
        matches: Counter[str] = Counter()
        source = file.before
        for row in source.changed:
            match = _spelling(pattern, source.text[row])
            is_live = source.code[row] or match.startswith(("#", "/"))
            if is_live and self._row_balance[source.key(row)] < 0:
                matches[match] += 1
        del matches[""]
        return matches

    @cached_property
    def _line_balance(self) -> Counter[str]:
        balance: Counter[str] = Counter()
        for file in self.files:
            balance.update(line.text.strip() for line in file.added)
            balance.subtract(Counter(line.text.strip() for line in file.removed))
        return balance

    @cached_property
    def _row_balance(self) -> Counter[str]:
        balance: Counter[str] = Counter()
        for file in {*self.code_files, *self.check_files}:
            balance.update(map(file.after.key, file.after.changed))
            balance.subtract(Counter(map(file.before.key, file.before.changed)))
        return balance


def _spelling(pattern: Regex, text: str) -> str:
    """Return what the pattern matches, without its blanks."""
    found = pattern.search(text)
    return "".join(found[0].split()) if found else ""
