"""Whether the evidence justifies more autonomy for an agent in a repository."""

import os
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from outrider.engine.calibrate.autonomy import Outcomes
from outrider.engine.calibrate.readiness import Calibration, assess
from outrider.engine.calibrate.signals import SIGNALS, Ingestion, Rejected, ReviewSignal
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
    git = Git.find(repo)
    name = _repo_name(repo, target)
    loaded = load_repo_config(open_tree(repo))
    config, warnings = loaded.spec, list(loaded.warnings)
    given = _read_signals(signals) if signals is not None else None
    with open_database(create=False) as database:
        runs = list(replays.list_runs(database, git.root if git else Path(repo).resolve()))
        latest = _latest_run(runs, agent)
        ingestions = _ingest_signals(database, config, given, name, runs, latest)
        summary = summarise(replays.load_run(database, latest)) if latest else None
        outcomes = Outcomes(**msgspec.structs.asdict(count_outcomes(database, name))) if name else Outcomes()
    if agent is not None and latest is None:
        known = ", ".join(sorted(_agent_names(runs))) or "none"
        warnings.append(f"{agent} is a control or was never replayed here; the agents are: {known}")
    if summary and summary.test_command is None:
        warnings.append(f"no tests graded run {summary.run_id}, so its score shows only which files were changed")
    if name is None and config.phase7.phase7_loop_enabled and config.phase7.pr_outcome_weight:
        warnings.append("no remote names this repository, so no outcome is counted; name it with --target")
    return assess(config, summary, agent, ingestions, outcomes, resolve_now(now), warnings)


def _repo_name(repo: StrPath, target: str | None) -> str | None:
    if target is not None:
        return require_repo_name(target)
    remote = remote_of(repo)
    return remote.name if remote else None


def _agent_names(runs: list[replays.RunHeader]) -> set[str]:
    """Return the agents of these runs, without the controls."""
    return {agent.name for run in runs for agent in run.plan.agents if not agent.is_control}


def _latest_run(runs: list[replays.RunHeader], agent: str | None) -> replays.RunHeader | None:
    """Return the latest run of this agent, or of any that is no control."""
    for run in runs:
        names = _agent_names([run])
        if agent in names or (agent is None and names):
            return run
    return None


def _ingest_signals(
    database: Database,
    config: RepoConfig,
    given: object,
    name: str | None,
    runs: list[replays.RunHeader],
    latest: replays.RunHeader | None,
) -> dict[str, Ingestion]:
    """Record the given rows. Return, for each signal, its rows about the latest run and those just rejected."""
    run_ids = {run.id for run in runs}
    ingestions = {}
    for signal in SIGNALS:
        rejected = _record(database, config, signal, getattr(given, signal.argument, []), name, run_ids)
        is_shared = getattr(config, signal.argument).shared
        stored = replays.load_signals(database, signal.name, latest.id) if latest and is_shared else []
        if stored or rejected:
            accepted = signal.restore({"accepted": stored}).accepted
            ingestions[signal.name] = signal.types.ingestion(accepted, rejected)
    return ingestions


def _read_signals(file: StrPath) -> object:
    text = read_text(file)
    try:
        return msgspec.convert(load_json(text), _SignalFile)
    except (InputError, msgspec.ValidationError) as error:
        keys = ", ".join(_SignalFile.__struct_encode_fields__)
        raise InputError(f"{os.fspath(file)}: {error}; give a JSON object with lists of rows under {keys}") from error


def _record(
    database: Database,
    config: RepoConfig,
    signal: ReviewSignal,
    rows: list[dict[str, Any]],
    name: str | None,
    runs: set[str],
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
