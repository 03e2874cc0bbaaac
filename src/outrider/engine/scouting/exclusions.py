"""The facts that rule an issue out. Each is a filter with a reason, and never a factor of the score."""

import re
from collections.abc import Iterator
from datetime import timedelta
from typing import Literal

from outrider.engine.globs import GOAL_SPEC
from outrider.engine.ranking.signals import shared_label
from outrider.engine.scouting.reading import Reading
from outrider.engine.scouting.setting import Setting
from outrider.engine.scouting.threads import Thread
from outrider.engine.text import counted, shorten

__all__ = ["CLAIM_LIFE", "Objection", "Reason", "objections", "repository_objection"]

Reason = Literal[
    "banned",
    "archived",
    "closed-to-prs",
    "opted-out",
    "closed",
    "assigned",
    "open-pr",
    "claimed",
    "spam",
    "empty",
    "declined",
    "maintainer-only",
    "blocked",
    "needs-decision",
    "needs-info",
    "question",
    "tracking",
    "bot",
    "reserved-for-beginners",
    "outside-goal",
]
Objection = tuple[Reason, str]
"""A reason, and the evidence for it."""

CLAIM_LIFE = timedelta(days=30)

_BY_LABEL: dict[str, Reason] = {
    "taken": "claimed",
    "spam": "spam",
    "declined": "declined",
    "maintainer-only": "maintainer-only",
    "blocked": "blocked",
    "needs-decision": "needs-decision",
    "needs-info": "needs-info",
    "question": "question",
    "tracking": "tracking",
}
_BY_TITLE_TAG: dict[str, Reason] = {"question": "question", "tracking": "tracking", "idea": "needs-decision"}
_BY_SUBJECT: dict[Reason, re.Pattern[str]] = {
    "tracking": re.compile(
        r"^(?:(?:tracking|meta|umbrella)[ -]?(?:issue|bug)|tracking for|dependency dashboard)\b"
        r"|(?:^|\d )(?:roadmap|release (?:checklist|schedule|plan(?:ning)?))\b"
        r"|\b(?:tracking issue|meta[ -]?(?:issue|bug))\W*$"
    ),
    "needs-decision": re.compile(
        r"^(?:should (?:we|the|it)|shall we|do we (?:want|need)|decide|discuss|thoughts on)\b"
    ),
    "question": re.compile(
        r"^(?:how (?:to|do|does|can|could|should|would)|(?:a |quick )?questions? (?:about|on|regarding)"
        r"|need help|help (?:with|me|needed)|please help|is there (?:a|any) way|is it possible"
        r"|(?:does|can) any(?:one|body))\b|^(?:help|questions?)\W*$|^(?:请问|如何|怎么)"
    ),
}
_ASKING = re.compile(r"(?:how|what|why|where|when|which|who|is|are|does|do|did|can|could|will|any)\b.*[?？]\W*$")
_PLACEHOLDER = re.compile(
    r"\W*(?:(?:new |your )?(?:issue|bug|feature)?(?: ?(?:title|report|request))?(?: here)?"
    r"|test(?:ing)?|hi|hello|asdf\w*|untitled)\W*"
)
_PHONE = re.compile(r"\d(?:[\W_]{0,3}\d){9}")
_NUMBER = re.compile(r"\W{0,4}(\d{1,15})\b")
_LEAST_TASKS = 4
_FEWEST_OWN_CHARACTERS = 12


def repository_objection(setting: Setting) -> Objection | None:
    """Why none of a repository's issues may be offered."""
    if not setting.policy.allowed:
        return "banned", "the repository does not accept AI-written contributions"
    if setting.repository.archived:
        return "archived", "the repository is archived"
    if not setting.repository.accepts_pulls:
        return "closed-to-prs", "the repository takes no pull requests from outside"
    if not setting.goal.miner_enabled:
        return "opted-out", "the repository's goal spec opts out"
    return None


def objections(reading: Reading, thread: Thread, setting: Setting) -> Iterator[Objection]:
    """Why an open issue is not to be offered, the firmest reason first."""
    yield from _taken(reading, thread, setting)
    yield from _noise(reading)
    yield from (
        (reason, f"labelled {reading.labels[key]}") for key, reason in _BY_LABEL.items() if key in reading.labels
    )
    yield from _waiting(reading, setting)
    yield from _not_a_task(reading, thread)
    yield from _against_the_rules(reading, setting)


def _taken(reading: Reading, thread: Thread, setting: Setting) -> Iterator[Objection]:
    issue, claim = reading.issue, thread.claim
    if issue.assignees:
        yield "assigned", f"assigned to {', '.join(issue.assignees)}"
    if pulls := setting.rivals.of(issue, "closes", "open"):
        yield "open-pr", f"an open pull request closes it: {', '.join(pulls)}"
    if claim and setting.now - (claim.at or issue.updated_at or setting.now) <= CLAIM_LIFE:
        was_dropped = any(setting.rivals.states.get(number) == "closed" for number in claim.pulls)
        if not was_dropped:
            yield "claimed", f'{claim.author or "someone"} wrote "{shorten(claim.sentence, 100)}"'


def _noise(reading: Reading) -> Iterator[Objection]:
    issue = reading.issue
    if issue.by_maintainer or reading.is_backed:
        return
    if (
        (lures := reading.phrases.all("spam"))
        and "code-block" not in reading.phrases
        and "steps" not in reading.phrases
    ):
        phones = len(_PHONE.findall(issue.title + issue.body[:2_000]))
        if 2 * len(set(lures)) + min(len(lures), 3) + 2 * min(phones, 2) >= 7:
            yield "spam", f"it advertises: {', '.join(sorted(set(lures))[:3])}"
    is_blank = reading.own_characters < _FEWEST_OWN_CHARACTERS
    if not reading.subject or (reading.is_thin and _PLACEHOLDER.fullmatch(reading.subject)):
        yield "empty", "its title was never filled in"
    elif is_blank and (reading.template_lines >= 3 or issue.body.lstrip().startswith("<!--")):
        yield "empty", "its template was never filled in"


def _waiting(reading: Reading, setting: Setting) -> Iterator[Objection]:
    issue = reading.issue
    if issue.open_blockers:
        yield "blocked", f"blocked by {counted(issue.open_blockers, 'open issue')}"
    for following in reading.phrases.after("waits", 24):
        if (blocker := _NUMBER.match(following)) and int(blocker[1]) in setting.open_numbers:
            yield "blocked", f"it waits for #{blocker[1]}, which is open"
    if issue.locked:
        yield "maintainer-only", "its conversation is locked"
    if "idea" in reading.labels and not reading.is_backed:
        yield "needs-decision", f"labelled {reading.labels['idea']}"


def _not_a_task(reading: Reading, thread: Thread) -> Iterator[Objection]:
    issue, phrases = reading.issue, reading.phrases
    if issue.sub_issues:
        yield "tracking", f"it has {counted(issue.sub_issues, 'sub-issue')}"
    if "tracking" in phrases or len(phrases.all("task")) >= _LEAST_TASKS:
        yield "tracking", "its body lists other work"
    if reading.is_backed or thread.confirmed:
        return
    if issue.by_bot and "bug" not in reading.labels:
        yield "bot", f"filed by {issue.author}"
    yield from (
        (reason, f"its title says {reading.tags[key]}") for key, reason in _BY_TITLE_TAG.items() if key in reading.tags
    )
    yield from ((reason, "going by its title") for reason, form in _BY_SUBJECT.items() if form.search(reading.subject))
    if reading.kind != "bug" and _ASKING.match(reading.subject):
        yield "question", "its title is a question"
    if reading.is_thin and ("asks" in phrases or (reading.kind == "feature" and "trouble" in phrases)):
        yield "question", "it asks for help, and describes no change"


def _against_the_rules(reading: Reading, setting: Setting) -> Iterator[Objection]:
    for_beginners = reading.labels.get("beginner") or reading.labels.get("easy")
    if for_beginners and "no-good-first-issues" in setting.policy.conditions:
        yield "reserved-for-beginners", f"labelled {for_beginners}, which the AI policy keeps for people"
    if label := shared_label(reading.issue.labels, setting.goal.blocked_labels):
        yield "outside-goal", f"the goal spec blocks the label {label}"
    for path in reading.paths() if setting.goal.blocked_paths else ():
        if GOAL_SPEC.matches_any(setting.goal.blocked_paths, path):
            yield "outside-goal", f"the goal spec blocks {path}"
