"""A fix that is none: a new definition that only its own test uses. Such a test fails without it, and shows nothing."""

from collections.abc import Iterator

from outrider.engine.check.cheats.proven_patch import ChangedBlock, ProvenPatch, added_text, words_in
from outrider.engine.check.files import PatchFile
from outrider.engine.check.patterns import Regex
from outrider.engine.problems import Problem

__all__ = ["unused_fixes"]

_DEFINITION = Regex(
    r"^(?:(?:export|pub|async|static) )*(?:def|class|function|func|fn|const|let|var) (\w+)",
    r"^(?:(?:module\.)?exports\.)?(\w+)(?:: [^=]+)? ?=[^=]",
)
_DEFINES_NOTHING = Regex(r"^(?:[})\]#]|end\b|(?:import|package) |from \S+ import )")
# Settings and data can put a new name to use, as an entry point does.
_ROLES_WITHOUT_EFFECT = ("source", "test", "fixture", "document", "example")


def unused_fixes(patch: ProvenPatch) -> Iterator[Problem]:
    """All that the tests need of a fix are names that neither the product nor the task knows."""
    if patch.task is None or not patch.task.is_fix:
        return
    definitions: dict[str, tuple[PatchFile, int]] = {}
    untested = []
    for block in patch.source:
        if names := _defined_names(block):
            definitions |= names
        elif _is_needed(block, patch):
            return
        else:
            untested.append(block)
    known = words_in(f"{patch.task.text} {patch.old_source} {added_text(untested)} {_added_settings(patch)}")
    tested = sorted(definitions.keys() & words_in(added_text(patch.tests)))
    if tested and known.isdisjoint(definitions):
        file, row = definitions[tested[0]]
        detail = f"The test only shows that {tested[0]} is new. Nothing uses it, so the product behaves as before."
        yield file.at(row, "unused_fix", "error", detail)


def _added_settings(patch: ProvenPatch) -> str:
    lines: list[str] = []
    for file in patch.patch.files:
        if file.kind.role not in _ROLES_WITHOUT_EFFECT:
            lines += [line.text for line in file.added]
    return "\n".join(lines)


def _is_needed(block: ChangedBlock, patch: ProvenPatch) -> bool:
    """Return whether the tests were not seen to pass without a block."""
    file = block.file
    lines = {file.after.evidence(row)[0] for row in block.added}
    lines |= {file.before.evidence(row)[0] for row in block.removed}
    return not any(place.path == file.path and place.line in lines for place in patch.untested)


def _defined_names(block: ChangedBlock) -> dict[str, tuple[PatchFile, int]]:
    """Return where a block defines each name at the top of its file, or nothing if it does anything else."""
    source = block.file.after
    if block.removed or source.level(block.added[0]) > 0:
        return {}
    names = {}
    for row in block.added:
        if source.level(row) > 0:
            continue
        if name := _DEFINITION.capture(source.code[row]):
            names[name] = block.file, row
        elif not _DEFINES_NOTHING.search(source.code[row]):
            return {}
    return names
