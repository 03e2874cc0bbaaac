"""Whether the evidence justifies more autonomy for an agent in a repository."""

import os
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from outrider.engine.calibrate.autonomy import Outcomes
from outrider.engine.calibrate.readiness import Calibration, assess
from outrider.engine.calibrate.signals import SIGNALS, Rejected, Signal
from outrider.engine.config import RepoConfig
from outrider.engine.documents import load_json
from outrider.engine.names import require_repo_name
from outrider.engine.replay.scoring import summarise
from outrider.errors import InputError
from outrider.sources.clock import resolve_now
from outrider.sources.files import StrPath, read_text
from outrider.sources.git import Git
from outrider.sources.github.targets import remote_of
from outrider.sources.trees import open_tree
from outrider.store import replay as replays
from outrider.store.database import Database, open_database, transaction
from outrider.store.outcomes import count_outcomes
from outrider.workflows.settings import load_repo_config

__all__ = ["calibrate"]

_SignalFile = msgspec.defstruct(
    "SignalFile",
    [(signal.argument, list[dict[str, Any]], []) for signal in SIGNALS],
    rename="camel",
    forbid_unknown_fields=True,
)


def calibrate(
    repo: StrPath = ".",
    *,
    agent: str | None = None,
    target: str | None = None,
    signals: StrPath | None = None,
    now: datetime | str | None = None,
) -> Calibration:
    """Combine the repository's latest replay, its recorded pull request outcomes and its review signals.

    `agent` picks the latest run of that agent; by default the weakest agent of the latest run is judged. `signals` is
    a JSON file of review signals, of which those that the repository has opted in to are recorded for later calls too.
    `target` is the `owner/name` whose outcomes count, if the remotes do not give it.
    """
    git, remote = Git.find(repo), remote_of(repo)
    name = require_repo_name(target) if target is not None else remote.name if remote else None
    loaded = load_repo_config(open_tree(repo))
    config, warnings = loaded.spec, list(loaded.warnings)
    given = _read_signals(signals) if signals is not None else None
    with open_database(create=False) as database:
        runs = list(replays.list_runs(database, git.root if git else Path(repo).resolve()))
        latest = next(
            (run for run in runs if any(a.command and agent in (None, a.name) for a in run.plan.agents)), None
        )
        ingestions = {}
        for signal in SIGNALS:
            rows = getattr(given, signal.argument, [])
            rejected = _record(database, config, signal, rows, name, {run.id for run in runs})
            is_shared = getattr(config, signal.argument).shared
            stored = replays.load_signals(database, signal.name, latest.id) if latest and is_shared else []
            if stored or rejected:
                ingestions[signal.name] = signal.types.ingestion(
                    signal.restore({"accepted": stored}).accepted, rejected
                )
        summary = summarise(replays.load_run(database, latest)) if latest else None
        outcomes = Outcomes(**msgspec.structs.asdict(count_outcomes(database, name))) if name else Outcomes()
    if agent is not None and latest is None:
        known = sorted({other.name for run in runs for other in run.plan.agents if other.command})
        warnings.append(
            f"{agent} is a control or was never replayed here; the agents are: {', '.join(known) or 'none'}"
        )
    if name is None and config.phase7.phase7_loop_enabled:
        warnings.append("no remote names this repository, so no outcome is counted; name it with --target")
    return assess(config, summary, agent, ingestions, outcomes, resolve_now(now), warnings)


def _read_signals(file: StrPath) -> object:
    text = read_text(file)
    try:
        return msgspec.convert(load_json(text), _SignalFile)
    except (InputError, msgspec.ValidationError) as error:
        keys = ", ".join(_SignalFile.__struct_encode_fields__)
        raise InputError(f"{os.fspath(file)}: {error}; give a JSON object with lists of rows under {keys}") from error


def _record(
    database: Database, config: RepoConfig, signal: Signal, rows: list[dict[str, Any]], name: str | None, runs: set[str]
) -> list[Rejected]:
    """Store the rows that count, and give the others. The repository's switch decides, whatever a row claims."""
    ingestion = signal.ingest(row | {"optedIn": getattr(config, signal.argument).shared} for row in rows)
    kept, rejected = [], list(ingestion.rejected)
    for row in ingestion.accepted:
        is_ours = name is None or row.repo_full_name == name.lower()
        if is_ours and row.replay_run_id in runs:
            kept.append(row)
        else:
            reason = "unknown_replay_run" if is_ours else "another_repo"
            rejected.append(signal.types.rejected(row.repo_full_name, row.replay_run_id, row.run_id, reason))
    if kept:
        with transaction(database):
            replays.save_signals(database, signal.name, kept)
    return rejected
