"""The versions of a repository that a proof compares. Each is a set of edits over the base commit."""

import re
from functools import cached_property

from outrider.engine.edits import Edits, FileContent, Files
from outrider.engine.toolchain.roles import describe_file
from outrider.engine.toolchain.rust import split_rust_tests

__all__ = ["Variants", "changes_only_documents"]

# Without the source change the tests still need their dependencies and settings, or they would fail for that reason.
_SUPPORTING_ROLES = ("manifest", "lockfile", "vendored", "settings", "document")
_MANIFEST_ROLES = ("manifest", "lockfile")
_VERSION = re.compile(rb"(?:[<=>^~] ?|\d\.)\d[\d.]*")
# Code in a test helper that can change which tests run, or what is reported of them.
_RUNNER_HOOK = re.compile(
    rb"\bpytest_(?:runtest_\w+|collection\w*|pyfunc_call|ignore_collect|sessionfinish|report_\w+)\b|\b_pytest\b"
    rb"|\bcollect_ignore|\b(?:global(?:This)?\.)(?:expect|it|test)\s*=(?!=)|\bassert\w*\.\w+\s*=(?!=)"
    rb"|\bTestCase\.\w+\s*=(?!=)|\bfunc TestMain\b"
)


def changes_only_documents(edits: Edits) -> bool:
    return all(describe_file(path).role == "document" for path in edits)


class Variants:
    def __init__(self, base: Files, edits: Edits) -> None:
        self.base = base
        self.patched = edits

    @cached_property
    def source_paths(self) -> list[str]:
        """The files in which the patch changes the product. These are its settings only if it changes nothing else."""
        product = [path for path in self.patched if self._changes_product(path)]
        source = [path for path in product if describe_file(path).role not in _SUPPORTING_ROLES]
        return source or [path for path in product if describe_file(path).role != "document"]

    @cached_property
    def test_paths(self) -> list[str]:
        """The files in which the patch changes tests, or what only tests use."""
        return [path for path in self.patched if describe_file(path).is_test or self._changes_inline_tests(path)]

    @cached_property
    def settings_paths(self) -> list[str]:
        return [path for path in self.patched if describe_file(path).role in ("settings", "manifest")]

    @cached_property
    def manifest_edits(self) -> Edits:
        """What the patch does to the files that declare dependencies."""
        return {path: file for path, file in self.patched.items() if describe_file(path).role in _MANIFEST_ROLES}

    @cached_property
    def changes_only_versions(self) -> bool:
        """Whether all that the patch changes in the product is version numbers, such as those of its dependencies."""
        if any(path not in self.manifest_edits for path in self.source_paths):
            return False
        for path in self.source_paths:
            old, new = self.base.get(path), self.patched[path]
            if old and new and _VERSION.findall(old.data) != _VERSION.findall(new.data):
                return True
        return False

    @cached_property
    def without_source(self) -> Edits:
        """The patch's tests over the old source."""
        edits = dict(self.patched)
        for path in self.source_paths:
            del edits[path]
            if path in self.test_paths and path in self.base:
                edits[path] = _with_tests_of(self.base[path], self.patched[path])
        return edits

    @cached_property
    def with_old_tests(self) -> Edits:
        """The patched source under the old tests and the old settings, which a patch cannot have weakened."""
        edits = dict(self.patched)
        for path in {*self.test_paths, *self.settings_paths}:
            file = edits.pop(path)
            if path in self.source_paths and path in self.test_paths and file is not None:
                edits[path] = _with_tests_of(file, self.base.get(path))
        return edits

    @cached_property
    def hooks_the_runner(self) -> bool:
        """Whether the patch's tests gain code that could make another test seem to pass."""
        for path in self.test_paths:
            old, new = self.base.get(path), self.patched[path]
            known = _RUNNER_HOOK.findall(old.data) if old else []
            if new and len(_RUNNER_HOOK.findall(new.data)) > len(known):
                return True
        return False

    def _changes_product(self, path: str) -> bool:
        if describe_file(path).is_test:
            return False
        if not self._changes_inline_tests(path):
            return True
        old_code, _ = _split(self.base.get(path))
        new_code, _ = _split(self.patched[path])
        return old_code.split() != new_code.split()

    def _changes_inline_tests(self, path: str) -> bool:
        """Rust keeps unit tests in the file that they test."""
        return path.endswith(".rs") and _split(self.base.get(path))[1] != _split(self.patched[path])[1]


def _split(file: FileContent | None) -> tuple[bytes, bytes]:
    return split_rust_tests(file.data) if file else (b"", b"")


def _with_tests_of(file: FileContent, other: FileContent | None) -> FileContent:
    """Return a Rust file's code with the inline tests of another version of it."""
    code, _ = _split(file)
    _, tests = _split(other)
    return FileContent(file.mode, b"%b\n%b\n" % (code, tests))
