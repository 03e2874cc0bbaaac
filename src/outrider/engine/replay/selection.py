"""Which of the mined tasks count."""

from outrider.engine.records import Record
from outrider.engine.replay.records import ReplayTask, TaskSet

__all__ = ["LeftOut", "counted_tasks", "left_out_tasks"]


class LeftOut(Record, frozen=True):
    task: str
    code: str
    """`dropped`, `vague`, or the code of a flag."""
    reason: str


def left_out_tasks(task_set: TaskSet) -> list[LeftOut]:
    """Return the tasks that no agent is run on, and that count in no rate."""
    is_tested = task_set.test_command is not None
    left_out = [found for task in task_set.tasks if (found := _why_left_out(task, is_tested))]
    # A vague prompt is hard for all agents alike, so such tasks are better than none.
    if len(left_out) == len(task_set.tasks):
        return [found for found in left_out if found.code != "vague"]
    return left_out


def counted_tasks(task_set: TaskSet) -> list[ReplayTask]:
    left_out = {found.task for found in left_out_tasks(task_set)}
    return [task for task in task_set.tasks if task.id not in left_out]


def _why_left_out(task: ReplayTask, is_tested: bool) -> LeftOut | None:
    if task.choice == "dropped":
        return LeftOut(task.id, "dropped", "you dropped it")
    if task.choice == "kept" or not is_tested:
        return None
    if task.flags:
        return LeftOut(task.id, task.flags[0].code, task.flags[0].detail)
    return LeftOut(task.id, "vague", "the prompt does not say what should happen") if task.vague else None
