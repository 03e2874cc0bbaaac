"""The commands under which a past change may be tested, and the snapshots in which they are set up."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from outrider.engine.edits import BlobRef, Edits, Files, apply_edits
from outrider.engine.replay.grading import TaskSnapshot
from outrider.engine.replay.history import HistoryCommit
from outrider.engine.replay.records import TaskCommands
from outrider.engine.replay.testfiles import named_paths
from outrider.engine.toolchain.roles import describe_file, is_source
from outrider.sources.git import Git
from outrider.sources.installed import Installed
from outrider.sources.replay import CommitReader
from outrider.store.projects import ProjectCommands
from outrider.workflows.proof.plans import RunPlan, plan_runs, tree_of

__all__ = ["Planner", "SetupSnapshots"]


class Planner:
    def __init__(
        self, history: CommitReader, given: ProjectCommands, installed: Installed, commits: Sequence[HistoryCommit]
    ) -> None:
        """`commits` are those that may become tasks, children before parents."""
        self._history, self._given, self._installed = history, given, installed
        self._commits = commits
        self._oldest: dict[tuple[str, ...], dict[frozenset[tuple[str, BlobRef]], str]] = {}
        self._newest: dict[tuple[str, tuple[str, ...]], str] = {}

    def commands_for(self, commit: HistoryCommit, base: Files, solution: Edits) -> list[TaskCommands]:
        """Return the commands to try in turn, as `check --run` would find them."""
        files = apply_edits(base, solution)
        plans = plan_runs(tree_of(files), sorted(solution), self._given, self._installed)
        ways = []
        for plan in plans:
            own = self._commands(commit, plan, files, solution)
            ways += [*self._with_newest_manifests(commit, own), own]
        return ways

    def _with_newest_manifests(self, commit: HistoryCommit, own: TaskCommands) -> list[TaskCommands]:
        """Manifests change often, and one set of packages usually serves all commits, as the user's own would.

        A set-up that the user gave may do anything, so it always gets the commit's own manifests.
        """
        if own.setup_commit is None or self._given.setup:
            return []
        newest = self._newest.setdefault((own.setup, own.manifests), commit.id)
        return [replace(own, setup_commit=self._commits[-1].parents[0], manifests_commit=newest)]

    def _commands(self, commit: HistoryCommit, plan: RunPlan, files: Files, solution: Edits) -> TaskCommands:
        if not plan.setup:
            return TaskCommands(plan.test, python=str(plan.python) if plan.python else None)
        at_root = [path for path in files if "/" not in path and describe_file(path).role in ("manifest", "lockfile")]
        named = [path for path in named_paths(plan.setup) if path in files]
        manifests = tuple(sorted({*(plan.manifests or at_root), *named}))
        if any(is_source(path) for path in manifests if path in solution):
            return TaskCommands(plan.test, plan.setup)  # Set-up reads the very file that is to be changed.
        return TaskCommands(plan.test, plan.setup, manifests, self._setup_commit(commit, manifests))

    def _setup_commit(self, commit: HistoryCommit, manifests: tuple[str, ...]) -> str:
        """Return the base of the oldest change with these manifests. What is built there holds no task's answer."""
        if manifests not in self._oldest:
            self._oldest[manifests] = {self._versions(each, manifests): each.parents[0] for each in self._commits}
        return self._oldest[manifests].get(self._versions(commit, manifests), commit.parents[0])

    def _versions(self, commit: HistoryCommit, manifests: Sequence[str]) -> frozenset[tuple[str, BlobRef]]:
        return frozenset(self._history.blobs_at(commit.id, manifests).items())


class SetupSnapshots:
    """Neighbouring tasks share their set-ups, so the files of the last few commits are kept."""

    def __init__(self, git: Git) -> None:
        history = CommitReader(git)
        self._files_at = lru_cache(maxsize=3)(lambda commit: history.read([], commit)[0])

    def files_for(self, commands: TaskCommands | None, snapshot: TaskSnapshot) -> Files | None:
        if commands is None or commands.setup_commit is None:
            return None
        source = self._files_at(commands.manifests_commit) if commands.manifests_commit else snapshot.real
        manifests = {path: source.get(path) for path in commands.manifests}
        return apply_edits(self._files_at(commands.setup_commit), manifests)
