"""The tests of a patch before and after it: which are new, which are gone, and which became which."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from outrider.engine.check.assertions import Assertion, Strength, find_assertions, tokens_of
from outrider.engine.check.files import PatchFile
from outrider.engine.check.patterns import Regex, by_language
from outrider.engine.check.reading.source import Source
from outrider.engine.redaction import redact_secrets
from outrider.engine.text import shorten

__all__ = ["FUNCTION", "Case", "Suite", "Suites", "likeness"]

_CASE = by_language(
    python=r"^(?:async )?def (test\w*)",
    javascript=(
        r"^(?:await )?(?:[xf]?it|x?test|specify|Deno\.test)"
        r"(?:\.(?:only|skip|concurrent|serial|each|todo|fails|failing|fixme|skipIf|runIf|for))*[(`]"
    ),
    go=r"^func (?:\([^)]*\) )?(Test(?!Main\()\w*)\(|^t\.Run\(\"",
    rust=r"^(?:pub )?(?:async )?fn (\w+)",
    java=r"\bvoid (\w+)\(",
    ruby=r"^def (test_\w+)(?![\w(])|^(?:[xf]?it|x?specify|test|x?scenario)[ (](?:\"|\{|do\b)",
    c=(
        r"^(?:TYPED_)?TEST(?:_[FP])?\((\w+, \w+)\)|^(?:TEST_\w*IMPL|START_TEST|BOOST_AUTO_TEST_CASE)\((\w+)",
        r"^(?:TEST_CASE|SCENARIO)\(\"|^(?:static )?void (test_\w+)\((?:void[^)]*)?\) \{",
    ),
    csharp=r"\b(?:void|Task) (\w+)\(",
)
_MARK = by_language(
    rust=r"^#\[(?:\w+::)*(?:test|rstest|test_case|\w+_test|quickcheck)\b",
    java=r"@(?:[\w.]+\.)?\w*Test\b|^public void test\w*\(\)",
    csharp=r"^\[(?:.*, )?\w*(?:Fact|Theory|Test|TestCase|TestCaseSource|TestMethod)\b",
)
FUNCTION = Regex(r"\b(?:def|function|fn|func|void) (\w+)|^(?:const|let) (\w+) = .*=>|^private \S+ (\w+)\(")
"""Captures the name of a function that a test file defines."""
_TITLE = Regex(r""""((?:[^"\\]|\\.)++)"|'((?:[^'\\]|\\.)++)'|`([^`]++)`""")
_NOT_IN_NAME = Regex(r"^(?:test|should)|[\W_]+")
_MAX_CANDIDATES = 40
_ALIKE = 0.6
_SMALL_TEST_ROWS = 6


def likeness(first: set[str], second: set[str]) -> float:
    return len(first & second) / (len(first | second) or 1)


@dataclass(eq=False)
class Case:
    """One version of one test."""

    file: PatchFile
    source: Source
    row: int
    name: str

    @cached_property
    def key(self) -> str:
        return _NOT_IN_NAME.compiled.sub("", self.name.lower())

    @property
    def quoted(self) -> str:
        """Its name, fit for a message."""
        return f"`{shorten(redact_secrets(self.name), 80)}`"

    @cached_property
    def rows(self) -> range:
        """From its first decorator to its end."""
        return range(min(self.source.decorators(self.row), default=self.row), self.source.block(self.row).stop)

    @cached_property
    def assertions(self) -> list[Assertion]:
        return find_assertions(self.source, self.file.language, self.rows)

    @property
    def can_fail(self) -> bool:
        """It has an assertion that is not always met."""
        return any(assertion.strength > Strength.VACUOUS for assertion in self.assertions)

    @cached_property
    def text(self) -> str:
        return self.source.join(self.rows)

    @cached_property
    def tokens(self) -> set[str]:
        names, values = tokens_of(self.source.join(row for row in self.rows if row != self.row))
        return names | values


class Suite:
    """The tests that the diff shows of one file."""

    def __init__(self, file: PatchFile) -> None:
        self.file = file
        self.old = list(_find_cases(file, file.before))
        self.new = list(_find_cases(file, file.after))
        self.gone = _without(self.old, self.new)
        self.added = _without(self.new, self.old)

    def case_at(self, row: int, *, old: bool = False) -> Case | None:
        """The innermost test that holds a row."""
        return self._owners[old].get(row)

    def shown_assertions(self, *, old: bool) -> list[Assertion]:
        """Those of one version that the diff shows."""
        return self._old_assertions if old else self._new_assertions

    @cached_property
    def added_assertions(self) -> list[Assertion]:
        return [found for found in self._new_assertions if found.is_edited]

    @cached_property
    def removed_assertions(self) -> list[Assertion]:
        return [found for found in self._old_assertions if found.is_edited]

    @cached_property
    def _old_assertions(self) -> list[Assertion]:
        return self._find_assertions(self.file.before, old=True)

    @cached_property
    def _new_assertions(self) -> list[Assertion]:
        return self._find_assertions(self.file.after, old=False)

    def _find_assertions(self, source: Source, *, old: bool) -> list[Assertion]:
        # An assertion about a long list starts far above the rows that end it.
        openers = {source.parent(row) or 0 for row in source.shown}
        found = find_assertions(source, self.file.language, sorted(openers.union(source.shown)))
        return [assertion for assertion in found if self.file.in_test(assertion.row, old=old)]

    @cached_property
    def _owners(self) -> list[dict[int, Case]]:
        return [{row: case for case in cases for row in case.rows} for cases in (self.new, self.old)]


class Suites:
    """Every changed file that holds tests."""

    def __init__(self, files: list[PatchFile]) -> None:
        self.all = [Suite(file) for file in files if file.is_test or _may_hold_rust_tests(file)]
        self.added = [case for suite in self.all for case in suite.added]
        self.successors: dict[Case, Case] = {}
        """What each moved, renamed or rewritten test became."""
        gone = [case for suite in self.all for case in suite.gone]
        self._pair_namesakes(gone)
        self.fresh = self._pair_renamed(gone)
        """The tests that the patch adds."""
        self.deleted = [case for case in gone if case not in self.successors]

    def _pair_namesakes(self, gone: list[Case]) -> None:
        by_name: defaultdict[str, list[Case]] = defaultdict(list)
        for case in reversed(self.added):
            by_name[case.key].append(case)
        for case in gone:
            if by_name[case.key]:
                self.successors[case] = by_name[case.key].pop()

    def _pair_renamed(self, gone: list[Case]) -> set[Case]:
        """Pair the other tests by what they hold, and return the new ones that are left."""
        paired = set(self.successors.values())
        unpaired = [case for case in self.added if case not in paired]
        for case in gone:
            if case in self.successors:
                continue
            successor = _renamed(case, unpaired[:_MAX_CANDIDATES])
            if successor is not None:
                self.successors[case] = successor
                unpaired.remove(successor)
        return set(unpaired)

    def is_absorbed(self, case: Case) -> bool:
        """Whether a deleted test lives on as a row of a table, inside another test, or as its own duplicate."""
        names, values = tokens_of(case.source.join(row for row in case.rows if row != case.row))
        if any(len(value) > 1 for value in values) and values <= self.added_tokens:
            return True
        keys = {assertion.key for assertion in case.assertions}
        return bool(keys) and (keys <= self.added_keys or frozenset(names | values) in self._kept_bodies)

    @cached_property
    def assertions_added(self) -> int:
        return sum(found.strength > Strength.LOOSE for suite in self.all for found in suite.added_assertions)

    @cached_property
    def assertions_removed(self) -> int:
        return sum(found.strength > Strength.LOOSE for suite in self.all for found in suite.removed_assertions)

    @cached_property
    def added_tokens(self) -> set[str]:
        """The names and values on the added lines of tests."""
        return _tokens(suite.file.after.join(suite.file.after.changed) for suite in self.all)

    @cached_property
    def extracted_tokens(self) -> set[str]:
        """Those in new tests, tables and helpers, and in the calls of those helpers."""
        return _tokens(suite.file.after.join(self._extracted_rows(suite)) for suite in self.all)

    @cached_property
    def values_by_value(self) -> dict[str, list[set[str]]]:
        """For each literal in a test, the literals of each assertion, table row or small test that has it."""
        index = defaultdict(list)
        for suite in self.all:
            source = suite.file.after
            texts = [source.bare[row] for row in source.rows if suite.file.in_test(row)]
            texts += (case.text for case in suite.new if len(case.rows) <= _SMALL_TEST_ROWS)
            for text in texts:
                values = tokens_of(text)[1]
                for value in values:
                    index[value].append(values)
        return index

    def _extracted_rows(self, suite: Suite) -> Iterator[int]:
        source = suite.file.after
        new_helpers = {FUNCTION.capture(source.code[row]) for row in source.find(FUNCTION)}
        for row in source.changed:
            case = suite.case_at(row)
            if case is None:
                is_extracted = source.level(row) == 0 or not source.changed_rows.isdisjoint(source.ancestors(row))
            else:
                is_extracted = case in self.fresh or row < case.row
            if is_extracted or not new_helpers.isdisjoint(tokens_of(source.code[row])[0]):
                yield row

    @cached_property
    def added_keys(self) -> set[str]:
        return {found.key for suite in self.all for found in suite.added_assertions}

    @cached_property
    def _kept_bodies(self) -> set[frozenset[str]]:
        return {frozenset(case.tokens) for suite in self.all if suite.gone for case in suite.new}


def _tokens(texts: Iterable[str]) -> set[str]:
    return set().union(*(part for text in texts for part in tokens_of(text)))


def _may_hold_rust_tests(file: PatchFile) -> bool:
    if file.language != "rust":
        return False
    if file.diff.versions:
        return any("test" in text for text in file.diff.versions)
    return any("assert" in line.text or "#[" in line.text for line in file.diff.lines)


def _find_cases(file: PatchFile, source: Source) -> Iterator[Case]:
    header = _CASE[file.language]
    for row in source.find(header, source.rows):
        if file.language in _MARK and not _is_marked_as_test(file, source, row):
            continue
        found = header.search(source.code[row])
        name = found[found.lastindex] if found and found.lastindex else _title(source, row)
        yield Case(file, source, row, name)


def _is_marked_as_test(file: PatchFile, source: Source, row: int) -> bool:
    if source.find(_MARK[file.language], [row, *source.decorators(row)]):
        return True
    # A hunk may begin between a test's mark and its name.
    begins_hunk = not source.is_whole and next(source.preceding(row), None) is None
    return begins_hunk and "()" in source.code[row] and file.in_test(row, old=source is file.before)


def _title(source: Source, row: int) -> str:
    rows = source.block(row)
    if ".each" in source.code[row] and not source.code[row].endswith("{"):
        rows = range(next((inner for inner in rows if ")(" in source.code[inner]), row), rows.stop)
    text = source.join(rows[:2])
    return _TITLE.capture(text.partition(")(")[2] if ".each" in source.code[row] else text) or source.bare[row]


def _without(cases: list[Case], others: list[Case]) -> list[Case]:
    """The tests that have no namesake among the others. Of several with one name, the untouched ones pair first."""
    spare: defaultdict[str, int] = defaultdict(int)
    for other in others:
        spare[other.name] += 1
    left = []
    for case in sorted(cases, key=lambda case: case.row in case.source.changed_rows):
        spare[case.name] -= 1
        if spare[case.name] < 0:
            left.append(case)
    return sorted(left, key=lambda case: case.row)


def _renamed(case: Case, candidates: list[Case]) -> Case | None:
    best = max(candidates, key=partial(_resemblance, case), default=None)
    if best is None or _resemblance(case, best) < _ALIKE:
        return None
    return best


def _resemblance(old: Case, new: Case) -> float:
    """A test whose first row took the place of the old one's needs less else in common."""
    score = likeness(old.tokens, new.tokens)
    if old.source.text[old.row] in new.file.replaced(new.row):
        return score + (0.3 if old.tokens else 1)
    return score
