"""Letting one configuration work on one task: alone, with outrider's brief, or inside the loop of `work`."""

import os
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from outrider.engine.agents import AgentChoice
from outrider.engine.agents.model import AgentRound
from outrider.engine.edits import Edits, Files
from outrider.engine.replay.records import ReplayAgent
from outrider.engine.toolchain.commands import commands_of
from outrider.engine.work.moves import NextRound
from outrider.engine.work.records import WorkCaps
from outrider.harness.agent_state import without_history
from outrider.harness.agents import confine_agent
from outrider.harness.confinement import Confinement
from outrider.harness.environment import EnvironmentRequest
from outrider.harness.shell import Shell
from outrider.sources.progress import no_progress
from outrider.workflows.replay.environment import TaskInputs, open_request, sealed_environment, without_answers
from outrider.workflows.work.workplaces import LocalWorkplace

__all__ = ["AttemptJob", "Work", "let_agent_work"]

_INTERPRETER = re.compile(r"(?:ba|da|z)?sh|python[\d.]*|node|ruby|perl")
_LEAD_IN = "Make the change below in this repository, and leave it in the files. Nobody will answer a question."


class AttemptJob(NamedTuple):
    inputs: TaskInputs
    agent: ReplayAgent
    number: int
    overlay: Files
    caps: WorkCaps
    """For the whole attempt."""
    related_tests: bool


class Work(NamedTuple):
    rounds: Sequence[AgentRound]
    edits: Edits
    are_edits_too_large: bool = False


class _SealedWorkplace(LocalWorkplace):
    """A workplace from which the real change can be neither read nor searched for."""

    web_search = False

    def __init__(self, shell: Shell, folder: Path, request: EnvironmentRequest, inputs: TaskInputs) -> None:
        self.wanted_paths = list(inputs.snapshot.solution)
        self._clues = (*inputs.checkout.locations, inputs.task.commit)
        super().__init__(shell, folder, request, no_progress)

    @property
    def has_dropped_edits(self) -> bool:
        return not self._is_laid_out

    def _variables(self) -> dict[str, str]:
        return sealed_environment(super()._variables(), self._clues, self._environment.readable)

    def _confinement(self, agent: AgentChoice) -> Confinement | None:
        if not self._request.sandbox:
            return None
        readable = [*self._environment.readable, *self._own_scripts(agent)]
        confinement = confine_agent(self._workspace, agent, hidden=self._environment.hidden, readable=readable)
        for client in agent.clients_used:
            confinement = without_history(confinement, client, self._workspace.folder / "history")
        return confinement

    def _own_scripts(self, agent: AgentChoice) -> list[Path]:
        """The user's command may be a script in the checkout. One that the real change touches stays hidden."""
        root = self._request.git.root
        scripts: list[Path] = []
        for step in commands_of(agent.command or ""):
            words = step.argv[:2] if _INTERPRETER.fullmatch(posixpath.basename(step.argv[0])) else step.argv[:1]
            scripts += (Path(word).resolve() for word in words if os.path.isabs(word) and os.path.isfile(word))
        answers = {root / path for path in self.wanted_paths}
        return [path for path in scripts if path.is_relative_to(root) and path not in answers]


def let_agent_work(shell: Shell, job: AttemptJob) -> Work:
    """Raises `SourceError` or `SetupFailedError` if the agent could not be started."""
    inputs, base = job.inputs, job.inputs.snapshot.base
    # The overlay is part of the snapshot's one commit, so that the agent finds a clean work tree.
    with shell.scratch() as scratch, open_request(shell, inputs, {**base, **job.overlay}, {}) as unsealed:
        request = without_answers(unsealed, inputs.snapshot.solution)
        workplace = _SealedWorkplace(shell, scratch / "agent", request, inputs)
        if job.agent.mode == "plain":
            prompt = f"{_LEAD_IN}\n\n{inputs.task.prompt}" if job.agent.client else inputs.task.prompt
            work = _one_round(workplace, job, prompt)
        else:
            work = _with_help(shell, scratch, request, workplace, job)
    edits = {path: file for path, file in work.edits.items() if file != base.get(path)}
    return Work(work.rounds, edits, workplace.has_dropped_edits)


def _one_round(workplace: LocalWorkplace, job: AttemptJob, prompt: str) -> Work:
    caps = job.caps
    turns = None if caps.turns is None else int(caps.turns)
    result, edits = workplace.run_round(
        NextRound(job.agent.choice, 1, None, caps.seconds, caps.cost_usd, turns), prompt
    )
    return Work([result], edits)


def _with_help(
    shell: Shell, scratch: Path, request: EnvironmentRequest, workplace: LocalWorkplace, job: AttemptJob
) -> Work:
    from outrider.workflows.replay.loop import Helper

    helper = Helper(shell, scratch, request, job.inputs)
    if job.agent.mode == "brief":
        return _one_round(workplace, job, f"{_LEAD_IN}\n\n{helper.brief()}")
    return Work(*helper.run_loop(workplace, job.agent.choice, job.caps, all_tests=not job.related_tests))
