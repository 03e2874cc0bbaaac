"""Measuring an agent on a repository's own history: mine tasks, run agents on them, and report."""

from outrider.workflows.replay.mine import Mined, replay_mine
from outrider.workflows.replay.report import replay_report
from outrider.workflows.replay.run import replay_run

__all__ = ["Mined", "replay_mine", "replay_report", "replay_run"]
