"""Which kinds of check a line of a CI file or of a task runner runs."""

from outrider.engine.check.patterns import Regex
from outrider.engine.toolchain.commands import Family, mentioned_families

__all__ = ["checks_in"]

_KINDS: dict[Family, str] = {"test": "tests", "lint": "lint", "all": "lint", "type": "types", "audit": "audit"}
_SEPARATOR = Regex(r"&&|\|\||;")
_NOT_A_RUN = Regex(
    r"^(?:- )?(?:name|description|repo|if|key|components|image|path):|\b(?:install|add|echo|rm|mkdir|grep)\b"
    r"|^[\w-]+:$|^\"[^\"]+\": \"[\^~\d]|^\["
)


def checks_in(line: str) -> list[str]:
    """Return the kinds of check that a line runs."""
    families: set[Family] = set()
    for part in _SEPARATOR.compiled.split(line):
        if not _NOT_A_RUN.search(part.strip()):
            families.update(mentioned_families(part))
    return [kind for family, kind in _KINDS.items() if family in families]
