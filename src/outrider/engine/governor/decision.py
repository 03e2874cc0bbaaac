"""The decision: collect every objection, and let the gravest give the verdict."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from outrider.engine.config import EventType
from outrider.engine.governor import limits
from outrider.engine.governor.events import DECISIONS, LedgerEvent
from outrider.engine.governor.objections import (
    Objection,
    guide_objections,
    missing_consents,
    operator_stops,
    reasons_to_ask,
    repository_stops,
)
from outrider.engine.governor.operator import Operator
from outrider.engine.governor.proposals import ProposedPull
from outrider.engine.governor.rates import CountedSubmission, ReachedLimit, reached_limit
from outrider.engine.governor.rules import SubmissionRules
from outrider.engine.governor.state import GovernorState
from outrider.engine.governor.submission import Action
from outrider.engine.issues import Issue
from outrider.engine.times import MILLISECOND

__all__ = ["GovernorQuestion", "GovernorRuling", "Verdict", "decide"]

Verdict = Literal["allow", "ask", "deny"]

_GRAVEST_FIRST = ("stop", "fix", "person")
# A refusal for any other objection is an event of the type `denied`.
_EVENT_TYPES: dict[str, EventType] = {
    "global_kill_switch_active": "kill_switch",
    "repo_kill_switch_active": "kill_switch",
    "budget_cap_kill_switch": "kill_switch",
    "global_rate_limit": "throttled",
    "per_repo_rate_limit": "throttled",
    "floored": "throttled",
    "near_duplicate_self_plagiarism": "throttled",
}


class GovernorQuestion(NamedTuple):
    """A submission, with all that was found out about it."""

    action: Action
    rules: SubmissionRules
    objections: Sequence[Objection] = ()
    """What its text and its patch gave rise to, and what could not be examined."""
    digest: str | None = None
    """The same for each question about one submission."""
    proposal: ProposedPull | None = None
    issue: Issue | None = None
    """The issue that a pull request closes, if it was read."""
    agent_can_fix: bool = False
    """A denial reaches an agent that is still at work. What it can fix then goes back to it in every mode."""
    evidence: str = ""
    """What a pull request changes, and what its tests showed."""


class GovernorRuling(NamedTuple):
    verdict: Verdict
    if_live: Verdict
    """The verdict with all three consents to unattended writes."""
    objections: tuple[Objection, ...]
    event: LedgerEvent
    counted: CountedSubmission | None
    """What now counts towards the rate limits."""


def decide(question: GovernorQuestion, operator: Operator, state: GovernorState, now: datetime) -> GovernorRuling:
    """Decide on a submission. The limits apply in every mode, and the consents say only who has the last word."""
    submission = CountedSubmission(now, question.rules.repo, question.action, question.digest)
    limit = reached_limit(submission, state.counted, state.record.throttle.cadence_factor)
    found = list(dict.fromkeys(_objections(question, operator, state, submission, limit)))
    found.sort(key=lambda objection: _GRAVEST_FIRST.index(objection.kind))
    unconsented = list(missing_consents(operator, question.rules))

    if_live = _verdict(found, is_enforced=True)
    is_enforced = operator.policy.submission_mode == "enforce" or _goes_back_to_agent(question)
    verdict = _verdict(found + unconsented, is_enforced=is_enforced)
    is_stopped = bool(found) and found[0].kind == "stop"
    objections = tuple(found if is_stopped else found + unconsented)

    payload = {"verdict": verdict, "ifLive": if_live, "objections": objections} | _details(question.proposal, limit)
    event_type, decision, reason = _describe(verdict, found, unconsented)
    event = LedgerEvent(event_type, submission.repo, submission.action, decision, reason, payload)

    # What a person is asked to approve may well be sent, so it counts too. Waiting for a limit uses up nothing.
    counted = None
    if verdict != "deny" and limit is None:
        counted = CountedSubmission(now, submission.repo, submission.action, submission.digest, verdict == "allow")
    return GovernorRuling(verdict, if_live, objections, event, counted)


def _objections(
    question: GovernorQuestion,
    operator: Operator,
    state: GovernorState,
    submission: CountedSubmission,
    limit: ReachedLimit | None,
) -> Iterator[Objection]:
    rules = question.rules
    yield from operator_stops(operator, state.pause)
    yield from repository_stops(rules)
    yield from reasons_to_ask(question.action, operator, rules)
    yield from limits.run_objections(rules.repo, state.run, operator)
    if limit:
        yield limits.rate_objection(question.action, limit)
    yield from limits.loop_objections(submission, state)
    if question.action == "open_pr":
        yield from guide_objections(rules, question.issue)
        yield from limits.record_objections(rules.repo, state.record)
    if question.proposal:
        yield from limits.repeat_objections(question.proposal, rules, state)
    yield from question.objections


def _goes_back_to_agent(question: GovernorQuestion) -> bool:
    """Only the text and the patch are the agent's to mend. A rival pull request is for a person to weigh."""
    codes = {objection.code for objection in question.objections if objection.kind == "fix"}
    return question.agent_can_fix and bool(codes - {"rival_pull_request"})


def _verdict(objections: Sequence[Objection], *, is_enforced: bool) -> Verdict:
    kinds = {objection.kind for objection in objections}
    if "stop" in kinds or ("fix" in kinds and is_enforced):
        return "deny"
    return "ask" if kinds else "allow"


def _describe(
    verdict: Verdict, found: Sequence[Objection], unconsented: Sequence[Objection]
) -> tuple[EventType, str, str]:
    """Return the ledger's type of event, decision and reason for a verdict."""
    if verdict == "allow":
        return "allowed", "allow", "all_governor_checks_passed"
    if verdict == "deny":
        event_type = _EVENT_TYPES.get(found[0].code, "denied")
        return event_type, DECISIONS[event_type], found[0].code
    if not unconsented:
        return "denied", "ask", found[0].code
    mode = "observe" if unconsented[0].code == "observe_mode_active" else "dry_run"
    if found:
        return "denied", "dry_run", f"{mode}_mode_active:would_have_blocked"
    return "allowed", "dry_run", f"{mode}_mode_active:would_have_allowed"


def _details(proposal: ProposedPull | None, limit: ReachedLimit | None) -> dict[str, Any]:
    details: dict[str, Any] = {}
    if proposal:
        details["wouldBeAction"] = {"title": proposal.title, "branch": proposal.branch, "gate": proposal.predicted}
    if limit:
        details |= {"retryAfterMs": limit.wait / MILLISECOND, "blockedBy": limit.scope}
    return details
