"""The configurations of a run, from the words in which the user gives them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace

from outrider.engine.agents import parse_agent
from outrider.engine.digests import digest_of
from outrider.engine.edits import Files
from outrider.engine.replay.records import CONTROLS, ReplayAgent
from outrider.errors import InputError

__all__ = ["read_configurations"]


def read_configurations(
    agents: Sequence[str], overlays: Mapping[str, Files], brief: Sequence[str], work: Sequence[str]
) -> list[ReplayAgent]:
    """`overlays`, `brief` and `work` name agents. Raises `InputError`."""
    by_name = {agent.name: agent for agent in map(_read_agent, agents)}
    if not by_name or len(by_name) < len(agents):
        raise InputError("give at least one agent, and each a name of its own, as in --agent tuned=claude")
    for flag, names in (("--overlay", overlays), ("--brief", brief), ("--work", work)):
        for name in names:
            if name not in by_name or by_name[name].is_control:
                known = ", ".join(agent.name for agent in by_name.values() if not agent.is_control) or "none"
                raise InputError(f"{flag} names {name}, which is not among your agents ({known})")
    for name, files in overlays.items():
        by_name[name] = replace(by_name[name], overlay=_digest(files))
    for name in brief:
        by_name[name] = replace(by_name[name], mode="brief")
    for name in work:  # The loop starts from the brief too.
        by_name[name] = replace(by_name[name], mode="work")
    return list(by_name.values())


def _read_agent(text: str) -> ReplayAgent:
    """Read a control, `CLIENT[:MODEL]`, `NAME=CLIENT[:MODEL]` or `NAME=COMMAND`."""
    name, has_command, _ = (part.strip() for part in text.partition("="))
    if name in CONTROLS:
        if has_command:
            raise InputError(f"{name} is the name of a control; give your agent another name")
        return ReplayAgent(name)
    try:
        choice = parse_agent(text)
    except InputError as error:
        raise InputError(f"{error}, or one of the controls {', '.join(CONTROLS)}") from error
    if choice.command is None:
        return ReplayAgent(choice.name, client=choice.name)
    with suppress(InputError):
        if parse_agent(choice.command).client:
            return ReplayAgent(choice.name, client=choice.command)
    return ReplayAgent(choice.name, choice.command)


def _digest(files: Files) -> str:
    return digest_of(*(part for path in sorted(files) for part in (path, *files[path])))[:12]
