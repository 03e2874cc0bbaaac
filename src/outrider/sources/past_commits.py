"""Reading the latest commits in the detail that a project's conventions show in."""

from outrider.engine.conventions import PastCommit
from outrider.sources.git import Git
from outrider.sources.history import read_log

__all__ = ["read_merged_changes", "read_past_commits"]


def read_past_commits(git: Git, commit: str, limit: int) -> tuple[PastCommit, ...]:
    """Return a commit and its latest ancestors, newest first and without merges."""
    commits = []
    for header, paths in read_log(git, commit, limit, "%an%n%s%n%b", "--no-merges"):
        author, subject, body = header.split("\n", 2)
        commits.append(PastCommit(author, subject, "signed-off-by:" in body.lower(), tuple(paths)))
    return tuple(commits)


def read_merged_changes(git: Git, commit: str, limit: int) -> tuple[PastCommit, ...]:
    """Return the latest commits of the branch itself. A merge stands for the pull request that it brought in."""
    changes = []
    for header, paths in read_log(git, commit, limit, "%an%n%s%n%b", "--first-parent", "--diff-merges=first-parent"):
        author, subject, body = header.split("\n", 2)
        if subject.startswith("Merge pull request") and body.strip():
            author = subject.rpartition(" from ")[2].partition("/")[0]
            subject = body.strip().partition("\n")[0]
        changes.append(PastCommit(author, subject, False, tuple(paths)))
    return tuple(changes)
