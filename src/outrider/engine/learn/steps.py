"""The history: each event once, with its true outcome and its faults, and without its bulk."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from outrider.engine.learn.events import CALLS, NEVER_RAN, Event, Outcome
from outrider.engine.learn.obstacles import NO_FILE, find_obstacles, missing_files, principals
from outrider.engine.learn.output import Fault, diagnostics, plain, verdict
from outrider.engine.learn.wording import is_plain
from outrider.engine.records import Record
from outrider.engine.toolchain.commands import Check, Family, commands_of, find_checks

__all__ = ["History", "Origin", "Run", "Step", "is_inside"]

_ABSOLUTE = re.compile(r"/|~|[A-Za-z]:/")
_NESTED_WORKTREE = re.compile(r"\A(?:\.claude/|\.)worktrees/[^/]+/")
_REWRITES = (
    *("sed -i", "perl -pi", "perl -0pi", "cat >", "EOF' >", "EOF >", "git apply"),
    *("--fix", ":fix", "--write", ".write", "rubocop -a", "rubocop -A", "--autocorrect"),
)
_STUMBLES = ("not found", "No such file", "not permitted", "resolve host")
"""A pipe or a later command hides these failures too."""
_TEST_NAME = re.compile(r"(?:func|def|fn) ([Tt]est\w+)")
_SUGGESTION = re.compile(r"Did you mean (?:one of these\?\s+)?(\S+?)\??(?:\s|$)")
_OBSTACLES = ("sandbox", "environment", "command")
_MAX_TEXT = 2000


class Origin(NamedTuple):
    """The log that an event came from."""

    log: str
    agent: str
    cwd: str
    """Where its session started."""


class Run(NamedTuple):
    """One check in a command line."""

    category: str
    family: Family
    argv: tuple[str, ...]


class Step(Record, frozen=True, gc=False):
    event: Event
    """With paths relative to the checkout. Of the output it keeps only a person's words on a rejection."""
    origin: Origin
    root: str
    outcome: Outcome
    """Of the check, if it ran one, whatever the exit code says."""
    runs: tuple[Run, ...] = ()
    faults: tuple[Fault, ...] = ()
    changed_files: bool = False
    defines: tuple[str, ...] = ()
    """The tests that an edit wrote."""
    error: str = ""
    """The start of the output of a failure that has no fault to show."""

    @property
    def session(self) -> str:
        return self.event.session or self.origin.log

    @property
    def is_call(self) -> bool:
        return self.event.kind in CALLS

    @property
    def is_obstructed(self) -> bool:
        return any(fault.kind in _OBSTACLES for fault in self.faults)

    @property
    def typed(self) -> str:
        """What the person wrote."""
        if self.outcome == "rejected":
            return self.event.output
        return self.event.text if self.event.kind in ("prompt", "aside") else ""


class History:
    """Takes the logs one by one. `checkouts` are the project's folders, as far as they are known beforehand."""

    def __init__(self, checkouts: Sequence[str] = ()) -> None:
        self._checkouts = tuple(sorted(map(_normal, checkouts), key=len, reverse=True))
        self._steps: dict[tuple[str, ...], Step] = {}
        self._said: set[tuple[str, str, str]] = set()

    def add(self, origin: Origin, events: Iterable[Event]) -> None:
        said, copied_from = {}, set()
        for event in events:
            key: tuple[str, ...] = (event.id, "" if event.kind in CALLS else event.text)
            if not event.id:
                key = (event.session, event.kind, event.time or str(len(self._steps)), event.text)
            known = self._steps.get(key)
            if known is None or _tells_more(event, known):
                self._steps[key] = _digest(event, origin, _checkout(event.cwd, origin.cwd, self._checkouts))
                if event.kind in ("prompt", "aside"):
                    said[key] = event
            elif known.session != event.session:
                copied_from.add(known.session)
        # A copy may give its prompts new ids, but it keeps their times and the ids of its calls.
        for key, event in said.items():
            if any((session, event.time, event.text) in self._said for session in copied_from):
                del self._steps[key]
        self._said.update((event.session, event.time, event.text) for event in said.values())

    def threads(self) -> list[list[Step]]:
        """The steps of each agent and subagent, in order."""
        threads: defaultdict[tuple[str, str], list[Step]] = defaultdict(list)
        for step in self._steps.values():
            threads[step.session, step.event.thread].append(step)
        return list(threads.values())


def is_inside(path: str) -> bool:
    """Whether a step's path is in the checkout."""
    return not _ABSOLUTE.match(path) and not path.startswith("../")


def _tells_more(event: Event, known: Step) -> bool:
    if known.event.exit_code is not None:
        return False
    return event.exit_code is not None or (known.outcome == "unknown" and event.outcome != "unknown")


def _digest(event: Event, origin: Origin, root: str) -> Step:
    paths = event.paths and tuple(_relative(path, event.cwd, root) for path in event.paths)
    text = "" if event.kind == "edit" else _clipped(event.text)
    kept = replace(event, text=text, paths=paths, output=event.output if event.outcome == "rejected" else "")
    if event.outcome in NEVER_RAN:
        return Step(kept, origin, root, event.outcome)
    if event.kind == "shell":
        return _digest_command(event, Step(kept, origin, root, event.outcome))
    if event.outcome == "failed":
        return Step(kept, origin, root, "failed", faults=_tool_faults(event, paths, root))
    if event.kind == "edit":
        defines = _TEST_NAME.findall(event.text) if " test" in event.text or " Test" in event.text else ()
        return Step(kept, origin, root, event.outcome, changed_files=True, defines=tuple(defines))
    return Step(kept, origin, root, event.outcome)


def _tool_faults(event: Event, paths: Sequence[str], root: str) -> tuple[Fault, ...]:
    message = _clipped(event.output)
    if event.kind == "skill" and "Unknown skill" in message and is_plain(event.text):
        return (Fault("command", f"skill {event.text}", message, event.text),)
    if not (paths and NO_FILE.search(message)):
        return ()
    meant = _SUGGESTION.search(message)
    folder = posixpath.join(root, posixpath.dirname(paths[0]))
    return (Fault("wrong-path", paths[0], message, _relative(meant[1], folder, root) if meant else ""),)


def _digest_command(event: Event, step: Step) -> Step:
    line, checks = event.text, find_checks(event.text)
    changed = any(map(line.__contains__, _REWRITES)) or "format" in [check.family for check in checks]
    if checks or changed:
        step = replace(step, changed_files=changed, runs=tuple(Run(*it[:2], it.command.argv) for it in checks))
    outcome = event.outcome
    if outcome != "failed" and not checks and not _stumbled(event):
        return step
    output = plain(event.output)
    is_decided = _decide_failure if outcome == "failed" else _decide_success
    if checks and (outcome == "unknown" or not is_decided(line, checks)):
        outcome = verdict(output)
    if checks and outcome == "ok" and event.outcome != "failed":
        has_warnings = "warning" in output and any(check.family == "lint" for check in checks)
        return replace(step, outcome="ok", faults=tuple(diagnostics(output) if has_warnings else ()))
    if obstacles := find_obstacles(line, output):
        return replace(step, outcome="failed", faults=tuple(obstacles))
    faults = diagnostics(output) if checks or (outcome == "failed" and output and principals(line)) else []
    if not faults and _normal(event.cwd) in (step.root, "."):
        missing = dict(missing_files(line, output))
        faults = [Fault("wrong-path", _relative(path, event.cwd, step.root), shown) for path, shown in missing.items()]
    error = "" if faults or "failed" not in (outcome, event.outcome) else _clipped(output)
    named = any(fault.kind != "wrong-path" and "warning" not in fault.line for fault in faults)
    return replace(step, outcome="failed" if named else outcome, faults=tuple(faults), error=error)


def _stumbled(event: Event) -> bool:
    """Long output is rather the text of files, which may quote any error."""
    return len(event.output) < _MAX_TEXT and any(map(event.output.__contains__, _STUMBLES))


def _decide_success(line: str, checks: Sequence[Check]) -> bool:
    """Whether exit code 0 means that every check passed: only `&&` follows the first."""
    commands = commands_of(line)
    texts = {check.command.text for check in checks if check.family != "format"}
    first = next((at for at, command in enumerate(commands) if command.text in texts), len(commands))
    return all(command.after in ("&&", "") for command in commands[first:])


def _decide_failure(line: str, checks: Sequence[Check]) -> bool:
    """Whether another exit code means that a check failed: it came last, and nothing else could have stopped it."""
    texts = {check.command.text for check in checks}
    last = [command for command in commands_of(line) if command.program != "echo" or command.before != "&&"][-1:]
    return all(command.text in texts for command in last + [it for it in principals(line) if it.after == "&&"])


@lru_cache(maxsize=1024)
def _checkout(cwd: str, started: str, checkouts: tuple[str, ...]) -> str:
    cwd = _normal(cwd or started)
    return next((root for root in (*checkouts, _normal(started)) if f"{cwd}/".startswith(f"{root}/")), cwd)


@lru_cache(maxsize=4096)
def _relative(path: str, cwd: str, root: str) -> str:
    path = _normal(path)
    path = path if _ABSOLUTE.match(path) else _normal(f"{cwd or root}/{path}")
    return _NESTED_WORKTREE.sub("", path.removeprefix(f"{root}/"))


def _clipped(text: str) -> str:
    """Cut between words, since half a secret is no longer recognised."""
    return text if len(text) <= _MAX_TEXT else text[:_MAX_TEXT].rpartition(" ")[0]


def _normal(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))
