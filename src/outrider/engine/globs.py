"""One glob matcher, with each dialect as data.

Patterns come from repositories, so matching never backtracks: it carries the set of reachable positions in the path,
as the bits of an integer, through the pattern once.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

__all__ = ["GOAL_SPEC", "GUARDRAIL", "MANIFEST", "Dialect", "blocking_pattern"]


@dataclass(frozen=True)
class Dialect:
    """How one kind of file spells its patterns. All ignore case and match the whole path."""

    wildcards: re.Pattern[str]
    """Finds the wildcards. Its groups name them: `folders`, `anything`, `within_name`, `one` and `one_of`."""
    strips_root: bool = False
    """Leading slashes mean nothing."""
    slash_means_folder: bool = False
    """A pattern that ends in `/` covers all below it."""
    literal_means_folder: bool = False
    """A pattern without a wildcard also covers all below it."""

    def matches(self, pattern: str, path: str) -> bool:
        pattern, path = self.normalise(pattern), self.normalise(path)
        if not pattern or not path:
            return False
        if self.literal_means_folder and not self.wildcards.search(pattern):
            return path == pattern or path.startswith(pattern.removesuffix("/") + "/")
        if self.slash_means_folder and pattern.endswith("/"):
            pattern += "**"
        return bool(self.match_ends(pattern, path) >> len(path))

    def matches_any(self, patterns: Iterable[str], path: str) -> bool:
        return any(self.matches(pattern, path) for pattern in patterns)

    def normalise(self, text: str) -> str:
        text = text.replace("\\", "/").removeprefix("./").lower()
        return text.lstrip("/") if self.strips_root else text

    def match_ends(self, pattern: str, path: str) -> int:
        """Return the positions at which a match can end: bit N is set if the pattern matches `path[:N]`."""
        literals = self.wildcards.sub("\0", pattern).split("\0")
        if not all(literal in path for literal in literals):
            return 0
        positions = _positions(path)
        reached, cursor = 1, 0
        while reached and cursor < len(pattern):
            wildcard = self.wildcards.match(pattern, cursor)
            if wildcard:
                reached = _after_wildcard(wildcard, reached, positions, len(path))
                cursor = wildcard.end()
            else:
                reached = (reached & positions[pattern[cursor]]) << 1
                cursor += 1
        return reached


_STARS = r"(?P<folders>\*\*/)|(?P<anything>\*\*)|(?P<within_name>\*)"
# In .gitignore, `**` is special only as a whole part of the path.
_GIT_STARS = r"(?<![^/])(?:(?P<folders>\*{2,}/)|(?P<anything>\*{2,}\Z))|(?P<within_name>\*+)"

GOAL_SPEC = Dialect(re.compile(rf"{_STARS}|(?P<one>\?)"), slash_means_folder=True)
GUARDRAIL = Dialect(re.compile(_STARS), strips_root=True)
MANIFEST = Dialect(re.compile(r"(?P<folders>\*\*/)|(?P<anything>\*+)"), strips_root=True, literal_means_folder=True)
_GITIGNORE = Dialect(re.compile(rf"{_GIT_STARS}|(?P<one>\?)|(?P<one_of>\[[^\]/]+\])"))


def blocking_pattern(blocked_paths: Sequence[str], path: str) -> str | None:
    """Return the entry of `blockedPaths` that blocks a path, or None.

    People write these as in .gitignore too, so a path is blocked if either that dialect or the goal spec's matches it.
    """
    for pattern in blocked_paths:
        if GOAL_SPEC.matches(pattern.lstrip("/"), path):
            return pattern
    return _ignoring_pattern(blocked_paths, _GITIGNORE.normalise(path))


def _ignoring_pattern(patterns: Sequence[str], path: str) -> str | None:
    """Return the line of a .gitignore that would ignore the path, or one of the folders above it."""
    decided = 0
    for pattern in reversed(patterns):  # For each folder and for the file, the last line that matches decides.
        matched = _gitignore_ends(pattern.removeprefix("!"), path) & ~decided
        if matched and not pattern.startswith("!"):
            return pattern
        decided |= matched
    return None


def _gitignore_ends(pattern: str, path: str) -> int:
    """Return the ends of the folders and of the file in a path that a line of .gitignore matches."""
    is_anchored = "/" in pattern.replace("\\", "/").rstrip("/")
    pattern = _GITIGNORE.normalise(pattern)
    prefix = "" if is_anchored else "**/"
    ends = _GITIGNORE.match_ends(prefix + pattern.strip("/"), path)
    if not ends:
        return 0
    folders = _positions(path)["/"]
    if pattern.endswith("/"):
        return ends & folders
    return ends & (folders | 1 << len(path))


def _positions(path: str) -> defaultdict[str, int]:
    """Return, for each character, the positions at which it stands."""
    positions: defaultdict[str, int] = defaultdict(int)
    for index, character in enumerate(path):
        positions[character] |= 1 << index
    return positions


def _after_wildcard(wildcard: re.Match[str], reached: int, positions: defaultdict[str, int], length: int) -> int:
    end = 1 << length
    in_name = (end - 1) ^ positions["/"]
    first_reached = reached & -reached
    onwards = 2 * end - first_reached
    match wildcard.lastgroup:
        case "folders":
            return reached | (onwards & positions["/"]) << 1
        case "anything":
            return onwards
        case "within_name":  # The carry of the addition runs to the end of each name.
            return reached | ((reached & in_name) + in_name) ^ in_name
        case "one_of":
            choices = wildcard[0].replace("[^", "[!", 1)
            fitting = sum(bits for character, bits in positions.items() if fnmatchcase(character, choices))
            return (reached & in_name & fitting) << 1
        case _:
            return (reached & in_name) << 1
