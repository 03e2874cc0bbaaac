"""What keeps a patch from being `ready`. Nobody watches the agent, so this is stricter than `check`."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from outrider.engine.check.findings import ACTIONS
from outrider.engine.check.proof import Proof, proof_problems
from outrider.engine.issues import Issue
from outrider.engine.problems import Problem
from outrider.engine.work.task_kinds import change_kind, is_refactoring, needs_source_change

__all__ = ["NOTHING_CHANGED", "change_kind", "needs_source_change", "round_problems"]

NOTHING_CHANGED = Problem("no_change", "error", "", 0, "No file was changed.", "Make the change that is asked for.")

# `check` only warns of these where it is unsure, and leaves them to a person. Each could hide a failure.
_ERRORS_WHEN_UNATTENDED = (
    "special_cased_test",
    "skipped_test",
    "focused_test",
    "deleted_test",
    "deleted_assertion",
    "weakened_assertion",
    "ci_weakened",
)
_PROOF_CODES = ("broken_test", "unproven_fix", "tests_not_run")


def round_problems(found: Sequence[Problem], proof: Proof, issue: Issue) -> tuple[Problem, ...]:
    """Return the problems of a round, from those that `check` found.

    The proof is read anew, so that neither a modest title nor an accepted finding can excuse it.
    """
    problems = [_unattended(problem) for problem in found if problem.code not in _PROOF_CODES]
    if proof.status == "unproven":
        problems = _without(problems, "untested_change")
    problems += _from_proof(proof, is_required=not is_refactoring(issue))
    if _leaves_source_alone(proof) and needs_source_change(issue):
        detail = "The task is about the product's behaviour, and the patch changes none of its code."
        problems = [*_without(problems, "no_change"), replace(NOTHING_CHANGED, detail=detail)]
    return tuple(problems)


def _without(problems: Sequence[Problem], code: str) -> list[Problem]:
    return [problem for problem in problems if problem.code != code]


def _leaves_source_alone(proof: Proof) -> bool:
    return proof.status in ("unproven", "not-run") and not proof.changes_source


def _unattended(problem: Problem) -> Problem:
    return replace(problem, severity="error") if problem.code in _ERRORS_WHEN_UNATTENDED else problem


def _from_proof(proof: Proof, *, is_required: bool) -> Iterator[Problem]:
    for problem in proof_problems(proof, claims_a_fix=is_required):
        if problem.code == "unproven_fix":
            yield replace(problem, detail="The patch changes source, but no test fails without it.")
        elif problem.code == "tests_not_run":
            yield replace(problem, action="The tests start without your patch. Make them start with it.")
        elif problem.code in _PROOF_CODES:
            yield problem
    if proof.status == "broken" and not proof.failures:
        yield Problem("broken_test", "error", "", 0, "The patch breaks a test.", ACTIONS["broken_test"])
