"""A changed file as the rules see it."""

import posixpath
from collections.abc import Iterator
from functools import cached_property

from outrider.engine.check.diff import FileDiff, Line
from outrider.engine.check.findings import ACTIONS
from outrider.engine.check.patterns import Regex
from outrider.engine.check.source import MAX_LINE_LENGTH, Source
from outrider.engine.problems import Problem, Severity
from outrider.engine.redaction import redact_secrets
from outrider.engine.text import shorten
from outrider.engine.toolchain.languages import language_of
from outrider.engine.toolchain.roles import describe_file

__all__ = ["File", "PatchFile"]

_FAMILIES_WITH_RULES = ("python", "javascript", "go", "rust", "java", "ruby")
_GENERATED = Regex(
    r"@generated|generated (?:by django|file|.{0,80}do not (?:edit|modify))|auto\w*[- ]?generated (?:by|from|code)",
    ignore_case=True,
)
_EXCERPT_LENGTH = 160


def patch_language(path: str) -> str:
    """The name under which the rules know a file's language. TypeScript is `javascript`."""
    language = language_of(path)
    if language is not None and language.family in _FAMILIES_WITH_RULES:
        return language.family
    return "settings"


def _is_exempt(path: str) -> bool:
    return describe_file(path).role in ("generated", "vendored", "lockfile", "fixture")


class PatchFile:
    def __init__(self, diff: FileDiff) -> None:
        self.diff = diff
        self.path = diff.path
        self.name = posixpath.basename(diff.path)
        self.kind = describe_file(diff.path)
        self.language = patch_language(diff.path)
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
        top = [line.text for line in self.diff.lines[:5] if line.old <= 5 and line.sign != "+"]
        return not _GENERATED.search((self.diff.versions[0] if self.diff.versions else "")[:300] + "\n".join(top)[:600])

    @cached_property
    def before(self) -> Source:
        return Source(self.diff, self.language, after=False)

    @cached_property
    def after(self) -> Source:
        return Source(self.diff, self.language, after=True)

    @cached_property
    def changes_only_comments(self) -> bool:
        """Whether the two versions differ in nothing but comments, docstrings and layout."""
        if self.diff.is_new or self.diff.is_deleted or self.diff.old_path != self.path or not self.diff.lines:
            return False
        return self._program(self.before) == self._program(self.after)

    def _program(self, source: Source) -> list[str]:
        rows = [row for row in source.rows if source.code[row].strip('"·') or self.language != "python"]
        return [f"{source.indent(row)} {source.bare[row]}" for row in rows if source.bare[row]]

    def runs(self) -> Iterator[tuple[list[Line], list[Line]]]:
        """The removed and the added lines of each unbroken run of changes."""
        removed: list[Line] = []
        added: list[Line] = []
        expected = 0
        for line in self.diff.lines:
            if (line.sign == " " or line.old != expected) and (removed or added):
                yield removed, added
                removed, added = [], []
            if line.sign != " ":
                (added if line.sign == "+" else removed).append(line)
            expected = line.old + (line.sign != "+")
        if removed or added:
            yield removed, added

    def replaced(self, row: int) -> str:
        """The removed lines in whose place an added row stands."""
        return self._replacements.get(self.after.numbers[row], "")

    @cached_property
    def _replacements(self) -> dict[int, str]:
        found: dict[int, str] = {}
        for removed, added in self.runs():
            text = "\n".join(line.text.strip()[:MAX_LINE_LENGTH] for line in removed[:20])
            found |= dict.fromkeys((line.new for line in added), text)
        return found

    def removed_at(self, number: int) -> list[Line]:
        """The lines that were removed just above a line of the new file."""
        return self._removals.get(number, [])

    @cached_property
    def _removals(self) -> dict[int, list[Line]]:
        return {removed[0].new: removed for removed, _ in self.runs() if removed}

    @property
    def shows_whole(self) -> bool:
        """Whether the diff, with git's usual three lines of context, shows the file from its start to its end."""
        lines = self.diff.lines
        reaches_end = any(line.sign != " " for line in lines[-3:])
        return reaches_end and len(self.diff.headings) == 1 and lines[0].old == 1

    def in_test(self, row: int, *, old: bool = False) -> bool:
        """Whether a row is test code. Rust keeps its tests beside what they test."""
        if self.is_test or self.language != "rust":
            return self.is_test
        source = self.before if old else self.after
        if any("mod test" in line for line in source.enclosing(row)):
            return True
        functions = (outer for outer in (row, *source.ancestors(row)) if "fn " in source.code[outer])
        return any("test" in source.code[mark] for outer in functions for mark in source.decorators(outer))

    def finding(self, code: str, severity: Severity, detail: str, line: int = 1, text: str = "") -> Problem:
        excerpt = shorten(redact_secrets(text), _EXCERPT_LENGTH)
        return Problem(code, severity, self.path, max(1, line), redact_secrets(detail), ACTIONS[code], excerpt)

    def at(self, row: int, code: str, severity: Severity, detail: str, *, removed: bool = False) -> Problem:
        """A finding on a row of the new version, or on a `removed` row of the old one."""
        source = self.before if removed else self.after
        return self.finding(code, severity, detail, source.numbers[row], source.text[row])


File = PatchFile
