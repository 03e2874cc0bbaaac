"""Reading the rules in one tree. An agent asks often and the rules seldom change, so local readings are cached."""

from contextlib import suppress

from msgspec import structs

from outrider import __version__
from outrider.engine.governor.standing import Rules
from outrider.engine.names import RepoName
from outrider.engine.records import Record
from outrider.errors import SourceError
from outrider.sources.trees import Tree
from outrider.store.cache import KeyedCache
from outrider.workflows.settings import load_goal_spec, load_manifest

__all__ = ["read_rules", "recall_rules"]


class _Reading(Record, frozen=True):
    """Rules, with all that was looked at to find them."""

    rules: Rules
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


def read_rules(name: RepoName, tree: Tree, owner_tree: Tree | None = None) -> Rules:
    from outrider.workflows.policy import read_policy

    goal = load_goal_spec(tree)
    return Rules(name, goal.spec, goal.path, read_policy(tree, owner_tree), goal.faults, load_manifest(tree).faults)


def recall_rules(name: RepoName, tree: Tree, key: str, *, can_change: bool) -> Rules:
    """As `read_rules`. `key` is a commit's id, or the path of a folder, whose every document is then compared anew."""
    cache, key = KeyedCache("rules", _Reading, capacity=200), f"{__version__} {key!a}"
    reading = cache.get(key)
    if reading is None or (can_change and not reading.holds_for(tree)):
        watched = _Watched(tree)
        reading = _Reading(read_rules(name, watched), watched.listings, watched.texts)
        if not reading.rules.policy.skipped:
            with suppress(UnicodeEncodeError):  # a file name that is not UTF-8
                cache.put(key, reading)
    return structs.replace(reading.rules, repo=name)
