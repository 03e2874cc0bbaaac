"""An environment that does not lead an agent or a judge to the real change."""

import os
import re
from collections.abc import Sequence

from outrider.sources.git import detached_environment

__all__ = ["sealed_environment"]

# Our own settings lead to the stored tasks, and those of direnv and CI name the repository and its commits.
_REVEALING = re.compile(
    r"(?:OUTRIDER|DIRENV)_.*|OLDPWD|_|GIT_(?!EXEC_PATH|SSL).*|(?:GITHUB|CI|CIRCLE|BUILDKITE)_(?!.*TOKEN).*"
)
_PATH = re.compile(r"/[^\s:;,'\"]{1,4096}")  # It may follow a flag such as -I, and lead through a symlink.


def sealed_environment(clues: Sequence[str]) -> dict[str, str]:
    """Return this process's environment without the variables, or entries of a search path, that mention a clue."""
    clue = re.compile(rf"(?<![\w.-])(?:{'|'.join(map(re.escape, clues))})(?![\w.-])")

    def mentions_clue(text: str) -> bool:
        return bool(clue.search(text)) or any(clue.match(os.path.realpath(path)) for path in _PATH.findall(text))

    environment = {}
    for name, value in detached_environment().items():
        if name.endswith("PATH"):
            value = os.pathsep.join(entry for entry in value.split(os.pathsep) if not mentions_clue(entry))
        if not (_REVEALING.fullmatch(name) or mentions_clue(value)):
            environment[name] = value
    return environment
