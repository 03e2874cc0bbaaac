"""Coding agents' logs, one module an agent, all read into `Event`s."""

from outrider.sources.transcripts._log import Log
from outrider.sources.transcripts.finding import discover_logs, logs_under, read_events

__all__ = ["Log", "discover_logs", "logs_under", "read_events"]
