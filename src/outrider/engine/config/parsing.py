"""From the text of a settings file to a complete spec. Nothing here raises, whatever the input."""

from typing import Generic, TypeVar

from outrider.engine.config.schema import Node, decode
from outrider.engine.documents import load_json, load_yaml
from outrider.engine.records import Record
from outrider.errors import InputError

__all__ = ["NOTHING_SET", "NOT_A_MAPPING", "Parsed", "load_settings", "parse_content", "parse_value", "places"]

NOT_A_MAPPING = "the document must be a mapping of keys to values; the defaults are used"
NOTHING_SET = "the document sets nothing that differs from the defaults"

_R = TypeVar("_R", bound=Record)


class Parsed(Record, Generic[_R], frozen=True):
    present: bool
    """The spec differs from the defaults."""
    spec: _R
    warnings: tuple[str, ...] = ()


def places(*stems: str, extensions: tuple[str, ...] = ("yml", "json")) -> tuple[str, ...]:
    """Return the paths that a repository's file may have, in order: hidden at its root, or in `.github`."""
    return tuple(f"{at}{stem}.{extension}" for stem in stems for extension in extensions for at in (".", ".github/"))


def load_settings(content: object, max_bytes: int, *, flow_yaml: bool = False) -> tuple[object, tuple[str, ...]]:
    """Return the value of a file's text, or None and a warning.

    Text that opens with a bracket is JSON. With `flow_yaml` it is trimmed, and may be YAML if it is not JSON.
    """
    if not isinstance(content, str):
        return None, () if content is None else ("the content must be text; the defaults are used",)
    text = content.removeprefix("\ufeff")
    trimmed = text.strip()
    if not trimmed:
        return None, ()
    if len(content.encode(errors="surrogatepass")) > max_bytes:
        return None, (f"the file is larger than {max_bytes:,} bytes; the defaults are used",)
    try:
        return _load(trimmed if flow_yaml else text, flow_yaml), ()
    except InputError as error:
        return None, (f"{error}; the defaults are used",)


def parse_value(kind: type[_R], raw: object) -> Parsed[_R]:
    if not isinstance(raw, dict):
        return Parsed(False, kind(), () if raw is None else (NOT_A_MAPPING,))
    warnings: list[str] = []
    spec = decode(kind, Node(raw, "", warnings))
    if spec == kind():
        return Parsed(False, spec, (*warnings, NOTHING_SET))
    return Parsed(True, spec, tuple(warnings))


def parse_content(kind: type[_R], content: object, max_bytes: int) -> Parsed[_R]:
    raw, warnings = load_settings(content, max_bytes)
    return Parsed(False, kind(), warnings) if warnings else parse_value(kind, raw)


def _load(text: str, flow_yaml: bool) -> object:
    if text.lstrip().startswith(("{", "[")):
        try:
            return load_json(text)
        except InputError:
            if not flow_yaml:
                raise
    return load_yaml(text)
