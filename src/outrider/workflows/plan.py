"""In what order does the agent work, and how far has it come?"""

import os
from typing import Literal, get_args

from outrider.engine.plan import AgentMode, Plan, PlanProgress, Stage, Step, read_plan, template_steps
from outrider.engine.plan.documents import MAX_ERROR_LENGTH
from outrider.engine.records import Record, to_data
from outrider.errors import InputError
from outrider.sources.files import StrPath
from outrider.sources.plan import locked, read_plan_file, read_steps_file, write_plan_file

__all__ = ["PlanReport", "advance_plan", "create_plan", "show_plan"]

Move = Literal["running", "completed", "failed", "skipped"]


class PlanReport(Record, frozen=True):
    plan: Plan
    progress: PlanProgress
    ready: tuple[str, ...]
    """The ids of the steps that can start."""
    valid: bool
    errors: tuple[str, ...]


def create_plan(
    file: StrPath,
    stage: Stage | None = None,
    *,
    steps: StrPath | None = None,
    subject: str = "",
    mode: AgentMode | None = None,
    force: bool = False,
) -> PlanReport:
    """Write a new plan, from a stage's template or from a JSON or YAML file of steps.

    Raises `InputError` if the steps make no valid plan, or if the file exists and `force` is not given.
    """
    if steps is not None and not (stage or subject or mode):
        plan = Plan.build(read_steps_file(steps))
        if plan.errors:
            raise InputError(f"{os.fspath(steps)}: {'; '.join(plan.errors)}; correct the ids and dependsOn")
    elif steps is None and stage:
        plan = read_plan(to_data(Plan.build(template_steps(stage, subject, mode))))
    else:
        raise InputError("give either --stage, with any --subject and --mode, or --steps")
    with locked(file):
        if steps is not None and os.path.exists(file) and os.path.exists(steps) and os.path.samefile(file, steps):
            raise InputError(f"{os.fspath(file)} holds the steps themselves; give the plan a name of its own")
        if os.path.lexists(file) and not force:
            raise InputError(f"{os.fspath(file)} exists; choose another name, or replace it with --force")
        write_plan_file(file, plan)
    return _report(plan)


def show_plan(file: StrPath) -> PlanReport:
    """A plan, with its progress and any faults in its dependencies. Raises `InputError` if the file holds none."""
    return _report(read_plan_file(file))


def advance_plan(
    file: StrPath, step: str | None = None, to: Move = "completed", error: str | None = None
) -> PlanReport:
    """Start a step or record its result, and save the plan. Runs at the same time take turns.

    Without `step`, it is the one that is running or else the first that is ready. Raises `InputError` if the plan is
    invalid or the step cannot make that move.
    """
    if to not in get_args(Move):
        raise InputError(f"{to!r} is not a move; choose from {', '.join(get_args(Move))}")
    if error is not None and to != "failed":
        raise InputError("an error belongs to a failure; add --to failed")
    with locked(file):
        plan = read_plan_file(file)
        try:
            chosen = _choose(plan, step, to)
        except InputError as refusal:
            raise InputError(f"{os.fspath(file)}: {refusal}") from refusal
        plan = plan.start(chosen.id) if to == "running" else plan.record(chosen.id, to, _fitted(error))
        write_plan_file(file, plan)
    return _report(plan)


def _choose(plan: Plan, step_id: str | None, move: Move) -> Step:
    if plan.errors:
        raise InputError(f"{'; '.join(plan.errors)}; correct that first")
    if step_id is None:
        return _next_step(plan, move)
    steps = {step.id: step for step in plan.steps}
    if step_id not in steps:
        raise InputError(f"there is no step {step_id!r}; choose from {', '.join(steps)}")
    step = steps[step_id]
    if step.is_settled or step.status == move:
        raise InputError(f"{step_id} is already {step.status}; choose another step")
    if move == "running" and step not in plan.ready_steps:
        waits = ", ".join(name for name in step.depends_on if not steps[name].is_done)
        raise InputError(f"{step_id} waits for {waits}; complete or skip that first")
    return step


def _next_step(plan: Plan, move: Move) -> Step:
    running = [] if move == "running" else [step for step in plan.steps if step.status == "running"]
    if len(running) > 1:
        raise InputError(f"several steps are running; name one of {', '.join(step.id for step in running)}")
    if not running and not plan.ready_steps:
        raise InputError(f"no step is ready, and the plan is {plan.status}; `outrider plan show` lists the steps")
    return (running or plan.ready_steps)[0]


def _fitted(error: str | None) -> str | None:
    """The end of a long error, which is where a log says what went wrong."""
    return "…" + error[1 - MAX_ERROR_LENGTH :] if error and len(error) > MAX_ERROR_LENGTH else error


def _report(plan: Plan) -> PlanReport:
    return PlanReport(plan, plan.progress, tuple(step.id for step in plan.ready_steps), not plan.errors, plan.errors)
