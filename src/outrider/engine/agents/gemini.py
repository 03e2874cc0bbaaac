"""Gemini CLI."""

import json

from outrider.engine.agents.model import (
    AgentClient,
    AgentUsage,
    ClientOutput,
    ClientReport,
    Invocation,
    RoundRequest,
)
from outrider.engine.agents.output import events_of, text_at, whole

__all__ = ["CLIENT"]

_TURN_CAP_EXIT_CODE = 53


def _start(request: RoundRequest) -> Invocation:
    arguments = ["gemini", "--skip-trust", "--approval-mode", "yolo", "--output-format", "stream-json"]
    if request.model:
        arguments += ["--model", request.model]
    if request.conversation:
        arguments += ["--resume", request.conversation]
    settings: dict[str, object] = {}
    if request.max_turns is not None:
        settings["model"] = {"maxSessionTurns": request.max_turns}
    if not request.web_search:
        settings["tools"] = {"exclude": ["google_web_search", "web_fetch"]}
    variables = {"GEMINI_CLI_SYSTEM_DEFAULTS_PATH": f"{request.folder}/gemini.json"} if settings else {}
    return Invocation(arguments, variables, {"gemini.json": json.dumps(settings)})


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
    caps=("turns",),
    variables=("GEMINI_*", "GOOGLE_API_KEY"),
    state=(".gemini",),
    settings=(".gemini/settings.json", ".gemini/GEMINI.md", ".gemini/extensions", ".gemini/skills", ".gemini/policies"),
)
