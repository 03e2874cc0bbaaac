"""A change as git has it: its diff, its commit messages, and both versions of its files."""

import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from outrider.engine.check.diff import Commit, FileDiff, Line, parse_diff, split_lines, with_line_feeds
from outrider.engine.check.series import squash
from outrider.engine.toolchain.roles import describe_file
from outrider.sources.bases import find_base, merge_base
from outrider.sources.commits import DIFF_OPTIONS, read_commits
from outrider.sources.files import MAX_TEXT_BYTES, decode
from outrider.sources.git import Git
from outrider.sources.git_objects import stream_blobs
from outrider.sources.trees import MAX_DOCUMENT_BYTES

__all__ = ["Change", "add_whole_files", "hook_index", "locate_diff", "read_branch", "read_diff"]

_MAX_PARSED_BYTES = 4 * 2**20
"""Files are read whole until their two versions add up to this. The rest are read from their hunks."""

_MAX_WHOLE_FILES = 200
_DATA_ENDINGS = (".json", ".toml", ".yaml", ".yml")
_MAX_HIDDEN_TEXT_FILES = 500
_BINARY_LEFT_OUT = "binary, and not searched for tokens, since only git diff --binary includes it"
_WIDE_MARK = "\ufffd\ufffd"  # the byte order mark of UTF-16, read as UTF-8


@dataclass
class Change:
    files: list[FileDiff]
    history: list[Commit] = field(default_factory=list)
    """Its commits, oldest first."""
    side: Literal["work tree", "index", "commit", "diff"] = "diff"
    """Where the changed files are."""
    text: str = ""
    """The diff as it was given, if it was given as one."""
    tip: str | None = None
    """The last of its commits, or the commit under its uncommitted work."""
    base: str | None = None
    """The commit that it starts from, if a repository is at hand."""
    skipped: dict[str, str] = field(default_factory=dict)
    """The reason for each file whose lines were not read."""

    @property
    def messages(self) -> list[str]:
        """Return the messages of its commits, oldest first and without merges."""
        return [commit.message for commit in self.history if not commit.is_merge]

    @property
    def commits(self) -> list[str]:
        return [commit.id for commit in self.history]


def read_branch(git: Git, base: str | None = None, *, head: str | None = None, staged: bool = False) -> Change:
    """Return what has changed since the merge base: in the work tree with its new files, in `head` or in the index.

    Raises `InputError` if there is no telling what the base is.
    """
    tip = git.commit(head) if head else git.find_commit("HEAD")
    start = _find_start(git, base, tip, is_committed=bool(head), staged=staged) if tip else None
    change = _read_side(git, start, tip, is_committed=bool(head), staged=staged)
    change.base, change.tip = start, tip
    if tip and start != tip:
        change.history = read_commits(git, start, tip)
    old_texts = _old_texts(git, start, _worth_parsing(change.files)) if start else {}
    _attach_versions(change.files, old_texts)
    return _note_binaries(change)


def _read_side(git: Git, start: str | None, tip: str | None, *, is_committed: bool, staged: bool) -> Change:
    old = start or git.text("hash-object", "-t", "tree", "--stdin")
    if staged:
        return Change(_diff(git, ("--cached", old)), side="index")
    if is_committed or git.bare:
        return Change(_diff(git, (old, tip or old)), side="commit")
    change = Change(_diff(git, (old,)), side="work tree")
    _add_untracked(git, change)
    return change


def read_diff(text: str, name: str) -> Change:
    """Return the net change of a diff or a series of patches. Raises `InputError` if it is malformed."""
    text = with_line_feeds(text)
    diff = parse_diff(text, name)
    return _note_binaries(Change(squash(diff.files), diff.commits, text=text, skipped=diff.omitted))


def locate_diff(git: Git, change: Change, *, is_trusted: bool) -> bool:
    """Find the commit that a diff was made from, and read its files from there. False if there is none.

    A diff that only adds files fits any repository, so it counts only if the repository `is_trusted` to be its own.
    A trusted repository supplies the base even for a diff that does not fit it.
    """
    commits = _likely_bases(git)
    if not commits:
        return False
    edited = [file for file in change.files if not file.is_new and file.lines][:_MAX_WHOLE_FILES]
    if not edited and not is_trusted:
        return False
    for commit in commits:
        texts = _old_texts(git, commit, edited)
        if _all_apply(edited, texts):
            change.base = commit
            _restore_deleted_lines(git, commit, change)
            _attach_versions(change.files, texts)
            return True
    change.base = commits[0] if is_trusted else None
    return False


def _likely_bases(git: Git) -> list[str]:
    head = git.find_commit("HEAD")
    if head is None:
        return []
    trunk = find_base(git)
    fork = git.attempt("merge-base", trunk, head).stdout.decode().strip() if trunk else ""
    return list(dict.fromkeys(filter(None, (fork, head))))


def _all_apply(files: list[FileDiff], texts: dict[str, str]) -> bool:
    return all(file.old_path in texts and file.apply_to(texts[file.old_path]) is not None for file in files)


def hook_index() -> dict[str, str]:
    """Return the variable that names the index of its own which `git commit --all` hands to its hooks."""
    index = os.environ.get("GIT_INDEX_FILE")
    return {"GIT_INDEX_FILE": os.path.abspath(index)} if index else {}


def _find_start(git: Git, base: str | None, tip: str, *, is_committed: bool, staged: bool) -> str:
    # In an unfinished merge the files hold the other side's work too, and what the base has of that is no change.
    merging = None if is_committed else git.find_commit("MERGE_HEAD")
    if merging:
        return merge_base(git, base, tip, merging)
    return merge_base(git, base or ("HEAD" if staged else None), tip)


def _restore_deleted_lines(git: Git, commit: str, change: Change) -> None:
    """`git diff -D` leaves out the lines of deleted files, and the repository still has them."""
    bare = [file for file in change.files if file.is_deleted and not file.lines and file.path in change.skipped]
    texts = _old_texts(git, commit, bare)
    for file in bare:
        if file.old_path in texts:
            lines = split_lines(texts[file.old_path])
            file.lines = [Line("-", number, 1, line) for number, line in enumerate(lines, 1)]
            del change.skipped[file.path]


def _diff(git: Git, sides: Sequence[str]) -> list[FileDiff]:
    files = _run_diff(git, sides)
    # git calls UTF-16 binary, and a patch could hide its own lines behind one NUL or a rule in `.gitattributes`.
    hidden = [file for file in files if file.is_binary and _is_text_by_name(file.path)][:_MAX_HIDDEN_TEXT_FILES]
    if not hidden:
        return files
    paths = [path for file in hidden for path in (file.old_path, file.path)]
    texts = {file.path: _drop_nuls(file) for file in _run_diff(git, ("--text", *sides), paths)}
    return [texts.get(file.path, file) if file.is_binary else file for file in files]


def _run_diff(git: Git, arguments: Sequence[str], paths: Sequence[str] = ()) -> list[FileDiff]:
    env = {"GIT_LITERAL_PATHSPECS": "1"}
    if "--cached" in arguments:
        env |= hook_index()
    output = git.run("diff", *DIFF_OPTIONS, *arguments, "--", *paths, env=env)
    return squash(parse_diff(decode(output), "git's diff").files) if output else []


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
    return kind.language is not None or kind.role in ("manifest", "settings") or path.endswith(_DATA_ENDINGS)


def _add_untracked(git: Git, change: Change) -> None:
    add_whole_files(git, change, git.untracked_files())


def add_whole_files(git: Git, change: Change, paths: Sequence[str]) -> None:
    """Add files of the work tree to a change, as new ones."""
    for path in paths:
        file = FileDiff(path, path, is_new=True)
        change.files.append(file)
        try:
            facts = os.lstat(git.root / path)
            if not stat.S_ISREG(facts.st_mode):
                change.skipped[path] = "not a regular file"
            elif facts.st_size > MAX_DOCUMENT_BYTES:
                change.skipped[path] = f"larger than {MAX_DOCUMENT_BYTES:,} bytes, so only searched for tokens"
            else:
                _read_new_file(file, (git.root / path).read_bytes())
        except OSError as error:
            change.skipped[path] = f"unreadable: {error.strerror}"
    change.files = squash(change.files)  # a file that left the index and stayed on disk


def _read_new_file(file: FileDiff, data: bytes) -> None:
    # As for a tracked file, a NUL makes it binary unless its name says that it is text.
    file.is_binary = b"\0" in data and not _is_text_by_name(file.path)
    if not file.is_binary:
        file.lines = [Line("+", 1, number, line) for number, line in enumerate(split_lines(decode(data)), 1)]
        _drop_nuls(file)


def _note_binaries(change: Change) -> Change:
    for file in change.files:
        if file.is_binary and not file.is_deleted:
            is_left_out = change.side == "diff" and not file.binary_hunks
            change.skipped[file.path] = _BINARY_LEFT_OUT if is_left_out else "binary"
    return change


def _worth_parsing(files: list[FileDiff]) -> list[FileDiff]:
    wanted = (file for file in files if file.lines and not file.is_new and not _is_written_by_a_tool(file.path))
    return [file for file in wanted if _is_text_by_name(file.path)][:_MAX_WHOLE_FILES]


def _is_written_by_a_tool(path: str) -> bool:
    kind = describe_file(path)
    return kind.is_copy or kind.role == "lockfile"


def _old_texts(git: Git, commit: str, files: list[FileDiff]) -> dict[str, str]:
    paths = [file.old_path for file in files if file.old_path.isprintable()]
    contents = stream_blobs(git, [f"{commit}:{path}" for path in paths], MAX_TEXT_BYTES)
    texts = {}
    for path, content in zip(paths, contents, strict=True):
        if isinstance(content, bytes):
            texts[path] = decode(content)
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
