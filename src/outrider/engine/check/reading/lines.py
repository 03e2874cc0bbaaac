"""The lines of one version of a changed file: all of them, or those that its hunks show."""

from dataclasses import dataclass, field

from outrider.engine.check.diff import FileDiff, Line, split_lines

__all__ = ["GAP", "VersionLines", "read_lines"]

GAP = "\0"
"""A line that stands for those between two hunks."""

# The reader of rows gives the first control characters a meaning of its own.
_RESERVED = str.maketrans("\0\1\2\3", "    ")


@dataclass
class VersionLines:
    is_whole: bool
    texts: list[str] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    """For each line, its number in the new file. For a removed line, it is the place where that stood."""
    changed: list[int] = field(default_factory=list)
    """The indexes of the added lines, or of the removed ones."""
    headings: dict[int, str] = field(default_factory=dict)
    """For the index of each gap, the line that git names as enclosing the hunk below."""

    def add_unchanged(self, texts: list[str], first_number: int) -> None:
        self.texts += texts
        self.numbers += range(first_number, first_number + len(texts))

    def add_shown(self, line: Line, number: int) -> None:
        if line.sign != " ":
            self.changed.append(len(self.texts))
        self.texts.append(line.text if line.text.isprintable() else line.text.translate(_RESERVED))
        self.numbers.append(number)

    def skip_to(self, line: Line, skipped: list[str], heading: str) -> None:
        """Add the lines above a hunk's first line, or a gap if they are not at hand."""
        if skipped:
            self.add_unchanged(skipped, line.new - len(skipped))
            return
        self.headings[len(self.texts)] = heading
        self.add_unchanged([GAP], line.new)


def read_lines(diff: FileDiff, *, after: bool) -> VersionLines:
    version = VersionLines(is_whole=diff.versions is not None or diff.is_new or diff.is_deleted)
    whole = split_lines(diff.versions[after].translate(_RESERVED)) if diff.versions else []
    other_sign = "-" if after else "+"
    expected = 1
    for line in diff.lines:
        number = line.new if after else line.old
        if number != expected:
            version.skip_to(line, whole[expected - 1 : number - 1], diff.headings.get(line.old, ""))
        expected = number
        if line.sign != other_sign:
            version.add_shown(line, line.old if diff.is_deleted else line.new)
            expected += 1
    version.add_unchanged(whole[expected - 1 :], _number_after_hunks(diff))
    return version


def _number_after_hunks(diff: FileDiff) -> int:
    if not diff.lines:
        return 1
    last = diff.lines[-1]
    return last.new if last.sign == "-" else last.new + 1
