"""OpenCode."""

import json

from outrider.engine.agents.model import (
    PROVIDER_VARIABLES,
    AgentClient,
    AgentUsage,
    ClientCommand,
    ClientOutput,
    ClientReport,
    RoundRequest,
)
from outrider.engine.agents.output import events_of, text_at, total, whole
from outrider.engine.agents.setup import (
    AgentSetup,
    ServerEntry,
    SetupContext,
    WantedFile,
    json_file,
)
from outrider.engine.toolchain.file_names import expand

__all__ = ["CLIENT", "SETUP"]


def _start(request: RoundRequest) -> ClientCommand:
    arguments = ["opencode", "run", "--format", "json"]
    if request.model:
        arguments += ["--model", request.model]
    if request.conversation:
        arguments += ["--session", request.conversation]
    # A path outside the workspace would otherwise be a question for the user, and end the round.
    permissions = {"external_directory": "allow"} if request.is_confined else {}
    if not request.web_search:
        permissions |= dict.fromkeys(("webfetch", "websearch", "codesearch"), "deny")
    settings: dict[str, object] = {"autoupdate": False, "permission": permissions}
    if request.max_turns is not None:
        settings["agent"] = {"build": {"steps": request.max_turns}}
    return ClientCommand(arguments, {"OPENCODE_CONFIG_CONTENT": json.dumps(settings)})


def _read(output: ClientOutput) -> ClientReport:
    events = events_of(output.stdout)
    steps = events.get("step_finish", [])
    errors = events.get("error", [])
    usage = AgentUsage(
        total(steps, "part.cost"),
        whole(steps, "part.tokens.input", "part.tokens.cache.*"),
        whole(steps, "part.tokens.output", "part.tokens.reasoning"),
        len(steps) or None,
    )
    is_providers = text_at(errors, "error.name") in ("APIError", "ProviderAuthError")
    return ClientReport(
        usage,
        text_at(steps + errors, "sessionID") or None,
        text_at(events.get("text", []), "part.text") or text_at(errors, "error.data.message"),
        provider_error=text_at(errors, "error.data.message") if is_providers else None,
    )


CLIENT = AgentClient(
    name="opencode",
    title="OpenCode",
    start=_start,
    read=_read,
    caps=("turns",),
    variables=("OPENCODE_*", *PROVIDER_VARIABLES),
    state=(".local/share/opencode", ".local/state/opencode", ".config/opencode"),
    settings=expand("""
        .config/opencode/{opencode.json,opencode.jsonc,config.json,tui.json,package.json,node_modules}
        .config/opencode/{plugin,tool,skill,agent,command}{,s}
    """),
    overrides=(".config/opencode/AGENTS.md", ".config/opencode/config"),
    separate=(".cache/opencode",),
    history=(".local/share/opencode",),
    login=(".local/share/opencode/auth.json",),
)


def _settings_files(context: SetupContext) -> list[WantedFile]:
    folder = f"{context.folder('XDG_CONFIG_HOME', '.config')}/opencode"
    name = "opencode.json"
    if context.exists(f"{folder}/opencode.jsonc") and not context.exists(f"{folder}/{name}"):
        name = "opencode.jsonc"
    server = ServerEntry("mcp", {"type": "local", "command": [*context.program, "mcp"]})
    plugin = context.plugin.replace("HOOK_COMMAND", json.dumps(context.hook_words("opencode")))
    return [
        json_file(f"{folder}/{name}", server=server),
        WantedFile(f"{folder}/plugins/outrider.js", "text", ("hooks",), text=plugin),
        context.skill_file(),
    ]


SETUP = AgentSetup(CLIENT.title, _settings_files, reads_comments=True)
