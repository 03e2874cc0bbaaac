"""aider."""

import re

from outrider.engine.agents.model import (
    PROVIDER_VARIABLES,
    AgentClient,
    AgentUsage,
    ClientCommand,
    ClientOutput,
    ClientReport,
    RoundRequest,
)
from outrider.engine.agents.output import events_of, total, whole

__all__ = ["CLIENT"]

_REPORT = "aider-usage.jsonl"
_HISTORY = "aider-history.md"
_PROVIDER_ERROR = re.compile(r"^litellm\.\w+Error: .*(?:\n.+)?", re.MULTILINE)


def _start(request: RoundRequest) -> ClientCommand:
    arguments = ["aider", "--yes-always", "--no-auto-commits", "--no-gitignore", "--no-detect-urls", "--no-pretty"]
    # Without streaming, its token counts are the provider's own.
    arguments += ["--no-stream", "--no-check-update", "--no-show-release-notes", "--no-show-model-warnings"]
    arguments += ["--no-analytics", "--analytics-log", f"{request.folder}/{_REPORT}"]
    arguments += ["--chat-history-file", f"{request.folder}/{_HISTORY}"]
    arguments += ["--input-history-file", f"{request.folder}/aider-input", "--message-file", request.task_file]
    if request.model:
        arguments += ["--model", request.model]
    if request.conversation:
        return ClientCommand([*arguments, "--restore-chat-history"])
    return ClientCommand(arguments, files={_HISTORY: ""})


def _read(output: ClientOutput) -> ClientReport:
    replies = events_of(output.report, "event").get("message_send", [])
    usage = AgentUsage(
        # A cost of nothing means that it has no price for the model.
        total(replies, "properties.cost") or None,
        whole(replies, "properties.prompt_tokens"),
        whole(replies, "properties.completion_tokens"),
        len(replies) or None,
    )
    # It exits with 0 when the provider refuses. An error that a reply follows was retried with success.
    errors = _PROVIDER_ERROR.findall(output.stdout.rpartition("\nTokens: ")[2])
    return ClientReport(usage, _HISTORY, output.stdout, provider_error=errors[-1] if errors else None)


CLIENT = AgentClient(
    name="aider",
    title="aider",
    start=_start,
    read=_read,
    report_file=_REPORT,
    variables=("AIDER_*", *PROVIDER_VARIABLES),
    state=(".aider",),
    settings=(".aider.conf.yml", ".aider/oauth-keys.env"),
)
