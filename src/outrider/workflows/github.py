"""A client for GitHub with the user's token and the cache of answers."""

from outrider.sources.github.client import Answer, GitHub
from outrider.sources.github.hosts import find_host, find_token
from outrider.sources.progress import Progress, no_progress
from outrider.store.cache import KeyedCache

__all__ = ["connect"]


def connect(host_name: str | None = None, progress: Progress = no_progress) -> GitHub:
    """A client for this host, or the default one. Use it in a `with` block."""
    host = find_host(host_name)
    return GitHub(host, find_token(host), KeyedCache("http", Answer), progress)
