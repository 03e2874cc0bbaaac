"""mini-swe-agent. It cannot resume a conversation, and has no web search."""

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
from outrider.engine.agents.output import json_object, text_at, total, whole

__all__ = ["CLIENT"]

_REPORT = "mini-trajectory.json"
_SETTINGS = "mini-round.yaml"
_PROVIDER_ERRORS = (
    *("AuthenticationError", "PermissionDeniedError", "RateLimitError", "BadRequestError", "NotFoundError"),
    *("APIError", "APIConnectionError", "InternalServerError", "ServiceUnavailableError", "Timeout"),
)


def _start(request: RoundRequest) -> ClientCommand:
    # The task goes in a settings file, because it may be too long for an argument.
    limits = {"step_limit": request.max_turns, "cost_limit": request.max_cost_usd}
    settings = {"run": {"task": request.prompt}, "agent": {name: cap for name, cap in limits.items() if cap}}
    arguments = ["mini", "--yolo", "--exit-immediately", "--output", f"{request.folder}/{_REPORT}"]
    arguments += ["--config", "mini.yaml", "--config", f"{request.folder}/{_SETTINGS}"]
    # The default class asks the terminal for new limits when it reaches one.
    arguments += ["--agent-class", "default"]
    if request.model:
        arguments += ["--model", request.model]
    variables = {"MSWEA_CONFIGURED": "true"}
    if request.max_cost_usd is None:  # Otherwise it must stop at a model whose price it does not know.
        variables["MSWEA_COST_TRACKING"] = "ignore_errors"
    return ClientCommand(arguments, variables, {_SETTINGS: _as_yaml(settings)})


def _as_yaml(settings: object) -> str:
    """Return JSON that YAML reads alike: it joins no surrogate pairs, and refuses some control characters."""
    text = json.dumps(settings, ensure_ascii=False)
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08x}" for letter in text)


def _read(output: ClientOutput) -> ClientReport:
    trajectory = json_object(output.report)
    messages = trajectory.get("messages")
    messages = messages if isinstance(messages, list) else []
    usage = AgentUsage(
        # A cost of nothing means that it has no price for the model.
        total([trajectory], "info.model_stats.instance_cost") or None,
        whole(messages, "extra.response.usage.prompt_tokens"),
        whole(messages, "extra.response.usage.completion_tokens"),
        whole([trajectory], "info.model_stats.api_calls"),
    )
    ending = text_at([trajectory], "info.exit_status")
    message = text_at(messages, "content")
    return ClientReport(
        usage,
        message=message,
        is_capped=ending == "LimitsExceeded",
        provider_error=(message or ending) if ending in _PROVIDER_ERRORS else None,
    )


CLIENT = AgentClient(
    name="mini",
    title="mini-swe-agent",
    start=_start,
    read=_read,
    report_file=_REPORT,
    caps=("turns", "cost"),
    variables=("MSWEA_*", *PROVIDER_VARIABLES),
    state=(".config/mini-swe-agent",),
    settings=(".config/mini-swe-agent/.env",),
)
