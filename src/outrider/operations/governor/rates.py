"""Rate limits for a caller who stores the counters: fixed windows, a global one and one for each repository."""

from datetime import datetime
from typing import Literal, Self

from msgspec import field, structs

from outrider.engine.governor.rates import GLOBAL_RATES, MINUTE_MS, REPO_RATES, Rate
from outrider.engine.numbers import clamp, non_negative, round0, whole_count
from outrider.engine.records import Record
from outrider.engine.text import fold
from outrider.engine.times import MILLISECOND

__all__ = ["DEFAULT_RATES", "Buckets", "RatePolicies", "RateVerdict", "evaluate_write_rate_limit", "record_write"]

_MAX_DOUBLINGS = 30


class Bucket(Record, frozen=True):
    count: float
    window_start: datetime


class Buckets(Record, frozen=True):
    overall: dict[str, Bucket] = field(name="global", default_factory=dict)
    """By class of action."""
    per_repo: dict[str, Bucket] = field(default_factory=dict)
    """By `<class>:<folded repository name>`."""


class Window(Record, frozen=True):
    """Where one limit stands."""

    allowed: bool
    limit: int
    remaining: int
    """After this write."""
    reset_at: datetime
    retry_after_ms: float


class RatePolicies(Record, frozen=True):
    overall: dict[str, Rate] = field(name="global", default_factory=dict)
    per_repo: dict[str, Rate] = field(default_factory=dict)
    backoff_base_ms: float = 1000

    def rates(self, action: str) -> tuple[Rate, Rate]:
        """The global rate and that of each repository."""
        unlimited = Rate(1_000_000, MINUTE_MS)
        return self.overall.get(action, unlimited), self.per_repo.get(action, unlimited)

    def slowed(self, cadence_factor: float) -> Self:
        """With a longer window for each repository's pull requests."""
        rate = self.per_repo.get("open_pr")
        if rate is None:
            return self
        return structs.replace(self, per_repo=self.per_repo | {"open_pr": rate.slowed(cadence_factor)})


DEFAULT_RATES = RatePolicies(GLOBAL_RATES, REPO_RATES)


class RateVerdict(Record, frozen=True, kw_only=True):
    allowed: bool
    blocked_by: Literal["global", "per_repo"] | None
    reason: str
    retry_after_ms: float
    backoff_attempt: int
    overall: Window = field(name="global")
    per_repo: Window


class RateState(Record, frozen=True):
    buckets: Buckets
    backoff_attempts: dict[str, float]
    backoff_attempt: int
    """The count for the class and repository that were just recorded."""


def evaluate_write_rate_limit(
    action_class: str,
    repo_full_name: str,
    now: datetime,
    buckets: Buckets | None = None,
    backoff_attempts: dict[str, float] | None = None,
    policies: RatePolicies | None = None,
    jitter: float = 0.5,
) -> RateVerdict:
    """Whether both windows have room for one more write and, if not, how long to wait."""
    action, key = _keys(action_class, repo_full_name)
    buckets, policies = buckets or Buckets(), policies or DEFAULT_RATES
    overall_rate, repo_rate = policies.rates(action)
    overall = _window(overall_rate, buckets.overall.get(action), now)
    per_repo = _window(repo_rate, buckets.per_repo.get(key), now)
    attempt = whole_count((backoff_attempts or {}).get(key, 0))
    backoff = non_negative(policies.backoff_base_ms) * 2 ** min(attempt, _MAX_DOUBLINGS)
    wait = max(overall.retry_after_ms, per_repo.retry_after_ms, round0(backoff * (0.5 + clamp(jitter, 0, 0.999999))))
    blocked_by: Literal["global", "per_repo"] | None = None
    if not overall.allowed:
        blocked_by = "global"
    elif not per_repo.allowed:
        blocked_by = "per_repo"
    return RateVerdict(
        allowed=not blocked_by,
        blocked_by=blocked_by,
        reason=f"{blocked_by}_rate_limit" if blocked_by else "under_limit",
        retry_after_ms=wait if blocked_by else 0,
        backoff_attempt=attempt,
        overall=overall,
        per_repo=per_repo,
    )


def record_write(
    outcome: Literal["allowed", "throttled"],
    action_class: str,
    repo_full_name: str,
    now: datetime,
    buckets: Buckets | None = None,
    backoff_attempts: dict[str, float] | None = None,
    policies: RatePolicies | None = None,
) -> RateState:
    """The counters after a write was let through, or was held back."""
    action, key = _keys(action_class, repo_full_name)
    buckets, attempts = buckets or Buckets(), dict(backoff_attempts or {})
    if outcome == "throttled":
        attempts[key] = attempt = whole_count(attempts.get(key, 0)) + 1
        return RateState(buckets, attempts, attempt)
    attempts.pop(key, None)
    overall_rate, repo_rate = (policies or DEFAULT_RATES).rates(action)
    overall = buckets.overall | {action: _after_write(overall_rate, buckets.overall.get(action), now)}
    per_repo = buckets.per_repo | {key: _after_write(repo_rate, buckets.per_repo.get(key), now)}
    return RateState(Buckets(overall, per_repo), attempts, 0)


def _keys(action_class: str, repo_full_name: str) -> tuple[str, str]:
    return action_class.strip(), f"{action_class.strip()}:{fold(repo_full_name)}"


def _current(rate: Rate, bucket: Bucket | None, now: datetime) -> Bucket:
    if bucket is None or (now - bucket.window_start) / MILLISECOND >= non_negative(rate.window_ms):
        return Bucket(0, now)
    return Bucket(whole_count(bucket.count), bucket.window_start)


def _window(rate: Rate, bucket: Bucket | None, now: datetime) -> Window:
    bucket = _current(rate, bucket, now)
    limit, length = whole_count(rate.limit), non_negative(rate.window_ms)
    reset_at = bucket.window_start + length * MILLISECOND
    if bucket.count < limit:
        return Window(True, limit, limit - int(bucket.count) - 1, reset_at, 0)
    return Window(False, limit, 0, reset_at, clamp((reset_at - now) / MILLISECOND, 0, length))


def _after_write(rate: Rate, bucket: Bucket | None, now: datetime) -> Bucket:
    bucket = _current(rate, bucket, now)
    return Bucket(bucket.count + 1, bucket.window_start)
