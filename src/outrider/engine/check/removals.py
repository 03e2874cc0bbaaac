"""Whether a test went with the feature that it tested."""

import posixpath
from functools import cached_property

from outrider.engine.check.files import PatchFile
from outrider.engine.check.patterns import Regex
from outrider.engine.check.reading.long_rows import abridge
from outrider.engine.tokens import terms, words
from outrider.engine.toolchain.roles import strip_test_affix

__all__ = ["Removals"]

_REMOVES = Regex(
    r"\b(?:remov|delet|drop|revert|deprecat|retir|sunset|unship|prun)|no longer|get rid|\bstop supp|[\w)]!:",
    ignore_case=True,
)
_DEFINITION = Regex(
    r"^(?:(?:export|default|async|pub|pub\(crate\)|public|final|abstract) )*+(?:"
    r"(?:def|class|function|fn|struct|enum|trait|interface|type|module|mod) (?:self\.)?(\w+)"
    r"|func (?:\([^)]*\) )?(\w+)|([A-Z][A-Z_\d]+) ?[:=]|(?:static |get )*(\w+)\([^()]*\)(?:: [^=]+)? \{$)",
    r"^(?:export|public|protected|internal|pub) [^=(]*?(\w+) ?[(:;=]",
)
_NAME = Regex(r"[^\W\d]\w{2,}")
_COMMON = frozenset(
    terms("""true false none null nil return self len new int str string error err value assert test expect equal
    const let var def func function import class else raise throw fix feat support""")
)


class Removals:
    """What a patch takes out of the code under test."""

    def __init__(self, files: list[PatchFile], title: str) -> None:
        self._title = title
        self._files = [file for file in files if file.kind.role != "document" and not file.is_test and file.is_authored]
        self.is_announced = bool(_REMOVES.search(title))
        """The title says that something goes."""

    def explain(self, file: PatchFile, text: str) -> bool:
        """Whether some test code, from this file, is about something that the patch removes."""
        names = {name for name in set(_NAME.captures(text)) if not _COMMON.issuperset(terms(name))}
        if names & self._definitions or _stem(file.path) in self._modules:
            return True
        if not self.is_announced:
            named = names.intersection(_NAME.captures(self._title))
            return bool(named & self._names)
        return bool(names & self._names or set(terms(text)) & self._announced_terms)

    @cached_property
    def source_names(self) -> set[str]:
        """The names that the diff shows in the code under test, after the change."""
        return _names_in(self._files, "+ ")

    @cached_property
    def _names(self) -> set[str]:
        return _names_in(self._files, "-") - self.source_names

    @cached_property
    def changed_definitions(self) -> set[str]:
        """The names whose definitions are on added lines."""
        return self._defined_on("+")

    @cached_property
    def _definitions(self) -> set[str]:
        return self._defined_on("-") - self.changed_definitions

    def _defined_on(self, sign: str) -> set[str]:
        return {_DEFINITION.capture(text) for file in self._files for text in _lines_in(file, sign)}

    @cached_property
    def _modules(self) -> set[str]:
        return {_stem(file.path) for file in self._files if file.diff.is_deleted}

    @cached_property
    def _announced_terms(self) -> set[str]:
        gone = set(terms(" ".join(self._names))) - set(terms(" ".join(self.source_names)))
        return gone.intersection(terms(self._title)) - _COMMON


def _lines_in(file: PatchFile, signs: str) -> list[str]:
    """Return the rows with these signs, without the tests that Rust keeps among its code."""
    if file.language == "other":
        return [abridge(line.text.lstrip()) for line in file.diff.lines if line.sign in signs]
    old = signs == "-"
    source = file.before if old else file.after
    rows = source.shown if " " in signs else source.changed
    return [source.bare[row] for row in rows if not file.in_test(row, old=old)]


def _names_in(files: list[PatchFile], signs: str) -> set[str]:
    found = set(words("\n".join(line for file in files for line in _lines_in(file, signs))))
    return {word.decode(errors="replace") for word in found if len(word) > 2 and not word[:1].isdigit()}


def _stem(path: str) -> str:
    return strip_test_affix(posixpath.splitext(posixpath.basename(path))[0]).lower()
