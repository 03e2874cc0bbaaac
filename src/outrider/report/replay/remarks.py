"""What a run's figures mean, in sentences."""

from collections import Counter
from collections.abc import Iterator

from outrider.engine.replay.comparisons import Comparison
from outrider.engine.replay.joining import name_in_own_run
from outrider.engine.replay.scoring import RunSummary
from outrider.engine.replay.selection import LeftOut
from outrider.engine.text import counted

__all__ = ["count_left_out", "remarks_on"]

_CAUSES = {
    "unstated_string": "whose tests need a string that the prompt does not state",
    "gives_fix_away": "whose prompt gives the fix away",
    "vague": "whose prompt is too vague",
    "dropped": "that you dropped",
}
_FAILED_CHECK = (
    '"Failed check" counts the patches with a fault that `outrider check` refuses, such as a stray file. It does not '
    "alter the grade."
)
_NO_WINNER = (
    "No test graded this run, so it names no winner. Its scores compare only the changed paths, and garbage in the "
    "right files scores as well as the real change."
)


def remarks_on(run: RunSummary) -> list[str]:
    remarks = [*_on_problems(run), *_on_comparisons(run)]
    for agent in run.agents:
        if agent.judge and agent.judge.unstable_samples:
            unstable, total = agent.judge.unstable_samples, agent.judge.total_samples
            remarks.append(f"The judge was unstable on {unstable} of {total} patches by {agent.name}.")
    if any(agent.check_errors for agent in run.agents):
        remarks.append(_FAILED_CHECK)
    if run.left_out:
        remarks.append(f"Left out of the rates: {count_left_out(run.left_out)}. `outrider replay tasks` lists them.")
    if run.vague_tasks:
        remarks.append(f"Of the prompts that count, {run.vague_tasks:,} may be too vague to act on.")
    if run.test_command is None:
        remarks.append(_NO_WINNER)
    elif any(agent.name == "map" for agent in run.agents):
        remarks.append("The control map only guesses files. Its score is their overlap with the real change's paths.")
    return remarks


def count_left_out(left_out: list[LeftOut]) -> str:
    causes = Counter(found.code for found in left_out)
    return "; ".join(f"{counted(count, 'task')} {_CAUSES[code]}" for code, count in causes.most_common())


def _on_problems(run: RunSummary) -> Iterator[str]:
    yield from (f"{problem}." for problem in run.problems)
    if any(agent.errors for agent in run.agents):
        yield "Errors count in no rate. Repeat the command with --resume to retry them."


def _on_comparisons(run: RunSummary) -> Iterator[str]:
    """Pairs grow with the square of the agents, so say only those that bear on the choice of one."""
    own = [agent for agent in run.agents if not agent.is_control]
    if not own:
        return
    best = max(own, key=lambda agent: agent.solve_rate or 0).name
    own_names = {agent.name for agent in own}
    unsaid = 0
    for found in run.comparisons:
        pair = {found.leader, found.other}
        if best in pair or (pair <= own_names and _is_notable(found)):
            yield _on_comparison(found)
        else:
            unsaid += 1
    if unsaid:
        yield f"`--json` has {counted(unsaid, 'more comparison')}, with a control or within noise."


def _is_notable(found: Comparison) -> bool:
    is_one_agent = name_in_own_run(found.leader) == name_in_own_run(found.other)
    has_cost_gap = found.cost is not None and not found.cost.is_noise
    return is_one_agent or has_cost_gap or not found.is_noise


def _on_comparison(found: Comparison) -> str:
    tasks = counted(found.tasks, "task")
    if found.gap:
        lead = f"{found.leader} leads {found.other} by {found.gap * 100:.0f} points of solve rate on {tasks}"
        text = f"{lead}; {_verdict(found.is_noise, found.p_value)}."
    else:
        text = f"{found.leader} and {found.other} are level on {tasks}."
    cost = found.cost
    if cost is None:
        return text
    is_money = cost.unit == "costUsd"
    if round(cost.ratio, 2) == 1:
        return f"{text} They cost the same." if is_money else f"{text} They use the same number of tokens."
    spends, price = ("costs", "as much") if is_money else ("uses", "as many tokens")
    return f"{text} {found.leader} {spends} {cost.ratio:.2f} times {price}; {_verdict(cost.is_noise, cost.p_value)}."


def _verdict(is_noise: bool, p_value: float) -> str:
    verdict = "this could be noise" if is_noise else "this is more than noise"
    return f"{verdict} (p < 0.001)" if p_value < 0.001 else f"{verdict} (p = {p_value:.2g})"
