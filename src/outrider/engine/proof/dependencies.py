"""Whether a patch changes which versions of its dependencies a project gets.

Python and Node load whatever is installed, so such a patch must be tested after a set-up of its own. The tools of the
other languages read the manifest on each run.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Literal

from outrider.engine.edits import FileContent
from outrider.engine.proof.variants import Variants
from outrider.engine.toolchain.roles import describe_file
from outrider.engine.toolchain.tree import FileTree

__all__ = ["VersionChange", "version_change"]

VersionChange = Literal["none", "limits", "replaces"]
"""`limits` only adds a bound, which the installed version may well meet. `replaces` takes an old one away."""

_READ_ON_EACH_RUN = re.compile(r"go\.(?:mod|sum|work)|Cargo\.|Gemfile|gems\.|.*\.(?:xml|gradle|kts|gemspec)$")
_REQUIREMENT = re.compile(
    r"(?<![\w.-])[A-Za-z][\w.-]*+(?:\[[\w, .-]*+\])?(?: ?\(?(?:[=!~]=|[<>]=?) ?\d[^\"'\n;#\\]*+| @ [^\s\"']++)"
)
# The project's own version stands in its lock file too, but without a digest or an address.
_LOCKED = re.compile(r"\bsha\d++[-:][\w+/=]++|\b(?:checksum|resolved)\b.*+")
_FORCING_TABLES = ("overrides", "resolutions")


def version_change(variants: Variants, manifests: Iterable[str]) -> VersionChange:
    """Say what a patch does to the versions in these manifests, which are those of the packages under test."""
    old: set[str] = set()
    new: set[str] = set()
    for path in manifests:
        if path in variants.patched and not _READ_ON_EACH_RUN.match(posixpath.basename(path)):
            old.update(_versions_in(path, variants.base.get(path)))
            new.update(_versions_in(path, variants.patched[path]))
    if old - new:
        return "replaces"
    # A package that is only new is either installed, or is missed at once.
    return "limits" if any(entry.startswith("bound") for entry in new - old) else "none"


def _versions_in(path: str, file: FileContent | None) -> Iterator[str]:
    text = file.data.decode(errors="replace") if file else ""
    if describe_file(path).role == "lockfile":
        yield from (f"locked {entry.rstrip()}" for entry in _LOCKED.findall(text))
        return
    if path.endswith((".json", ".toml")):
        yield from _entries_of_tables(FileTree.from_paths([path], lambda _: text).document(path), "")
    if not path.endswith(".json"):
        yield from (f"bound {''.join(entry.split())}" for entry in _REQUIREMENT.findall(text))


def _entries_of_tables(table: dict[str, object], kind: str) -> Iterator[str]:
    """Yield each package's entry in the tables of dependencies, as npm and Poetry have them."""
    for key, value in table.items():
        if kind and not isinstance(value, list):
            yield f"{kind} {key} {value}"
        elif isinstance(value, dict):
            yield from _entries_of_tables(value, _kind_of_table(key))


def _kind_of_table(key: str) -> str:
    if key in _FORCING_TABLES:
        return "bound"
    return "declared" if key.lower().endswith("dependencies") and key != "peerDependencies" else ""
