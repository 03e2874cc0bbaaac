"""Paths that the agent expects and that do not exist, and the ones that it then finds."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from outrider.engine.learn.incidents import MIN_SESSIONS, Incident, Lesson
from outrider.engine.learn.output import Fault
from outrider.engine.learn.steps import Step, is_inside
from outrider.engine.learn.wording import is_plain

__all__ = ["wrong_paths"]

_WINDOW = 8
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


class _Miss(NamedTuple):
    fault: Fault
    step: Step
    cost: int
    right: str
    guesses: dict[str, int]
    """Other files that may be the right one, with the calls up to each."""


def wrong_paths(threads: Sequence[Sequence[Step]]) -> Iterator[Incident]:
    """A file with another name is taken for the right one only if two sessions went on to it."""
    misses = list(_misses(threads))
    sessions: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for miss in misses:
        for guess in miss.guesses:
            sessions[miss.fault.signature, guess].add(miss.step.session)
    for fault, step, cost, right, guesses in misses:
        agreed = (it for it in guesses.items() if len(sessions[fault.signature, it[0]]) >= MIN_SESSIONS)
        path, calls = (right, cost) if right else next(agreed, ("", cost))
        yield _incident(fault, step, calls + 1, path if is_inside(path) and is_plain(path) else "")


def _misses(threads: Sequence[Sequence[Step]]) -> Iterator[_Miss]:
    """A path that any session used later was only missing for a while, and is left out."""
    steps = [step for thread in threads for step in thread]
    uses = sorted((step.event.time, path) for step in steps if step.outcome == "ok" for path in step.event.paths)
    last_used = {path: time for time, path in uses}
    last_used = {
        it: time for path, time in sorted(last_used.items(), key=lambda use: use[1]) for it in (*_folders(path), path)
    }
    missing = {it.signature for step in steps for it in step.faults if it.kind == "wrong-path"}

    def is_gone(path: str, step: Step) -> bool:
        return (
            path in missing
            and not _OPTIONAL.search(path)
            and (path not in last_used or last_used[path] < step.event.time)
        )

    for calls in ([step for step in thread if step.is_call] for thread in threads):
        for at, step in enumerate(calls):
            for fault in step.faults:
                wrong = fault.signature
                if fault.kind != "wrong-path" or not (is_gone(wrong, step) and is_inside(wrong) and is_plain(wrong)):
                    continue
                following = list(enumerate(calls[at + 1 : at + 1 + _WINDOW], 1))
                swapped = [(cost, path) for cost, later in following if (path := _in_place_of(wrong, step, later))]
                used = [(cost, path) for cost, later in following for path in _paths(later)] + swapped
                used = sorted((use for use in used if use[1] not in missing), key=lambda use: use[0])
                near = ((cost, path) for cost, path in used if path == fault.subject or _is_near(wrong, path))
                cost, right = next(near, (1, fault.subject if fault.subject in last_used else ""))
                folder = next((folder for folder in _folders(wrong) if is_gone(folder, step)), None)
                if folder:  # the files of one imagined folder are one mistake
                    rest = wrong.removeprefix(folder)
                    fault, right = fault._replace(signature=folder), right.removesuffix(rest) * right.endswith(rest)
                guesses = {} if folder else _guesses(wrong, used, calls[at + 1 : at + 2])
                if not (folder or step.event.text.startswith(_READERS)):
                    guesses |= {path: cost for cost, path in swapped[:1]}
                yield _Miss(fault, step, cost, right, guesses)


def _in_place_of(wrong: str, step: Step, later: Step) -> str:
    """The path with which the same line then worked."""
    before, found, after = step.event.text.partition(wrong)
    line = later.event.text
    is_same = found and later.outcome == "ok" and not later.faults and line.startswith(before) and line.endswith(after)
    return path if is_same and is_plain(path := line[len(before) : len(line) - len(after)]) else ""


def _guesses(wrong: str, used: Sequence[tuple[int, str]], following: Sequence[Step]) -> dict[str, int]:
    """A name that starts alike, or the first file of the same type after a search."""
    start, ending = posixpath.basename(wrong).lstrip(".")[:_SHARED_START], posixpath.splitext(wrong)[1]
    searched = any(_SEARCH.match(f"{step.event.tool} {step.event.text}") for step in following)
    found = [(path, cost) for cost, path in used if ending and path.endswith(ending) and cost > 1][:searched]
    return dict([(path, cost) for cost, path in used if posixpath.basename(path).lstrip(".").startswith(start)] + found)


def _incident(fault: Fault, step: Step, cost: int, right: str) -> Incident:
    if not right:
        return Incident(fault, step, cost, Lesson(f"There is no `{fault.signature}`."), needs_cure=True)
    lesson = Lesson(f"There is no `{fault.signature}`; use `{right}`.", terms=(right,))
    return Incident(fault, step, cost, lesson, f"used {right}")


def _folders(path: str) -> Iterator[str]:
    """The folders above a path, outermost first."""
    return accumulate(path.split("/")[:-1][:_MAX_DEPTH], posixpath.join)


def _paths(step: Step) -> Sequence[str]:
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
