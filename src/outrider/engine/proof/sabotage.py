"""Source files made unreadable. Tests that do not notice this are not testing those files."""

from collections.abc import Iterable

from outrider.engine.edits import REGULAR, FileContent
from outrider.engine.proof.variants import Variants
from outrider.engine.toolchain.roles import describe_file

__all__ = ["SABOTAGE", "sabotage", "sabotage_plans"]

SABOTAGE = "outrider_broke_this_file"

_UNREADABLE = FileContent(REGULAR, f"{SABOTAGE} ) ( }} {{\n".encode())
# These build what they test from the folder in which they run.
_COMPILING_RUNNERS = {"go", "go test", "cargo", "cargo test", "maven", "gradle"}
# Code in these languages can reach a test as an installed package, or as something that was built earlier.
_INSTALLABLE_FAMILIES = ("python", "javascript", "ruby", "c", "cython", "rust")


def sabotage(paths: Iterable[str]) -> dict[str, FileContent]:
    return dict.fromkeys(paths, _UNREADABLE)


def sabotage_plans(variants: Variants, runner: str) -> list[dict[str, FileContent]]:
    """Return the edits to try in turn: the changed files, and then all source in their languages.

    The tests may simply not reach the changed files. If they reach no source at all, they load it from elsewhere.
    """
    if _COMPILING_RUNNERS.issuperset(runner.split("+")):
        return []
    changed = [path for path in variants.source_paths if variants.patched[path] and _family(path)]
    families = set(map(_family, changed))
    everything = {path for path in variants.base if _family(path) in families}.union(changed)
    everything -= {path for path, file in variants.patched.items() if file is None}
    if not changed:
        return []
    if everything == set(changed):
        return [sabotage(changed)]
    return [sabotage(changed), sabotage(everything)]


def _family(path: str) -> str:
    kind = describe_file(path)
    if kind.role != "source" or kind.language is None or kind.language.family not in _INSTALLABLE_FAMILIES:
        return ""
    return kind.language.family
