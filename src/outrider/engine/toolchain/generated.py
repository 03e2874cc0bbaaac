"""Knowing a generated file by its opening lines, where its path does not show it."""

import re

__all__ = ["says_generated"]

_NOTICE = (
    r"(?i)@generated|generated (?:by django|file|.{0,80}do not (?:edit|modify))|auto\w*[- ]?generated (?:by|from|code)"
)


def says_generated(opening: str) -> bool:
    """Return whether the opening lines of a file say that a tool wrote it."""
    return bool(re.search(_NOTICE, opening))
