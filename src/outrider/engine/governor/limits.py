"""The reasons not to go ahead that come from what the agent has already done."""

import math
from collections.abc import Iterator

from outrider.engine.governor.objections import Objection
from outrider.engine.governor.operator import Operator
from outrider.engine.governor.proposals import DEFAULT_SIMILARITY, RECENT, ProposedPull, find_repeat
from outrider.engine.governor.rates import CountedSubmission, ReachedLimit
from outrider.engine.governor.reputation import DecidedPulls
from outrider.engine.governor.rules import SubmissionRules
from outrider.engine.governor.runs import RunState, evaluate_caps
from outrider.engine.governor.state import GovernorState

__all__ = ["loop_objections", "rate_objection", "record_objections", "repeat_objections", "run_objections"]

_MAX_QUESTIONS = 10


def rate_objection(action: str, limit: ReachedLimit) -> Objection:
    where = "over all repositories" if limit.scope == "global" else "in this repository"
    detail = f"The limit for {action} {where} is reached: {limit.rate.limit:g} in {limit.rate.window_ms / 1000:g} s."
    advice = f"Try again in {math.ceil(limit.wait.total_seconds()):,} s."
    return Objection(f"{limit.scope}_rate_limit", "fix", detail, advice)


def loop_objections(new: CountedSubmission, state: GovernorState) -> Iterator[Objection]:
    """Object to an issue or a comment that keeps coming back.

    It counts once towards the rate limits, yet each approval would post another copy. A branch has one pull request.
    """
    if new.action == "open_pr" or new.digest is None:
        return
    times = sum(earlier.digest == new.digest and not earlier.allowed for earlier in state.counted)
    if times >= _MAX_QUESTIONS:
        detail = f"A person was asked to approve this same text {times} times in the last hour."
        yield Objection("repeated_submission", "fix", detail, "Look whether it is already on GitHub.")


def run_objections(repo: str, run: RunState, operator: Operator) -> Iterator[Objection]:
    """Yield a halt, the caps that are used up, and attempts that get nowhere."""
    resume = _resume_advice(repo)
    if run.halted:
        yield Objection("run_already_halted", "fix", f"The run was halted: {run.halted.replace('_', ' ')}.", resume)

    caps = evaluate_caps(run.usage, operator.policy.cap_limits)
    if caps.verdict != "allowed":
        named = {"budget": caps.budget, "turns": caps.turns, "milliseconds": caps.termination}
        used = [f"{name} {cap.used:,.10g} of {cap.limit:,.10g}" for name, cap in named.items() if cap.exceeded]
        detail = f"The attempt has used up a cap: {', '.join(used)}."
        yield Objection(f"budget_cap_{caps.verdict}", "fix", detail, f"The caps are in {operator.policy_path}.")

    convergence = run.attempts.classify(operator.policy.convergence_thresholds)
    if convergence.status == "non_convergent":
        detail = f"The work is getting nowhere. {' '.join(convergence.reasons)}"
        yield Objection("non_convergence_detected", "fix", detail, "" if run.halted else resume)


def record_objections(repo: str, record: DecidedPulls) -> Iterator[Objection]:
    """Object to a pull request where nearly all the earlier ones were closed."""
    if record.throttle.reason == "floored":
        counts = f"{record.unfavorable:g} of the {record.decided:g}"
        detail = f"{counts} pull requests that were decided here in the last year were closed unmerged."
        yield Objection("floored", "fix", detail, f"Leave this repository to a person. {_resume_advice(repo)}")


def repeat_objections(proposal: ProposedPull, rules: SubmissionRules, state: GovernorState) -> Iterator[Objection]:
    """Object to a patch that changes nothing, or nearly the same lines as a recent one."""
    if not proposal.paths:
        detail = "The branch has no committed change, so the pull request would be empty."
        yield Objection("missing_candidate_fingerprint", "fix", detail, "Commit the change first.")
        return
    # A repository may make the test stricter, never laxer.
    threshold = min(rules.goal.self_plagiarism.similarity_threshold, DEFAULT_SIMILARITY)
    earlier = find_repeat(proposal.fingerprint, state.earlier_patches, threshold)
    if earlier is None:
        return
    code = "near_duplicate_self_plagiarism"
    source = f" from the branch {earlier.branch}" if earlier.branch else ""
    where = f"to {earlier.repo}{source} in the last {RECENT.days} days"
    if earlier.was_sent:
        detail = f"Nearly the same lines were sent {where}."
        yield Objection(code, "fix", detail, "Update that pull request instead of opening another.")
    else:
        detail = f"A person was asked to send nearly the same lines {where}."
        yield Objection(code, "person", detail, "If that pull request was opened, update it instead.")


def _resume_advice(repo: str) -> str:
    return f"The operator can clear it with `outrider governor resume {repo}`."
