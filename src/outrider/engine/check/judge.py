"""Judging a patch: from all that was gathered about it to the result of `check`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from outrider.engine.check.findings import Acceptance
from outrider.engine.check.model import Patch
from outrider.engine.check.proof import Proof
from outrider.engine.check.pull_request import Draft
from outrider.engine.check.review import changed_files, review_patch
from outrider.engine.check.rules import find_faults
from outrider.engine.check.verdict import CheckResult, describe_failures, repository_problems
from outrider.engine.config import FocusManifest, GoalSpec, SlopBand
from outrider.engine.issues import Listing
from outrider.engine.policy.verdict import PolicyVerdict
from outrider.engine.problems import Problem
from outrider.engine.records import Unread

__all__ = ["CheckInputs", "judge_patch"]


@dataclass(frozen=True, kw_only=True)
class CheckInputs:
    patch: Patch
    draft: Draft
    base: str | None
    policy: PolicyVerdict
    goal: GoalSpec
    manifest: FocusManifest
    has_manifest: bool
    proof: Proof
    listing: Listing
    slop_threshold: SlopBand
    acceptances: Sequence[Acceptance]
    skipped: Sequence[Unread]
    """The files whose lines could not be read."""
    notes: Sequence[str]
    folder: str | None = None
    is_ai_work: bool = True
    """False leaves out the AI policy, which is then only shown."""
    other_findings: Sequence[Problem] = field(default=())
    """What was found outside the net diff, such as in its commits."""


def judge_patch(inputs: CheckInputs) -> CheckResult:
    findings, accepted = [], []
    for finding in dict.fromkeys((*find_faults(inputs.patch), *inputs.other_findings)):
        if any(acceptance.covers(finding) for acceptance in inputs.acceptances):
            accepted.append(finding)
        else:
            findings.append(finding)

    files = changed_files([file.diff for file in inputs.patch.files])
    policy = inputs.policy if inputs.is_ai_work else PolicyVerdict("silent")
    review = review_patch(files, inputs.draft, policy, inputs.manifest, inputs.listing)
    problems = (*findings, *repository_problems(review, policy, inputs.goal, inputs.slop_threshold))
    failures = describe_failures(problems)
    return CheckResult(
        passed=not failures,
        failures=failures,
        problems=problems,
        patch_findings=tuple(findings),
        accepted=tuple(accepted),
        proof=inputs.proof,
        slop=review.slop,
        gate=review.gate,
        guidance=review.guidance,
        policy=inputs.policy,
        conditions=review.conditions,
        competing=review.competing,
        base=inputs.base,
        has_manifest=inputs.has_manifest,
        changed_files=files,
        skipped=(*inputs.skipped, *_exempt_files(inputs.patch)),
        notes=tuple(inputs.notes),
        folder=inputs.folder,
    )


def _exempt_files(patch: Patch) -> Iterator[Unread]:
    for file in patch.files:
        if file.added and file.kind.language and not file.is_authored:
            yield Unread(file.path, "generated, vendored or a fixture, so not held to the rules for code")
