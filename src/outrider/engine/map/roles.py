"""What a path says of a file's part in a code base: its role, and the name that others know it by."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from outrider.engine.paths import classify_path
from outrider.engine.toolchain.syntax import language_of

__all__ = ["CodePath", "Role", "describe_path", "is_code"]

Role = Literal["source", "test", "aside", "copy"]
"""An aside is an example, benchmark, script or part of the docs. A copy is generated or vendored."""

# Ranked by their text, although no grammar outlines them.
_UNPARSED_EXTENSIONS = frozenset(
    """astro clj cljs cr cu dart el elm erl ex exs f90 fs groovy hs jl kt lua m ml mm nim php pl pm pxd pyx r scala sol
    svelte swift vue zig""".split()  # noqa: SIM905
)
_TEST_FOLDER = re.compile(r"(?:^|[/_.-])(?:tests?|testdata|testsuite|e2e|fixtures|mocks|fuzz)(?:$|[/_.-])|^testing\b")
_ASIDE_FOLDER = re.compile(r"(?:^|/)(?:bench(?:es|marks?)?|demos?|docs?|examples?|samples?|scripts|website)(?:$|/)")
_COPY_FOLDER = re.compile(
    r"(?:^|/)(?:_vendor|deps|dist|extern(?:als?)?|3rdparty|thirdparty|single_?(?:header|include))(?:$|/)|^dependencies\b"
)
# In `src/main/java/com/example/`, the folders are the names of packages.
_PACKAGES = re.compile(r"(?<=src/main)/.*")
_TEST_AFFIX = re.compile(r"^(?:test[_-]|Test(?=[A-Z]))|(?:[._-](?:tests?|spec|unittest)|(?<=\w)(?:Tests?|Spec))$")
_FOLDER_FRONTS = ("__init__", "index", "mod", "lib")


class CodePath(NamedTuple):
    path: str
    role: Role
    module: tuple[str, ...]
    """Its folders and its name in lower case, without an extension, a test's affix, or a name such as `__init__`."""
    extension: str
    is_front: bool
    """It stands for its folder, as `__init__.py` and `index.js` do."""

    @property
    def name(self) -> str:
        return self.module[-1]

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def imported_as(self) -> str:
        return self.module[-2] if self.extension == "go" and len(self.module) > 1 else self.name


def is_code(path: str) -> bool:
    _, dot, extension = path.rpartition(".")
    return bool(dot) and (language_of(path) is not None or extension.lower() in _UNPARSED_EXTENSIONS)


@lru_cache(maxsize=2**14)
def describe_path(path: str) -> CodePath:
    folder, _, file = path.rpartition("/")
    stem, _, extension = file.rpartition(".")
    kind, (role, folders) = classify_path(path), _describe_folder(folder)
    name = _TEST_AFFIX.sub("", stem)
    if kind.is_padding:
        role = "copy"
    elif role != "copy" and (kind.is_test or name != stem or stem in ("test", "tests")):
        role = "test"
    elif role == "source" and (kind.category in ("config", "dependency_manifest") or extension == "sh"):
        role = "aside"
    name = name.lower().removesuffix(".d")
    is_front = bool(folders) and name in _FOLDER_FRONTS
    return CodePath(path, role, folders if is_front else (*folders, name), extension.lower(), is_front)


@lru_cache(maxsize=2**12)
def _describe_folder(folder: str) -> tuple[Role, tuple[str, ...]]:
    telling = _PACKAGES.sub("", folder.lower())
    patterns: dict[Role, re.Pattern[str]] = {"copy": _COPY_FOLDER, "test": _TEST_FOLDER, "aside": _ASIDE_FOLDER}
    role: Role = next((role for role, pattern in patterns.items() if pattern.search(telling)), "source")
    return role, tuple(filter(None, folder.lower().split("/")))
