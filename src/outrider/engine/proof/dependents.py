"""The packages of a JavaScript monorepo that use a changed one. Their tests can break as well as its own."""

import posixpath
from collections.abc import Iterable

from outrider.engine.toolchain.roles import describe_file
from outrider.engine.toolchain.tree import FileTree, join, table_at

__all__ = ["dependent_manifests"]

_MANIFEST = "package.json"
_DEPENDENCY_TABLES = ("dependencies", "devDependencies", "peerDependencies")


def dependent_manifests(tree: FileTree, folders: Iterable[str]) -> list[str]:
    """Return the manifests of the packages that depend, directly or not, on those in some folders."""
    pending = [join(folder, _MANIFEST) for folder in folders if folder]
    if not pending:
        return []
    others = [path for path in tree.walk("") if _is_package_manifest(path) and path not in pending]
    found = []
    while pending:
        name = str(tree.document(pending.pop()).get("name"))
        users = [path for path in others if _depends_on(tree, path, name)]
        others = [path for path in others if path not in users]
        found += users
        pending += users
    return found


def _is_package_manifest(path: str) -> bool:
    folder, name = posixpath.split(path)
    if name != _MANIFEST or not folder:
        return False
    kind = describe_file(path)
    return kind.role == "manifest" and not kind.is_test and not kind.in_examples


def _depends_on(tree: FileTree, manifest: str, name: str) -> bool:
    document = tree.document(manifest)
    return any(name in table_at(document, table) for table in _DEPENDENCY_TABLES)
