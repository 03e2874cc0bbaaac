"""The governor's answers in plain words. They are plain text, because loading rich would slow every question."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from outrider.engine.governor.objections import CONSENT_CODES
from outrider.engine.text import counted, squeeze

if TYPE_CHECKING:
    from outrider.engine.governor.objections import Objection
    from outrider.engine.governor.runs import Caps
    from outrider.workflows.governor.ask import GovernorDecision
    from outrider.workflows.governor.control import SwitchState, UsageReport
    from outrider.workflows.governor.status import GovernorStatus
    from outrider.workflows.governor.sync import SyncResult

__all__ = ["decision_text", "hook_answer", "run_text", "status_text", "switch_text", "sync_text"]

_ACTIONS = {"open_pr": "pull request", "open_issue": "issue", "comment": "comment"}
_VERDICTS = {"allow": "allowed", "ask": "needs a person", "deny": "denied"}
_OBJECTIONS_SHOWN = 15


def decision_text(decision: GovernorDecision) -> str:
    lines = [f"{_VERDICTS[decision.verdict].capitalize()}: {_ACTIONS[decision.action]} in {decision.repo_full_name}."]
    if decision.if_live != decision.verdict:
        lines.append(f"With every consent given, the answer would be: {_VERDICTS[decision.if_live]}.")
    lines += _objection_lines(decision.objections)
    if decision.verdict != "deny":
        lines += (f"The AI policy asks: {obligation}" for obligation in decision.obligations)
    return "\n".join([*lines, *_warning_lines(decision.warnings)])


def hook_answer(decisions: Iterable[GovernorDecision]) -> tuple[str | None, str]:
    """Return `deny`, `ask` or None for a command's submissions, with the reason. The first denial ends the search."""
    questions = []
    for decision in decisions:
        if decision.verdict == "deny":
            return "deny", _denial_for_agent(decision)
        if not decision.allowed:
            questions.append(_question_for_person(decision))
    return "ask" if questions else None, "\n\n".join(dict.fromkeys(questions))


def _denial_for_agent(decision: GovernorDecision) -> str:
    """What needs a person is left out: the person is asked once, when the rest is mended."""
    objections = tuple(objection for objection in decision.objections if objection.kind != "person")
    lines = [f"outrider: Denied: {_ACTIONS[decision.action]} in {decision.repo_full_name}."]
    lines += _objection_lines(objections)
    if all(objection.kind == "fix" for objection in objections):
        lines.append("See to these and try again. If one is mistaken, do not work around it: tell the user.")
    return "\n".join(lines)


def _question_for_person(decision: GovernorDecision) -> str:
    """The missing consents are left out, since the person's answer takes their place."""
    objections = tuple(objection for objection in decision.objections if objection.code not in CONSENT_CODES)
    lines = [f"outrider: Send this {_ACTIONS[decision.action]} to {decision.repo_full_name}?"]
    if decision.evidence:
        lines.append(decision.evidence)
    lines += _objection_lines(objections)
    lines += [f"The AI policy asks: {obligation}" for obligation in decision.obligations]
    return "\n".join([*lines, *_warning_lines(decision.warnings)])


def status_text(status: GovernorStatus) -> str:
    from outrider.report.policy import policy_lines

    verdicts = {action: _VERDICTS[verdict] for action, verdict in status.verdicts.items()}
    if status.verdicts["open_pr"] == "allow":
        verdicts["open_pr"] += f", if it passes `check` with slop no worse than {status.slop_threshold}"
    lines = [f"{status.repo_full_name}, in {status.submission_mode} mode"]
    lines += [f"  {_ACTIONS[action] + ':':<14}{verdict}" for action, verdict in verdicts.items()]
    if status.objections:
        lines += ["", "Why, and how to change that:", *_objection_lines(status.objections)]
    lines += ["", *policy_lines(status.policy), _usage_line(status.caps), _record_line(status)]
    lines += [f"Calibration: {status.calibration}", *_warning_lines(status.warnings)]
    return "\n".join(lines)


def run_text(report: UsageReport) -> str:
    name, run = report.repo_full_name, report.run
    cure = f"The operator can clear that with `outrider governor resume {name}`."
    head = f"Halt on {name}: {run.halted.replace('_', ' ')}. {cure}" if run.halted else f"Go on with {name}."
    ends = f"Failed in a row: {run.attempts.consecutive_failures:g}. Requeued: {run.attempts.reenqueues:g}."
    return "\n".join([head, _usage_line(report.caps), ends])


def switch_text(switch: SwitchState) -> str:
    lines = []
    if not switch.changed:
        lines.append("There was nothing to change.")
    if switch.cleared:
        lines.append(f"Any halt, usage and poor record of {switch.cleared} are cleared.")
    if switch.paused:
        lines.append("All submissions are paused until `outrider governor resume`.")
    else:
        lines.append("Submissions are not paused.")
    if switch.paused_by_variable:
        lines.append("OUTRIDER_KILL_SWITCH is on, and stops all submissions until it is unset.")
    lines += [f"The run on {name} is halted until `outrider governor resume {name}`." for name in switch.halted]
    return "\n".join(lines)


def sync_text(result: SyncResult) -> str:
    counts = result.outcomes
    right = counts.merge_confirmed + counts.close_confirmed
    decided = right + counts.merge_false + counts.close_false
    lines = [
        f"{result.login}: {result.merged:,} merged, {result.closed:,} closed unmerged, {result.open:,} open.",
        f"New or changed: {result.changed:,}. With a predicted gate verdict: {result.predicted:,}.",
    ]
    if decided:
        lines.append(f"So far the prediction was right for {right:,} of {counted(decided, 'decided pull request')}.")
    lines += [f"Skipped: {note}" for note in result.skipped]
    return "\n".join(lines)


def _record_line(status: GovernorStatus) -> str:
    history, throttle = status.history, status.throttle
    if not history.decided:
        return "Record: none in the last year; `outrider governor sync LOGIN` reads it from GitHub."
    record = f"{history.unfavorable:g} of {counted(int(history.decided), 'decided pull request')} closed unmerged"
    pace = f", so the pace is cut to {throttle.cadence_factor:.0%}" if throttle.throttled else ""
    return f"Record: {record} in the last year{pace}."


def _objection_lines(objections: tuple[Objection, ...]) -> list[str]:
    shown, more = objections[:_OBJECTIONS_SHOWN], len(objections) - _OBJECTIONS_SHOWN
    lines = []
    last_action = ""
    for objection in shown:
        # Ten broken tests need the same cure, and it is said once.
        action = "" if objection.action == last_action else objection.action
        lines.append(f"- {squeeze(f'{objection.detail} {action}')}")
        last_action = objection.action
    if more > 0:
        lines.append(f"- And {more:,} more; `outrider check` lists a patch's findings.")
    return lines


def _usage_line(caps: Caps) -> str:
    budget, turns, time = caps.budget, caps.turns, caps.termination
    minutes = f"{time.used / 60_000:.1f} of {time.limit / 60_000:g} minutes"
    return (
        f"This attempt: budget {budget.used:g} of {budget.limit:g}, {turns.used:g} of {turns.limit:g} turns, {minutes}."
    )


def _warning_lines(warnings: Iterable[str]) -> list[str]:
    return [f"Warning: {warning}" for warning in warnings]
