"""The commits of a branch one by one. A push sends all of them, whatever the net change is."""

from outrider.engine.check.diff import Commit, FileDiff, parse_diff
from outrider.sources.files import decode
from outrider.sources.git import Git, split_fields

__all__ = ["DIFF_OPTIONS", "read_commits", "read_staged"]

DIFF_OPTIONS = ("--src-prefix=a/", "--dst-prefix=b/")
"""Newer versions of git have settings for these prefixes."""

_LOG = ("log", "--reverse", "--topo-order", "--no-notes", "--encoding=UTF-8")
# Every line of a diff starts with a sign or a word, so no file's content can pass for this mark.
_COMMIT_MARK = "\n\0"


def read_commits(git: Git, start: str | None, tip: str) -> list[Commit]:
    """Return the commits after `start` up to `tip`, oldest first, each with its own changes."""
    span = f"{start}..{tip}" if start else tip
    log = git.run(*_LOG, "--patch", "--unified=0", *DIFF_OPTIONS, "--format=%x00%H %P%x00%B%x01%x00", span, "--")
    commits = []
    for entry in ("\n" + log.decode(errors="replace")).split(_COMMIT_MARK)[1:]:
        ids, _, rest = entry.partition("\0")
        message, _, diff = rest.partition("\1\0")
        commit, *parents = ids.split()
        is_merge = len(parents) > 1
        if is_merge:
            diff = _own_changes_of_merge(git, commit)
        commits.append(Commit(commit, message.strip(), _files_of(diff), is_merge))
    return commits


def read_staged(git: Git) -> list[FileDiff]:
    """Return what the next commit would add, whatever has become of those files in the work tree since."""
    without_conflicts = "--diff-filter=u"
    return _files_of(decode(git.run("diff", "--cached", "--unified=0", without_conflicts, *DIFF_OPTIONS, "--")))


def _own_changes_of_merge(git: Git, commit: str) -> str:
    """Return the diff of the files in which a merge differs from all of its parents, as a resolved conflict does."""
    listing = git.run("diff-tree", "-r", "-c", "-z", "--name-only", "--no-commit-id", commit)
    paths = split_fields(listing)
    if not paths:
        return ""
    literal = {"GIT_LITERAL_PATHSPECS": "1"}
    return decode(git.run("diff", "--unified=0", *DIFF_OPTIONS, f"{commit}^", commit, "--", *paths, env=literal))


def _files_of(diff: str) -> list[FileDiff]:
    return parse_diff(diff, "git's diff").files if diff.strip() else []
