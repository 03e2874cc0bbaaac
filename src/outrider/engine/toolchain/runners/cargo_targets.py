"""Which of Cargo's workspaces, packages and targets a Rust file belongs to."""

import posixpath
from fnmatch import fnmatchcase
from typing import NamedTuple

from outrider.engine.toolchain.tree import FileTree, folders_above, is_inside, join, table_at

__all__ = ["CargoTarget", "target_of", "workspace_manifest"]


class CargoTarget(NamedTuple):
    manifest: str
    package: str
    selector: tuple[str, ...]
    """The options that choose it, such as `--lib` or `--test api`."""
    root: str
    """The file from which it is compiled."""
    features: tuple[str, ...] = ()
    """Those that it cannot be built without."""


def workspace_manifest(tree: FileTree, manifest: str) -> str:
    """Return the manifest of the workspace that a package is a member of, or else the package's own."""
    own_folder = posixpath.dirname(manifest)
    for folder in folders_above(own_folder):
        candidate = join(folder, "Cargo.toml")
        if "workspace" not in tree.document(candidate):
            continue
        excluded = table_at(tree.document(candidate), "workspace").get("exclude")
        patterns = [join(folder, str(entry)) for entry in excluded] if isinstance(excluded, list) else []
        is_excluded = any(is_inside(own_folder, pattern) or fnmatchcase(own_folder, pattern) for pattern in patterns)
        return manifest if is_excluded else candidate
    return manifest


def target_of(tree: FileTree, path: str) -> CargoTarget | None:
    """Return the target whose tests include those of a file."""
    manifest_path = tree.nearest(posixpath.dirname(path), "Cargo.toml")
    if manifest_path is None:
        return None
    targets = _targets(tree, manifest_path)
    for target in targets:
        if target.root == path:
            return target
    # A module belongs to the target whose root is closest above it. The library comes before a program beside it.
    for folder in folders_above(posixpath.dirname(path)):
        module = posixpath.relpath(path, folder or ".").partition("/")[0].removesuffix(".rs")
        beside = [target for target in targets if posixpath.dirname(target.root) == folder]
        declaring = [target for target in beside if f"mod {module};" in tree.text(target.root)]
        if declaring or (beside and beside[0].selector[0] != "--test"):
            return (declaring or beside)[0]
    return None


def _targets(tree: FileTree, manifest_path: str) -> list[CargoTarget]:
    folder = posixpath.dirname(manifest_path)
    manifest = tree.document(manifest_path)
    package = str(table_at(manifest, "package").get("name", ""))
    library = join(folder, str(table_at(manifest, "lib").get("path", "src/lib.rs")))
    targets = [CargoTarget(manifest_path, package, ("--lib",), library)]
    for kind, place in (("bin", "src/bin"), ("test", "tests")):
        roots = _found_roots(tree, join(folder, place))
        if kind == "bin":
            roots[package] = join(folder, "src/main.rs")
        declared = manifest.get(kind)
        for entry in map(table_at, declared if isinstance(declared, list) else []):
            name = str(entry.get("name", ""))
            root = join(folder, str(entry["path"])) if "path" in entry else roots.get(name, "")
            features = entry.get("required-features")
            required = tuple(map(str, features)) if isinstance(features, list) else ()
            targets.append(CargoTarget(manifest_path, package, (f"--{kind}", name), root, required))
        if table_at(manifest, "package").get(f"auto{kind}s") is not False:
            targets += [CargoTarget(manifest_path, package, (f"--{kind}", name), root) for name, root in roots.items()]
    return [target for target in targets if package and tree.is_file(target.root)]


def _found_roots(tree: FileTree, folder: str) -> dict[str, str]:
    """Return the targets that Cargo finds by itself in a folder: `name.rs` and `name/main.rs`."""
    roots = {}
    for name in sorted(tree.names_in(folder)):
        if name.endswith(".rs"):
            roots[name.removesuffix(".rs")] = join(folder, name)
        elif name.endswith("/"):
            roots[name.removesuffix("/")] = join(folder, f"{name}main.rs")
    return roots
