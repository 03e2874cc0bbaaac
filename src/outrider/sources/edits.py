"""A change as the exact contents that a commit of it would hold. The user's index and objects are only read."""

from outrider.engine.edits import FileContent
from outrider.engine.text import strip_colours
from outrider.errors import SourceError
from outrider.sources.blobs import read_blobs
from outrider.sources.changes import Change, hook_index
from outrider.sources.git import Git
from outrider.sources.installed import untracked_by_products
from outrider.sources.scratch_index import ABSENT_MODE, changed_entries, scratch_index, scratch_objects, stage_files

__all__ = ["UnusablePatchError", "read_edits"]

_SUBMODULE = "160000"


class UnusablePatchError(SourceError):
    """The patch cannot be laid over a copy of its base."""


def read_edits(git: Git, change: Change) -> dict[str, FileContent | None]:
    """Return the files that differ from the change's base. Raises `UnusablePatchError` if no copy can hold it."""
    assert change.base is not None
    if change.side == "commit":
        return _read_differences(git, change.base, change.tip or change.base)
    if change.side == "index":
        return _read_differences(git.with_variables(hook_index()), change.base)
    with scratch_objects(git) as store, scratch_index(store, change.base) as view:
        if change.side == "diff":
            _apply(view, change.text)
        else:
            stage_files(view, _paths_to_stage(git, change))
        return _read_differences(view, change.base)


def _paths_to_stage(git: Git, change: Change) -> list[str]:
    paths = {path for file in change.files for path in (file.old_path, file.path)}
    if any(file.is_new for file in change.files):
        paths -= untracked_by_products(git)
    # A repository inside the work tree is listed with a slash, and is no part of the patch.
    return [path for path in sorted(paths) if not path.endswith("/")]


def _apply(view: Git, diff: str) -> None:
    text = strip_colours(diff).removesuffix("\n") + "\n"
    if "GIT binary patch" in text:
        text += "\n"  # git wants a blank line after a binary hunk, and an editor may have trimmed it.
    # A diff may have been saved with other line endings, without its prefixes, or without its last blank lines.
    for spelling in dict.fromkeys((text, text.replace("\r\n", "\n"))):
        for options in (["-p1"], ["-p0"], ["--recount", "--unidiff-zero"]):
            done = view.attempt("apply", "--cached", "--whitespace=nowarn", *options, stdin=spelling.encode())
            if done.returncode == 0:
                return
    raise UnusablePatchError("the diff does not apply to this repository")


def _read_differences(git: Git, base: str, tip: str | None = None) -> dict[str, FileContent | None]:
    changes = changed_entries(git, base, tip)
    present = {}
    for path, (old, new) in changes.items():
        if _SUBMODULE in (old.mode, new.mode):
            raise UnusablePatchError(f"the patch changes the submodule {path}, which is not copied")
        if new.mode != ABSENT_MODE:
            present[path] = new
    blobs = dict(read_blobs(git, sorted({entry.object_id for entry in present.values()})))
    edits: dict[str, FileContent | None] = dict.fromkeys(changes)
    for path, entry in present.items():
        edits[path] = FileContent(entry.mode, blobs[entry.object_id])
    return edits
