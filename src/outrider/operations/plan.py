from collections.abc import Callable
from typing import get_args

from outrider.engine.plan import (
    AgentMode,
    Outcome,
    Plan,
    PlanProgress,
    PlanStatus,
    RawStep,
    Stage,
    Status,
    Step,
    plan_json,
    template_steps,
)
from outrider.engine.records import Record
from outrider.operations import Table


class TemplateContext(Record, frozen=True):
    subject: str = ""
    coding_agent_mode: AgentMode | None = None


class StepResult(Record, frozen=True):
    outcome: Outcome
    error: str | None = None


class PlanValidity(Record, frozen=True):
    valid: bool
    errors: tuple[str, ...]


_NO_CONTEXT = TemplateContext()


def _build_template(stage: Stage, context: TemplateContext = _NO_CONTEXT) -> list[RawStep]:
    """The three raw steps of a stage."""
    return template_steps(stage, context.subject, context.coding_agent_mode)


def _stage_template(stage: Stage) -> Callable[..., list[RawStep]]:
    def build(context: TemplateContext = _NO_CONTEXT) -> list[RawStep]:
        """The three raw steps of this stage."""
        return _build_template(stage, context)

    return build


def _build(steps: list[RawStep]) -> Plan:
    """A plan of these steps, all pending."""
    return Plan.build(steps)


def _validate(plan: Plan) -> PlanValidity:
    """Look for repeated ids, dependencies on no step, and cycles."""
    return PlanValidity(not plan.errors, plan.errors)


def _mark_running(plan: Plan, step_id: str) -> Plan:
    """The plan with that step running, if it is ready."""
    return plan.start(step_id)


def _apply_result(plan: Plan, step_id: str, result: StepResult) -> Plan:
    """The plan with a step's result."""
    return plan.record(step_id, result.outcome, result.error)


def _count_by_status(plan: Plan, status: Status) -> int:
    """How many steps have a status."""
    return plan.count(status)


def _render_json(plan: dict[str, object]) -> str:
    """The plan exactly as it was given, with its keys sorted."""
    return plan_json(plan)


def _question(description: str, answer_type: object, answer: Callable[[Plan], object]) -> Callable[[Plan], object]:
    """An operation that takes a plan and nothing else."""

    def operation(plan: Plan) -> object:
        return answer(plan)

    operation.__doc__, operation.__annotations__["return"] = description, answer_type
    return operation


def _has(status: Status) -> Callable[[Plan], object]:
    return _question(f"Whether some step is {status}.", bool, lambda plan: plan.has(status))


OPERATIONS: Table = {
    "build_plan_template": _build_template,
    **{f"{stage}_plan_template": _stage_template(stage) for stage in get_args(Stage)},
    "build_plan_dag": _build,
    "validate_plan_dag": _validate,
    "next_ready_steps": _question("The steps that can start.", list[Step], lambda plan: plan.ready_steps),
    "mark_step_running": _mark_running,
    "apply_step_result": _apply_result,
    "plan_progress": _question("The steps counted by status.", PlanProgress, lambda plan: plan.progress),
    "count_plan_steps": _question("How many steps there are.", int, lambda plan: len(plan.steps)),
    "count_plan_steps_by_status": _count_by_status,
    "is_plan_empty": _question("Whether there is no step.", bool, lambda plan: plan.is_empty),
    **{f"has_plan_{status}_steps": _has(status) for status in get_args(Status)},
    "has_plan_ready_steps": _question("Whether a step can start.", bool, lambda plan: bool(plan.ready_steps)),
    "is_plan_fully_completed": _question("Whether all is completed.", bool, lambda plan: plan.is_fully_completed),
    "is_plan_progress_complete": _question("Whether all is completed or skipped.", bool, lambda plan: plan.is_done),
    "is_plan_terminated": _question("Whether all is done or a step failed.", bool, lambda plan: plan.is_terminated),
    "resolve_plan_overall_status": _question("The status of the whole plan.", PlanStatus, lambda plan: plan.status),
    "is_plan_blocked": _question("Whether steps wait that can never start.", bool, lambda plan: plan.is_blocked),
    "order_plan_steps": _question("The ids in display order.", list[str], lambda p: [s.id for s in p.ordered_steps]),
    "render_plan_as_markdown": _question("The plan as a checklist.", str, Plan.to_markdown),
    "render_plan_as_json": _render_json,
}
