"""OpenAI's Codex CLI."""

from outrider.engine.agents.model import (
    AgentClient,
    AgentUsage,
    ClientCommand,
    ClientOutput,
    ClientReport,
    RoundRequest,
)
from outrider.engine.agents.output import events_of, text_at, whole

__all__ = ["CLIENT"]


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
    settings=(".codex/config.toml", ".codex/hooks.json", ".codex/AGENTS.md", ".codex/rules", ".codex/packages"),
)
