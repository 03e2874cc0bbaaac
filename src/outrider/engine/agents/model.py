"""What outrider knows of an agent's client, and what one round of it asks and reports."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from msgspec.structs import astuple

from outrider.engine.records import Record

__all__ = [
    "PROVIDER_VARIABLES",
    "AgentClient",
    "AgentRound",
    "AgentUsage",
    "ClientCommand",
    "ClientOutput",
    "ClientReport",
    "RoundOutcome",
    "RoundRequest",
    "total_usage",
]

PROVIDER_VARIABLES = (
    *("ANTHROPIC_*", "OPENAI_*", "AZURE_OPENAI_*", "AZURE_API_*", "GEMINI_*", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_*"),
    *("AWS_BEARER_TOKEN_BEDROCK", "OPENROUTER_*", "DEEPSEEK_*", "MISTRAL_*", "GROQ_*", "XAI_*", "TOGETHER*"),
    *("FIREWORKS_*", "CEREBRAS_*", "COHERE_*", "MOONSHOT_*", "DASHSCOPE_*", "OLLAMA_*", "LITELLM_*", "LLM_*"),
)
"""The variables of the model providers, for a client that can use any of them."""


class AgentUsage(Record, frozen=True):
    """A figure is None where the client does not say."""

    cost_usd: float | None = None
    input_tokens: int | None = None
    """Cached tokens are included."""
    output_tokens: int | None = None
    turns: int | None = None
    """How many times the model answered."""

    @property
    def tokens(self) -> int | None:
        if self.input_tokens is None and self.output_tokens is None:
            return None
        return (self.input_tokens or 0) + (self.output_tokens or 0)


def total_usage(usages: Iterable[AgentUsage]) -> AgentUsage:
    """Add usages up. A figure stays None if none of them has it."""
    totals = []
    for figures in zip(*map(astuple, usages), strict=True):
        known = [figure for figure in figures if figure is not None]
        totals.append(round(sum(known), 6) if known else None)
    return AgentUsage(*totals)


RoundOutcome = Literal["finished", "capped", "timeout", "crashed", "provider-error", "not-started"]
"""`provider-error` and `not-started` are not the agent's failures. After any outcome, the workspace may hold work."""


class AgentRound(Record, frozen=True, kw_only=True):
    agent: str
    outcome: RoundOutcome
    reason: str = ""
    retry_at: datetime | None = None
    """When the provider says to try again."""
    exit_code: int | None
    seconds: float
    usage: AgentUsage
    """Of this round alone."""
    reported: AgentUsage
    """As the client gave it, perhaps for the whole conversation. The next round's share is worked out from it."""
    conversation: str | None = None
    """None if the agent cannot resume, so that its next prompt must hold the whole task again."""
    output: str = ""
    """The end of what the agent said, redacted."""


class RoundRequest(NamedTuple):
    prompt: str
    task_file: str
    folder: str
    """Where the client's own files go, so that they stay out of the patch. It lasts from round to round."""
    temp: str
    is_confined: bool
    model: str | None = None
    conversation: str | None = None
    """The one to resume."""
    max_turns: int | None = None
    max_cost_usd: float | None = None
    """For this round alone."""
    web_search: bool = True


class ClientCommand(NamedTuple):
    """How to start a client. The prompt is on its standard input."""

    arguments: list[str]
    variables: Mapping[str, str] = {}
    files: Mapping[str, str] = {}
    """To be written in the request's folder first."""


class ClientOutput(NamedTuple):
    exit_code: int | None
    stdout: str
    stderr: str
    report: str
    """The text of the client's `report_file`."""


class ClientReport(NamedTuple):
    usage: AgentUsage = AgentUsage()
    conversation: str | None = None
    message: str = ""
    """The agent's last words."""
    is_capped: bool = False
    provider_error: str | None = None


@dataclass(frozen=True, kw_only=True)
class AgentClient:
    name: str
    """Also the name of its program."""
    title: str
    start: Callable[[RoundRequest], ClientCommand]
    read: Callable[[ClientOutput], ClientReport]
    report_file: str | None = None
    """A file in the request's folder in which the client reports its usage."""
    caps: tuple[Literal["turns", "cost"], ...] = ()
    """The caps that it can enforce within a round."""
    cumulative: tuple[str, ...] = ()
    """The fields of `AgentUsage` that, after a resume, cover the whole conversation."""
    variables: tuple[str, ...]
    """Patterns for the variables that hold its key."""
    state: tuple[str, ...]
    """Folders below the home folder that it writes. They hold its login, so they are hidden from everything else."""
    history: tuple[str, ...] = ()
    """The folders of its state that hold earlier conversations, and the edits that were made in them."""
    history_files: tuple[str, ...] = ()
    """Patterns for the files beside those folders that hold the same."""
    database_variable: str | None = None
    """The variable that moves those of the files that it cannot do without."""
    login: tuple[str, ...] = ()
    """The files inside `history` that it needs all the same."""
    settings: tuple[str, ...] = ()
    """Paths that it may only read, because the user's next session would obey them unconfined.

    A name without a dot is a folder's.
    """
    overrides: tuple[str, ...] = ()
    """Further such paths, which take the place of other settings even when they are blank."""
    separate: tuple[str, ...] = ()
    """Folders in which it must write programs, which the user's own sessions run too. Confined, it gets others."""
