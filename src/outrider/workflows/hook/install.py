"""Adding the guard of submissions alone to one of Claude Code's settings files."""

import os
import shlex
from pathlib import Path
from typing import Any

from outrider.engine.agents.setup import CLAUDE_MATCHER, hook_group
from outrider.engine.documents import load_json, value_at
from outrider.engine.init.entries import find_hooks, is_own_guard, remove_handler
from outrider.engine.init.json_text import append_item
from outrider.engine.records import Record
from outrider.errors import InputError
from outrider.sources.files import StrPath, read_text, write_atomically
from outrider.sources.programs import missing_program, own_program

__all__ = ["Installation", "install_hook"]

_EVENT = "PreToolUse"


class Installation(Record, frozen=True):
    path: str
    command: str
    """What Claude Code will run."""
    changed: bool
    """False if the hook was there already."""
    disabled: bool
    """The file has `disableAllHooks`, so the hook will not run."""


def install_hook(settings: StrPath) -> Installation:
    """Add the hook to a settings file, which is created if it is missing. All else in it is kept.

    Raises `InputError`, and changes nothing, if the file does not hold settings.
    """
    path = os.path.expanduser(settings)
    if path == "-":
        raise InputError("name a settings file, such as .claude/settings.local.json")
    text = read_text(path) if os.path.exists(path) else ""
    try:
        if "\ufffd" in text and "\ufffd".encode() not in Path(path).read_bytes():
            raise InputError("some of its bytes are not UTF-8, and would be lost")
        new_text, command = _with_hook(text if text.strip() else "{}\n")
    except InputError as error:
        raise InputError(f"{path}: {error}; nothing was changed, so mend it and try again") from error
    if new_text != text:
        write_atomically(path, new_text.encode())
    return Installation(path, command, new_text != text, disabled=load_json(new_text).get("disableAllHooks") is True)


def _with_hook(text: str) -> tuple[str, str]:
    """Return the settings with the hook in place of any earlier one, and the hook's command."""
    document = load_json(text)
    group: dict[str, Any] = hook_group("tool", shlex.join([*own_program(), "hook"]))
    for path, command in reversed(list(find_hooks(document, _EVENT))):
        if not is_own_guard(command):
            continue
        if not missing_program(command):
            if value_at(document, path[:3]).get("matcher") in (CLAUDE_MATCHER, "*", "", None):
                return text, command
            group["hooks"] = [value_at(document, path)]  # The user may have wrapped it, or set variables.
        text = remove_handler(text, path)
    if "hooks" not in document:
        text = append_item(text, (), {}, "hooks")
    if _EVENT not in document.get("hooks", {}):
        text = append_item(text, ("hooks",), [], _EVENT)
    return append_item(text, ("hooks", _EVENT), group), group["hooks"][0]["command"]
