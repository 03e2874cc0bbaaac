"""Which past changes can become tasks."""

from collections.abc import Sequence
from typing import NamedTuple

from outrider.engine.edits import BlobRef
from outrider.engine.replay.testfiles import is_runner, named_paths
from outrider.engine.toolchain.file_names import DOCUMENT_FOLDERS
from outrider.engine.toolchain.roles import describe_file, is_test

__all__ = ["HistoryCommit", "PathChange", "merged_branches", "reason_to_skip"]

_MAX_BRANCH_COMMITS = 20


class HistoryCommit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    message: str


class PathChange(NamedTuple):
    path: str
    old: BlobRef | None
    new: BlobRef | None


def merged_branches(commits: Sequence[HistoryCommit]) -> dict[str, list[HistoryCommit]]:
    """For each merge of a short, straight branch, the commits that it brought in, oldest first.

    `commits` has children before parents. A commit belongs to the line of first parents that reaches it first.
    """
    by_id = {commit.id: commit for commit in commits}
    seen: set[str] = set()

    def claim(tip: str) -> list[HistoryCommit]:
        line = []
        while tip in by_id and tip not in seen:
            seen.add(tip)
            line.append(by_id[tip])
            tip = next(iter(by_id[tip].parents), "")
        return line

    branches = {}
    pending = claim(commits[0].id) if commits else []
    while pending:
        merge = pending.pop()  # the oldest, so that a branch that is merged twice is split between its merges
        for tip in merge.parents[1:]:
            line = claim(tip)
            pending += line
            own = [commit for commit in reversed(line) if len(commit.parents) == 1]
            # One that has merged other branches, as a release line has, is many changes and not one.
            is_straight = all(other in seen or other not in by_id for commit in line for other in commit.parents[1:])
            if 0 < len(own) <= _MAX_BRANCH_COMMITS and len(merge.parents) == 2 and is_straight:
                branches[merge.id] = own
    return branches


def reason_to_skip(
    commit: HistoryCommit, changes: Sequence[PathChange], command: str | None, max_files: int
) -> str | None:
    """Return why a change cannot be a task, as far as its paths tell.

    `command` is None if no tests are wanted, and empty if it is still to be found.
    """
    is_tested = command is not None
    if not commit.parents:
        return "has no parent: it is the first commit, or the edge of a shallow clone"
    if commit.message.startswith('Revert "'):
        return "reverts a commit that the snapshot does not show"
    roles = [describe_file(change.path).role for change in changes]
    sources = sum(_is_product_or_example(change.path) for change in changes)
    # Tests can prove a change to any file, such as a template or a script without an extension.
    if not sources and not (is_tested and "other" in roles):
        return "changes no source file"
    if sources > max_files:
        return f"changes {sources:,} source files, more than --max-files {max_files}"
    if command is not None and not _may_change_tests(changes, command):
        return "changes no test"
    return None


def _is_product_or_example(path: str) -> bool:
    """Return whether a file is source, counting examples and benchmarks but not code among the documents."""
    role = describe_file(path).role
    return role == "source" or (role == "example" and DOCUMENT_FOLDERS.isdisjoint(path.lower().split("/")))


def _may_change_tests(changes: Sequence[PathChange], command: str) -> bool:
    named = named_paths(command)
    paths = [change.path for change in changes if change.new]
    return any(is_test(path) or is_runner(path, named) or path.endswith(".rs") for path in paths)
