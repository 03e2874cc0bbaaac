"""AI-policy fatigue: a soft, reversible sign that maintainers are tiring of AI contributions. It never bans."""

import math
from collections.abc import Iterable
from datetime import datetime
from typing import Literal, NamedTuple

from outrider.engine.numbers import add_up, r6
from outrider.engine.policy import PolicyVerdict, classify_texts
from outrider.engine.records import Record
from outrider.engine.text import counted, escape_markdown, fold, markdown_table, word_pattern
from outrider.engine.times import DAY, format_time

__all__ = [
    "Adjustment",
    "DocChange",
    "Fatigue",
    "FatigueEvidence",
    "FatigueVerdict",
    "Level",
    "PullOutcome",
    "is_policy_document",
    "measure_fatigue",
    "render_fatigue",
]

Level = Literal["defer", "deprioritize", "watch", "none"]
Adjustment = Literal["defer", "deprioritize", "none"]


class _Tier(NamedTuple):
    least_score: float
    adjustment: Adjustment
    recheck_after_hours: int
    multiplier: float


_TIERS: dict[Level, _Tier] = {
    "defer": _Tier(0.72, "defer", 12, 0.05),
    "deprioritize": _Tier(0.40, "deprioritize", 24, 0.35),
    "watch": _Tier(0.18, "deprioritize", 48, 0.7),
    "none": _Tier(0, "none", 168, 1),
}
_CLUSTER = "terse_ai_attributed_rejection_cluster"
_DEFER_WITH_CLUSTER = 0.58
_ATTRIBUTION = word_pattern(
    r"(?:ai[-\s]?|(?:llm|chatgpt|copilot|codex|claude)[-\s]+)(?:generated|assisted|authored)",
    r"(?:automation|bot)[-\s]?(?:generated|submitted|authored)",
)
_AI_LANGUAGE = word_pattern(
    "ai|llm|automation", r"(?:automated|generated)\s+(?:prs?|pull requests|contributions?)", "generated code"
)
_POLICY_DOCUMENTS = ("contributing", "ai-usage", "ai_usage", "ai-policy", "ai_policy")


class PullOutcome(Record, frozen=True):
    """A pull request's metadata. Its body and comments are never read."""

    state: str = ""
    title: str = ""
    labels: tuple[str, ...] = ()
    author_login: str = ""
    created_at: datetime | None = None
    closed_at: datetime | None = None
    merged_at: datetime | None = None
    review_decision: str = ""
    close_reason: str = ""
    maintainer_response: str = ""

    @property
    def is_refused_ai_work(self) -> bool:
        refused = fold(self.state) in ("closed", "rejected", "declined") and not self.merged_at
        return refused and bool(_ATTRIBUTION.search(" ".join((self.title, *self.labels, self.author_login))))

    @property
    def is_terse(self) -> bool:
        return (
            fold(self.maintainer_response) in ("terse_rejection", "template_rejection")
            or fold(self.review_decision) == "changes_requested"
            or fold(self.close_reason) in ("spam", "not_planned")
        )


class DocChange(Record, frozen=True):
    path: str = ""
    changed_at: datetime | None = None
    added_text: str = ""
    added_phrases: tuple[str, ...] = ()

    @property
    def adds_ai_language(self) -> bool:
        """A policy document gained words about AI that fall short of a ban."""
        text = " ".join((self.added_text, *self.added_phrases)).strip()
        mentions_ai = is_policy_document(self.path) and bool(_AI_LANGUAGE.search(text))
        return mentions_ai and classify_texts({"CONTRIBUTING.md": text}).allowed


class FatigueEvidence(Record, frozen=True):
    kind: str = ""
    weight: float = 0
    summary: str = ""
    observed_at: datetime | None = None


class Fatigue(Record, frozen=True):
    level: Level = "none"
    priority_adjustment: Adjustment = "none"
    score: float = 0
    recheck_after_hours: int | float = _TIERS["none"].recheck_after_hours
    evidence: tuple[FatigueEvidence, ...] = ()

    @property
    def multiplier(self) -> float:
        return _TIERS[self.level].multiplier


class FatigueVerdict(PolicyVerdict, frozen=True):
    """The verdict on an AI policy, with the fatigue beside it."""

    source: str = "none"
    """The document that decides the stance."""
    fatigue: Fatigue = Fatigue()


def is_policy_document(path: str) -> bool:
    return fold(path).replace("\\", "/").rpartition("/")[2].partition(".")[0] in _POLICY_DOCUMENTS


def measure_fatigue(pulls: Iterable[PullOutcome], changes: Iterable[DocChange], now: datetime) -> Fatigue:
    """Pull requests count in full whatever their age, so pass only recent ones."""
    evidence = _refusal_evidence([pull for pull in pulls if pull.is_refused_ai_work])
    is_clustered = any(item.kind == _CLUSTER for item in evidence)
    evidence += [_change_evidence(change, now) for change in changes if change.adds_ai_language]
    score = r6(add_up(item.weight for item in evidence))
    level = next(level for level, tier in _TIERS.items() if score >= tier.least_score)
    if is_clustered and score >= _DEFER_WITH_CLUSTER:
        level = "defer"
    return Fatigue(level, _TIERS[level].adjustment, score, _TIERS[level].recheck_after_hours, tuple(evidence))


def _refusal_evidence(refused: list[PullOutcome]) -> list[FatigueEvidence]:
    if not refused:
        return []
    summary = f"{counted(len(refused), 'pull request')} marked as AI work closed without merging"
    evidence = [_pull_evidence("ai_attributed_closed_pr", min(0.35, 0.18 + len(refused) / 20), summary, refused)]
    terse = [pull for pull in refused if pull.is_terse]
    if len(terse) >= 2:
        weight = min(0.62, 0.45 * len(terse) / len(refused) + min(0.17, len(terse) / 20))
        summary = f"{len(terse)} of them turned down briefly, or as unwanted"
        evidence.append(_pull_evidence(_CLUSTER, weight, summary, terse))
    return evidence


def _change_evidence(change: DocChange, now: datetime) -> FatigueEvidence:
    recency = math.exp(-max(0, (now - change.changed_at) / DAY) / 30) if change.changed_at else 0.35
    summary = f"{change.path} gained wording about AI"
    return FatigueEvidence("recent_ai_doc_language", r6(0.28 * recency), summary, change.changed_at)


def render_fatigue(verdict: FatigueVerdict) -> str:
    """The verdict and its evidence as Markdown."""
    fatigue = verdict.fatigue
    rows = [
        (
            item.kind,
            f"{item.weight:.6f}",
            format_time(item.observed_at) if item.observed_at else "unknown",
            item.summary,
        )
        for item in fatigue.evidence
    ]
    lines = [
        "# AI-policy fatigue",
        "",
        f"- AI contributions: {'allowed' if verdict.allowed else 'not allowed'}",
        f"- Policy source: {escape_markdown(verdict.source) or 'none'}",
        f"- Level: {fatigue.level}",
        f"- Priority adjustment: {fatigue.priority_adjustment}",
        f"- Score: {fatigue.score:.6f}",
        f"- Check again after: {fatigue.recheck_after_hours:g} hours",
        "",
        markdown_table(("Evidence", "Weight", "Observed", "Summary"), rows) or "Evidence: none.",
    ]
    return "\n".join(lines) + "\n"


def _pull_evidence(kind: str, weight: float, summary: str, pulls: list[PullOutcome]) -> FatigueEvidence:
    latest = max(filter(None, (pull.closed_at or pull.created_at for pull in pulls)), default=None)
    return FatigueEvidence(kind, r6(weight), summary, latest)
