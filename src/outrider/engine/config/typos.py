"""Typos in settings files. A typo must not lift a limit unnoticed."""

import re
from collections.abc import Iterator

from msgspec import structs

from outrider.engine.config.goal_spec import GoalSpec, KillSwitch
from outrider.engine.config.schema import Node, decode
from outrider.engine.records import Record

__all__ = ["unknown_keys", "with_mended_globs", "with_stated_stops"]

_MIN_SIMILARITY = 0.8
# A key and its value outside a comment, in any case and quoting.
_KEY_AND_VALUE = r"""(?im)^[^#\n]*?\b{}["']?[^\S\n]*[:=][^\S\n]*["'“]?(?:{})\b"""
_OPT_OUT = _KEY_AND_VALUE.format("miner[ _-]?enabled", "false|no|off|0")
_PAUSE = _KEY_AND_VALUE.format("(?:paused|kill[ _-]?switch)", "true|yes|on|1|paused(?![ \"']*:)")


def unknown_keys(kind: type[Record], raw: object) -> Iterator[tuple[str, str | None]]:
    """Yield each dotted key that the schema lacks, with the setting that it resembles if there is one."""
    document = Node(raw, "", [])
    decode(kind, document)
    for key in document.unknown_keys():
        yield key, _closest_setting(kind, key)


def with_stated_stops(goal: GoalSpec, text: str) -> GoalSpec:
    """Add any opt-out or pause that the text states in a form that cannot be parsed, such as `minerEnabled: no`."""
    text = text.replace("\r", "\n")
    return structs.replace(
        goal,
        miner_enabled=goal.miner_enabled and not re.search(_OPT_OUT, text),
        kill_switch=KillSwitch(goal.kill_switch.paused or bool(re.search(_PAUSE, text))),
    )


def with_mended_globs(goal: GoalSpec) -> GoalSpec:
    """Mend the blocked paths that would match nothing: a lone slash, curly quotes, or a byte that was not UTF-8."""
    mended = []
    for written in goal.blocked_paths:
        glob = written.strip("“”‘’").replace("\ufffd", "?")
        if glob.strip("/"):
            mended.append(re.sub(r"^/+", "./", glob))
        elif glob:
            mended.append("**")
    return structs.replace(goal, blocked_paths=tuple(mended))


def _closest_setting(kind: type[Record], key: str) -> str | None:
    from difflib import get_close_matches

    settings = {}
    for name in _dotted_names(kind()):
        settings[_letters(name.rpartition(".")[2])] = name
        settings[_letters(name)] = name
    matches = get_close_matches(_letters(key), settings, 1, _MIN_SIMILARITY)
    return settings[matches[0]] if matches else None


def _dotted_names(record: Record) -> Iterator[str]:
    for name, value in zip(record.__struct_encode_fields__, structs.astuple(record), strict=True):
        yield name
        if isinstance(value, Record):
            yield from (f"{name}.{inner}" for inner in _dotted_names(value))


def _letters(key: str) -> str:
    return re.sub(r"[^a-z]", "", key.lower())
