"""Asking the user's judge to compare each attempt with the real change."""

import hashlib
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from outrider.engine.replay.judging import anonymous, question, read_verdict
from outrider.engine.replay.pairwise import JudgeAttempt, JudgeSample, Verdict, resolve_sample
from outrider.engine.replay.records import Attempt
from outrider.engine.toolchain.output import headline
from outrider.errors import InputError, SourceError
from outrider.harness.executors import Executor
from outrider.harness.shell import CANNOT_START, Shell
from outrider.sources.git import detached_environment
from outrider.sources.progress import Progress
from outrider.store import replay as replays
from outrider.store.database import Database
from outrider.workflows.replay.environment import sealed_environment

__all__ = ["Judge", "judge_run"]

_TIMEOUT_SECONDS = 600


@dataclass(frozen=True)
class Judge:
    command: str
    max_attempts: int

    def __post_init__(self) -> None:
        if not self.command.strip() or self.max_attempts < 1:
            raise InputError("give a judge's command that is not blank, and at least one attempt")

    @property
    def id(self) -> str:
        """Stands for the command in reports, since that may hold a credential."""
        return hashlib.sha256(f"{self.max_attempts} {self.command!a}".encode()).hexdigest()[:12]


class _JudgeJob(NamedTuple):
    judge: Judge
    attempt: Attempt
    prompt: str
    real_patch: str
    repo: str


def judge_run(
    database: Database, header: replays.RunHeader, judge: Judge, executor: Executor, progress: Progress
) -> None:
    """Judge the attempts that this judge has not seen yet, storing each verdict as it comes."""
    run = replays.load_run(database, header)
    prompts = {task.id: task.prompt for task in run.task_set.tasks}
    cases = [
        _JudgeJob(judge, attempt, prompts[attempt.task], run.task_set.patches[attempt.task], run.repo)
        for attempt in run.attempts
        if attempt.outcome != "error" and attempt.agent != "map" and attempt.judge != judge.id
    ]
    for done, (case, sample) in enumerate(executor.map(_compare, cases), 1):
        if isinstance(sample, BaseException):
            raise SourceError(
                f"the judge failed: {sample}; run {run.id} is stored, and `replay report --judge` goes on"
            )
        replays.save_attempt(database, run.id, replace(case.attempt, judge=judge.id, judgement=sample))
        progress("Asking the judge", done, len(cases))


def _compare(shell: Shell, case: _JudgeJob) -> JudgeSample:
    replayed, revealed = anonymous(case.attempt.patch), anonymous(case.real_patch)
    answers: list[JudgeAttempt] = []
    while len(answers) < case.judge.max_attempts and not resolve_sample(answers).stable:
        answers.append(JudgeAttempt(_ask(shell, case, replayed, revealed), _ask(shell, case, revealed, replayed)))
    return JudgeSample(answers, case.judge.max_attempts)


def _ask(shell: Shell, case: _JudgeJob, first: str, second: str) -> Verdict:
    files = {
        "OUTRIDER_TASK_FILE": ("task.md", case.prompt),
        "OUTRIDER_CANDIDATE_A": ("a.diff", first),
        "OUTRIDER_CANDIDATE_B": ("b.diff", second),
        "OUTRIDER_QUESTION_FILE": ("question.md", question(case.prompt, first, second)),
    }
    with shell.scratch() as folder:
        environment = sealed_environment(detached_environment(), [case.repo], [])
        for variable, (name, text) in files.items():
            (folder / name).write_bytes(text.encode(errors="replace"))
            environment[variable] = str(folder / name)
        finished = shell.run(
            case.judge.command,
            folder,
            timeout=_TIMEOUT_SECONDS,
            confinement=None,
            inherited=environment,
            stdin=folder / "question.md",
        )
    if finished.exit_code in CANNOT_START:
        raise SourceError(headline(finished.output))
    return (read_verdict(finished.output) if finished.exit_code == 0 else None) or "incomparable"
