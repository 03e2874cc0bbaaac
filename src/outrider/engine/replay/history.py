"""Which past changes can become tasks."""

from collections.abc import Sequence
from typing import NamedTuple

from outrider.engine.paths import classify_path
from outrider.engine.replay.testfiles import is_runner, is_source, is_test, named_paths

__all__ = ["BlobRef", "PastCommit", "PathChange", "merged_branches", "screen"]

_MAX_BRANCH_COMMITS = 20


class PastCommit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    message: str


class BlobRef(NamedTuple):
    mode: str
    id: str


class PathChange(NamedTuple):
    path: str
    old: BlobRef | None
    new: BlobRef | None


def merged_branches(commits: Sequence[PastCommit]) -> dict[str, list[PastCommit]]:
    """For each merge of a short, straight branch, the commits that it brought in, oldest first.

    `commits` has children before parents. A commit belongs to the line of first parents that reaches it first.
    """
    by_id = {commit.id: commit for commit in commits}
    seen: set[str] = set()

    def claim(tip: str) -> list[PastCommit]:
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


def screen(commit: PastCommit, changes: Sequence[PathChange], command: str | None, max_files: int) -> str | None:
    """Why a change cannot be a task, as far as its paths tell."""
    sources = [change.path for change in changes if is_source(change.path)]
    if not commit.parents:
        return "has no parent: it is the first commit, or the edge of a shallow clone"
    if commit.message.startswith('Revert "'):
        return "reverts a commit that the snapshot does not show"
    # Tests can prove a change to any file, such as a template or a script without an extension.
    others = (path for path, _, _ in changes if classify_path(path).category == "other" and not is_test(path))
    if not sources and not (command and any(others)):
        return "changes no source file"
    if len(sources) > max_files:
        return f"changes {len(sources):,} source files, more than --max-files {max_files}"
    named = named_paths(command or "")
    may_hold_tests = (
        is_test(path) or is_runner(path, named) or path.endswith(".rs") for path, _, new in changes if new
    )
    return "changes no test" if command and not any(may_hold_tests) else None
