"""Coding agents' logs, one module a format, all read into `Event`s."""

from outrider.sources.transcripts._log import Log
from outrider.sources.transcripts.discovery import discover_logs, logs_in_git, logs_under
from outrider.sources.transcripts.formats import FORMAT_WARNINGS, read_events

__all__ = ["FORMAT_WARNINGS", "Log", "discover_logs", "logs_in_git", "logs_under", "read_events"]
