"""Mined tasks and replay runs, for a terminal, as Markdown and as a page."""

from collections import Counter
from typing import NamedTuple

from outrider.engine.replay.records import Attempt
from outrider.engine.replay.scoring import AgentScore, Comparison, RunReport, RunSummary
from outrider.engine.text import counted, escape_markdown, markdown_table, shorten
from outrider.report.terminal import show, table
from outrider.sources.files import StrPath
from outrider.workflows.replay import Mined

__all__ = ["render_markdown", "show_mined", "show_run", "write_report_page"]

_SHOWN_COMMITS = 3


class _Grid(NamedTuple):
    columns: list[str]
    rows: list[list[str]]


def show_mined(mined: Mined) -> None:
    show(f"{counted(len(mined.tasks), 'task')} from {counted(len(mined.tasks) + len(mined.dropped), 'commit')}")
    tasks = [
        [
            task.id,
            str(len(task.paths)),
            "vague" if task.vague else f"#{task.issue}" if task.issue else "",
            _title(task.prompt),
        ]
        for task in mined.tasks
    ]
    by_reason: dict[str, list[str]] = {}
    for drop in mined.dropped:
        by_reason.setdefault(drop.reason, []).append(drop.commit[:8])
    dropped = [
        [f"{len(commits):,}", reason, " ".join(commits[:_SHOWN_COMMITS]) + " …" * (len(commits) > _SHOWN_COMMITS)]
        for reason, commits in sorted(by_reason.items(), key=lambda item: -len(item[1]))
    ]
    _show_grid(_Grid(["Task", "Files", "Note", "Prompt"], tasks))
    _show_grid(_Grid(["Dropped", "Reason", "Commits"], dropped))


def show_run(run: RunSummary) -> None:
    show(_heading(run))
    _show_grid(_agents(run))
    if isinstance(run, RunReport):
        _show_grid(_tasks(run))
    show("", *_remarks(run))


def render_markdown(run: RunReport) -> str:
    remarks = "\n".join(f"- {escape_markdown(remark)}" for remark in _remarks(run))
    parts = (f"# {escape_markdown(_heading(run))}", markdown_table(*_agents(run)), remarks, "## Tasks")
    return "\n\n".join((*parts, markdown_table(*_tasks(run)))) + "\n"


def write_report_page(path: StrPath, run: RunReport) -> None:
    from outrider.report.pages import render_page, write_page

    rates = [(_name(a), a.solve_rate, _rate(a), a.interval) for a in run.agents if a.solve_rate is not None]
    anchors = [(_name(a), a.anchor_score, _decimal(a.anchor_score)) for a in run.agents if a.anchor_score is not None]
    values = {
        "agents": _agents(run),
        "tasks": _tasks(run),
        "remarks": _remarks(run),
        "rates": rates,
        "anchors": anchors,
    }
    write_page(path, render_page("replay.html", run=run, **values))


def _show_grid(grid: _Grid) -> None:
    drawn = table(*grid.columns)
    for row in grid.rows:
        drawn.add_row(*row)
    if grid.rows:
        show("", drawn)


def _heading(run: RunSummary) -> str:
    return f"Run {run.run_id} on {counted(run.task_count, 'task')} of {run.repo}"


def _agents(run: RunSummary) -> _Grid:
    rows = [
        {
            "Agent": _name(agent),
            "Solved": "-" if agent.solve_rate is None else f"{agent.solved}/{agent.attempts - agent.errors}",
            "Rate (95% interval)": _rate(agent),
            "Anchor": _decimal(agent.anchor_score),
            "Judge": _decimal(agent.judge_score),
            "Median time": "-" if agent.median_seconds is None else f"{agent.median_seconds:.1f} s",
            "Crashed": str(agent.crashed or "-"),
            "Timed out": str(agent.timeouts or "-"),
            "Check errors": str(agent.check_errors or "-"),
            "Harness errors": str(agent.errors or "-"),
        }
        for agent in run.agents
    ]
    columns = [column for column in rows[0] if any(row[column] != "-" for row in rows)]
    return _Grid(columns, [[row[column] for column in columns] for row in rows])


def _tasks(run: RunReport) -> _Grid:
    rows = [
        [result.task.id, _title(result.task.prompt) + " (vague)" * result.task.vague]
        + [_cell([attempt for attempt in result.attempts if attempt.agent == agent.name]) for agent in run.agents]
        for result in run.tasks
    ]
    return _Grid(["Task", "Prompt", *(agent.name for agent in run.agents)], rows)


def _cell(attempts: list[Attempt]) -> str:
    results = Counter(_decimal(a.anchor_score) if a.outcome == "ungraded" else a.outcome for a in attempts)
    return (
        ", ".join(result if len(attempts) == 1 else f"{count} × {result}" for result, count in results.items()) or "-"
    )


def _remarks(run: RunSummary) -> list[str]:
    remarks = [f"The harness is {run.harness_status}: {problem}" for problem in run.problems]
    remarks += map(_comparison, run.comparisons)
    remarks += [
        f"The judge was unstable on {judge.unstable_samples} of {judge.total_samples} patches by {agent.name}."
        for agent in run.agents
        if (judge := agent.judge) and judge.unstable_samples
    ]
    if run.vague_tasks:
        remarks.append(f"Too vague to act on: {counted(run.vague_tasks, 'prompt')} of {run.task_count:,}.")
    guess = next((agent.anchor_score for agent in run.agents if agent.name == "map"), None)
    baseline = (
        "the control agent map shows what a guess from the prompt scores"
        if guess is None
        else f"a guess from the prompt (map) {guess:.2f}"
    )
    return [
        *remarks,
        f"The anchor compares changed paths, not code: the real change scores 1, no change 0, and {baseline}.",
    ]


def _comparison(found: Comparison) -> str:
    gap = (
        f"{found.gap * 100:.0f} points of solve rate"
        if found.measure == "solveRate"
        else f"{found.gap:.2f} of anchor score"
    )
    verdict = "this could be noise" if found.is_noise else "this is more than noise"
    if not found.gap:
        return f"{found.leader} and {found.other} are level on {counted(found.tasks, 'task')}."
    p_value = "p < 0.001" if found.p_value < 0.001 else f"p = {found.p_value:.2g}"
    return f"{found.leader} leads {found.other} by {gap} on {counted(found.tasks, 'task')}; {verdict} ({p_value})."


def _name(agent: AgentScore) -> str:
    return agent.name + " (control)" * agent.is_control


def _rate(agent: AgentScore) -> str:
    return f"{agent.solve_rate:.0%} ({agent.interval[0]:.0%}–{agent.interval[1]:.0%})" if agent.interval else "-"


def _decimal(score: float | None) -> str:
    return "-" if score is None else f"{score:.2f}"


def _title(prompt: str) -> str:
    return shorten(prompt.partition("\n")[0], 60)
