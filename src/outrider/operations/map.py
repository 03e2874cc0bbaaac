"""Outlines of files that the caller supplies."""

from outrider.engine.map.outline import build_repo_map, render_repo_map
from outrider.operations import Table

OPERATIONS: Table = {"build_repo_map": build_repo_map, "render_repo_map": render_repo_map}
