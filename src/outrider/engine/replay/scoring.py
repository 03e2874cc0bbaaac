"""What a run's attempts add up to."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime
from itertools import combinations
from statistics import fmean, median

from msgspec import structs

from outrider.engine.agents.model import AgentUsage, total_usage
from outrider.engine.numbers import round_to
from outrider.engine.problems import errors_among
from outrider.engine.records import Record
from outrider.engine.redaction import redact_secrets
from outrider.engine.replay.anchor import ChangeSide, score_anchor
from outrider.engine.replay.comparisons import Comparison, compare_attempts, mean_by_task, was_solved
from outrider.engine.replay.pairwise import JudgeMetrics, score_pairwise
from outrider.engine.replay.records import Attempt, HarnessStatus, ReplayAgent, ReplayRun, ReplayTask
from outrider.engine.replay.selection import LeftOut, left_out_tasks
from outrider.engine.replay.statistics import wilson_interval
from outrider.engine.text import counted

__all__ = ["AgentScore", "RunReport", "RunSummary", "TaskResult", "anchor_of", "report_run", "summarise"]


class AgentScore(Record, frozen=True):
    name: str
    attempts: int
    solved: int
    anchor_score: float | None
    is_control: bool
    mode: str
    overlay: str | None
    solve_rate: float | None
    """The mean over tasks, leaving out the errors. None if no tests apply."""
    interval: tuple[float, float] | None
    usage: AgentUsage
    """The total of the attempts that count."""
    cost_per_attempt: float | None
    tokens_per_attempt: float | None
    """These two are means over the attempts that have the figure. One that was killed has none."""
    cost_per_solved: float | None
    """What all attempts cost, for each that solved its task."""
    crashed: int
    timeouts: int
    errors: int
    check_errors: int
    """The attempts in whose patch `check` found an error."""
    median_seconds: float | None
    judge_score: float | None
    judge: JudgeMetrics | None


class RunSummary(Record, frozen=True):
    run_id: str
    repo: str
    started_at: datetime
    test_command: str | None
    task_count: int
    vague_tasks: int
    left_out: list[LeftOut]
    pending: int
    harness_status: HarnessStatus
    problems: list[str]
    """Why the harness is not healthy."""
    agents: list[AgentScore]
    comparisons: list[Comparison]
    """Empty unless tests graded the run, since changed paths say nothing of which agent is better."""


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
    graded = [agent for agent in run.plan.agents if run.task_set.test_command and agent.name != "map"]
    problems = _problems(run.attempts, run.pending)
    return RunSummary(
        run_id=run.id,
        repo=run.repo,
        started_at=run.started_at,
        test_command=redact_secrets(run.task_set.test_command or "") or None,
        task_count=len(run.plan.task_ids),
        vague_tasks=sum(task.vague for task in run.tasks),
        left_out=[found for found in left_out_tasks(run.task_set) if found.task not in run.plan.task_ids],
        pending=run.pending,
        harness_status=_harness_status(run.attempts, problems),
        problems=problems,
        agents=[_score(agent, by_agent[agent.name], agent in graded) for agent in run.plan.agents],
        comparisons=_comparisons(graded, by_agent),
    )


def report_run(run: ReplayRun) -> RunReport:
    by_task = defaultdict(list)
    for attempt in run.attempts:
        by_task[attempt.task].append(attempt)
    results = [TaskResult(task, run.task_set.patches[task.id], by_task[task.id]) for task in run.tasks]
    return RunReport(**structs.asdict(summarise(run)), tasks=results)


def _harness_status(attempts: list[Attempt], problems: list[str]) -> HarnessStatus:
    if all(attempt.outcome == "error" for attempt in attempts):
        return "unavailable"
    return "degraded" if problems else "healthy"


def _comparisons(graded: list[ReplayAgent], by_agent: dict[str, list[Attempt]]) -> list[Comparison]:
    """Compare each pair of agents, unless both are controls. Pairs without a control come first."""
    pairs = sorted(combinations(graded, 2), key=lambda pair: pair[0].is_control + pair[1].is_control)
    comparisons = []
    for first, second in pairs:
        if first.is_control and second.is_control:
            continue
        if comparison := compare_attempts(by_agent[first.name], by_agent[second.name]):
            comparisons.append(comparison)
    return comparisons


def _score(agent: ReplayAgent, attempts: list[Attempt], is_graded: bool) -> AgentScore:
    outcomes = Counter(attempt.outcome for attempt in attempts)
    counting = [attempt for attempt in attempts if attempt.outcome != "error"]
    rates = mean_by_task(attempts, was_solved) if is_graded else {}
    rate = _mean(rates.values())
    cost = _mean(attempt.usage.cost_usd for attempt in counting)
    judged = score_pairwise(0, [attempt.judgement for attempt in attempts if attempt.judgement])
    return AgentScore(
        name=agent.name,
        attempts=len(attempts),
        solved=outcomes["solved"],
        anchor_score=_mean(mean_by_task(attempts, lambda attempt: attempt.anchor_score).values()),
        is_control=agent.is_control,
        mode=agent.mode,
        overlay=agent.overlay,
        solve_rate=rate,
        interval=None if rate is None else wilson_interval(rate, len(rates)),
        usage=total_usage(attempt.usage for attempt in counting),
        cost_per_attempt=cost,
        tokens_per_attempt=_mean(attempt.usage.tokens for attempt in counting),
        cost_per_solved=_per_solved(cost, len(counting), outcomes["solved"]),
        crashed=outcomes["crashed"],
        timeouts=outcomes["timeout"],
        errors=outcomes["error"],
        check_errors=sum(bool(errors_among(attempt.findings)) for attempt in attempts),
        median_seconds=round_to(median(attempt.seconds for attempt in counting), 3) if counting else None,
        judge_score=judged.pairwise_judge_score,
        judge=judged.metrics if judged.samples else None,
    )


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round_to(fmean(known), 6) if known else None


def _per_solved(cost_per_attempt: float | None, attempts: int, solved: int) -> float | None:
    if cost_per_attempt is None or not solved:
        return None
    return round_to(cost_per_attempt * attempts / solved, 6)


def _problems(attempts: list[Attempt], pending: int) -> list[str]:
    errors = Counter(attempt.reason for attempt in attempts if attempt.outcome == "error")
    problems = [f"{counted(pending, 'attempt')} still to run; repeat the command to resume"] if pending else []
    for reason, count in errors.items():
        problems.append(f"{counted(count, 'attempt')} lost: {reason}")
    return problems
