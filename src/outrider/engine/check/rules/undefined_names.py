"""Names that Python code uses, and that nothing defines."""

import ast
from collections.abc import Iterator

from outrider.engine.check.files import PatchFile
from outrider.engine.check.findings import error_if
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex
from outrider.engine.check.rules.syntax_errors import is_meant_to_run
from outrider.engine.check.syntax.python import parse_python
from outrider.engine.problems import Problem

__all__ = ["undefined_names"]

# Other versions of Python have these, or the program that runs the file provides them.
_PROVIDED = (
    *("PythonFinalizationError", "frozendict", "sentinel", "ImportCycleError", "__annotate__", "__lazy_modules__"),
    *("get_ipython", "get_config", "__IPYTHON__", "reveal_type", "reveal_locals", "_"),
)
_PYTHON_2 = ("unicode", "basestring", "long", "unichr", "xrange", "raw_input")
_ASKS_FOR_VERSION = Regex(r"PY[23]|version_info")
_DEFINES_AT_RUN_TIME = Regex(r"\b(?:globals|locals|vars)\(\)(?:\[.*\] ?=|\.update)|\bexec\(|\bbuiltins\b|__builtins__")
_EXCUSED = Regex(r"noqa(?!:)|\bF82\d|undefined-variable|name-defined|reportUndefinedVariable")


def undefined_names(patch: Patch) -> Iterator[Problem]:
    """A name that is undefined after the patch, and was not before. The first use of each is reported."""
    for file in patch.code_files:
        if not file.name.endswith(".py") or not is_meant_to_run(file) or not file.after.is_whole:
            continue
        after = file.after.version
        undefined = _undefined(after.text, file.name)
        if not undefined:
            continue
        known = _undefined(file.before.version.text, file.name)
        if known is None:
            continue
        severity = error_if(not _DEFINES_AT_RUN_TIME.search(after.masked.text))
        for name, line in undefined.items():
            text = "".join(after.lines.texts[line - 1 : line])
            if name not in known and not _is_excused(file, name, text):
                yield file.finding("undefined_name", severity, f"`{name}` is not defined here.", line, text)


def _undefined(text: str, file_name: str) -> dict[str, int] | None:
    """Return the first line of each undefined name, or None if the text cannot be read."""
    from pyflakes import checker, messages

    tree = parse_python(text)
    if not isinstance(tree, ast.Module):
        return None
    try:
        found = checker.Checker(tree, filename=file_name, builtins=_PROVIDED, withDoctest=False).messages
    except RecursionError:
        return None
    lines: dict[str, int] = {}
    for message in sorted(found, key=lambda message: message.lineno):
        if isinstance(message, messages.UndefinedName | messages.UndefinedLocal | messages.UndefinedExport):
            lines.setdefault(message.message_args[0], message.lineno)
    return lines


def _is_excused(file: PatchFile, name: str, line: str) -> bool:
    text = file.after.version.text
    if _EXCUSED.search(line) or (name in _PYTHON_2 and _ASKS_FOR_VERSION.search(text)):
        return True
    if name == "tags" and file.name == "conf.py":
        return True  # Sphinx provides it.
    # A name in `__all__` may come from the module's `__getattr__`.
    return "\ndef __getattr__(" in text and "__all__" in line
