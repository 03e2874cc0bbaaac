"""The reasons not to go ahead that come from the operator and from the repository, each with what would remove it."""

from collections.abc import Iterator
from typing import Literal

from outrider.engine.governor.operator import Operator, is_live
from outrider.engine.governor.rules import SubmissionRules
from outrider.engine.governor.state import Pause
from outrider.engine.governor.submission import Action
from outrider.engine.issues import Issue
from outrider.engine.policy.verdict import OBLIGATIONS, Condition, PolicyVerdict
from outrider.engine.records import Record
from outrider.engine.scout.barriers import find_barrier
from outrider.engine.text import shorten
from outrider.engine.times import format_time

__all__ = [
    "CONSENT_CODES",
    "Objection",
    "condition_code",
    "guide_objections",
    "missing_consents",
    "operator_stops",
    "reasons_to_ask",
    "repository_stops",
]

CONSENT_CODES = ("observe_mode_active", "operator_not_live", "repo_not_live")
"""The codes of `missing_consents`. They say why a person is asked, and nothing about the submission."""

_CONDITIONS_FOR_A_PERSON: tuple[Condition, ...] = ("no-autonomous-agents", "prior-approval", "no-ai-prose")
_QUOTE_LENGTH = 600


class Objection(Record, frozen=True):
    code: str
    kind: Literal["stop", "fix", "person"]
    """`stop` denies in every mode, `fix` denies under `enforce`, and `person` leaves the choice to a person."""
    detail: str
    action: str = ""


def operator_stops(operator: Operator, pause: Pause | None) -> Iterator[Objection]:
    """Yield the operator's kill switches that are on."""
    code = "global_kill_switch_active"
    if operator.has_kill_switch_on:
        yield Objection(code, "stop", "The kill switch OUTRIDER_KILL_SWITCH is on.", "Only the operator may unset it.")
    if pause:
        why = f': "{pause.reason}"' if pause.reason else "."
        detail = f"The kill switch is on. The operator paused all submissions at {format_time(pause.since)}{why}"
        yield Objection(code, "stop", detail, "Only the operator may lift it, with `outrider governor resume`.")


def repository_stops(rules: SubmissionRules) -> Iterator[Objection]:
    """Yield the repository's kill switch, opt-out and ban."""
    if rules.goal.kill_switch.paused:
        detail = f'{rules.repo} has its kill switch on: {rules.goal_path} says "killSwitch.paused: true".'
        yield Objection("repo_kill_switch_active", "stop", detail, "Wait until its maintainers lift it.")
    if not rules.goal.miner_enabled:
        detail = f'{rules.repo} wants no agent work: {rules.goal_path} says "minerEnabled: false".'
        yield Objection("repo_opted_out", "stop", detail, "Submit nothing to it.")
    if rules.policy.stance == "banned":
        detail = f"{rules.repo} bans AI-made contributions.{_quote(rules.policy, 'ban')}"
        yield Objection("ai_policy_banned", "stop", detail, "Submit nothing to it.")


def guide_objections(rules: SubmissionRules, issue: Issue | None) -> Iterator[Objection]:
    """Yield what the contributing guide has against a pull request for this issue. None stands for an unread one."""
    barrier = find_barrier(rules.policy, issue)
    if barrier is None:
        return
    code = f"guide_{barrier.code.replace('-', '_')}"
    if barrier.code == "no-pull-requests":
        yield Objection(code, "stop", barrier.detail, barrier.action)
    else:
        yield Objection(code, "fix" if barrier.is_certain else "person", barrier.detail, barrier.action)


def reasons_to_ask(action: Action, operator: Operator, rules: SubmissionRules) -> Iterator[Objection]:
    """Yield what only a person can settle in the AI policy and the settings."""
    yield from _ai_policy_objections(rules.policy)
    if action == "open_issue" and rules.goal.issue_discovery_policy == "discouraged":
        detail = f"{rules.goal_path} discourages agents from opening issues."
        yield Objection("issues_discouraged", "person", detail, "A person must decide whether it is worth filing.")
    # A setting that was not understood may have been a limit, so no default can stand in for it unattended.
    faults = operator.faults + rules.goal_faults
    if action == "open_pr":
        faults += rules.manifest_faults
    for fault in faults:
        yield Objection("settings_not_understood", "person", f"{fault}.", "A person must read the file, or mend it.")


def missing_consents(operator: Operator, rules: SubmissionRules) -> Iterator[Objection]:
    """Yield each of the three consents to unattended writes that is missing."""
    if operator.policy.submission_mode == "observe":
        action = f"The operator can set `submissionMode: enforce` in {operator.policy_path}."
        yield Objection("observe_mode_active", "person", "Observe mode lets nothing through unattended.", action)
    if not operator.is_live:
        action = "The operator can set OUTRIDER_MODE=live where the agent is started."
        yield Objection("operator_not_live", "person", "The operator has not switched live writes on.", action)
    if rules.lacks_default_branch:
        detail = "The clone does not know its default branch, so no opt-in to unattended writes can be read."
        action = "Fetch that branch, and run `git remote set-head origin --auto`."
        yield Objection("repo_not_live", "person", detail, action)
    elif not is_live(rules.goal.execution.live_mode_opt_in):
        file = rules.goal_path or "a goal spec (see outrider's docs/configuration.md)"
        action = f"On the default branch, maintainers can set `execution: {{liveModeOptIn: live}}` in {file}."
        yield Objection("repo_not_live", "person", f"No opt-in to unattended writes was found in {rules.repo}.", action)


def condition_code(condition: Condition) -> str:
    return f"ai_policy_{condition.replace('-', '_')}"


def _ai_policy_objections(policy: PolicyVerdict) -> Iterator[Objection]:
    if policy.stance == "unclear":
        unread = "".join(f" Not read: {skipped.path}: {skipped.reason}." for skipped in policy.skipped)
        detail = f"{policy.meaning}{_quote(policy, 'pointer')}{unread}"
        where = " and ".join(policy.elsewhere) or "the project's rules"
        yield Objection("ai_policy_unclear", "person", detail, f"A person must read {where}.")
    for condition in _CONDITIONS_FOR_A_PERSON:
        if condition in policy.conditions:
            detail = OBLIGATIONS[condition] + _quote(policy, condition)
            yield Objection(condition_code(condition), "person", detail, "A person must see to it.")


def _quote(policy: PolicyVerdict, topic: str) -> str:
    """Quote the sentence of the AI policy on a topic, or else its first."""
    quotes = [quote for quote in policy.evidence if topic in quote.shows] or policy.evidence
    if not quotes:
        return ""
    return f' {quotes[0].place} says: "{shorten(quotes[0].text, _QUOTE_LENGTH)}"'
