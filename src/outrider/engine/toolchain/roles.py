"""The part that a file plays in its project, judged by its path. This is the one rule for "is this a test?"."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from outrider.engine.toolchain import file_names
from outrider.engine.toolchain.file_names import name_set
from outrider.engine.toolchain.languages import Language, language_of

__all__ = ["FileKind", "Role", "describe_file", "is_source", "is_test", "strip_test_affix"]

Role = Literal[
    "generated",
    "vendored",
    "lockfile",
    "fixture",
    "manifest",
    "settings",
    "test",
    "document",
    "example",
    "source",
    "other",
]
"""A file has the first role that fits. An example is code beside the product: a sample, a benchmark or a website."""


class FileKind(NamedTuple):
    role: Role
    language: Language | None
    """None if the file is not program text."""
    is_test: bool
    """It is a test, or only tests use it, whatever its role: a helper, a fixture or `tests/package.json`."""
    is_named_as_test: bool
    """Its own name marks it as a file of tests, as `test_tax.py` and `TaxTest.java` do."""
    in_examples: bool
    """It is in a folder of examples, benchmarks or documents, whatever its role."""

    @property
    def is_copy(self) -> bool:
        """Return whether a tool wrote the file, or another project did."""
        return self.role in ("generated", "vendored")

    @property
    def is_code(self) -> bool:
        """Return whether it is program text that is no test, whatever its role: `setup.py` is code."""
        return self.language is not None and not self.is_test


class _Folder(NamedTuple):
    is_generated: bool
    is_vendored: bool
    holds_fixtures: bool
    holds_tests: bool
    holds_specs: bool
    holds_documents: bool
    holds_examples: bool
    is_main_source: bool


_GENERATED_FOLDERS = file_names.GENERATED_FOLDERS | name_set("dist single{,_}{header,include}")
_VENDORED_FOLDERS = file_names.VENDORED_FOLDERS | name_set("_vendor .yarn 3rdparty thirdparty")
# Deeper in a project these names are often its own code, as in `src/external/` and `numpy/testing/`.
_VENDORED_TOP_FOLDERS = name_set("deps dependencies extern external externals")
_TEST_TOP_FOLDERS = name_set("testing t")

_TEST_FOLDER = re.compile(
    r"(?:.*[._-])?(?:unit)?tests?|tests[_-].*|__tests?__|(?:__)?mocks(?:__)?|e2e(?:[_-].*)?|cypress|fuzz"
    r"|test[_-]?(?:utils?|helpers?|support|suites?)"
)
# Gradle, Xcode and .NET name these folders `androidTest`, `AppTests` and `App.UnitTests`.
_CAMEL_CASE_TEST_FOLDER = re.compile(r"[a-z]Tests?(?:/|$)")
_FIXTURE_FOLDER = re.compile(
    r"(?:^|/)(?:_*(?:test[-_]?)?fixtures?_*|test[-_]?(?:data|files|cases)|_*snapshots_*|golden|corpus|cassettes)(?:/|$)"
    r"|(?:^|/)(?:tests?|spec)/(?:.*/)?(?:data|resources|ui|cases|samples?|examples?|roots|inputs?|expected|files)(?:/|$)"
)
_EXAMPLE_FOLDER = re.compile(r"(?:\w+[-_])?(?:examples?|samples?|demos?|docs?|bench(?:es|marks?)?|playground|website)")
# Below `src/main/` and `src/test/java/`, folders are the names of packages, such as `com/example/`.
_PACKAGE_FOLDERS = re.compile(r"(?:(?<=src/main)|(?<=/java)|(?<=/kotlin))/(?:(?!src/).)*$")

_TEST_AFFIX = re.compile(
    r"^test[_-]|^Test(?=[A-Z])|(?:[._-](?:tests?|unittest|spec)|\.(?:cy|e2e|e2e-spec|test-d)|(?<=\w)(?:Tests?|Spec))$"
    r"|(?<=[a-z])IT$"
)
_LANGUAGES_WITH_TEST_CLASSES = name_set("java kotlin scala csharp fsharp swift groovy php objective-c haskell")
_LANGUAGES_WITH_SPEC_SUFFIX = name_set("ruby lua crystal")
_OTHER_LOCKFILES = name_set("pylock.toml")
_OTHER_MANIFESTS = re.compile(r"requirements[\w.-]*\.(?:txt|in)|.*\.(?:gemspec|csproj)")
_OTHER_SETTINGS = name_set("{tox,pytest,mypy}.ini noxfile.py rakefile gnumakefile .rspec")
_PLAIN_DOCUMENT = re.compile(
    r"(?:readme|change(?:s|log)|news|history|licen[cs]e|copying|notice|authors|contribut(?:ing|ors))(?:\.txt)?"
)


@lru_cache(maxsize=2**14)
def describe_file(path: str) -> FileKind:
    """Return what a path, from the root of its repository, says about a file."""
    folder_path, _, name = path.rpartition("/")
    folder = _describe_folder(folder_path)
    language = language_of(name)
    is_named_as_test = language is not None and not folder.is_main_source and _has_test_name(path, name, language)
    is_fixture = not is_named_as_test and (folder.holds_fixtures or name.endswith(".snap"))
    in_tests = _is_among_tests(folder, name.lower())
    is_test = is_named_as_test or is_fixture or in_tests

    role = _copy_role(folder, name.lower())
    if role is None and is_fixture:
        role = "fixture"
    if role is None and not is_named_as_test:
        role = _settings_role(folder_path, name.lower())
    if role is None:
        role = "test" if is_test else _plain_role(folder, name.lower(), language)
    return FileKind(role, language, is_test, is_named_as_test, folder.holds_examples)


def is_test(path: str) -> bool:
    """Return whether a file is a test, or one that only tests use."""
    return describe_file(path).is_test


def is_source(path: str) -> bool:
    """Return whether a file is the product's own program text."""
    return describe_file(path).role == "source"


def strip_test_affix(stem: str) -> str:
    """Return the name of what a test file tests: `tax` for `test_tax`, `tax.spec` or `tax_test`."""
    return _TEST_AFFIX.sub("", stem)


@lru_cache(maxsize=2**12)
def _describe_folder(path: str) -> _Folder:
    telling = _PACKAGE_FOLDERS.sub("", path)
    names = telling.lower().split("/")
    is_main_source = telling.endswith("src/main")
    holds_tests = (
        names[0] in _TEST_TOP_FOLDERS
        or any(map(_TEST_FOLDER.fullmatch, names))
        or bool(_CAMEL_CASE_TEST_FOLDER.search(telling))
    )
    every_name = path.lower().split("/")
    return _Folder(
        is_generated=not _GENERATED_FOLDERS.isdisjoint(every_name),
        is_vendored=names[0] in _VENDORED_TOP_FOLDERS or not _VENDORED_FOLDERS.isdisjoint(names),
        holds_fixtures=bool(_FIXTURE_FOLDER.search(telling.lower())),
        holds_tests=holds_tests,
        holds_specs="spec" in names or "specs" in names,
        holds_documents=not file_names.DOCUMENT_FOLDERS.isdisjoint(names),
        holds_examples=any(map(_EXAMPLE_FOLDER.fullmatch, names)),
        is_main_source=is_main_source,
    )


def _has_test_name(path: str, name: str, language: Language) -> bool:
    stem = name.rpartition(".")[0]
    if language.name == "go":
        return stem.endswith("_test")  # The compiler builds every other file into the product.
    if name.endswith((".bats", ".t")) or stem == "tests":
        return True
    if stem == "test":
        # Deep in a package it is often the product's own `test` command or test client.
        return path.count("/") <= 1 or language.name != "python"
    affix = _TEST_AFFIX.search(stem)
    if affix is None:
        return False
    if affix[0][0].isupper():
        return language.name in _LANGUAGES_WITH_TEST_CLASSES
    if affix[0] in ("_spec", "-spec"):
        # In most languages `api_spec.py` is a specification.
        return language.name in _LANGUAGES_WITH_SPEC_SUFFIX or language.family == "javascript"
    return True


def _is_among_tests(folder: _Folder, name: str) -> bool:
    if folder.holds_tests or name == "conftest.py":
        return True
    # A `spec` folder holds RSpec's tests in one project, and a written specification in another.
    return folder.holds_specs and not name.endswith(file_names.DOCUMENT_ENDINGS)


def _copy_role(folder: _Folder, name: str) -> Role | None:
    if folder.is_generated or file_names.is_minified(name) or file_names.is_generated(name):
        return "generated"
    if folder.is_vendored:
        return "vendored"
    if name in file_names.LOCKFILES or name in _OTHER_LOCKFILES:
        return "lockfile"
    return None


def _settings_role(folder_path: str, name: str) -> Role | None:
    if name in file_names.MANIFESTS or _OTHER_MANIFESTS.fullmatch(name):
        return "manifest"
    if name in _OTHER_SETTINGS or file_names.is_settings(folder_path, name):
        return "settings"
    return None


def _plain_role(folder: _Folder, name: str, language: Language | None) -> Role:
    if language is not None:
        return "example" if folder.holds_examples else "source"
    if folder.holds_documents or name.endswith(file_names.DOCUMENT_ENDINGS) or _PLAIN_DOCUMENT.fullmatch(name):
        return "document"
    return "other"
