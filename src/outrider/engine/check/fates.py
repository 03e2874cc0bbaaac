"""What a patch does to the tests that were there before it, for those that no longer check what they did."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from outrider.engine.check.model import Patch
from outrider.engine.check.reading.source import Source
from outrider.engine.check.rules.skipped_tests import SKIP, early_exits
from outrider.engine.check.suites import Case, Suite

__all__ = ["Fate", "old_test_fates"]

_Kind = Literal["deleted", "retired", "renamed", "emptied", "skipped"]


class Fate(NamedTuple):
    path: str
    """Where the test stood before the patch."""
    name: str
    """The name of its function, or its title."""
    fate: _Kind
    """`retired` is deleted together with what it tested. `renamed` includes a move to another file."""


def old_test_fates(patch: Patch) -> list[Fate]:
    """Return the fate of each old test in the patch's files, unless it is untouched or merely updated."""
    stopped: dict[Case, _Kind] = {}
    for suite in patch.suites.all:
        stopped |= dict.fromkeys(early_exits(patch, suite), "emptied")
        stopped |= dict.fromkeys(_newly_skipped(patch, suite), "skipped")
    fates = []
    for suite in patch.suites.all:
        for old, new in _versions(patch, suite):
            if kind := _fate(patch, old, new, stopped):
                fates.append(Fate(suite.file.diff.old_path, old.name, kind))
    return fates


def _versions(patch: Patch, suite: Suite) -> Iterator[tuple[Case, Case | None]]:
    """Yield each old test with what it became."""
    gone, added = set(suite.gone), set(suite.added)
    namesakes: dict[str, list[Case]] = {}
    for case in suite.new:
        if case not in added:
            namesakes.setdefault(case.name, []).append(case)
    for case in suite.old:
        yield case, patch.suites.successors.get(case) if case in gone else namesakes[case.name].pop(0)


def _fate(patch: Patch, old: Case, new: Case | None, stopped: dict[Case, _Kind]) -> _Kind | None:
    if new is None:
        return "retired" if patch.removals.explain(old.file, old.text) else "deleted"
    if new in stopped:
        return stopped[new]
    if old.can_fail and not new.can_fail:
        return "emptied"
    is_in_place = new.name == old.name and new.file.path == old.file.diff.old_path
    return None if is_in_place else "renamed"


def _newly_skipped(patch: Patch, suite: Suite) -> Iterator[Case]:
    source = suite.file.after
    skips = set(patch.introduced(suite.file, SKIP[suite.file.language]))
    if not skips:
        return
    # A skip in a set-up method, or at the top of the file, covers the tests beside it.
    skips_all = any(suite.case_at(row) is None and not _marks_a_block(source, row) for row in skips)
    for case in suite.new:
        around = list(case.rows)
        for group in source.ancestors(case.row):
            around += (group, *source.decorators(group))
        if skips_all or not skips.isdisjoint(around):
            yield case


def _marks_a_block(source: Source, row: int) -> bool:
    return source.code[row].startswith(("@", "#[", "[")) or len(source.block(row)) > 1
