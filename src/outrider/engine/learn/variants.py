"""How a command that worked differs from the one that failed before it."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from outrider.engine.learn.knowledge import knowledge
from outrider.engine.learn.steps import is_inside
from outrider.engine.learn.wording import HIDDEN, command_name, is_plain, safe_command, safe_setting
from outrider.engine.toolchain.commands import launched
from outrider.engine.toolchain.shell import Command, program_name

__all__ = ["Remedy", "alike", "is_same", "other_arguments", "other_variables", "preparation", "variant"]

_MAX_WORDS = 40
# What gets past a guard must not become a habit.
_BYPASS = re.compile(
    r"^-[fDnk]$|^--(?:force|no-verify|no-gpg|admin|insecure|break|skip)|^(?:SKIP|HUSKY|LEFTHOOK)$|NO_VERIFY"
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
    """Names the failure when its output does not."""
    program: str = ""
    """Set if it holds for this program whatever its arguments."""


def variant(failed: Command, tried: Command, culprit: str = "") -> Remedy | None:
    """How the later command differs, if it is another try at the same thing. The error may have named a `culprit`."""
    if not _ASKS_FOR_HELP.isdisjoint(tried.argv) or culprit in failed.wrappers:
        return None
    (old_launcher, before), (launcher, after) = _split(failed, culprit), _split(tried, culprit)
    old, new = program_name(before[0]), program_name(after[0])
    lacks_launcher = bool(old_launcher) and culprit == failed.program
    if lacks_launcher and (remedy := _other_program(failed.argv, tried.argv, is_missing=True)):
        return remedy if old != new or failed.argv[1:2] == tried.argv[1:2] else _run_as(launcher, after[0], old)
    if old != new and not (launcher != old_launcher and new in alike(old) and before[1:] == after[1:]):
        return _other_program(before, (*launcher, *after), is_missing=culprit == old)
    if culprit != old and before[1:] != after[1:]:
        return other_arguments(before, after, culprit)
    if launcher != old_launcher or (before[0] != after[0] and "/" in after[0]):
        return _run_as(launcher, after[0], old)
    if failed.folder == "." != tried.folder and is_inside(tried.folder) and is_plain(tried.folder):
        return Remedy(f"run it in `{tried.folder}`", tried.folder, f"outside {tried.folder}")
    return other_variables(failed, tried, "PATH" if culprit == old else "")


def is_same(failed: Command, tried: Command) -> bool:
    return _split(failed)[1] == _split(tried)[1]


def alike(program: str) -> Sequence[str]:
    """The programs that do the same job."""
    return next((group for group in map(str.split, knowledge().alike) if program in group), ())


def preparation(commands: Iterable[Command]) -> Remedy | None:
    """The last of these that installs, starts, generates or activates something."""
    for argv in reversed([command.argv for command in commands]):
        if _PREPARES.match(" ".join(argv)) and all(map(is_plain, argv)) and not any(map(_BYPASS.search, argv)):
            line = safe_command(argv[:6])
            return Remedy(f"run `{line}` first", line, f"before {command_name(argv)}")
    return None


def other_variables(failed: Command, tried: Command, pattern: str) -> Remedy | None:
    changed = (name for name, value in tried.variables.items() if failed.variables.get(name) != value)
    names = sorted(name for name in changed if is_plain(name) and re.search(pattern, name))
    if not names or any(map(_BYPASS.search, names)):
        return None
    settings = " ".join(safe_setting(name, tried.variables[name]) for name in names)
    return Remedy(f"run `{command_name(tried.argv)}` with `{settings}`", names[0], f"without {names[0]}")


def other_arguments(before: Sequence[str], after: Sequence[str], culprit: str = "") -> Remedy | None:
    if not culprit and not 0 <= len(after) - len(before) <= 2:
        return None
    old, new = ([_NUMBER.sub("N", word) for word in argv[:_MAX_WORDS]] for argv in (before, after))
    edits = [edit for edit in SequenceMatcher(None, old, new).get_opcodes() if edit[0] != "equal"]
    changes = [(old[start:end], new[new_start:new_end]) for _, start, end, new_start, new_end in edits]
    if culprit:
        changes = [(gone, come) for gone, come in changes if any(culprit in word for word in gone)]
        if not changes or not command_name(after).startswith(command_name(before).partition(f" {culprit}")[0]):
            return None
        gone, come = changes[0]
        is_swap = len(gone) == len(come) == 1 and gone[0].startswith("-") == come[0].startswith("-")
        if is_swap and is_plain(come[0]) and not _BYPASS.search(come[0]):
            return Remedy(f"use `{come[0]}`", come[0], f"{culprit} instead of {come[0]}" * is_plain(culprit))
        return Remedy("leave it out", culprit)
    match changes:
        case [([], [flag, *rest])] if flag.startswith("-") and is_plain(flag) and not _BYPASS.search(flag):
            return Remedy(f"pass `{safe_command([flag, *rest])}`", flag, f"without {flag}")
        case [([wrong], [right])] if "/N" in wrong and "/" in right and is_plain(wrong) and is_plain(right):
            return Remedy(f"use `{right}`, not `{wrong}`", right, f"{wrong} instead of {right}")
    return None


def _split(command: Command, culprit: str = "") -> tuple[Sequence[str], Sequence[str]]:
    """The launcher, and what it starts without the options that only change how it prints."""
    at = len(command.argv) - len(launched(command.argv))
    at -= bool(at) and command.argv[at].endswith(".py") and program_name(command.argv[at - 1]).startswith("py")
    program, *arguments = command.argv[at:]
    return command.argv[:at], (program, *(it for it in arguments if it == culprit or not _COSMETIC.fullmatch(it)))


def _run_as(launcher: Sequence[str], program: str, old: str) -> Remedy:
    is_local = is_plain(program) and not program.startswith("/")
    if not (launcher or is_local):
        return Remedy("run it by its full path", program)
    start = safe_command([*launcher, program if is_local else program_name(program)])
    is_named = is_plain(old) and HIDDEN not in start and start != old
    return Remedy(f"run it as `{start}`", start, f"instead of {start}" * is_named, old)


def _other_program(before: Sequence[str], after: Sequence[str], *, is_missing: bool) -> Remedy | None:
    """`python` then `python3`, `npm test` then `pnpm test`, or `go test` then `nix develop -c go test`."""
    old, new = program_name(before[0]), program_name(after[0])
    if old == new or not (is_plain(old) and is_plain(new)):
        return None
    if 1 < len(before) < len(after) and tuple(after[-len(before) :]) == tuple(before):
        return _run_as(after[: -len(before)], old, old)
    if 1 < len(after) == len(before) - 1 and tuple(before[1:]) == tuple(after):
        return Remedy(f"run `{new}` without `{old}`", f"without {old}", f"before {new}", old)
    is_split = old == "-".join(after[:2])
    is_alike = is_split or new in alike(old) or (len(old) > 2 and old in new)
    if (len(before) > 1 and before[1:] == after[1:]) or (is_alike and (is_missing or _task(before) == _task(after))):
        name = after[0] if after[0].startswith(".") and is_plain(after[0]) else new
        name = old.replace("-", " ") if is_split else name
        return Remedy(f"use `{name}`", name, f"instead of {name}", old)
    return None


def _task(argv: Sequence[str]) -> list[str]:
    """What a package manager is asked to do, in words that they all share."""
    return ["install" if it in _INSTALLS else it for it in argv[1:] if it not in ("run", "pip") and it[:1] != "-"]
