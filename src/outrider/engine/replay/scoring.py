"""What a run's attempts add up to."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime
from itertools import combinations
from statistics import fmean, median
from typing import Literal

from msgspec import structs

from outrider.engine.numbers import r6, round_to
from outrider.engine.records import Record
from outrider.engine.redaction import redact_secrets
from outrider.engine.replay.anchor import ChangeSide, score_anchor
from outrider.engine.replay.pairwise import JudgeMetrics, score_pairwise
from outrider.engine.replay.records import CONTROLS, Attempt, HarnessStatus, ReplayRun, ReplayTask
from outrider.engine.replay.statistics import paired_p_value, wilson_interval
from outrider.engine.text import counted

__all__ = ["AgentScore", "Comparison", "RunReport", "RunSummary", "TaskResult", "anchor_of", "report_run", "summarise"]

_SIGNIFICANCE = 0.05


class AgentScore(Record, frozen=True):
    name: str
    attempts: int
    solved: int
    anchor_score: float | None
    is_control: bool
    solve_rate: float | None
    """The mean over tasks, leaving out the harness's errors. None if no tests apply."""
    interval: tuple[float, float] | None
    crashed: int
    timeouts: int
    errors: int
    check_errors: int
    """The attempts in whose patch `check` found an error."""
    median_seconds: float | None
    judge_score: float | None
    judge: JudgeMetrics | None


class Comparison(Record, frozen=True):
    leader: str
    other: str
    measure: Literal["solveRate", "anchorScore"]
    tasks: int
    gap: float
    p_value: float
    is_noise: bool


class RunSummary(Record, frozen=True):
    run_id: str
    repo: str
    started_at: datetime
    test_command: str | None
    task_count: int
    vague_tasks: int
    pending: int
    harness_status: HarnessStatus
    problems: list[str]
    """Why the harness is not healthy."""
    agents: list[AgentScore]
    comparisons: list[Comparison]


class TaskResult(Record, frozen=True):
    task: ReplayTask
    patch: str
    attempts: list[Attempt]


class RunReport(RunSummary, frozen=True):
    tasks: list[TaskResult]


def anchor_of(paths: Iterable[str], task: ReplayTask) -> float:
    """From changed paths alone: a title would credit the agent with its prompt. An empty change scores 0."""
    replayed = ChangeSide(tuple(paths))
    return score_anchor(replayed, ChangeSide(tuple(task.paths))).score if replayed.paths else 0


def summarise(run: ReplayRun) -> RunSummary:
    by_agent: dict[str, list[Attempt]] = {agent.name: [] for agent in run.plan.agents}
    for attempt in run.attempts:
        by_agent[attempt.agent].append(attempt)
    graded = set(by_agent) - {"map"} if run.task_set.test_command else set()
    pending = len(run.plan.keys) - len(run.attempts)
    problems = _problems(run.attempts, pending)
    return RunSummary(
        run_id=run.id,
        repo=run.repo,
        started_at=run.started_at,
        test_command=redact_secrets(run.task_set.test_command or "") or None,
        task_count=len(run.plan.task_ids),
        vague_tasks=sum(task.vague for task in _tasks(run)),
        pending=pending,
        harness_status=_harness_status(run.attempts, problems),
        problems=problems,
        agents=[_score(name, attempts, name in graded) for name, attempts in by_agent.items()],
        comparisons=_comparisons(by_agent, graded),
    )


def report_run(run: ReplayRun) -> RunReport:
    by_task = defaultdict(list)
    for attempt in run.attempts:
        by_task[attempt.task].append(attempt)
    results = [TaskResult(task, run.task_set.patches[task.id], by_task[task.id]) for task in _tasks(run)]
    return RunReport(**structs.asdict(summarise(run)), tasks=results)


def _tasks(run: ReplayRun) -> list[ReplayTask]:
    chosen = set(run.plan.task_ids)
    return [task for task in run.task_set.tasks if task.id in chosen]


def _harness_status(attempts: list[Attempt], problems: list[str]) -> HarnessStatus:
    if all(attempt.outcome == "error" for attempt in attempts):
        return "unavailable"
    return "degraded" if problems else "healthy"


def _comparisons(by_agent: dict[str, list[Attempt]], graded: set[str]) -> list[Comparison]:
    """Compare each pair of agents, unless both are controls."""
    comparisons = []
    for pair in combinations(by_agent, 2):
        if set(pair) <= set(CONTROLS):
            continue
        comparison = _compare(pair, by_agent, set(pair) <= graded)
        if comparison:
            comparisons.append(comparison)
    return comparisons


def _by_task(attempts: list[Attempt], graded: bool) -> dict[str, float]:
    """Each task's solve rate, or else its mean anchor score."""
    values = defaultdict(list)
    for attempt in attempts:
        if attempt.outcome != "error":
            values[attempt.task].append(attempt.outcome == "solved" if graded else attempt.anchor_score)
    return {task: fmean(found) for task, found in values.items()}


def _score(name: str, attempts: list[Attempt], graded: bool) -> AgentScore:
    outcomes = Counter(attempt.outcome for attempt in attempts)
    anchors = _by_task(attempts, graded=False)
    rates = _by_task(attempts, graded=True) if graded else {}
    rate = r6(fmean(rates.values())) if rates else None
    seconds = [attempt.seconds for attempt in attempts if attempt.outcome != "error"]
    judged = score_pairwise(0, [attempt.judgement for attempt in attempts if attempt.judgement])
    return AgentScore(
        name=name,
        attempts=len(attempts),
        solved=outcomes["solved"],
        anchor_score=r6(fmean(anchors.values())) if anchors else None,
        is_control=name in CONTROLS,
        solve_rate=rate,
        interval=None if rate is None else wilson_interval(rate, len(rates)),
        crashed=outcomes["crashed"],
        timeouts=outcomes["timeout"],
        errors=outcomes["error"],
        check_errors=sum(any(finding.severity == "error" for finding in attempt.findings) for attempt in attempts),
        median_seconds=round_to(median(seconds), 3) if seconds else None,
        judge_score=judged.pairwise_judge_score,
        judge=judged.metrics if judged.samples else None,
    )


def _compare(pair: tuple[str, str], by_agent: dict[str, list[Attempt]], graded: bool) -> Comparison | None:
    first, second = (_by_task(by_agent[name], graded) for name in pair)
    differences = [first[task] - second[task] for task in first if task in second]
    if not differences:
        return None
    gap, p_value = fmean(differences), paired_p_value(differences)
    leader, other = pair if gap >= 0 else pair[::-1]
    measure: Literal["solveRate", "anchorScore"] = "solveRate" if graded else "anchorScore"
    return Comparison(leader, other, measure, len(differences), r6(abs(gap)), p_value, p_value >= _SIGNIFICANCE)


def _problems(attempts: list[Attempt], pending: int) -> list[str]:
    errors = Counter(attempt.reason for attempt in attempts if attempt.outcome == "error")
    unfinished = [f"{counted(pending, 'attempt')} still to run; repeat the command to resume"] if pending else []
    return unfinished + [
        f"{counted(count, 'attempt')} lost to the harness: {reason}" for reason, count in errors.items()
    ]
