"""Cursor, from its documentation. outrider sets it up, but does not start it."""

from typing import Any

from outrider.engine.agents.setup import (
    NO_HOOKS,
    AgentSetup,
    ServerEntry,
    SetupContext,
    WantedFile,
    json_file,
    seconds_for,
)
from outrider.engine.hook.clients import EventKind

__all__ = ["SETUP"]


def _settings_files(context: SetupContext) -> list[WantedFile]:
    folder = f"{context.home}/.cursor"
    return [
        json_file(f"{folder}/hooks.json", hooks=context.hooks("cursor", _hook), start=NO_HOOKS),
        json_file(f"{folder}/mcp.json", server=ServerEntry("mcpServers", context.launch)),
        context.skill_file(),
    ]


def _hook(kind: EventKind, command: str) -> dict[str, Any]:
    return {"command": command, "timeout": seconds_for(kind)}


SETUP = AgentSetup(
    "Cursor", _settings_files, approval="Trust this workspace, and approve outrider's MCP server.", reads_comments=True
)
