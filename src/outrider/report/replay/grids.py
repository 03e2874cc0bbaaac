"""The tables of a run as text, which the terminal, Markdown and the page all draw."""

from collections import Counter
from typing import NamedTuple

from outrider.engine.replay.records import Attempt
from outrider.engine.replay.scoring import AgentScore, RunReport, RunSummary
from outrider.engine.text import dollars, shorten
from outrider.report.terminal import show, table

__all__ = [
    "Grid",
    "agent_name",
    "agents_grid",
    "costs_grid",
    "narrow_tasks_grid",
    "rate_of",
    "show_grid",
    "tasks_grid",
    "title_of",
]

_NONE = "-"
_GUTTER = 3
_MAX_RESULTS_WIDTH = 38
_MODES = {"brief": "brief", "work": "work loop"}


class Grid(NamedTuple):
    columns: list[str]
    rows: list[list[str]]


def show_grid(grid: Grid) -> None:
    if not grid.rows:
        return
    drawn = table(*grid.columns)
    drawn.columns[0].no_wrap = True  # It holds the id or the name, which the reader may want to copy.
    for row in grid.rows:
        drawn.add_row(*row)
    show("", drawn)


def agents_grid(run: RunSummary) -> Grid:
    rows = [
        {
            "Agent": agent_name(agent),
            "Solved": _NONE if agent.solve_rate is None else f"{agent.solved}/{agent.attempts - agent.errors}",
            "Rate (95% interval)": rate_of(agent),
            "Paths": _decimal(agent.anchor_score if agent.solve_rate is None else None),
            "Judge": _decimal(agent.judge_score),
            "Median time": _NONE if agent.median_seconds is None else f"{agent.median_seconds:.1f} s",
            "Crashed": str(agent.crashed or _NONE),
            "Timed out": str(agent.timeouts or _NONE),
            "Failed check": str(agent.check_errors or _NONE),
            "Errors": str(agent.errors or _NONE),
        }
        for agent in run.agents
    ]
    return _without_empty_columns(rows)


def costs_grid(run: RunSummary) -> Grid:
    """It has no row for an agent that reports no usage."""
    rows = []
    for agent in run.agents:
        if agent.cost_per_attempt is None and agent.tokens_per_attempt is None:
            continue
        rows.append(
            {
                "Agent": agent.name,
                "Cost": dollars(agent.usage.cost_usd),
                "Per attempt": dollars(agent.cost_per_attempt),
                "Per solved": dollars(agent.cost_per_solved),
                "Tokens in": _whole(agent.usage.input_tokens),
                "Tokens out": _whole(agent.usage.output_tokens),
                "Turns": _whole(agent.usage.turns),
            }
        )
    return _without_empty_columns(rows)


def tasks_grid(run: RunReport) -> Grid:
    rows = []
    for result in run.tasks:
        cells = [_cell([attempt for attempt in result.attempts if attempt.agent == agent.name]) for agent in run.agents]
        rows.append([result.task.id, title_of(result.task.prompt), *cells])
    return Grid(["Task", "Prompt", *(agent.name for agent in run.agents)], rows)


def narrow_tasks_grid(run: RunReport) -> Grid:
    """Return the tasks' grid for a terminal. If the agents leave the prompt no room, they share one column."""
    grid = tasks_grid(run)
    names = grid.columns[2:]
    widths = [max(map(len, column)) + _GUTTER for column in zip(grid.columns, *grid.rows, strict=True)]
    if sum(widths[2:]) <= _MAX_RESULTS_WIDTH:
        return grid
    rows = []
    for task, title, *cells in grid.rows:
        by_result: dict[str, list[str]] = {}
        for name, cell in zip(names, cells, strict=True):
            by_result.setdefault(cell, []).append(name)
        rows.append([task, title, "\n".join(f"{cell}: {', '.join(agents)}" for cell, agents in by_result.items())])
    return Grid(["Task", "Prompt", "Results"], rows)


def agent_name(agent: AgentScore) -> str:
    traits = ["control" if agent.is_control else "", "overlay" if agent.overlay else "", _MODES.get(agent.mode, "")]
    return f"{agent.name} ({', '.join(filter(None, traits))})" if any(traits) else agent.name


def rate_of(agent: AgentScore) -> str:
    return f"{agent.solve_rate:.0%} ({agent.interval[0]:.0%}–{agent.interval[1]:.0%})" if agent.interval else _NONE


def title_of(prompt: str) -> str:
    return shorten(prompt.partition("\n")[0], 60)


def _without_empty_columns(rows: list[dict[str, str]]) -> Grid:
    columns = [column for column in (rows[0] if rows else ()) if any(row[column] != _NONE for row in rows)]
    return Grid(columns, [[row[column] for column in columns] for row in rows])


def _cell(attempts: list[Attempt]) -> str:
    results = Counter(_decimal(each.anchor_score) if each.outcome == "ungraded" else each.outcome for each in attempts)
    if len(attempts) < 2:
        return next(iter(results), _NONE)
    return ", ".join(f"{count} × {result}" for result, count in results.items())


def _decimal(score: float | None) -> str:
    return _NONE if score is None else f"{score:.2f}"


def _whole(count: int | None) -> str:
    return _NONE if count is None else f"{count:,}"
