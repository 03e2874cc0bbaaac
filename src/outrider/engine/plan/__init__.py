"""Plans: steps in order, and how far they have come. A plan is data, and never runs anything."""

from outrider.engine.plan.documents import plan_json, read_plan, read_steps, sorted_data
from outrider.engine.plan.plan import AgentMode, Outcome, Plan, PlanProgress, PlanStatus, RawStep, Status, Step
from outrider.engine.plan.templates import Stage, template_steps

__all__ = [
    "AgentMode",
    "Outcome",
    "Plan",
    "PlanProgress",
    "PlanStatus",
    "RawStep",
    "Stage",
    "Status",
    "Step",
    "plan_json",
    "read_plan",
    "read_steps",
    "sorted_data",
    "template_steps",
]
