"""What does a contributor's public record look like?"""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import msgspec

from outrider.engine.config import RepoConfig
from outrider.engine.issues import PullRequest
from outrider.engine.names import require_login
from outrider.engine.records import Record
from outrider.engine.text import counted, fold
from outrider.engine.track_record import Incident, Outcome, TrackRecordSummary, render_markdown, summarise
from outrider.sources.clock import resolve_now
from outrider.sources.documents import read_document
from outrider.sources.files import StrPath
from outrider.sources.github.rest import fetch_repository
from outrider.sources.github.targets import parse_target
from outrider.sources.github.tree import GitHubTree
from outrider.sources.progress import Progress, no_progress
from outrider.sources.trees import open_tree
from outrider.workflows.github import connect, user_pulls
from outrider.workflows.settings import Loaded, load_repo_config

__all__ = ["TrackRecord", "track_record"]

_SWITCHED_OFF = (
    "the track record is off, so there is no block; a repository turns it on with `trackRecordSummary: {enabled: true}`"
)


class TrackRecord(Record, frozen=True):
    summary: TrackRecordSummary
    markdown: str
    """Empty unless the repository has turned the track record on."""
    notes: tuple[str, ...]
    """What was left out or cut, and faults in the repository's config."""


def track_record(
    login: str,
    repo: StrPath = ".",
    *,
    pulls: Sequence[StrPath] | StrPath = (),
    incidents: StrPath | None = None,
    now: datetime | str | None = None,
    progress: Progress = no_progress,
) -> TrackRecord:
    """Summarise a login's public pull requests: those in the `pulls` exports, or else those on GitHub.

    `repo` is the folder or `owner/name` whose config holds the switch. `incidents` is a JSON or YAML list of conduct
    records; without it, nothing is claimed about conduct.
    """
    login = require_login(login)
    records = [] if incidents is None else _read_incidents(incidents)
    config, host = _load_config(repo, progress)
    listing = user_pulls(login, pulls, host, progress)
    public = [pull for pull in listing.pulls if not pull.private]
    enabled = config.spec.track_record.include_track_record_summary
    summary = summarise(login, list(map(_outcome, public)), resolve_now(now), records, enabled=enabled)

    notes = [*config.warnings, *listing.notes]
    if private := len(listing.pulls) - len(public):
        notes.append(f"left out {counted(private, 'pull request')} in private repositories")
    if not any(fold(pull.author) == summary.login for pull in public):
        notes.append(f"found no public pull request by {login}")
    if not enabled:
        file = config.path or "its repo config (see outrider's docs/configuration.md)"
        notes.append(f"{_SWITCHED_OFF} in {file}")
    return TrackRecord(summary, render_markdown(summary), tuple(notes))


def _load_config(repo: StrPath, progress: Progress) -> tuple[Loaded[RepoConfig], str | None]:
    """The repository's config, and its host if it was named by one."""
    target = parse_target(repo)
    if isinstance(target, Path):
        return load_repo_config(open_tree(target)), None
    with connect(target.host, progress) as github:
        return load_repo_config(GitHubTree(github, fetch_repository(github, target.name).name)), target.host


def _read_incidents(file: StrPath) -> Sequence[Incident]:
    def convert(document: object) -> list[Incident]:
        # A login such as `@ann` would match nobody, and so pass for a clean record.
        records = msgspec.convert(document, list[Incident])
        return [msgspec.structs.replace(record, login=require_login(record.login)) for record in records]

    return read_document(file, convert, "write a list of {login, kind, active, publicEvidenceUrl}")


def _outcome(pull: PullRequest) -> Outcome:
    name = f"{pull.repo or ''}#{pull.number}"
    return Outcome(pull.author, pull.state, name, pull.created_at, pull.closed_at, pull.merged_at)
