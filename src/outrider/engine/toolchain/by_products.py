"""What tools leave in a work tree. It is no part of a patch, even where nothing tells git to ignore it."""

import re

__all__ = ["is_build_cache", "is_by_product"]

_NAMES = re.compile(r"__pycache__|node_modules|\.(?:git|venv|tox|\w+_cache|hypothesis|aider.*|ds_store)", re.I)
_BUILD_CACHES = re.compile(r"target|[._]?build|obj|\.gradle|\.?zig-cache|.+\.o")


def is_by_product(name: str) -> bool:
    """Say this of the name of a file or a folder."""
    return bool(_NAMES.fullmatch(name))


def is_build_cache(name: str) -> bool:
    """Return whether a compiler keeps a file or folder of this name up to date, to save itself work next time."""
    return bool(_BUILD_CACHES.fullmatch(name))
