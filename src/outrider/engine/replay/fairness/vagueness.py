"""Prompts from which nobody could tell what the code should do."""

import re
from collections.abc import Sequence

from outrider.engine.issues import Issue
from outrider.engine.replay.fairness.interface import NewName
from outrider.engine.replay.prompts import is_vague
from outrider.engine.work.task_kinds import is_refactoring

__all__ = ["says_too_little"]

# Something made the tests fail, and a subject like these does not say what.
_ABOUT_UPKEEP = re.compile(
    r"(?:\w+(?:\(\w+\))?: )?(?:(?:add|more|improve|update|fix|extend)\w* (?:\w+ ){0,2}(?:tests?|coverage|typing|docs)\b"
    r"|(?:release|prepare|bump|sync|revert)\w* |v?\d+\.\d+\S*$)|(?:tests?|chore|ci|docs)[(:]",
    re.IGNORECASE,
)


def says_too_little(prompt: str, interface: Sequence[NewName]) -> bool:
    subject, _, body = prompt.partition("\n")
    if _ABOUT_UPKEEP.match(subject) or (is_refactoring(Issue(number=0, title=subject)) and not body.strip()):
        return True
    # A new signature says much of what to write.
    has_signature = any(each.declaration != each.name for each in interface)
    return is_vague(prompt) and not has_signature
