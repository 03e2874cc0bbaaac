"""Commands that fail, and the variant or workaround that then works."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import product, takewhile
from typing import NamedTuple

from outrider.engine.learning.checks import commands_of, find_checks, launched
from outrider.engine.lessons.incidents import Incident, Lesson
from outrider.engine.lessons.knowledge import Obstacle, knowledge
from outrider.engine.lessons.obstacles import NO_MODULE, NO_PROGRAM, principals
from outrider.engine.lessons.output import Fault
from outrider.engine.lessons.steps import Step, is_inside
from outrider.engine.lessons.wording import HIDDEN, command_name, is_plain, safe_command, safe_setting
from outrider.engine.shell import Command, program_name

__all__ = ["detours"]

_WINDOW = 10
_UNSOLVED_COST = 2
_MAX_WORDS = 40
# What gets past a guard must not become a habit.
_BYPASS = re.compile(
    r"^-[fDnk]$|^--(?:force|no-verify|no-gpg|admin|insecure|break|skip)|^(?:SKIP|HUSKY|LEFTHOOK)$|NO_VERIFY"
)
_ACTIVATION = re.compile(r"(?:source|\.|nvm use|fnm use|(?:conda|mamba|micromamba) activate)(?: |$)")
_NUMBER = re.compile(r"(?<=/)\d+(?=/|$)|^\d+$|^[\da-f]{7,40}$")


class _Remedy(NamedTuple):
    advice: str
    term: str
    """What instructions that already give this advice would hold."""
    change: str = ""
    """Names the failure when its output does not."""


def detours(thread: Sequence[Step]) -> Iterator[Incident]:
    calls = [step for step in thread if step.is_call]
    for at, step in enumerate(calls):
        if step.is_obstructed:
            yield from (_explained(step, fault, calls[at + 1 : at + 1 + _WINDOW]) for fault in step.faults)
        elif step.outcome == "failed" and step.event.kind == "shell" and not step.faults:
            yield from _unexplained(step, calls[at + 1 : at + 1 + _WINDOW])


def _explained(step: Step, fault: Fault, following: Sequence[Step]) -> Incident:
    suspects = [it for it in commands_of(step.event.text) if fault.subject and fault.subject in it.text.lower()]
    suspects = suspects or [check.command for check in find_checks(step.event.text)] or principals(step.event.text)
    known = next((obstacle for obstacle in knowledge().obstacles if obstacle.signature == fault.signature), None)
    for cost, later in enumerate(following, 1):
        if later.event.kind == "shell" and _got_through(later) and _may_retry(suspects, later):
            for failed, tried in product(suspects[:5], commands_of(later.event.text)[:10]):
                if fault.subject:
                    remedy = _variant(failed, tried, later.event.text, fault.subject)
                else:
                    escalated = later.event.escalated and not step.event.escalated
                    remedy = _workaround(failed, tried, known, escalated=escalated, is_alone=len(suspects) == 1)
                if remedy:
                    return Incident(fault, step, cost + 1, _lesson(step, fault, known, remedy), _as_run(later))
    needs_cure = bool(known and not known.advice)
    return Incident(fault, step, _UNSOLVED_COST, _lesson(step, fault, known, None), needs_cure=needs_cure)


def _may_retry(failed: Sequence[Command], later: Step) -> bool:
    """Another try has the same program or the same arguments."""
    argvs = (argv for command in failed[:5] for argv in (command.argv, launched(command.argv)))
    return any(word in later.event.text for argv in argvs for word in (program_name(argv[0]), *argv[1:2]))


def _got_through(step: Step) -> bool:
    """It succeeded, or got far enough to find faults in the code."""
    return not step.is_obstructed and (bool(step.faults) or (step.event.outcome == "ok" and step.outcome != "failed"))


def _unexplained(step: Step, following: Sequence[Step]) -> Iterator[Incident]:
    """With no known cause, only a small change of a lone command shows what was wrong."""
    if len(failed := principals(step.event.text)) != 1:
        return
    for cost, later in enumerate(following, 1):
        if later.changed_files:
            return
        is_retry = later.event.kind == "shell" and later.outcome == "ok" and _may_retry(failed, later)
        for tried in principals(later.event.text)[:10] if is_retry else ():
            if (remedy := _variant(failed[0], tried, later.event.text)) and remedy.change:
                name = command_name(failed[0].argv)
                fault = Fault("command", f"{name} {remedy.change}", step.error)
                lesson = Lesson(f"`{name}` needs another form here: {remedy.advice}.", terms=(remedy.term,))
                yield Incident(fault, step, cost + 1, lesson, _as_run(later))
                return


def _workaround(
    failed: Command, tried: Command, known: Obstacle | None, *, escalated: bool, is_alone: bool
) -> _Remedy | None:
    """How the same command got past the sandbox or environment."""
    name = command_name(launched(failed.argv))
    if name != command_name(launched(tried.argv)):
        return None
    if escalated:
        return _Remedy(f"ask to run `{name}` outside the sandbox from the first try", "outside the sandbox")
    if known and known.variables and (remedy := _variables(failed, tried, known.variables)):
        return remedy
    is_same = is_alone and tuple(launched(failed.argv)) == tuple(launched(tried.argv))
    return _variant(failed, tried, tried.text) if is_same else None


def _variant(failed: Command, tried: Command, line: str, culprit: str = "") -> _Remedy | None:
    """How the later command differs, if it is another try at the same thing. The error may have named a `culprit`."""
    before, after = launched(failed.argv), launched(tried.argv)
    if not {"--help", "-h", "--dry-run"}.isdisjoint(after):
        return None
    if culprit == failed.program and before != failed.argv:  # the launcher itself is missing
        return _other_program(failed.argv, tried.argv, is_missing=True)
    is_missing = culprit == program_name(before[0])
    if program_name(before[0]) != program_name(after[0]):
        return _other_program(before, tried.argv, is_missing=is_missing)
    is_same = is_missing or before[1:] == after[1:]
    launcher = tried.argv[: len(tried.argv) - len(after)]
    if is_same and launcher != failed.argv[: len(failed.argv) - len(before)]:
        start = safe_command([*launcher, program_name(after[0])])
        return _Remedy(f"run it as `{start}`", start, f"without {safe_command(launcher)}" if launcher else "")
    if is_same and before[0] != after[0] and "/" in after[0]:
        is_local = is_plain(after[0]) and not after[0].startswith("/")
        way = f"as `{after[0]}`" if is_local else "by its full path"
        return _Remedy(f"run it {way}", after[0], f"instead of {after[0]}" if is_local else "")
    if is_same:
        return _variables(failed, tried, "PATH" if is_missing else "") or _surroundings(failed, tried, line)
    return _other_arguments(before, after, culprit)


def _surroundings(failed: Command, tried: Command, line: str) -> _Remedy | None:
    """The same command in another folder, or after an environment was activated."""
    if failed.folder == "." != tried.folder and is_inside(tried.folder) and is_plain(tried.folder):
        return _Remedy(f"run it in `{tried.folder}`", tried.folder, f"outside {tried.folder}")
    for command in takewhile(lambda command: command is not tried, commands_of(line)):
        if _ACTIVATION.match(" ".join(command.argv)) and all(map(is_plain, command.argv)):
            step = safe_command(command.argv)
            return _Remedy(f"run `{step}` first", command.argv[-1], f"without {step}")
    return None


def _variables(failed: Command, tried: Command, pattern: str) -> _Remedy | None:
    changed = (name for name, value in tried.variables.items() if failed.variables.get(name) != value)
    names = sorted(name for name in changed if is_plain(name) and re.search(pattern, name))
    if not names or any(map(_BYPASS.search, names)):
        return None
    settings = " ".join(safe_setting(name, tried.variables[name]) for name in names)
    return _Remedy(f"run `{command_name(tried.argv)}` with `{settings}`", names[0], f"without {names[0]}")


def _other_program(before: Sequence[str], after: Sequence[str], *, is_missing: bool) -> _Remedy | None:
    """`python` then `python3`, `npm test` then `pnpm test`, or `go test` then `nix develop -c go test`."""
    old, new = program_name(before[0]), program_name(after[0])
    if 1 < len(before) < len(after) and tuple(after[-len(before) :]) == tuple(before):
        line = safe_command(after[: len(after) - len(before) + 1])
        return _Remedy(f"run it as `{line}`", line, f"without {new}")
    same_arguments = len(before) > 1 and tuple(before[1:]) == tuple(after[1:])
    if old != new and is_plain(new) and (same_arguments or (is_missing and len(old) > 2 and old in new)):
        return _Remedy(f"use `{new}`", new, f"instead of {new}")
    return None


def _other_arguments(before: Sequence[str], after: Sequence[str], culprit: str) -> _Remedy | None:
    old, new = (
        [_NUMBER.sub("N", word) if is_plain(word) else HIDDEN for word in argv[:_MAX_WORDS]] for argv in (before, after)
    )
    edits = [edit for edit in SequenceMatcher(None, old, new).get_opcodes() if edit[0] != "equal"]
    changes = [(old[start:end], new[new_start:new_end]) for _, start, end, new_start, new_end in edits]
    if culprit:
        changes = [(gone, come) for gone, come in changes if any(culprit in word for word in gone)]
        if not changes or not command_name(after).startswith(command_name(before).removesuffix(f" {culprit}")):
            return None
        gone, come = changes[0]
        if len(gone) == len(come) == 1 and is_plain(come[0]) and gone[0].startswith("-") == come[0].startswith("-"):
            return _Remedy(f"use `{come[0]}`", come[0])
        return _Remedy("leave it out", culprit)
    match changes:
        case [([], [flag, *rest])] if (
            len(rest) < 2 and flag.startswith("-") and is_plain(flag) and not _BYPASS.search(flag)
        ):
            return _Remedy(f"pass `{safe_command([flag, *rest])}`", flag, f"without {flag}")
        case [([wrong], [right])] if "/N" in wrong and "/" in right and is_plain(wrong) and is_plain(right):
            return _Remedy(f"use `{right}`, not `{wrong}`", right, f"{wrong} instead of {right}")
    return None


def _as_run(step: Step) -> str:
    return step.event.text + (" (outside the sandbox)" if step.event.escalated else "")


def _lesson(step: Step, fault: Fault, known: Obstacle | None, remedy: _Remedy | None) -> Lesson:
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
