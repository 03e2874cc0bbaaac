"""A change as git has it: its diff, its commit messages, and both versions of its files."""

import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from outrider.engine.check.diff import FileDiff, Line, parse_diff, split_lines
from outrider.engine.check.series import squash
from outrider.engine.toolchain.roles import describe_file
from outrider.sources.bases import find_base, merge_base
from outrider.sources.files import decode
from outrider.sources.git import Git
from outrider.sources.trees import MAX_DOCUMENT_BYTES

__all__ = ["Change", "locate_diff", "read_branch", "read_diff"]

_MAX_PARSED_BYTES = 2**19
"""Files are read whole until their two versions add up to this. The rest are read from their hunks."""

_MAX_WHOLE_FILES = 200
_DIFF = ("diff", "--src-prefix=a/", "--dst-prefix=b/", "--no-relative", "--no-color", "--submodule=short")
_DIFF_SHAPE = ("--unified=3", "--inter-hunk-context=0", "--find-renames", "--diff-algorithm=myers")
_LOG = ("log", "-z", "--reverse", "--no-merges", "--no-notes", "--encoding=UTF-8", "--format=%H%n%B")
_WIDE_MARK = "\ufffd\ufffd"  # the byte order mark of UTF-16, read as UTF-8


@dataclass
class Change:
    files: list[FileDiff]
    messages: list[str] = field(default_factory=list)
    """Oldest first, without merges."""
    commits: list[str] = field(default_factory=list)
    base: str | None = None
    """The commit that it starts from, if a repository is at hand."""
    skipped: dict[str, str] = field(default_factory=dict)
    """The reason for each file whose lines were not read."""


def read_branch(git: Git, base: str | None = None, *, head: str | None = None, staged: bool = False) -> Change:
    """What has changed since the merge base: in the work tree, new files included, or else in `head` or the index.

    Raises `InputError` if there is no telling what the base is.
    """
    tip = git.commit(head) if head else git.find_commit("HEAD")
    # In an unfinished merge the files hold the other side's work too, and what the base has of that is no change.
    merging = [] if head else list(filter(None, [git.find_commit("MERGE_HEAD")]))
    against = base or ("HEAD" if staged and not merging else None)
    start = merge_base(git, against, tip, *merging) if tip else None
    in_work_tree = not (head or git.bare or staged)
    old = start or git.text("hash-object", "-t", "tree", "--stdin")
    sides = (old,) if in_work_tree else ("--cached", old) if staged else (old, tip or old)
    change = Change(_diff(git, sides), base=start)
    if in_work_tree:
        _add_untracked(git, change)
    if start and tip and start != tip:
        log = git.text(*_LOG, f"{start}..{tip}")
        entries = [entry.partition("\n") for entry in log.split("\0") if entry]
        change.commits, change.messages = [entry[0] for entry in entries], [entry[2].strip() for entry in entries]
    _attach_versions(change.files, _old_texts(git, start, _worth_parsing(change.files)) if start else {})
    return _note_binaries(change)


def read_diff(text: str, name: str) -> Change:
    """The net change of a diff or a series of patches. Raises `InputError` if it is malformed."""
    diff = parse_diff(text, name)
    skipped = dict.fromkeys(diff.omitted, "named without its lines, which diff -N includes")
    return _note_binaries(Change(squash(diff.files), diff.messages, skipped=skipped))


def locate_diff(git: Git, change: Change, *, is_trusted: bool) -> bool:
    """Find the commit that a diff was made from, and read its files from there. False if there is none.

    A diff that only adds files fits any repository, so it counts only if the repository `is_trusted` to be its own.
    A trusted repository supplies the base even for a diff that does not fit it.
    """
    head = git.find_commit("HEAD")
    if head is None:
        return False
    trunk = find_base(git)
    fork = git.attempt("merge-base", trunk, head).stdout.decode().strip() if trunk else ""
    commits = list(dict.fromkeys(filter(None, (fork, head))))
    edited = [file for file in change.files if not file.is_new and file.lines][:_MAX_WHOLE_FILES]
    for commit in commits if edited or is_trusted else ():
        texts = _old_texts(git, commit, edited)
        if all(file.old_path in texts and file.apply_to(texts[file.old_path]) is not None for file in edited):
            change.base = commit
            _attach_versions(change.files, texts)
            return True
    change.base = commits[0] if is_trusted else None
    return False


def _diff(git: Git, sides: Sequence[str]) -> list[FileDiff]:
    def run(*options: str, paths: Sequence[str] = ()) -> list[FileDiff]:
        # `git commit --all` hands its hooks an index of their own.
        index = os.environ.get("GIT_INDEX_FILE") if "--cached" in sides else None
        env = {"GIT_LITERAL_PATHSPECS": "1"} | ({"GIT_INDEX_FILE": os.path.abspath(index)} if index else {})
        output = git.run(*_DIFF, *_DIFF_SHAPE, *options, *sides, "--", *paths, env=env)
        return squash(parse_diff(decode(output), "git's diff").files) if output else []

    files = run()
    # git calls UTF-16 binary, and a patch could hide its own lines behind one NUL or a rule in `.gitattributes`.
    hidden = [file for file in files if file.is_binary and _is_text_by_name(file.path)][:500]
    shown = run("--text", paths=[path for file in hidden for path in (file.old_path, file.path)]) if hidden else []
    texts = {file.path: _drop_nuls(file) for file in shown}
    return [texts.get(file.path, file) if file.is_binary else file for file in files]


def _drop_nuls(file: FileDiff) -> FileDiff:
    """Read a file as text if it is text but for its NULs, as ASCII in UTF-16 is. Otherwise call it binary."""
    if not any("\0" in line.text for line in file.lines):
        return file
    lines = [
        replace(line, text=line.text.replace("\0", "").removeprefix(_WIDE_MARK).rstrip("\r")) for line in file.lines
    ]
    text = "".join(line.text for line in lines)
    file.is_binary = text.count("\ufffd") > len(text) / 10
    file.lines = [] if file.is_binary else lines
    return file


def _is_text_by_name(path: str) -> bool:
    kind = describe_file(path)
    return kind.language is not None or kind.role in ("manifest", "settings")


def _add_untracked(git: Git, change: Change) -> None:
    for path in os.fsdecode(git.run("ls-files", "-z", "--others", "--exclude-standard")).split("\0")[:-1]:
        file = FileDiff(path, path, is_new=True)
        change.files.append(file)
        try:
            facts = os.lstat(git.root / path)
            if not stat.S_ISREG(facts.st_mode):
                change.skipped[path] = "not a regular file"
            elif facts.st_size > MAX_DOCUMENT_BYTES:
                change.skipped[path] = f"larger than {MAX_DOCUMENT_BYTES:,} bytes"
            else:
                text = decode((git.root / path).read_bytes())
                file.is_binary = "\0" in text and not _is_text_by_name(path)
                lines = [] if file.is_binary else split_lines(text)
                file.lines = [Line("+", 1, number, line) for number, line in enumerate(lines, 1)]
                _drop_nuls(file)
        except OSError as error:
            change.skipped[path] = f"unreadable: {error.strerror}"
    change.files = squash(change.files)  # a file that left the index and stayed on disk


def _note_binaries(change: Change) -> Change:
    change.skipped |= {file.path: "binary" for file in change.files if file.is_binary and not file.is_deleted}
    return change


def _worth_parsing(files: list[FileDiff]) -> list[FileDiff]:
    wanted = (file for file in files if file.lines and not file.is_new and not describe_file(file.path).is_copy)
    return [file for file in wanted if _is_text_by_name(file.path)][:_MAX_WHOLE_FILES]


def _old_texts(git: Git, commit: str, files: list[FileDiff]) -> dict[str, str]:
    paths = [file.old_path for file in files if file.old_path.isprintable()]
    request = b"".join(os.fsencode(f"{commit}:{path}\n") for path in paths)
    output, start, texts = git.attempt("cat-file", "--batch", stdin=request).stdout if paths else b"", 0, {}
    for path in paths:
        end = output.find(b"\n", start)
        match output[start:end].split() if end >= 0 else []:
            case [_, kind, size] if size.isdigit():
                start = end + int(size) + 2
                if kind == b"blob":
                    texts[path] = decode(output[end + 1 : start - 1])
            case _:
                start = max(start, end + 1)
    return texts


def _attach_versions(files: list[FileDiff], old_texts: dict[str, str]) -> None:
    budget = _MAX_PARSED_BYTES
    for file in files:
        before = "" if file.is_new else old_texts.get(file.old_path)
        if before is not None and 2 * len(before) <= budget and _is_text_by_name(file.path):
            after = file.apply_to(before)
            if after is not None and len(before) + len(after) <= budget:
                file.versions = before, after
                budget -= len(before) + len(after)
