"""Paths that the agent expects and that do not exist, and the ones that it then finds."""

import posixpath
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from outrider.engine.learn.faults import Fault
from outrider.engine.learn.occurrences import MANY_SESSIONS, MIN_SESSIONS, Lesson, Occurrence
from outrider.engine.learn.paths import is_in_checkout
from outrider.engine.learn.steps import LogStep
from outrider.engine.learn.wording import is_plain

__all__ = ["find_wrong_paths"]

_WINDOW = 8
_SHALLOW = 2
_MAX_DEPTH = 30
_NEAR_NAME = 0.85
_SHARED_START = 5
_OPTIONAL = re.compile(r"\*|\.local\b|\.env$")
"""A pattern, or a file that only some checkouts have."""
_READERS = ("cat ", "sed ", "head ", "tail ", "nl ", "ls ")
"""These go on to other files whatever they find."""
_PACKAGE = re.compile(r"/(?:index|__init__|mod)$")
_SEARCH = re.compile(r"(?i)(?:\w+ (?:git )?)?(?:glob|grep|rg|find|fd|ls|list|tree|search)")
_PATH_LIKE = re.compile(r"(?<![\w./*-])(?:\./)?([\w-]*+[./][\w./-]*+)")
_TYPESCRIPT = Lesson(
    "An import that ends in `.js` names a `.ts` file here: open that one.", phrases=((".js", ".ts", "imports"),)
)


class _WrongPath(NamedTuple):
    fault: Fault
    step: LogStep
    cost: int
    right: str
    guesses: dict[str, int]
    """Other files that may be the right one, with the calls up to each."""


class _PathUse(NamedTuple):
    calls: int
    """How many calls after the miss it came."""
    path: str


def find_wrong_paths(threads: Sequence[Sequence[LogStep]]) -> Iterator[Occurrence]:
    """A file with another name is taken for the right one only if two sessions went on to it."""
    misses = list(_misses(threads))
    sessions: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for miss in misses:
        for guess in miss.guesses:
            sessions[miss.fault.signature, guess].add(miss.step.session)
    for miss in misses:
        if _is_imported_name(miss):
            yield Occurrence(
                miss.fault._replace(signature="*.js"), miss.step, miss.cost + 1, _TYPESCRIPT, f"used {miss.right}"
            )
            continue
        agreed = [path for path in miss.guesses if len(sessions[miss.fault.signature, path]) >= MIN_SESSIONS]
        if agreed and not miss.right:
            yield _occurrence(miss._replace(right=agreed[0], cost=miss.guesses[agreed[0]]))
        else:
            yield _occurrence(miss)


def _is_imported_name(miss: _WrongPath) -> bool:
    stem, ending = posixpath.splitext(miss.fault.signature)
    return ending == ".js" and miss.right in (f"{stem}.ts", f"{stem}.tsx") and "/" in stem


class _PathIndex:
    """What all sessions show of which paths exist."""

    def __init__(self, steps: Sequence[LogStep]) -> None:
        self.missing = {fault.signature for step in steps for fault in step.faults if fault.kind == "wrong-path"}
        self.last_used: dict[str, str] = {}
        """The time at which each path was last used."""
        for step in steps:
            for path in step.event.paths if step.outcome == "ok" else ():
                self.last_used[path] = max(step.event.time, self.last_used.get(path, ""))
        self.paths = sorted(self.last_used)

    def is_gone(self, path: str, step: LogStep) -> bool:
        """A path that any session used later, or that holds one, was only missing for a while."""
        if path not in self.missing or _OPTIONAL.search(path):
            return False
        inside = self.paths[bisect_left(self.paths, f"{path}/") : bisect_left(self.paths, f"{path}0")]  # 0 follows /.
        times = [self.last_used[used] for used in (path, *inside) if used in self.last_used]
        return not times or max(times) < step.event.time


def _misses(threads: Sequence[Sequence[LogStep]]) -> Iterator[_WrongPath]:
    index = _PathIndex([step for thread in threads for step in thread])
    for thread in threads:
        calls = [step for step in thread if step.is_call]
        for at, step in enumerate(calls):
            for fault in step.faults:
                if _is_wrong_path(fault) and index.is_gone(fault.signature, step):
                    yield _follow(fault, step, calls[at + 1 : at + 1 + _WINDOW], index)


def _is_wrong_path(fault: Fault) -> bool:
    return fault.kind == "wrong-path" and is_in_checkout(fault.signature) and is_plain(fault.signature)


def _follow(fault: Fault, step: LogStep, following: Sequence[LogStep], index: _PathIndex) -> _WrongPath:
    """Look for the right path among those that the next calls use."""
    wrong = fault.signature
    used, swapped = _uses(wrong, step, following, index)
    cost, right = _nearest(fault, used, index)
    if folder := next((folder for folder in _folders(wrong) if index.is_gone(folder, step)), None):
        # The files of one imagined folder are one mistake.
        rest = wrong.removeprefix(folder)
        right_folder = right.removesuffix(rest) if right.endswith(rest) else ""
        return _WrongPath(fault._replace(signature=folder), step, cost, right_folder, {})
    guesses = _guesses(wrong, used, following[:1])
    if swapped and not step.event.text.startswith(_READERS):
        guesses[swapped[0].path] = swapped[0].calls
    return _WrongPath(fault, step, cost, right, guesses)


def _uses(
    wrong: str, step: LogStep, following: Sequence[LogStep], index: _PathIndex
) -> tuple[list[_PathUse], list[_PathUse]]:
    """Return all the paths that later calls use, and those that took the wrong one's place in the same line."""
    used, swapped = [], []
    for calls, later in enumerate(following, 1):
        used += [_PathUse(calls, path) for path in _paths(later)]
        if path := _in_place_of(wrong, step, later):
            used.append(_PathUse(calls, path))
            swapped.append(_PathUse(calls, path))
    return [use for use in used if not index.is_gone(use.path, step)], swapped


def _nearest(fault: Fault, used: Sequence[_PathUse], index: _PathIndex) -> _PathUse:
    """The fault's subject is the path that the tool suggested, if it did."""
    for use in used:
        if use.path == fault.subject or _is_near(fault.signature, use.path):
            return use
    return _PathUse(1, fault.subject if fault.subject in index.last_used else "")


def _in_place_of(wrong: str, step: LogStep, later: LogStep) -> str:
    """Return the path with which the same line then worked."""
    before, found, after = step.event.text.partition(wrong)
    line = later.event.text
    if not found or later.outcome != "ok" or later.faults or not (line.startswith(before) and line.endswith(after)):
        return ""
    path = line[len(before) : len(line) - len(after)]
    return path if is_plain(path) else ""


def _guesses(wrong: str, used: Sequence[_PathUse], next_call: Sequence[LogStep]) -> dict[str, int]:
    """Return the names that start alike and, after a search, the first file of the same type."""
    start = posixpath.basename(wrong).lstrip(".")[:_SHARED_START]
    guesses = {path: calls for calls, path in used if posixpath.basename(path).lstrip(".").startswith(start)}
    ending = posixpath.splitext(wrong)[1]
    if ending and any(_SEARCH.match(f"{step.event.tool} {step.event.text}") for step in next_call):
        for calls, path in used:
            if calls > 1 and path.endswith(ending):
                return guesses | {path: calls}
    return guesses


def _occurrence(miss: _WrongPath) -> Occurrence:
    fault, step, cost, right, _ = miss
    if not (is_in_checkout(right) and is_plain(right)):
        return Occurrence(fault, step, cost + 1, Lesson(f"There is no `{fault.signature}`."), cures_needed=1)
    # A name that is guessed deep in the tree matters to few tasks.
    needed = MANY_SESSIONS if fault.signature.count("/") > _SHALLOW else 1
    lesson = Lesson(f"There is no `{fault.signature}`; use `{right}`.", phrases=((right,),), sessions_to_write=needed)
    return Occurrence(fault, step, cost + 1, lesson, f"used {right}")


def _folders(path: str) -> Iterator[str]:
    """The folders above a path, outermost first."""
    return accumulate(path.split("/")[:-1][:_MAX_DEPTH], posixpath.join)


def _paths(step: LogStep) -> Sequence[str]:
    if step.outcome != "ok" and not (step.runs and step.faults):
        return ()
    if step.event.kind == "shell":
        return [path.rstrip("/.") for path in _PATH_LIKE.findall(step.event.text.replace(f"{step.root}/", ""))[:50]]
    return step.event.paths


def _is_near(wrong: str, path: str) -> bool:
    """The same name in another folder, another ending or spelling in the same one, or a module for a package."""
    if _PACKAGE.sub("", posixpath.splitext(wrong)[0]) == _PACKAGE.sub("", posixpath.splitext(path)[0]):
        return True
    (folder, name), (other_folder, other_name) = posixpath.split(wrong), posixpath.split(path)
    if folder != other_folder or name == other_name:
        return name == other_name and folder != other_folder
    stem, other_stem = (posixpath.splitext(it)[0].lower().lstrip(".") for it in (name, other_name))
    return stem == other_stem or SequenceMatcher(None, stem, other_stem[:200]).ratio() >= _NEAR_NAME
