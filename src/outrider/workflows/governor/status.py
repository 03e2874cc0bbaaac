"""What the governor would allow now."""

from datetime import datetime
from typing import get_args

from outrider.engine.config import SlopBand, SubmissionMode
from outrider.engine.governor.decision import Verdict, decide
from outrider.engine.governor.objections import Objection
from outrider.engine.governor.reputation import History, Throttle, reputation_throttle
from outrider.engine.governor.runs import Attempts, Caps, evaluate_caps
from outrider.engine.governor.submission import Action
from outrider.engine.policy.verdict import PolicyVerdict
from outrider.engine.records import Record
from outrider.sources.clock import resolve_now
from outrider.sources.files import StrPath
from outrider.store.database import open_database
from outrider.store.governor import load_standing
from outrider.workflows.calibrate import calibrate
from outrider.workflows.governor.rules import load_operator, load_rules, locate

__all__ = ["GovernorStatus", "governor_status"]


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
    history: History
    throttle: Throttle
    calibration: str
    """The answer of `calibrate`. It is advice to the operator, and changes no verdict."""
    warnings: tuple[str, ...]


def governor_status(repo: StrPath = ".", *, now: datetime | str | None = None) -> GovernorStatus:
    """What would be answered for each action in a repository, and why. Nothing is recorded."""
    place, operator, moment = locate(repo), load_operator(), resolve_now(now)
    rules = load_rules(place)
    with open_database(create=False) as database:
        standing = load_standing(database, rules.repo)
    judgements = {action: decide(action, operator, rules, standing, moment) for action in get_args(Action)}
    return GovernorStatus(
        repo_full_name=rules.repo,
        verdicts={action: judgement.verdict for action, judgement in judgements.items()},
        objections=tuple(dict.fromkeys(found for judgement in judgements.values() for found in judgement.objections)),
        submission_mode=operator.policy.submission_mode,
        slop_threshold=operator.policy.slop_threshold,
        policy=rules.policy,
        caps=evaluate_caps(standing.run.usage, operator.policy.cap_limits),
        attempts=standing.run.attempts,
        history=standing.history,
        throttle=reputation_throttle(standing.history.decided, standing.history.unfavorable),
        calibration=calibrate(place.folder, now=moment).summary if place.folder else "Unknown without a clone.",
        warnings=operator.warnings,
    )
