"""Runs in a terminal and as Markdown."""

import re

from rich.padding import Padding

from outrider.engine.replay.joining import name_in_own_run
from outrider.engine.replay.scoring import AgentScore, RunReport, RunSummary
from outrider.engine.text import counted, dollars, escape_markdown, markdown_table
from outrider.engine.times import format_time
from outrider.report.replay.grids import Grid, agents_grid, costs_grid, narrow_tasks_grid, show_grid, tasks_grid
from outrider.report.replay.remarks import remarks_on
from outrider.report.terminal import show
from outrider.workflows.replay.report import ReplayRuns

__all__ = ["render_markdown", "show_run", "show_runs"]

_COMMAND_SPAN = re.compile(r"(`[a-z -]+`)")


def show_run(run: RunSummary) -> None:
    show(_heading(run))
    show_grid(agents_grid(run))
    show_grid(costs_grid(run))
    remarks = remarks_on(run)
    if isinstance(run, RunReport):
        show_grid(narrow_tasks_grid(run))
        _show_failures(run)
    else:
        remarks.append(f"`outrider replay report {run.run_id}` shows each task, and why an attempt failed.")
    if remarks:
        show("", *remarks)


def _show_failures(run: RunReport) -> None:
    """A table would cut the names of tests in two."""
    rows = _failures_grid(run).rows
    if rows:
        show("", "Why attempts failed:")
    for task, agents, reason in rows:
        show(f"  {task}, {agents}:", Padding(reason, (0, 0, 0, 4)))


def show_runs(listed: ReplayRuns) -> None:
    rows = []
    for run in listed.runs:
        state = "unfinished" if run.pending else "has errors" if run.problems else "done"
        results = "\n".join(map(_in_brief, run.agents))
        rows.append(
            [run.run_id, format_time(run.started_at)[:16].replace("T", " "), str(run.task_count), state, results]
        )
    show(f"{counted(len(rows), 'run')}" if rows else "There is no run yet; `outrider replay run` starts one.")
    show_grid(Grid(["Run", "Started (UTC)", "Tasks", "State", "Agents"], rows))


def render_markdown(run: RunReport) -> str:
    remarks = "\n".join(f"- {_prose(remark)}" for remark in remarks_on(run))
    parts = [f"# {escape_markdown(_heading(run))}", _table(agents_grid(run)), _table(costs_grid(run)), remarks]
    parts += ["## Tasks", _table(tasks_grid(run)), _table(_failures_grid(run))]
    return "\n\n".join(filter(None, parts)) + "\n"


def _prose(text: str) -> str:
    """Escape all but the code spans that are plainly commands."""
    pieces = _COMMAND_SPAN.split(text)
    pieces[::2] = map(escape_markdown, pieces[::2])
    return "".join(pieces)


def _table(grid: Grid) -> str:
    return markdown_table(*grid) if grid.rows else ""


def _heading(run: RunSummary) -> str:
    return f"Replay {run.run_id} on {counted(run.task_count, 'task')} of {run.repo}"


def _failures_grid(run: RunReport) -> Grid:
    """Attempts at a task that failed for the same reason share a row."""
    agents: dict[tuple[str, str], list[str]] = {}
    for attempt in (attempt for result in run.tasks for attempt in result.attempts):
        if attempt.reason and attempt.outcome != "error" and name_in_own_run(attempt.agent) != "noop":
            agents.setdefault((attempt.task, attempt.reason), []).append(attempt.agent)
    rows = [[task, ", ".join(dict.fromkeys(names)), reason] for (task, reason), names in agents.items()]
    return Grid(["Task", "Agents", "Why they failed"], rows)


def _in_brief(agent: AgentScore) -> str:
    rate = "" if agent.solve_rate is None else f" {agent.solve_rate:.0%}"
    cost = "" if agent.usage.cost_usd is None else f", {dollars(agent.usage.cost_usd)}"
    return f"{agent.name}{rate}{cost}"
