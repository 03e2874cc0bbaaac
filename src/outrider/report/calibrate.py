"""The answer of `calibrate` in a terminal."""

from outrider.engine.calibrate.readiness import Calibration
from outrider.engine.text import counted
from outrider.engine.times import format_time
from outrider.report.terminal import show, table

__all__ = ["show_calibration"]

_COMPONENTS = {
    "solveRate": "solve rate",
    "objectiveAnchor": "paths",
    "pairwiseJudge": "judge",
    "structuredGateVerdict": "gate verdicts",
    "structuredFindingSeverity": "finding severity",
    "structuredReviewerConsensus": "reviewer consensus",
}


def show_calibration(result: Calibration) -> None:
    loop, replay = result.loop, result.replay
    uses = dict.fromkeys(loop.audit.contributing_sources, "yes")
    uses |= {rejection.source: _refusal(rejection.reason) for rejection in loop.audit.rejected_sources}
    outcomes = loop.by_source["pr_outcome"]
    scored = None if loop.replay_harness_status == "unavailable" else replay
    sources = table("Source", "Score", "Weight", "Used", "Evidence")
    sources.add_row(
        "replay",
        _percent(scored.score if scored else None),
        _percent(loop.weights.historical_replay),
        uses.get("historical_replay", "no"),
        f"{replay.agent} in run {replay.run_id}" if replay else "none",
    )
    if scored:
        for name, score in scored.components.items():
            if score is not None:
                sources.add_row(f"  {_COMPONENTS[name]}", _percent(score), _percent(scored.weights[name]))
    decided = counted(int(outcomes.sample_size), "decided pull request")
    sources.add_row(
        "outcomes", _percent(outcomes.accuracy), _percent(loop.weights.pr_outcome), uses["pr_outcome"], decided
    )
    sources.add_row("combined", _percent(loop.combined_accuracy))
    lines = [
        f"Rejected {name} row {row.run_id} about {row.replay_run_id}: {row.reason}"
        for name, ingestion in result.signals.items()
        for row in ingestion.rejected
    ]
    if result.next_replay_at:
        lines.append(f"The next replay is due at {format_time(result.next_replay_at)}.")
    else:
        lines.append(
            "A replay is due now." if result.replay_due else "No replay is scheduled while calibration is off."
        )
    show(result.summary, "", sources, "", *lines)


def _refusal(reason: str) -> str:
    return "no" if reason.startswith("no_") else f"no: {reason.removeprefix('replay_').replace('_', ' ')}"


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
