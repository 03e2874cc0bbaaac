"""Measuring an agent on a repository's own history: mine tasks, run agents on them, and report."""

from outrider.workflows.replay.mine import Mined, replay_mine
from outrider.workflows.replay.report import ReplayRuns, replay_compare, replay_list, replay_report
from outrider.workflows.replay.run import replay_run
from outrider.workflows.replay.tasks import TaskList, replay_drop, replay_edit, replay_keep, replay_tasks

__all__ = [
    "Mined",
    "ReplayRuns",
    "TaskList",
    "replay_compare",
    "replay_drop",
    "replay_edit",
    "replay_keep",
    "replay_list",
    "replay_mine",
    "replay_report",
    "replay_run",
    "replay_tasks",
]
