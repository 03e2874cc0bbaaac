"""Claude Code."""

from outrider.engine.agents.model import (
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
    hook_group,
    json_file,
)
from outrider.engine.toolchain.file_names import expand

__all__ = ["CLIENT", "SETUP"]


def _start(request: RoundRequest) -> ClientCommand:
    # `acceptEdits` alone would not let it run tests. The user's MCP servers could act outside the sandbox.
    arguments = ["claude", "-p", "--output-format", "json", "--permission-mode", "acceptEdits", "--strict-mcp-config"]
    if request.web_search:
        arguments += ["--allowedTools", "Bash,WebSearch,WebFetch"]
    else:
        arguments += ["--allowedTools", "Bash", "--disallowedTools", "WebSearch,WebFetch"]
    if request.model:
        arguments += ["--model", request.model]
    if request.conversation:
        arguments += ["--resume", request.conversation]
    if request.max_turns is not None:
        arguments += ["--max-turns", str(request.max_turns)]
    if request.max_cost_usd is not None:
        arguments += ["--max-budget-usd", str(request.max_cost_usd)]
    # It ignores TMPDIR.
    return ClientCommand(arguments, {"CLAUDE_CODE_TMPDIR": request.temp, "DISABLE_AUTOUPDATER": "1"})


def _read(output: ClientOutput) -> ClientReport:
    result = events_of(output.stdout).get("result", [])[-1:]
    inputs = "usage.input_tokens", "usage.cache_read_input_tokens", "usage.cache_creation_input_tokens"
    usage = AgentUsage(
        total(result, "total_cost_usd"),
        whole(result, *inputs),
        whole(result, "usage.output_tokens"),
        whole(result, "num_turns"),
    )
    ending = text_at(result, "terminal_reason")
    message = text_at(result, "result")
    return ClientReport(
        usage,
        text_at(result, "session_id") or None,
        message,
        is_capped=ending in ("max_turns", "budget_exhausted"),
        # The `subtype` is `success` even then.
        provider_error=(message or ending) if ending == "api_error" else None,
    )


CLIENT = AgentClient(
    name="claude",
    title="Claude Code",
    start=_start,
    read=_read,
    caps=("turns", "cost"),
    cumulative=("cost_usd",),
    variables=("ANTHROPIC_*", "CLAUDE_CODE_OAUTH_TOKEN", "AWS_BEARER_TOKEN_BEDROCK"),
    state=(".claude",),
    settings=expand("""
        .claude.json .claude/{settings.json,settings.local.json,keybindings.json,CLAUDE.md}
        .claude/{hooks,plugins,skills,commands,agents,rules,output-styles}
    """),
    overrides=(".claude/.config.json", ".claude/local"),
    separate=(".claude/shell-snapshots", ".claude/session-env"),
    history=(".claude/projects", ".claude/file-history"),
    history_files=(".claude/history.jsonl",),
)


def _settings_files(context: SetupContext) -> list[WantedFile]:
    folder = context.folder("CLAUDE_CONFIG_DIR", ".claude")
    server = ServerEntry("mcpServers", {"type": "stdio", **context.launch})
    return [
        json_file(f"{folder}/settings.json", hooks=context.hooks("claude", hook_group)),
        json_file(f"{context.folder('CLAUDE_CONFIG_DIR')}/.claude.json", server=server),
        context.skill_file(folder),
    ]


SETUP = AgentSetup(
    CLIENT.title,
    _settings_files,
    approval="Allow outrider's tools when it asks.",
    switches=(("disableAllHooks", True),),
    project_settings=(".claude/settings.json", ".claude/settings.local.json"),
)
