"""How `init` gives an agent outrider's hooks, MCP server and skill.

All the files are the user's own, outside any repository. So git sees none, and each worktree is covered.
"""

import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from outrider.engine.hook.clients import HOOK_CLIENTS, EventKind

__all__ = [
    "CLAUDE_MATCHER",
    "NO_HOOKS",
    "TEST_SECONDS",
    "AgentSetup",
    "HookEntry",
    "HookPlace",
    "ServerEntry",
    "SetupContext",
    "WantedFile",
    "hook_group",
    "json_file",
    "seconds_for",
]

CLAUDE_MATCHER = "^(Bash|PowerShell|Monitor|mcp__.*)$"
TEST_SECONDS = 1800
"""How long a client waits for a stop or a `check`, which run the tests."""
NO_HOOKS = '{\n  "version": 1\n}\n'
_HOOK_SECONDS = 30


class HookEntry(NamedTuple):
    event: str
    item: dict[str, Any]
    """What goes into the event's list: a handler, or a group that holds one."""
    command: str
    is_guard: bool


class HookPlace(NamedTuple):
    """Where a hook stands in a settings file."""

    path: str
    event: str
    group: int | str
    handler: int | str


class ServerEntry(NamedTuple):
    parent: str
    """The key under which the client lists its MCP servers."""
    settings: dict[str, Any]


class WantedFile(NamedTuple):
    path: str
    format: Literal["json", "toml", "text"]
    parts: tuple[str, ...]
    """What it sets up, in a user's words."""
    hooks: tuple[HookEntry, ...] = ()
    server: ServerEntry | None = None
    text: str = ""
    """The whole of a file that is outrider's own, or what a new settings file starts from."""


class SetupContext(NamedTuple):
    home: str
    variables: Mapping[str, str]
    program: Sequence[str]
    """The words that start outrider."""
    skill: str
    plugin: str
    exists: Callable[[str], bool]

    def folder(self, variable: str, below_home: str = "") -> str:
        return self.variables.get(variable) or f"{self.home}/{below_home}".rstrip("/")

    @property
    def launch(self) -> dict[str, Any]:
        """Return the settings that start the MCP server."""
        return {"command": self.program[0], "args": [*self.program[1:], "mcp"]}

    def hook_words(self, client: str) -> list[str]:
        return [*self.program, "hook", "--client", client, "--init-only"]

    def hooks(self, client: str, make_item: Callable[[EventKind, str], dict[str, Any]]) -> tuple[HookEntry, ...]:
        command = shlex.join(self.hook_words(client))
        entries = []
        for event, kind in HOOK_CLIENTS[client].events.items():
            entries.append(HookEntry(event, make_item(kind, command), command, is_guard=kind == "tool"))
        return tuple(entries)

    def skill_file(self, folder: str = "") -> WantedFile:
        """By default it is in the folder that most agents share."""
        folder = folder or f"{self.home}/.agents"
        return WantedFile(f"{folder}/skills/outrider/SKILL.md", "text", ("skill",), text=self.skill)


class AgentSetup(NamedTuple):
    title: str
    files: Callable[[SetupContext], list[WantedFile]]
    """The first is in the agent's own folder."""
    approval: str = ""
    """What the user must still allow."""
    is_trusted: Callable[[Any, HookPlace], bool] | None = None
    """Whether the document of its second file shows that the user has allowed a hook. None if it never shows that."""
    switches: tuple[tuple[str, bool], ...] = ()
    """The settings that turn its hooks off, each with the value that does so."""
    project_settings: tuple[str, ...] = ()
    """The files of a repository that may also hold those switches, and hooks."""
    reads_comments: bool = False
    """Whether its JSON may hold comments."""


def json_file(
    path: str, *, hooks: tuple[HookEntry, ...] = (), server: ServerEntry | None = None, start: str = "{}\n"
) -> WantedFile:
    parts = [name for name, entry in {"hooks": hooks, "MCP server": server}.items() if entry]
    return WantedFile(path, "json", tuple(parts), hooks, server, start)


def hook_group(kind: EventKind, command: str, matcher: str = CLAUDE_MATCHER, per_second: int = 1) -> dict[str, Any]:
    """Return a hook in the form that Claude Code introduced."""
    handlers = [{"type": "command", "command": command, "timeout": seconds_for(kind) * per_second}]
    return {"matcher": matcher, "hooks": handlers} if kind == "tool" else {"hooks": handlers}


def seconds_for(kind: EventKind) -> int:
    return TEST_SECONDS if kind == "stop" else _HOOK_SECONDS
