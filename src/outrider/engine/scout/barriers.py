"""Whether a project's guide lets a pull request through, whoever or whatever wrote it."""

import re

from outrider.engine.issues import Issue
from outrider.engine.policy.verdict import PolicyVerdict, PullRequestRule
from outrider.engine.records import Record

__all__ = ["Barrier", "find_barrier"]

_ACCEPTING_LABELS = ("confirmed", "invitation", "beginner")
"""Meanings in labels.toml."""
_ASK_FOR_ACCEPTANCE = "Choose such an issue, or ask a maintainer to accept this one."


class Barrier(Record, frozen=True):
    """Why the guide does not let a pull request through."""

    rule: PullRequestRule
    detail: str
    """A sentence for people, with the quotation."""
    action: str
    is_certain: bool
    """False if a person could know better: the issue was not at hand, or the guide names no sign of acceptance."""

    @property
    def code(self) -> str:
        """`no-pull-requests`, `accepted-issue` or `assigned-issue`."""
        return self.rule.kind


def find_barrier(policy: PolicyVerdict, issue: Issue | None = None, login: str = "") -> Barrier | None:
    """What in the guide stands against a pull request for this issue, or None if nothing does.

    `issue` is None if there is none, or it was not read. `login` is the contributor's, if it is known.
    """
    rules: dict[str, list[PullRequestRule]] = {"no-pull-requests": [], "accepted-issue": [], "assigned-issue": []}
    for rule in policy.pull_requests:
        rules[rule.kind].append(rule)
    if closed := rules["no-pull-requests"]:
        return _barrier(closed[0], "The project takes no pull requests", "Do not open one.", is_certain=True)
    if rules["accepted-issue"] and (barrier := _unless_accepted(rules["accepted-issue"], issue, login)):
        return barrier
    if rules["assigned-issue"] and not (issue and _is_assigned(issue, login)):
        summary = "The project takes pull requests only for an issue that is assigned to their author"
        is_certain = issue is not None and (bool(login) or not issue.assignees)
        return _barrier(rules["assigned-issue"][0], summary, "Ask to be assigned first.", is_certain=is_certain)
    return None


def _unless_accepted(rules: list[PullRequestRule], issue: Issue | None, login: str) -> Barrier | None:
    """A guide often says this twice, and names its labels only once."""
    if naming := [rule for rule in rules if rule.labels]:
        return _unless_labelled(naming, issue)
    if issue and (_seems_accepted(issue) or _is_assigned(issue, login)):
        return None
    summary = "The project takes pull requests only for issues that a maintainer has accepted"
    return _barrier(rules[0], summary, _ASK_FOR_ACCEPTANCE, is_certain=False)


def _unless_labelled(rules: list[PullRequestRule], issue: Issue | None) -> Barrier | None:
    labels = list(dict.fromkeys(label for rule in rules for label in rule.labels))
    if issue and any(_is_same_label(wanted, label) for wanted in labels for label in issue.labels):
        return None
    summary = f"The project takes pull requests only for issues labelled {' or '.join(labels)}"
    return _barrier(rules[0], summary, _ASK_FOR_ACCEPTANCE, is_certain=issue is not None)


def _seems_accepted(issue: Issue) -> bool:
    # Few guides come this far, and the hook must not pay for loading these.
    from outrider.engine.scout.issue_text import label_meanings
    from outrider.engine.scout.threads import is_invited

    return not label_meanings(issue).keys().isdisjoint(_ACCEPTING_LABELS) or is_invited(issue)


def _is_assigned(issue: Issue, login: str) -> bool:
    return login.lower() in (name.lower() for name in issue.assignees)


def _is_same_label(wanted: str, label: str) -> bool:
    """A guide may leave out a label's group, and write `accepted` for `status: accepted`."""
    name = re.split(r"[:/]|^\w-", label)[-1]
    return _words(wanted) in (_words(label), _words(name))


def _words(label: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", label.lower()))


def _barrier(rule: PullRequestRule, summary: str, action: str, *, is_certain: bool) -> Barrier:
    return Barrier(rule, f'{summary}. {rule.evidence.place}: "{rule.evidence.text}"', action, is_certain)
