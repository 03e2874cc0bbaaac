"""The narrow rule by which a repository's gate classifies a path.

Only `call` and the predictions of that gate and its scores use it, because they must agree with it. Everything else
asks `toolchain.roles`, which knows more tests and more languages.
"""

import re
from typing import Literal

from outrider.engine.records import Record
from outrider.engine.toolchain import file_names
from outrider.engine.toolchain.file_names import JAVASCRIPT, expand, name_set

__all__ = ["Category", "PathClass", "classify_path", "is_noise"]

Category = Literal[
    "minified", "generated", "vendored", "lockfile", "dependency_manifest", "config", "test", "docs", "source", "other"
]


class PathClass(Record, frozen=True):
    category: Category
    is_test: bool
    is_code: bool
    """Program text that is no test, whatever its category: `vendor/a.go` and `setup.py` are code."""

    @property
    def is_padding(self) -> bool:
        return self.category in ("minified", "generated", "vendored")


_TEST_FOLDERS = name_set("test tests spec __tests__ __snapshots__")
_TEST_ENDINGS = expand(f".{{test,spec}}.{{{JAVASCRIPT},py,rb,rs}}")
_TEST_ENDINGS_AFTER_A_STEM = expand(f"_test.{{go,py,rb,dart}} _spec.rb .{{cy,e2e}}.{{{JAVASCRIPT}}}")
_TEST_CLASS = re.compile(r"\w*(?:Tests?|Spec)\.(?:java|kts?|scala|cs|swift|groovy|php)", re.ASCII)

_CODE_ENDINGS = expand(
    f".{{{JAVASCRIPT},py,rb,rs,kt,kts,scala,java,cs,swift,groovy,go,sql,php,cpp,cc,c,h,hpp,m,vue,svelte,astro,dart}}"
)

_NOISE_FOLDERS = file_names.VENDORED_FOLDERS | name_set("dist build out coverage")
_NOISE_ENDINGS = expand(".{min.js,min.css,map,snap}")


def classify_path(path: str) -> PathClass:
    """Return the category of a file, and whether it is a test or code."""
    folder, _, spelled = path.replace("\\", "/").rpartition("/")
    name = spelled.lower()
    folders = set(folder.lower().split("/"))
    is_test = bool(folders & _TEST_FOLDERS) or _is_test_name(name) or bool(_TEST_CLASS.fullmatch(spelled))
    is_code = not is_test and name.endswith(_CODE_ENDINGS) and not name.endswith(file_names.GENERATED_DART)
    category = _tool_category(folder, folders, name)
    if category is not None:
        return PathClass(category, is_test, is_code)
    if is_test:
        return PathClass("test", is_test, is_code)
    if folders & file_names.DOCUMENT_FOLDERS or name.endswith(file_names.DOCUMENT_ENDINGS):
        return PathClass("docs", is_test, is_code)
    return PathClass("source" if is_code else "other", is_test, is_code)


def is_noise(path: str) -> bool:
    """Return whether tools write this file, so that two changes to it need not be the same work."""
    *folders, name = path.replace("\\", "/").lower().split("/")
    return name in file_names.LOCKFILES or name.endswith(_NOISE_ENDINGS) or not _NOISE_FOLDERS.isdisjoint(folders)


def _tool_category(folder: str, folders: set[str], name: str) -> Category | None:
    if file_names.is_minified(name):
        return "minified"
    if folders & file_names.GENERATED_FOLDERS or file_names.is_generated(name):
        return "generated"
    if folders & file_names.VENDORED_FOLDERS:
        return "vendored"
    if name in file_names.LOCKFILES:
        return "lockfile"
    if name in file_names.MANIFESTS:
        return "dependency_manifest"
    if file_names.is_settings(folder, name):
        return "config"
    return None


def _is_test_name(name: str) -> bool:
    return (
        (name.startswith("test_") and name.endswith(".py"))
        or name.endswith(_TEST_ENDINGS)
        or name.endswith(_TEST_ENDINGS_AFTER_A_STEM, 1)
    )
