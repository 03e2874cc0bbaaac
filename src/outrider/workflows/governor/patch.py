"""Putting a pull request through `check`, for the governor."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from outrider.engine.config import OperatorPolicy
from outrider.engine.governor.objections import Objection
from outrider.engine.governor.proposals import Proposal
from outrider.engine.governor.reputation import fingerprint_of
from outrider.engine.governor.standing import Rules
from outrider.engine.governor.submission import Submission
from outrider.engine.governor.switches import GateOutcome, SlopOutcome, should_submit
from outrider.engine.policy.verdict import OBLIGATIONS
from outrider.engine.redaction import redact_secrets
from outrider.engine.text import printable
from outrider.errors import InputError
from outrider.sources.git import Git
from outrider.workflows.check import CheckResult, check
from outrider.workflows.governor.rules import Place

__all__ = ["review_patch"]


def review_patch(
    submission: Submission, place: Place, rules: Rules, policy: OperatorPolicy, now: datetime
) -> tuple[list[Objection], Proposal]:
    """What stands against the patch, and the proposal to remember."""
    git = place.git
    if git is None:
        raise InputError("a pull request is checked in its clone; run this there, or give the clone's folder")
    current = git.attempt("symbolic-ref", "--quiet", "--short", "HEAD").stdout.decode(errors="replace").strip()
    named = (submission.head or "").rpartition(":")[2]  # gh writes a fork's branch as OWNER:BRANCH
    branch = current if named in ("", "HEAD") else named
    run = partial(
        check,
        git.root,
        base=submission.base and (_find_ref(git, submission.base, "upstream/", "origin/", "") or submission.base),
        title=submission.title,
        description=submission.description,
        commit_messages=list(filter(None, submission.commit_messages)),
        labels=submission.labels,
    )
    tip = _find_ref(git, named, "", "origin/") if named else None
    is_about_to_commit = submission.commit_messages and (tip is None or branch == current)
    result = run(head=None if is_about_to_commit else tip or named or None)
    if tip and branch == current and not result.changed_files:
        result = run()  # nothing is committed yet
    title = submission.title and printable(redact_secrets(submission.title))
    paths = fingerprint_of(printable(file.path) for file in result.changed_files)
    proposal = Proposal(now, rules.repo, printable(branch) or None, title, paths, result.gate.conclusion)
    objections = [*_patch_objections(result, policy), *_condition_objections(result, rules)]
    if not result.passed and not any(objection.kind == "fix" for objection in objections):
        objections.append(Objection("check_failed", "fix", f"`check` fails: {'; '.join(result.failures)}."))
    if not place.is_related:
        detail = f"The patch was read from {git.root}, which does not seem to be a clone of {rules.repo}."
        objections.append(Objection("another_repository", "person", detail, "Run the command in its clone."))
    return objections, proposal


def _find_ref(git: Git, name: str, *remotes: str) -> str | None:
    return next(filter(git.find_commit, (remote + name for remote in remotes)), None)


def _patch_objections(result: CheckResult, policy: OperatorPolicy) -> Iterator[Objection]:
    for found in result.patch_findings:
        if found.severity == "error":
            yield Objection(found.code, "fix", f"{found.path}:{found.line}: {found.detail}", found.action)
    gate, slop = result.gate, result.slop
    verdict = should_submit(
        "none", "enforce", policy.slop_threshold, GateOutcome(gate.conclusion), SlopOutcome(slop.band)
    )
    for reason in verdict.reasons:
        if reason.startswith("slop"):
            head, causes = f"Slop is {slop.band}, above the threshold {policy.slop_threshold}.", slop.findings
        elif gate.conclusion == "failure":
            head, causes = "The repository's gate would fail.", gate.blockers
        else:
            head, causes = "The repository's gate would hold it for a person.", gate.warnings
        detail = " ".join([head, *(cause.detail for cause in causes)])
        action = " ".join(cause.action for cause in causes if cause.action)
        yield Objection(reason, "person" if reason.endswith("neutral") else "fix", detail, action)
    for open_point in gate.undecided:
        action = "Give the title, description and labels, so that it can be checked."
        yield Objection("predicted_gate_undecided", "person", f"The gate may object: {open_point.detail}", action)


def _condition_objections(result: CheckResult, rules: Rules) -> Iterator[Objection]:
    checked = {condition.code: condition for condition in result.conditions}
    for code in dict.fromkeys([*checked, *rules.policy.conditions]):
        seen, name = checked.get(code), f"ai_policy_{code.replace('-', '_')}"
        if seen and seen.status == "broken":
            yield Objection(name, "fix", f"The AI policy is broken. {seen.detail}", seen.action)
        elif seen and seen.status == "unknown" and code == "disclosure":
            yield Objection(name, "person", f"Disclosure could not be checked. {seen.detail}", seen.action)
        elif not seen and code in ("disclosure", "no-ai-coauthor"):
            detail = f"The AI policy's {code} condition is newer than this branch, and was not checked."
            yield Objection(name, "person", detail, f"Rebase on the default branch. {OBLIGATIONS[code]}")
