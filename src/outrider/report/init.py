"""What `init` did, and what is left for the user."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from outrider.engine.agents import SETUPS
from outrider.workflows.init.setup import InitResult

__all__ = ["describe_init", "describe_undo"]

_WOULD = {"created": "create", "changed": "change", "removed": "remove", "unchanged": "keep"}


def describe_init(result: InitResult) -> str:
    verb = "Would set up" if result.dry_run else "Set up"
    head = f"{verb if result.changed else 'Nothing to change for'} {_titles(result.agents)} in {result.repo}."
    lines = [head, "", f"  Tests:   {result.commands.test or 'none found'}"]
    if result.commands.setup:
        lines.append(f"  Set-up:  {result.commands.setup}")
    lines += _section("The hooks in these files act only in repositories where you ran init:", _file_lines(result))
    lines += _section("Would mend:" if result.dry_run else "Mended:", result.repairs)
    lines += _section("Broken:", result.problems)
    lines += _section("No tests will be run:", result.notes)
    if not result.dry_run:
        approvals = [f"{SETUPS[name].title}: {text}" for name, text in result.approvals.items()]
        lines += _section("outrider approves nothing for you. If you have not yet:", approvals)
    if result.changed and not result.dry_run:
        lines += ["", "Restart any agent that is running. `outrider init --undo` takes this out again."]
    return "\n".join(lines)


def describe_undo(result: InitResult) -> str:
    if not result.changed:
        return f"Nothing to undo in {result.repo}."
    verb = "Would switch" if result.dry_run else "Switched"
    lines = [f"{verb} outrider off for {_titles(result.agents)} in {result.repo}."]
    lines += _section("Files:", _file_lines(result))
    lines += _section("Left:", result.notes)
    if result.still_used:
        lines += ["", f"The settings of {_titles(result.still_used)} stay, because another repository uses them."]
    return "\n".join(lines)


def _titles(agents: Sequence[str]) -> str:
    *first, last = (SETUPS[name].title for name in agents)
    return f"{', '.join(first)} and {last}" if first else last


def _file_lines(result: InitResult) -> list[str]:
    width = max((len(_from_home(file.path)) for file in result.files), default=0)
    lines = []
    for file in result.files:
        change = _WOULD[file.change] if result.dry_run else file.change
        lines.append(f"{change:<10} {_from_home(file.path):<{width}}  {', '.join(file.parts)}")
    return lines


def _from_home(path: str) -> str:
    home = f"{Path.home().as_posix()}/"
    return f"~/{path.removeprefix(home)}" if path.startswith(home) else path


def _section(title: str, lines: Sequence[str]) -> Iterator[str]:
    if lines:
        yield from ("", title)
        yield from (f"  {line}" for line in lines)
