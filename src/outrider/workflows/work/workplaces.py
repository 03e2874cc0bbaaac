"""Where an agent works: in a workspace on this machine, or on a worker of a cluster."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from outrider.engine.agents import AgentChoice
from outrider.engine.agents.model import AgentRound, AgentUsage
from outrider.engine.edits import Edits, FileContent
from outrider.engine.records import from_json, json_bytes
from outrider.engine.work.moves import NextRound
from outrider.engine.work.patches import pack_edits, unpack_edits
from outrider.errors import SourceError
from outrider.harness.agents import confine_agent, run_agent
from outrider.harness.confinement import Confinement
from outrider.harness.environment import EnvironmentRequest, prepare_environment
from outrider.harness.executors import Executor
from outrider.harness.repository import CommitFiles
from outrider.harness.shell import Shell, scratch_parent
from outrider.harness.workspace import EditsTooLargeError, Workspace
from outrider.sources.files import write_atomically
from outrider.sources.git import Git, detached_environment
from outrider.sources.home import cache_folder
from outrider.sources.installed import find_installed
from outrider.sources.progress import Progress, no_progress
from outrider.store.projects import ProjectCommands
from outrider.workflows.proof.plans import ProofSettings, RunPlan, environment_request
from outrider.workflows.work.rounds import AgentWork

__all__ = ["ClusterWorkplace", "LocalWorkplace", "recover_work", "workspaces_folder"]

# These lie beside the agent's copy, where it cannot write.
_MADE_BY_SETUP = "made-by-setup"
_LAST_RESULT = "last-round.json"


def workspaces_folder(run_id: str, checkout: Path) -> Path:
    """Return the folder for a run's workspaces. Tools look upwards for settings, so it is never in the checkout."""
    folder = cache_folder().resolve() / "work" / run_id
    return scratch_parent() / f"work-{run_id}" if folder.is_relative_to(checkout) else folder


class LocalWorkplace:
    """A workspace that lasts from round to round, and outlives a crash."""

    web_search = True
    wanted_paths: Collection[str] = ()
    """New files that count as the agent's work although git ignores them."""

    def __init__(self, shell: Shell, folder: Path, request: EnvironmentRequest, progress: Progress) -> None:
        """Raises `SetupFailedError`."""
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._environment = prepare_environment(shell, folder, request, progress)
        self._workspace = self._environment.workspace
        self._request = request
        self._made_by_setup = self._workspace.changes()
        write_atomically(folder / _MADE_BY_SETUP, pack_edits(self._made_by_setup))
        self._edits: Edits = {}
        self._is_laid_out = True

    def lay_out(self, edits: Edits) -> None:
        if edits != self._edits or not self._is_laid_out:
            self._workspace.reset({**self._made_by_setup, **edits})
        self._edits, self._is_laid_out = edits, True
        (self._workspace.folder / _LAST_RESULT).unlink(missing_ok=True)

    def run_round(self, move: NextRound, prompt: str) -> AgentWork:
        confinement = self._confinement(move.agent)
        result = run_agent(
            self._environment.shell,
            self._workspace,
            move.agent,
            prompt,
            timeout=move.seconds,
            confinement=confinement,
            round_number=move.number,
            previous=move.previous,
            max_turns=move.turns,
            max_cost_usd=move.cost_usd,
            web_search=self.web_search,
            inherited=self._variables(),
        )
        # If the database cannot take the round, this says that it ended. A full disk still holds an empty file.
        with suppress(OSError):
            (self._workspace.folder / _LAST_RESULT).write_bytes(json_bytes(result))
        try:
            self._edits = _agents_edits(self._workspace, self._made_by_setup, self.wanted_paths)
        except EditsTooLargeError as error:
            self._is_laid_out = False
            result = replace(result, outcome="capped", reason=f"{error}, and were dropped")
        return AgentWork(result, self._edits)

    def _variables(self) -> dict[str, str]:
        return {**detached_environment(), **self._environment.variables}

    def _confinement(self, agent: AgentChoice) -> Confinement | None:
        if not self._request.sandbox:
            return None
        # The user's own command may be a script in the checkout, so only the usual files of secrets are hidden there.
        secret_files = [path for path in self._request.git.root.glob(".env*") if path.is_file()]
        hidden = secret_files if agent.command else self._environment.hidden
        return confine_agent(self._workspace, agent, hidden=hidden, readable=self._environment.readable)


def recover_work(folder: Path, agent: str) -> AgentWork | None:
    """Return what a round left in its workspace before outrider was stopped, or None if the workspace is gone."""
    try:
        edits = _agents_edits(Workspace(folder), unpack_edits((folder / _MADE_BY_SETUP).read_bytes()))
    except (SourceError, FileNotFoundError):
        return None
    nothing = AgentUsage()
    result = AgentRound(agent=agent, outcome="finished", exit_code=None, seconds=0, usage=nothing, reported=nothing)
    try:
        result = from_json((folder / _LAST_RESULT).read_bytes(), AgentRound)
    except FileNotFoundError:
        result = replace(result, outcome="not-started", reason="the run was interrupted")
    except ValueError:
        result = replace(result, reason="its usage was lost, because the disk was full")
    return AgentWork(result, edits)


def _agents_edits(workspace: Workspace, made_by_setup: Edits, wanted: Collection[str] = ()) -> Edits:
    edits = workspace.changes(wanted)
    for path, file in made_by_setup.items():
        if path in edits and edits[path] == file:
            del edits[path]
    return edits


class _ClusterRound(NamedTuple):
    """All that a worker needs, since it shares no file with this machine."""

    files: dict[str, FileContent]
    setup: str
    sandbox: bool
    timeout: float
    move: NextRound
    prompt: str
    edits: Edits


@dataclass
class ClusterWorkplace:
    """Each round gets a new workspace on any worker, so no conversation is resumed."""

    executor: Executor
    request: EnvironmentRequest
    edits: Edits = field(default_factory=dict)

    def lay_out(self, edits: Edits) -> None:
        self.edits = edits

    def run_round(self, move: NextRound, prompt: str) -> AgentWork:
        request = self.request
        files = CommitFiles(request.git, request.base)
        files.load(files)
        job = _ClusterRound(dict(files), request.setup, request.sandbox, request.timeout, move, prompt, self.edits)
        [(_, outcome)] = self.executor.map(_run_on_worker, [job])
        if isinstance(outcome, BaseException):
            raise SourceError(f"the round could not run on the cluster: {outcome}")
        return outcome


def _run_on_worker(shell: Shell, job: _ClusterRound) -> AgentWork:
    with shell.scratch() as scratch:
        source = Git(Workspace.from_files(scratch / "source", job.files).path)
        settings = ProofSettings(commands=ProjectCommands(), timeout=job.timeout, sandbox=job.sandbox)
        request = environment_request(RunPlan("", job.setup), source, "HEAD", {}, find_installed(source), settings)
        workplace = LocalWorkplace(shell, scratch / "workspace", request, no_progress)
        workplace.lay_out(job.edits)
        work = workplace.run_round(job.move._replace(previous=None), job.prompt)
    return work._replace(result=replace(work.result, conversation=None))
