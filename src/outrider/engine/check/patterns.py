"""Regular expressions that compile on first use, so that a patch pays only for its own languages."""

import re
from collections import defaultdict
from functools import cached_property

__all__ = ["Regex", "by_language"]

_NEVER = "(?!)"


class Regex:
    """Matches any of its alternatives."""

    def __init__(self, *alternatives: str, ignore_case: bool = False) -> None:
        self._source = "|".join(alternatives) or _NEVER
        self._flags = re.IGNORECASE if ignore_case else re.NOFLAG

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self._source, self._flags)

    def search(self, text: str) -> re.Match[str] | None:
        return self.compiled.search(text)

    def capture(self, text: str) -> str:
        """The last group that took part in the first match, or an empty string."""
        found = self.compiled.search(text)
        return found[found.lastindex or 0] if found else ""

    def captures(self, text: str) -> list[str]:
        return [found[found.lastindex or 0] for found in self.compiled.finditer(text)]


def by_language(**patterns: str | tuple[str, ...]) -> defaultdict[str, Regex]:
    """A pattern for each language. That of any other language matches nothing."""
    listed = {name: Regex(given) if isinstance(given, str) else Regex(*given) for name, given in patterns.items()}
    return defaultdict(Regex, listed)
