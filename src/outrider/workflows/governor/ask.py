"""May the agent submit this now?"""

import os
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple, get_args

from msgspec import structs

from outrider.engine.governor.decision import Judgement, Verdict, decide
from outrider.engine.governor.objections import Objection, rule_objections, switch_objections
from outrider.engine.governor.proposals import Proposal
from outrider.engine.governor.standing import Operator, Rules, Standing
from outrider.engine.governor.submission import Action, Submission
from outrider.engine.names import local_name, parse_repo_name
from outrider.engine.records import Record
from outrider.errors import InputError, OutriderError, SourceError
from outrider.sources.clock import resolve_now
from outrider.sources.files import StrPath
from outrider.store.database import Database, open_database, transaction
from outrider.store.governor import load_pause, load_standing, save_counters
from outrider.store.ledger import append_event
from outrider.store.outcomes import add_proposal
from outrider.workflows.governor.rules import load_operator, load_rules, locate

__all__ = ["Decision", "ask_governor", "govern"]


class Decision(Record, frozen=True):
    allowed: bool
    verdict: Verdict
    """`ask` means that a person must decide."""
    if_live: Verdict
    """The verdict if the operator and the repository had both switched unattended writes on."""
    action: Action
    repo_full_name: str
    reason: str
    """As in the ledger."""
    objections: tuple[Objection, ...]
    obligations: tuple[str, ...]
    """What the repository's AI policy asks of any contribution."""
    warnings: tuple[str, ...]
    event_id: int | None
    """None if the decision could not be recorded. It is then never `allow`."""


class _Case(NamedTuple):
    """All that can be gathered before the database is locked."""

    rules: Rules
    findings: list[Objection]
    proposal: Proposal | None = None


def ask_governor(
    action: Action,
    repo: StrPath = ".",
    *,
    target: str | None = None,
    title: str | None = None,
    description: str | None = None,
    base: str | None = None,
    head: str | None = None,
    labels: Sequence[str] | None = None,
    now: datetime | str | None = None,
) -> Decision:
    """Decide whether an action may go ahead, and record that. Go ahead only if the result is `allowed`.

    `repo` is a folder, `owner/name` or a GitHub address, and `target` the repository that a folder's work goes to, if
    not its own. A pull request is put through `check`, with `title`, `description`, `base`, `head` and `labels`.
    An allowed action counts towards the rate limits at once. Raises `InputError` for bad arguments.
    """
    if action not in get_args(Action):
        raise InputError(f"{action!r} is not an action; choose from {', '.join(get_args(Action))}")
    return govern(Submission(action, target, title, description, base, head, labels, os.fspath(repo)), now, SourceError)


def govern(submission: Submission, now: datetime | str | None = None, excused: type[Exception] = Exception) -> Decision:
    """Decide on a submission. An `excused` failure to gather the facts leaves it to a person, and is not raised."""
    operator, standing, case, event_id = load_operator(), Standing(), None, None
    try:
        with open_database() as database:
            standing = Standing(load_pause(database))  # read apart, so that it denies even if nothing can be written
            case = _gather(submission, operator, standing, resolve_now(now), excused)
            judgement, event_id = _record(database, submission.action, operator, case, now)
    except SourceError as error:
        case = case or _gather(submission, operator, standing, resolve_now(now), excused)
        unrecorded = Objection("not_recorded", "person", f"The decision could not be recorded: {error}.")
        judgement = decide(
            submission.action, operator, case.rules, standing, resolve_now(now), [unrecorded, *case.findings]
        )
    return Decision(
        allowed=judgement.verdict == "allow",
        verdict=judgement.verdict,
        if_live=judgement.if_live,
        action=submission.action,
        repo_full_name=case.rules.repo,
        reason=judgement.event.reason,
        objections=judgement.objections,
        obligations=tuple(case.rules.policy.obligations),
        warnings=operator.warnings,
        event_id=event_id,
    )


def _record(
    database: Database, action: Action, operator: Operator, case: _Case, now: datetime | str | None
) -> tuple[Judgement, int]:
    with transaction(database):
        name, moment = case.rules.repo, resolve_now(now)  # read under the lock, so that times follow the ledger's order
        proposal = structs.replace(case.proposal, time=moment) if case.proposal else None
        standing = load_standing(database, name, proposal)
        judgement = decide(action, operator, case.rules, standing, moment, case.findings, proposal)
        if judgement.counters != standing.counters:
            save_counters(database, name, judgement.counters)
        if proposal:
            add_proposal(database, proposal, sent=judgement.verdict == "allow")
        return judgement, append_event(database, judgement.event, moment)


def _gather(
    submission: Submission, operator: Operator, standing: Standing, now: datetime, excused: type[Exception]
) -> _Case:
    """What is certain to be denied is not examined further, so that nothing slow can stand before that answer."""
    rules = Rules(parse_repo_name(submission.target) or local_name("unknown"))
    findings = [Objection("not_known_beforehand", "person", doubt) for doubt in submission.doubts]
    pause = list(switch_objections(operator, standing))
    try:
        place = locate(submission.folder, submission.target)
        rules = Rules(place.name)
        rules = rules if pause else load_rules(place)
        if pause or any(objection.kind == "stop" for objection in rule_objections(submission.action, rules)):
            return _Case(rules, pause)
        findings += _secrets_in(submission)
        if submission.action == "open_pr":
            from outrider.workflows.governor.patch import review_patch

            objections, proposal = review_patch(submission, place, rules, operator.policy, now)
            return _Case(rules, findings + objections, proposal)
    except excused as error:
        problem = error if isinstance(error, OutriderError) else f"internal error: {error!r}"
        findings.append(Objection("not_examined", "person", f"It could not be examined: {problem}."))
    return _Case(rules, pause + findings)


def _secrets_in(submission: Submission) -> list[Objection]:
    if not (submission.title or submission.description):
        return []
    from outrider.engine.redaction import find_secrets

    secrets = find_secrets(f"{submission.title or ''}\n{submission.description or ''}")
    kinds = dict.fromkeys(secret.kind for secret in secrets if secret.issued)
    return [Objection("secret_in_text", "fix", f"Its text holds a credential: {kind}.", "Remove it.") for kind in kinds]
