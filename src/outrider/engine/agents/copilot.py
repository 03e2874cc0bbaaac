"""GitHub Copilot CLI."""

from typing import Any

from outrider.engine.agents.model import (
    AgentClient,
    AgentUsage,
    ClientCommand,
    ClientOutput,
    ClientReport,
    RoundRequest,
)
from outrider.engine.agents.output import events_of, json_object, text_at, whole
from outrider.engine.agents.setup import (
    NO_HOOKS,
    TEST_SECONDS,
    AgentSetup,
    ServerEntry,
    SetupContext,
    WantedFile,
    json_file,
    seconds_for,
)
from outrider.engine.hook.clients import EventKind
from outrider.engine.toolchain.file_names import expand

__all__ = ["CLIENT", "SETUP"]

_REPORT = "copilot-usage.json"


def _start(request: RoundRequest) -> ClientCommand:
    # Its built-in MCP server could write to GitHub.
    arguments = ["copilot", "--allow-all-tools", "--no-ask-user", "--no-auto-update", "--disable-builtin-mcps"]
    arguments += ["--output-format", "json", "--usage-output-file", f"{request.folder}/{_REPORT}"]
    if request.model:
        arguments += ["--model", request.model]
    if request.conversation:
        arguments.append(f"--resume={request.conversation}")
    if request.is_confined:  # It would refuse a command that names a path outside the workspace, such as a Python's.
        arguments.append("--allow-all-paths")
    if not request.web_search:  # The last one searches the user's other conversations, in the cloud too.
        arguments += ["--excluded-tools", "web_search", "web_fetch", "session_store_sql"]
    return ClientCommand(arguments)


def _read(output: ClientOutput) -> ClientReport:
    events = events_of(output.stdout)
    report = [json_object(output.report)]
    usage = AgentUsage(
        input_tokens=whole(report, "modelMetrics.*.usage.inputTokens"),
        output_tokens=whole(report, "modelMetrics.*.usage.outputTokens"),
        turns=whole(report, "modelMetrics.*.requests.count"),
    )
    error = text_at(events.get("session.error", []), "data.message")
    return ClientReport(
        usage,
        text_at(events.get("result", []), "sessionId") or None,
        text_at(events.get("assistant.message", []), "data.content"),
        provider_error=error if error and output.exit_code else None,
    )


CLIENT = AgentClient(
    name="copilot",
    title="Copilot CLI",
    start=_start,
    read=_read,
    report_file=_REPORT,
    cumulative=("input_tokens", "output_tokens", "turns"),
    # GH_TOKEN is left out, since it could push. COPILOT_GITHUB_TOKEN can be limited to Copilot's requests.
    variables=("COPILOT_*",),
    state=(".copilot",),
    settings=expand("""
        .copilot/{settings.json,mcp-config.json,lsp-config.json,permissions-config.json}
        .copilot/{copilot-instructions.md,instructions,hooks,skills,agents,extensions,installed-plugins,pkg}
    """),
    separate=(".cache/copilot",),
    history=(".copilot/session-state",),
    history_files=(".copilot/session-store.db*",),
)


def _settings_files(context: SetupContext) -> list[WantedFile]:
    folder = context.folder("COPILOT_HOME", ".copilot")
    settings = {"type": "local", **context.launch, "tools": ["*"], "timeout": TEST_SECONDS * 1000}
    return [
        json_file(f"{folder}/mcp-config.json", server=ServerEntry("mcpServers", settings)),
        json_file(f"{folder}/hooks/outrider.json", hooks=context.hooks("copilot", _hook), start=NO_HOOKS),
        context.skill_file(),
    ]


def _hook(kind: EventKind, command: str) -> dict[str, Any]:
    return {"type": "command", "command": command, "timeoutSec": seconds_for(kind)}


SETUP = AgentSetup(CLIENT.title, _settings_files, approval="Allow outrider's tools when it asks.")
