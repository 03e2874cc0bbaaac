"""`check` as pre-commit runs it: on a commit, on a range of commits, or on files as they stand."""

import os
from collections.abc import Sequence
from typing import Unpack

from outrider.engine.check.files import PatchFile
from outrider.engine.check.model import Patch
from outrider.engine.check.rules import find_faults
from outrider.engine.problems import Problem
from outrider.errors import InputError
from outrider.sources.changes import Change, add_whole_files, hook_index
from outrider.sources.git import Git, split_fields
from outrider.workflows.check import CheckOptions, CheckResult, FoundChange, check, check_change, read_change

__all__ = ["check_for_pre_commit"]

# The other rules judge a change. A test that was skipped years ago is no fault of anyone's now.
_FAULTS_OF_ANY_AGE = ("secret", "conflict_markers", "syntax_error", "focused_test", "debug_leftover")


def check_for_pre_commit(paths: Sequence[str], **options: Unpack[CheckOptions]) -> CheckResult:
    """Judge what pre-commit means by these paths, in the current repository."""
    start, end = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if start and end:
        options |= {"base": start, "head": end}
        return check(**options)
    git = Git.open(".")
    staged = split_fields(git.run("diff", "--cached", "--name-only", "-z", "--no-renames", env=hook_index()))
    if set(paths) <= set(staged):
        options["staged"] = True
        return check(**options)
    return _check_files(git, paths, options)


def _check_files(git: Git, paths: Sequence[str], options: CheckOptions) -> CheckResult:
    """For `--all-files` and `--files`: judge the branch, and also read the files whole."""
    try:
        found = read_change(git.root, options)
    except InputError:
        if options.get("base"):
            raise
        found = read_change(git.root, {"base": "HEAD"})
        found.notes.append("the branch's base is unknown, so its commits were not compared with it")
    whole = Change([])
    add_whole_files(git, whole, paths)
    found.change.skipped |= {path: reason for path, reason in whole.skipped.items() if reason != "binary"}
    notes = [note for note in found.notes if not note.startswith("nothing has changed")]
    notes.append(f"the {len(paths):,} named files were also read whole, for {', '.join(_FAULTS_OF_ANY_AGE)}")
    return check_change(FoundChange(git, found.change, notes, git.root, _standing_faults(whole)), options)


def _standing_faults(whole: Change) -> list[Problem]:
    findings = find_faults(Patch(list(map(PatchFile, whole.files))))
    return [found for found in findings if found.code in _FAULTS_OF_ANY_AGE and found.severity == "error"]
