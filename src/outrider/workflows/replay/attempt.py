"""One attempt, from the sealed snapshot to the grade. It may run on another machine."""

import time
from collections.abc import Sequence

from msgspec.structs import replace

from outrider.engine.agents.model import AgentRound, total_usage
from outrider.engine.edits import Edits, fit_patch
from outrider.engine.redaction import redact_secrets
from outrider.engine.replay.inspection import SnapshotTree, inspect_patch
from outrider.engine.replay.records import Attempt
from outrider.engine.replay.scoring import anchor_of
from outrider.engine.toolchain.output import headline
from outrider.errors import SourceError
from outrider.harness.agents import output_tail
from outrider.harness.environment import SetupFailedError
from outrider.harness.repository import make_patch
from outrider.harness.shell import Shell
from outrider.harness.workspace import Workspace
from outrider.workflows.replay.environment import TaskInputs, require_room
from outrider.workflows.replay.grader import grade_edits
from outrider.workflows.replay.workplace import AttemptJob, let_agent_work
from outrider.workflows.settings import load_goal_spec

__all__ = ["make_attempt"]

_MAP_FILES = 3


def make_attempt(shell: Shell, job: AttemptJob) -> Attempt:
    """An attempt that fails through no fault of its agent is an `error`, and keeps what the agent did and cost."""
    attempt = Attempt(task=job.inputs.task.id, agent=job.agent.name, number=job.number, outcome="ungraded")
    if job.agent.name == "map":
        return _guess_files(shell, job.inputs, attempt)
    try:
        if job.agent.is_control:
            return _run_control(shell, job, attempt)
        work = let_agent_work(shell, job)
        attempt = _with_patch(shell, job.inputs, work.edits, _with_rounds(attempt, work.rounds))
        if work.are_edits_too_large:
            return replace(attempt, outcome="failed", reason=work.rounds[-1].reason)
        return _with_outcome(shell, job, work.edits, attempt, work.rounds[-1])
    except SetupFailedError as error:
        return _as_error(attempt, f"{error}: {headline(error.output)}")
    except SourceError as error:
        return _as_error(attempt, str(error))


def _as_error(attempt: Attempt, reason: str) -> Attempt:
    return replace(attempt, outcome="error", reason=redact_secrets(reason))


def _run_control(shell: Shell, job: AttemptJob, attempt: Attempt) -> Attempt:
    edits = job.inputs.snapshot.solution if job.agent.name == "oracle" else {}
    attempt = _graded(shell, job, edits, _with_patch(shell, job.inputs, edits, attempt))
    if edits and attempt.outcome == "failed":
        raise SourceError(f"the real change no longer passes: {attempt.reason}")
    return attempt


def _with_rounds(attempt: Attempt, rounds: Sequence[AgentRound]) -> Attempt:
    return replace(
        attempt,
        seconds=sum(each.seconds for each in rounds),
        usage=total_usage(each.usage for each in rounds),
        rounds=len(rounds),
        agent_output=rounds[-1].output,
    )


def _with_patch(shell: Shell, inputs: TaskInputs, edits: Edits, attempt: Attempt) -> Attempt:
    """Add the patch, its anchor score, and what `check` finds in it."""
    if not edits:
        return attempt
    with shell.scratch() as scratch:
        patch, omitted = fit_patch(make_patch(scratch, inputs.snapshot.base, edits))
    tree = SnapshotTree(inputs.snapshot.base)
    findings = inspect_patch(patch, tree, inputs.task.prompt, load_goal_spec(tree).spec.blocked_paths)
    if any(finding.code == "secret" for finding in findings):
        patch = redact_secrets(patch)
    paths = tuple(sorted(edits))
    anchor = anchor_of(paths, inputs.task)
    return replace(attempt, paths=paths, anchor_score=anchor, findings=findings, patch=patch, omitted_files=omitted)


def _with_outcome(shell: Shell, job: AttemptJob, edits: Edits, attempt: Attempt, last: AgentRound) -> Attempt:
    if last.outcome == "provider-error":
        raise SourceError(f"{job.agent.name}'s provider failed: {last.reason}")
    if last.outcome == "not-started" and not edits:
        raise SourceError(f"{job.agent.name} cannot start: {last.reason}")
    if last.outcome == "timeout":
        return replace(attempt, outcome="timeout", reason=f"the agent was stopped after {job.caps.seconds:g} s")
    attempt = _graded(shell, job, edits, attempt)
    if attempt.outcome == "failed" and not edits:
        attempt = replace(attempt, reason="the agent changed nothing")
    if attempt.outcome == "solved" or last.outcome == "finished":
        return attempt
    if last.outcome == "capped":
        return replace(attempt, reason="; ".join(filter(None, [last.reason, attempt.reason])))
    require_room(last.output)
    return replace(attempt, outcome="crashed", reason=f"the agent exited with {last.exit_code}")


def _graded(shell: Shell, job: AttemptJob, edits: Edits, attempt: Attempt) -> Attempt:
    if job.inputs.commands is None:
        return attempt
    grade = grade_edits(shell, job.inputs, edits, related_only=job.related_tests)
    return replace(
        attempt,
        outcome="solved" if grade.is_solved else "failed",
        reason=grade.reason,
        failed_tests=grade.failed_tests,
        set_aside=tuple(job.inputs.snapshot.set_aside(edits)),
        test_output=output_tail(grade.output),
    )


def _guess_files(shell: Shell, inputs: TaskInputs, attempt: Attempt) -> Attempt:
    from outrider.workflows.map import map_repository

    with shell.scratch() as scratch:
        folder = Workspace.from_files(scratch, inputs.snapshot.base).path
        started = time.monotonic()
        files = map_repository(folder, rev="HEAD", task=inputs.task.prompt).files[:_MAP_FILES]
        seconds = time.monotonic() - started
    paths = tuple(file.path for file in files)
    return replace(attempt, seconds=seconds, paths=paths, anchor_score=anchor_of(paths, inputs.task))
