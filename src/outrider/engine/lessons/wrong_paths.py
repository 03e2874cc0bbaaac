"""Paths that the agent expects and that do not exist, and the ones that it then finds."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from outrider.engine.lessons.incidents import Incident, Lesson
from outrider.engine.lessons.output import Fault
from outrider.engine.lessons.steps import Step, is_inside
from outrider.engine.lessons.wording import is_plain

__all__ = ["wrong_paths"]

_WINDOW = 8
_MAX_DEPTH = 30
_NEAR_NAME = 0.85
_PATH_LIKE = re.compile(r"(?<![\w./*-])(?:\./)?([\w-]*+[./][\w./-]++)")


def wrong_paths(threads: Sequence[Sequence[Step]]) -> Iterator[Incident]:
    """A path that any session used later was only missing for a while, and is left out."""
    steps = [step for thread in threads for step in thread]
    uses = sorted((step.event.time, path) for step in steps if step.outcome == "ok" for path in step.event.paths)
    last_used = {path: time for time, path in uses}
    last_used = {
        it: time for path, time in sorted(last_used.items(), key=lambda use: use[1]) for it in (*_folders(path), path)
    }
    missing = {fault.signature for step in steps for fault in step.faults if fault.kind == "wrong-path"}

    def is_gone(path: str, step: Step) -> bool:
        return path in missing and (path not in last_used or last_used[path] < step.event.time)

    for calls in ([step for step in thread if step.is_call] for thread in threads):
        for at, step in enumerate(calls):
            for fault in (fault for fault in step.faults if fault.kind == "wrong-path"):
                wrong = fault.signature
                if not (is_gone(wrong, step) and is_inside(wrong) and is_plain(wrong)) or "*" in wrong:
                    continue
                following = enumerate(calls[at + 1 : at + 1 + _WINDOW], 1)
                used = ((cost, path) for cost, later in following for path in _paths(later))
                near = ((cost, path) for cost, path in used if path == fault.subject or _is_near(wrong, path))
                cost, right = next(near, (1, fault.subject if fault.subject in last_used else ""))
                folder = next((folder for folder in _folders(wrong) if is_gone(folder, step)), None)
                if folder:  # the files of one imagined folder are one mistake
                    rest = wrong.removeprefix(folder)
                    fault, right = fault._replace(signature=folder), right.removesuffix(rest) * right.endswith(rest)
                yield _incident(fault, step, cost + 1, right if is_inside(right) and is_plain(right) else "")


def _incident(fault: Fault, step: Step, cost: int, right: str) -> Incident:
    if not right:
        return Incident(fault, step, cost, Lesson(f"There is no `{fault.signature}`."), needs_cure=True)
    lesson = Lesson(f"There is no `{fault.signature}`; use `{right}`.", terms=(right,))
    return Incident(fault, step, cost, lesson, f"used {right}")


def _folders(path: str) -> Iterator[str]:
    """The folders above a path, outermost first."""
    return accumulate(path.split("/")[:-1][:_MAX_DEPTH], posixpath.join)


def _paths(step: Step) -> Sequence[str]:
    if step.outcome != "ok":
        return ()
    if step.event.kind == "shell":
        return _PATH_LIKE.findall(step.event.text.replace(f"{step.root}/", ""))[:50]
    return step.event.paths


def _is_near(wrong: str, path: str) -> bool:
    """The same name in another folder, or another ending or spelling in the same one."""
    (folder, name), (other_folder, other_name) = posixpath.split(wrong), posixpath.split(path)
    if folder != other_folder or name == other_name:
        return name == other_name and folder != other_folder
    stem, other_stem = (posixpath.splitext(it)[0].lower().lstrip(".") for it in (name, other_name))
    return stem == other_stem or SequenceMatcher(None, stem, other_stem[:200]).ratio() >= _NEAR_NAME
