"""The one YAML loader. It is apart from `documents` so that the library loads only when there is YAML to read."""

import re
import warnings
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.scanner import Scanner

from outrider.errors import InputError

_BLANKS = re.compile(r"[ \t]*")


class _Scanner(Scanner):
    """YAML allows a tab wherever it does not indent, but the library allows none outside brackets."""

    def scan_to_next_token(self) -> None:
        super().scan_to_next_token()
        while self.reader.peek() == "\t":
            text, start = self.reader.buffer, self.reader.pointer
            end = next(_BLANKS.finditer(text, start)).end()
            if text[end] not in "#\r\n\0" and not text[start - self.reader.column : start].strip():
                return
            self.reader.forward(end - start)
            super().scan_to_next_token()


class _Constructor(SafeConstructor):
    """Dates and a bare `=` or `<<` are plain text in YAML 1.2."""

    yaml_constructors = SafeConstructor.yaml_constructors | {
        f"tag:yaml.org,2002:{tag}": SafeConstructor.construct_yaml_str for tag in ("timestamp", "value", "merge")
    }


def load(text: str, max_depth: int, max_values: int) -> Any:
    yaml = YAML(typ="safe", pure=True)
    yaml.Scanner, yaml.Constructor, yaml.max_depth = _Scanner, _Constructor, max_depth
    try:
        with warnings.catch_warnings(action="ignore"):
            root = yaml.compose(text)
            if root is None:
                return None
            if _expanded_size(root, {}) > max_values:
                raise ValueError(f"its aliases expand to more than {max_values:,} values")
            return yaml.constructor.construct_document(root)
    except MarkedYAMLError as error:
        place = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = ", ".join(filter(None, (error.context, error.problem)))
        if isinstance(error, MaxDepthExceededError):
            problem = f"it is nested more than {max_depth} levels deep"
        elif "character '\\t'" in problem:
            problem = "it is indented with a tab, where YAML wants spaces"
        elif "\xa0" in text:
            problem += " (the file has no-break spaces, which YAML does not take for spaces)"
        raise InputError(f"not valid YAML{place}: {problem}") from error
    except RecursionError as error:
        raise InputError("the YAML is nested too deeply, or an alias contains itself") from error
    except Exception as error:  # the loader lets built-in errors through for odd tags, keys and numbers
        raise InputError(f"not valid YAML: {error}") from error


def syntax_error(text: str) -> tuple[int, str] | None:
    """Return the line and the reason of the first error in a stream of documents, whatever their tags."""
    yaml = YAML(typ="safe", pure=True)
    yaml.Scanner = _Scanner
    try:
        with warnings.catch_warnings(action="ignore"):
            for _ in yaml.compose_all(text):
                pass
    except MarkedYAMLError as error:
        return error.problem_mark.line + 1 if error.problem_mark else 1, str(error.problem)
    except Exception:  # An odd character or version, or deep nesting, stops this loader and not every other.
        return None
    return None


def _expanded_size(node: Any, sizes: dict[int, int]) -> int:
    if node.id == "scalar":
        return 1
    if id(node) not in sizes:
        children = node.value if node.id == "sequence" else [part for pair in node.value for part in pair]
        sizes[id(node)] = 1 + sum(_expanded_size(child, sizes) for child in children)
    return sizes[id(node)]
