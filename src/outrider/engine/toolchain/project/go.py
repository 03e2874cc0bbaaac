"""The commands of a Go module."""

import posixpath

from outrider.engine.toolchain.project.model import Project, ProjectQuery, in_folder
from outrider.engine.toolchain.tree import join

MANIFESTS = ("go.mod",)

_LINTER_SETTINGS = (".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json")


def find(query: ProjectQuery) -> Project:
    tree = query.tree
    manifest = tree.nearest(query.folder, *MANIFESTS)
    if manifest is None:
        return Project(language="go")
    folder = posixpath.dirname(manifest)
    setup = []
    if "require" in tree.text(manifest) and not tree.is_folder(join(folder, "vendor")):
        setup.append(query.cite("setup", in_folder(folder, "go mod download"), manifest, "require"))
    lint = query.cite("lint", in_folder(folder, "go vet ./..."), manifest, "module ")
    settings = tree.nearest(folder, *_LINTER_SETTINGS)
    if settings and query.has("golangci-lint"):
        lint = query.cite("lint", in_folder(folder, "golangci-lint run"), settings)
    return Project(
        folder=folder,
        language="go",
        setup=tuple(setup),
        test=query.cite("test", in_folder(folder, "go test ./..."), manifest, "module "),
        lint=lint,
        manifests=tuple(filter(tree.is_file, (manifest, join(folder, "go.sum"), "go.work"))),
    )
