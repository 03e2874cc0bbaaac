"""OpenAI's Codex CLI."""

from typing import Any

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
    HookPlace,
    ServerEntry,
    SetupContext,
    WantedFile,
    hook_group,
    json_file,
)
from outrider.engine.documents import value_at
from outrider.engine.toolchain.file_names import expand

__all__ = ["CLIENT", "SETUP"]


def _start(request: RoundRequest) -> ClientCommand:
    # Its own sandbox cannot start inside every one of ours, so it is used only where ours is off.
    sandbox = "danger-full-access" if request.is_confined else "workspace-write"
    arguments = ["codex", "exec", "--json", "--skip-git-repo-check", "--sandbox", sandbox]
    if not request.web_search:
        arguments += ["--config", 'web_search="disabled"']
    if request.model:
        arguments += ["--model", request.model]
    if request.conversation:
        arguments += ["resume", request.conversation]
    return ClientCommand([*arguments, "-"])


def _read(output: ClientOutput) -> ClientReport:
    events = events_of(output.stdout)
    completed = events.get("turn.completed", [])[-1:]
    # What Codex calls a turn is the whole prompt, so its steps are counted instead.
    items = events.get("item.completed", [])
    steps = [item for item in items if text_at([item], "item.type") not in ("reasoning", "error")]
    usage = AgentUsage(
        input_tokens=whole(completed, "usage.input_tokens"),
        output_tokens=whole(completed, "usage.output_tokens"),
        turns=len(steps) or None,
    )
    return ClientReport(
        usage,
        text_at(events.get("thread.started", []), "thread_id") or None,
        text_at(steps, "item.text"),
        provider_error=text_at(events.get("turn.failed", []), "error.message") or None,
    )


CLIENT = AgentClient(
    name="codex",
    title="Codex",
    start=_start,
    read=_read,
    cumulative=("input_tokens", "output_tokens"),
    variables=("OPENAI_*", "CODEX_*", "AZURE_OPENAI_*"),
    state=(".codex",),
    settings=expand(".codex/{config.toml,hooks.json,AGENTS.md,.env,rules,packages,skills,prompts,agents,plugins}"),
    overrides=(".codex/AGENTS.override.md",),
    separate=(".codex/shell_snapshots", ".codex/tmp"),
    history=(".codex/sessions", ".codex/archived_sessions", ".codex/memories"),
    history_files=(".codex/history.jsonl", ".codex/*.sqlite*"),
    database_variable="CODEX_SQLITE_HOME",
)


def _settings_files(context: SetupContext) -> list[WantedFile]:
    folder = context.folder("CODEX_HOME", ".codex")
    # It starts a server with next to no variables. These hold no credential.
    variables = ["OUTRIDER_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "GH_HOST", "GITHUB_API_URL"]
    variables += ["VIRTUAL_ENV", "CONDA_PREFIX", "JAVA_HOME", "CARGO_HOME", "RUSTUP_HOME", "GOPATH"]
    server = ServerEntry("mcp_servers", {**context.launch, "tool_timeout_sec": TEST_SECONDS, "env_vars": variables})
    return [
        json_file(f"{folder}/hooks.json", hooks=context.hooks("codex", hook_group)),
        WantedFile(f"{folder}/config.toml", "toml", ("MCP server",), server=server),
        context.skill_file(),
    ]


def _is_trusted(config: Any, hook: HookPlace) -> bool:
    # Codex writes `PreToolUse` as `pre_tool_use` here.
    event = "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in hook.event).removeprefix("_")
    state = value_at(config, ["hooks", "state", f"{hook.path}:{event}:{hook.group}:{hook.handler}"])
    return isinstance(state, dict) and "trusted_hash" in state and state.get("enabled") is not False


SETUP = AgentSetup(
    CLIENT.title,
    _settings_files,
    approval="Open /hooks and trust outrider's hooks. Until then it skips them without a word.",
    is_trusted=_is_trusted,
    switches=(("features.hooks", False), ("features.codex_hooks", False)),
)
