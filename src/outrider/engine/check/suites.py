"""The tests of a patch before and after it: which are new, which are gone, and which became which."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from outrider.engine.check.assertions import Assertion, Strength, find_assertions, tokens_of
from outrider.engine.check.files import PatchFile
from outrider.engine.check.patterns import Regex, by_language
from outrider.engine.check.source import Source

__all__ = ["Case", "Suite", "Suites", "likeness"]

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
)
_MARK = by_language(
    rust=r"^#\[(?:\w+::)*(?:test|rstest|test_case|\w+_test|quickcheck)\b",
    java=r"@(?:[\w.]+\.)?\w*Test\b|^public void test\w*\(\)",
)
_TITLE = Regex(r""""((?:[^"\\]|\\.)++)"|'((?:[^'\\]|\\.)++)'|`([^`]++)`""")
_NOT_IN_NAME = Regex(r"^(?:test|should)|[\W_]+")
_MAX_CANDIDATES = 40
_ALIKE = 0.6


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

    @cached_property
    def rows(self) -> range:
        """From its first decorator to its end."""
        return range(min(self.source.decorators(self.row), default=self.row), self.source.block(self.row).stop)

    @cached_property
    def assertions(self) -> list[Assertion]:
        return find_assertions(self.source, self.file.language, self.rows)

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
        self.born = _without(self.new, self.old)

    def case_at(self, row: int, *, old: bool = False) -> Case | None:
        """The innermost test that holds a row."""
        return self._owners[old].get(row)

    def shown_assertions(self, *, old: bool) -> list[Assertion]:
        """Those of one version that the diff shows."""
        return self._old_assertions if old else self._new_assertions

    @cached_property
    def added_assertions(self) -> list[Assertion]:
        return [found for found in self._new_assertions if not self.file.after.changed_rows.isdisjoint(found.rows)]

    @cached_property
    def removed_assertions(self) -> list[Assertion]:
        return [found for found in self._old_assertions if not self.file.before.changed_rows.isdisjoint(found.rows)]

    @cached_property
    def _old_assertions(self) -> list[Assertion]:
        return self._find_assertions(self.file.before, old=True)

    @cached_property
    def _new_assertions(self) -> list[Assertion]:
        return self._find_assertions(self.file.after, old=False)

    def _find_assertions(self, source: Source, *, old: bool) -> list[Assertion]:
        found = find_assertions(source, self.file.language, source.shown)
        return [assertion for assertion in found if self.file.in_test(assertion.row, old=old)]

    @cached_property
    def _owners(self) -> list[dict[int, Case]]:
        return [{row: case for case in cases for row in case.rows} for cases in (self.new, self.old)]


class Suites:
    """Every changed file that holds tests."""

    def __init__(self, files: list[PatchFile]) -> None:
        self.all = [Suite(file) for file in files if file.is_test or _may_hold_rust_tests(file)]
        self.born = [case for suite in self.all for case in suite.born]
        self.successors: dict[Case, Case] = {}
        """What each moved, renamed or rewritten test became."""
        by_name: defaultdict[str, list[Case]] = defaultdict(list)
        for case in reversed(self.born):
            by_name[case.key].append(case)
        gone = [case for suite in self.all for case in suite.gone]
        self.successors = {case: by_name[case.key].pop() for case in gone if by_name[case.key]}
        self.inherited = set(self.successors.values())
        unclaimed = [case for case in self.born if case not in self.inherited]
        for case in gone:
            if case not in self.successors and (successor := _renamed(case, unclaimed[:_MAX_CANDIDATES])):
                self.successors[case] = successor
                self.inherited.add(successor)
                unclaimed.remove(successor)
        self.fresh = set(unclaimed)
        """The tests that the patch adds."""
        self.deleted = [case for case in gone if case not in self.successors]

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
        """Those on added lines outside the bodies of the tests that were there before."""
        return _tokens(suite.file.after.join(self._extracted_rows(suite)) for suite in self.all)

    @cached_property
    def values_by_value(self) -> dict[str, list[set[str]]]:
        """For each literal in an assertion, all the literals of each assertion that has it."""
        index = defaultdict(list)
        for found in (found for suite in self.all for found in suite.shown_assertions(old=False)):
            for value in found.values:
                index[value].append(found.values)
        return index

    def _extracted_rows(self, suite: Suite) -> Iterator[int]:
        source = suite.file.after
        for row in source.changed:
            if case := suite.case_at(row):
                is_extracted = case in self.fresh or row < case.row
            else:
                is_extracted = not source.indent(row) or not source.changed_rows.isdisjoint(source.ancestors(row))
            if is_extracted:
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
    return file.language == "rust" and any("assert" in line.text or "#[" in line.text for line in file.diff.lines)


def _find_cases(file: PatchFile, source: Source) -> Iterator[Case]:
    header, mark = _CASE[file.language], _MARK.get(file.language)
    for row in source.find(header, source.rows):
        if mark and not source.find(mark, [row, *source.decorators(row)]):
            # A hunk may begin between a test's mark and its name.
            is_cut = not source.is_whole and next(source.preceding(row), None) is None
            if not (is_cut and "()" in source.code[row] and file.in_test(row, old=source is file.before)):
                continue
        found = header.search(source.code[row])
        name = found[found.lastindex] if found and found.lastindex else _title(source, row)
        yield Case(file, source, row, name)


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
    def score(other: Case) -> float:
        in_place = other.file is case.file and case.row in case.source.changed_rows
        in_place = in_place and case.source.text[case.row].strip() in other.file.replaced(other.row)
        return likeness(case.tokens, other.tokens) + in_place * (0.3 if case.tokens else 1)

    best = max(candidates, key=score, default=None)
    return best if best and score(best) >= _ALIKE else None
