"""What the real change adds to the source and to the tests, with code, strings and comments told apart."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from outrider.engine.check.files import family_with_rules
from outrider.engine.check.reading.literals import Span, mask, scan_literals
from outrider.engine.edits import Edits, FileContent, Files
from outrider.engine.toolchain.roles import describe_file
from outrider.engine.toolchain.rust import split_rust_tests

__all__ = ["ChangedFile", "Literal", "RealChange", "names_in"]

_MAX_FILE_BYTES = 2**20
_NAME = re.compile(r"[A-Za-z_$][\w$]*")
_IMPORT_LINE = re.compile(r"^(?:import \([^)]*|[ \t]*(?:import|use|using|from \S+ import) .*|.*\brequire\(.*)", re.M)
_QUOTES = re.compile(r"""\A(?:r#*)?(?:\"\"\"|'''|["'`/])|(?:\"\"\"|'''|["'`/])#*\Z""")


class Literal(NamedTuple):
    text: str
    """Without its quotes."""
    line: str
    """The line on which it starts."""


class ChangedFile:
    def __init__(self, path: str, old: str, new: str) -> None:
        self.path, self.old, self.new = path, old, new
        self._family = family_with_rules(path)
        self.is_data = self._family == "other"

    @cached_property
    def added_lines(self) -> list[str]:
        """With their strings, and without comments or indentation."""
        return _only_in(self._bare(self.new), self._bare(self.old))

    @cached_property
    def removed_lines(self) -> list[str]:
        return _only_in(self._bare(self.old), self._bare(self.new))

    @cached_property
    def added_code(self) -> str:
        """The added lines with their strings masked."""
        known = {line.strip() for line in self.old.split("\n")}
        masked = mask(self.new, self._spans(self.new)).text
        kept, start = [], 0
        for line in self.new.split("\n"):
            if line.strip() not in known:
                kept.append(masked[start : start + len(line)])
            start += len(line) + 1
        return "\n".join(kept)

    @cached_property
    def added_literals(self) -> list[Literal]:
        """The new strings. In a file of data, such as a test's expected output, each new line is one."""
        return self._literals_only_in(self.new, self.old)

    @cached_property
    def removed_literals(self) -> list[Literal]:
        return self._literals_only_in(self.old, self.new)

    @cached_property
    def imports(self) -> str:
        """Its lines that import something, and Go's blocks of them."""
        return "\n".join(_IMPORT_LINE.findall(self.new))

    @cached_property
    def imported_names(self) -> set[str]:
        return names_in(self.imports)

    def _literals_only_in(self, text: str, other: str) -> list[Literal]:
        if self.is_data:
            return [Literal(line, line) for line in _only_in(self._bare(text), self._bare(other))]
        known = {literal.text for literal in self._literals(other)}
        return [literal for literal in self._literals(text) if literal.text not in known]

    def _literals(self, text: str) -> Iterator[Literal]:
        for span in self._spans(text):
            if span.kind != "comment" and not self._is_docstring(text, span):
                line = text[text.rfind("\n", 0, span.start) + 1 : span.start + 400].partition("\n")[0]
                yield Literal(_QUOTES.sub("", text[span.start : span.end]), line)

    def _bare(self, text: str) -> list[str]:
        parts, done = [], 0
        for span in self._spans(text):
            if span.kind == "comment" or self._is_docstring(text, span):
                parts.append(text[done : span.start])
                done = span.end
        return [line.strip() for line in "".join([*parts, text[done:]]).split("\n") if line.strip()]

    def _is_docstring(self, text: str, span: Span) -> bool:
        if self._family != "python" or not text.startswith(('"""', "'''"), span.start):
            return False
        before = text[max(span.start - 200, 0) : span.start].rstrip("rub").rstrip()
        return not before.endswith(("(", "=", ",", "[", "f", "return", "\\"))

    def _spans(self, text: str) -> list[Span]:
        return scan_literals(text, self._family)


class RealChange:
    def __init__(self, base: Files, solution: Edits) -> None:
        self.base = base
        self.sources: list[ChangedFile] = []
        self.tests: list[ChangedFile] = []
        for path, file in sorted(solution.items()):
            if file:
                self._add(path, _data(base.get(path)), _data(file))

    @cached_property
    def added_test_names(self) -> set[str]:
        """Every word on the new lines of the tests' code, in their strings too."""
        lines = (line for file in self.tests if not file.is_data for line in file.added_lines)
        return {name for line in lines for name in names_in(line)}

    def base_mentions(self, pattern: str) -> bool:
        """Return whether the agent could read something in the snapshot's code or tests."""
        return re.search(pattern, self._base_code) is not None

    def base_has_name(self, name: str) -> bool:
        return name in self._base_names

    @cached_property
    def _base_names(self) -> set[str]:
        return names_in(self._base_code)

    @cached_property
    def _base_code(self) -> str:
        changed = {file.path for file in (*self.sources, *self.tests)}
        paths = (path for path in self.base if path in changed or describe_file(path).role in ("source", "test"))
        return "\n".join(_text(_data(self.base[path])) for path in paths)

    def _add(self, path: str, old: bytes, new: bytes) -> None:
        kind = describe_file(path)
        if kind.is_test:
            self.tests.append(ChangedFile(path, _text(old), _text(new)))
        elif kind.role == "source" and path.endswith(".rs"):
            (old_code, old_tests), (code, tests) = split_rust_tests(old), split_rust_tests(new)
            self.sources.append(ChangedFile(path, _text(old_code), _text(code)))
            self.tests.append(ChangedFile(path, _text(old_tests), _text(tests)))
        elif kind.role == "source":
            self.sources.append(ChangedFile(path, _text(old), _text(new)))


def names_in(text: str) -> set[str]:
    return set(_NAME.findall(text))


def _only_in(lines: list[str], others: list[str]) -> list[str]:
    known = set(others)
    return [line for line in lines if line not in known]


def _data(file: FileContent | None) -> bytes:
    is_text = file is not None and len(file.data) <= _MAX_FILE_BYTES and b"\0" not in file.data
    return file.data if file and is_text else b""


def _text(data: bytes) -> str:
    return data.decode(errors="replace").replace("\r\n", "\n")
