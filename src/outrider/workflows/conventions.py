"""What does this project expect of a pull request?"""

from typing import NamedTuple

from outrider.engine.conventions import Conventions, RecentHistory, find_conventions
from outrider.engine.records import Unread
from outrider.errors import SourceError
from outrider.sources.git import Git
from outrider.sources.history import identify_history
from outrider.sources.past_commits import read_merged_changes, read_past_commits
from outrider.sources.trees import CommitTree, Tree
from outrider.store import code_index

__all__ = ["ForgivingTree", "FoundConventions", "commit_conventions", "read_conventions"]

_COMMITS_READ = 300


class FoundConventions(NamedTuple):
    conventions: Conventions
    skipped: tuple[Unread, ...]
    """The files that could not be read, and may say more."""


def commit_conventions(git: Git, commit: str) -> FoundConventions:
    """Return the conventions as of a commit, such as the base of a patch, which the patch cannot change."""
    key = f"conventions {identify_history(git, commit)}"
    if known := code_index.get(key, FoundConventions):
        return known
    found = read_conventions(CommitTree(git, commit), git, commit)
    if not found.skipped:
        code_index.put(key, found)
    return found


def read_conventions(tree: Tree, git: Git | None = None, commit: str | None = None) -> FoundConventions:
    """Return the conventions that the files of a tree and the history of a commit show."""
    files = ForgivingTree(tree)
    history = _recent_history(git, commit) if git and commit else RecentHistory()
    conventions = find_conventions(files, history)
    return FoundConventions(conventions, tuple(Unread(path, reason) for path, reason in files.skipped.items()))


def _recent_history(git: Git, commit: str) -> RecentHistory:
    key = f"recent {identify_history(git, commit)}"
    history = code_index.get(key, RecentHistory)
    if history is None:
        history = RecentHistory(
            read_past_commits(git, commit, _COMMITS_READ), read_merged_changes(git, commit, _COMMITS_READ)
        )
        code_index.put(key, history)
    return history


class ForgivingTree:
    """A tree that notes what it cannot read, and goes on."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.skipped: dict[str, str] = {}

    def entries(self, folder: str = "") -> list[str]:
        try:
            return self._tree.entries(folder)
        except SourceError as error:
            self.skipped[folder] = str(error)
            return []

    def read(self, path: str) -> str | None:
        try:
            return self._tree.read(path)
        except SourceError as error:
            self.skipped[path] = str(error)
            return None
