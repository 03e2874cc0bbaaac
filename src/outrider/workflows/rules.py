"""A repository's policy, goal spec and manifest. An agent asks often and they seldom change, so they are cached."""

from contextlib import suppress

from outrider.engine.config import FocusManifest, GoalSpec
from outrider.engine.policy.verdict import PolicyVerdict
from outrider.engine.records import Record
from outrider.errors import SourceError
from outrider.sources.trees import Tree
from outrider.store.cache import KeyedCache
from outrider.store.edition import edition
from outrider.workflows.settings import Loaded, load_goal_spec, load_manifest

__all__ = ["RepoRules", "read_rules", "recall_rules"]


class RepoRules(Record, frozen=True):
    policy: PolicyVerdict
    goal: Loaded[GoalSpec]
    manifest: Loaded[FocusManifest]


class _Reading(Record, frozen=True):
    """Rules, with all that was looked at to find them."""

    rules: RepoRules
    listings: dict[str, list[str]]
    texts: dict[str, str | None]

    def holds_for(self, tree: Tree) -> bool:
        try:
            listed = all(tree.entries(folder) == names for folder, names in self.listings.items())
            return listed and all(tree.read(path) == text for path, text in self.texts.items())
        except SourceError:
            return False


class _Watched:
    """A tree that notes its answers."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.listings: dict[str, list[str]] = {}
        self.texts: dict[str, str | None] = {}

    def entries(self, folder: str = "") -> list[str]:
        self.listings[folder] = self.tree.entries(folder)
        return self.listings[folder]

    def read(self, path: str) -> str | None:
        self.texts[path] = self.tree.read(path)
        return self.texts[path]


def read_rules(tree: Tree, owner_tree: Tree | None = None) -> RepoRules:
    from outrider.workflows.policy import read_policy

    return RepoRules(read_policy(tree, owner_tree), load_goal_spec(tree), load_manifest(tree))


def recall_rules(tree: Tree, key: str, *, can_change: bool = False) -> RepoRules:
    """As `read_rules`. `key` is a commit's id, or the path of a folder, whose every document is then compared anew."""
    cache, key = KeyedCache("rules", _Reading, capacity=200), f"{edition()} {key!a}"
    reading = cache.get(key)
    if reading is None or (can_change and not reading.holds_for(tree)):
        watched = _Watched(tree)
        reading = _Reading(read_rules(watched), watched.listings, watched.texts)
        if not reading.rules.policy.skipped:
            with suppress(UnicodeEncodeError, OverflowError):  # a name that is not UTF-8, or a number past 64 bits
                cache.put(key, reading)
    return reading.rules
