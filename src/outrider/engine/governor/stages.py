"""Whether a write is allowed now: the governor's stages, of which the first that applies decides."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, Literal

from outrider.engine.config import CapLimits, ConvergenceThresholds, EventType
from outrider.engine.governor.rates import DEFAULT_RATES, Buckets, RatePolicies, evaluate_write_rate_limit
from outrider.engine.governor.reputation import (
    DEFAULT_SIMILARITY,
    History,
    ReputationThresholds,
    SentPatch,
    check_self_plagiarism,
    reputation_throttle,
)
from outrider.engine.governor.runs import Attempts, Usage, evaluate_caps
from outrider.engine.governor.switches import LedgerEvent, Mode, resolve_action_mode
from outrider.engine.records import Record

__all__ = ["Ruling", "SimilarityLimit", "Stage", "evaluate_governor"]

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

_DECISIONS = {"kill_switch": "paused", "throttled": "throttle", "denied": "deny", "allowed": "allow"}


class SimilarityLimit(Record, frozen=True):
    similarity_threshold: float = DEFAULT_SIMILARITY


class Ruling(Record, frozen=True):
    allowed: bool
    mode: Mode
    stage: Stage
    reason: str
    ledger_event: LedgerEvent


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
    reputation_history: History | None = None,
    reputation_thresholds: ReputationThresholds | None = None,
    self_plagiarism_candidate: SentPatch | None = None,
    self_plagiarism_recent_submissions: Sequence[SentPatch] = (),
    self_plagiarism_config: SimilarityLimit | None = None,
) -> Ruling:
    """Whether a write is allowed now, with the event to record. A stage that fails refuses the write."""
    switch = resolve_action_mode(kill_switch_env, live_mode_env, repo_paused, repo_live_mode_opt_in)
    is_pull = action_class.strip() == "open_pr"

    def stages() -> Iterator[tuple[Stage, str, EventType, dict[str, Any]]]:
        if switch.kill_switch_scope != "none":
            yield "kill_switch", f"{switch.kill_switch_scope}_kill_switch_active", "kill_switch", {}
        if switch.mode != "live":
            yield "dry_run", "dry_run_mode_active", "allowed", {"wouldBeAction": would_be_action or {}}
        history = reputation_history if is_pull and reputation_history else History()
        throttle = reputation_throttle(history.decided, history.unfavorable, reputation_thresholds)
        policies = (rate_limit_policies or DEFAULT_RATES).slowed(throttle.cadence_factor)
        rate = evaluate_write_rate_limit(
            action_class, repo_full_name, now, rate_limit_buckets, rate_limit_backoff_attempts, policies, jitter
        )
        if not rate.allowed:
            wait = {"retryAfterMs": rate.retry_after_ms, "blockedBy": rate.blocked_by}
            slowed = {"reputationCadenceFactor": throttle.cadence_factor} if throttle.cadence_factor < 1 else {}
            yield "rate_limit", rate.reason, "throttled", wait | slowed
        caps = evaluate_caps(cap_usage, cap_limits)
        if caps.verdict != "allowed":
            standing = {"budget": caps.budget, "turns": caps.turns, "termination": caps.termination}
            yield "budget_cap", f"budget_cap_{caps.verdict}", caps.verdict, standing
        if convergence_input.classify(convergence_thresholds).status == "non_convergent":
            yield "non_convergence", "non_convergence_detected", "denied", {}
        if throttle.reason == "floored":
            record = {"cadenceFactor": throttle.cadence_factor, "unfavorableRatio": throttle.unfavorable_ratio}
            yield "reputation_throttle", "floored", "throttled", record
        if is_pull and self_plagiarism_candidate:
            threshold = (self_plagiarism_config or SimilarityLimit()).similarity_threshold
            echo = check_self_plagiarism(self_plagiarism_candidate, self_plagiarism_recent_submissions, threshold)
            if not echo.allowed:
                yield "self_plagiarism", echo.reason, echo.event_type, {"similarity": echo.similarity}
        yield "allow", "all_governor_checks_passed", "allowed", {}

    try:
        stage, reason, event_type, payload = next(stages())
    except Exception as error:
        stage, reason, event_type, payload = "internal_error", f"internal_error: {error!r}", "denied", {}
    decision = stage if stage == "dry_run" else _DECISIONS[event_type]
    payload = payload if event_type == "allowed" else {"stage": stage} | payload
    event = LedgerEvent(event_type, repo_full_name, action_class, decision, reason, payload)
    return Ruling(stage == "allow", switch.mode, stage, reason, event)
