"""What a path says of a file's part in a code base: its role, and the name that others know it by."""

from functools import lru_cache
from typing import Literal, NamedTuple

from outrider.engine.toolchain.languages import language_of
from outrider.engine.toolchain.roles import FileKind, describe_file, strip_test_affix

__all__ = ["CodePath", "Role", "describe_path", "is_code", "module_of"]

Role = Literal["source", "test", "aside", "copy"]
"""An aside is an example, benchmark, script or part of the docs. A copy is generated or vendored."""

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


def is_code(path: str) -> bool:
    return language_of(path) is not None


def module_of(path: str) -> tuple[str, ...]:
    """Return the names in a path that has no extension, as `CodePath.module` has them."""
    names = tuple(name for name in path.lower().split("/") if name not in ("", ".")) or ("index",)
    return names[:-1] if len(names) > 1 and names[-1] in _FOLDER_FRONTS else names


@lru_cache(maxsize=2**14)
def describe_path(path: str) -> CodePath:
    folder, _, file = path.rpartition("/")
    stem, _, extension = file.rpartition(".")
    kind = describe_file(path)
    folders = tuple(filter(None, folder.lower().split("/")))
    name = strip_test_affix(stem) if kind.is_named_as_test else stem
    name = name.lower().removesuffix(".d")
    is_front = bool(folders) and name in _FOLDER_FRONTS
    module = folders if is_front else (*folders, name)
    return CodePath(path, _ranking_role(kind, folders), module, extension.lower(), is_front)


def _ranking_role(kind: FileKind, folders: tuple[str, ...]) -> Role:
    if kind.is_copy:
        return "copy"
    if kind.is_test:
        return "test"
    # Scripts are source too, but an issue is seldom about them.
    is_script = "scripts" in folders or (kind.language is not None and kind.language.name == "bash")
    if kind.role != "source" or is_script:
        return "aside"
    return "source"
