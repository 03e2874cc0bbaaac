"""What an agent is told in each round, and the summary that it is asked to leave."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from outrider.engine.check.feedback import agent_feedback
from outrider.engine.text import fence
from outrider.engine.work.moves import NextRound, rounds_by
from outrider.engine.work.records import WorkRound

__all__ = ["AgentSummary", "find_summary", "round_prompt"]

_HOW_TO_WORK = """\
## How your work is judged

You are in a copy of the repository, and nobody will answer a question. Leave your change in its files. Do not push, \
and do not open a pull request.

If the task is about what the code does, first reproduce it in a test beside the project's own, and see that test \
fail. Then change the code. Your patch is accepted only if a test fails without the change and passes with it, and no \
other test breaks. If the task itself asks only for a refactoring, no test has to fail first, and every test must keep \
the values that it expects. Remove any scratch file before you stop.

End your last message with a block that opens with a line `<pull-request>` and closes with a line `</pull-request>`. \
In it, write a commit subject of at most 72 characters, a blank line, and a few plain sentences on the cause and the \
change."""
_SUMMARY = re.compile(r"^[ \t]*<pull-request>[ \t]*\n(.*?)\n[ \t]*</pull-request>", re.MULTILINE | re.DOTALL)


class AgentSummary(NamedTuple):
    """An agent's own words. They are not trusted."""

    subject: str
    text: str


def round_prompt(brief: str, move: NextRound, finished: Sequence[WorkRound], first_number: int) -> str:
    """Return a round's prompt. An agent that resumes its conversation has the brief already.

    `first_number` is the round with which this process began. A conversation from before that may have been lost.
    """
    own = rounds_by(move.agent.name, finished)
    previous = move.previous
    is_finished = previous in own
    if previous and is_finished and _knows_the_brief(previous, first_number):
        return _sent_back(previous)
    parts = [brief.strip(), _HOW_TO_WORK]
    if own:
        parts.append(_sent_back(own[-1]))
    elif finished and finished[-1].patch_id:
        lead = "Another agent's patch was refused for these problems. It has been taken out, and you start afresh."
        parts.append(f"## An earlier try\n\n{lead}\n\n{fence(agent_feedback(finished[-1].problems))}")
    if not is_finished and _has_edits(previous):
        parts.append("## Your unfinished work\n\nYou were interrupted. Your edits are in the files; finish them.")
    return "\n\n".join(parts)


def find_summary(rounds: Sequence[WorkRound], folder: str) -> AgentSummary | None:
    """Return the latest summary by the agent of the last round.

    `folder` holds the agent's copy. Paths in that are made relative, since they name the user's home folder.
    """
    for each in reversed(rounds_by(rounds[-1].agent, rounds)):
        if blocks := _SUMMARY.findall(each.output.replace("\r\n", "\n")):
            block = re.sub(rf"{re.escape(folder)}/\w+", ".", blocks[-1])
            subject, _, text = block.strip().partition("\n")
            return AgentSummary(subject.strip(), text.strip())
    return None


def _has_edits(previous: WorkRound | None) -> bool:
    return previous is not None and bool(previous.patch_id)


def _knows_the_brief(previous: WorkRound, first_number: int) -> bool:
    return previous.conversation is not None and previous.number >= first_number


def _sent_back(last: WorkRound) -> str:
    lead = "Your patch is still in the files. Fix these problems in it, and end with the `<pull-request>` block again."
    return f"## Your patch was sent back\n\n{lead}\n\n{fence(agent_feedback(last.problems))}"
