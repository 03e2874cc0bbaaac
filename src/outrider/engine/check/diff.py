"""Reading unified diffs, as `git diff`, `git format-patch` and `diff -u` write them.

The reader is strict: a line that a hunk's header does not account for is an error, because nothing would check it.
"""

import codecs
import posixpath
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import Struct

from outrider.engine.check.binary_hunks import MAX_BINARY_BYTES, BinaryHunk
from outrider.engine.text import counted, strip_colours
from outrider.errors import InputError

__all__ = ["Commit", "Diff", "FileDiff", "Line", "parse_diff", "split_lines", "with_line_feeds"]

_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@ ?(.*)")
_BINARY_HUNK = re.compile(r"(literal|delta) (\d{1,18}) *$")
_MAIL = re.compile(r"From [0-9a-f]{40,64} ")
_LOG_ENTRY = re.compile(r"commit [0-9a-f]{40,64}\b")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"')
_PREFIX = re.compile(r"\A[abciow12]/")
_EMPTY_BLOB = re.compile(r"[ .](?:e69de29|473a0f4)")  # in SHA-1 and SHA-256 repositories
_ONLY_IN = re.compile(r"Only in (.+?): (.+)")
_PLAIN_BINARY = re.compile(r"Binary files (.+?) and (.+) differ")
_COLOURED_HEADER = re.compile(r"^\x1b\[[\d;]*m(?:diff |--- |commit )", re.MULTILINE)
_SVN_PROPERTIES = "Property changes on: "
_SVN_BINARY = "Cannot display: file marked as a binary type."
_NO_FILE = "/dev/null"
_MOST_CONTEXT_LINES = 3


class Line(Struct, frozen=True, gc=False):
    sign: str
    """`+`, `-` or a space."""
    old: int
    """Its number before the change; for an added line, that of the next old line."""
    new: int
    text: str


@dataclass
class FileDiff:
    """What a diff says of one file."""

    path: str
    old_path: str
    is_new: bool = False
    is_deleted: bool = False
    is_binary: bool = False
    lines: list[Line] = field(default_factory=list)
    headings: dict[int, str] = field(default_factory=dict)
    """The line that git names as enclosing each hunk, by the hunk's first old line."""
    versions: tuple[str, str] | None = None
    """The whole file before and after, where the repository is at hand."""
    binary_hunks: list[BinaryHunk] = field(default_factory=list)

    def apply_to(self, before: str) -> str | None:
        """The text after the change, or None if the diff was not made from this text."""
        old, new, done = split_lines(before), [], 0
        for line in self.lines:
            new += old[done : line.old - 1]
            done = line.old - (line.sign == "+")
            if line.sign != "+" and old[done - 1 : done] != [line.text]:
                return None
            if line.sign != "-":
                new.append(line.text)
        return "".join(f"{text}\n" for text in new + old[done:])


class Commit(NamedTuple):
    id: str
    message: str
    files: list[FileDiff]
    is_merge: bool = False


class Diff(NamedTuple):
    files: list[FileDiff]
    commits: list[Commit]
    """The commits that it is made of, if it names them, in its order."""
    omitted: dict[str, str]
    """The files whose lines it leaves out, each with the reason."""

    @property
    def messages(self) -> list[str]:
        return [commit.message for commit in self.commits]


def split_lines(text: str) -> list[str]:
    """Lines as git counts them, without their endings or a byte order mark."""
    lines = text.replace("\ufeff", "").split("\n")
    if not lines[-1]:
        lines.pop()
    return [line.rstrip("\r") for line in lines] if "\r" in text else lines


def with_line_feeds(diff: str) -> str:
    """Mend a diff that was saved with a carriage return alone at the end of each line."""
    if "\n" in diff.rstrip():
        return diff
    return diff.replace("\r\n", "\n").replace("\r", "\n")


def parse_diff(text: str, name: str = "the diff") -> Diff:
    """Read a diff, in which a file may appear once for each commit. Raises `InputError` if it is malformed."""
    if "\x1b" in text and _COLOURED_HEADER.search(text):
        text = strip_colours(text)
    reader = _DiffReader(split_lines(text), name)
    reader.read()
    if not reader.files:
        raise InputError(f"{name} holds no unified diff; give the output of git diff or git format-patch")
    return Diff(reader.files, reader.commits, reader.omitted)


class _DiffReader:
    def __init__(self, lines: list[str], name: str) -> None:
        self.files: list[FileDiff] = []
        self.commits: list[Commit] = []
        self.omitted: dict[str, str] = {}
        self._lines = lines
        self._name = name
        self._at = 0
        self._binary_bytes = 0

    def read(self) -> None:
        # Lines may start with a sign in a message and in Subversion's properties, but not after a hunk.
        in_prose = True
        while self._at < len(self._lines):
            line = self._peek()
            if line.startswith(("diff --cc ", "diff --combined ")):
                raise self._error("a combined diff of a merge cannot be checked; diff it against one parent")
            if self._at_file():
                self._read_file()
                in_prose = False
            elif self._at_commit():
                self._read_message()
                in_prose = True
            elif line.startswith("@@ -") or (not in_prose and _is_changed_line(line)):
                raise self._error("this line belongs to no hunk; make the diff again and do not edit it")
            else:
                self._read_remark(line)
                in_prose = in_prose or line.startswith(_SVN_PROPERTIES)
                self._at += 1

    def _read_remark(self, line: str) -> None:
        """Read a line between files, which may name a file that the diff does not show."""
        if found := _ONLY_IN.match(line):
            self.omitted[posixpath.join(*found.groups())] = "named without its lines, which diff -N includes"
        elif line.endswith(" differ") and (found := _PLAIN_BINARY.match(line)):
            path = _plain_path(*found.groups())
            self._add(FileDiff(path, path, is_binary=True))
        elif line.startswith("Index: ") and self._peek(2) == _SVN_BINARY:
            path = line.removeprefix("Index: ")
            self._add(FileDiff(path, path, is_binary=True))

    def _add(self, file: FileDiff) -> None:
        self.files.append(file)
        if self.commits:
            self.commits[-1].files.append(file)

    def _at_file(self) -> bool:
        return self._peek().startswith("diff --git ") or self._at_names()

    def _at_commit(self) -> bool:
        return bool(_MAIL.match(self._peek()) or _LOG_ENTRY.match(self._peek()))

    def _peek(self, ahead: int = 0) -> str:
        return self._lines[self._at + ahead] if self._at + ahead < len(self._lines) else ""

    def _at_names(self) -> bool:
        return self._peek().startswith("--- ") and self._peek(1).startswith("+++ ")

    def _place(self) -> str:
        return f"{self._name}, line {min(self._at + 1, len(self._lines))}"

    def _error(self, problem: str) -> InputError:
        return InputError(f"{self._place()}: {problem}")

    def _read_message(self) -> None:
        from email import message_from_string, policy

        start, is_mail = self._at, self._peek().startswith("From")
        if self.commits and not is_mail:
            raise self._error("a log does not say in which order its commits apply; use git format-patch or git diff")
        commit = self._peek().split()[1]
        self._at += 1
        while self._at < len(self._lines) and not self._at_commit():
            if self._peek() == "---" or self._peek().startswith("diff --"):
                break
            self._at += 1
        head, _, body = "\n".join(self._lines[start + 1 : self._at]).partition("\n\n")
        if is_mail:
            subject = str(message_from_string(head, policy=policy.default).get("Subject", ""))
            message = re.sub(r"\A\[[^\]]*PATCH[^\]]{0,40}\] ", "", subject) + "\n\n" + body
        else:
            message = re.sub(r"(?m)^    ", "", body)
        self.commits.append(Commit(commit, message.strip(), []))

    def _read_file(self) -> None:
        from_git = self._peek().startswith("diff --git ")
        file = self._read_git_header() if from_git else FileDiff("", "")
        if self._at_names():
            self._read_names(file)
        if not file.path:
            raise self._error("the header above names no file; make the diff again")
        while self._peek().startswith("@@"):
            self._read_hunk(file)
        if file.is_binary:
            self._read_binary_hunk(file)
        self._add(file)

    def _read_binary_hunk(self, file: FileDiff) -> None:
        """Read the hunk that makes the new file. The one after it only makes the old file again."""
        header = _BINARY_HUNK.match(self._peek())
        if not header:
            return
        size, place, lines = int(header[2]), self._place(), []
        self._binary_bytes += size
        if self._binary_bytes > MAX_BINARY_BYTES:
            raise self._error(f"its binary files unpack to over {MAX_BINARY_BYTES:,} bytes; check the branch instead")
        self._at += 1
        while (line := self._peek().rstrip()) and " " not in line:
            lines.append(line)
            self._at += 1
        file.binary_hunks.append(BinaryHunk(header[1] == "delta", size, lines, place))

    def _read_names(self, file: FileDiff) -> None:
        """Read the `---` and `+++` lines."""
        old_header, new_header, hunk = self._peek(), self._peek(1), self._peek(2)
        old, new = _name(old_header[4:]), _name(new_header[4:])
        file.is_new = old == _NO_FILE or (_marks_absence(old_header) and hunk.startswith("@@ -0,0 "))
        file.is_deleted = new == _NO_FILE or (_marks_absence(new_header) and " +0,0 @@" in hunk)
        if not file.path:
            file.path = file.old_path = _plain_path(old, new)
        self._at += 2
        has_only_properties = hunk.startswith(_SVN_PROPERTIES) or self._peek(1).startswith(_SVN_PROPERTIES)
        if not hunk.startswith("@@") and not has_only_properties:
            raise self._error("a hunk should start here; the diff is cut short")

    def _read_git_header(self) -> FileDiff:
        path = _git_path(self._peek().removeprefix("diff --git ").rstrip(" "))
        file, has_content, is_complete = FileDiff(path, path), False, False
        while True:
            self._at += 1
            match self._peek().rstrip(" ").split(" ", 2):
                case ["rename", "from", name]:
                    file.old_path = _unquote(name)
                case ["rename" | "copy", "to", name]:
                    file.path, is_complete = _unquote(name), True
                    file.old_path = file.old_path or file.path
                case ["new" | "deleted" as event, "file", _]:
                    file.is_new, file.is_deleted, is_complete = event == "new", event == "deleted", True
                case ["Binary", "files", _] | ["GIT", "binary", "patch"]:
                    file.is_binary = True
                case ["index", *_]:
                    has_content = not (_EMPTY_BLOB.search(self._peek()) and (file.is_new or file.is_deleted))
                case ["old" | "new", "mode", _] | ["similarity" | "dissimilarity", "index", _] | ["copy", "from", _]:
                    is_complete = True
                case _:
                    break
        if file.is_binary or self._at_names():
            return file
        if file.is_deleted and has_content:
            self.omitted[file.path] = "deleted without its lines, as git diff -D writes it"
        elif has_content or not is_complete:
            raise self._error("the file's changes should start here; the diff is cut short")
        return file

    def _read_hunk(self, file: FileDiff) -> None:
        header = _HUNK.match(self._peek())
        if not header:
            raise self._error("this hunk header is malformed; make the diff again")
        old_count, new_count = int(header[2] or 1), int(header[4] or 1)
        old, new = int(header[1]) + (not old_count), int(header[3]) + (not new_count)
        old_end, new_end = old + old_count, new + new_count
        if file.lines and old < file.lines[-1].old:
            raise self._error("this hunk is out of order; make the diff again")
        file.headings[old] = header[5]
        lines, at = self._lines, self._at + 1
        while (old < old_end or new < new_end) and at < len(lines):
            sign = lines[at][:1] or " "  # editors and mailers strip the space of an empty line
            if sign in "+- ":
                file.lines.append(Line(sign, old, new, lines[at][1:]))
                old += sign != "+"
                new += sign != "-"
            elif sign != "\\":
                break
            at += 1
        if (old, new) != (old_end, new_end):
            self._restore_blank_context(file, range(old, old_end), range(new, new_end), at)
        self._at = at
        self._at += self._peek().startswith("\\")

    def _restore_blank_context(self, file: FileDiff, old: range, new: range, at: int) -> None:
        """Complete a hunk that lost its last blank lines when the diff's trailing whitespace was trimmed."""
        ends_file = at == len(self._lines) or self._lines[at].startswith(("diff ", "Index: "))
        follows_change = any(line.sign != " " for line in file.lines[-(_MOST_CONTEXT_LINES + 1 - len(old)) :])
        is_context = old.start <= old.stop and new.start <= new.stop and len(old) == len(new) <= _MOST_CONTEXT_LINES
        if not (ends_file and is_context and follows_change):
            raise self._error("the hunk does not have the lines that its header counts; make the diff again")
        file.lines += [Line(" ", old_number, new_number, "") for old_number, new_number in zip(old, new, strict=True)]
        self.omitted[file.path] = f"its last hunk is {counted(len(old), 'line')} short, which was read as blank context"


def _name(text: str) -> str:
    """A tab ends a name that has spaces, or that a time follows. Other blanks at its end are an editor's."""
    name, tab, _ = text.partition("\t")
    return _unquote(name if tab else name.rstrip())


def _is_changed_line(line: str) -> bool:
    """git ends a mail with `-- `, whose blank an editor may strip or add to."""
    return line.startswith(("+", "-")) and line.rstrip() != "--"


def _marks_absence(header: str) -> bool:
    """`diff -N` dates a file that is not there at the epoch, in local time, and Subversion says it in words."""
    return header.rpartition("\t")[2].startswith(("1970-01-01 ", "1969-12-31 ", "(nonexistent)", "(revision 0)"))


def _unquote(name: str) -> str:
    """Undo git's C-style quoting, whose octal escapes are the bytes of UTF-8."""
    quoted = _QUOTED.fullmatch(name)
    if not quoted:
        return name
    try:
        spelled = codecs.decode(quoted[1].encode(errors="replace"), "unicode_escape")
        return spelled.encode("latin-1").decode(errors="replace")
    except UnicodeError:
        return quoted[1]


def _git_path(names: str) -> str:
    """The path of `a/PATH b/PATH`. A path may hold spaces, so only the line's symmetry tells where it ends."""
    middle = len(names) // 2
    old, new = _unquote(names[:middle]), _unquote(names[middle + 1 :])
    if old == new:
        return new
    return new.partition("/")[2] if old.partition("/")[2] == new.partition("/")[2] else ""


def _plain_path(old: str, new: str) -> str:
    if "/" in new and old != new and old.partition("/")[2] == new.partition("/")[2]:
        return new.partition("/")[2]
    return _PREFIX.sub("", old if new == _NO_FILE else new)
