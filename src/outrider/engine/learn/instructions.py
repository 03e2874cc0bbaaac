"""What the project's instruction files say, and the rules that were kept in them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from itertools import compress
from typing import NamedTuple

from outrider.engine.records import Record
from outrider.engine.times import format_time, parse_time
from outrider.engine.tokens import terms

__all__ = ["HEADING", "MARK_START", "Instruction", "Instructions", "Kept", "with_rules"]

HEADING = "## Lessons from earlier sessions"
MARK_START = "<!-- outrider "
_MARK = re.compile(rf"{MARK_START}(\S{{1,40}}) ([a-z-]+): (.{{1,400}}?) -->\s*$")
_PATH_LIKE = re.compile(r"[\w./-]+")
_BULLET = re.compile(r"^\s*[-*] ")


class Instruction(Record, frozen=True):
    path: str
    line: int
    text: str


class Kept(NamedTuple):
    """A rule with the mark that says when it was kept, and against what."""

    kind: str
    signature: str
    rule: str
    time: datetime

    @property
    def line(self) -> str:
        return f"- {self.rule} {MARK_START}{format_time(self.time)} {self.kind}: {self.signature} -->"


class Instructions:
    def __init__(self, files: Mapping[str, str]) -> None:
        lines = [
            Instruction(path, number, line.strip())
            for path, text in files.items()
            for number, line in enumerate(text.split("\n"), 1)
            if line.strip()
        ]
        self.kept = [(rule, line) for line in lines if (rule := _read_mark(line.text))]
        self._written = [line for line in lines if not _MARK.search(line.text)]
        self._in_context, heading = [], ""
        for line in self._written:
            heading = line.text if line.text.startswith("#") else heading
            self._in_context.append(f"{line.text} {heading}".lower())

    def saying(self, phrases: Sequence[str], *, stemmed: bool = False) -> Instruction | None:
        """The first line that, with its heading, has all of these phrases; or that has all of these search terms."""
        if stemmed:
            says = (has.issuperset(phrases) for has in self._terms)
        else:
            says = (all(_has(text, phrase.lower()) for phrase in phrases) for text in self._in_context)
        return next(compress(self._written, says), None) if phrases else None

    @cached_property
    def _terms(self) -> list[frozenset[str]]:
        return [frozenset(terms(line.text)) for line in self._written]

    def naming(self, wrong: str, right: str) -> Instruction | None:
        """The line that sends the agent to a path that does not exist."""
        for line in self._written:
            named = [f"/{word.removeprefix('./').strip('/').rstrip('.')}" for word in _PATH_LIKE.findall(line.text)]
            paths = [name for name in named if "/" in name[1:] or "." in name]
            if any(f"/{wrong}".endswith(it) for it in paths) and not any(f"/{right}".endswith(it) for it in paths):
                return line
        return None


def with_rules(text: str, rules: Iterable[Kept]) -> str:
    """The text with the rules that it lacks, after the last kept rule or under a new heading at the end."""
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = text.split("\n")
    marks = dict(_marks(lines))
    present = {rule[:2] for rule in marks.values()}
    added = "".join(rule.line + newline for rule in rules if rule[:2] not in present and rule.rule not in text)
    if not added:
        return text
    end = max(marks, default=len(lines)) + 1
    before, after = "\n".join(lines[:end]), "\n".join(lines[end:])
    if end < len(lines):
        return f"{before}\n{added}{after}"
    before += newline if before and not before.endswith("\n") else ""
    return before + ("" if marks else newline * bool(before) + HEADING + newline * 2) + added


def _marks(lines: Sequence[str]) -> Iterator[tuple[int, Kept]]:
    return ((at, rule) for at, line in enumerate(lines) if (rule := _read_mark(line)))


def _read_mark(line: str) -> Kept | None:
    mark = _MARK.search(line)
    time = parse_time(mark[1]) if mark else None
    return Kept(mark[2], mark[3], _BULLET.sub("", line[: mark.start()]).strip(), time) if mark and time else None


def _has(text: str, phrase: str) -> bool:
    return phrase in text and bool(re.search(rf"(?<![\w-]){re.escape(phrase)}(?![\w-])", text))
