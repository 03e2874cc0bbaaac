"""Whether a write is allowed now, in stages. The first stage that applies decides."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from outrider.engine.config import CapLimits, ConvergenceThresholds, EventType
from outrider.engine.governor.events import DECISIONS, LedgerEvent
from outrider.engine.governor.proposals import DEFAULT_SIMILARITY
from outrider.engine.governor.reputation import DecidedPulls, ReputationThresholds, Throttle, reputation_throttle
from outrider.engine.governor.runs import Attempts, Caps, Usage, evaluate_caps
from outrider.engine.records import Record
from outrider.operations.governor.rates import (
    DEFAULT_RATES,
    Buckets,
    RatePolicies,
    RateVerdict,
    evaluate_write_rate_limit,
)
from outrider.operations.governor.self_plagiarism import Originality, SentPatch, check_self_plagiarism
from outrider.operations.governor.switches import Mode, resolve_action_mode

__all__ = ["evaluate_governor"]

Stage = Literal[
    "kill_switch",
    "dry_run",
    "rate_limit",
    "budget_cap",
    "non_convergence",
    "reputation_throttle",
    "self_plagiarism",
    "allow",
    "internal_error",
]


class SimilarityLimit(Record, frozen=True):
    similarity_threshold: float = DEFAULT_SIMILARITY


class Ruling(Record, frozen=True):
    allowed: bool
    mode: Mode
    stage: Stage
    reason: str
    ledger_event: LedgerEvent


class _StageResult(NamedTuple):
    stage: Stage
    reason: str
    event_type: EventType
    payload: dict[str, Any]


def evaluate_governor(
    *,
    action_class: str,
    repo_full_name: str,
    now: datetime,
    cap_usage: Usage,
    cap_limits: CapLimits,
    convergence_input: Attempts,
    convergence_thresholds: ConvergenceThresholds | None = None,
    would_be_action: dict[str, Any] | None = None,
    kill_switch_env: object = None,
    live_mode_env: object = None,
    repo_paused: object = None,
    repo_live_mode_opt_in: object = None,
    rate_limit_buckets: Buckets | None = None,
    rate_limit_backoff_attempts: dict[str, float] | None = None,
    rate_limit_policies: RatePolicies | None = None,
    jitter: float = 0.5,
    reputation_history: DecidedPulls | None = None,
    reputation_thresholds: ReputationThresholds | None = None,
    self_plagiarism_candidate: SentPatch | None = None,
    self_plagiarism_recent_submissions: Sequence[SentPatch] = (),
    self_plagiarism_config: SimilarityLimit | None = None,
) -> Ruling:
    """Whether a write is allowed now, with the event to record. A stage that fails refuses the write."""
    switch = resolve_action_mode(kill_switch_env, live_mode_env, repo_paused, repo_live_mode_opt_in)
    is_pull = action_class.strip() == "open_pr"

    def stages() -> Iterator[_StageResult]:
        if switch.kill_switch_scope != "none":
            yield _StageResult("kill_switch", f"{switch.kill_switch_scope}_kill_switch_active", "kill_switch", {})
        if switch.mode != "live":
            yield _StageResult("dry_run", "dry_run_mode_active", "allowed", {"wouldBeAction": would_be_action or {}})
        history = reputation_history if is_pull and reputation_history else DecidedPulls()
        throttle = reputation_throttle(history.decided, history.unfavorable, reputation_thresholds)
        policies = (rate_limit_policies or DEFAULT_RATES).slowed(throttle.cadence_factor)
        rate = evaluate_write_rate_limit(
            action_class, repo_full_name, now, rate_limit_buckets, rate_limit_backoff_attempts, policies, jitter
        )
        yield from _rate_stage(rate, throttle)
        yield from _run_stages(evaluate_caps(cap_usage, cap_limits), convergence_input, convergence_thresholds)
        yield from _reputation_stage(throttle)
        if is_pull and self_plagiarism_candidate:
            threshold = (self_plagiarism_config or SimilarityLimit()).similarity_threshold
            recent = self_plagiarism_recent_submissions
            yield from _plagiarism_stage(check_self_plagiarism(self_plagiarism_candidate, recent, threshold))
        yield _StageResult("allow", "all_governor_checks_passed", "allowed", {})

    try:
        stage, reason, event_type, payload = next(stages())
    except Exception as error:
        stage, reason, event_type, payload = "internal_error", f"internal_error: {error!r}", "denied", {}
    decision = stage if stage == "dry_run" else DECISIONS[event_type]
    if event_type != "allowed":
        payload = {"stage": stage} | payload
    event = LedgerEvent(event_type, repo_full_name, action_class, decision, reason, payload)
    return Ruling(stage == "allow", switch.mode, stage, reason, event)


def _rate_stage(rate: RateVerdict, throttle: Throttle) -> Iterator[_StageResult]:
    if not rate.allowed:
        payload = {"retryAfterMs": rate.retry_after_ms, "blockedBy": rate.blocked_by}
        if throttle.cadence_factor < 1:
            payload["reputationCadenceFactor"] = throttle.cadence_factor
        yield _StageResult("rate_limit", rate.reason, "throttled", payload)


def _run_stages(caps: Caps, attempts: Attempts, thresholds: ConvergenceThresholds | None) -> Iterator[_StageResult]:
    if caps.verdict != "allowed":
        payload = {"budget": caps.budget, "turns": caps.turns, "termination": caps.termination}
        yield _StageResult("budget_cap", f"budget_cap_{caps.verdict}", caps.verdict, payload)
    if attempts.classify(thresholds).status == "non_convergent":
        yield _StageResult("non_convergence", "non_convergence_detected", "denied", {})


def _reputation_stage(throttle: Throttle) -> Iterator[_StageResult]:
    if throttle.reason == "floored":
        payload = {"cadenceFactor": throttle.cadence_factor, "unfavorableRatio": throttle.unfavorable_ratio}
        yield _StageResult("reputation_throttle", "floored", "throttled", payload)


def _plagiarism_stage(found: Originality) -> Iterator[_StageResult]:
    if not found.allowed:
        yield _StageResult("self_plagiarism", found.reason, found.event_type, {"similarity": found.similarity})
