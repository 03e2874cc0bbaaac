"""Is AI work welcome here?"""

from outrider.engine.policy import PolicyVerdict, classify_texts
from outrider.sources.trees import Tree

__all__ = ["read_policy"]


def read_policy(tree: Tree, owner_tree: Tree | None = None) -> PolicyVerdict:
    """The policy of a repository. `owner_tree` is its owner's `.github` repository."""
    paths = [
        folder + name
        for folder in ("", ".github/", "docs/")
        for name in tree.entries(folder)
        if name.lower().startswith(("contributing", "ai_", "ai-", "agents", "readme")) and not name.endswith("/")
    ]
    return classify_texts({path: tree.read(path) for path in paths})
