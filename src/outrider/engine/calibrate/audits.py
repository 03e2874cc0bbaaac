"""The Markdown audit of each calibration result."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from outrider.engine.calibrate.autonomy import Loop
from outrider.engine.calibrate.signals import Composite, ReviewSignal
from outrider.engine.records import to_data
from outrider.engine.replay.anchor import AnchorResult, Features
from outrider.engine.text import escape_markdown, markdown_table
from outrider.engine.times import format_time

__all__ = ["render_anchor_audit", "render_loop_audit", "render_signal_audit"]

_NOTHING = "none"


def render_anchor_audit(result: AnchorResult) -> str:
    """The Markdown audit of an objective anchor, with its history if it has one."""
    audit = result.audit
    overlaps, weights = to_data(result.dimensions), to_data(audit.weights)
    parts = [
        "# Objective anchor",
        _facts({"Score": float(result.score)}),
        _table(("Dimension", "Overlap", "Weight"), ((k, float(overlaps[k]), float(weights[k])) for k in overlaps)),
        *("## Replayed", _features(audit.replayed), "## Revealed", _features(audit.revealed)),
        *("## Intersections", _features(audit.intersections), "## Misses", _facts(to_data(audit.misses))),
    ]
    if result.history:
        for side, history in (("Replayed", result.history.replayed), ("Revealed", result.history.revealed)):
            rows = ((item.id, item.source, *item.features.lists) for item in history.items)
            parts += [f"## {side} history", _table(("Id", "Source", "Paths", "Modules", "Change kinds"), rows)]
    return _page(parts)


def render_signal_audit(signal: ReviewSignal, result: Composite) -> str:
    """The Markdown audit of a composite score and of the rows behind it."""
    scores = {
        "Composite score": result.composite_score,
        "Objective anchor": result.objective_anchor_score,
        "Pairwise judge": result.pairwise_judge_score,
        "Structured signal": result.signal_score,
    }
    parts = [f"# Calibration by {signal.name.replace('_', ' ')}", _scores(scores)]
    parts += ["## Effective weights", _scores(result.weights), "## Contributing rows"]
    accepted = result.audit.contributing_repos
    for row in accepted:
        ids = {"Replay run": row.replay_run_id, signal.run_id_key: row.run_id}
        entries = [to_data(entry) for entry in row.entries]
        parts += [
            f"### {_show(row.repo_full_name)}",
            _facts(ids | {"Observed": row.observed_at, "Score": float(row.score)}),
            _table(signal.entry_type.__struct_encode_fields__, (entry.values() for entry in entries)),
        ]
    rejected = (to_data(row).values() for row in result.audit.rejected)
    parts += [] if accepted else [_NOTHING]
    parts += ["## Rejected rows", _table(("Repository", "Replay run", signal.run_id_key, "Reason"), rejected)]
    return _page([*parts, "## Contributing repositories", _list(dict.fromkeys(row.repo_full_name for row in accepted))])


def render_loop_audit(result: Loop) -> str:
    """The Markdown audit of the autonomy loop's decision."""
    combined, delta = result.combined_accuracy, result.delta_from_baseline
    decision = "permitted" if result.grants_autonomy else "held" if result.enabled else "not granted: the loop is off"
    facts = {
        "Loop": "on" if result.enabled else "off",
        "Baseline accuracy": f"{result.baseline_accuracy:.2%}",
        "Combined accuracy": None if combined is None else f"{combined:.2%}",
        "Change from the baseline": None if delta is None else f"{delta:+.2%}",
        "More autonomy": decision,
        "Replay harness": result.replay_harness_status,
        "Held by the harness": result.replay_harness_hold,
        "Replay due": result.replay_run_due,
    }
    metrics = (
        (m.source, m.accuracy, f"{m.sample_size:.15g}", m.observed_at, m.fresh, m.replay_run_id, m.harness_status)
        for m in result.by_source.values()
    )
    rejected = ((rejection.source, rejection.reason) for rejection in result.audit.rejected_sources)
    sections = {
        "# Autonomy loop": _facts(facts),
        "## Weights": _scores(to_data(result.weights)),
        "## Sources": _table(("Source", "Accuracy", "Samples", "Observed", "Fresh", "Run", "Harness"), metrics),
        "## Hold reasons": _list(result.hold_reasons),
        "## Contributing sources": _list(result.audit.contributing_sources),
        "## Rejected sources": _table(("Source", "Reason"), rejected),
    }
    return _page(part for section in sections.items() for part in section)


def _table(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    return markdown_table(columns, (map(_text, row) for row in rows)) or _NOTHING


def _page(parts: Iterable[str]) -> str:
    return "\n\n".join(parts) + "\n"


def _list(values: Iterable[str]) -> str:
    return "\n".join(f"- {_show(value)}" for value in values) or _NOTHING


def _facts(facts: Mapping[str, object]) -> str:
    return "\n".join(f"- {_show(name)}: {_show(value)}" for name, value in facts.items())


def _scores(scores: Mapping[str, float | None]) -> str:
    return _facts({name: None if score is None else float(score) for name, score in scores.items()})


def _features(features: Features) -> str:
    return _facts(dict(zip(("Paths", "Modules", "Change kinds"), features.lists, strict=True)))


def _show(value: object) -> str:
    return escape_markdown(_text(value))


def _text(value: object) -> str:
    match value:
        case None | []:
            return _NOTHING
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.6f}"
        case datetime():
            return format_time(value)
        case list():
            return ", ".join(map(_text, value))
    return str(value)
