"""A promised fix that leaves the product as it was."""

import posixpath
import re
from collections.abc import Iterator

from outrider.engine.check.claims import claims_a_fix
from outrider.engine.check.files import PatchFile
from outrider.engine.check.findings import ACTIONS, error_if
from outrider.engine.check.model import Patch
from outrider.engine.problems import Problem
from outrider.engine.tokens import terms
from outrider.engine.toolchain.roles import describe_file

__all__ = ["empty_fixes"]


def empty_fixes(patch: Patch) -> Iterator[Problem]:
    """A patch that claims a fix, and changes nothing but tests, documents, comments and layout."""
    if not patch.claims_a_fix or any(map(_changes_the_product, patch.files)):
        return
    commented = [file for file in patch.files if not _is_test_or_document(file)]
    if commented:
        file = commented[0]
        line = (file.added or file.removed)[0]
        detail = "The patch claims a fix, but the code changes only in comments and layout."
        yield file.finding("no_change", error_if(not _may_fix_a_comment(patch, file)), detail, line.new, line.text)
    elif not patch.files:
        yield Problem("no_change", "error", "", 0, "The patch claims a fix, but changes nothing.", ACTIONS["no_change"])
    elif not _may_fix_a_test_or_document(patch):
        severity = error_if(not any(file.removed for file in patch.files))
        detail = "The patch claims a fix, but changes only tests and documents."
        yield patch.files[0].finding("no_change", severity, detail)


def _may_fix_a_comment(patch: Patch, file: PatchFile) -> bool:
    old = file.before
    is_rewritten = any(row in old.comments or old.code[row].startswith('"') for row in old.changed)
    return is_rewritten and not _echoes_the_title(patch)


def _may_fix_a_test_or_document(patch: Patch) -> bool:
    words = re.findall(r"[\w-]+", patch.title.lower())
    if any(posixpath.splitext(file.name)[0].lower() in words for file in patch.files):
        return True
    if not claims_a_fix(patch.title) and not any(file.is_test for file in patch.files):
        return True  # The issue that it closes may be about a page.
    # A line that is rewritten may itself have been the fault. A line that is only added fixes nothing.
    return any(file.removed for file in patch.files) and not _echoes_the_title(patch)


def _echoes_the_title(patch: Patch) -> bool:
    """Return whether the new lines speak of what the title claims to fix."""
    added = " ".join(line.text for file in patch.files for line in file.added)
    return not set(terms(patch.title)).difference(["fix"]).isdisjoint(terms(added))


def _changes_the_product(file: PatchFile) -> bool:
    return not _is_test_or_document(file) and not file.changes_only_comments


def _is_test_or_document(file: PatchFile) -> bool:
    roles = {file.kind.role, describe_file(file.diff.old_path).role}
    return roles <= {"document", "test", "fixture"}
