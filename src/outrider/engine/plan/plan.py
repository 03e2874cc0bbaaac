"""A plan, and the rules by which it advances."""

from collections import Counter
from collections.abc import Callable, Iterable
from graphlib import CycleError, TopologicalSorter
from typing import Literal, Self, get_args

from msgspec import UNSET, UnsetType, structs

from outrider.engine.numbers import clamp
from outrider.engine.records import Record
from outrider.engine.text import escape_markdown

__all__ = ["MAX_ATTEMPTS", "AgentMode", "Outcome", "Plan", "PlanProgress", "PlanStatus", "RawStep", "Status", "Step"]

MAX_ATTEMPTS = 10

AgentMode = Literal["paused", "dry_run", "live"]
Outcome = Literal["completed", "failed", "skipped"]
Status = Literal["pending", "running", "completed", "failed", "skipped"]
PlanStatus = Literal["completed", "failed", "running", "blocked", "pending"]


class RawStep(Record, frozen=True):
    """A step before it is part of a plan."""

    id: str
    title: str = ""
    action_class: str | UnsetType = UNSET
    depends_on: tuple[str, ...] = ()
    max_attempts: float = 1
    coding_agent_mode: AgentMode | UnsetType = UNSET


class Step(RawStep, frozen=True):
    max_attempts: int = 1
    status: Status = "pending"
    attempts: int = 0
    """Failures so far."""
    last_error: str | None = None

    @property
    def is_done(self) -> bool:
        return self.status in ("completed", "skipped")

    @property
    def is_settled(self) -> bool:
        """Done, or failed for good."""
        return self.is_done or self.status == "failed"


class PlanProgress(Record, frozen=True):
    total: int
    completed: int
    failed: int
    running: int
    pending: int
    skipped: int
    status: PlanStatus


class Plan(Record, frozen=True):
    """Advancing a plan gives a new one. Every predicate but `is_empty` is false of an empty plan."""

    steps: tuple[Step, ...]

    @classmethod
    def build(cls, steps: Iterable[RawStep]) -> Self:
        """A plan of these steps, all pending."""
        return cls(tuple(map(_pending, steps)))

    def count(self, status: Status) -> int:
        return sum(step.status == status for step in self.steps)

    def has(self, status: Status) -> bool:
        return self.count(status) > 0

    @property
    def ready_steps(self) -> tuple[Step, ...]:
        """The pending steps whose dependencies are all done."""
        done = {step.id for step in self.steps if step.is_done}
        return tuple(step for step in self.steps if step.status == "pending" and done.issuperset(step.depends_on))

    @property
    def is_empty(self) -> bool:
        return not self.steps

    @property
    def is_fully_completed(self) -> bool:
        """Every step is completed, and none was skipped."""
        return self.is_done and not self.has("skipped")

    @property
    def is_done(self) -> bool:
        return not self.is_empty and all(step.is_done for step in self.steps)

    @property
    def is_terminated(self) -> bool:
        return self.is_done or self.has("failed")

    @property
    def is_blocked(self) -> bool:
        return self.status == "blocked"

    @property
    def status(self) -> PlanStatus:
        if self.is_done:
            return "completed"
        if self.has("failed"):
            return "failed"
        if self.has("running"):
            return "running"
        return "pending" if self.is_empty or self.ready_steps else "blocked"

    @property
    def progress(self) -> PlanProgress:
        counts = {str(status): self.count(status) for status in get_args(Status)}
        return PlanProgress(total=len(self.steps), status=self.status, **counts)

    @property
    def errors(self) -> tuple[str, ...]:
        """Repeated ids, dependencies on no step, and cycles. A valid plan has none."""
        ids = Counter(step.id for step in self.steps)
        errors = []
        if repeated := [name for name, count in ids.items() if count > 1]:
            errors.append(f"step ids are repeated: {', '.join(repeated)}")
        graph: TopologicalSorter[str] = TopologicalSorter()
        for step in self.steps:
            graph.add(step.id, *step.depends_on)
            errors += [f"{step.id} depends on {name}, which is no step" for name in step.depends_on if name not in ids]
        try:
            graph.prepare()
        except CycleError as cycle:
            errors.append(f"steps wait for each other: {' -> '.join(cycle.args[1])}")
        return tuple(errors)

    @property
    def ordered_steps(self) -> tuple[Step, ...]:
        """Each step after its dependencies. Those that no order can satisfy come last."""
        ordered: list[Step] = []
        listed: set[str] = set()
        waiting = list(self.steps)
        while True:
            left = []
            for step in waiting:
                if listed.issuperset(step.depends_on):
                    ordered.append(step)
                    listed.add(step.id)
                else:
                    left.append(step)
            if len(left) == len(waiting):
                return (*ordered, *left)
            waiting = left

    def start(self, step_id: str) -> Self:
        """The plan with that step running, if it is ready."""
        ready = self.ready_steps
        return self._update(step_id, lambda step: structs.replace(step, status="running") if step in ready else step)

    def record(self, step_id: str, outcome: Outcome, error: str | None = None) -> Self:
        """The plan with a step's result. A failure leaves it pending while it has attempts; a settled step stays."""
        return self._update(step_id, lambda step: step if step.is_settled else _after(step, outcome, error))

    def to_markdown(self) -> str:
        """A checklist with one line for each step."""
        return "\n".join(map(_checklist_line, self.ordered_steps)) or "_This plan has no steps._"

    def _update(self, step_id: str, change: Callable[[Step], Step]) -> Self:
        return type(self)(tuple(change(step) if step.id == step_id else step for step in self.steps))


def _pending(raw: RawStep) -> Step:
    depends_on = tuple(dict.fromkeys(name for name in raw.depends_on if name != raw.id))
    max_attempts = int(clamp(raw.max_attempts, 1, MAX_ATTEMPTS))
    return Step(raw.id, raw.title, raw.action_class, depends_on, max_attempts, raw.coding_agent_mode)


def _after(step: Step, outcome: Outcome, error: str | None) -> Step:
    if outcome != "failed":
        return structs.replace(step, status=outcome, last_error=None)
    attempts = step.attempts + 1
    status = "failed" if attempts >= step.max_attempts else "pending"
    return structs.replace(
        step, status=status, attempts=attempts, last_error="The step failed." if error is None else error
    )


def _checklist_line(step: Step) -> str:
    tick = "x" if step.status == "completed" else " "
    attempts = f", {step.attempts}/{step.max_attempts} attempts" if step.attempts > 0 else ""
    error = f": {escape_markdown(step.last_error)}" if step.last_error else ""
    return f"- [{tick}] {escape_markdown(step.title)} ({step.status}{attempts}){error}"
