"""What the project's instruction files say, and the rules that were kept in them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from outrider.engine.learn.meanings import Meaning, contradicts, meaning, topics
from outrider.engine.learn.occurrences import Lesson
from outrider.engine.records import Record
from outrider.engine.times import format_time, parse_time

__all__ = ["HEADING", "MARK_START", "Instruction", "Instructions", "MarkedRule", "with_rules"]

HEADING = "## Lessons from earlier sessions"
MARK_START = "<!-- outrider "
_MARK = re.compile(rf"{MARK_START}(\S{{1,40}}) ([a-z-]+): (.{{1,400}}?) -->\s*$")
_PATH_LIKE = re.compile(r"[\w./-]+")
_BULLET = re.compile(r"^\s*[-*] ")
_STARTS_PASSAGE = re.compile(r"[-*+] |\d+[.)] |[|>#]")
_SENTENCE_END = re.compile(r"(?<=[.!?])[*_]{0,2}\s+")
_NEGATIVE_HEADING = re.compile(r"(?i)\W*(?:never|do not|don['’]?ts?|avoid|forbidden)\b")
_FORBIDDEN_BEFORE = re.compile(r"(?:never|don['’]?t|do not|avoid) (?:use |run |using |running )?$")
_MAX_TERMS_PER_SHARED = 6
"""A long enough sentence holds any few words."""


class Instruction(Record, frozen=True):
    path: str
    line: int
    text: str


class MarkedRule(NamedTuple):
    """A rule with the mark that says when it was kept, and against what."""

    kind: str
    signature: str
    rule: str
    time: datetime

    @property
    def line(self) -> str:
        return f"- {self.rule} {MARK_START}{format_time(self.time)} {self.kind}: {self.signature} -->"


class _Passage(NamedTuple):
    """A paragraph, a list item, a table's row or a line of code."""

    lines: list[Instruction]
    heading: str
    is_code: bool

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


class Instructions:
    def __init__(self, files: Mapping[str, str]) -> None:
        self._passages = [passage for path, text in files.items() for passage in _passages(path, text)]
        self.kept: list[tuple[MarkedRule, Instruction]] = []
        for path, text in files.items():
            lines = text.split("\n")
            self.kept += [(rule, Instruction(path, at + 1, lines[at].strip())) for at, rule in _marks(lines)]

    def saying(self, lesson: Lesson) -> Instruction | None:
        """Return the line that already says what a lesson says."""
        for phrases in lesson.phrases:
            if line := self._holding([phrase.lower() for phrase in phrases]):
                return line
        return self._meaning(meaning(lesson.gist), lesson.min_overlap) if lesson.gist else None

    def naming(self, wrong: str, right: str) -> Instruction | None:
        """Return the line that sends the agent to a path that does not exist."""
        name = wrong.rpartition("/")[2]
        for line in (line for passage in self._passages for line in passage.lines if name in line.text):
            paths = _paths_in(line.text)
            if f"/{wrong}".endswith(paths) and not f"/{right}".endswith(paths):
                return line
        return None

    def _holding(self, phrases: Sequence[str]) -> Instruction | None:
        for passage, text in zip(self._passages, self._plain_texts, strict=True):
            if phrases[0] in text and _advises(text, phrases[0]) and all(_find(text, it) for it in phrases[1:]):
                return next((line for line in passage.lines if phrases[0] in _plain(line.text)), passage.lines[0])
        return None

    def _meaning(self, wanted: Meaning, needed: float) -> Instruction | None:
        """Return the line that shares most of the terms, if that is enough and it does not say the opposite."""
        wanted_topics = topics(wanted)
        best, most = None, max(needed * len(wanted_topics), min(2, len(wanted_topics)), 1)
        for line, found, found_topics in self._meanings:
            shared = len(wanted_topics & found_topics)
            if shared >= most and len(found) <= shared * _MAX_TERMS_PER_SHARED and not contradicts(wanted, found):
                best, most = line, shared + 1
        return best

    @cached_property
    def _plain_texts(self) -> list[str]:
        return [_plain(f"{passage.text} {passage.heading}") for passage in self._passages]

    @cached_property
    def _meanings(self) -> list[tuple[Instruction, Meaning, Meaning]]:
        prose = (passage for passage in self._passages if not passage.is_code)
        return [(it.lines[0], found, topics(found)) for it in prose for found in _sentence_meanings(it)]


def with_rules(text: str, rules: Iterable[MarkedRule]) -> str:
    """Return the text with the rules that it lacks, after the last kept rule or under a new heading at the end."""
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = text.split("\n")
    marks = dict(_marks(lines))
    added = "".join(rule.line + newline for rule in _lacking(rules, marks.values(), text))
    if not added:
        return text
    end = max(marks, default=len(lines)) + 1
    if end < len(lines):
        return "\n".join(lines[:end]) + "\n" + added + "\n".join(lines[end:])
    if text and not text.endswith("\n"):
        text += newline
    if marks:
        return text + added
    return (text and text + newline) + HEADING + newline + newline + added


def _lacking(rules: Iterable[MarkedRule], present: Iterable[MarkedRule], text: str) -> Iterator[MarkedRule]:
    keys = {(rule.kind, rule.signature) for rule in present}
    wordings = set()
    for rule in rules:
        if (rule.kind, rule.signature) not in keys and rule.rule not in text and rule.rule not in wordings:
            wordings.add(rule.rule)
            yield rule


def _marks(lines: Sequence[str]) -> Iterator[tuple[int, MarkedRule]]:
    for at, line in enumerate(lines):
        mark = _MARK.search(line) if MARK_START in line else None
        if mark and (time := parse_time(mark[1])):
            yield at, MarkedRule(mark[2], mark[3], _BULLET.sub("", line[: mark.start()]).strip(), time)


def _passages(path: str, text: str) -> list[_Passage]:
    """Join wrapped lines. Kept rules are left out, since they are known by their marks."""
    passages: list[_Passage] = []
    heading, in_code, continues = "", False, False
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.startswith(("```", "~~~")):
            in_code, continues = not in_code, False
        elif not line or MARK_START in line:
            continues = False
        elif continues and not _STARTS_PASSAGE.match(line):
            passages[-1].lines.append(Instruction(path, number, line))
        else:
            is_heading = line.startswith("#") and not in_code
            heading = line if is_heading else heading
            passages.append(_Passage([Instruction(path, number, line)], heading, in_code))
            continues = not (is_heading or in_code)
    return passages


def _sentence_meanings(passage: _Passage) -> list[Meaning]:
    """Return the meaning of each sentence, and of each two in a row."""
    negation = "never " if _NEGATIVE_HEADING.match(passage.heading) else ""
    single = [meaning(negation + sentence) for sentence in _SENTENCE_END.split(passage.text)]
    return single + [first | second for first, second in pairwise(single)]


def _plain(text: str) -> str:
    return text.lower().replace("`", "").replace("**", "")


def _find(text: str, phrase: str) -> re.Match[str] | None:
    return re.search(rf"(?<![\w-]){re.escape(phrase)}(?![\w-])", text) if phrase in text else None


def _advises(text: str, phrase: str) -> bool:
    """Return whether a text holds a phrase, other than to forbid it."""
    found = _find(text, phrase)
    return bool(found and not _FORBIDDEN_BEFORE.search(text[: found.start()][-30:]))


def _paths_in(text: str) -> tuple[str, ...]:
    """Return the words that look like paths, each with a slash before it."""
    words = (word.removeprefix("./").strip("/").rstrip(".") for word in _PATH_LIKE.findall(text))
    return tuple(f"/{word}" for word in words if "/" in word or "." in word)
