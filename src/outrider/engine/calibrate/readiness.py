"""The answer of `outrider calibrate`: a replay run, review signals and outcomes, put through the autonomy loop."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from msgspec.structs import replace

from outrider.engine.calibrate.autonomy import Loop, Outcomes, ReplayScore, run_loop, schedule_replay
from outrider.engine.calibrate.signals import DEFAULT_WEIGHTS, SIGNALS, Ingestion
from outrider.engine.config.switches import Phase7Config, RepoConfig
from outrider.engine.records import Record
from outrider.engine.replay.blending import ANCHOR, JUDGE, blend
from outrider.engine.replay.scoring import AgentScore, RunSummary

__all__ = ["Calibration", "ReplayEvidence", "assess"]

_HOLDS = {
    "loop_disabled": "calibration is off; outrider's docs/calibrate.md says how a repository turns it on",
    "no_historical_replay_signal": "no agent has been replayed here; see `outrider replay --help`",
    "replay_harness_degraded": "the latest replay is unfinished or lost attempts; see `outrider replay report`",
    "replay_harness_unavailable": "no attempt of the latest replay could be run; see `outrider replay report`",
    "replay_run_stale": "the latest replay is not from the last {hours:g} hours; run `outrider replay run`",
    "no_combined_calibration_signal": "no source that has a weight gives a score; check the repository's weights",
    "calibration_below_threshold": "the combined accuracy of {combined:.1%} is below the {minimum:.1%} required",
    "missing_required_signal_source": "it takes {needed:,} decided pull requests and there are {decided:,.0f}; "
    "record them with `outrider governor sync LOGIN`",
}
_TESTS = "solveRate"
_MAX_FRESH_HOURS = 24 * 365 * 100  # so that the date of the next replay can be written


class ReplayEvidence(Record, frozen=True):
    run_id: str
    agent: str
    score: float
    """The blend of the components, but never above the solve rate."""
    solve_rate: float | None
    components: dict[str, float | None]
    weights: dict[str, float]


class Calibration(Record, frozen=True):
    justified: bool
    """True only if the loop is on and nothing holds it."""
    summary: str
    hold_reasons: list[str]
    replay_due: bool
    replay_due_reason: str
    next_replay_at: datetime | None
    replay: ReplayEvidence | None
    signals: dict[str, Ingestion]
    loop: Loop
    warnings: list[str]


def assess(
    config: RepoConfig,
    run: RunSummary | None,
    agent: str | None,
    signals: Mapping[str, Ingestion],
    outcomes: Outcomes,
    now: datetime,
    warnings: list[str],
) -> Calibration:
    """Judge the named agent, or else the weakest of the run. A control is never evidence."""
    evidence = replay = None
    if run:
        candidates = (score for score in run.agents if not score.is_control and agent in (None, score.name))
        evidence = min((_evidence(config, run, score, signals) for score in candidates), key=lambda found: found.score)
        replay = ReplayScore(evidence.score, run.run_id, run.started_at, run.harness_status)
    rules = config.phase7
    loop = _without_weightless_sources(rules, run_loop(rules, outcomes, replay, now))
    schedule = schedule_replay(rules, now, run.started_at if run else None, loop.replay_harness_status)
    holds = loop.hold_reasons if loop.enabled else ["loop_disabled"]
    loop = replace(loop, autonomy_increase_permitted=loop.grants_autonomy)  # no field may read as permission
    if holds:
        cause = _HOLDS.get(holds[0], holds[0]).format(
            hours=rules.replay_freshness_max_age_hours,
            combined=loop.combined_accuracy,
            minimum=rules.autonomy_increase_min_accuracy,
            needed=rules.pr_outcome_min_decided,
            decided=loop.by_source["pr_outcome"].sample_size,
        )
        summary = f"More autonomy is not justified: {cause}."
    else:
        summary = f"More autonomy is justified: the combined accuracy is {loop.combined_accuracy:.1%}."
    lifetime = timedelta(hours=min(rules.replay_freshness_max_age_hours, _MAX_FRESH_HOURS))
    next_at = run.started_at + lifetime if run and schedule.reason == "replay_run_fresh" else None
    return Calibration(
        loop.grants_autonomy,
        summary,
        holds,
        schedule.due,
        schedule.reason,
        next_at,
        evidence,
        dict(signals),
        loop,
        warnings,
    )


def _evidence(
    config: RepoConfig, run: RunSummary, agent: AgentScore, signals: Mapping[str, Ingestion]
) -> ReplayEvidence:
    """Where tests graded the run, they are the evidence. Paths and a judge's taste only stand in for them."""
    if agent.solve_rate is None:
        components = {ANCHOR: agent.anchor_score or 0, JUDGE: agent.judge_score}
        weights = dict(DEFAULT_WEIGHTS)
    else:
        components = {ANCHOR: None, JUDGE: None, _TESTS: agent.solve_rate}
        weights = {ANCHOR: 0, JUDGE: 0, _TESTS: sum(DEFAULT_WEIGHTS.values())}
    for signal in SIGNALS:
        components[signal.weight_key] = signals[signal.name].score if signal.name in signals else None
        weights[signal.weight_key] = getattr(config, signal.argument).weight
    blended, shares = blend(components, weights)
    # A good review does not make up for a task that was not solved.
    score = blended if agent.solve_rate is None else min(blended, agent.solve_rate)
    return ReplayEvidence(run.run_id, agent.name, score, agent.solve_rate, components, shares)


def _without_weightless_sources(rules: Phase7Config, loop: Loop) -> Loop:
    """A source with a weight of 0 cannot change the answer, so its absence holds nothing back."""
    weights = {"pr_outcome": rules.pr_outcome_weight, "historical_replay": rules.historical_replay_weight}
    needed = {source for source, weight in weights.items() if weight}
    if len(needed) != 1 or not loop.enabled or loop.combined_accuracy is None:
        return loop
    is_enough = loop.combined_accuracy >= rules.autonomy_increase_min_accuracy
    holds = [] if is_enough else ["calibration_below_threshold"]
    return replace(loop, autonomy_increase_permitted=is_enough, hold_reasons=holds)
