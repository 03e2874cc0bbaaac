"""What outrider adds to an agent, on a task's snapshot: the brief, and the loop of `work`. Neither sees the answer."""

from functools import partial
from pathlib import Path

from msgspec.structs import replace

from outrider.engine.agents import AgentChoice
from outrider.engine.agents.model import AgentRound
from outrider.engine.brief.page import brief_markdown
from outrider.engine.check.fates import old_test_fates
from outrider.engine.check.model import Patch
from outrider.engine.check.proof import Proof
from outrider.engine.edits import Edits
from outrider.engine.work.pull_request import Contribution
from outrider.engine.work.records import Assignment, WorkCaps, WorkItem, WorkRound
from outrider.errors import SourceError
from outrider.harness.environment import EnvironmentRequest, prepare_environment
from outrider.harness.shell import Shell
from outrider.harness.workspace import Workspace
from outrider.sources.git import Git
from outrider.sources.progress import no_progress
from outrider.store.projects import ProjectCommands
from outrider.workflows.brief import brief_issue, issue_from_task
from outrider.workflows.conventions import commit_conventions
from outrider.workflows.proof.plans import ProofSettings, RunPlan, tree_of
from outrider.workflows.proof.prove import prove_in
from outrider.workflows.replay.environment import TaskInputs
from outrider.workflows.rules import folder_rules
from outrider.workflows.work.checking import check_round, describe_commands
from outrider.workflows.work.rounds import Journal, Judgement, Workplace, run_rounds

__all__ = ["Helper"]


class Helper:
    def __init__(self, shell: Shell, scratch: Path, request: EnvironmentRequest, inputs: TaskInputs) -> None:
        assert request.snapshot is not None
        self._shell, self._scratch, self._request = shell, scratch, request
        self._plan = RunPlan(inputs.commands.test if inputs.commands else "", request.setup, python=request.python)
        self._issue = issue_from_task(inputs.task.prompt)
        # The agent may spoil its own copy, so this one stands for the user's repository.
        self._git = Git(Workspace.from_files(scratch / "source", request.snapshot).path)
        self._base = self._git.commit("HEAD")
        self._rules = folder_rules(self._git.root)

    def brief(self) -> str:
        """Return the brief as `work` gives it, with the commands that work in the agent's workspace."""
        brief = brief_issue(self._git.root, self._rules, self._issue)
        page = brief_markdown(replace(brief, commands=()), submitting=False)
        likely_paths = tuple(file.path for file in brief.files[:1])
        assignment = Assignment(
            self._issue, page, likely_paths, brief.example_test.path if brief.example_test else None
        )
        return f"{page}\n{describe_commands(tree_of(self._request.snapshot or {}), self._plan, assignment)}"

    def run_loop(
        self, workplace: Workplace, agent: AgentChoice, caps: WorkCaps, *, all_tests: bool
    ) -> tuple[list[AgentRound], Edits]:
        """Return the rounds, and the last patch whether or not it passed."""
        journal = Journal(WorkItem(issue_number=None, title=self._issue.title, status="error", reason=""))
        ending = run_rounds(journal, self.brief(), [agent], caps, workplace, partial(self._judge, all_tests))
        rounds = journal.item.all_rounds
        if not rounds:
            raise SourceError(ending.reason)
        return list(rounds), journal.patch(rounds[-1].patch_id)

    def _judge(self, all_tests: bool, latest: WorkRound, edits: Edits) -> Judgement:
        contribution = Contribution(
            issue=self._issue,
            agent=latest.agent,
            paths=sorted(edits),
            conventions=commit_conventions(self._git, self._base).conventions,
            conditions=self._rules.policy.conditions,
        )
        prover = partial(self._prove, edits, all_tests)
        return check_round(self._git, self._base, self._git.root, contribution, edits, {"run": True, "prover": prover})

    def _prove(self, edits: Edits, all_tests: bool, patch: Patch) -> Proof:
        request = self._request
        settings = ProofSettings(commands=ProjectCommands(), all_tests=all_tests, timeout=request.timeout)
        environment = prepare_environment(self._shell, self._scratch / "proof", request, no_progress, set_up=False)
        return prove_in(environment, self._plan, self._git, edits, old_test_fates(patch), settings)
