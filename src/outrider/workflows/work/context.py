"""What the items of one run share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from threading import Event

from outrider.engine.agents import AgentChoice, parse_agent
from outrider.engine.issues import Listing
from outrider.engine.work.records import WorkRun
from outrider.harness.executors import Executor
from outrider.sources.git import Git
from outrider.sources.github.targets import Remote, remote_of
from outrider.sources.progress import Progress
from outrider.workflows.rules import RepoRules, folder_rules
from outrider.workflows.work.claims import Claims

__all__ = ["RunContext"]


@dataclass(kw_only=True)
class RunContext:
    run: WorkRun
    git: Git
    claims: Claims
    now: datetime | None
    """None if it is the clock's."""
    progress: Progress
    announce: Callable[[str], None]
    cluster: Executor | None = None
    cancelled: Event = field(default_factory=Event)

    @cached_property
    def agents(self) -> list[AgentChoice]:
        return list(map(parse_agent, self.run.settings.agents))

    @cached_property
    def rules(self) -> RepoRules:
        return folder_rules(self.run.repo)

    @cached_property
    def remote(self) -> Remote | None:
        return remote_of(self.git)

    def read_exports(self) -> Listing:
        """Read the saved exports anew, since they may have been refreshed. One that is gone is passed over."""
        from outrider.sources.exports import read_exports

        files = [path for path in self.run.settings.exports if Path(path).is_file()]
        return read_exports(files) if files else Listing()
