"""Which code is installed. Caches put it in their keys, so that no answer outlives the code that worked it out."""

import os
from functools import cache

import outrider

__all__ = ["edition"]

# The layers above the workflows work out nothing that is cached.
_PASSED_OVER = {"__pycache__", "cli", "mcp", "operations", "report"}


@cache
def edition() -> str:
    """It changes with any upgrade or edit, also one that keeps the version number. No file is opened for it."""
    total, folders = 0, list(outrider.__path__)
    while folders:
        for entry in os.scandir(folders.pop()):
            if entry.is_file():
                facts = entry.stat()
                total += facts.st_size + facts.st_mtime_ns + facts.st_ctime_ns
            elif entry.is_dir() and entry.name not in _PASSED_OVER:
                folders.append(entry.path)
    return f"{total % 2**48:x}"
