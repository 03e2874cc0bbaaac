"""A proven patch as blocks of changed lines."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from outrider.engine.check.proof import Proof
from outrider.engine.edits import FileContent
from outrider.engine.issues import Issue
from outrider.engine.problems import Problem
from outrider.engine.proof.variants import Variants
from outrider.engine.toolchain.roles import describe_file

__all__ = ["LITERAL", "ChangedBlock", "ProvenPatch", "added_text", "literals_in", "read_blocks", "words_in"]

LITERAL = re.compile(r"""(?<![\w.])-?\d+(?:\.\d+)?\b|"[^"\n]*"|'[^'\n]*'""")

_MOST_LINES = 20_000
_LONGEST_LINE = 400


class ChangedBlock(NamedTuple):
    path: str
    start: int
    """The number of its first line in the patched file."""
    added: Sequence[str]
    removed: Sequence[str]
    above: Sequence[str]
    """The patched file's lines before it."""

    def error(self, offset: int, code: str, detail: str, action: str) -> Problem:
        return Problem(code, "error", self.path, self.start + offset, detail, action)


class ProvenPatch(NamedTuple):
    source: Sequence[ChangedBlock]
    tests: Sequence[ChangedBlock]
    old_source: str
    """The changed source files as they were."""
    proof: Proof
    issue: Issue

    @property
    def issue_text(self) -> str:
        return f"{self.issue.title}\n{self.issue.body}"


def read_blocks(variants: Variants, proof: Proof, issue: Issue) -> ProvenPatch:
    sources = variants.source_paths
    tests = [path for path in variants.test_paths if describe_file(path).is_test]
    old_source = "\n".join(line for path in sources for line in _lines(variants.base.get(path)))
    return ProvenPatch(list(_blocks(variants, sources)), list(_blocks(variants, tests)), old_source, proof, issue)


def added_text(blocks: Sequence[ChangedBlock]) -> str:
    return "\n".join(line for block in blocks for line in block.added)


def literals_in(text: str) -> set[str]:
    """Return the numbers and strings in some code, without their quotes."""
    return {literal.strip("\"'") for literal in LITERAL.findall(text)}


def words_in(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _blocks(variants: Variants, paths: Sequence[str]) -> Iterator[ChangedBlock]:
    for path in paths:
        old, new = _lines(variants.base.get(path)), _lines(variants.patched[path])
        if len(old) + len(new) > _MOST_LINES:
            known = set(old)
            yield ChangedBlock(path, 1, [line for line in new if line not in known], old, [])
            continue
        for tag, old_start, old_end, start, end in SequenceMatcher(None, old, new).get_opcodes():
            if tag != "equal":
                yield ChangedBlock(path, start + 1, new[start:end], old[old_start:old_end], new[:start])


def _lines(file: FileContent | None) -> list[str]:
    text = file.data.decode(errors="replace") if file else ""
    return [line[:_LONGEST_LINE] for line in text.splitlines()]
