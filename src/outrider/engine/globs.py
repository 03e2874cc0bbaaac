"""One glob matcher, with each dialect as data.

Patterns come from repositories, so matching never backtracks: it carries the set of reachable positions in the path,
as the bits of an integer, through the pattern once.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

__all__ = ["GOAL_SPEC", "GUARDRAIL", "MANIFEST", "Dialect"]


@dataclass(frozen=True)
class Dialect:
    """How one kind of file spells its patterns. All ignore case and match the whole path."""

    wildcards: re.Pattern[str]
    """Finds the wildcards. Its groups name them: `folders`, `anything`, `within_name` and `one`."""
    strips_root: bool = False
    """Leading slashes mean nothing."""
    slash_means_folder: bool = False
    """A pattern that ends in `/` covers all below it."""
    literal_means_folder: bool = False
    """A pattern without a wildcard also covers all below it."""

    def matches(self, pattern: str, path: str) -> bool:
        pattern, path = self._normalise(pattern), self._normalise(path)
        if not pattern or not path:
            return False
        if self.literal_means_folder and not self.wildcards.search(pattern):
            return path == pattern or path.startswith(pattern.removesuffix("/") + "/")
        if self.slash_means_folder and pattern.endswith("/"):
            pattern += "**"
        return all(part in path for part in self.wildcards.sub("\0", pattern).split("\0")) and self._run(pattern, path)

    def matches_any(self, patterns: Iterable[str], path: str) -> bool:
        return any(self.matches(pattern, path) for pattern in patterns)

    def _normalise(self, text: str) -> str:
        text = text.replace("\\", "/").removeprefix("./").lower()
        return text.lstrip("/") if self.strips_root else text

    def _run(self, pattern: str, path: str) -> bool:
        before: defaultdict[str, int] = defaultdict(int)
        for index, character in enumerate(path):
            before[character] |= 1 << index
        end = 1 << len(path)
        in_name = (end - 1) ^ before["/"]
        reached, cursor = 1, 0
        while reached and cursor < len(pattern):
            wildcard = self.wildcards.match(pattern, cursor)
            onwards = 2 * end - (reached & -reached)
            match wildcard and wildcard.lastgroup:
                case "folders":
                    reached |= (onwards & before["/"]) << 1
                case "anything":
                    reached = onwards
                case "within_name":  # the carry runs to the end of each name
                    reached |= ((reached & in_name) + in_name) ^ in_name
                case "one":
                    reached = (reached & in_name) << 1
                case _:
                    reached = (reached & before[pattern[cursor]]) << 1
            cursor = wildcard.end() if wildcard else cursor + 1
        return bool(reached & end)


_STARS = r"(?P<folders>\*\*/)|(?P<anything>\*\*)|(?P<within_name>\*)"

GOAL_SPEC = Dialect(re.compile(rf"{_STARS}|(?P<one>\?)"), slash_means_folder=True)
GUARDRAIL = Dialect(re.compile(_STARS), strips_root=True)
MANIFEST = Dialect(re.compile(r"(?P<folders>\*\*/)|(?P<anything>\*+)"), strips_root=True, literal_means_folder=True)
