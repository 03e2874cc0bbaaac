"""Telling an agent's changes to a work tree from those of the user, and from what a pull or a checkout brings."""

from outrider.sources.git import Git
from outrider.sources.reflog import head_history, latest_entry
from outrider.sources.scratch_index import IndexEntry, overlay
from outrider.sources.work_trees import differences, read_status, record_work_tree, scratch_commit
from outrider.store.conversations import WatchedTree

__all__ = ["commits_to_compare", "take_agents_changes", "take_users_changes", "watch_from_now", "watch_from_time"]


def watch_from_now(git: Git) -> WatchedTree:
    status = read_status(git)
    tree = record_work_tree(git, status.head, status.changed_at)
    return WatchedTree(tree, tree, status.head, status.stamp, reflog_entry=latest_entry(git))


def watch_from_time(git: Git, time: float) -> WatchedTree:
    """Work out how a work tree was at an earlier time. That is for one that the agent entered during its turn."""
    status = read_status(git)
    head = git.find_commit(f"HEAD@{{{int(time) - 1}}}") or status.head
    older_changes = [path for path, changed_at in status.changed_at.items() if changed_at < time]
    tree = record_work_tree(git, head, older_changes)
    return WatchedTree(tree, tree, head, stamp=-1)


def take_users_changes(git: Git, watched: WatchedTree) -> None:
    """Add to the base whatever changed since the last look."""
    earlier = watched.latest
    watched.reflog_entry = latest_entry(git)
    if _look_again(git, watched):
        watched.base = overlay(git, watched.base, differences(git, earlier, watched.latest))


def take_agents_changes(git: Git, watched: WatchedTree) -> bool:
    """Look at the work tree after the agent's turn. Return whether the agent's patch is another than before."""
    earlier_base, earlier = watched.base, watched.latest
    moves = _read_moves(git, watched)
    if not _look_again(git, watched):
        return False
    own_files = _own_files(git, watched) if moves else set()
    for start, end in moves:
        _follow_checkout(git, watched, start, end, own_files)
    return differences(git, earlier_base, earlier) != differences(git, watched.base, watched.latest)


def commits_to_compare(git: Git, watched: WatchedTree) -> tuple[str, str]:
    """Return the base and the present files as two commits, the second upon the first."""
    head = watched.head
    # A real commit is better, since the governor then finds the tests' result under the same base.
    recent = git.text("log", "--first-parent", "--max-count=100", "--format=%T %H", head, "--") if head else ""
    commit_of_tree = dict(line.split() for line in reversed(recent.splitlines()))
    base = commit_of_tree.get(watched.base)
    base = base or scratch_commit(git, watched.base, [head] if head else [], "Record the files before the conversation")
    return base, scratch_commit(git, watched.latest, [base], "Record the changes of the conversation")


def _look_again(git: Git, watched: WatchedTree) -> bool:
    status = read_status(git)
    if status.stamp == watched.stamp:
        return False
    watched.latest = record_work_tree(git, status.head, status.changed_at)
    watched.head, watched.stamp = status.head, status.stamp
    return True


def _read_moves(git: Git, watched: WatchedTree) -> list[tuple[str, str]]:
    """Note the commits that the agent has made since the last look, and return the other moves of HEAD."""
    if watched.head is None:
        return []
    history = head_history(git, watched.head, watched.reflog_entry)
    watched.reflog_entry = history.latest_entry
    watched.own_commits += tuple(history.commits)
    return history.moves


def _own_files(git: Git, watched: WatchedTree) -> set[tuple[str, IndexEntry]]:
    """Return each version of a file that one of the agent's commits wrote."""
    files: set[tuple[str, IndexEntry]] = set()
    for commit in watched.own_commits:
        if parent := git.find_commit(f"{commit}^"):
            files.update(differences(git, parent, commit).items())
    return files


def _follow_checkout(
    git: Git, watched: WatchedTree, start: str, end: str, own_files: set[tuple[str, IndexEntry]]
) -> None:
    """Add to the base what a move of HEAD brought, in the files that nobody had edited before it."""
    edited_before = differences(git, start, watched.base)
    in_patch = differences(git, watched.base, watched.latest)
    brought = {}
    for path, entry in differences(git, start, end).items():
        if path in in_patch and path not in edited_before and (path, entry) not in own_files:
            brought[path] = entry
    if brought:
        watched.base = overlay(git, watched.base, brought)
