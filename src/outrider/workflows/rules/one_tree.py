"""The rules as one commit or one folder has them. An agent asks often and they seldom change, so they are cached."""

from contextlib import suppress

from msgspec.structs import replace

from outrider.engine.config import FocusManifest, GoalSpec
from outrider.engine.policy.places import Kind
from outrider.engine.policy.verdict import PolicyVerdict
from outrider.engine.records import Record, Unread
from outrider.errors import SourceError
from outrider.sources.trees import Tree
from outrider.store.cache import KeyedCache
from outrider.store.cache_version import cache_version
from outrider.workflows.settings import Loaded, load_goal_spec, load_manifest

__all__ = ["RepoRules", "read_rules", "recall_rules"]


class RepoRules(Record, frozen=True):
    """A repository's AI policy, goal spec and manifest. The defaults are those of a repository that has none."""

    policy: PolicyVerdict = PolicyVerdict()
    goal: Loaded[GoalSpec] = Loaded(GoalSpec(), None, (), ())
    manifest: Loaded[FocusManifest] = Loaded(FocusManifest(), None, (), ())
    default_branch: str | None = None
    """The branch whose consent counts, such as `origin/main`. None if it is unknown, and there is then no consent."""
    commit: str | None = None
    """The tip of that branch, if it was read from a clone."""
    inherits: tuple[Kind, ...] = ()
    """The kinds of document that the repository lacks, and takes from its owner's `.github` repository."""


class _CacheEntry(Record, frozen=True):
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


class _RecordingTree:
    """A tree that keeps its answers."""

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


def read_rules(tree: Tree) -> RepoRules:
    """Raises `SourceError` if the goal spec or the manifest cannot be read, unless a ban makes them moot."""
    from outrider.sources.policy_documents import PolicySearch  # It loads the classifier, which a cached answer skips.

    search = PolicySearch(tree)
    documents = search.usual_documents()
    policy = search.read(documents)
    rules = RepoRules(policy, inherits=_inherited_kinds(documents, policy))
    try:
        return replace(rules, goal=load_goal_spec(tree), manifest=load_manifest(tree))
    except SourceError as error:
        if policy.allowed:
            raise
        return replace(rules, policy=replace(policy, skipped=(*policy.skipped, Unread(".", str(error)))))


def recall_rules(tree: Tree, key: str, *, can_change: bool = False) -> RepoRules:
    """As `read_rules`. `key` is a commit's id, or the path of a folder, whose every document is then compared anew."""
    cache = KeyedCache("rules", _CacheEntry, capacity=200)
    key = f"{cache_version()} {key!a}"
    entry = cache.get(key)
    if entry and (not can_change or entry.holds_for(tree)):
        return entry.rules
    recording = _RecordingTree(tree)
    rules = read_rules(recording)
    if not rules.policy.skipped:
        with suppress(UnicodeEncodeError, OverflowError):  # A name is not UTF-8, or a number is past 64 bits.
            cache.put(key, _CacheEntry(rules, recording.listings, recording.texts))
    return rules


def _inherited_kinds(documents: dict[str, Kind], policy: PolicyVerdict) -> tuple[Kind, ...]:
    if any(documents.get(quote.path) is Kind.POLICY for quote in policy.evidence):
        return ()
    own = set(documents.values()) - {Kind.POLICY}
    if any("/.github/blob/" in address for address in policy.elsewhere):
        own.discard(Kind.GUIDE)  # Its guide only points to the owner's.
    return tuple(kind for kind in (Kind.POLICY, Kind.GUIDE, Kind.TEMPLATE) if kind not in own)
