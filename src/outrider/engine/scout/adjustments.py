"""The facts about an issue that move its score, each with its evidence in words. `rating` has their weights."""

import re
from collections.abc import Iterator

from outrider.engine.scout.backlog import Backlog
from outrider.engine.scout.issue_text import IssueText
from outrider.engine.scout.threads import Thread
from outrider.engine.text import shorten

__all__ = ["find_adjustments"]

_PARKED_MILESTONE = re.compile(
    r"backlog|future|unplanned|unscheduled|someday|icebox|later|wish|long.?term|no timeline|ideas?\b", re.IGNORECASE
)
# A version, a sprint, a quarter or a dated month. `3.x` is a whole series, and promises nothing.
_SCHEDULED_MILESTONE = re.compile(r"\d(?![\d.]*\.x)|\b(?:next|upcoming|current)\b", re.IGNORECASE)

_Found = Iterator[tuple[str, str]]


def find_adjustments(text: IssueText, thread: Thread, backlog: Backlog) -> dict[str, str]:
    """Return the names of the adjustments that apply to an issue, each with its evidence."""
    found = dict(_kind(text))
    found.update(_schedule(text))
    found.update(_backing(text, thread))
    if found.keys().isdisjoint(("invited", "confirmed", "milestone")):
        found.update(_lack_of_backing(text))
    found.update(_report_quality(text))
    found.update(_warnings(text, thread))
    found.update(_work_in_progress(text, thread, backlog))
    found.update(_past_work(text, thread, backlog))
    return found


def _kind(text: IssueText) -> _Found:
    if text.kind in ("bug", "documentation"):
        yield text.kind, text.kind


def _schedule(text: IssueText) -> _Found:
    milestone = shorten(text.issue.milestone, 60)
    if _PARKED_MILESTONE.search(milestone):
        yield "parked", f"in the milestone {milestone}"
    elif _SCHEDULED_MILESTONE.search(milestone):
        yield "milestone", f"planned for {milestone}"
    elif label := text.labels.get("minor") or text.labels.get("stale"):
        yield "parked", f"labelled {label}"


def _backing(text: IssueText, thread: Thread) -> _Found:
    labels = text.labels
    if label := labels.get("invitation") or labels.get("easy") or labels.get("small"):
        yield "invited", f"labelled {label}"
    if label := labels.get("confirmed") or labels.get("urgent"):
        yield "confirmed", f"labelled {label}"
    elif thread.opinion == "confirmed":
        yield "confirmed", "a maintainer backs it"
    if text.issue.by_maintainer:
        yield "by-maintainer", "filed by a maintainer"


def _lack_of_backing(text: IssueText) -> _Found:
    if text.is_backed:
        return
    if "idea" in text.labels or "idea" in text.tags:
        yield "unapproved-feature", "a proposal that nobody has accepted"
    elif text.issue.by_maintainer:
        return
    elif text.kind == "feature":
        yield "unapproved-feature", "a feature that no maintainer has backed"
    if text.reads_as_question:
        yield "unsure", "reads partly as a question"
    elif "wish" in text.phrases:
        yield "unsure", "reads as a wish"


def _report_quality(text: IssueText) -> _Found:
    if text.kind != "feature" and (reproduction := _reproduction(text)):
        yield "reproduction", reproduction
    if path := text.source_file():
        yield "names-code", f"names {shorten(path, 70)}"
    elif "`" not in text.issue.body and "traceback" not in text.phrases and not text.issue.body_omitted:
        yield "unlocated", "shows no code"


def _reproduction(text: IssueText) -> str | None:
    if text.has_section("steps"):
        return "steps to reproduce"
    if "traceback" in text.phrases:
        return "a traceback"
    if text.kind == "bug" and "code-block" in text.phrases:
        return "an example or output"
    return None


def _warnings(text: IssueText, thread: Thread) -> _Found:
    if thread.opinion == "doubted":
        yield "doubted", "a maintainer doubts it"
    if "security" in text.labels or "security" in text.tags:
        yield "security", "a security report, which maintainers may want to handle"
    if label := text.labels.get("hard"):
        yield "hard", f"labelled {label}"


def _work_in_progress(text: IssueText, thread: Thread, backlog: Backlog) -> _Found:
    issue, rivals = text.issue, backlog.rivals
    cited = [f"#{number}" for _, number in thread.citations if rivals.is_open(number)]
    if pulls := rivals.mentioning(issue) or cited:
        yield "open-mention", f"linked with open pull request {pulls[0]}"
    elif lookalike := backlog.lookalike_pulls.get(issue.number):
        yield "lookalike-pr", f"open pull request #{lookalike} reads like it"
    if backlog.shares_its_title(issue):
        yield "same-title", "another open item has the same title"
    if "offer" in text.phrases and not thread.claim:
        yield "author-offers", "its author offers a fix"


def _past_work(text: IssueText, thread: Thread, backlog: Backlog) -> _Found:
    if pulls := backlog.rivals.closing(text.issue, "merged"):
        yield "merged-fix", f"merged pull request {pulls[0]} may have fixed it"
    elif thread.settled:
        yield "settled", f'a comment says "{thread.settled}"'
    if pulls := backlog.rivals.closing(text.issue, "closed"):
        yield "earlier-attempt", f"pull request {pulls[0]} tried and was closed"
    elif thread.claim:
        yield "earlier-attempt", "an earlier claim has lapsed"
