"""One issue from its workspace to its branch. Each step is stored, so that a resumed run goes on where it stopped."""

import dataclasses
import os
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from outrider.engine.edits import Edits
from outrider.engine.plan import Plan, RawStep
from outrider.engine.problems import errors_among
from outrider.engine.text import shorten
from outrider.engine.work.moves import NextRound, WorkEnding, next_move
from outrider.engine.work.prompts import find_summary
from outrider.engine.work.pull_request import branch_name
from outrider.engine.work.records import WorkItem, WorkRound
from outrider.errors import OutriderError
from outrider.harness.environment import EnvironmentRequest, SetupFailedError
from outrider.harness.shell import CommandCancelledError, Shell
from outrider.harness.supervisor import remove_folder
from outrider.store.work import load_assignment, load_patch, save_item
from outrider.workflows.governor.status import objections_to_starting
from outrider.workflows.rivals import find_rivals
from outrider.workflows.work import delivery
from outrider.workflows.work.checking import ItemChecker, describe_test_failure
from outrider.workflows.work.choosing import claim_name, describe_rivals, rivals_in
from outrider.workflows.work.claims import NotStartedError
from outrider.workflows.work.commits import create_branch
from outrider.workflows.work.context import RunContext
from outrider.workflows.work.ledger import record_round
from outrider.workflows.work.rounds import AgentWork, Journal, Judgement, Workplace, run_rounds
from outrider.workflows.work.workplaces import ClusterWorkplace, LocalWorkplace, recover_work

__all__ = ["StoredItem", "new_plan"]

_RIVAL_SECONDS = 20
_STEPS = (
    RawStep("prepare", "Set a workspace up, and see that the tests run"),
    RawStep("rounds", "Let the agent work until a patch passes", depends_on=("prepare",)),
    RawStep("branch", "Commit the patch on a branch", depends_on=("rounds",)),
    RawStep("governor", "Ask the governor", depends_on=("branch",)),
    RawStep("submit", "Run the operator's command", depends_on=("governor",)),
)


def new_plan() -> Plan:
    return Plan.build(_STEPS)


class StoredItem(Journal):
    """An item of a run. Every change to it reaches the database before the next step begins."""

    def __init__(self, context: RunContext, position: int) -> None:
        super().__init__(context.run.items[position])
        self._context = context
        self._position = position
        self._folder = Path(context.run.workspaces, str(position))
        self._assignment = load_assignment(context.run.run_id, position)
        self._checker = ItemChecker(context, self._assignment, self._progress)

    def advance(self, shell: Shell) -> WorkItem:
        """Do the steps that are left. Raises `SourceError` only if the outcome cannot be stored."""
        try:
            with self._context.claims.hold(claim_name(self.item), self._context.cancelled):
                self._do_steps(shell)
        except CommandCancelledError:
            self.recover()
            raise
        except NotStartedError as error:
            self._update(status="error" if self.item.all_rounds else "skipped", reason=str(error))
        except SetupFailedError as error:
            self._update(status="error", reason=describe_test_failure(str(error), error.output))
        except (OutriderError, OSError) as error:
            self._update(status="error", reason=str(error))
        if not self.item.running_agent:
            remove_folder(os.fspath(self._folder))
        if len(self._context.run.items) > 1:
            self._say(f"{self.item.status}: {self.item.reason}")
        return self.item

    def recover(self) -> None:
        """Store what an interrupted round left in its workspace."""
        if self.item.running_agent and (work := recover_work(self._folder, self.item.running_agent)):
            self.end_round(work)
        if self.item.running_agent:
            self._update(running_agent=None)

    def _do_steps(self, shell: Shell) -> None:
        self.recover()
        if self._status("rounds") != "completed":
            self._update(status="error", reason="it is not finished", retry_at=None)
            ending = self._work(shell)
            if ending.status != "ready":
                self._end_without_branch(ending)
                return
            self._update(reason=ending.reason, plan=self.item.plan.record("rounds", "completed"))
        if self._status("branch") != "completed":
            self._make_branch()
        self._send(shell)

    def _work(self, shell: Shell) -> WorkEnding:
        context = self._context
        first_move = next_move(self.item, context.agents, context.run.caps, {})
        if isinstance(first_move, WorkEnding) and first_move.status == "skipped":
            return first_move
        self._require_no_objection()
        self._require_no_rival()
        self._update(plan=self.item.plan.start("prepare"))
        run_plan = self._checker.find_plan()
        workplace = self._prepare(shell, self._checker.workspace_request(run_plan))
        brief = f"{self._assignment.brief}\n{self._checker.describe_commands(run_plan)}"
        return run_rounds(self, brief, context.agents, context.run.caps, workplace, self._checker.judge)

    def _prepare(self, shell: Shell, request: EnvironmentRequest) -> Workplace:
        if self._context.cluster:
            workplace: Workplace = ClusterWorkplace(self._context.cluster, request)
        else:
            workplace = LocalWorkplace(shell, self._folder, request, self._progress)
        self._update(plan=self.item.plan.record("prepare", "completed").start("rounds"))
        return workplace

    def _require_no_objection(self) -> None:
        issue = self._assignment.issue
        objections = objections_to_starting(
            self._context.run.repo, issue if issue.number else None, now=self._context.now
        )
        if objections:
            raise NotStartedError(f"{objections[0].detail} {objections[0].action}".strip())

    def _require_no_rival(self) -> None:
        """The issue may have waited for its turn, or for `resume`, since it was chosen."""
        context, number = self._context, self.item.issue_number
        if number is None:
            return
        if context.run.settings.exports or context.remote is None:
            rivals = rivals_in(context.read_exports(), number, context.remote)
        else:
            search = find_rivals(context.remote, [number], _RIVAL_SECONDS)
            rivals = search.pulls
            if search.failure:
                self._note(f"GitHub could not be searched for a rival before the work began: {search.failure}")
        if rivals:
            raise NotStartedError(describe_rivals(rivals))

    def _end_without_branch(self, ending: WorkEnding) -> None:
        plan = self.item.plan
        if ending.status == "failed":
            plan = plan.record("rounds", "failed", ending.reason)
        self._update(status=ending.status, reason=ending.reason, plan=plan)

    def _make_branch(self) -> None:
        context, last = self._context, self.item.rounds[-1]
        edits = self.patch(last.patch_id)
        facts = self._checker.contribution(last.agent, edits)
        summary = find_summary(self.item.rounds, os.fspath(self._folder.resolve()))
        contribution = dataclasses.replace(facts, proof=last.proof, summary=summary)
        name = branch_name(self._assignment.issue)
        branch = create_branch(context.git, context.run.base, edits, contribution.commit_message(), name)
        for agreement in facts.conventions.agreements:
            self._note(agreement.instruction)
        plan = self.item.plan.record("branch", "completed")
        self._update(branch=branch, pull_request=contribution.pull_request(), plan=plan)

    def _send(self, shell: Shell) -> None:
        context, item = self._context, self.item
        assert item.branch and item.pull_request
        if self._status("submit") == "running":
            self._note("The --submit command was interrupted. It is not run again: see whether it got through.")
            self._update(plan=item.plan.record("submit", "skipped"))
            return
        verdict = delivery.ask_to_send(context, self._assignment.issue, item.branch, item.pull_request)
        self._stop_if_cancelled()
        is_submitting = bool(context.run.settings.submit) and verdict.allowed
        plan = item.plan.record("governor", "completed")
        ending = next_move(item, context.agents, context.run.caps, {})
        assert isinstance(ending, WorkEnding)
        commands = delivery.sending_commands(context.git, context.run.run_id, item)
        self._update(
            status=ending.status,
            reason=ending.reason,
            governor=verdict,
            commands=() if verdict.verdict == "deny" else commands,
            plan=plan.start("submit") if is_submitting else plan.record("submit", "skipped"),
        )
        if is_submitting:
            self._submit(shell)

    def _submit(self, shell: Shell) -> None:
        failure = delivery.run_submit_command(shell, self._context, self.item)
        if failure:
            self._note(f"It was not sent: {failure}")
            self._update(plan=self.item.plan.record("submit", "failed", failure))
        else:
            self._update(submitted=True, commands=(), plan=self.item.plan.record("submit", "completed"))

    def patch(self, patch_id: str) -> Edits:
        return load_patch(self._context.run.run_id, patch_id)

    def save(self, item: WorkItem, edits: Edits | None = None) -> None:
        save_item(self._context.run.run_id, self._position, item, edits)
        self.item = item

    def begin_round(self, move: NextRound) -> None:
        if self.item.all_rounds:
            self._require_no_objection()
        super().begin_round(move)
        self._say(f"round {move.number}: {move.agent.name} is working")
        self._progress(f"Round {move.number}: {move.agent.name} is working", 0, None)

    def end_round(self, work: AgentWork) -> WorkRound:
        before = self.item
        latest = super().end_round(work)
        record_round(self._context.run, before, latest, self._context.now)
        return latest

    def add_judgement(self, judgement: Judgement) -> None:
        self._stop_if_cancelled()  # Ctrl-C also ends git's processes, and so may have spoiled the judgement.
        super().add_judgement(judgement)
        errors = errors_among(judgement.problems)
        verdict = f"refused: {errors[0].code}: {shorten(errors[0].detail, 100)}" if errors else "passed"
        more = f" (and {len(errors) - 1} more)" if len(errors) > 1 else ""
        self._say(f"round {len(self.item.rounds)}: {verdict}{more}")

    def _status(self, step_id: str) -> str:
        return next(step.status for step in self.item.plan.steps if step.id == step_id)

    def _update(self, **changes: Any) -> None:
        self.save(replace(self.item, **changes))

    def _note(self, note: str) -> None:
        if note not in self.item.notes:
            self._update(notes=(*self.item.notes, note))

    def _say(self, text: str) -> None:
        self._context.announce(f"{self.item.name} {text}")

    def _progress(self, activity: str, done: int, total: int | None) -> None:
        self._stop_if_cancelled()
        self._context.progress(f"{self.item.name}: {activity}", done, total)

    def _stop_if_cancelled(self) -> None:
        if self._context.cancelled.is_set():
            raise CommandCancelledError
