"""What a project says about AI work, and how the verdicts of several documents become one."""

from collections.abc import Callable, Iterable
from typing import Literal, Self

from msgspec.structs import replace

from outrider.engine.records import Record, Unread

__all__ = ["OBLIGATIONS", "Condition", "Evidence", "PolicyVerdict", "PullRequestRule", "Stance", "strictest"]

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


class Evidence(Record, frozen=True, omit_defaults=True):
    """A sentence of a document, without its markup."""

    path: str
    line: int
    text: str
    shows: tuple[str, ...] = ()
    """The conditions that it sets, or else `ban`, `limit`, `permission`, `pointer` or `unread`."""
    ref: str | None = None
    """The branch or commit that has the sentence, if the work tree does not."""

    @property
    def place(self) -> str:
        """Where the sentence stands, such as `CONTRIBUTING.md:3` or `origin/main:CONTRIBUTING.md:3`."""
        branch = f"{self.ref}:" if self.ref else ""
        return f"{branch}{self.path}:{self.line}"


class PullRequestRule(Record, frozen=True):
    """A rule on whether pull requests are taken at all."""

    kind: Literal["no-pull-requests", "accepted-issue", "assigned-issue"]
    evidence: Evidence
    labels: tuple[str, ...] = ()
    """For `accepted-issue`, the labels that the sentence names. Any one of them marks an issue as accepted."""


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
    pull_requests: tuple[PullRequestRule, ...] = ()
    """These do not change the stance. `scout.barriers` applies them."""

    @property
    def meaning(self) -> str:
        """The stance in plain words."""
        return _MEANINGS[self.stance]

    @property
    def obligations(self) -> list[str]:
        """The conditions in plain words."""
        return [OBLIGATIONS[condition] for condition in self.conditions]

    def with_quotes(self, change: Callable[[Evidence], Evidence]) -> Self:
        """This verdict with `change` applied to each quotation."""
        rules = tuple(replace(rule, evidence=change(rule.evidence)) for rule in self.pull_requests)
        return replace(self, evidence=tuple(map(change, self.evidence)), pull_requests=rules)

    def under(self, prefix: str) -> Self:
        """This verdict with `prefix` before each of its paths."""
        moved = self.with_quotes(lambda quote: replace(quote, path=prefix + quote.path))
        return replace(moved, skipped=tuple(replace(gap, path=prefix + gap.path) for gap in self.skipped))


def strictest(verdicts: Iterable[PolicyVerdict]) -> PolicyVerdict:
    """One verdict for several documents: the strictest stance, with the evidence of them all, each sentence once."""
    ranked = sorted(verdicts, key=lambda verdict: list(_MEANINGS).index(verdict.stance))
    asked: set[Condition] = set()
    quotes: dict[object, Evidence] = {}
    rules: dict[object, PullRequestRule] = {}
    elsewhere: list[str] = []
    skipped: list[Unread] = []
    for verdict in ranked:
        asked.update(verdict.conditions)
        elsewhere += verdict.elsewhere
        skipped += verdict.skipped
        for quote in verdict.evidence:
            quotes.setdefault((quote.path, quote.text, quote.shows), quote)
        for rule in verdict.pull_requests:
            rules.setdefault((rule.kind, rule.evidence.text), rule)

    stance = ranked[0].stance if ranked else "silent"
    if stance == "banned":
        asked.clear()
    elif skipped:
        stance = "unclear"  # What was not read could hold a ban.
    return PolicyVerdict(
        stance,
        allowed=stance != "banned",
        conditions=tuple(condition for condition in OBLIGATIONS if condition in asked),
        evidence=tuple(quotes.values()),
        elsewhere=tuple(dict.fromkeys(elsewhere)),
        skipped=tuple(dict.fromkeys(skipped)),
        pull_requests=tuple(rules.values()),
    )
