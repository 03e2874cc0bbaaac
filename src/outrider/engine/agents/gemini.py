"""Gemini CLI. It takes a cap on turns only from its own settings, as `model.maxSessionTurns`."""

from functools import partial

from outrider.engine.agents.model import (
    AgentClient,
    AgentUsage,
    ClientCommand,
    ClientOutput,
    ClientReport,
    RoundRequest,
)
from outrider.engine.agents.output import events_of, text_at, whole
from outrider.engine.agents.setup import (
    TEST_SECONDS,
    AgentSetup,
    ServerEntry,
    SetupContext,
    WantedFile,
    hook_group,
    json_file,
)
from outrider.engine.toolchain.file_names import expand

__all__ = ["CLIENT", "SETUP"]

_TURN_CAP_EXIT_CODE = 53
_POLICY = "gemini-policy.toml"
_NO_WEB = '[[rule]]\ntoolName = ["google_web_search", "web_fetch"]\ndecision = "deny"\npriority = 999\n'


def _start(request: RoundRequest) -> ClientCommand:
    arguments = ["gemini", "--skip-trust", "--approval-mode", "yolo", "--output-format", "stream-json"]
    if request.model:
        arguments += ["--model", request.model]
    if request.conversation:
        arguments += ["--resume", request.conversation]
    if request.web_search:
        return ClientCommand(arguments)
    return ClientCommand([*arguments, "--policy", f"{request.folder}/{_POLICY}"], files={_POLICY: _NO_WEB})


def _read(output: ClientOutput) -> ClientReport:
    events = events_of(output.stdout)
    result = events.get("result", [])[-1:]
    usage = AgentUsage(None, whole(result, "stats.input_tokens"), whole(result, "stats.output_tokens"))
    replies = [event for event in events.get("message", []) if event.get("role") == "assistant"]
    error = text_at(result, "error.message")
    return ClientReport(
        usage,
        text_at(events.get("init", []), "session_id") or None,
        "".join(text_at([reply], "content") for reply in replies),
        is_capped=output.exit_code == _TURN_CAP_EXIT_CODE,
        provider_error=error if "API Error" in error else None,
    )


CLIENT = AgentClient(
    name="gemini",
    title="Gemini CLI",
    start=_start,
    read=_read,
    variables=("GEMINI_*", "GOOGLE_API_KEY"),
    state=(".gemini",),
    settings=expand("""
        .gemini/{settings.json,trustedFolders.json,trusted_hooks.json,GEMINI.md}
        .gemini/{extensions,skills,policies,commands,agents,hooks}
    """),
    overrides=(".gemini/.env",),
    separate=(".gemini/tmp/bin",),
    history=(".gemini/tmp", ".gemini/history"),
)


def _settings_files(context: SetupContext) -> list[WantedFile]:
    # Its time limits are in milliseconds.
    hooks = context.hooks("gemini", partial(hook_group, matcher="^(run_shell_command|mcp_.*)$", per_second=1000))
    server = ServerEntry("mcpServers", {**context.launch, "timeout": TEST_SECONDS * 1000})
    path = f"{context.folder('GEMINI_CLI_HOME')}/.gemini/settings.json"
    return [json_file(path, hooks=hooks, server=server), context.skill_file()]


SETUP = AgentSetup(
    CLIENT.title,
    _settings_files,
    approval="Trust this folder, and allow outrider's tools when it asks.",
    switches=(("hooksConfig.enabled", False),),
    project_settings=(".gemini/settings.json",),
    reads_comments=True,
)
