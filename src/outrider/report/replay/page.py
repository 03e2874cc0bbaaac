"""A run as one HTML page."""

from typing import NamedTuple

from outrider.engine.agents.model import AgentUsage
from outrider.engine.replay.scoring import AgentScore, RunReport
from outrider.engine.text import counted, dollars
from outrider.report.replay.grids import agent_name, agents_grid, costs_grid, rate_of, tasks_grid
from outrider.report.replay.remarks import remarks_on
from outrider.sources.files import StrPath

__all__ = ["write_report_page"]

_HEADROOM = 1.15
_MARKER_SIZE = 0.06
"""As a share of an axis."""


class _Point(NamedTuple):
    """An agent in the chart of solve rate against cost. Its places are shares of the axes."""

    name: str
    text: str
    cost: float
    rate: float
    interval: tuple[float, float]


class _Marker(NamedTuple):
    """Points that would hide each other share one."""

    cost: float
    rate: float
    numbers: list[int]


class _CostChart(NamedTuple):
    unit: str
    ticks: list[str]
    points: list[_Point]
    markers: list[_Marker]
    unplotted: list[str]


def write_report_page(path: StrPath, run: RunReport) -> None:
    from outrider.report.pages import render_page, write_page

    graded = [agent for agent in run.agents if agent.solve_rate is not None]
    ungraded = [agent for agent in run.agents if agent.solve_rate is None and agent.anchor_score is not None]
    page = render_page(
        "replay.html",
        run=run,
        agents=agents_grid(run),
        costs=costs_grid(run),
        tasks=tasks_grid(run),
        remarks=remarks_on(run),
        rates=[(agent_name(agent), agent.solve_rate, rate_of(agent), agent.interval) for agent in graded],
        anchors=[(agent_name(agent), agent.anchor_score, f"{agent.anchor_score:.2f}") for agent in ungraded],
        chart=_cost_chart([agent for agent in graded if not agent.is_control]),
        describe_usage=_describe_usage,
    )
    write_page(path, page)


def _cost_chart(agents: list[AgentScore]) -> _CostChart | None:
    """The cost is in dollars, unless more agents report their tokens."""
    money = {agent.name: agent.cost_per_attempt for agent in agents if agent.cost_per_attempt is not None}
    tokens = {agent.name: agent.tokens_per_attempt for agent in agents if agent.tokens_per_attempt is not None}
    is_money = len(money) >= len(tokens)
    costs, spell = (money, dollars) if is_money else (tokens, _thousands)
    if not costs:
        return None
    most = max(costs.values()) * _HEADROOM or 1
    points = []
    for agent in agents:
        if agent.name in costs and agent.solve_rate is not None and agent.interval:
            text = f"{agent.solve_rate:.0%} at {spell(costs[agent.name])}{'' if is_money else ' tokens'}"
            points.append(_Point(agent_name(agent), text, costs[agent.name] / most, agent.solve_rate, agent.interval))
    unplotted = [agent.name for agent in agents if agent.name not in costs]
    ticks = [spell(most * share) for share in (0, 0.5, 1)]
    return _CostChart("cost" if is_money else "tokens", ticks, points, _markers(points), unplotted)


def _markers(points: list[_Point]) -> list[_Marker]:
    markers: list[_Marker] = []
    for number, point in enumerate(points, 1):
        for marker in markers:
            if max(abs(marker.cost - point.cost), abs(marker.rate - point.rate)) < _MARKER_SIZE:
                marker.numbers.append(number)
                break
        else:
            markers.append(_Marker(point.cost, point.rate, [number]))
    return markers


def _thousands(count: float | None) -> str:
    return f"{count:,.0f}"


def _describe_usage(usage: AgentUsage) -> list[str]:
    facts = [] if usage.cost_usd is None else [dollars(usage.cost_usd)]
    if usage.tokens is not None:
        facts.append(counted(usage.tokens, "token"))
    if usage.turns is not None:
        facts.append(counted(usage.turns, "turn"))
    return facts
