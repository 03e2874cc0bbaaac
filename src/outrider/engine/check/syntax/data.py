"""Syntax errors in JSON, YAML and TOML."""

import json
from collections.abc import Callable

from outrider.engine.check.patterns import Regex
from outrider.engine.check.reading.literals import scan_literals
from outrider.engine.check.syntax.fault import SyntaxFault
from outrider.engine.documents import MAX_YAML_CHARACTERS

__all__ = ["data_fault", "is_data"]

# The tools that read these files allow comments and trailing commas.
_JSON_WITH_COMMENTS = Regex(
    r"\.jsonc$|(?:^|/)\.(?:vscode|devcontainer|zed|cursor|vim)/|(?:^|/)\.[\w.-]*(?:rc|devcontainer|lint)[\w.-]*\.json$",
    r"(?:^|/)(?:[\w.-]*[jt]sconfig|devcontainer|deno|biome|turbo|nx|rush|tslint|typedoc|tsdoc|api-extractor|cspell"
    r"|pyrightconfig|appsettings|launchSettings|global|language-configuration|wrangler|renovate|dprint)[\w.-]*\.json$",
)
_ALWAYS_STRICT = ("package.json", "composer.json")
_TRAILING_COMMA = Regex(r'("(?:[^"\\\n]|\\.)*+")|,(?=\s*[\]}])')
_NOT_NEWLINE = Regex(r"[^\n]")
_TOML_LINE = Regex(r"line (\d+)")


def is_data(path: str) -> bool:
    return path.rpartition(".")[2].lower() in _PARSERS


def data_fault(path: str, before: str | None, after: str) -> SyntaxFault | None:
    """Return the first error of a file that had none. `before` is None for a new file."""
    parser = _PARSERS[path.rpartition(".")[2].lower()]
    fault = parser(after)
    if fault is None:
        return None
    if parser is _json_fault and _allows_comments(path, before, after):
        parser = _jsonc_fault
        fault = parser(after)
    if before is not None and parser(before) is not None:
        return None
    return fault


def _allows_comments(path: str, before: str | None, after: str) -> bool:
    if _JSON_WITH_COMMENTS.search(path):
        return True
    if before is not None:
        return _json_fault(before) is not None
    has_comments = any(span.kind == "comment" for span in scan_literals(after, "java"))
    return has_comments and not path.endswith(_ALWAYS_STRICT)


def _json_fault(text: str) -> SyntaxFault | None:
    if not text.strip():
        return None
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        is_json_lines = error.msg == "Extra data" and error.lineno == 2 and text.startswith("{", error.pos)
        return None if is_json_lines else SyntaxFault(error.lineno, error.msg)
    except (RecursionError, ValueError):
        return None  # It is too deep, or a number is too long, for this parser.
    return None


def _jsonc_fault(text: str) -> SyntaxFault | None:
    parts: list[str] = []
    done = 0
    for start, end, kind in scan_literals(text, "java"):
        if kind == "comment":
            parts += (text[done:start], _NOT_NEWLINE.compiled.sub(" ", text[start:end]))
            done = end
    return _json_fault(_TRAILING_COMMA.compiled.sub(r"\1", "".join(parts) + text[done:]))


def _yaml_fault(text: str) -> SyntaxFault | None:
    if len(text) > MAX_YAML_CHARACTERS:
        return None
    from outrider.engine._yaml import syntax_error

    error = syntax_error(text + "\n")
    return SyntaxFault(*error) if error else None


def _toml_fault(text: str) -> SyntaxFault | None:
    import tomllib

    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        message = str(error)
        line = int(_TOML_LINE.capture(message) or text.count("\n") + 1)
        return None if _is_toml_1_1(text) else SyntaxFault(line, message.partition(" (at ")[0])
    except (RecursionError, ValueError):
        return None
    return None


def _is_toml_1_1(text: str) -> bool:
    """The standard library reads TOML 1.0 only, and tomlkit is too slow to ask first."""
    import tomlkit

    try:
        tomlkit.parse(text)
    except (tomlkit.exceptions.TOMLKitError, RecursionError):
        return False
    return True


_PARSERS: dict[str, Callable[[str], SyntaxFault | None]] = {
    "json": _json_fault,
    "jsonc": _json_fault,
    "yaml": _yaml_fault,
    "yml": _yaml_fault,
    "toml": _toml_fault,
}
