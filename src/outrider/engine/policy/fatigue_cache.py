"""Keeping a repository's fatigue for a day, and choosing between a ban, the kept verdict and a new one."""

from collections.abc import Callable
from datetime import datetime

import msgspec

from outrider.engine.names import parse_repo_name, require_repo_name
from outrider.engine.numbers import round_to
from outrider.engine.policy import PolicyVerdict
from outrider.engine.policy.fatigue import Fatigue, FatigueEvidence, FatigueVerdict
from outrider.engine.records import Record
from outrider.engine.text import fold
from outrider.engine.times import DAY, HOUR

__all__ = ["CacheEntry", "CacheState", "create_cache_entry", "describe_cache", "resolve_fatigue"]


class CacheEntry(Record, frozen=True):
    repo_full_name: str = ""
    verdict: Fatigue | None = None
    computed_at: datetime | None = None


class CacheState(Record, frozen=True):
    repo_full_name: str
    computed_at: datetime | None = None
    expires_at: datetime | None = None
    age_hours: float | None = None
    fresh: bool = False


def create_cache_entry(repo_full_name: str, verdict: Fatigue, computed_at: datetime | None = None) -> CacheEntry:
    """An entry for a repository's fatigue. Refuses a name that is not owner/name."""
    return CacheEntry(require_repo_name(repo_full_name).lower(), verdict, computed_at)


def describe_cache(cache: CacheEntry | None, now: datetime) -> CacheState:
    """An entry is fresh from the time that it was computed until 24 hours later."""
    name = (fold(cache.repo_full_name) if cache else "") or "unknown"
    if cache is None or cache.computed_at is None:
        return CacheState(name)
    start, end = cache.computed_at, cache.computed_at + DAY
    return CacheState(name, start, end, round_to(max(0, (now - start) / HOUR), 6), start <= now <= end)


def resolve_fatigue(
    policy: PolicyVerdict, now: datetime, repo: str, cache: CacheEntry | None, measure: Callable[[], Fatigue]
) -> FatigueVerdict:
    """`measure` is called only if there is neither a ban nor a fresh entry for this repository."""
    state = describe_cache(cache, now)
    if not policy.allowed:
        fatigue = Fatigue(evidence=(FatigueEvidence("formal_ban_overrides", 0, "a stated ban takes precedence"),))
    elif cache and cache.verdict and state.fresh and state.repo_full_name == parse_repo_name(fold(repo)):
        mark = FatigueEvidence("cache_fresh", 0, "measured within the last day", cache.computed_at)
        fatigue = msgspec.structs.replace(cache.verdict, evidence=(mark, *cache.verdict.evidence))
    else:
        fatigue = measure()
    facts = {name: getattr(policy, name) for name in PolicyVerdict.__struct_fields__}
    return FatigueVerdict(**facts, source=policy.evidence[0].path if policy.evidence else "none", fatigue=fatigue)
