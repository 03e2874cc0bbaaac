"""A changed file as the rules see it."""

import posixpath
from functools import cached_property

from outrider.engine.check.diff import FileDiff
from outrider.engine.check.findings import ACTIONS
from outrider.engine.check.reading.alignment import Edit, find_edits
from outrider.engine.check.reading.comparison import is_same_program
from outrider.engine.check.reading.lines import read_lines
from outrider.engine.check.reading.rows import ParsedVersion
from outrider.engine.check.reading.source import Source
from outrider.engine.problems import Problem, Severity
from outrider.engine.redaction import redact_secrets
from outrider.engine.text import shorten
from outrider.engine.toolchain.generated import says_generated
from outrider.engine.toolchain.languages import language_of, parsed_language_of
from outrider.engine.toolchain.roles import describe_file

__all__ = ["PatchFile", "family_with_rules"]

_FAMILIES_WITH_RULES = ("python", "javascript", "go", "rust", "java", "ruby", "c", "csharp")
_DATA_WITH_COMMENTS = (".yml", ".yaml", ".toml", ".ini", ".cfg")
_EXCERPT_LENGTH = 160
_MAX_REPLACED_ROWS = 20


class PatchFile:
    def __init__(self, diff: FileDiff) -> None:
        self.diff = diff
        self.path = diff.path
        self.name = posixpath.basename(diff.path)
        self.kind = describe_file(diff.path)
        self.language = family_with_rules(diff.path)
        """The family of its language, such as `javascript` for TypeScript, or `other` if no rule knows it."""
        self.added = [line for line in diff.lines if line.sign == "+"]
        self.removed = [line for line in diff.lines if line.sign == "-"]
        self.is_fixture = self.kind.role == "fixture"
        self.is_test = self.kind.is_test
        self.is_example = self.kind.in_examples

    @cached_property
    def is_authored(self) -> bool:
        """People write this file and answer for what it says, unlike generated code or a fixture."""
        # Only a place or a mark that the file had before counts, or a patch could exempt any file.
        if _is_exempt(self.path) and _is_exempt(self.diff.old_path):
            return False
        old_top = "\n".join(line.text for line in self.diff.lines[:5] if line.old <= 5 and line.sign != "+")
        if self.diff.versions:
            old_top = self.diff.versions[0][:300] + old_top
        return not says_generated(old_top[:900])

    @cached_property
    def before(self) -> Source:
        return Source(self._old_version, [edit.removed for edit in self.edits])

    @cached_property
    def after(self) -> Source:
        return Source(self._new_version, [edit.added for edit in self.edits])

    @cached_property
    def edits(self) -> list[Edit]:
        return find_edits(self._old_version, self._new_version)

    @cached_property
    def changes_only_comments(self) -> bool:
        """Whether the two versions differ in nothing but comments, docstrings and layout."""
        if self.diff.is_new or self.diff.is_deleted or self.diff.old_path != self.path or not self.diff.lines:
            return False
        if self.kind.language is None and not self.name.endswith(_DATA_WITH_COMMENTS):
            return False
        return is_same_program(self._old_version, self._new_version, self.language)

    @property
    def shows_whole(self) -> bool:
        """Whether the diff, with git's usual three lines of context, shows the file from its start to its end."""
        lines = self.diff.lines
        reaches_end = any(line.sign != " " for line in lines[-3:])
        return reaches_end and len(self.diff.headings) == 1 and lines[0].old == 1

    def replaced(self, row: int) -> str:
        """Return the removed rows in whose place an added row stands, one a line."""
        return self._replacements.get(row, "")

    def removed_above(self, row: int) -> str:
        """Return the rows that were removed just above a row of the new version, one a line."""
        return self._removals.get(row, "")

    def in_test(self, row: int, *, old: bool = False) -> bool:
        """Return whether a row is test code. Rust keeps its tests beside what they test."""
        if self.is_test or self.language != "rust":
            return self.is_test
        source = self.before if old else self.after
        if any("mod test" in header for header in source.enclosing(row)):
            return True
        for outer in (row, *source.ancestors(row)):
            if "fn " in source.code[outer] and "test" in source.join(source.decorators(outer), masked=True):
                return True
        return False

    def finding(self, code: str, severity: Severity, detail: str, line: int = 1, text: str = "") -> Problem:
        excerpt = shorten(redact_secrets(text), _EXCERPT_LENGTH)
        return Problem(code, severity, self.path, max(1, line), redact_secrets(detail), ACTIONS[code], excerpt)

    def at(self, row: int, code: str, severity: Severity, detail: str, *, removed: bool = False) -> Problem:
        """Return a finding on a row of the new version, or on a `removed` row of the old one."""
        source = self.before if removed else self.after
        return self.finding(code, severity, detail, *source.evidence(row))

    @cached_property
    def _old_version(self) -> ParsedVersion:
        return self._parse(after=False)

    @cached_property
    def _new_version(self) -> ParsedVersion:
        return self._parse(after=True)

    def _parse(self, *, after: bool) -> ParsedVersion:
        grammar = None if self.language == "other" else parsed_language_of(self.path)
        return ParsedVersion(read_lines(self.diff, after=after), self.language, grammar)

    @cached_property
    def _removals(self) -> dict[int, str]:
        texts = self.before.text
        return {
            added.start: "\n".join(texts[row] for row in removed[:_MAX_REPLACED_ROWS]) for removed, added in self.edits
        }

    @cached_property
    def _replacements(self) -> dict[int, str]:
        return {row: self._removals[edit.added.start] for edit in self.edits for row in edit.added}


def family_with_rules(path: str) -> str:
    language = language_of(path)
    if language is not None and language.family in _FAMILIES_WITH_RULES:
        return language.family
    return "other"


def _is_exempt(path: str) -> bool:
    return describe_file(path).role in ("generated", "vendored", "lockfile", "fixture")
