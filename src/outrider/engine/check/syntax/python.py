"""Python's own parser, which knows indentation and much else that a tree-sitter grammar lets through."""

import ast
import warnings
from functools import lru_cache

from outrider.engine.check.patterns import Regex
from outrider.engine.check.syntax.fault import SyntaxFault

__all__ = ["may_be_newer_syntax", "parse_python", "python_fault"]

# The project may be written for a later Python than the one that runs outrider.
_NEWER_SYNTAX = Regex(
    r"^\s*(?:type \w+.*=|(?:async )?(?:def|class) \w+\[|lazy (?:import|from) |except\*? [\w.]+(?:, [\w.]+)+:)",
    r"\b(?:[tT][rR]?|[rR][tT])[\"']|[\[{(]\*.* for ",
)
_FORMATTED_STRING = Regex(r"\b(?:[fF][rR]?|[rR][fF])[\"']")


@lru_cache(maxsize=2)
def parse_python(text: str) -> ast.Module | SyntaxFault | None:
    """Return the tree of a module, or its first error. None means that it is too deeply nested to tell."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except SyntaxError as error:
        return SyntaxFault(error.lineno or 1, error.msg)
    except (RecursionError, MemoryError, ValueError):
        return None


def python_fault(text: str) -> SyntaxFault | None:
    """Return what stops a module from compiling, such as a `return` outside a function. Nothing is run."""
    tree = parse_python(text)
    if not isinstance(tree, ast.Module):
        return tree
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(tree, "", "exec", flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError as error:
        return SyntaxFault(error.lineno or 1, error.msg)
    except (RecursionError, MemoryError, ValueError):
        return None
    return None


def may_be_newer_syntax(fault: SyntaxFault, line: str, *, grammar_accepts: bool) -> bool:
    """`grammar_accepts` says that tree-sitter, which knows the f-strings of Python 3.12, finds no error."""
    if _NEWER_SYNTAX.search(line):
        return True
    return grammar_accepts and ("f-string" in fault.message or bool(_FORMATTED_STRING.search(line)))
