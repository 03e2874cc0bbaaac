"""Hooks that the agent runs into again and again. The rule tells it to comply, never to get past them."""

import re
from collections.abc import Iterator, Sequence

from outrider.engine.learn.faults import Fault
from outrider.engine.learn.obstacles import main_commands
from outrider.engine.learn.occurrences import MANY_SESSIONS, Bundle, Lesson, Occurrence
from outrider.engine.learn.sent_back import in_feedback
from outrider.engine.learn.steps import LogStep
from outrider.engine.learn.wording import bypasses_guard, command_name, is_plain, safe_sentence, speaks_of_credentials
from outrider.engine.toolchain.commands import commands_of

__all__ = ["hook_refusals"]

_COST = 2
_SILENT_HOOKS = Bundle(
    "hooks without a reason",
    "Hooks keep refusing {} without a usable reason: have them say what they require, or write that down.",
)
_MAX_REASON = 240
_MIN_REASON_WORDS = 3
_FIRST_SENTENCE = re.compile(r".*?\w.*?(?:[.!](?= |$)|$)")
_PARTICULARS = re.compile(r"\S*[/\d]\S*")
"""Paths and numbers, in which two refusals by the same hook differ."""
_UNSAFE = re.compile(r"://|[{}$|]")


def hook_refusals(thread: Sequence[LogStep]) -> Iterator[Occurrence]:
    for step in thread:
        if not step.event.by_hook:
            continue
        if step.event.kind == "stop" and (problems := in_feedback(step)):
            yield from problems
            continue
        action, reason = _action(step), _reason(step.event.output)
        if reason:
            yield _with_reason(step, action, reason)
        elif action:
            yield _without_reason(step, action)


def _without_reason(step: LogStep, action: str) -> Occurrence:
    name = action.replace("`", "")
    rule = f"A hook keeps refusing {action} without a usable reason: have it say what it requires, or write that down."
    lesson = Lesson(rule, "hook", sessions_to_report=MANY_SESSIONS, sessions_to_write=None, bundle=_SILENT_HOOKS)
    return Occurrence(Fault("hook", name, step.event.output), step, _COST, lesson)


def _with_reason(step: LogStep, action: str, reason: str) -> Occurrence:
    """The reason names the hook, since one hook may refuse many commands."""
    first_sentence = _FIRST_SENTENCE.match(reason)
    signature = _PARTICULARS.sub("…", first_sentence[0] if first_sentence else reason).rstrip(".! ")
    if step.event.kind == "stop":
        rule = f"Before you finish, do what the stop hook asks: “{reason}”"
    else:
        rule = f"A hook refuses {action or 'some calls'}, and says: “{reason}”"
    # A reason that names a file or a count is about one case.
    is_general = not _PARTICULARS.search(reason)
    lesson = Lesson(rule, gist=reason, sessions_to_write=1 if is_general else MANY_SESSIONS)
    return Occurrence(Fault("hook", signature, step.event.output), step, _COST, lesson)


def _action(step: LogStep) -> str:
    """Name what was refused, or return nothing if that cannot be done safely."""
    event = step.event
    if event.kind == "shell":
        commands = main_commands(event.text) or commands_of(event.text)
        return f"`{command_name(commands[-1].argv)}`" if commands else ""
    if event.kind == "edit":
        return "some edits"
    return f"`{event.tool}`" if is_plain(event.tool) else ""


def _reason(output: str) -> str:
    """Return the start of a hook's reason, if it is fit to stand in a rule."""
    line = output.strip().partition("\n")[0]
    if len(line) > _MAX_REASON:
        line = line[: line.rfind(". ", 0, _MAX_REASON) + 1]
    is_fit = not (_UNSAFE.search(line) or speaks_of_credentials(line) or bypasses_guard(line))
    return safe_sentence(line) if is_fit and len(line.split()) >= _MIN_REASON_WORDS else ""
