"""A contributor's record, from public pull requests and public conduct records alone."""

from outrider.engine.track_record.markdown import render_markdown
from outrider.engine.track_record.summary import Incident, Outcome, TrackRecordSummary, summarise

__all__ = ["Incident", "Outcome", "TrackRecordSummary", "render_markdown", "summarise"]
