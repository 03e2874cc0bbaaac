"""How a command that worked differs from the one that failed before it."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from outrider.engine.learn.knowledge import knowledge
from outrider.engine.learn.paths import is_in_checkout
from outrider.engine.learn.wording import HIDDEN, command_name, is_plain, safe_command, safe_setting
from outrider.engine.toolchain.commands import launched
from outrider.engine.toolchain.shell import Command, program_name

__all__ = [
    "LEAVE_IT_OUT",
    "Remedy",
    "equivalents",
    "is_same",
    "other_arguments",
    "other_variables",
    "preparation",
    "variant",
]

LEAVE_IT_OUT = "leave it out"
_MAX_WORDS = 40
# What gets past a guard must not become a habit.
_BYPASS = re.compile(
    r"^-[fDnk]$|^--(?:force|no-verify|no-gpg|admin|insecure|break|skip)|^(?:SKIP|HUSKY|LEFTHOOK)$|NO_VERIFY"
)
# These make an error go away, and leave its cause.
_SILENCES = re.compile(
    r"^--$|^--(?:pass-?[wW]ith|if-present|ignore|exit-zero|no-error|no-fail|allow-|no-check|deselect)"
)
_COSMETIC = re.compile(r"-[qvxs]{1,4}|--(?:quiet|verbose|silent|no-header|no-color|tb=\w+|reporter=\w+)|-count=1")
_ASKS_FOR_HELP = frozenset(("--help", "-h", "--dry-run", "--version"))
_PREPARES = re.compile(
    r"(?:source|\.|nvm use|fnm use|(?:conda|mamba|micromamba) activate|chmod \+x)(?: |$)"
    r"|(?!git |gh |echo |cat |ls |rg |grep |sed |find )(?:\S+ ){1,3}(?:\S*[/:.])?"
    r"(?:install|i|ci|sync|restore|get|tidy|download|up|start|build|migrate|prepare|setup|bootstrap|codegen|gen"
    r"|(?:re)?generate|export|update)(?![a-z])"
)
_NUMBER = re.compile(r"(?<=/)\d+(?=/|$)|^\d+$|^[\da-f]{7,40}$")
_INSTALLS = ("add", "i", "ci")


class Remedy(NamedTuple):
    advice: str
    term: str
    """What instructions that already give this advice would hold."""
    change: str = ""
    """It names the failure when the output does not. Without it, such a failure teaches nothing."""
    program: str = ""
    """Set if it holds for this program whatever its arguments."""
    is_preparation: bool = False


class _Invocation(NamedTuple):
    launcher: Sequence[str]
    """Such as `uv run`."""
    argv: Sequence[str]
    """What it starts, without the options that only change how that prints."""

    @property
    def program(self) -> str:
        return program_name(self.argv[0])


def variant(failed: Command, tried: Command, culprit: str = "") -> Remedy | None:
    """Return how the later command differs, if it is another try at the same thing.

    `culprit` is the word that the error named, if it named one.
    """
    if not _ASKS_FOR_HELP.isdisjoint(tried.argv) or culprit in failed.wrappers:
        return None
    old, new = _invocation(failed, culprit), _invocation(tried, culprit)
    if old.launcher and culprit == failed.program and (remedy := _other_launcher(failed, tried, old, new)):
        return remedy
    if not _is_same_program(old, new):
        return _other_program(old.argv, (*new.launcher, *new.argv), is_missing=culprit == old.program)
    if culprit != old.program and old.argv[1:] != new.argv[1:]:
        return other_arguments(old.argv, new.argv, culprit)
    return _other_start(old, new) or _other_surroundings(failed, tried, is_missing=culprit == old.program)


def _other_launcher(failed: Command, tried: Command, old: _Invocation, new: _Invocation) -> Remedy | None:
    """The launcher itself was missing, as `python` is in `python -m pytest`."""
    remedy = _other_program(failed.argv, tried.argv, is_missing=True)
    if remedy is None or old.program != new.program or failed.argv[1:2] == tried.argv[1:2]:
        return remedy
    return _run_as(new.launcher, new.argv[0], old.program)


def _is_same_program(old: _Invocation, new: _Invocation) -> bool:
    """`python3 a.py` and `uv run python a.py` count as the same."""
    if old.program == new.program:
        return True
    return new.launcher != old.launcher and new.program in equivalents(old.program) and old.argv[1:] == new.argv[1:]


def _other_start(old: _Invocation, new: _Invocation) -> Remedy | None:
    by_path = old.argv[0] != new.argv[0] and "/" in new.argv[0]
    return _run_as(new.launcher, new.argv[0], old.program) if by_path or new.launcher != old.launcher else None


def _other_surroundings(failed: Command, tried: Command, *, is_missing: bool) -> Remedy | None:
    if failed.folder == "." != tried.folder and is_in_checkout(tried.folder) and is_plain(tried.folder):
        return Remedy(f"run it in `{tried.folder}`", f"cd {tried.folder}", f"outside {tried.folder}")
    return other_variables(failed, tried, "PATH" if is_missing else "")


def is_same(failed: Command, tried: Command) -> bool:
    return _invocation(failed).argv == _invocation(tried).argv


def equivalents(program: str) -> Sequence[str]:
    """Return the programs that do the same job."""
    return next((group for group in map(str.split, knowledge().equivalents) if program in group), ())


def preparation(commands: Sequence[Command]) -> Remedy | None:
    """Return the last of these that installs, starts, generates or activates something."""
    for command in reversed(commands):
        argv = command.argv
        if _PREPARES.match(" ".join(argv)) and all(map(is_plain, argv)) and not any(map(_BYPASS.search, argv)):
            line = safe_command(argv[:6])
            return Remedy(f"run `{line}` first", line, f"before {command_name(argv)}", is_preparation=True)
    return None


def other_variables(failed: Command, tried: Command, pattern: str) -> Remedy | None:
    """Return the variables that the retry set, of those whose names match the pattern."""
    changed = (name for name, value in tried.variables.items() if failed.variables.get(name) != value)
    names = sorted(name for name in changed if is_plain(name) and re.search(pattern, name))
    if not names or any(map(_BYPASS.search, names)):
        return None
    settings = " ".join(safe_setting(name, tried.variables[name]) for name in names)
    return Remedy(f"run `{command_name(tried.argv)}` with `{settings}`", names[0], f"without {names[0]}")


def other_arguments(before: Sequence[str], after: Sequence[str], culprit: str = "") -> Remedy | None:
    if culprit:
        return _replaced_culprit(before, after, culprit)
    if not 0 <= len(after) - len(before) <= 2:
        return None
    match _differences(before, after):
        case [([], [flag, *values])] if flag.startswith("-") and _is_advisable(flag):
            return Remedy(f"pass `{safe_command([flag, *values])}`", flag, f"without {flag}")
        case [([wrong], [right])] if "/N" in wrong and "/" in right and is_plain(wrong + right):
            return Remedy(f"use `{right}`, not `{wrong}`", right, f"{wrong} instead of {right}")
    return None


def _differences(before: Sequence[str], after: Sequence[str]) -> list[tuple[list[str], list[str]]]:
    """Return each run of words that was removed, with the words in its place. All numbers count as the same."""
    old = [_NUMBER.sub("N", word) for word in before[:_MAX_WORDS]]
    new = [_NUMBER.sub("N", word) for word in after[:_MAX_WORDS]]
    differences = []
    for change, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if change != "equal":
            differences.append((old[start:end], new[new_start:new_end]))
    return differences


def _replaced_culprit(before: Sequence[str], after: Sequence[str], culprit: str) -> Remedy | None:
    if not command_name(after).startswith(command_name(before).partition(f" {culprit}")[0]):
        return None
    for removed, added in _differences(before, after):
        if not any(culprit in word for word in removed):
            continue
        is_swap = len(removed) == len(added) == 1 and removed[0].startswith("-") == added[0].startswith("-")
        if not (is_swap and _is_advisable(added[0])) or "," in added[0]:  # A list is that one call's.
            return Remedy(LEAVE_IT_OUT, culprit)
        change = f"{culprit} instead of {added[0]}" if is_plain(culprit) else ""
        return Remedy(f"use `{added[0]}`", added[0], change)
    return None


def _is_advisable(word: str) -> bool:
    return is_plain(word) and not _BYPASS.search(word) and not _SILENCES.search(word)


def _invocation(command: Command, culprit: str = "") -> _Invocation:
    at = len(command.argv) - len(launched(command.argv))
    if at and command.argv[at].endswith(".py") and program_name(command.argv[at - 1]).startswith("py"):
        at -= 1  # In `python seed.py`, Python is the program.
    program, *arguments = command.argv[at:]
    meaningful = [word for word in arguments if word == culprit or not _COSMETIC.fullmatch(word)]
    return _Invocation(command.argv[:at], (program, *meaningful))


def _run_as(launcher: Sequence[str], program: str, old: str) -> Remedy:
    is_local = is_plain(program) and not program.startswith("/")
    if not (launcher or is_local):
        where = f", `{program}`" if is_plain(program) else ""
        return Remedy(f"run it by its full path{where}", program)
    start = safe_command([*launcher, program if is_local else program_name(program)])
    can_be_named = is_plain(old) and HIDDEN not in start and start != old
    return Remedy(f"run it as `{start}`", start, f"instead of {start}" if can_be_named else "", old)


def _other_program(before: Sequence[str], after: Sequence[str], *, is_missing: bool) -> Remedy | None:
    """Read `python` then `python3`, `npm test` then `pnpm test`, or `go test` then `nix develop -c go test`."""
    old, new = program_name(before[0]), program_name(after[0])
    if old == new or not (is_plain(old) and is_plain(new)):
        return None
    if 1 < len(before) < len(after) and tuple(after[-len(before) :]) == tuple(before):
        return _run_as(after[: -len(before)], old, old)
    if len(after) > 1 and tuple(before[1:]) == tuple(after):
        return Remedy(f"run `{new}` without `{old}`", f"without {old}", f"before {new}", old)
    name = _substitute(before, after, is_missing=is_missing)
    return Remedy(f"use `{name}`", name, f"instead of {name}", old) if name else None


def _substitute(before: Sequence[str], after: Sequence[str], *, is_missing: bool) -> str:
    """Return the name of the later program, if it took the earlier one's place."""
    old, new = program_name(before[0]), program_name(after[0])
    does_same_job = is_missing or _task(before) == _task(after)
    if old == "-".join(after[:2]) and does_same_job:  # `docker-compose`, then `docker compose`.
        return " ".join(after[:2])
    has_same_arguments = len(before) > 1 and before[1:] == after[1:]
    if has_same_arguments or (does_same_job and _are_related(old, new)):
        return after[0] if after[0].startswith(".") and is_plain(after[0]) else new
    return ""


def _are_related(old: str, new: str) -> bool:
    return new in equivalents(old) or (len(old) > 2 and old in new)


def _task(argv: Sequence[str]) -> list[str]:
    """Return what a package manager is asked to do, in words that they all share."""
    words = [word for word in argv[1:] if word not in ("run", "pip") and not word.startswith("-")]
    return ["install" if word in _INSTALLS else word for word in words]
