"""Finding the submissions in an agent's tool call. Lines that only look like one end here, so this imports little."""

import os
from collections.abc import Mapping

from outrider.engine.hook.submissions import Submission, find_in_line, find_in_mcp_call

__all__ = ["find_submissions"]

_MAX_FILE_BYTES = 2**20


def find_submissions(tool: str, arguments: Mapping[str, object], cwd: str) -> list[Submission]:
    """What a call of one of Claude Code's tools would send to GitHub, each with its absolute folder."""
    line = arguments.get("command")
    if tool.startswith("mcp__") and not isinstance(line, str):
        found = find_in_mcp_call(tool, arguments)
    elif isinstance(line, str):
        if tool == "PowerShell":
            from outrider.engine.toolchain.shell.powershell import from_powershell

            line = from_powershell(line)
        found = find_in_line(line, {**os.environ, "PWD": cwd}, lambda path: _read(_resolve(cwd, path)))
    else:
        return []
    return [submission._replace(folder=_resolve(cwd, submission.folder)) for submission in found]


def _resolve(cwd: str, path: str) -> str:
    return os.path.normpath(os.path.join(cwd, os.path.expanduser(path)))


def _read(path: str) -> str | None:
    """The text of an ordinary file of modest size. A pipe or a device could block."""
    if not os.path.isfile(path):
        return None
    from outrider.errors import InputError
    from outrider.sources.files import read_text

    try:
        return read_text(path, _MAX_FILE_BYTES)
    except (InputError, OSError):
        return None
