"""What tools leave in a work tree. It is no part of a patch, even where nothing tells git to ignore it."""

import re

__all__ = ["is_by_product"]

_NAMES = re.compile(r"__pycache__|node_modules|\.(?:git|venv|tox|\w+_cache|hypothesis|aider.*|ds_store)", re.I)


def is_by_product(name: str) -> bool:
    """Say this of the name of a file or a folder."""
    return bool(_NAMES.fullmatch(name))
