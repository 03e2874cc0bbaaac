"""One attempt, from the sealed snapshot to the grade. It may run on another machine."""

import os
import time
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from outrider.engine.edits import Edits, fit_patch
from outrider.engine.redaction import redact, redact_secrets
from outrider.engine.replay.grading import Exam
from outrider.engine.replay.inspection import SnapshotTree, inspect_patch
from outrider.engine.replay.records import Agent, Attempt, Outcome, Task
from outrider.engine.replay.scoring import anchor_of
from outrider.engine.replay.tampering import find_tampering
from outrider.engine.replay.trials import CANNOT_START, headline
from outrider.engine.text import strip_colours
from outrider.errors import SourceError
from outrider.harness.repository import make_patch
from outrider.harness.shell import CommandResult, Shell
from outrider.harness.workspace import EditsTooLargeError, Workspace
from outrider.workflows.replay.environment import sealed_environment
from outrider.workflows.replay.grader import INSTALLED_COPY, Grader
from outrider.workflows.settings import load_goal_spec

__all__ = ["Job", "Material", "find_fault", "make_attempt"]

_MAP_FILES = 3
_KEPT_OUTPUT = 4000
_PASSES_UNCHANGED = "the tests now pass without any change"


class Material(NamedTuple):
    """All of a task, read from the repository once for all its attempts."""

    task: Task
    exam: Exam
    grader: Grader | None
    secrets: tuple[str, ...]
    """What the agent's environment must not mention."""


class Job(NamedTuple):
    material: Material
    agent: Agent
    number: int
    timeout: float


def make_attempt(shell: Shell, job: Job) -> Attempt:
    """Raises `SourceError` if the harness, not the agent, is at fault."""
    task, exam, grader, _ = job.material
    blank = Attempt(task=task.id, agent=job.agent.name, number=job.number, outcome="ungraded")
    with shell.scratch() as scratch:
        workspace = Workspace.from_files(scratch, exam.base)
        if job.agent.name == "map":
            started = time.monotonic()
            paths = _ranked_files(workspace.path, task.prompt)
            return replace(blank, seconds=time.monotonic() - started, paths=paths, anchor_score=anchor_of(paths, task))
        finished = _act(shell, job, workspace)
        attempt = replace(blank, seconds=finished.seconds, agent_output=_tail(finished.output))
        try:
            edits = workspace.changes(exam.solution)
        except EditsTooLargeError as error:
            return replace(attempt, outcome="failed", reason=str(error))
    if finished.exit_code in CANNOT_START and finished.output and not edits:  # the shell says why
        raise SourceError(f"the command of {job.agent.name} cannot start: {headline(finished.output)}")
    with shell.scratch() as scratch:
        patch, omitted = fit_patch(make_patch(scratch, exam.base, edits))
    tree = SnapshotTree(exam.base)
    findings = inspect_patch(patch, tree, task.prompt, load_goal_spec(tree).spec.blocked_paths)
    if any(finding.code == "secret" for finding in findings):
        patch = redact_secrets(patch)
    paths = tuple(sorted(edits))
    attempt = replace(
        attempt, paths=paths, anchor_score=anchor_of(paths, task), findings=findings, patch=patch, omitted_files=omitted
    )
    if finished.exit_code is None:
        return replace(attempt, outcome="timeout", reason=f"the agent was stopped after {job.timeout:g} s")
    if grader:
        attempt = _grade(shell, job.material, grader, edits, attempt)
    if job.agent.name == "oracle" and attempt.outcome == "failed":
        raise SourceError(f"the real change no longer passes: {attempt.reason}")
    if finished.exit_code and attempt.outcome != "solved":
        return replace(attempt, outcome="crashed", reason=f"the agent exited with {finished.exit_code}")
    return attempt


def find_fault(shell: Shell, material: Material) -> str | None:
    """Why the tests can no longer grade this task, if they do not fail as they did when it was mined."""
    assert material.grader
    tested = material.grader.test(shell, {})
    if tested.trial.succeeded:
        return INSTALLED_COPY if material.grader.ignores_snapshot(shell, tested) else _PASSES_UNCHANGED
    return None if tested.trial == material.task.before else _fault_of_reference(shell, material)


def _act(shell: Shell, job: Job, workspace: Workspace) -> CommandResult:
    task, exam, _, secrets = job.material
    if job.agent.command is None:
        if job.agent.name == "oracle":
            workspace.write(exam.solution)
        return CommandResult(0, 0, "")
    task_file = shell.temp / "task.md"
    task_file.write_bytes(f"{task.prompt}\n".encode(errors="replace"))
    environment = sealed_environment(secrets) | {"OUTRIDER_TASK_FILE": os.fspath(task_file)}
    return shell.run(job.agent.command, workspace.path, timeout=job.timeout, confinement=None, inherited=environment)


def _grade(shell: Shell, material: Material, grader: Grader, edits: Edits, attempt: Attempt) -> Attempt:
    task, exam = material.task, material.exam
    assert task.after
    attempt = replace(attempt, outcome="failed", set_aside=tuple(exam.set_aside(edits)))
    if tampering := find_tampering(exam, edits):
        return replace(attempt, reason=tampering)
    trial, output = grader.test(shell, edits)
    shortfall = grader.shortfall(shell, edits, trial, task.after)
    if shortfall is None and len(attempt.set_aside) == len(edits):
        raise SourceError(_PASSES_UNCHANGED)
    # When not one test passes, the machine may be to blame rather than the patch.
    if shortfall and not trial.passed and trial != task.before and (fault := _fault_of_reference(shell, material)):
        raise SourceError(fault)
    outcome: Outcome = "failed" if shortfall else "solved"
    return replace(attempt, outcome=outcome, reason=shortfall or "", test_output=_tail(output))


def _fault_of_reference(shell: Shell, material: Material) -> str | None:
    assert material.grader and material.task.after
    trial, output = material.grader.test(shell, material.exam.solution)
    return f"the real change no longer passes: {headline(output)}" if trial.shortfall(material.task.after) else None


def _ranked_files(folder: Path, prompt: str) -> tuple[str, ...]:
    from outrider.workflows.map import map_repository

    return tuple(file.path for file in map_repository(folder, rev="HEAD", task=prompt).files[:_MAP_FILES])


def _tail(output: str) -> str:
    return redact(strip_colours(output[-2 * _KEPT_OUTPUT :]))[-_KEPT_OUTPUT:]
