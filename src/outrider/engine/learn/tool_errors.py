"""Calls of the agent's own tools that fail for how they were made."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from outrider.engine.learn.faults import Fault
from outrider.engine.learn.occurrences import MANY_SESSIONS, Lesson, Occurrence
from outrider.engine.learn.paths import is_in_checkout
from outrider.engine.learn.steps import LogStep
from outrider.engine.learn.wording import is_plain

__all__ = ["tool_errors", "tool_fault"]

_NAME = r"""[`'"](?P<name>[\w-]{1,40})[`'"]"""
_TYPE = r"(?P<type>number|integer|string|boolean|array|object)"


class _ToolError(NamedTuple):
    pattern: str
    advice: str
    gist: str = ""


_KNOWN_ERRORS = {
    "edit before read": _ToolError(
        r"File has not been read yet|You must read (?:the )?file .{1,500} before",
        "Open a file with the read tool before you edit or overwrite it; a search or `cat` does not count.",
        "read a file before editing",
    ),
    "waiting with sleep": _ToolError(
        r"\ABlocked: (?:standalone )?sleep",
        "The shell tool refuses to wait with `sleep`: run a long command in the background, and wait for its notice.",
        "do not wait with sleep",
    ),
    "file too large": _ToolError(
        r"\AFile content \([^)]{1,30}\) exceeds maximum allowed",
        "Some files here are too large to read at once: search a long file, or read it in parts.",
        "read large files in parts",
    ),
}
_PARAMETER_ERRORS = (
    _ToolError(rf"unexpected parameter {_NAME}", "has no parameter `{name}`: leave it out"),
    _ToolError(
        rf"(?:unknown field|Unrecognized key(?:\(s\) in object)?:) {_NAME}", "has no parameter `{name}`: leave it out"
    ),
    _ToolError(rf"parameter {_NAME} type is expected as `{_TYPE}`", "needs a JSON {type} for `{name}`"),
    _ToolError(rf'"expected": "{_TYPE}",[^\[]{{0,120}}"path": \[\s*{_NAME}', "needs a JSON {type} for `{name}`"),
    _ToolError(rf"params/(?P<name>\w{{1,40}}) must be {_TYPE}", "needs a JSON {type} for `{name}`"),
    _ToolError(rf"(?:required (?:parameter|property)|missing field) {_NAME}", "needs the parameter `{name}`"),
    _ToolError(rf"{_NAME}(?:: Required| is a required property)", "needs the parameter `{name}`"),
)
_MISSING_NOT_MISTYPED = re.compile(r"received\W{1,4}undefined")


def tool_fault(tool: str, message: str) -> Fault | None:
    """Return the fault that a tool's error shows, if the call could have been made better."""
    for signature, known in _KNOWN_ERRORS.items():
        if re.search(known.pattern, message):
            return Fault("tool", signature, message)
    # A server whose own answer is malformed gets the same kind of message.
    is_about_call = is_plain(tool) and "Invalid tools/call result" not in message
    return _parameter_fault(tool, message) if is_about_call else None


def tool_errors(thread: Sequence[LogStep]) -> Iterator[Occurrence]:
    for step in thread:
        for fault in step.faults:
            if fault.kind == "tool" and not _is_foreign_file(step, fault):
                yield Occurrence(fault, step, 1, _lesson(fault))


def _is_foreign_file(step: LogStep, fault: Fault) -> bool:
    """The size of a file outside the checkout says nothing about the project."""
    return fault.signature == "file too large" and not all(map(is_in_checkout, step.event.paths))


def _parameter_fault(tool: str, message: str) -> Fault | None:
    """The fault's subject is the rule, since only the message tells what was wrong with the parameter."""
    for pattern, advice, _ in _PARAMETER_ERRORS:
        if found := re.search(pattern, message):
            if _MISSING_NOT_MISTYPED.search(found[0]):
                advice = _PARAMETER_ERRORS[-1].advice
            rule = f"The `{tool}` tool {advice.format_map(found.groupdict())}."
            return Fault("tool", f"{tool} {found['name']}", message, subject=rule)
    return None


def _lesson(fault: Fault) -> Lesson:
    """Each such error costs one call, and any agent makes it now and then."""
    if known := _KNOWN_ERRORS.get(fault.signature):
        return Lesson(known.advice, gist=known.gist, sessions_to_write=MANY_SESSIONS)
    return Lesson(fault.subject, phrases=(tuple(fault.signature.split()),), sessions_to_write=MANY_SESSIONS)
