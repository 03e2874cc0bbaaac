"""Judging a patch: from all that was gathered about it to the result of `check`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from outrider.engine.check.cheats import TaskText, cheats_among, find_cheats
from outrider.engine.check.findings import Acceptance
from outrider.engine.check.model import Patch
from outrider.engine.check.proof import Proof
from outrider.engine.check.pull_request import Draft
from outrider.engine.check.review import changed_files, review_patch
from outrider.engine.check.rules import find_faults, one_for_each_line
from outrider.engine.check.verdict import CheckResult, describe_failures, repository_problems
from outrider.engine.config import FocusManifest, GoalSpec, SlopBand
from outrider.engine.issues import Listing
from outrider.engine.policy.verdict import PolicyVerdict
from outrider.engine.problems import Problem
from outrider.engine.records import Unread
from outrider.engine.redaction import redact_code, redact_record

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
    task: TaskText | None = None
    """What the patch was meant to do, if more is known of that than its own words."""


def judge_patch(inputs: CheckInputs) -> CheckResult:
    findings, accepted = [], []
    for finding in dict.fromkeys((*_faults(inputs), *inputs.other_findings)):
        if any(acceptance.covers(finding) for acceptance in inputs.acceptances):
            accepted.append(finding)
        else:
            findings.append(finding)

    files = changed_files([file.diff for file in inputs.patch.files])
    policy = inputs.policy if inputs.is_ai_work else PolicyVerdict("silent")
    proof = _without_hollow_proof(inputs.proof, findings)
    is_proven = proof.status == "proven"
    review = review_patch(files, inputs.draft, policy, inputs.manifest, inputs.listing, is_proven=is_proven)
    problems = (*findings, *repository_problems(review, policy, inputs.goal, inputs.slop_threshold))
    failures = describe_failures(problems)
    result = CheckResult(
        passed=not failures,
        failures=failures,
        problems=problems,
        patch_findings=tuple(findings),
        accepted=tuple(accepted),
        proof=proof,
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
    # Whatever the result quotes has been redacted, but a path may stand in any part of it.
    return redact_record(result) if _names_hold_a_credential(inputs) else result


def _names_hold_a_credential(inputs: CheckInputs) -> bool:
    paths = [unread.path for unread in inputs.skipped]
    for file in inputs.patch.files:
        paths += (file.path, file.diff.old_path)
    names = "\n".join(paths)
    return redact_code(names) != names


def _faults(inputs: CheckInputs) -> list[Problem]:
    faults = find_faults(inputs.patch)
    if inputs.proof.status != "proven":
        return faults
    return one_for_each_line([*faults, *find_cheats(inputs.patch, inputs.task, inputs.proof.untested)])


def _without_hollow_proof(proof: Proof, findings: Sequence[Problem]) -> Proof:
    """Tests prove nothing about a patch that is made to please them."""
    cheats = cheats_among(findings)
    if proof.status != "proven" or not cheats:
        return proof
    reason = f"the patch seems made to please its tests ({cheats[0].code} at {cheats[0].place})"
    return replace(proof, status="unproven", reason=reason)


def _exempt_files(patch: Patch) -> Iterator[Unread]:
    for file in patch.files:
        if file.added and file.kind.language and not file.is_authored:
            yield Unread(file.path, "generated, vendored or a fixture, so not held to the rules for code")
