"""What the governor would allow now."""

from datetime import datetime
from typing import get_args

from outrider.engine.config import SlopBand, SubmissionMode
from outrider.engine.governor.decision import GovernorQuestion, Verdict, decide
from outrider.engine.governor.limits import record_objections, run_objections
from outrider.engine.governor.objections import Objection, guide_objections, operator_stops, repository_stops
from outrider.engine.governor.reputation import DecidedPulls, Throttle
from outrider.engine.governor.runs import Attempts, Caps, evaluate_caps
from outrider.engine.governor.submission import Action
from outrider.engine.issues import Issue
from outrider.engine.policy.verdict import PolicyVerdict
from outrider.engine.records import Record
from outrider.sources.clock import resolve_now
from outrider.sources.files import StrPath
from outrider.store.database import open_database
from outrider.store.governor import load_state
from outrider.workflows.governor.rules import load_operator, load_rules, locate

__all__ = ["GovernorStatus", "governor_status", "objections_to_starting"]


class GovernorStatus(Record, frozen=True, kw_only=True):
    repo_full_name: str
    verdicts: dict[str, Verdict]
    """For each action. That of a pull request supposes a patch that passes `check`."""
    objections: tuple[Objection, ...]
    submission_mode: SubmissionMode
    slop_threshold: SlopBand
    policy: PolicyVerdict
    caps: Caps
    attempts: Attempts
    history: DecidedPulls
    throttle: Throttle
    calibration: str
    """The answer of `calibrate`. It is advice to the operator, and changes no verdict."""
    warnings: tuple[str, ...]


def governor_status(repo: StrPath = ".", *, now: datetime | str | None = None) -> GovernorStatus:
    """Say what would be answered for each action in a repository, and why. Nothing is recorded."""
    from outrider.workflows.calibrate import calibrate

    destination, operator, moment = locate(repo), load_operator(), resolve_now(now)
    rules = load_rules(destination)
    with open_database(create=False) as database:
        state = load_state(database, rules.repo, moment)
    verdicts: dict[str, Verdict] = {}
    objections: list[Objection] = []
    for action in get_args(Action):
        ruling = decide(GovernorQuestion(action, rules), operator, state, moment)
        verdicts[action] = ruling.verdict
        objections += ruling.objections
    calibration = "Unknown without a clone."
    if destination.folder:
        calibration = calibrate(destination.git.root if destination.git else destination.folder, now=moment).summary
    return GovernorStatus(
        repo_full_name=rules.repo,
        verdicts=verdicts,
        objections=tuple(dict.fromkeys(objections)),
        submission_mode=operator.policy.submission_mode,
        slop_threshold=operator.policy.slop_threshold,
        policy=rules.policy,
        caps=evaluate_caps(state.run.usage, operator.policy.cap_limits),
        attempts=state.run.attempts,
        history=state.record,
        throttle=state.record.throttle,
        calibration=calibration,
        warnings=operator.warnings,
    )


def objections_to_starting(
    repo: StrPath = ".", issue: Issue | None = None, *, now: datetime | str | None = None
) -> tuple[Objection, ...]:
    """Return why no agent should start on a pull request for this issue: nothing, if one may. Nothing is recorded.

    These are the objections that no patch could remove: a pause, an opt-out, a ban, a guide that rules the pull
    request out, a halt, or too many closed pull requests.
    """
    operator = load_operator()
    rules = load_rules(locate(repo))
    with open_database(create=False) as database:
        state = load_state(database, rules.repo, resolve_now(now))
    objections = (
        *operator_stops(operator, state.pause),
        *repository_stops(rules),
        *guide_objections(rules, issue),
        *run_objections(rules.repo, state.run, operator),
        *record_objections(rules.repo, state.record),
    )
    return tuple(objection for objection in objections if objection.kind != "person")
