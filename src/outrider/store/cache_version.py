"""Which code is installed. Caches put it in their keys, so that no answer outlives the code that worked it out."""

import os
from functools import cache

import outrider

__all__ = ["cache_version"]

# The layers above the workflows work out nothing that is cached.
_SKIPPED_FOLDERS = {"__pycache__", "cli", "mcp", "operations", "report"}


@cache
def cache_version() -> str:
    """Return a text that changes with any upgrade or edit of outrider, even one that keeps the version number."""
    total = 0
    folders = list(outrider.__path__)
    while folders:
        for entry in os.scandir(folders.pop()):
            if entry.is_file():
                status = entry.stat()
                total += status.st_size + status.st_mtime_ns + status.st_ctime_ns
            elif entry.is_dir() and entry.name not in _SKIPPED_FOLDERS:
                folders.append(entry.path)
    return f"{total % 2**48:x}"
