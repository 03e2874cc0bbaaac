"""An issue's five factors: the metadata signals, moved by named adjustments for what real issues show."""

from collections.abc import Iterator
from datetime import datetime
from functools import cache
from typing import Literal, NamedTuple

from outrider.engine.globs import GOAL_SPEC
from outrider.engine.issues import Issue
from outrider.engine.scout import signals
from outrider.engine.scout.factors import Factors
from outrider.engine.scout.reading import Kind, Reading
from outrider.engine.scout.setting import USUAL_PACE_DAYS, Setting
from outrider.engine.scout.threads import Thread
from outrider.engine.text import counted, shorten
from outrider.engine.times import whole_days

__all__ = ["ADJUSTMENTS", "Adjustment", "Rating", "rate"]


class Adjustment(NamedTuple):
    factor: Literal["potential", "feasibility", "dup_risk"]
    weight: float
    """A positive weight closes that share of the gap to 1. A negative one takes that share off."""


ADJUSTMENTS = {
    "confirmed": Adjustment("potential", 0.40),
    "reproduction": Adjustment("potential", 0.20),
    "traceback": Adjustment("potential", 0.15),
    "cause": Adjustment("potential", 0.20),
    "names-code": Adjustment("potential", 0.20),
    "names-line": Adjustment("potential", 0.10),
    "patch": Adjustment("potential", 0.12),
    "expected": Adjustment("potential", 0.08),
    "regression": Adjustment("potential", 0.10),
    "affects-others": Adjustment("potential", 0.20),
    "affects-many": Adjustment("potential", 0.40),
    "by-maintainer": Adjustment("potential", 0.20),
    "urgent": Adjustment("potential", 0.20),
    "easy": Adjustment("potential", 0.20),
    "small": Adjustment("potential", 0.10),
    "unapproved-feature": Adjustment("potential", -0.40),
    "unclear-kind": Adjustment("potential", -0.20),
    "unsure": Adjustment("potential", -0.30),
    "minor": Adjustment("potential", -0.15),
    "stale": Adjustment("potential", -0.30),
    "doubted": Adjustment("potential", -0.50),
    "security": Adjustment("potential", -0.30),
    "thin": Adjustment("feasibility", -0.25),
    "unlocated": Adjustment("feasibility", -0.15),
    "flaky": Adjustment("feasibility", -0.20),
    "platform": Adjustment("feasibility", -0.25),
    "hard": Adjustment("feasibility", -0.40),
    "earlier-attempt": Adjustment("feasibility", -0.15),
    "open-mention": Adjustment("dup_risk", 0.50),
    "lookalike-pr": Adjustment("dup_risk", 0.35),
    "merged-fix": Adjustment("dup_risk", 0.60),
    "merged-mention": Adjustment("dup_risk", 0.25),
    "settled": Adjustment("dup_risk", 0.60),
    "author-offers": Adjustment("dup_risk", 0.30),
    "old-claim": Adjustment("dup_risk", 0.10),
}

# Of two issues with the same evidence, the one that says it more briefly is the smaller job.
_COST_OF_A_CHARACTER, _MOST_FOR_LENGTH = 1e-5, 0.15
_BY_LABEL = ("urgent", "easy", "small", "minor", "stale", "hard")

_Found = Iterator[tuple[str, str]]
"""Adjustments by name, each with its evidence in words."""


class Rating(NamedTuple):
    score: float
    factors: Factors
    reasons: tuple[str, ...]
    adjustments: tuple[str, ...]


def rate(reading: Reading, thread: Thread, setting: Setting) -> Rating:
    issue, now = reading.issue, setting.now
    wanted = setting.goal.wanted_paths
    paths = tuple(path for path in reading.paths() if GOAL_SPEC.matches_any(wanted, path)) if wanted else ()
    candidate = signals.Candidate(
        updated_at=_last_activity(issue),
        title=issue.title,
        labels=issue.labels,
        comments_count=issue.comments_count,
        candidate_paths=paths,
    )
    factors = {
        "potential": _label_potential(
            reading.kind, "invitation" in reading.labels, thread.confirmed or "confirmed" in reading.labels
        ),
        "feasibility": signals.feasibility(candidate, now),
        "lane_fit": signals.metadata_lane_fit(candidate, setting.goal),
        "freshness": signals.freshness_at(candidate.age(now) * USUAL_PACE_DAYS / setting.pace_days),
        "dup_risk": max(setting.title_risks[issue.number], setting.competition),
    }
    found = dict((*_evidence(reading, thread), *_doubts(reading, thread), *_rivalry(reading, thread, setting)))
    for name in found:
        factor, weight = ADJUSTMENTS[name]
        factors[factor] += weight * (1 - factors[factor] if weight > 0 else factors[factor])
    factors["feasibility"] *= 1 - min(_MOST_FOR_LENGTH, len(issue.body) * _COST_OF_A_CHARACTER)
    factors["potential"] *= setting.policy.fatigue.multiplier
    reasons = (*_openers(reading, setting, paths), *found.values(), *_closers(candidate, reading, setting))
    result = Factors(**factors)
    return Rating(result.score, result, reasons, tuple(found))


def _last_activity(issue: Issue) -> datetime | None:
    """A bot's comment changes `updated_at`, but does not make an issue fresh."""
    updated = issue.updated_at or issue.created_at
    if not (updated and issue.comments and issue.comments[-1].by_bot):
        return updated
    if whole_days(issue.comments[-1].created_at or updated, updated):  # something else has happened since
        return updated
    return max(filter(None, (post.created_at for post in (issue, *issue.comments) if not post.by_bot)), default=updated)


@cache
def _label_potential(kind: Kind | None, is_invited: bool, is_confirmed: bool) -> float:
    """The potential signal, from labels as it spells them. Any wish is called a feature, so one needs backing."""
    kinds = [kind] if kind and (kind != "feature" or is_confirmed) else []
    return signals.label_potential([*kinds, "help wanted"] if is_invited else kinds)


def _openers(reading: Reading, setting: Setting, wanted_paths: tuple[str, ...]) -> Iterator[str]:
    if reading.kind:
        yield reading.kind
    if label := reading.labels.get("invitation"):
        yield f"labelled {label}"
    if label := signals.shared_label(reading.issue.labels, setting.goal.preferred_labels):
        yield f"the goal spec prefers {label}"
    if wanted_paths:
        yield f"the goal spec wants work in {wanted_paths[0]}"


def _evidence(reading: Reading, thread: Thread) -> _Found:
    issue, labels, phrases = reading.issue, reading.labels, reading.phrases
    if "confirmed" in labels or thread.confirmed:
        yield "confirmed", f"labelled {labels['confirmed']}" if "confirmed" in labels else "a maintainer backs it"
    elif issue.by_maintainer:
        yield "by-maintainer", "filed by a maintainer"
    if reading.kind != "feature":
        if reading.has_section("steps"):
            yield "reproduction", "steps to reproduce"
        elif reading.kind == "bug" and "code-block" in phrases:
            yield "reproduction", "an example or output"
        if "traceback" in phrases:
            yield "traceback", "a traceback"
        if reading.has_section("cause"):
            yield "cause", "suggests a cause or a fix"
        if "patch" in phrases:
            yield "patch", "shows a patch"
        if "regression" in labels or "regression" in phrases:
            yield "regression", "a regression"
    if reading.has_section("expected"):
        yield "expected", "says what is expected"
    if path := reading.source_file():
        yield "names-code", f"names {shorten(path, 70)}"
        if "line" in phrases or f"{path}:" in issue.body:
            yield "names-line", "points to lines"
    elif "`" not in issue.body and "traceback" not in phrases and not issue.body_omitted:
        yield "unlocated", "shows no code"
    if others := max(thread.others_affected, issue.upvotes):
        yield "affects-many" if others >= 3 else "affects-others", f"affects {counted(others, 'other')}"
    for meaning, label in labels.items():
        if meaning in _BY_LABEL:
            yield meaning, f"labelled {label}"


def _doubts(reading: Reading, thread: Thread) -> _Found:
    labels = reading.labels
    is_backed = "invitation" in labels or "confirmed" in labels or thread.confirmed or reading.issue.by_maintainer
    if reading.kind == "feature" and not is_backed:
        yield "unapproved-feature", "no maintainer has backed it"
    elif reading.kind is None and "invitation" not in labels:
        yield "unclear-kind", "not plainly a bug or a task"
    ends_by_asking = reading.kind is None and ("asks" in reading.phrases or "?" in reading.issue.body[-60:])
    if not is_backed and (ends_by_asking or reading.subject.endswith("?")):
        yield "unsure", "reads partly as a question"
    if thread.doubted:
        yield "doubted", "a maintainer doubts it"
    if "security" in labels or "security" in reading.tags:
        yield "security", "a security report, which maintainers may want to handle"
    if "platform" in reading.title or "platform" in labels:
        yield "platform", "may need a particular system"
    if reading.is_thin:
        yield "thin", "a short description"
    if "flaky" in reading.phrases:
        yield "flaky", "may be hard to reproduce"


def _rivalry(reading: Reading, thread: Thread, setting: Setting) -> _Found:
    issue, rivals = reading.issue, setting.rivals.of(reading.issue)
    cited = [f"#{number}" for _, number in thread.citations if setting.rivals.is_open(number)]
    if pulls := rivals.get(("mentions", "open"), cited):
        yield "open-mention", f"linked with open pull request {pulls[0]}"
    elif lookalike := setting.lookalike_pulls.get(issue.number):
        yield "lookalike-pr", f"open pull request #{lookalike} reads like it"
    if pulls := rivals.get(("closes", "merged"), []):
        yield "merged-fix", f"merged pull request {pulls[0]} may have fixed it"
    elif pulls := rivals.get(("mentions", "merged"), []):
        yield "merged-mention", f"merged pull request {pulls[0]} mentions it"
    if pulls := rivals.get(("closes", "closed"), []):
        yield "earlier-attempt", f"pull request {pulls[0]} tried and was closed"
    if thread.settled:
        yield "settled", f'a comment says "{thread.settled}"'
    if thread.claim:
        yield "old-claim", "an earlier claim has lapsed"
    elif "offer" in reading.phrases:
        yield "author-offers", "its author offers a fix"


def _closers(candidate: signals.Candidate, reading: Reading, setting: Setting) -> Iterator[str]:
    if len(reading.issue.body) * _COST_OF_A_CHARACTER >= 0.05:
        yield "a long description"
    if setting.title_risks[reading.issue.number]:
        yield "its title overlaps another's"
    if setting.policy.fatigue.multiplier < 1:
        yield f"AI-policy fatigue is at {setting.policy.fatigue.level}"
    age = candidate.age(setting.now)
    yield "undated" if not candidate.updated_at else f"active {counted(int(age), 'day')} ago" if age else "active today"
