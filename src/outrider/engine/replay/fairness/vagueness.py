"""Prompts from which nobody could tell what the code should do."""

import re
from collections.abc import Sequence

from outrider.engine.issues import Issue
from outrider.engine.replay.fairness.changes import RealChange
from outrider.engine.replay.fairness.interface import NewName
from outrider.engine.replay.prompts import is_vague
from outrider.engine.work.task_kinds import is_refactoring

__all__ = ["says_too_little"]

# Something made the tests fail, and a subject like these does not say what.
_ABOUT_UPKEEP = re.compile(
    r"(?:\w+(?:\(\w+\))?: )?(?:(?:add|more|improve|update|fix|extend)\w* (?:\w+ ){0,2}(?:tests?|coverage|typing|docs)\b"
    r"|(?:release|prepare|bump|sync|revert)\w* |v?\d+\.\d+\S*$|\S+ (?:pre-?)?release$)|(?:tests?|chore|ci|docs)[(:]",
    re.IGNORECASE,
)
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_]+")
_FILE_NAME = re.compile(r"(?<!\S)\S{0,100}\.(?:json|md|rst|txt|ya?ml|toml|cfg|lock)\b")
_LINES_FOR_EACH_WORD = 3
_MOST_LINES_FOR_SIGNATURES = 20
_MOST_LINES_OF_A_SMALL_CHANGE = 12


def says_too_little(change: RealChange, prompt: str, interface: Sequence[NewName]) -> bool:
    subject, _, body = prompt.partition("\n")
    if _ABOUT_UPKEEP.match(subject) or (is_refactoring(Issue(number=0, title=subject)) and not body.strip()):
        return True
    # A new signature says much of what to write.
    signatures = " ".join(each.declaration for each in interface if each.declaration != each.name)
    requests = [line for line in prompt.split("\n") if not _ABOUT_UPKEEP.match(line.lstrip("*- "))]
    if is_vague(_FILE_NAME.sub("", "\n".join(requests))) and not signatures:
        return True
    # A few words cannot settle all the choices that a large change makes, and its tests check those choices.
    lines = sum(1 for file in change.sources for line in file.added_lines if _WORD.search(line))
    settled = _LINES_FOR_EACH_WORD * len(_WORD.findall(prompt))
    settled += min(_LINES_FOR_EACH_WORD * len(_WORD.findall(signatures)), _MOST_LINES_FOR_SIGNATURES)
    return lines > max(_MOST_LINES_OF_A_SMALL_CHANGE, settled)
