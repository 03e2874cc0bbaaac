"""The main loop: an agent works, its patch is checked, and the problems go back to it.

It knows nothing of issues, branches or the database, so it can run on any workspace and brief.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from msgspec.structs import asdict, replace

from outrider.engine.agents import AgentChoice
from outrider.engine.agents.model import AgentRound, total_usage
from outrider.engine.check.proof import Proof
from outrider.engine.edits import Edits
from outrider.engine.problems import Problem
from outrider.engine.text import last_line, shorten
from outrider.engine.work.moves import NextRound, WorkEnding, is_unfinished, next_move
from outrider.engine.work.patches import patch_id_of
from outrider.engine.work.prompts import round_prompt
from outrider.engine.work.readiness import NOTHING_CHANGED
from outrider.engine.work.records import WorkCaps, WorkItem, WorkRound

__all__ = ["AgentWork", "Journal", "Judgement", "Workplace", "run_rounds"]


class AgentWork(NamedTuple):
    result: AgentRound
    edits: Edits
    """The whole change to the base, and not only this round's."""


class Judgement(NamedTuple):
    problems: tuple[Problem, ...]
    proof: Proof


class Workplace(Protocol):
    def lay_out(self, edits: Edits) -> None:
        """Make the files those of the base with these edits."""

    def run_round(self, move: NextRound, prompt: str) -> AgentWork:
        """Let an agent work on the files that were laid out."""


@dataclass
class Journal:
    """An item's rounds and their patches. This one keeps them in memory; a subclass stores and reports each step."""

    item: WorkItem
    patches: dict[str, Edits] = field(default_factory=dict)

    def patch(self, patch_id: str) -> Edits:
        return self.patches.get(patch_id, {})

    def save(self, item: WorkItem, edits: Edits | None = None) -> None:
        self.item = item
        if edits:
            self.patches[patch_id_of(edits)] = edits

    def begin_round(self, move: NextRound) -> None:
        self.save(replace(self.item, running_agent=move.agent.name))

    def end_round(self, work: AgentWork) -> WorkRound:
        item = self.item
        latest = WorkRound(**asdict(work.result), number=len(item.rounds) + 1, patch_id=patch_id_of(work.edits))
        if is_unfinished(latest, item.rounds):
            item = replace(item, unfinished_rounds=(*item.unfinished_rounds, latest), retry_at=latest.retry_at)
        else:
            item = replace(item, rounds=(*item.rounds, latest))
        usage = total_usage(each.usage for each in item.all_rounds)
        self.save(replace(item, usage=usage, running_agent=None), work.edits)
        return latest

    def add_judgement(self, judgement: Judgement) -> None:
        *earlier, last = self.item.rounds
        checked = replace(last, problems=judgement.problems, proof=judgement.proof)
        self.save(replace(self.item, rounds=(*earlier, checked), proof=judgement.proof))


def run_rounds(
    journal: Journal,
    brief: str,
    agents: Sequence[AgentChoice],
    caps: WorkCaps,
    workplace: Workplace,
    judge: Callable[[WorkRound, Edits], Judgement],
) -> WorkEnding:
    """Go on from the rounds in the journal until a patch passes, or no agent may have another round."""
    unavailable: dict[str, str] = {}
    first_number = len(journal.item.rounds) + 1
    while True:
        rounds = journal.item.rounds
        if rounds and rounds[-1].proof is None:
            last = rounds[-1]
            journal.add_judgement(_known_judgement(rounds) or judge(last, journal.patch(last.patch_id)))

        move = next_move(journal.item, agents, caps, unavailable)
        if isinstance(move, WorkEnding):
            return move

        workplace.lay_out(journal.patch(move.previous.patch_id) if move.previous else {})
        journal.begin_round(move)
        prompt = round_prompt(brief, move, journal.item.rounds, first_number)
        latest = journal.end_round(workplace.run_round(move, prompt))
        if latest not in journal.item.rounds:
            unavailable[latest.agent] = _why_unfinished(latest)


def _known_judgement(rounds: Sequence[WorkRound]) -> Judgement | None:
    """A patch that was refused is not tried again, or a flaky test would let it through in the end."""
    patch_id = rounds[-1].patch_id
    if not patch_id:
        return Judgement((NOTHING_CHANGED,), Proof(status="not-run", reason="nothing changed"))
    for earlier in rounds[:-1]:
        if earlier.patch_id == patch_id and earlier.proof:
            return Judgement(earlier.problems, earlier.proof)
    return None


def _why_unfinished(latest: WorkRound) -> str:
    said = last_line(latest.output)
    if latest.outcome == "crashed" and said:
        return f"{latest.reason}: {shorten(said, 200)}"
    return latest.reason
