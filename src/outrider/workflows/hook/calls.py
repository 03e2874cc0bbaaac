"""Finding the submissions in an agent's tool call. Lines that only look like one end here, so this imports little."""

import os
from collections.abc import Mapping

from outrider.engine.governor.submission import Submission
from outrider.engine.hook.mcp_tools import find_in_mcp_call
from outrider.engine.hook.submissions import find_in_line

__all__ = ["find_submissions"]

_MAX_FILE_BYTES = 2**20


def find_submissions(tool: str, arguments: Mapping[str, object], cwd: str) -> list[Submission]:
    """Return what a call of an agent's tool would send to GitHub, with absolute folders."""
    line = arguments.get("command")
    if isinstance(line, str):
        if tool.lower() == "powershell":
            from outrider.engine.toolchain.shell.powershell import from_powershell

            line = from_powershell(line)
        found = find_in_line(line, {**os.environ, "PWD": cwd}, lambda path: _read(_resolve(cwd, path)))
    else:
        found = find_in_mcp_call(tool, arguments)
    return [_with_absolute_folders(submission, cwd) for submission in found]


def _with_absolute_folders(submission: Submission, cwd: str) -> Submission:
    commits = []
    for commit in submission.commits:
        adds = tuple(add._replace(folder=_resolve(cwd, add.folder)) for add in commit.adds)
        commits.append(commit._replace(adds=adds))
    return submission._replace(folder=_resolve(cwd, submission.folder), commits=tuple(commits))


def _resolve(cwd: str, path: str) -> str:
    return os.path.normpath(os.path.join(cwd, os.path.expanduser(path)))


def _read(path: str) -> str | None:
    """Return the text of an ordinary file of modest size. A pipe or a device could block."""
    if not os.path.isfile(path):
        return None
    from outrider.errors import InputError
    from outrider.sources.files import read_text

    try:
        return read_text(path, _MAX_FILE_BYTES)
    except (InputError, OSError):
        return None
