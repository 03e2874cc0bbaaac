"""May the agent submit this now?"""

import os
import zlib
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import get_args

from outrider.engine.governor.decision import GovernorQuestion, GovernorRuling, Verdict, decide
from outrider.engine.governor.objections import Objection, guide_objections, operator_stops, repository_stops
from outrider.engine.governor.operator import Operator
from outrider.engine.governor.rules import SubmissionRules
from outrider.engine.governor.state import GovernorState, Pause
from outrider.engine.governor.submission import Action, Submission
from outrider.engine.issues import Listing
from outrider.engine.names import local_name, parse_repo_name
from outrider.engine.records import Record
from outrider.engine.redaction import find_secrets
from outrider.errors import InputError, OutriderError, SourceError
from outrider.sources.clock import resolve_now
from outrider.sources.files import StrPath, as_list
from outrider.store.database import open_database, transaction
from outrider.store.governor import count_submission, expire_submissions, load_pause, load_state
from outrider.store.ledger import append_event
from outrider.store.outcomes import add_proposal
from outrider.workflows.governor.rules import Destination, load_operator, load_rules, locate

__all__ = ["GovernorDecision", "ask_governor", "govern"]


class GovernorDecision(Record, frozen=True):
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
    evidence: str = ""
    """What a pull request changes, and what its tests showed."""


def ask_governor(
    action: Action,
    repo: StrPath = ".",
    *,
    target: str | None = None,
    title: str | None = None,
    description: str | None = None,
    base: str | None = None,
    head: str | None = None,
    labels: Sequence[str] | str | None = None,
    now: datetime | str | None = None,
) -> GovernorDecision:
    """Decide whether an action may go ahead, and record that. Go ahead only if the result is `allowed`.

    `repo` is a folder, `owner/name` or a GitHub address, and `target` the repository that a folder's work goes to, if
    not its own. A pull request is the commits of `head`, by default the current branch. They are put through `check`
    with `title`, `description`, `base` and `labels`. Raises `InputError` for bad arguments.
    """
    if action not in get_args(Action):
        raise InputError(f"{action!r} is not an action; choose from {', '.join(get_args(Action))}")
    labels = None if labels is None else as_list(labels)
    submission = Submission(action, target, title, description, base, head, labels, os.fspath(repo))
    return govern(submission, now, tolerated=SourceError)


def govern(
    submission: Submission,
    now: datetime | str | None = None,
    tolerated: type[Exception] = Exception,
    *,
    agent_can_fix: bool = False,
    listing: Listing | None = None,
) -> GovernorDecision:
    """Decide on a submission. A `tolerated` failure to examine it leaves it to a person, and is not raised.

    `listing` holds issues and pull requests that the caller has read already.
    """
    operator, pause = load_operator(), _read_pause()
    question = _examine(submission, operator, pause, resolve_now(now), tolerated, listing)._replace(
        agent_can_fix=agent_can_fix
    )
    try:
        ruling, event_id = _decide_and_record(question, operator, now)
    except SourceError as error:
        ruling, event_id = _decide_unrecorded(question, operator, pause, resolve_now(now), error), None
    return GovernorDecision(
        allowed=ruling.verdict == "allow",
        verdict=ruling.verdict,
        if_live=ruling.if_live,
        action=submission.action,
        repo_full_name=question.rules.repo,
        reason=ruling.event.reason,
        objections=ruling.objections,
        obligations=tuple(question.rules.policy.obligations),
        warnings=operator.warnings,
        event_id=event_id,
        evidence=question.evidence,
    )


def _read_pause() -> Pause | None:
    """A database that cannot be read cannot record either, and that is reported."""
    with suppress(SourceError), open_database(create=False) as database:
        return load_pause(database)
    return None


def _examine(
    submission: Submission,
    operator: Operator,
    pause: Pause | None,
    now: datetime,
    tolerated: type[Exception],
    listing: Listing | None,
) -> GovernorQuestion:
    """Gather what needs no lock. What is sure to be denied goes no further, so that nothing slow delays that answer."""
    action = submission.action
    rules = SubmissionRules(parse_repo_name(submission.target) or local_name("unknown"))
    # The stops stay among the objections, so that a `resume` meanwhile lets nothing through unexamined.
    stops = list(operator_stops(operator, pause))
    objections = [Objection("not_known_beforehand", "person", doubt) for doubt in submission.doubts]
    try:
        destination = locate(submission.folder, submission.target)
        rules = SubmissionRules(destination.name)
        if stops:
            return GovernorQuestion(action, rules, stops)
        rules = load_rules(destination)
        if _is_ruled_out(action, rules):
            return GovernorQuestion(action, rules)
        objections += _secrets_in_text(submission)
        if action == "open_pr":
            return _with_patch(
                GovernorQuestion(action, rules, objections), submission, destination, operator, now, listing
            )
    except tolerated as error:
        problem = error if isinstance(error, OutriderError) else f"internal error: {error!r}"
        objections.append(Objection("not_examined", "person", f"It could not be examined: {problem}."))
    digest = _digest(action, rules.repo, submission.title, submission.description)
    return GovernorQuestion(action, rules, stops + objections, digest)


def _with_patch(
    question: GovernorQuestion,
    submission: Submission,
    destination: Destination,
    operator: Operator,
    now: datetime,
    listing: Listing | None,
) -> GovernorQuestion:
    repo, objections = question.rules.repo, list(question.objections)
    if submission.is_delegated:
        detail = "Its patch is made elsewhere, and cannot be checked beforehand."
        objections.append(Objection("not_known_beforehand", "person", detail))
        digest = _digest("open_pr", repo, submission.title, submission.description)
        return question._replace(objections=objections, digest=digest)
    from outrider.workflows.governor.patch import examine_pull

    pull = examine_pull(submission, destination, question.rules, operator.policy, now, listing)
    reported = {objection.detail for objection in objections}  # `check` finds a credential in the text too.
    objections += [objection for objection in pull.objections if objection.detail not in reported]
    digest = _digest("open_pr", repo, pull.proposal.branch or pull.proposal.paths)
    return question._replace(
        objections=objections, digest=digest, proposal=pull.proposal, issue=pull.issue, evidence=pull.evidence
    )


def _is_ruled_out(action: Action, rules: SubmissionRules) -> bool:
    objections = list(repository_stops(rules))
    if action == "open_pr":
        objections += guide_objections(rules, None)
    return any(objection.kind == "stop" for objection in objections)


def _secrets_in_text(submission: Submission) -> list[Objection]:
    # Loading the rules of `check` takes a tenth of a question's time, and most texts have nothing for them to judge.
    if not any(find_secrets(text or "") for text in (submission.title, submission.description)):
        return []
    from outrider.engine.check.pull_request import Draft
    from outrider.engine.check.secrets import leaks_in_words

    leaks = leaks_in_words(Draft(title=submission.title, description=submission.description), [])
    return [Objection("secret_in_text", "fix", leak.problem.detail, "Remove it.") for leak in leaks]


def _digest(action: Action, repo: str, *texts: str | None) -> str | None:
    """Return what identifies a submission without holding its text, or None if it has no text."""
    if not any(texts):
        return None
    words = [(text or "").split() for text in texts]
    return str(zlib.crc32(ascii([action, repo.lower(), words]).encode()))


def _decide_and_record(
    question: GovernorQuestion, operator: Operator, now: datetime | str | None
) -> tuple[GovernorRuling, int]:
    with open_database() as database, transaction(database):
        moment = resolve_now(now)  # The clock is read under the lock, so that times follow the ledger's order.
        expire_submissions(database, moment)
        state = load_state(database, question.rules.repo, moment, question.proposal)
        ruling = decide(question, operator, state, moment)
        if ruling.counted:
            count_submission(database, ruling.counted)
        if question.proposal:
            add_proposal(database, question.proposal, sent=ruling.verdict == "allow", asked=ruling.verdict == "ask")
        return ruling, append_event(database, ruling.event, moment)


def _decide_unrecorded(
    question: GovernorQuestion, operator: Operator, pause: Pause | None, now: datetime, error: SourceError
) -> GovernorRuling:
    """Decide when nothing can be written. What can still be read denies as ever, and the rest needs a person."""
    state = GovernorState(pause)
    with suppress(SourceError), open_database(create=False) as database:
        state = load_state(database, question.rules.repo, now, question.proposal)
    unrecorded = Objection("not_recorded", "person", f"The decision could not be recorded: {error}.")
    return decide(question._replace(objections=[unrecorded, *question.objections]), operator, state, now)
