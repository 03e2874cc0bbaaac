"""A fix that is none: a new definition that only its own test uses. Such a test fails without it, and shows nothing."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from outrider.engine.check.proof import Proof
from outrider.engine.edits import FileContent
from outrider.engine.issues import Issue
from outrider.engine.problems import Problem
from outrider.engine.proof.variants import Variants
from outrider.engine.work.readiness import change_kind

__all__ = ["find_unused_fix"]

_MOST_LINES = 20_000
_DEFINITION = re.compile(
    r"(?:(?:export|pub|async|static) )*(?:def|class|function|func|fn|const|let|var) (\w+)"
    r"|(?:(?:module\.)?exports\.)?(\w+)(?:: [^=]+)? ?=[^=]"
)
_DEFINES_NOTHING = re.compile(r"\s|$|[})\]#]|//|/\*|end\b|(?:import|package) ")


class _ChangedBlock(NamedTuple):
    path: str
    lines: range
    """In the patched file, from 1."""
    added: list[str]
    removes: bool


def find_unused_fix(variants: Variants, proof: Proof, issue: Issue) -> list[Problem]:
    """Return an error if all that the tests need of a fix are names that neither the product nor the issue knows."""
    if proof.status != "proven" or change_kind(issue) != "fix":
        return []
    definitions: dict[str, _ChangedBlock] = {}
    untested_lines: list[str] = []
    for block in _changed_blocks(variants):
        if names := _defined_names(block):
            definitions |= dict.fromkeys(names, block)
        elif _is_needed(block, proof):
            return []
        else:
            untested_lines += block.added

    old_sources = map(_text, map(variants.base.get, variants.source_paths))
    known_words = _words("\n".join([issue.title, issue.body, *old_sources, *untested_lines]))
    tested_words = _words("\n".join(map(_text, map(variants.patched.get, variants.test_paths))))
    tested = [name for name in definitions if name in tested_words]
    if not tested or not known_words.isdisjoint(definitions):
        return []
    block = definitions[tested[0]]
    detail = f"The test only shows that {tested[0]} is new. Nothing uses it, so the product behaves as before."
    action = "Reproduce the fault through the code that exists, and fix it there."
    return [Problem("unused_fix", "error", block.path, block.lines.start, detail, action)]


def _changed_blocks(variants: Variants) -> Iterator[_ChangedBlock]:
    for path in variants.source_paths:
        old, new = _text(variants.base.get(path)).splitlines(), _text(variants.patched[path]).splitlines()
        if len(old) + len(new) > _MOST_LINES:
            yield _ChangedBlock(path, range(0), new, removes=True)
            continue
        for tag, _, _, start, end in SequenceMatcher(None, old, new).get_opcodes():
            if tag != "equal":
                yield _ChangedBlock(path, range(start + 1, end + 2), new[start:end], removes=tag != "insert")


def _is_needed(block: _ChangedBlock, proof: Proof) -> bool:
    """Return whether a block changes something, and the tests were not seen to pass without it."""
    if not block.removes and not "".join(block.added).strip():
        return False
    return not any(place.path == block.path and place.line in block.lines for place in proof.untested)


def _defined_names(block: _ChangedBlock) -> list[str]:
    """Return the names that a block defines at the top of its file, or nothing if it does anything else."""
    code = [line for line in block.added if line.strip()]
    if block.removes or not code or code[0][0].isspace():
        return []
    names = []
    for line in code:
        if definition := _DEFINITION.match(line):
            names.append(definition[1] or definition[2])
        elif not _DEFINES_NOTHING.match(line):
            return []
    return names


def _text(file: FileContent | None) -> str:
    return file.data.decode(errors="replace") if file else ""


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
