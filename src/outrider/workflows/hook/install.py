"""Adding the hook to one of Claude Code's settings files."""

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

from outrider.engine.documents import load_json
from outrider.engine.records import Record
from outrider.engine.toolchain.shell import parse_shell
from outrider.errors import InputError
from outrider.sources.files import StrPath, read_text, write_atomically

__all__ = ["Installation", "install_hook"]

_MATCHER = "^(Bash|PowerShell|Monitor|mcp__.*)$"
_TIMEOUT_SECONDS = 30
_OURS = re.compile(r"""(?:^|[\s/\\'"])outrider(?:\.exe)?['"]?\s+hook\s*$""")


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
        document = _parse_settings(path, text)
        events = _expect(document.setdefault("hooks", {}), dict)
        command, changed = _add_hook(_expect(events.setdefault("PreToolUse", []), list))
    except InputError as error:
        raise InputError(f"{path}: {error}; nothing was changed, so mend it and try again") from error
    if changed:
        write_atomically(path, _in_style_of(text, document))
    return Installation(path, command, changed, disabled=document.get("disableAllHooks") is True)


def _parse_settings(path: str, text: str) -> Any:
    if "\ufffd" in text and "\ufffd".encode() not in Path(path).read_bytes():
        raise InputError("some of its bytes are not UTF-8, and would be lost")
    return _expect(load_json(text), dict) if text.strip() else {}


def _add_hook(groups: list[Any]) -> tuple[str, bool]:
    """Put the hook among the groups in place of any earlier one. Return its command, and whether that is a change."""
    handler: dict[str, Any] = {"type": "command", "command": _command(), "timeout": _TIMEOUT_SECONDS}
    for group, hook in _our_hooks(groups):
        if not _is_gone(hook["command"]):
            handler = hook  # The user may have wrapped it, or set variables.
            if group.get("matcher") in (_MATCHER, "*", "", None):
                return hook["command"], False
        group["hooks"].remove(hook)
        if not group["hooks"]:
            groups.remove(group)
    groups.append({"matcher": _MATCHER, "hooks": [handler]})
    return handler["command"], True


def _our_hooks(groups: list[Any]) -> list[tuple[Any, Any]]:
    """Return each handler that runs outrider, with its group."""
    found = []
    for group in groups:
        for hook in _expect(_expect(group, dict).get("hooks", []), list):
            if _OURS.search(str(_expect(hook, dict).get("command"))):
                found.append((group, hook))
    return found


def _expect(value: object, kind: type) -> Any:
    if not isinstance(value, kind):
        raise InputError('settings are shaped like {"hooks": {"PreToolUse": [{"hooks": [...]}]}}')
    return value


def _is_gone(command: str) -> bool:
    programs = (called.argv[0] for called in parse_shell(command))
    return any(os.path.isabs(program) and not os.path.exists(program) for program in programs)


def _command() -> str:
    """Name outrider by its whole path, since a hook that is not on the agent's PATH lets every call through."""
    script = shutil.which("outrider", path=str(Path(sys.executable).parent)) or shutil.which("outrider")
    program, *options = [script] if script else [sys.executable, "-P", "-m", "outrider"]
    return shlex.join([Path(program).absolute().as_posix(), *options, "hook"])


def _in_style_of(text: str, document: object) -> bytes:
    indent = re.search(r"(?m)^[ \t]+", text)
    written = json.dumps(document, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
    return written.replace("\n", "\r\n" if "\r\n" in text else "\n").encode(errors="backslashreplace")
