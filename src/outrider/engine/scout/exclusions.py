"""The facts that rule an issue out. Each is a filter with a reason, and never a factor of the score."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import chain
from typing import Literal, cast

from outrider.engine.config.goal_spec import GoalSpec
from outrider.engine.globs import blocking_pattern
from outrider.engine.issues import Issue, Repository
from outrider.engine.policy.verdict import PolicyVerdict
from outrider.engine.scout.backlog import Backlog
from outrider.engine.scout.barriers import find_barrier
from outrider.engine.scout.issue_text import IssueText, label_meanings, named_paths
from outrider.engine.scout.signals import shared_label
from outrider.engine.scout.threads import Thread, WorkClaim
from outrider.engine.scout.vocabulary import cited_numbers, plain_words
from outrider.engine.text import counted, shorten

__all__ = ["Objection", "Reason", "claim_objection", "issue_objection", "repository_objection", "rule_objection"]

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
    "discussion",
    "tracking",
    "bot",
    "accepted-issue",
    "assigned-issue",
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
    "no-task": "discussion",
}
_BY_TITLE_TAG: dict[str, Reason] = {"question": "question", "tracking": "tracking", "discussion": "needs-decision"}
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
_TALK = (
    r"(?:talk|discuss|chat|brainstorm|(?:collect|gather|share|hear|get) (?:\w+ )?(?:feedback|ideas|opinions|thoughts))"
)
_NO_TASK_SENTENCES = (
    r"\bnothing (?:here )?to (?:code|implement)\b(?! (?:on|in|for|against|from|with)\b)",
    r"\bnothing to (?:fix|do) here",
    r"\bno (?:code|coding|pr|pull request|implementation)(?: changes?| work)? (?:is |are )?(?:needed|required|expected)"
    r"(?: here| for this(?: issue| one)?)(?:\W*$|[,;:])",
    r"\b(?:open|fil|creat|start)(?:ing|ed) this(?: issue| thread)? (?:just |only )?"
    rf"(?:to (?:start|have|open) a (?:\w+ )?(?:conversation|discussion)|as a (?:place|space|forum) to {_TALK})",
    r"\bthis (?:issue |thread )?(?:is not|isn't) (?:an? )?(?:task|work item|coding task|actionable)\b",
    r"\b(?:not|neither) a bug(?: report)?,? n?or (?:a )?feature(?: request)?\b",
    rf"\bthis (?:issue |thread )?is (?:just |only |meant |meant as |intended as )?"
    rf"(?:(?:an? |the )(?:\w+ )?(?:place|space|forum|thread) (?:to {_TALK}|for (?:\w+ )?(?:discuss|feedback|question))"
    r"|for discuss|(?:an? |the )(?:open |general )?(?:discussion|poll|survey|announcement|feedback thread)\b)",
    rf"\buse this (?:issue|thread|space) (?:to {_TALK}|for (?:\w+ )?(?:discuss|feedback|question))",
    r"\b(?:discussion|informational) only\b|\b(?:just|only) (?:here )?for discussion\b",
)
_NO_TASK = re.compile("|".join(_NO_TASK_SENTENCES))
_TALK_TITLE = re.compile(
    r"\bmegathread\b|\b(?:discussion|feedback|appreciation) thread\W*$|^(?:general|open) (?:discussion|feedback)\b"
    r"|^(?:looking for|call for|seeking) (?:\w+[- ])?(?:maintainers?|contributors|volunteers|sponsors|feedback)\b"
    r"|^(?:new )?maintainers? (?:wanted|needed)|^introduce yourself|^who(?:'s| is) using\b|^share your\b"
    r"|^(?:the )?(?:future|state|status) of (?:the|this) (?:project|repo)"
    r"|^(?:thank you|thanks)(?:\W*$| for (?:this|the|all))"
)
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


def repository_objection(repository: Repository, policy: PolicyVerdict, goal: GoalSpec) -> Objection | None:
    """Why none of a repository's issues may be offered."""
    if not policy.allowed:
        return "banned", "the repository does not accept AI-written contributions"
    if repository.archived:
        return "archived", "the repository is archived"
    if not repository.accepts_pulls:
        return "closed-to-prs", "the repository takes no pull requests from outside"
    barrier = find_barrier(policy)
    if barrier and barrier.code == "no-pull-requests":
        return "closed-to-prs", barrier.detail
    if not goal.miner_enabled:
        return "opted-out", "the repository's goal spec opts out"
    return None


def issue_objection(text: IssueText, thread: Thread, backlog: Backlog) -> Objection | None:
    """The firmest reason against an open issue that holds at any time and under any rules."""
    objections = chain(
        _taken(text.issue, thread, backlog),
        _spam(text),
        _empty(text),
        _labelled(text),
        _refused(text, thread),
        _waiting(text, backlog),
        _tracking(text),
        _discussion(text),
    )
    objection = next(objections, None)
    if objection or text.is_backed or thread.opinion == "confirmed":
        return objection
    return next(chain(_not_accepted_as_task(text), _questions(text)), None)


def claim_objection(issue: Issue, claim: WorkClaim, backlog: Backlog, now: datetime) -> Objection | None:
    """A claim lapses with time, or when the pull request that it names is closed."""
    if now - (claim.at or issue.updated_at or now) > _CLAIM_LIFE:
        return None
    pulls = backlog.rivals.pulls
    if any(number in pulls and pulls[number].state == "closed" for number in cited_numbers(claim.sentence)):
        return None
    return "claimed", f'{claim.author or "someone"}: "{shorten(claim.sentence, 100)}"'


def rule_objection(issue: Issue, policy: PolicyVerdict, goal: GoalSpec) -> Objection | None:
    """What the repository's guide, AI policy or goal spec has against one issue."""
    if policy.pull_requests and (barrier := find_barrier(policy, issue)):
        return cast(Reason, barrier.code), barrier.detail
    if "no-good-first-issues" in policy.conditions:
        meanings = label_meanings(issue)
        if label := meanings.get("beginner") or meanings.get("easy"):
            return "reserved-for-beginners", f"labelled {label}, which the AI policy keeps for people"
    return _outside_goal(issue, goal)


def _outside_goal(issue: Issue, goal: GoalSpec) -> Objection | None:
    if label := shared_label(issue.labels, goal.blocked_labels):
        return "outside-goal", f"the goal spec blocks the label {label}"
    if goal.blocked_paths:
        for path in named_paths(issue):
            if blocking_pattern(goal.blocked_paths, path):
                return "outside-goal", f"the goal spec blocks {path}"
    return None


def _taken(issue: Issue, thread: Thread, backlog: Backlog) -> Iterator[Objection]:
    rivals = backlog.rivals
    if issue.assignees:
        yield "assigned", f"assigned to {', '.join(issue.assignees)}"
    if pulls := rivals.closing(issue, "open"):
        yield "open-pr", f"an open pull request closes it: {', '.join(pulls)}"
    for author, number in thread.citations:
        if author and rivals.is_open(number) and rivals.pulls[number].author == author:
            yield "claimed", f"{author} pointed to their open pull request #{number}"


def _spam(text: IssueText) -> Iterator[Objection]:
    """A shop's own issues speak of refunds and coupons too, so those words need a phone number or a surer sign."""
    issue = text.issue
    sure, sales = text.phrases.found("spam"), text.phrases.found("sales")
    if not (sure or sales) or text.shows_code or issue.by_maintainer:
        return
    signs = min(len(sure), 2) + len(set(sure)) + min(len(set(sales)), 2)
    if _PHONE.search(f"{issue.title} {issue.body[:2_000]}"):
        signs += 2
    if signs >= 4 and not text.has_section("steps"):
        examples = list(dict.fromkeys(sure + sales))[:3]
        yield "spam", f"it advertises: {', '.join(examples)}"


def _empty(text: IssueText) -> Iterator[Objection]:
    issue, subject = text.issue, text.subject
    if not _WORD.search(subject) or (text.is_thin and _PLACEHOLDER.fullmatch(subject)):
        yield "empty", "its title was never filled in"
    if text.own_characters < _FEWEST_OWN_CHARACTERS and not (issue.by_maintainer or issue.body_omitted):
        yield from _no_description(issue)


def _no_description(issue: Issue) -> Iterator[Objection]:
    if "<!--" in issue.body or len(_HEADING.findall(issue.body)) > 1:
        yield "empty", "its template was never filled in"
    if issue.title.isascii() and " " not in issue.title.strip():
        yield "empty", "it has one word for a title, and no description"


def _labelled(text: IssueText) -> Iterator[Objection]:
    for meaning, label in text.labels.items():
        if meaning in _BY_LABEL:
            yield _BY_LABEL[meaning], f"labelled {label}"


def _refused(text: IssueText, thread: Thread) -> Iterator[Objection]:
    """Labels have no dates, so one that accepts the issue is taken to answer "not yet". It never answers "no"."""
    refusal = thread.refusal
    if refusal and not (refusal.reason == "needs-decision" and text.is_backed):
        yield refusal.reason, f'the maintainers say "{shorten(refusal.sentence, 150)}"'


def _waiting(text: IssueText, backlog: Backlog) -> Iterator[Objection]:
    issue = text.issue
    if issue.open_blockers:
        yield "blocked", f"blocked by {counted(issue.open_blockers, 'open issue')}"
    for following in text.phrases.after("waits", 24):
        blocker = _NUMBER.match(following)
        if blocker and int(blocker[1]) in backlog.open_numbers:
            yield "blocked", f"it waits for #{blocker[1]}, which is open"
    if issue.locked:
        yield "maintainer-only", "its conversation is locked"


def _tracking(text: IssueText) -> Iterator[Objection]:
    issue, phrases = text.issue, text.phrases
    if issue.sub_issues:
        yield "tracking", f"it has {counted(issue.sub_issues, 'sub-issue')}"
    lists_tasks = len(phrases.get("task", ())) >= _LEAST_TASKS
    if "tracking" in phrases or (lists_tasks and text.kind != "bug"):
        yield "tracking", "its body lists other work"
    if "tracking" in text.title and text.kind != "bug":
        yield "tracking", "going by its title"


def _discussion(text: IssueText) -> Iterator[Objection]:
    """An issue that says that it is no task is none, whatever labels invite people to it."""
    if text.kind == "bug" and text.shows_code:
        return  # A report that shows its fault is a task, whatever else it says.
    for sentence in text.phrases.sentences("no-task"):
        if _NO_TASK.search(plain_words(sentence)):
            yield "discussion", f'it says "{shorten(sentence, 150)}"'
    if "no-task" in text.tags or _TALK_TITLE.search(text.subject):
        yield "discussion", "going by its title"


def _not_accepted_as_task(text: IssueText) -> Iterator[Objection]:
    issue = text.issue
    if _is_bots_report(text):
        yield "bot", f"filed by {issue.author}"
    if "discussion" in text.labels and text.kind in (None, "feature"):
        yield "needs-decision", f"labelled {text.labels['discussion']}"
    for meaning, tag in text.tags.items():
        if meaning in _BY_TITLE_TAG:
            yield _BY_TITLE_TAG[meaning], f"its title says {tag}"
    for reason, opening in _BY_OPENING.items():
        if opening.match(text.subject):
            yield reason, "going by its title"


def _is_bots_report(text: IssueText) -> bool:
    """An app files dashboards and digests. A bot's ordinary account may also have imported people's real issues."""
    issue = text.issue
    if issue.author.endswith("[bot]"):
        return "bug" not in text.labels
    return issue.by_bot and text.kind is None and not issue.comments_count


def _questions(text: IssueText) -> Iterator[Objection]:
    """A bug report may ask for help too, so these hold only for what is not one."""
    if text.kind == "bug":
        return
    if _ASKING.match(text.subject):
        yield "question", "its title is a question"
    if not (text.issue.by_maintainer or text.issue.association == "CONTRIBUTOR"):
        yield from _visitors_questions(text)


def _visitors_questions(text: IssueText) -> Iterator[Objection]:
    asks_briefly = text.is_thin and "asks" in text.phrases
    if text.kind is None and ("?" in text.subject or asks_briefly):
        yield "question", "it asks something, and reports no fault"
    if text.kind == "feature" and (asks_briefly or (text.is_thin and "trouble" in text.phrases)):
        yield "question", "it asks for help, and describes no change"
