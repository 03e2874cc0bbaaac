from datetime import datetime

from outrider.engine.config import TrackRecordConfig
from outrider.engine.track_record import Incident, Outcome, TrackRecordSummary, render_markdown, summarise
from outrider.operations import Table


def _compute_summary(
    login: str, outcomes: list[Outcome], now: datetime, incidents: list[Incident], config: object = None
) -> TrackRecordSummary:
    """A login's merge rate, tenure and conduct. `config` is a resolved config, or else a repo config."""
    if isinstance(config, dict) and "includeTrackRecordSummary" in config:
        enabled = config["includeTrackRecordSummary"] is True
    else:
        enabled = TrackRecordConfig.resolve(config).include_track_record_summary
    return summarise(login, outcomes, now, incidents, enabled=enabled)


OPERATIONS: Table = {
    "compute_track_record_summary": _compute_summary,
    "render_track_record_summary_markdown": render_markdown,
}
