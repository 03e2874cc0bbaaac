"""Two runs as one, so that their agents can be compared."""

from msgspec.structs import replace

from outrider.engine.replay.records import Attempt, ReplayAgent, ReplayRun
from outrider.errors import InputError

__all__ = ["join_runs", "name_in_own_run"]


def join_runs(first: ReplayRun, second: ReplayRun) -> ReplayRun:
    """Keep the tasks that both runs were given with the same prompt. A name that both have becomes `NAME@RUN`."""
    if first.id == second.id:
        raise InputError(f"both runs are {first.id}; `outrider replay report` compares the agents of one run")
    for run in (first, second):
        if run.task_set.test_command is None:
            raise InputError(f"no tests graded run {run.id}, so it cannot be compared; mine without --no-tests")
    theirs = {(task.id, task.prompt) for task in second.tasks}
    shared = [task for task in first.tasks if (task.id, task.prompt) in theirs]
    if not shared:
        raise InputError(f"runs {first.id} and {second.id} have no task with the same prompt")

    task_ids = [task.id for task in shared]
    agents: list[ReplayAgent] = []
    attempts: list[Attempt] = []
    pending = 0
    in_both = {agent.name for agent in first.plan.agents} & {agent.name for agent in second.plan.agents}
    for run in (first, second):
        graded = [agent for agent in run.plan.agents if agent.name != "map"]
        names = {agent.name: f"{agent.name}@{run.id}" if agent.name in in_both else agent.name for agent in graded}
        own = [attempt for attempt in run.attempts if attempt.agent in names and attempt.task in task_ids]
        agents += (replace(agent, name=names[agent.name]) for agent in graded)
        attempts += (replace(attempt, agent=names[attempt.agent]) for attempt in own)
        pending += len(graded) * len(shared) * run.plan.attempts - len(own)
    plan = replace(first.plan, agents=agents, task_ids=task_ids)
    task_set = replace(first.task_set, tasks=shared)
    return ReplayRun(f"{first.id} and {second.id}", first.repo, first.started_at, plan, task_set, attempts, pending)


def name_in_own_run(name: str) -> str:
    """Return an agent's name without the run that `join_runs` may have added."""
    return name.partition("@")[0]
