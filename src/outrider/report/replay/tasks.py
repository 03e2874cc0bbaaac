"""Mined tasks in a terminal."""

from collections.abc import Sequence

from outrider.engine.replay.outcomes import name_some
from outrider.engine.replay.records import ReplayTask
from outrider.engine.replay.selection import LeftOut
from outrider.engine.text import counted
from outrider.report.replay.grids import Grid, show_grid, title_of
from outrider.report.replay.remarks import count_left_out
from outrider.report.terminal import show
from outrider.workflows.replay.mine import Dropped, Mined
from outrider.workflows.replay.tasks import TaskList

__all__ = ["show_mined", "show_tasks", "show_tasks_in_full"]

_SHOWN_COMMITS = 3
_SHOWN_DETAILS = 3


def show_mined(mined: Mined) -> None:
    show(f"{counted(len(mined.tasks), 'task')} from {counted(len(mined.tasks) + len(mined.dropped), 'commit')}")
    show_tasks(mined.tasks, mined.left_out)
    show_grid(_dropped_grid(mined.dropped))
    lines = []
    if mined.tasks and (commands := mined.tasks[0].commands):
        setup = f", after `{commands.setup}`" if commands.setup else ""
        lines.append(f"The newest task is tested with `{commands.test}`{setup}.")
    if mined.left_out:
        lines.append(f"Left out: {count_left_out(mined.left_out)}. `outrider replay edit` or `keep` brings one back.")
    if mined.tasks:
        lines.append("`outrider replay tasks --task ID` shows a prompt, and `outrider replay run` starts the agents.")
        show("", *lines)


def show_tasks(tasks: Sequence[ReplayTask], left_out: Sequence[LeftOut]) -> None:
    reasons = {found.task: found.reason for found in left_out}
    counting = [[task.id, str(len(task.paths)), _summary(task)] for task in tasks if task.id not in reasons]
    others = [[task.id, _summary(task), reasons[task.id]] for task in tasks if task.id in reasons]
    show_grid(Grid(["Task", "Files", "Prompt"], counting))
    show_grid(Grid(["Left out", "Prompt", "Why"], others))


def show_tasks_in_full(listed: TaskList) -> None:
    reasons = {found.task: found.reason for found in listed.left_out}
    for task in listed.tasks:
        lines = [f"Task {task.id}", "", task.prompt, "", f"The real change touches {', '.join(task.paths)}."]
        if task.must_pass:
            lines.append(f"{counted(len(task.must_pass), 'test')} must pass: {name_some(task.must_pass)}.")
        if task.id in reasons:
            lines.append(f"It is left out: {reasons[task.id]}.")
        show(*lines, "")


def _summary(task: ReplayTask) -> str:
    return f"#{task.issue} {title_of(task.prompt)}" if task.issue else title_of(task.prompt)


def _dropped_grid(dropped: Sequence[Dropped]) -> Grid:
    """Each cause is one row, with the details of its first commits."""
    by_cause: dict[str, list[Dropped]] = {}
    for drop in dropped:
        by_cause.setdefault(drop.reason.partition(": ")[0], []).append(drop)
    rows = []
    for cause, drops in sorted(by_cause.items(), key=lambda item: -len(item[1])):
        details = list(dict.fromkeys(filter(None, (drop.reason.partition(": ")[2] for drop in drops))))
        commits = [drop.commit[:8] for drop in drops[:_SHOWN_COMMITS]] + ["…"] * (len(drops) > _SHOWN_COMMITS)
        reason = "\n- ".join([cause, *details[:_SHOWN_DETAILS]])
        rows.append([f"{len(drops):,}", reason, " ".join(commits)])
    return Grid(["Commits", "Why they gave no task", "Such as"], rows)
