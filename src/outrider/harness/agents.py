"""Running one round of an agent in a workspace."""

import os
import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from outrider.engine.agents import AgentChoice
from outrider.engine.agents.model import (
    AgentClient,
    AgentRound,
    AgentUsage,
    ClientOutput,
    ClientReport,
    RoundOutcome,
    RoundRequest,
)
from outrider.engine.agents.output import find_provider_error, latest_figures, retry_time, usage_since
from outrider.engine.edits import REGULAR, FileContent
from outrider.engine.redaction import redact
from outrider.engine.text import last_line, shorten, squeeze, strip_colours
from outrider.harness.agent_state import allow_state
from outrider.harness.confinement import Confinement, confine_setup
from outrider.harness.shell import CANNOT_START, CommandResult, Shell
from outrider.harness.workspace import Workspace
from outrider.harness.worktree import read_file, write_files
from outrider.sources.clock import resolve_now

__all__ = ["confine_agent", "output_tail", "run_agent"]

_TASK_FILE = "task.md"
_MAX_OUTPUT_BYTES = 64 * 2**20  # A stream of events names its conversation at the start.
_KEPT_CHARACTERS = 4000
_CONVERSATION_ID = re.compile(r"\w[\w.-]{0,127}")


def confine_agent(
    workspace: Workspace | Path, agent: AgentChoice, *, hidden: Iterable[Path] = (), readable: Iterable[Path] = ()
) -> Confinement:
    """Allow what set-up may do, and the agent's own key and state."""
    own_folders = [] if isinstance(workspace, Path) else [_own_folder(workspace)]
    confinement = confine_setup(workspace, hidden=hidden, readable=readable, writable=own_folders)
    for client in agent.clients_used:
        confinement = allow_state(confinement, client)
    return replace(confinement, kept_variables=agent.variables)


def run_agent(
    shell: Shell,
    workspace: Workspace,
    agent: AgentChoice,
    prompt: str,
    *,
    timeout: float,
    confinement: Confinement | None,
    round_number: int = 1,
    previous: AgentRound | None = None,
    max_turns: int | None = None,
    max_cost_usd: float | None = None,
    web_search: bool = True,
    inherited: Mapping[str, str] | None = None,
) -> AgentRound:
    """Run one round, resuming the conversation of `previous` if that was the same agent's.

    The caps are for this round, and are passed to a client that can enforce them: see `AgentClient.caps`.
    """
    folder = _own_folder(workspace)
    _write_texts(folder, {_TASK_FILE: f"{prompt}\n"})
    variables = {"OUTRIDER_TASK_FILE": os.fspath(folder / _TASK_FILE), "OUTRIDER_ROUND": str(round_number)}
    client = agent.client
    if client is None:
        assert agent.command
        result = shell.run(
            agent.command,
            workspace.path,
            timeout=timeout,
            confinement=confinement,
            variables=variables,
            inherited=inherited,
        )
        return _describe_round(agent, result, ClientReport(message=result.output), AgentUsage())
    resumed = _resumable(previous, agent)
    request = RoundRequest(
        prompt=prompt,
        task_file=variables["OUTRIDER_TASK_FILE"],
        folder=os.fspath(folder),
        temp=os.fspath(shell.temp),
        is_confined=confinement is not None,
        model=agent.model,
        conversation=resumed.conversation if resumed else None,
        max_turns=max_turns,
        max_cost_usd=max_cost_usd,
        web_search=web_search,
    )
    command = client.start(request)
    _write_texts(folder, command.files)
    if client.report_file:
        write_files(folder, {client.report_file: None})
    result = shell.run(
        shlex.join(command.arguments),
        workspace.path,
        timeout=timeout,
        confinement=confinement,
        variables={**command.variables, **variables},
        inherited=inherited,
        stdin=request.task_file,
        separate_errors=True,
        max_output=_MAX_OUTPUT_BYTES,
    )
    report = _read_report(client, result, folder)
    usage = usage_since(report.usage, resumed.reported, client.cumulative) if resumed else report.usage
    if resumed and resumed.conversation == report.conversation:
        report = report._replace(usage=latest_figures(report.usage, resumed.reported))
    return _describe_round(agent, result, report, usage)


def output_tail(output: str) -> str:
    """Return the end of a command's output, fit to store and show."""
    return redact(strip_colours(output[-2 * _KEPT_CHARACTERS :]))[-_KEPT_CHARACTERS:]


def _own_folder(workspace: Workspace) -> Path:
    """Return the folder for the prompt and the client's own files, beside the copy and so outside the patch."""
    folder = workspace.folder / "agent"
    folder.mkdir(exist_ok=True)
    return folder


def _resumable(previous: AgentRound | None, agent: AgentChoice) -> AgentRound | None:
    return previous if previous and previous.agent == agent.name and previous.conversation else None


def _write_texts(folder: Path, texts: Mapping[str, str]) -> None:
    write_files(folder, {name: FileContent(REGULAR, text.encode(errors="replace")) for name, text in texts.items()})


def _read_report(client: AgentClient, result: CommandResult, folder: Path) -> ClientReport:
    file = read_file(folder, client.report_file) if client.report_file else None
    text = file.data.decode(errors="replace") if file else ""
    report = client.read(ClientOutput(result.exit_code, result.output, result.errors, text))
    # The id becomes an argument of the next round, and the agent's own commands could have printed it.
    if not _CONVERSATION_ID.fullmatch(report.conversation or ""):
        return report._replace(conversation=None)
    return report


def _describe_round(agent: AgentChoice, result: CommandResult, report: ClientReport, usage: AgentUsage) -> AgentRound:
    said = strip_colours(f"{report.message}\n{result.errors}" if result.exit_code != 0 else report.message)
    said = said if agent.client else result.output
    outcome, reason = _outcome(result, report, said)
    return AgentRound(
        agent=agent.name,
        outcome=outcome,
        reason=shorten(squeeze(redact(reason)), 300),
        retry_at=retry_time(reason, resolve_now(None)) if outcome == "provider-error" else None,
        exit_code=result.exit_code,
        seconds=result.seconds,
        usage=usage,
        reported=report.usage,
        conversation=report.conversation,
        output=output_tail(said),
    )


def _outcome(result: CommandResult, report: ClientReport, said: str) -> tuple[RoundOutcome, str]:
    if result.exit_code is None:
        return "timeout", "the agent was stopped at its time limit"
    if report.is_capped:
        return "capped", "the agent reached its cap on turns or money"
    if report.provider_error:
        return "provider-error", report.provider_error
    if result.exit_code == 0:
        return "finished", ""
    if result.exit_code in CANNOT_START and said.strip():  # The shell has said why.
        return "not-started", last_line(said)
    if error := find_provider_error(said):
        return "provider-error", error
    return "crashed", f"the agent exited with {result.exit_code}"
