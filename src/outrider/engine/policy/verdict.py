"""What a project says about AI work, and how the verdicts of several documents become one."""

from collections.abc import Iterable
from typing import Literal

from outrider.engine.records import Record, Unread

__all__ = ["OBLIGATIONS", "Condition", "Evidence", "PolicyVerdict", "Stance", "strictest"]

Stance = Literal["banned", "conditional", "unclear", "welcome", "silent"]
Condition = Literal[
    "disclosure",
    "human-review",
    "no-autonomous-agents",
    "no-ai-prose",
    "prior-approval",
    "no-good-first-issues",
    "no-ai-coauthor",
]

OBLIGATIONS: dict[Condition, str] = {
    "disclosure": "Say that AI was used, in the description, a checkbox or a commit trailer.",
    "human-review": "A person must review and understand the change, and be able to explain it.",
    "no-autonomous-agents": "No unsupervised agents, and no wholly or mostly generated pull requests.",
    "no-ai-prose": "Descriptions, issues and replies must be a person's own words.",
    "prior-approval": "Get an accepted issue or a maintainer's consent before starting.",
    "no-good-first-issues": "Do not use AI on issues that are kept for newcomers.",
    "no-ai-coauthor": "Do not name an AI tool in a Co-authored-by trailer.",
}
"""What each condition obliges a contributor to do, in plain words."""

# The strictest first.
_MEANINGS: dict[Stance, str] = {
    "banned": "AI-written contributions are not accepted.",
    "conditional": "Some AI work is accepted, with a duty or a limit.",
    "unclear": "The rule on AI work could not be read.",
    "welcome": "AI work is welcome.",
    "silent": "No rule on AI work was found.",
}


class Evidence(Record, frozen=True):
    """A sentence of a document, without its markup."""

    path: str
    line: int
    text: str
    shows: tuple[str, ...] = ()
    """The conditions that it sets, or else `ban`, `limit`, `permission`, `pointer` or `unread`."""


class PolicyVerdict(Record, frozen=True):
    """A stance on AI-made contributions, with the sentences that show it."""

    stance: Stance = "silent"
    allowed: bool = True
    """False only for `banned`."""
    conditions: tuple[Condition, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    """The sentences that decide the stance come first."""
    elsewhere: tuple[str, ...] = ()
    """Outside addresses at which the project says that its rule lives."""
    skipped: tuple[Unread, ...] = ()

    @property
    def meaning(self) -> str:
        """The stance in plain words."""
        return _MEANINGS[self.stance]

    @property
    def obligations(self) -> list[str]:
        """The conditions in plain words."""
        return [OBLIGATIONS[condition] for condition in self.conditions]


def strictest(verdicts: Iterable[PolicyVerdict]) -> PolicyVerdict:
    """One verdict for several documents: the strictest stance, with the evidence of them all."""
    ranked = sorted(verdicts, key=lambda verdict: list(_MEANINGS).index(verdict.stance))
    stance = ranked[0].stance if ranked else "silent"
    asked = {condition for verdict in ranked for condition in verdict.conditions if stance != "banned"}
    return PolicyVerdict(
        stance,
        allowed=stance != "banned",
        conditions=tuple(condition for condition in OBLIGATIONS if condition in asked),
        evidence=tuple(quote for verdict in ranked for quote in verdict.evidence),
        elsewhere=tuple(dict.fromkeys(address for verdict in ranked for address in verdict.elsewhere)),
        skipped=tuple(unread for verdict in ranked for unread in verdict.skipped),
    )
