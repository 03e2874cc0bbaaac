"""Which of Cargo's workspaces, packages and targets a Rust file belongs to."""

import posixpath
from fnmatch import fnmatchcase
from typing import NamedTuple

from outrider.engine.toolchain.tree import FileTree, folders_above, is_inside, join, list_at, table_at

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
        patterns = [join(folder, str(entry)) for entry in list_at(tree.document(candidate), "workspace", "exclude")]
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
    for folder in folders_above(posixpath.dirname(path)):
        module = posixpath.relpath(f"/{path}", f"/{folder}").partition("/")[0].removesuffix(".rs")
        beside = [target for target in targets if posixpath.dirname(target.root) == folder]
        if owner := _owner_of(module, beside, tree):
            return owner
    return None


def _owner_of(module: str, targets: list[CargoTarget], tree: FileTree) -> CargoTarget | None:
    """Return the target that declares a module, or else the library or program, which may do so in a macro."""
    for target in targets:
        if f"mod {module};" in tree.text(target.root):
            return target
    return next((target for target in targets if target.selector[0] != "--test"), None)


def _targets(tree: FileTree, manifest_path: str) -> list[CargoTarget]:
    folder = posixpath.dirname(manifest_path)
    manifest = tree.document(manifest_path)
    package = str(table_at(manifest, "package").get("name", ""))
    if not package:
        return []
    library = join(folder, str(table_at(manifest, "lib").get("path", "src/lib.rs")))
    targets = [CargoTarget(manifest_path, package, ("--lib",), library)]
    programs = {package: join(folder, "src/main.rs"), **_found_roots(tree, join(folder, "src/bin"))}
    for kind, roots in (("bin", programs), ("test", _found_roots(tree, join(folder, "tests")))):
        entries = [table_at(entry) for entry in list_at(manifest, kind)]
        if table_at(manifest, "package").get(f"auto{kind}s") is not False:
            entries += [{"name": name} for name in roots]
        for entry in entries:
            name = str(entry.get("name", ""))
            root = join(folder, str(entry["path"])) if "path" in entry else roots.get(name, "")
            features = tuple(map(str, list_at(entry, "required-features")))
            targets.append(CargoTarget(manifest_path, package, (f"--{kind}", name), root, features))
    return [target for target in targets if tree.is_file(target.root)]


def _found_roots(tree: FileTree, folder: str) -> dict[str, str]:
    """Return the targets that Cargo finds by itself in a folder: `name.rs` and `name/main.rs`."""
    roots = {}
    for name in sorted(tree.names_in(folder)):
        if name.endswith(".rs"):
            roots[name.removesuffix(".rs")] = join(folder, name)
        elif name.endswith("/"):
            roots[name.removesuffix("/")] = join(folder, f"{name}main.rs")
    return roots
