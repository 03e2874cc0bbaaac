"""The events of every client in one shape."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from outrider.engine.hook.clients import EventKind, HookClient

__all__ = ["HookEvent", "read_event"]

_FOLDER_ARGUMENTS = ("dir_path", "workdir")
_LASTING_TASKS = ("shell", "monitor")


class HookEvent(NamedTuple):
    kind: EventKind | None
    """None for an event that outrider does not answer."""
    session: str
    folder: str
    """Where the agent is. It is empty if the client does not say."""
    tool: str = ""
    arguments: Mapping[str, object] = {}
    tool_folder: str = ""
    """Where the tool runs, from `folder`."""


def read_event(client: HookClient, event: Mapping[str, Any]) -> HookEvent:
    kind = _kind_of(client, event)
    session = str(event.get("session_id") or event.get("conversation_id") or "")
    roots = event.get("workspace_roots") or [""]
    folder = str(event.get("cwd") or roots[0])
    if kind != "tool":
        return HookEvent(kind, session, folder)
    tool, arguments = _tool_call(event)
    named_folders = [arguments[name] for name in _FOLDER_ARGUMENTS if arguments.get(name)]
    return HookEvent(kind, session, folder, tool, arguments, str(named_folders[0]) if named_folders else "")


def _kind_of(client: HookClient, event: Mapping[str, Any]) -> EventKind | None:
    kind = client.events.get(str(event.get("hook_event_name")))
    if kind is None and "tool_name" in event:
        return "tool"
    if kind == "stop" and not _is_finished(event):
        return None
    return kind


def _is_finished(event: Mapping[str, Any]) -> bool:
    """An agent also stops when it is interrupted, or waits for a subagent. A server that it left running is no wait."""
    if event.get("status") in ("aborted", "error"):
        return False
    return all(task.get("type") in _LASTING_TASKS for task in event.get("background_tasks") or ())


def _tool_call(event: Mapping[str, Any]) -> tuple[str, Mapping[str, object]]:
    """Return a tool's name and arguments. Where the client names the server apart, it is `mcp__SERVER__TOOL`."""
    if "tool_name" not in event:  # Cursor has an event of its own for the shell.
        return "Bash", {"command": event["command"]}
    tool, arguments = event["tool_name"], event["tool_input"]
    if isinstance(arguments, str):  # Cursor sends JSON as text. Other text is a patch.
        arguments = json.loads(arguments) if arguments.startswith("{") else {}
    if context := event.get("mcp_context"):
        tool = f"mcp__{context['server_name']}__{context['tool_name']}"
    elif server := event.get("mcp_server_name"):
        tool = f"mcp__{server}__{tool}"
    return tool, arguments
