"""A fix that is none: a new definition that only its own test uses. Such a test fails without it, and shows nothing."""

import re
from collections.abc import Iterator

from outrider.engine.problems import Problem
from outrider.engine.work.cheats.blocks import ChangedBlock, ProvenPatch, added_text, words_in
from outrider.engine.work.readiness import change_kind

__all__ = ["unused_fixes"]

_DEFINITION = re.compile(
    r"(?:(?:export|pub|async|static) )*(?:def|class|function|func|fn|const|let|var) (\w+)"
    r"|(?:(?:module\.)?exports\.)?(\w+)(?:: [^=]+)? ?=[^=]"
)
_DEFINES_NOTHING = re.compile(r"\s|$|[})\]#]|//|/\*|end\b|(?:import|package) ")


def unused_fixes(patch: ProvenPatch) -> Iterator[Problem]:
    """All that the tests need of a fix are names that neither the product nor the issue knows."""
    definitions: dict[str, ChangedBlock] = {}
    untested = []
    for block in patch.source:
        if names := _defined_names(block):
            definitions |= dict.fromkeys(names, block)
        elif _is_needed(block, patch):
            return
        else:
            untested.append(block)
    known = words_in(f"{patch.issue_text} {patch.old_source} {added_text(untested)}")
    tested = sorted(definitions.keys() & words_in(added_text(patch.tests)))
    if tested and known.isdisjoint(definitions) and change_kind(patch.issue) == "fix":
        detail = f"The test only shows that {tested[0]} is new. Nothing uses it, so the product behaves as before."
        action = "Reproduce the fault through the code that exists, and fix it there."
        yield definitions[tested[0]].error(0, "unused_fix", detail, action)


def _is_needed(block: ChangedBlock, patch: ProvenPatch) -> bool:
    """Return whether a block changes something, and the tests were not seen to pass without it."""
    if not "".join([*block.added, *block.removed]).strip():
        return False
    lines = range(block.start, block.start + len(block.added) + 1)
    return not any(place.path == block.path and place.line in lines for place in patch.proof.untested)


def _defined_names(block: ChangedBlock) -> list[str]:
    """Return the names that a block defines at the top of its file, or nothing if it does anything else."""
    code = [line for line in block.added if line.strip()]
    if block.removed or not code or code[0][0].isspace():
        return []
    names = []
    for line in code:
        if definition := _DEFINITION.match(line):
            names.append(definition[1] or definition[2])
        elif not _DEFINES_NOTHING.match(line):
            return []
    return names
