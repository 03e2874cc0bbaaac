"""Running the tests for one item: on the base before any money is spent, and on the patch of each round."""

from dataclasses import dataclass

from msgspec.structs import replace

from outrider.engine.check.cheats import TaskText
from outrider.engine.edits import Edits
from outrider.engine.text import last_line, shorten
from outrider.engine.toolchain.project import find_project
from outrider.engine.toolchain.runners.suite import SuiteCommand
from outrider.engine.toolchain.tree import FileTree
from outrider.engine.work.commands import commands_section
from outrider.engine.work.pull_request import Contribution
from outrider.engine.work.readiness import change_kind, needs_source_change, round_problems
from outrider.engine.work.records import Assignment, WorkRound
from outrider.errors import SourceError
from outrider.harness.environment import EnvironmentRequest
from outrider.harness.repository import CommitFiles
from outrider.harness.testrun import InstalledPrograms
from outrider.sources.changes import read_branch
from outrider.sources.files import StrPath
from outrider.sources.git import Git
from outrider.sources.installed import find_installed
from outrider.sources.progress import Progress
from outrider.store.projects import ProjectCommands, read_project
from outrider.workflows.check import CheckOptions, FoundChange, check_change
from outrider.workflows.conventions import commit_conventions
from outrider.workflows.proof.baseline import find_working_plan
from outrider.workflows.proof.plans import DEFAULT_TIMEOUT, ProofSettings, RunPlan, environment_request, tree_of
from outrider.workflows.proof.session import UnknownResultError
from outrider.workflows.work.commits import trial_commit
from outrider.workflows.work.context import RunContext
from outrider.workflows.work.rounds import Judgement

__all__ = ["ItemChecker", "check_round", "describe_commands", "describe_test_failure"]


@dataclass
class ItemChecker:
    context: RunContext
    assignment: Assignment
    progress: Progress

    def find_plan(self) -> RunPlan:
        """Return a way to run the base's tests. Raises `SourceError` if there is none."""
        settings = self._proof_settings()
        try:
            return find_working_plan(self.context.git, self.context.run.base, self.assignment.likely_paths, settings)
        except UnknownResultError as error:
            if needs_source_change(self.assignment.issue) or any(settings.commands):
                raise SourceError(describe_test_failure(str(error), error.output)) from error
            return RunPlan("")  # A change to documents needs no test.

    def workspace_request(self, plan: RunPlan) -> EnvironmentRequest:
        git = self.context.git
        return environment_request(plan, git, self.context.run.base, {}, find_installed(git), self._proof_settings())

    def describe_commands(self, plan: RunPlan) -> str:
        tree = tree_of(CommitFiles(self.context.git, self.context.run.base))
        return describe_commands(tree, plan, self.assignment)

    def judge(self, latest: WorkRound, edits: Edits) -> Judgement:
        """Check a patch with the tests related to it, and one that passes those with the whole suite too."""
        judgement = self._check(latest, edits, all_tests=False)
        proof = judgement.proof
        if proof.status == "unknown":
            self.find_plan()  # If the base's tests no longer run either, the agent is not to blame.
        is_passing = replace(latest, problems=judgement.problems, proof=proof).passed
        if is_passing and proof.command and not proof.whole_suite and not self.context.run.settings.related_tests:
            judgement = self._check(latest, edits, all_tests=True)
            if judgement.proof.status == "unknown":
                cure = "resume with a longer --timeout, or with --related-tests"
                raise SourceError(f"the whole suite could not be run: {judgement.proof.reason}; {cure}")
        return judgement

    def contribution(self, agent: str, edits: Edits) -> Contribution:
        """Return the facts of a patch, without its proof or the agent's own words."""
        return Contribution(
            issue=self.assignment.issue,
            agent=agent,
            paths=sorted(edits),
            conventions=commit_conventions(self.context.git, self.context.run.base).conventions,
            conditions=self.context.rules.policy.conditions,
        )

    def _check(self, latest: WorkRound, edits: Edits, *, all_tests: bool) -> Judgement:
        run = self.context.run
        options = CheckOptions(
            run=True,
            all_tests=all_tests,
            test_cmd=run.settings.test_cmd,
            setup=run.settings.setup,
            timeout=run.settings.timeout,
            sandbox=run.settings.sandbox,
            progress=self.progress,
            is_cancelled=self.context.cancelled.is_set,
        )
        return check_round(self.context.git, run.base, run.repo, self.contribution(latest.agent, edits), edits, options)

    def _proof_settings(self) -> ProofSettings:
        settings = self.context.run.settings
        known = read_project(self.context.git) or ProjectCommands()
        test = known.test if settings.test_cmd is None else settings.test_cmd.strip()
        setup = known.setup if settings.setup is None else settings.setup.strip()
        return ProofSettings(
            commands=ProjectCommands(test or None, setup or None),
            timeout=settings.timeout or DEFAULT_TIMEOUT,
            sandbox=settings.sandbox,
            progress=self.progress,
            is_cancelled=self.context.cancelled.is_set,
        )


def check_round(
    git: Git, base: str, folder: StrPath, contribution: Contribution, edits: Edits, options: CheckOptions
) -> Judgement:
    """Check the patch of one round. `options` say how its tests are run."""
    # A title can excuse a finding, so the patch is checked under the issue's words and not the agent's.
    words, issue = contribution.pull_request(), contribution.issue
    options = options | CheckOptions(title=words.title, description=None if words.is_facts_only else words.body)
    task = TaskText(f"{issue.title}\n{issue.body}", is_fix=change_kind(issue) == "fix")
    with trial_commit(git, base, edits, contribution.commit_message()) as (view, commit):
        change = read_branch(view, base, head=commit)
        result = check_change(FoundChange(view, change, [], folder, task=task), options)
    return Judgement(round_problems(result.problems, result.proof, issue), result.proof)


def describe_commands(tree: FileTree, plan: RunPlan, assignment: Assignment) -> str:
    """Return the part of the agent's prompt that says how to test and lint under a plan."""
    test_file = assignment.example_test
    path = test_file or next(iter(assignment.likely_paths), "")
    project = find_project(tree, InstalledPrograms(), path, python=_interpreter(plan))
    return commands_section(SuiteCommand(plan.test, tree), test_file, project)


def _interpreter(plan: RunPlan) -> str:
    """Return the Python that has the project's packages, or nothing if set-up makes an environment."""
    if plan.setup:
        return ""
    return "python" if plan.python else "python3"


def describe_test_failure(reason: str, output: str) -> str:
    said = f" ({shorten(last_line(output), 200)})" if output.strip() else ""
    return f"the tests do not run before any change: {reason}{said}; give --test-cmd or --setup"
