"""One answer from all that the operator, the repository, the counters and the submission itself have to say."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from msgspec import structs

from outrider.engine.config import EventType
from outrider.engine.governor.objections import (
    Objection,
    fault_objections,
    limit_objections,
    mode_objections,
    rule_objections,
    switch_objections,
)
from outrider.engine.governor.proposals import Proposal
from outrider.engine.governor.rates import DEFAULT_RATES, RatePolicies, record_write
from outrider.engine.governor.reputation import DEFAULT_SIMILARITY, reputation_throttle
from outrider.engine.governor.stages import Ruling, SimilarityLimit, evaluate_governor
from outrider.engine.governor.standing import Counters, Operator, Rules, Standing
from outrider.engine.governor.switches import LedgerEvent

__all__ = ["Judgement", "Verdict", "decide"]

Verdict = Literal["allow", "ask", "deny"]

# A new issue asks as much of maintainers as a pull request does.
_RATES = RatePolicies(
    DEFAULT_RATES.overall | {"open_issue": DEFAULT_RATES.overall["open_pr"]},
    DEFAULT_RATES.per_repo | {"open_issue": DEFAULT_RATES.per_repo["open_pr"]},
)
_ORDER = ("stop", "fix", "person")


class Judgement(NamedTuple):
    verdict: Verdict
    if_live: Verdict
    """The verdict with all three consents to unattended writes."""
    objections: tuple[Objection, ...]
    event: LedgerEvent
    counters: Counters


def decide(
    action: str,
    operator: Operator,
    rules: Rules,
    standing: Standing,
    now: datetime,
    findings: Sequence[Objection] = (),
    proposal: Proposal | None = None,
) -> Judgement:
    """The limits are applied in every mode, to show what would happen, but only a live write moves the counters."""
    counters, history = standing.counters.as_of(now), standing.history
    ruling = evaluate_governor(
        action_class=action,
        repo_full_name=rules.repo,
        now=now,
        live_mode_env="live",
        repo_live_mode_opt_in="live",
        cap_usage=standing.run.usage,
        cap_limits=operator.policy.cap_limits,
        convergence_input=standing.run.attempts,
        convergence_thresholds=operator.policy.convergence_thresholds,
        rate_limit_buckets=counters.buckets,
        rate_limit_backoff_attempts=counters.backoff_attempts,
        rate_limit_policies=_RATES,
        reputation_history=history,
        self_plagiarism_candidate=proposal.patch if proposal else None,
        self_plagiarism_recent_submissions=standing.recent,
        # A repository may make the test stricter, never laxer.
        self_plagiarism_config=SimilarityLimit(
            min(rules.goal.self_plagiarism.similarity_threshold, DEFAULT_SIMILARITY)
        ),
    )
    policies = _RATES.slowed(reputation_throttle(history.decided, history.unfavorable).cadence_factor)
    limits = limit_objections(ruling, operator, standing, policies)
    faults = fault_objections(action, operator, rules)
    raised = (*switch_objections(operator, standing), *rule_objections(action, rules), *limits, *faults, *findings)
    found = sorted(dict.fromkeys(raised), key=lambda objection: _ORDER.index(objection.kind))
    unconsented = list(mode_objections(operator, rules))

    worst = found[0].kind if found else None
    if_live: Verdict = "allow" if worst is None else "ask" if worst == "person" else "deny"
    denies = worst == "stop" or (worst == "fix" and operator.policy.submission_mode == "enforce")
    verdict: Verdict = "deny" if denies else "ask" if found or unconsented else "allow"
    if verdict == "allow" or (ruling.stage == "rate_limit" and worst == "fix" and not unconsented):
        outcome: Literal["allowed", "throttled"] = "allowed" if verdict == "allow" else "throttled"
        state = record_write(outcome, action, rules.repo, now, counters.buckets, counters.backoff_attempts, policies)
        counters = Counters(state.buckets, state.backoff_attempts)

    objections = (*found, *(() if worst == "stop" else unconsented))
    event = _event(ruling, found, () if denies else unconsented)
    payload = event.payload | {"verdict": verdict, "ifLive": if_live, "objections": objections}
    if proposal:
        payload["wouldBeAction"] = {"title": proposal.title, "branch": proposal.branch, "gate": proposal.predicted}
    return Judgement(verdict, if_live, objections, structs.replace(event, payload=payload), counters)


def _event(ruling: Ruling, found: Sequence[Objection], unconsented: Sequence[Objection]) -> LedgerEvent:
    event_type: EventType = "denied" if found else "allowed"
    if unconsented:
        mode = "observe" if unconsented[0].code == "observe_mode_active" else "dry_run"
        decision, reason = "dry_run", f"{mode}_mode_active:would_have_{'blocked' if found else 'allowed'}"
    elif not found or found[0].code == ruling.reason:
        return ruling.ledger_event
    elif found[0].code.endswith("_kill_switch_active"):
        event_type, decision, reason = "kill_switch", "paused", found[0].code
    else:
        decision, reason = "ask" if found[0].kind == "person" else "deny", found[0].code
    return structs.replace(ruling.ledger_event, event_type=event_type, decision=decision, reason=reason)
