"""The lines of one version of a changed file: all of them, or those that its hunks show."""

from dataclasses import dataclass, field

from outrider.engine.check.diff import FileDiff, split_lines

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

    def add_gap(self, heading: str, next_number: int) -> None:
        self.headings[len(self.texts)] = heading
        self.texts.append(GAP)
        self.numbers.append(next_number)


def read_lines(diff: FileDiff, *, after: bool) -> VersionLines:
    version = VersionLines(is_whole=diff.versions is not None or diff.is_new or diff.is_deleted)
    whole = split_lines(diff.versions[after].translate(_RESERVED)) if diff.versions else []
    own_sign = "+" if after else "-"
    expected = 1
    for line in diff.lines:
        number = line.new if after else line.old
        if number != expected and whole:
            version.add_unchanged(whole[expected - 1 : number - 1], line.new - number + expected)
        elif number != expected:
            version.add_gap(diff.headings.get(line.old, ""), line.new)
        expected = number
        if line.sign == own_sign:
            version.changed.append(len(version.texts))
        elif line.sign != " ":
            continue
        expected += 1
        version.texts.append(line.text if line.text.isprintable() else line.text.translate(_RESERVED))
        version.numbers.append(line.old if diff.is_deleted else line.new)
    if whole:
        # The lines below the last hunk are the same in both versions, so they are numbered from the new one's end.
        rest = whole[expected - 1 :]
        version.add_unchanged(rest, _number_after_hunks(diff))
    return version


def _number_after_hunks(diff: FileDiff) -> int:
    if not diff.lines:
        return 1
    last = diff.lines[-1]
    return last.new if last.sign == "-" else last.new + 1
