"""Commands that fail, and the variant or workaround that then works."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import product, takewhile

from outrider.engine.learn.faults import Fault
from outrider.engine.learn.knowledge import KnownObstacle, knowledge
from outrider.engine.learn.obstacles import NO_MODULE, NO_PROGRAM, main_commands
from outrider.engine.learn.occurrences import MANY_SESSIONS, Lesson, Occurrence
from outrider.engine.learn.setup_errors import left_in_subfolder, not_installed
from outrider.engine.learn.steps import LogStep
from outrider.engine.learn.variants import (
    LEAVE_IT_OUT,
    Remedy,
    equivalents,
    is_same,
    other_arguments,
    other_variables,
    preparation,
    variant,
)
from outrider.engine.learn.wording import HIDDEN, command_name, safe_command
from outrider.engine.toolchain.commands import commands_of, find_checks, launched
from outrider.engine.toolchain.shell import Command, program_name

__all__ = ["find_detours"]

_WINDOW = 10
_LOOK_BACK = 30
_UNSOLVED_COST = 2
_MAX_CHANGED_WORDS = 3
_MAX_SUSPECTS = 5
_MAX_COMMANDS = 10
_ONLY_PRINTS = re.compile(r"git (?:diff|log|show|status|blame|grep|ls-files)|gh \w+ (?:view|list|diff)")


def find_detours(threads: Sequence[Sequence[LogStep]]) -> list[Occurrence]:
    found = [detour for thread in threads for detour in _detours_in(thread)]
    last_success = cache(partial(_last_success, _latest_commands_first(threads)))
    counts = Counter(detour.fault.signature for detour in found)
    # What happened once is never reported, so the search for a later success would be wasted on it.
    return [it for it in found if counts[it.fault.signature] == 1 or not _is_disproved(it, last_success)]


def _latest_commands_first(threads: Sequence[Sequence[LogStep]]) -> list[LogStep]:
    commands = [step for thread in threads for step in thread if step.event.kind == "shell"]
    return sorted(commands, key=lambda step: step.event.time, reverse=True)


def _detours_in(thread: Sequence[LogStep]) -> Iterator[Occurrence]:
    calls = [step for step in thread if step.is_call]
    for at, step in enumerate(calls):
        if not (step.outcome == "failed" or step.not_found or step.error_lines):
            continue
        earlier, following = calls[max(0, at - _LOOK_BACK) : at], calls[at + 1 : at + 1 + _WINDOW]
        if found := left_in_subfolder(earlier, step, following) or not_installed(earlier, step, following):
            yield found
        elif step.outcome == "failed":
            yield from _detours_after(step, following)


def _detours_after(step: LogStep, following: Sequence[LogStep]) -> Iterator[Occurrence]:
    if step.is_obstructed:
        for fault in step.faults:
            yield _known_cause(step, fault, following)
    elif step.event.kind == "shell" and all(fault.kind == "test" for fault in step.faults):
        before_any_edit = list(takewhile(lambda later: not later.changed_files, following))
        if found := _unknown_cause(step, before_any_edit):
            yield found


def _is_disproved(detour: Occurrence, last_success: Callable[[str, str], LogStep | None]) -> bool:
    """Return whether a rule would only forbid a program or an option that worked in another session, later."""
    word, program = detour.fault.subject, detour.fault.signature.split()[0].removesuffix(":")
    if not word or (detour.cure and not detour.lesson.rule.endswith(f"{LEAVE_IT_OUT}.")):
        return False
    success = last_success(program, word)
    return bool(success and success.session != detour.step.session and success.event.time > detour.step.event.time)


def _last_success(latest_first: Sequence[LogStep], program: str, word: str) -> LogStep | None:
    for step in latest_first:
        line = step.event.text
        if word in line and program in line and _succeeded(step) and _ends_with(line, program, word):
            return step
    return None


def _ends_with(line: str, program: str, word: str) -> bool:
    """Only the last command's success is known. Splitting off the last line spares parsing a long script."""
    last_line = line.rstrip().rpartition("\n")[2]
    commands = commands_of(last_line) if word in last_line.split() else ()
    return bool(commands) and commands[-1].program == program and word in commands[-1].argv


def _known_cause(step: LogStep, fault: Fault, following: Sequence[LogStep]) -> Occurrence:
    """The output names the cause. Look for the later command that got past it."""
    known = knowledge().obstacle(fault.signature)
    suspects = _suspects(step, fault)
    for at, failed, tried in _later_tries(suspects, fault, following):
        later = following[at]
        if fault.subject:
            remedy = variant(failed, tried, fault.subject)
        else:
            escalated = later.event.escalated and not step.event.escalated
            remedy = _workaround(failed, tried, known, escalated=escalated, is_alone=len(suspects) == 1)
        if not remedy and _needed_preparing(step, fault, failed, tried):
            remedy = _preparation_before(following[:at], later, tried)
        if remedy:
            return Occurrence(fault, step, at + 2, _lesson(step, fault, known, remedy), _as_run(later))
        # A task that is missing in one folder may be there in another.
        if _is_task(step, fault) and is_same(failed, tried):
            break
    return _unsolved(step, fault, known)


def _unsolved(step: LogStep, fault: Fault, known: KnownObstacle | None) -> Occurrence:
    needs_cure = not known.advice if known else _is_task(step, fault)
    return Occurrence(fault, step, _UNSOLVED_COST, _lesson(step, fault, known, None), cures_needed=int(needs_cure))


def _suspects(step: LogStep, fault: Fault) -> Sequence[Command]:
    """Return the commands of a line that the fault may be about."""
    line = step.event.text
    if fault.subject and (named := [it for it in commands_of(line) if fault.subject in it.text.lower()]):
        return named[:_MAX_SUSPECTS]
    return ([check.command for check in find_checks(line)] or main_commands(line))[:_MAX_SUSPECTS]


def _later_tries(
    suspects: Sequence[Command], fault: Fault, following: Sequence[LogStep]
) -> Iterator[tuple[int, Command, Command]]:
    """Yield each suspect beside each command of a later line that may be another try, with that line's position."""
    words = {word for command in suspects for word in _words_of_a_retry(command, fault.subject)}
    for at, later in enumerate(following):
        if later.event.kind == "shell" and _got_through(later) and any(word in later.event.text for word in words):
            for failed, tried in product(suspects, commands_of(later.event.text)[:_MAX_COMMANDS]):
                if tried.after != "||":  # The line's success may be the alternative's.
                    yield at, failed, tried


def _words_of_a_retry(failed: Command, culprit: str) -> Sequence[str]:
    """Return the words of which another try has one. Looking for them spares parsing other lines."""
    started = launched(failed.argv)
    if culprit in (failed.program, program_name(started[0])):
        return (culprit, *equivalents(culprit), *started[:2], *failed.argv[1:2])
    subcommand = started[1:2] if culprit else ()
    return (program_name(started[0]), *equivalents(failed.program), *subcommand)


def _is_task(step: LogStep, fault: Fault) -> bool:
    """Return whether what was missing is a script, a target or a subcommand."""
    is_word = fault.signature.endswith(f" {fault.subject}") and not fault.subject.startswith("-")
    return is_word and step.event.kind == "shell"


def _needed_preparing(step: LogStep, fault: Fault, failed: Command, tried: Command) -> bool:
    """Return whether the same command worked later, so that something in between must have helped."""
    if _is_task(step, fault) or fault.kind == "sandbox":
        return False
    return fault.subject == tried.program or (is_same(failed, tried) and failed.wrappers == tried.wrappers)


def _got_through(step: LogStep) -> bool:
    """Return whether it succeeded, or got far enough to find faults in the code."""
    if step.is_obstructed:
        return False
    return bool(step.faults) or (step.event.outcome == "ok" and step.outcome != "failed")


def _succeeded(step: LogStep) -> bool:
    return step.outcome == "ok" and not step.not_found


def _unknown_cause(step: LogStep, following: Sequence[LogStep]) -> Occurrence | None:
    """With no known cause, only a small change of a lone command, or a step before it, shows what was wrong."""
    commands = main_commands(step.event.text) if following else []
    if len(commands) != 1:
        return None
    failed = commands[0]
    for at, tried in _similar_successes(step, failed, following):
        found = _remedy_for(step, failed, following[: at + 1], tried)
        if found or is_same(failed, tried):
            return found
    return None


def _similar_successes(step: LogStep, failed: Command, following: Sequence[LogStep]) -> Iterator[tuple[int, Command]]:
    for at, later in enumerate(following):
        if later.event.kind != "shell" or not _succeeded(later) or later.event.cwd != step.event.cwd:
            continue
        if _is_small_change(step, failed, later):
            for tried in main_commands(later.event.text)[:_MAX_COMMANDS]:
                yield at, tried


def _is_small_change(step: LogStep, failed: Command, later: LogStep) -> bool:
    changed = sum(word not in later.event.text for word in failed.argv)
    dropped_the_check = step.runs and not later.runs and changed
    return changed < min(len(failed.argv), _MAX_CHANGED_WORDS) and not dropped_the_check


def _remedy_for(step: LogStep, failed: Command, since: Sequence[LogStep], tried: Command) -> Occurrence | None:
    """Return what the last step of `since` did differently, if that was a cure."""
    later = since[-1]
    same, blamed = is_same(failed, tried), _blamed_word(failed, tried, step)
    if not blamed and _is_only_silenced(later, tried):
        return None
    # With other arguments, it may just have left out the test that fails.
    remedy = variant(failed, tried, blamed) if same or not step.faults else None
    if remedy is None and same:
        remedy = _preparation_before(since[:-1], later, tried)
    if remedy is None or not remedy.change:
        return None
    return _cured(step, failed, since, remedy, blamed)


def _is_only_silenced(step: LogStep, tried: Command) -> bool:
    """Return whether the error is merely out of sight. A quiet command is not a cured one."""
    if step.is_quiet and _ONLY_PRINTS.match(command_name(tried.argv)):
        return True
    exit_code_is_lost = not step.runs and tried.after in ("|", "||", ";", "&")
    hides_errors = any(target == "/dev/null" for _, target in tried.redirections)
    return exit_code_is_lost and (step.is_quiet or hides_errors or bool(step.error_lines))


def _cured(step: LogStep, failed: Command, since: Sequence[LogStep], remedy: Remedy, blamed: str) -> Occurrence:
    before_blamed = failed.argv[: failed.argv.index(blamed)] if blamed else ()
    name = remedy.program or command_name(before_blamed or failed.argv)
    advice = f"{remedy.advice}, not `{blamed}`" if blamed else remedy.advice
    if remedy.is_preparation:
        fault = Fault("environment", f"{name} {remedy.change}", step.failure_line)
        rule = f"`{name}` fails until something is set up: {advice}."
    else:
        fault = Fault("command", f"{name} {remedy.change}", step.failure_line)
        rule = f"`{name}` fails in its usual form: {advice}."
    return Occurrence(fault, step, len(since) + 1, Lesson(rule, phrases=_phrases(remedy, name)), _as_run(since[-1]))


def _blamed_word(failed: Command, tried: Command, step: LogStep) -> str:
    """Return the one word that was replaced, if the error quotes it."""
    if len(failed.argv) != len(tried.argv) or failed.program != tried.program:
        return ""
    replaced = [old for old, new in zip(failed.argv, tried.argv, strict=True) if old != new]
    if len(replaced) != 1 or HIDDEN in safe_command(failed.argv) + safe_command(tried.argv):
        return ""
    is_quoted = re.search(rf"['\"`]-*{re.escape(replaced[0].lstrip('-'))}['\"`]", step.error)
    return replaced[0] if is_quoted else ""


def _preparation_before(between: Sequence[LogStep], later: LogStep, tried: Command) -> Remedy | None:
    commands: list[Command] = []
    for step in between:
        if step.event.kind == "shell" and step.outcome == "ok":
            commands += commands_of(step.event.text)
    commands += takewhile(lambda command: command is not tried, commands_of(later.event.text))
    return preparation([command for command in commands if command != tried])


def _workaround(
    failed: Command, tried: Command, known: KnownObstacle | None, *, escalated: bool, is_alone: bool
) -> Remedy | None:
    """Return how the same command got past the sandbox or the environment."""
    name = command_name(launched(failed.argv))
    if name != command_name(launched(tried.argv)):
        return variant(failed, tried) if not known and tried.program in equivalents(failed.program) else None
    if escalated:
        advice = f"ask to run `{name}` and the like outside the sandbox from the first try"
        return Remedy(advice, "outside the sandbox")
    if known and (remedy := _known_setting(failed, tried, known.variables)):
        return remedy
    return variant(failed, tried) if is_alone and is_same(failed, tried) else None


def _known_setting(failed: Command, tried: Command, pattern: str) -> Remedy | None:
    """Return the variable or the option that the retry added, if it is one that bears on the obstacle."""
    if not pattern:
        return None
    remedy = other_variables(failed, tried, pattern) or other_arguments(failed.argv, tried.argv)
    return remedy if remedy and re.search(pattern, remedy.term.upper()) else None


def _as_run(step: LogStep) -> str:
    return f"{step.event.text} (outside the sandbox)" if step.event.escalated else step.event.text


def _lesson(step: LogStep, fault: Fault, known: KnownObstacle | None, remedy: Remedy | None) -> Lesson:
    if known:
        return _known_lesson(known, remedy)
    problem, advice = _problem(step, fault)
    word = fault.subject or fault.signature.partition(": ")[0]
    if remedy:
        return Lesson(f"{problem}: {remedy.advice}.", phrases=_phrases(remedy, word))
    if step.event.kind == "skill":
        return Lesson(f"{problem}: {advice}.", phrases=((f"no skill named {word}",), (f"no {word} skill",)))
    cues = ("not installed", "not available", "not supported")
    phrases = (*((word, cue) for cue in cues), *((f"{verb} use {word}",) for verb in ("never", "don't", "do not")))
    return Lesson(f"{problem}: {advice}.", phrases=phrases)


def _known_lesson(known: KnownObstacle, remedy: Remedy | None) -> Lesson:
    phrases = (known.phrases,) if known.phrases else ()
    if remedy is None:
        # An outage or a locked key looks the same, and passes.
        needed = MANY_SESSIONS if known.may_pass else 1
        return Lesson(f"{known.problem}: {known.advice}.", known.home, phrases, known.problem, sessions_to_write=needed)
    problem = known.problem
    if known.kind != "sandbox" and "sandbox" in remedy.term:
        problem += " while a command runs in the sandbox"
    return Lesson(f"{problem}: {remedy.advice}.", known.home, (*phrases, (remedy.term,)), known.problem)


def _problem(step: LogStep, fault: Fault) -> tuple[str, str]:
    """Describe a fault that the table of obstacles does not hold, with the advice for when nothing worked."""
    word, name = fault.subject, fault.signature.partition(": ")[0]
    if step.event.kind == "skill":
        return f"There is no skill named `{word}`", "do the work directly"
    if fault.signature.endswith(NO_PROGRAM):
        return f"`{word}` is not on the agent's PATH", "do not count on it"
    if fault.signature.endswith(NO_MODULE):
        return f"The default Python lacks `{word}`", "use the project's environment"
    if fault.kind == "environment":
        return f"`{name}` needs tools that a new checkout lacks", "install the project's dependencies first"
    return f"`{name.removesuffix(f' {word}')}` does not know `{word}`", LEAVE_IT_OUT


def _phrases(remedy: Remedy, wrong: str) -> tuple[tuple[str, ...], ...]:
    """A whole command speaks for itself. One word, such as `python3`, may stand in any example."""
    if " " in remedy.term:
        return ((remedy.term,),)
    return (remedy.term, wrong), (f"use {remedy.term}",), (f"with {remedy.term}",)
