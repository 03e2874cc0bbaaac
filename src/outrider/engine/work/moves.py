"""What follows the rounds so far: another round by one of the agents, or the end."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from outrider.engine.agents import AgentChoice
from outrider.engine.governor.runs import Caps, evaluate_caps
from outrider.engine.problems import errors_among
from outrider.engine.text import counted
from outrider.engine.work.records import ItemStatus, WorkCaps, WorkItem, WorkRound, capped_usage

__all__ = ["NextRound", "WorkEnding", "is_unfinished", "next_move", "rounds_by"]


class NextRound(NamedTuple):
    agent: AgentChoice
    number: int
    previous: WorkRound | None
    """This agent's last round, finished or not. The new one starts from its patch."""
    seconds: float
    cost_usd: float
    turns: int | None
    """These three are what is left of the caps."""


class WorkEnding(NamedTuple):
    status: ItemStatus
    reason: str


def next_move(
    item: WorkItem, agents: Sequence[AgentChoice], caps: WorkCaps, unavailable: Mapping[str, str]
) -> NextRound | WorkEnding:
    """Decide, once every finished round has been checked. `unavailable` says why an agent cannot work now."""
    if item.rounds and item.rounds[-1].passed:
        return WorkEnding("ready", _describe_success(item.rounds[-1]))
    left = evaluate_caps(capped_usage(item.all_rounds), caps.limits)
    if reached := _reached_cap(left, caps):
        return WorkEnding("failed" if item.all_rounds else "skipped", f"{reached}{_last_errors(item.rounds)}")

    why_done = ""
    for agent in agents:
        why_done = _why_done(rounds_by(agent.name, item.rounds), caps)
        if not why_done and agent.name not in unavailable:
            return _next_round(item, agent, left, caps)
    if unavailable:
        return WorkEnding("error", "; ".join(f"{name}: {why}" for name, why in unavailable.items()))
    return WorkEnding("failed", f"{why_done}{_last_errors(item.rounds)}")


def is_unfinished(latest: WorkRound, finished: Sequence[WorkRound]) -> bool:
    """Return whether a round ended for a reason that is not held against its agent."""
    if latest.outcome in ("provider-error", "not-started"):
        return True
    own = rounds_by(latest.agent, finished)
    earlier_patch = own[-1].patch_id if own else ""
    return latest.outcome == "crashed" and latest.patch_id == earlier_patch


def rounds_by(agent: str, rounds: Sequence[WorkRound]) -> list[WorkRound]:
    return [each for each in rounds if each.agent == agent]


def _next_round(item: WorkItem, agent: AgentChoice, left: Caps, caps: WorkCaps) -> NextRound:
    own = rounds_by(agent.name, item.all_rounds)
    turn_caps = [] if caps.turns_per_round is None else [caps.turns_per_round]
    if caps.turns is not None:
        turn_caps.append(int(left.turns.remaining))
    return NextRound(
        agent=agent,
        number=len(item.rounds) + 1,
        previous=own[-1] if own else None,
        seconds=left.termination.remaining / 1000,
        cost_usd=round(left.budget.remaining, 6),
        turns=min(turn_caps, default=None),
    )


def _reached_cap(left: Caps, caps: WorkCaps) -> str:
    if left.termination.exceeded:
        return f"the time cap of {caps.seconds:g} s (capLimits.elapsedMs) was reached"
    if left.budget.exceeded:
        return f"the budget of ${caps.cost_usd:.2f} (capLimits.budget) was spent"
    if left.turns.exceeded:
        return f"the cap of {caps.turns:g} turns (capLimits.turns) was reached"
    if caps.rounds == 0 or caps.turns_per_round == 0:
        return "the operator policy allows no round (maxIterations, maxTurnsPerIteration)"
    return ""


def _why_done(own: Sequence[WorkRound], caps: WorkCaps) -> str:
    """Return why an agent gets no further round, or nothing if it does."""
    if not own:
        return ""
    last = own[-1]
    earlier_patches = ["", *(each.patch_id for each in own[:-1])]
    if last.patch_id == earlier_patches[-1]:
        cause = f" ({last.reason})" if last.reason else ""
        return f"round {last.number} changed nothing{cause}"
    if last.patch_id in earlier_patches:
        return f"round {last.number} went back to an earlier patch"
    if len(own) >= caps.rounds:
        return f"no patch passed in {counted(caps.rounds, 'round')}"
    return ""


def _last_errors(rounds: Sequence[WorkRound]) -> str:
    if not rounds:
        return ""
    codes = dict.fromkeys(problem.code for problem in errors_among(rounds[-1].problems))
    return f"; still to fix: {', '.join(codes)}"


def _describe_success(last: WorkRound) -> str:
    assert last.proof is not None
    if last.proof.status == "proven":
        return f"proven by {counted(len(last.proof.fixed), 'test')}"
    if last.proof.changes_source:
        return f"it is a refactoring, and {counted(last.proof.passed_count, 'test')} passed with it"
    return "it passed the check, and changes no source"
