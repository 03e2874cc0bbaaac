"""Whether a task can be solved from its prompt, and cannot be copied from it."""

from msgspec.structs import replace

from outrider.engine.replay.fairness.changes import RealChange
from outrider.engine.replay.fairness.giveaways import find_giveaway
from outrider.engine.replay.fairness.interface import describe_interface, find_interface
from outrider.engine.replay.fairness.strings import find_unstated_string
from outrider.engine.replay.fairness.vagueness import says_too_little
from outrider.engine.replay.grading import TaskSnapshot
from outrider.engine.replay.records import ReplayTask, TaskFlag

__all__ = ["make_fair"]


def make_fair(task: ReplayTask, snapshot: TaskSnapshot) -> ReplayTask:
    """Add to the prompt the new names that the tests use, and flag what no addition can mend."""
    change = RealChange(snapshot.base, snapshot.solution)
    interface = find_interface(change)
    prompt = f"{task.prompt}\n\n{describe_interface(interface)}".strip()
    flags = []
    if string := find_unstated_string(change, prompt):
        flags.append(TaskFlag("unstated_string", f'the tests expect "{string}", which the prompt does not state'))
    if giveaway := find_giveaway(change, task.prompt, interface, is_issue=task.issue is not None):
        flags.append(TaskFlag("gives_fix_away", f"the prompt gives the fix away: {giveaway}"))
    is_vague = says_too_little(change, task.prompt, interface)
    return replace(task, prompt=prompt, flags=tuple(flags), vague=is_vague)
