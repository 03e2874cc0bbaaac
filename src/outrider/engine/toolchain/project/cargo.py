"""The commands of a Rust crate. Those of a workspace's member cover the whole workspace, which may depend on it."""

import posixpath

from outrider.engine.toolchain.project.model import Project, ProjectQuery, in_folder
from outrider.engine.toolchain.runners.cargo_targets import workspace_manifest
from outrider.engine.toolchain.tree import join

MANIFESTS = ("Cargo.toml",)


def find(query: ProjectQuery) -> Project:
    tree = query.tree
    own_manifest = tree.nearest(query.folder, *MANIFESTS)
    if own_manifest is None:
        return Project(language="rust")
    manifest = workspace_manifest(tree, own_manifest)
    folder = posixpath.dirname(manifest)
    scope = " --workspace" if "workspace" in tree.document(manifest) else ""
    clue = "[workspace" if scope else "[package]"
    setup = []
    if scope or "dependencies" in tree.text(manifest):
        setup.append(query.cite("setup", in_folder(folder, "cargo fetch"), manifest, "dependencies"))
    manifests = {own_manifest, manifest, join(folder, "Cargo.lock"), join(folder, "rust-toolchain.toml")}
    return Project(
        folder=folder,
        language="rust",
        setup=tuple(setup),
        test=query.cite("test", in_folder(folder, f"cargo test{scope}"), manifest, clue),
        lint=query.cite("lint", in_folder(folder, f"cargo clippy{scope}"), manifest, clue),
        manifests=tuple(sorted(filter(tree.is_file, manifests))),
    )
