"""What the author of a faulty settings file plainly meant. A slip of the pen must not lift a limit unnoticed."""

import re
from collections.abc import Iterator

from msgspec import structs

from outrider.engine.config.goal_spec import GoalSpec, KillSwitch
from outrider.engine.config.schema import Setting, decode
from outrider.engine.records import Record

__all__ = ["unknown_keys", "with_plain_stops", "with_working_globs"]

_LEAST_LIKENESS = 0.8
# A key and its value outside a comment, in any case and quoting.
_SAYS = r"""(?im)^[^#\n]*?\b{}["']?[^\S\n]*[:=][^\S\n]*["'“]?(?:{})\b"""
_OPTS_OUT = _SAYS.format("miner[ _-]?enabled", "false|no|off|0")
_PAUSES = _SAYS.format("(?:paused|kill[ _-]?switch)", "true|yes|on|1|paused(?![ \"']*:)")


def unknown_keys(kind: type[Record], raw: object) -> Iterator[tuple[str, str | None]]:
    """Each dotted key that the schema lacks, with the setting that it resembles if there is one."""
    document = Setting(raw, "", [])
    decode(kind, document)
    for key in document.unknown_keys():
        from difflib import get_close_matches

        known = {_letters(form): name for name in _names(kind()) for form in (name.rpartition(".")[2], name)}
        yield key, next(map(known.get, get_close_matches(_letters(key), known, 1, _LEAST_LIKENESS)), None)


def with_plain_stops(goal: GoalSpec, text: str) -> GoalSpec:
    """The goal spec with any opt-out or pause that its text states, though in a form that cannot be parsed."""
    text = text.replace("\r", "\n")
    return structs.replace(
        goal,
        miner_enabled=goal.miner_enabled and not re.search(_OPTS_OUT, text),
        kill_switch=KillSwitch(goal.kill_switch.paused or bool(re.search(_PAUSES, text))),
    )


def with_working_globs(goal: GoalSpec) -> GoalSpec:
    """Mend the blocked paths that could match nothing for a leading slash, curly quotes or a byte of a code page."""
    globs = (glob.strip("“”‘’").replace("\ufffd", "?") for glob in goal.blocked_paths)
    return structs.replace(goal, blocked_paths=tuple(glob.lstrip("/") or "**" for glob in globs if glob))


def _names(record: Record) -> Iterator[str]:
    for name, value in zip(record.__struct_encode_fields__, structs.astuple(record), strict=True):
        yield name
        yield from (f"{name}.{inner}" for inner in _names(value)) if isinstance(value, Record) else ()


def _letters(key: str) -> str:
    return re.sub(r"[^a-z]", "", key.lower())
