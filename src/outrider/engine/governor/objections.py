"""The reasons not to go ahead, each with what would remove it."""

import math
from collections.abc import Iterator
from typing import Literal

from outrider.engine.governor.rates import RatePolicies
from outrider.engine.governor.stages import Ruling
from outrider.engine.governor.standing import Operator, Rules, Standing
from outrider.engine.governor.switches import resolve_action_mode
from outrider.engine.policy.verdict import OBLIGATIONS, Condition
from outrider.engine.records import Record
from outrider.engine.text import shorten
from outrider.engine.times import format_time

__all__ = [
    "Objection",
    "fault_objections",
    "limit_objections",
    "mode_objections",
    "rule_objections",
    "switch_objections",
]

_NEED_A_PERSON: tuple[Condition, ...] = ("no-autonomous-agents", "prior-approval", "no-ai-prose")
_QUOTE_LENGTH = 600


class Objection(Record, frozen=True):
    code: str
    kind: Literal["stop", "fix", "person"]
    """`stop` denies in every mode, `fix` denies under `enforce`, and `person` leaves the choice to a person."""
    detail: str
    action: str = ""


def switch_objections(operator: Operator, standing: Standing) -> Iterator[Objection]:
    code = "global_kill_switch_active"
    if resolve_action_mode(operator.kill_switch_env).mode == "paused":
        yield Objection(code, "stop", "The kill switch OUTRIDER_KILL_SWITCH is on.", "Only the operator may unset it.")
    if pause := standing.pause:
        why = f': "{pause.reason}"' if pause.reason else "."
        detail = f"The kill switch is on. The operator paused all submissions at {format_time(pause.since)}{why}"
        yield Objection(code, "stop", detail, "Only the operator may lift it, with `outrider governor resume`.")


def rule_objections(action: str, rules: Rules) -> Iterator[Objection]:
    """What the repository's goal spec and AI policy have against any such action."""
    goal, policy = rules.goal, rules.policy
    if goal.kill_switch.paused:
        detail = f'{rules.repo} has its kill switch on: {rules.goal_path} says "killSwitch.paused: true".'
        yield Objection("repo_kill_switch_active", "stop", detail, "Wait until its maintainers lift it.")
    if not goal.miner_enabled:
        detail = f'{rules.repo} wants no agent work: {rules.goal_path} says "minerEnabled: false".'
        yield Objection("repo_opted_out", "stop", detail, "Submit nothing to it.")
    if policy.stance == "banned":
        detail = f"{rules.repo} bans AI-made contributions.{_quote(rules, 'ban')}"
        yield Objection("ai_policy_banned", "stop", detail, "Submit nothing to it.")
    if policy.stance == "unclear":
        unread = "".join(f" Not read: {skipped.path}: {skipped.reason}." for skipped in policy.skipped)
        detail = f"{policy.meaning}{_quote(rules, 'pointer')}{unread}"
        where = " and ".join(policy.elsewhere) or "the project's rules"
        yield Objection("ai_policy_unclear", "person", detail, f"A person must read {where}.")
    for condition in _NEED_A_PERSON:
        if condition in policy.conditions:
            code = f"ai_policy_{condition.replace('-', '_')}"
            yield Objection(
                code, "person", OBLIGATIONS[condition] + _quote(rules, condition), "A person must see to it."
            )
    if action == "open_issue" and goal.issue_discovery_policy == "discouraged":
        detail = f"{rules.goal_path} discourages agents from opening issues."
        yield Objection("issues_discouraged", "person", detail, "A person must decide whether it is worth filing.")


def fault_objections(action: str, operator: Operator, rules: Rules) -> Iterator[Objection]:
    """A setting that was not understood may have been a limit, so no default can stand in for it unattended."""
    for fault in (*operator.faults, *rules.faults, *(rules.manifest_faults if action == "open_pr" else ())):
        yield Objection("settings_not_understood", "person", f"{fault}.", "A person must read the file, or mend it.")


def mode_objections(operator: Operator, rules: Rules) -> Iterator[Objection]:
    """Each of the three consents to unattended writes that is missing."""
    if operator.policy.submission_mode == "observe":
        action = f"The operator can set `submissionMode: enforce` in {operator.policy_path}."
        yield Objection("observe_mode_active", "person", "Observe mode lets nothing through unattended.", action)
    if resolve_action_mode(live_mode_env=operator.live_mode_env, repo_live_mode_opt_in="live").mode != "live":
        action = "The operator can set OUTRIDER_MODE=live where the agent is started."
        yield Objection("operator_not_live", "person", "The operator has not switched live writes on.", action)
    if rules.goal.execution.live_mode_opt_in != "live":
        file = rules.goal_path or ".loopover-miner.yml"
        action = f"Maintainers can push `execution: {{liveModeOptIn: live}}` in {file} to the default branch."
        yield Objection("repo_not_live", "person", f"No opt-in to unattended writes was found in {rules.repo}.", action)


def limit_objections(
    ruling: Ruling, operator: Operator, standing: Standing, policies: RatePolicies
) -> Iterator[Objection]:
    """A halt, and the ruling of the governor's stages, in words."""
    event, run, history = ruling.ledger_event, standing.run, standing.history
    resume = f"The operator can clear it with `outrider governor resume {event.repo_full_name}`."
    if run.halted:
        yield Objection("run_already_halted", "fix", f"The run was halted: {run.halted.replace('_', ' ')}.", resume)
    match ruling.stage:
        case "allow":
            return
        case "rate_limit":
            is_global = event.payload["blockedBy"] == "global"
            rate = policies.rates(event.action_class)[not is_global]
            where = "over all repositories" if is_global else "in this repository"
            detail = (
                f"The limit for {event.action_class} {where} is reached: {rate.limit:g} in {rate.window_ms / 1000:g} s."
            )
            action = f"Try again in {math.ceil(event.payload['retryAfterMs'] / 1000):,} s."
        case "budget_cap":
            names = {"budget": "budget", "turns": "turns", "termination": "milliseconds"}
            caps = {name: cap for key, name in names.items() if (cap := event.payload[key]).exceeded}
            used = ", ".join(f"{name} {cap.used:,.10g} of {cap.limit:,.10g}" for name, cap in caps.items())
            detail, action = f"The attempt has used up a cap: {used}.", f"The caps are in {operator.policy_path}."
        case "non_convergence":
            reasons = run.attempts.classify(operator.policy.convergence_thresholds).reasons
            detail, action = f"The work is getting nowhere. {' '.join(reasons)}", "" if run.halted else resume
        case "reputation_throttle":
            detail = f"{history.unfavorable:g} of {history.decided:g} decided pull requests here were closed unmerged."
            action = "Leave this repository to a person until that record improves."
        case "self_plagiarism" if ruling.reason == "missing_candidate_fingerprint":
            detail, action = "The patch changes no file.", "Make a change first."
        case "self_plagiarism":
            detail = "A patch to nearly the same files was sent in the last 30 days."
            action = "Update that pull request instead of opening another."
        case _:
            detail, action = "The governor failed.", "Please report it."
    yield Objection(ruling.reason, "fix", detail, action)


def _quote(rules: Rules, topic: str) -> str:
    evidence = rules.policy.evidence
    quote = next((quote for quote in (*(quote for quote in evidence if topic in quote.shows), *evidence)), None)
    return f' {quote.path}:{quote.line} says: "{shorten(quote.text, _QUOTE_LENGTH)}"' if quote else ""
