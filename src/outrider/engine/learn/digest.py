"""Turning an event into a step: what really happened, and why it failed."""

import posixpath
import re
from collections.abc import Sequence

from msgspec.structs import replace

from outrider.engine.learn.events import NEVER_RAN, Event, Outcome
from outrider.engine.learn.faults import Fault, diagnostics, error_lines
from outrider.engine.learn.obstacles import NO_FILE, find_obstacles, main_commands, missing_files, not_found_line
from outrider.engine.learn.paths import checkout_path, normal_path
from outrider.engine.learn.steps import CheckRun, LogOrigin, LogStep
from outrider.engine.learn.tool_errors import tool_fault
from outrider.engine.learn.wording import is_plain
from outrider.engine.toolchain.commands import Check, commands_of, find_checks
from outrider.engine.toolchain.output import plain, verdict

__all__ = ["digest_event", "line_filters"]

_REWRITES = (
    *("sed -i", "perl -pi", "perl -0pi", "cat >", "EOF' >", "EOF >", "git apply"),
    *("--fix", ":fix", "--write", ".write", "rubocop -a", "rubocop -A", "--autocorrect"),
)
_HIDDEN_FAILURES = ("not found", "o such file", "not permitted", "resolve host", "Cannot find ", "fatal: ")
"""A pipe or a later command hides these failures too."""
_NO_OUTPUT = ("", "(Bash completed with no output)", "(empty)", "(no output)")
_LINE_FILTERS = ("grep", "egrep", "rg", "awk", "select-string")
_SHOWS_FAILURES = re.compile(r"(?i)fail|error")
_TEST_NAME = re.compile(r"(?:func|def|fn) ([Tt]est\w+)")
_SUGGESTION = re.compile(r"Did you mean (?:one of these\?\s+)?(\S+?)\??(?:\s|$)")
_MAX_TEXT = 2000


def digest_event(event: Event, origin: LogOrigin, root: str) -> LogStep:
    paths = event.paths and tuple(checkout_path(path, event.cwd, root) for path in event.paths)
    text = "" if event.kind == "edit" else _clipped(event.text)
    if event.outcome in NEVER_RAN:
        return _never_ran(replace(event, text=text, paths=paths, output=_clipped(event.output)), origin, root)
    step = LogStep(replace(event, text=text, paths=paths, output=""), origin, root, event.outcome)
    if event.kind == "shell":
        return _digest_command(event, step)
    if event.outcome == "failed":
        return replace(step, faults=_tool_faults(event, paths, root))
    if event.kind == "edit":
        return replace(step, changed_files=True, new_tests=_tests_in(event.text))
    return step


def line_filters(line: str) -> list[tuple[str, ...]]:
    """Return the commands, such as `grep`, that choose which lines of a command's output are shown."""
    return [it.argv for it in commands_of(line) if it.before == "|" and it.program in _LINE_FILTERS]


def _never_ran(event: Event, origin: LogOrigin, root: str) -> LogStep:
    fault = tool_fault(event.tool, event.output) if event.outcome == "refused" and not event.by_hook else None
    return LogStep(event, origin, root, event.outcome, faults=(fault,) if fault else ())


def _tests_in(code: str) -> tuple[str, ...]:
    return tuple(_TEST_NAME.findall(code)) if " test" in code or " Test" in code else ()


def _tool_faults(event: Event, paths: Sequence[str], root: str) -> tuple[Fault, ...]:
    message = _clipped(event.output)
    if event.kind == "skill" and "Unknown skill" in message and is_plain(event.text):
        return (Fault("command", f"skill {event.text}", message, event.text),)
    if paths and NO_FILE.search(message):
        suggested = _SUGGESTION.search(message)
        folder = posixpath.join(root, posixpath.dirname(paths[0]))
        return (Fault("wrong-path", paths[0], message, checkout_path(suggested[1], folder, root) if suggested else ""),)
    fault = tool_fault(event.tool, message)
    return (fault,) if fault else ()


def _digest_command(event: Event, step: LogStep) -> LogStep:
    checks = find_checks(event.text)
    runs = tuple(CheckRun(check.category, check.family, check.command.argv) for check in checks)
    is_quiet = event.output[:100].strip() in _NO_OUTPUT
    step = replace(step, runs=runs, changed_files=_changes_files(event.text, checks), is_quiet=is_quiet)
    if event.outcome != "failed" and not checks and not _may_hide_failure(event.output):
        return step
    output = plain(event.output)
    outcome = _check_outcome(event, checks, output) if checks else event.outcome
    if checks and outcome == "ok" and event.outcome != "failed":
        return _passed(step, output)
    return _failed(replace(step, outcome=outcome), event.text, output)


def _changes_files(line: str, checks: Sequence[Check]) -> bool:
    return any(map(line.__contains__, _REWRITES)) or any(check.family == "format" for check in checks)


def _may_hide_failure(output: str) -> bool:
    """Long output is more likely the text of files, which may quote any error."""
    return len(output) < _MAX_TEXT and any(map(output.__contains__, _HIDDEN_FAILURES))


def _check_outcome(event: Event, checks: Sequence[Check], output: str) -> Outcome:
    """Return the outcome of a line's checks: from its exit code if that tells, or else from its output."""
    if event.outcome == "ok" and _success_is_the_checks(event.text, checks):
        return "ok"
    if event.outcome == "failed" and _failure_is_the_checks(event.text, checks):
        return "failed"
    outcome = verdict(output)
    # `| grep passed` shows a pass whatever else failed.
    if outcome == "ok" and not all(map(_lets_failures_through, line_filters(event.text))):
        return "unknown"
    return outcome


def _lets_failures_through(argv: Sequence[str]) -> bool:
    names_failures = bool(_SHOWS_FAILURES.search(" ".join(argv)))
    return names_failures != ("-v" in argv)


def _success_is_the_checks(line: str, checks: Sequence[Check]) -> bool:
    """Return whether exit code 0 means that every check passed: only `&&` follows the first."""
    commands = commands_of(line)
    texts = {check.command.text for check in checks if check.family != "format"}
    first = next((at for at, command in enumerate(commands) if command.text in texts), len(commands))
    return all(command.after in ("&&", "") for command in commands[first:])


def _failure_is_the_checks(line: str, checks: Sequence[Check]) -> bool:
    """Return whether another exit code means that a check failed: it came last, and nothing else could stop it."""
    texts = {check.command.text for check in checks}
    last = [command for command in commands_of(line) if command.program != "echo" or command.before != "&&"][-1:]
    could_stop_it = [command for command in main_commands(line) if command.after == "&&"]
    return all(command.text in texts for command in last + could_stop_it)


def _passed(step: LogStep, output: str) -> LogStep:
    has_warnings = "warning" in output and any(run.family == "lint" for run in step.runs)
    faults = tuple(diagnostics(output)) if has_warnings else ()
    return replace(step, outcome="ok", faults=faults, error_lines=error_lines(output))


def _failed(step: LogStep, line: str, output: str) -> LogStep:
    """Name the faults of a command that failed, or may have."""
    if not output:
        return step
    does_work = bool(main_commands(line))
    step = replace(step, not_found=not_found_line(output), error_lines=error_lines(output) if does_work else ())
    obstacles = find_obstacles(line, output)
    if obstacles and (step.event.outcome == "failed" or not obstacles[0].line.startswith("warning")):
        return replace(step, outcome="failed", faults=tuple(obstacles))
    return _with_diagnostics(step, line, output, does_work=does_work)


def _with_diagnostics(step: LogStep, line: str, output: str, *, does_work: bool) -> LogStep:
    faults = diagnostics(output) if step.runs or (does_work and step.outcome == "failed") else []
    if faults:
        has_errors = any("warning" not in fault.line for fault in faults)
        return replace(step, outcome="failed" if has_errors else step.outcome, faults=tuple(faults))
    return _with_missing_paths(step, line, output)


def _with_missing_paths(step: LogStep, line: str, output: str) -> LogStep:
    cwd = step.event.cwd
    # In a subfolder the path may be right, and the folder wrong.
    missing = dict(missing_files(line, output)) if normal_path(cwd) in (step.root, ".") else {}
    faults = tuple(Fault("wrong-path", checkout_path(path, cwd, step.root), shown) for path, shown in missing.items())
    if faults or "failed" not in (step.outcome, step.event.outcome):
        return replace(step, faults=faults)
    return replace(step, error=_clipped(output))


def _clipped(text: str) -> str:
    """Cut between words, since half a secret is no longer recognised."""
    return text if len(text) <= _MAX_TEXT else text[:_MAX_TEXT].rpartition(" ")[0]
