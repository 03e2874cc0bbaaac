"""Commands that fail, and the variant or workaround that then works."""

import re
from collections.abc import Iterator, Sequence
from itertools import product, takewhile

from outrider.engine.learn.incidents import Incident, Lesson
from outrider.engine.learn.knowledge import Obstacle, knowledge
from outrider.engine.learn.obstacles import NO_MODULE, NO_PROGRAM, principals
from outrider.engine.learn.output import Fault
from outrider.engine.learn.steps import Step
from outrider.engine.learn.variants import (
    Remedy,
    alike,
    is_same,
    other_arguments,
    other_variables,
    preparation,
    variant,
)
from outrider.engine.learn.wording import HIDDEN, command_name, safe_command
from outrider.engine.toolchain.commands import commands_of, find_checks, launched
from outrider.engine.toolchain.shell import Command, program_name

__all__ = ["detours"]

_WINDOW = 10
_UNSOLVED_COST = 2
_MAX_CHANGED_WORDS = 3


def detours(thread: Sequence[Step]) -> Iterator[Incident]:
    calls = [step for step in thread if step.is_call]
    for at, step in enumerate(calls):
        if step.outcome != "failed":
            continue
        following = calls[at + 1 : at + 1 + _WINDOW]
        if step.is_obstructed:
            yield from (_explained(step, fault, following) for fault in step.faults)
        elif step.event.kind == "shell" and all(fault.kind == "test" for fault in step.faults):
            yield from _unexplained(step, list(takewhile(lambda later: not later.changed_files, following)))


def _explained(step: Step, fault: Fault, following: Sequence[Step]) -> Incident:
    suspects = [it for it in commands_of(step.event.text) if fault.subject and fault.subject in it.text.lower()]
    suspects = suspects or [check.command for check in find_checks(step.event.text)] or principals(step.event.text)
    known = next((obstacle for obstacle in knowledge().obstacles if obstacle.signature == fault.signature), None)
    words = {word for command in suspects[:5] for word in _names(command, fault.subject)}
    # A task that is missing in one folder may be there in another.
    is_task = fault.signature.endswith(f" {fault.subject}") and fault.subject[:1] != "-" and step.event.kind == "shell"
    tries = (
        (at, later, *pair)
        for at, later in enumerate(following)
        if later.event.kind == "shell" and _got_through(later) and any(word in later.event.text for word in words)
        for pair in product(suspects[:5], commands_of(later.event.text)[:10])
    )
    for at, later, failed, tried in tries:
        if fault.subject:
            remedy = variant(failed, tried, fault.subject)
        else:
            escalated = later.event.escalated and not step.event.escalated
            remedy = _workaround(failed, tried, known, escalated=escalated, is_alone=len(suspects) == 1)
        if not (remedy or is_task or fault.kind == "sandbox") and _is_retry(failed, tried, fault):
            remedy = _prepared(following[:at], later, tried)
        if remedy:
            return Incident(fault, step, at + 2, _lesson(step, fault, known, remedy), _as_run(later))
        if is_task and is_same(failed, tried):
            break
    needs_cure = not known.advice if known else is_task
    return Incident(fault, step, _UNSOLVED_COST, _lesson(step, fault, known, None), needs_cure=needs_cure)


def _names(failed: Command, culprit: str) -> Sequence[str]:
    """Another try has one of these words."""
    started = launched(failed.argv)
    if culprit in (failed.program, program_name(started[0])):
        return (culprit, *alike(culprit), *started[:2], *failed.argv[1:2])
    return (program_name(started[0]), *alike(failed.program), *started[1 : 2 if culprit else 1])


def _is_retry(failed: Command, tried: Command, fault: Fault) -> bool:
    """Whether what was missing is there now."""
    return fault.subject == tried.program or (is_same(failed, tried) and failed.wrappers == tried.wrappers)


def _got_through(step: Step) -> bool:
    """It succeeded, or got far enough to find faults in the code."""
    return not step.is_obstructed and (bool(step.faults) or (step.event.outcome == "ok" and step.outcome != "failed"))


def _unexplained(step: Step, following: Sequence[Step]) -> Iterator[Incident]:
    """With no known cause, only a small change of a lone command, or a step before it, shows what was wrong."""
    retries = [(at, it) for at, it in enumerate(following) if it.event.kind == "shell" and it.outcome == "ok"]
    if not retries or len(commands := principals(step.event.text)) != 1:
        return
    failed = commands[0]
    for at, later in retries:
        changed = sum(word not in later.event.text for word in failed.argv)
        if changed >= min(len(failed.argv), _MAX_CHANGED_WORDS) or (step.runs and not later.runs and changed):
            continue
        for tried in principals(later.event.text)[:10]:
            same, blamed = is_same(failed, tried), _blamed(failed, tried, step)
            # With other arguments, it may just have left out the test that fails.
            remedy = variant(failed, tried, blamed) if same or not step.faults else None
            prepared = None if remedy or not same else _prepared(following[:at], later, tried)
            if (remedy := remedy or prepared) and remedy.change:
                name = remedy.program or command_name(list(takewhile(blamed.__ne__, failed.argv)) or failed.argv)
                shown = step.faults[0].line if step.faults else step.error
                fault = Fault("environment" if prepared else "command", f"{name} {remedy.change}", shown)
                problem = "fails until something is set up" if prepared else "needs another form here"
                advice = remedy.advice + f", not `{blamed}`" * bool(blamed)
                lesson = Lesson(f"`{name}` {problem}: {advice}.", terms=(remedy.term,))
                yield Incident(fault, step, at + 2, lesson, _as_run(later))
                return
            if same:
                return


def _blamed(failed: Command, tried: Command, step: Step) -> str:
    """The one word that was replaced, if the error quotes it."""
    if len(failed.argv) != len(tried.argv) or failed.program != tried.program:
        return ""
    replaced = [old for old, new in zip(failed.argv, tried.argv, strict=True) if old != new]
    is_quoted = len(replaced) == 1 and re.search(rf"['\"`]-*{re.escape(replaced[0].lstrip('-'))}['\"`]", step.error)
    return replaced[0] if is_quoted and HIDDEN not in safe_command(failed.argv) + safe_command(tried.argv) else ""


def _prepared(between: Sequence[Step], later: Step, tried: Command) -> Remedy | None:
    lines = (step.event.text for step in between if step.event.kind == "shell" and step.outcome == "ok")
    earlier = takewhile(lambda command: command is not tried, commands_of(later.event.text))
    return preparation(it for it in (*(it for line in lines for it in commands_of(line)), *earlier) if it != tried)


def _workaround(
    failed: Command, tried: Command, known: Obstacle | None, *, escalated: bool, is_alone: bool
) -> Remedy | None:
    """How the same command got past the sandbox or environment."""
    name = command_name(launched(failed.argv))
    if name != command_name(launched(tried.argv)):
        return variant(failed, tried) if not known and tried.program in alike(failed.program) else None
    if escalated:
        return Remedy(f"ask to run `{name}` outside the sandbox from the first try", "outside the sandbox")
    if known and known.variables:
        remedy = other_variables(failed, tried, known.variables) or other_arguments(failed.argv, tried.argv)
        if remedy and re.search(known.variables, remedy.term.upper()):
            return remedy
    return variant(failed, tried) if is_alone and is_same(failed, tried) else None


def _as_run(step: Step) -> str:
    return step.event.text + (" (outside the sandbox)" if step.event.escalated else "")


def _lesson(step: Step, fault: Fault, known: Obstacle | None, remedy: Remedy | None) -> Lesson:
    word, name = fault.subject, fault.signature.partition(": ")[0]
    if known:
        problem, advice = known.problem, known.advice
    elif step.event.kind == "skill":
        problem, advice = f"There is no skill named `{word}`", "do the work directly"
    elif fault.signature.endswith(NO_PROGRAM):
        problem, advice = f"`{word}` is not on the agent's PATH", "do not count on it"
    elif fault.signature.endswith(NO_MODULE):
        problem, advice = f"The default Python lacks `{word}`", "use the project's environment"
    elif fault.kind == "environment":
        problem, advice = f"`{name}` needs tools that a new checkout lacks", "install the project's dependencies first"
    else:
        problem, advice = f"`{name.removesuffix(f' {word}')}` does not know `{word}`", "leave it out"
    terms = (remedy.term,) if remedy else (word or problem,)
    return Lesson(f"{problem}: {remedy.advice if remedy else advice}.", known.place if known else "AGENTS.md", terms)
