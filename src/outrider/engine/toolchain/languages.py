"""The one table of programming languages. Adding a language is one row."""

from typing import NamedTuple

__all__ = ["LANGUAGES", "Language", "extensions_of", "language_of", "parsed_language_of"]


class Language(NamedTuple):
    name: str
    extensions: tuple[str, ...]
    family: str
    """Languages of one family import each other and share their tools, as TypeScript and JavaScript do."""
    wheel: str
    """The module that holds its tree-sitter grammar. Empty if outrider does not parse the language."""
    loader: str
    """The function of that module that returns the grammar."""
    queries: str
    """The files in `map/queries` that find its definitions."""


def _language(
    name: str, extensions: str, *, family: str = "", wheel: str = "", loader: str = "language", queries: str = ""
) -> Language:
    return Language(name, tuple(extensions.split()), family or name, wheel, loader, queries)


_TABLE = (
    _language("bash", "sh bash", wheel="tree_sitter_bash", queries="bash"),
    _language("c", "c", wheel="tree_sitter_c", queries="c"),
    # A `.h` file may hold either language, and the C++ grammar reads both.
    _language("cpp", "h cc cpp cxx c++ hh hpp hxx h++ ipp", family="c", wheel="tree_sitter_cpp", queries="cpp c"),
    _language("csharp", "cs", wheel="tree_sitter_c_sharp", queries="csharp"),
    _language("go", "go", wheel="tree_sitter_go", queries="go"),
    _language("java", "java", wheel="tree_sitter_java", queries="java"),
    _language("javascript", "js jsx mjs cjs", wheel="tree_sitter_javascript", queries="ecmascript javascript"),
    _language("python", "py pyi", wheel="tree_sitter_python", queries="python"),
    _language("ruby", "rb rake", wheel="tree_sitter_ruby", queries="ruby"),
    _language("rust", "rs", wheel="tree_sitter_rust", queries="rust"),
    _language(
        "tsx",
        "tsx",
        family="javascript",
        wheel="tree_sitter_typescript",
        loader="language_tsx",
        queries="ecmascript typescript",
    ),
    _language(
        "typescript",
        "ts mts cts",
        family="javascript",
        wheel="tree_sitter_typescript",
        loader="language_typescript",
        queries="ecmascript typescript",
    ),
    _language("astro", "astro"),
    _language("bats", "bats"),
    _language("clojure", "clj cljs cljc"),
    _language("crystal", "cr"),
    _language("cuda", "cu"),
    _language("cython", "pyx pxd"),
    _language("dart", "dart"),
    _language("elixir", "ex exs"),
    _language("elm", "elm"),
    _language("emacs-lisp", "el"),
    _language("erlang", "erl"),
    _language("fortran", "f90"),
    _language("fsharp", "fs"),
    _language("groovy", "groovy"),
    _language("haskell", "hs"),
    _language("julia", "jl"),
    _language("kotlin", "kt kts"),
    _language("lua", "lua"),
    _language("nim", "nim"),
    _language("objective-c", "m mm"),
    _language("ocaml", "ml"),
    _language("perl", "pl pm t"),
    _language("php", "php"),
    _language("r", "r"),
    _language("scala", "scala"),
    _language("solidity", "sol"),
    _language("sql", "sql"),
    _language("svelte", "svelte", family="javascript"),
    _language("swift", "swift"),
    _language("vue", "vue", family="javascript"),
    _language("zig", "zig"),
    _language("zsh", "zsh"),
)

LANGUAGES = {language.name: language for language in _TABLE}
_BY_EXTENSION = {extension: language for language in _TABLE for extension in language.extensions}


def language_of(path: str) -> Language | None:
    """Return the language of a file by its extension, or None if the file is not program text."""
    _, dot, extension = path.rpartition(".")
    if not dot:
        return None
    return _BY_EXTENSION.get(extension.lower())


def parsed_language_of(path: str) -> Language | None:
    """Return the language of a file only if outrider has a grammar for it."""
    language = language_of(path)
    if language is None or not language.wheel:
        return None
    return language


def extensions_of(family: str) -> tuple[str, ...]:
    """Return the extensions, without their dots, of every language in a family."""
    return tuple(extension for extension, language in _BY_EXTENSION.items() if language.family == family)
