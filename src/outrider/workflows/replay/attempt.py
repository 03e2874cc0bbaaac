"""One attempt, from the sealed snapshot to the grade. It may run on another machine."""

import os
import time
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from outrider.engine.edits import Edits, fit_patch
from outrider.engine.redaction import redact_secrets
from outrider.engine.replay.grading import TaskSnapshot
from outrider.engine.replay.inspection import SnapshotTree, inspect_patch
from outrider.engine.replay.records import Attempt, Outcome, ReplayAgent, ReplayTask
from outrider.engine.replay.scoring import anchor_of
from outrider.engine.replay.tampering import find_tampering
from outrider.engine.toolchain.output import headline
from outrider.errors import SourceError
from outrider.harness.agents import output_tail
from outrider.harness.repository import make_patch
from outrider.harness.shell import CANNOT_START, CommandResult, Shell
from outrider.harness.workspace import EditsTooLargeError, Workspace
from outrider.workflows.replay.environment import sealed_environment
from outrider.workflows.replay.grader import INSTALLED_COPY, Grader
from outrider.workflows.settings import load_goal_spec

__all__ = ["AttemptJob", "TaskInputs", "find_fault", "make_attempt"]

_MAP_FILES = 3
_PASSES_UNCHANGED = "the tests now pass without any change"


class TaskInputs(NamedTuple):
    """All of a task, read from the repository once for all its attempts."""

    task: ReplayTask
    snapshot: TaskSnapshot
    grader: Grader | None
    clues: tuple[str, ...]
    """What the agent's environment must not mention."""


class AttemptJob(NamedTuple):
    inputs: TaskInputs
    agent: ReplayAgent
    number: int
    timeout: float


def make_attempt(shell: Shell, job: AttemptJob) -> Attempt:
    """Raises `SourceError` if the harness, not the agent, is at fault."""
    task, snapshot = job.inputs.task, job.inputs.snapshot
    blank = Attempt(task=task.id, agent=job.agent.name, number=job.number, outcome="ungraded")
    with shell.scratch() as scratch:
        workspace = Workspace.from_files(scratch, snapshot.base)
        if job.agent.name == "map":
            started = time.monotonic()
            paths = _ranked_files(workspace.path, task.prompt)
            return replace(blank, seconds=time.monotonic() - started, paths=paths, anchor_score=anchor_of(paths, task))
        finished = _run_agent(shell, job, workspace)
        attempt = replace(blank, seconds=finished.seconds, agent_output=output_tail(finished.output))
        try:
            edits = workspace.changes(snapshot.solution)
        except EditsTooLargeError as error:
            return replace(attempt, outcome="failed", reason=str(error))
    if finished.exit_code in CANNOT_START and finished.output and not edits:  # the shell says why
        raise SourceError(f"the command of {job.agent.name} cannot start: {headline(finished.output)}")
    attempt = _with_patch(shell, job.inputs, edits, attempt)
    if finished.exit_code is None:
        return replace(attempt, outcome="timeout", reason=f"the agent was stopped after {job.timeout:g} s")
    return _with_outcome(shell, job, edits, attempt, finished.exit_code)


def find_fault(shell: Shell, inputs: TaskInputs) -> str | None:
    """Why the tests can no longer grade this task, if they do not fail as they did when it was mined."""
    assert inputs.grader
    tested = inputs.grader.test(shell, {})
    if tested.result.succeeded:
        return INSTALLED_COPY if inputs.grader.ignores_snapshot(shell, tested) else _PASSES_UNCHANGED
    return None if tested.result == inputs.task.before else _fault_of_reference(shell, inputs)


def _run_agent(shell: Shell, job: AttemptJob, workspace: Workspace) -> CommandResult:
    task, snapshot, _, clues = job.inputs
    if job.agent.command is None:
        if job.agent.name == "oracle":
            workspace.write(snapshot.solution)
        return CommandResult(0, 0, "")
    task_file = shell.temp / "task.md"
    task_file.write_bytes(f"{task.prompt}\n".encode(errors="replace"))
    environment = sealed_environment(clues) | {"OUTRIDER_TASK_FILE": os.fspath(task_file)}
    return shell.run(job.agent.command, workspace.path, timeout=job.timeout, confinement=None, inherited=environment)


def _with_patch(shell: Shell, inputs: TaskInputs, edits: Edits, attempt: Attempt) -> Attempt:
    """Add the patch, its anchor score, and what `check` finds in it."""
    with shell.scratch() as scratch:
        patch, omitted = fit_patch(make_patch(scratch, inputs.snapshot.base, edits))
    tree = SnapshotTree(inputs.snapshot.base)
    findings = inspect_patch(patch, tree, inputs.task.prompt, load_goal_spec(tree).spec.blocked_paths)
    if any(finding.code == "secret" for finding in findings):
        patch = redact_secrets(patch)
    paths = tuple(sorted(edits))
    anchor = anchor_of(paths, inputs.task)
    return replace(attempt, paths=paths, anchor_score=anchor, findings=findings, patch=patch, omitted_files=omitted)


def _with_outcome(shell: Shell, job: AttemptJob, edits: Edits, attempt: Attempt, exit_code: int) -> Attempt:
    if job.inputs.grader:
        attempt = _grade(shell, job.inputs, job.inputs.grader, edits, attempt)
    if job.agent.name == "oracle" and attempt.outcome == "failed":
        raise SourceError(f"the real change no longer passes: {attempt.reason}")
    if exit_code and attempt.outcome != "solved":
        return replace(attempt, outcome="crashed", reason=f"the agent exited with {exit_code}")
    return attempt


def _grade(shell: Shell, inputs: TaskInputs, grader: Grader, edits: Edits, attempt: Attempt) -> Attempt:
    task, snapshot = inputs.task, inputs.snapshot
    assert task.after
    attempt = replace(attempt, outcome="failed", set_aside=tuple(snapshot.set_aside(edits)))
    if tampering := find_tampering(snapshot, edits):
        return replace(attempt, reason=tampering)
    result, output = grader.test(shell, edits)
    shortfall = grader.shortfall(shell, edits, result, task.after)
    if shortfall is None and len(attempt.set_aside) == len(edits):
        raise SourceError(_PASSES_UNCHANGED)
    # When not one test passes, the machine may be to blame rather than the patch.
    if shortfall and not result.passed and result != task.before and (fault := _fault_of_reference(shell, inputs)):
        raise SourceError(fault)
    outcome: Outcome = "failed" if shortfall else "solved"
    return replace(attempt, outcome=outcome, reason=shortfall or "", test_output=output_tail(output))


def _fault_of_reference(shell: Shell, inputs: TaskInputs) -> str | None:
    assert inputs.grader and inputs.task.after
    result, output = inputs.grader.test(shell, inputs.snapshot.solution)
    return f"the real change no longer passes: {headline(output)}" if result.shortfall(inputs.task.after) else None


def _ranked_files(folder: Path, prompt: str) -> tuple[str, ...]:
    from outrider.workflows.map import map_repository

    return tuple(file.path for file in map_repository(folder, rev="HEAD", task=prompt).files[:_MAP_FILES])
