"""Which modules a file imports, by the look of its lines, and which files those modules may be.

An import and a file match if they have a key in common. A relative import has the key of one path. Any other has
that of its last two names, since no setting of a compiler is read.
"""

import posixpath
import re
import sys
from collections.abc import Iterator
from zlib import crc32

from outrider.engine.map.roles import CodePath, module_of

__all__ = ["MODULE_KEYS", "find_imports", "import_keys", "module_keys"]

MODULE_KEYS = 3
"""How many keys a file has."""

# Each alternative starts at a line feed, and only lists in brackets go on past their line.
_IMPORT = r"""(?xa)\n[ \t]{0,8}+(?:
      from[ ](?P<python>[\w.]++)[ ]import[ ](?P<python_names>\([^()]{0,2000}+|[^\n]{0,300}+)
    | (?:import[ ]|(?<=\t))(?:\w++[ ])?"(?P<go>[\w-]++[./][\w./-]{1,200}+)"(?=\n)
    | (?:import|export|\}|const|var|let)[^\n'"]{0,300}?(?:[ ]from[ ]|require\(|import\(|(?<=import)[ ])
        ['"](?P<javascript>[^\n'"]{1,200}+)
    | (?:import(?:[ ]static)?|using)[ ](?P<dotted>[\w.]++)
    | (?:pub(?:\(\w++\))?[ ])?use[ ](?P<rust>[\w:\\]++)(?:\{(?P<rust_names>[^;]{0,1000}+))?
    | require_relative[ (]['"](?P<sibling>[^\n'"]{1,200}+)
    | (?:require[ (]|autoload[ (]:\w++,[ ]++)['"](?P<ruby>[^\n'"]{1,200}+)
    | \#[ ]{0,8}include[ ]?["<](?P<c>[^\n">]{1,200}+)
)"""
_LISTED_NAME = re.compile(r"(?:^|[(,{])\s*+(?:#[^\n]*+\s*+)?(\w++)")
_EXTENSION = re.compile(r"\.(?:[cm]?[jt]sx?|rb|vue|svelte|h|hh|hpp|hxx|ipp|c|cc|cpp)$")
# These folders hold a project's code without being part of its modules' names.
_SOURCE_ROOTS = ("src", "lib", "include")
_FOUND_BY_NAME_ALONE = ("c", "cc", "cpp", "cxx", "h", "hh", "hpp", "hxx", "go")


def find_imports(text: str) -> list[str]:
    """Return the modules that a text imports, as paths. `./` stands for the file's folder, and `~/` for its `src`.

    The text must start with a line feed.
    """
    modules: list[str] = []
    for found in re.finditer(_IMPORT, text):
        modules += _modules(found)
    return list(dict.fromkeys(modules))


def import_keys(file: CodePath, modules: list[str]) -> set[int]:
    """Return the keys of the modules that this file imports."""
    keys = set()
    for module in modules:
        if module.startswith(("./", "../")):
            keys.add(_exact_key(module_of(posixpath.normpath(posixpath.join(file.folder, module)))))
        elif module.startswith("~/"):
            root = "".join(f"/{file.path}".rpartition("/src/")[:2]) or "/"
            keys.add(_exact_key(module_of(root[1:] + module[2:])))
        else:
            keys.add(_ending_key(_significant(module_of(module))[-2:]))
    return keys


def module_keys(file: CodePath) -> tuple[int, int, int]:
    """Return the keys by which others import this file: its path, its last two names, and its last name or else 0."""
    module = file.module[:-1] if file.extension == "go" and not file.is_front else file.module
    names = _significant(module)
    # `import utils` means a package or a file at the top, and not every `utils.py` below.
    is_found_by_name = file.is_front or len(names) == 1 or file.extension in _FOUND_BY_NAME_ALONE
    two_names = _ending_key(names[-2:]) if len(names) > 1 else 0
    return _exact_key(module), two_names, _ending_key(names[-1:]) if is_found_by_name else 0


def _modules(found: re.Match[str]) -> Iterator[str]:
    if found["python"]:
        yield from _python_modules(found["python"], found["python_names"])
    elif found["rust"]:
        yield from _rust_modules(found["rust"], found["rust_names"] or "")
    elif found["dotted"]:
        yield from _python_modules(found["dotted"], "")
    elif found["go"]:
        # The path starts with the address of its repository, so it may end in a folder at the top.
        yield from (found["go"], f"~/{posixpath.basename(found['go'])}")
    elif found["sibling"]:
        yield "./" + _EXTENSION.sub("", found["sibling"])
    else:
        yield _quoted_module(found["javascript"] or found["ruby"] or found["c"])


def _python_modules(module: str, names: str) -> Iterator[str]:
    path = module.lstrip(".").replace(".", "/")
    dots = len(module) - len(path)
    if not dots and path.partition("/")[0] in sys.stdlib_module_names:
        return
    if dots:
        path = "./" + "../" * (dots - 1) + path
    elif "/" not in path:
        yield f"./{path}"  # A script imports the files beside it.
    yield path
    for name in _LISTED_NAME.findall(names):
        if name.islower():  # It may be a module of that package.
            yield posixpath.join(path, name)


def _rust_modules(path: str, names: str) -> Iterator[str]:
    """The last name of a path may be an item and no module, so its parent is given too. PHP is read alike."""
    parts = re.findall(r"\w+", path)
    if not parts or parts[0] in ("std", "core", "alloc"):
        return
    parts[0] = {"crate": "~", "super": ".", "self": "."}.get(parts[0], parts[0])
    if not names and len(parts) > 1:
        names = parts.pop()
    module = "/".join(parts)
    if parts != ["~"]:
        yield f"{module}/"
    for name in _LISTED_NAME.findall(names):
        yield f"{module}/{name}"


def _quoted_module(path: str) -> str:
    path = _EXTENSION.sub("", path)
    if path in (".", ".."):
        return f"{path}/"
    if path.startswith("@/"):
        return f"~/{path[2:]}"
    # A scope such as `@shop/` is no folder.
    return path.partition("/")[2] if path.startswith("@") else path


def _significant(module: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in module if name not in _SOURCE_ROOTS)


def _exact_key(module: tuple[str, ...]) -> int:
    return crc32("/".join(("", *module)).encode(errors="replace")) or 1


def _ending_key(names: tuple[str, ...]) -> int:
    return crc32(" ".join(names).replace("-", "_").encode(errors="replace")) or 1
