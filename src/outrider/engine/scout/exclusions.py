"""The facts that rule an issue out. Each is a filter with a reason, and never a factor of the score."""

import re
from collections.abc import Iterator
from datetime import timedelta
from typing import Literal

from outrider.engine.globs import GOAL_SPEC
from outrider.engine.scout.reading import Reading
from outrider.engine.scout.setting import Setting
from outrider.engine.scout.signals import shared_label
from outrider.engine.scout.threads import Thread
from outrider.engine.text import counted, shorten

__all__ = ["Objection", "Reason", "objections", "repository_objection"]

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

_CLAIM_LIFE = timedelta(days=30)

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
_BY_OPENING: dict[Reason, re.Pattern[str]] = {
    "tracking": re.compile(r"(?:tracking for|(?:v?[\d.]+ )?roadmap)\b"),
    "needs-decision": re.compile(r"(?:should (?:we|the|it)|shall we|do we (?:want|need)|decide|discuss|thoughts on)\b"),
    "question": re.compile(
        r"(?:how (?:to|do|does|can|could|should|would)|(?:a |quick )?questions? (?:about|on|regarding)"
        r"|need help|help (?:with|me|needed)|please help|is there (?:a|any) way|is it possible"
        r"|(?:does|can) any(?:one|body))\b|(?:help|questions?)\W*$|请问|如何|怎么"
    ),
}
_ASKING = re.compile(r"(?:how|what|why|where|when|which|who|is|are|does|do|did|can|could|will|any)\b.*[?？]\W*$")
_PLACEHOLDER = re.compile(
    r"\W*(?:(?:new |your )?(?:issue|bug|feature)?(?: ?(?:title|report|request))?(?: here)?"
    r"|test(?:ing)?|hi|hello|asdf\w*|untitled)\W*"
)
_WORD = re.compile(r"\w")
_PHONE = re.compile(r"(?:\+\W{0,3}\d|\b1\W{1,3}8|\(\d|\b8(?=\d\d\W))(?:[\W_]{0,3}\d){9}")
_HEADING = re.compile(r"^(?:#{1,6} |\*\*)", re.MULTILINE)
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
    for meaning, label in reading.labels.items():
        if meaning in _BY_LABEL:
            yield _BY_LABEL[meaning], f"labelled {label}"
    yield from _waiting(reading, setting)
    yield from _not_a_task(reading, thread)
    yield from _against_the_rules(reading, setting)


def _taken(reading: Reading, thread: Thread, setting: Setting) -> Iterator[Objection]:
    issue, claim = reading.issue, thread.claim
    if issue.assignees:
        yield "assigned", f"assigned to {', '.join(issue.assignees)}"
    if pulls := setting.rivals.of(issue).get(("closes", "open")):
        yield "open-pr", f"an open pull request closes it: {', '.join(pulls)}"
    known = setting.rivals.pulls
    for author, number in thread.citations:
        if author and setting.rivals.is_open(number) and known[number].author == author:
            yield "claimed", f"{author} pointed to their open pull request #{number}"
    is_recent = claim and setting.now - (claim.at or issue.updated_at or setting.now) <= _CLAIM_LIFE
    if claim and is_recent and not any(number in known and known[number].state == "closed" for number in claim.cited):
        yield "claimed", f'{claim.author or "someone"} wrote "{shorten(claim.sentence, 100)}"'


def _noise(reading: Reading) -> Iterator[Objection]:
    issue, subject = reading.issue, reading.subject
    if "spam" in reading.phrases or "sales" in reading.phrases:
        yield from _spam(reading)
    if not _WORD.search(subject) or (reading.is_thin and _PLACEHOLDER.fullmatch(subject)):
        yield "empty", "its title was never filled in"
    if reading.own_characters >= _FEWEST_OWN_CHARACTERS or issue.by_maintainer or issue.body_omitted:
        return
    if "<!--" in issue.body or len(_HEADING.findall(issue.body)) > 1:
        yield "empty", "its template was never filled in"
    if subject.isascii() and " " not in issue.title.strip():
        yield "empty", "it has one word for a title, and no description"


def _spam(reading: Reading) -> Iterator[Objection]:
    """A shop's own issues speak of refunds and coupons too, so those words need a phone number or a surer sign."""
    issue, phrases = reading.issue, reading.phrases
    sure, sales = (phrases.found(kind) if kind in phrases else [] for kind in ("spam", "sales"))
    has_phone = bool(_PHONE.search(f"{issue.title} {issue.body[:2_000]}"))
    signs = min(len(sure), 2) + len(set(sure)) + min(len(set(sales)), 2) + 2 * has_phone
    if signs >= 4 and not (reading.shows_code or issue.by_maintainer or reading.has_section("steps")):
        yield "spam", f"it advertises: {', '.join(list(dict.fromkeys(sure + sales))[:3])}"


def _waiting(reading: Reading, setting: Setting) -> Iterator[Objection]:
    issue = reading.issue
    if issue.open_blockers:
        yield "blocked", f"blocked by {counted(issue.open_blockers, 'open issue')}"
    for following in reading.phrases.after("waits", 24) if "waits" in reading.phrases else ():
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
    if "tracking" in phrases or (len(phrases.get("task", ())) >= _LEAST_TASKS and reading.kind != "bug"):
        yield "tracking", "its body lists other work"
    if "tracking" in reading.title and reading.kind != "bug":
        yield "tracking", "going by its title"
    if reading.is_backed or thread.confirmed:
        return
    if issue.by_bot and "bug" not in reading.labels:
        yield "bot", f"filed by {issue.author}"
    for meaning, tag in reading.tags.items():
        if meaning in _BY_TITLE_TAG:
            yield _BY_TITLE_TAG[meaning], f"its title says {tag}"
    for reason, opening in _BY_OPENING.items():
        if opening.match(reading.subject):
            yield reason, "going by its title"
    if reading.kind != "bug":
        yield from _questions(reading)


def _questions(reading: Reading) -> Iterator[Objection]:
    """A bug report may ask for help too, so these hold only for what is not one."""
    issue, phrases = reading.issue, reading.phrases
    if _ASKING.match(reading.subject):
        yield "question", "its title is a question"
    if issue.by_maintainer or issue.association == "CONTRIBUTOR":
        return
    if reading.kind is None and ("?" in reading.subject or (reading.is_thin and "asks" in phrases)):
        yield "question", "it asks something, and reports no fault"
    if reading.kind == "feature" and reading.is_thin and ("trouble" in phrases or "asks" in phrases):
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
