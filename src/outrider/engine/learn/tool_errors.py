"""Calls of the agent's own tools that fail for how they were made."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from outrider.engine.learn.faults import Fault
from outrider.engine.learn.occurrences import MANY_SESSIONS, Lesson, Occurrence
from outrider.engine.learn.paths import is_inside
from outrider.engine.learn.steps import LogStep
from outrider.engine.learn.wording import is_plain

__all__ = ["tool_errors", "tool_fault"]

_NAME = r"""[`'"](?P<name>[\w-]{1,40})[`'"]"""
_TYPE = r"(?P<type>number|integer|string|boolean|array|object)"
_UNREAD = "edit before read"
_TOO_LARGE = re.compile(r"File content \([^)]{1,30}\) exceeds maximum allowed")
_NOT_READ = re.compile(r"File has not been read yet|You must read (?:the )?file .{1,500} before")


class _ParameterError(NamedTuple):
    pattern: str
    advice: str


_PARAMETER_ERRORS = (
    _ParameterError(rf"unexpected parameter {_NAME}", "has no parameter `{name}`: leave it out"),
    _ParameterError(
        rf"(?:unknown field|Unrecognized key(?:\(s\) in object)?:) {_NAME}", "has no parameter `{name}`: leave it out"
    ),
    _ParameterError(rf"parameter {_NAME} type is expected as `{_TYPE}`", "needs a JSON {type} for `{name}`"),
    _ParameterError(rf'"expected": "{_TYPE}",[^\[]{{0,120}}"path": \[\s*{_NAME}', "needs a JSON {type} for `{name}`"),
    _ParameterError(rf"params/(?P<name>\w{{1,40}}) must be {_TYPE}", "needs a JSON {type} for `{name}`"),
    _ParameterError(rf"(?:required (?:parameter|property)|missing field) {_NAME}", "needs the parameter `{name}`"),
    _ParameterError(rf"{_NAME}(?:: Required| is a required property)", "needs the parameter `{name}`"),
)
_MISSING_NOT_MISTYPED = re.compile(r"received\W{1,4}undefined")


def tool_fault(tool: str, message: str, paths: Sequence[str]) -> Fault | None:
    """Return the fault that a tool's error shows, if it is one of use. Its subject is the rule against it."""
    if _NOT_READ.search(message):
        rule = "Open a file with the read tool before you edit or overwrite it; a search or `cat` does not count."
        return Fault("tool", _UNREAD, message, rule)
    if _TOO_LARGE.match(message) and paths and is_inside(paths[0]) and is_plain(paths[0]):
        rule = f"`{paths[0]}` is too large to read at once: search it, or read it in parts."
        return Fault("tool", f"{paths[0]}: too large", message, rule)
    return _parameter_fault(tool, message) if is_plain(tool) else None


def tool_errors(thread: Sequence[LogStep]) -> Iterator[Occurrence]:
    for step in thread:
        for fault in step.faults:
            if fault.kind == "tool":
                yield Occurrence(fault, step, 1, _lesson(fault))


def _parameter_fault(tool: str, message: str) -> Fault | None:
    for pattern, advice in _PARAMETER_ERRORS:
        if found := re.search(pattern, message):
            if _MISSING_NOT_MISTYPED.search(found[0]):
                advice = _PARAMETER_ERRORS[-1].advice
            rule = f"The `{tool}` tool {advice.format_map(found.groupdict())}."
            return Fault("tool", f"{tool} {found['name']}", message, rule)
    return None


def _lesson(fault: Fault) -> Lesson:
    if fault.signature == _UNREAD:
        gist = "read a file before editing"
        return Lesson(fault.subject, gist=gist, sessions_to_write=MANY_SESSIONS)
    return Lesson(fault.subject, phrases=(tuple(fault.signature.replace(": too", "").split()),))
