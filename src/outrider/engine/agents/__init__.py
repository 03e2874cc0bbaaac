"""The coding agents that outrider knows by name. Each has one file, and a row in `CLIENTS`."""

import re
from typing import NamedTuple

from outrider.engine.agents import aider, claude, codex, copilot, cursor, gemini, mini, opencode
from outrider.engine.agents.model import PROVIDER_VARIABLES, AgentClient
from outrider.errors import InputError

__all__ = ["CLIENTS", "SETUPS", "AgentChoice", "parse_agent"]

CLIENTS = {
    client.name: client
    for client in (
        claude.CLIENT,
        codex.CLIENT,
        gemini.CLIENT,
        opencode.CLIENT,
        copilot.CLIENT,
        aider.CLIENT,
        mini.CLIENT,
    )
}
SETUPS = {
    "claude": claude.SETUP,
    "codex": codex.SETUP,
    "gemini": gemini.SETUP,
    "copilot": copilot.SETUP,
    "opencode": opencode.SETUP,
    "cursor": cursor.SETUP,
}
"""The agents that `init` can set up, by the names of their programs."""


class AgentChoice(NamedTuple):
    """An agent as the user gave it: a known client with an optional model, or else any command."""

    name: str
    command: str | None = None
    model: str | None = None

    @property
    def client(self) -> AgentClient | None:
        return None if self.command else CLIENTS[self.name.partition(":")[0]]

    @property
    def clients_used(self) -> list[AgentClient]:
        """The clients whose login and state it needs. A command needs those that it, or its name, mentions."""
        if self.client:
            return [self.client]
        words = re.findall(r"(?<![\w.-])[a-z]+(?![\w./])", f"{self.name} {self.command}")
        return [client for name, client in CLIENTS.items() if name in words]

    @property
    def variables(self) -> tuple[str, ...]:
        """Patterns for its own variables. A command keeps the providers' keys, and each API key that it mentions."""
        patterns = [pattern for client in self.clients_used for pattern in client.variables]
        if self.command:
            patterns += [*PROVIDER_VARIABLES, *re.findall(r"\$\{?(\w+_API_KEY)\b", self.command)]
        return tuple(patterns)


def parse_agent(text: str) -> AgentChoice:
    """Read `claude`, `claude:MODEL` or `NAME=COMMAND`. Raises `InputError`."""
    name, equals, command = (part.strip() for part in text.partition("="))
    client, colon, model = name.partition(":")
    if len(name.split()) == 1 and name.isprintable():
        if command:
            return AgentChoice(name, command)
        if not equals and client in CLIENTS and bool(colon) == bool(model) and not model.startswith("-"):
            return AgentChoice(name, model=model or None)
    known = ", ".join(CLIENTS)
    raise InputError(f"{text!r} is not an agent; write NAME=COMMAND, or one of {known}, with :MODEL to choose a model")
