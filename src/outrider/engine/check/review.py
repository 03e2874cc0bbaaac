"""Holding a patch to what its repository asks for: the AI policy's conditions, the gate, and no double work."""

from collections.abc import Sequence

from outrider.engine.check.competing import CompetingPull, find_competing
from outrider.engine.check.conditions import ConditionCheck, check_conditions
from outrider.engine.check.diff import FileDiff
from outrider.engine.check.gate import slop
from outrider.engine.check.gate.findings import GateFinding
from outrider.engine.check.gate.guidance import focus_guidance
from outrider.engine.check.gate.paths import Category, PathClass
from outrider.engine.check.gate.prediction import GatePrediction, predict_gate
from outrider.engine.check.gate.readiness import Proposal
from outrider.engine.check.gate.slop import ChangedFile, SlopAssessment
from outrider.engine.check.gate.text import has_validation_note
from outrider.engine.check.pull_request import Draft
from outrider.engine.config import FocusManifest
from outrider.engine.issues import Listing
from outrider.engine.policy.verdict import PolicyVerdict
from outrider.engine.records import Record
from outrider.engine.references import issues_closed_in
from outrider.engine.toolchain.roles import Role, describe_file, is_test

__all__ = ["PatchReview", "changed_files", "review_patch"]

_SLOP_CATEGORIES: dict[Role, Category] = {
    "generated": "generated",
    "vendored": "vendored",
    "manifest": "dependency_manifest",
    "settings": "config",
    "fixture": "test",
    "test": "test",
    "example": "source",
    "source": "source",
}


class PatchReview(Record, frozen=True):
    slop: SlopAssessment
    gate: GatePrediction
    guidance: tuple[GateFinding, ...]
    conditions: tuple[ConditionCheck, ...]
    competing: tuple[CompetingPull, ...]


def changed_files(diffs: Sequence[FileDiff]) -> tuple[ChangedFile, ...]:
    """Count the lines that each file gains and loses."""
    files = []
    for diff in diffs:
        signs = [line.sign for line in diff.lines]
        files.append(ChangedFile(diff.path, signs.count("+"), signs.count("-"), diff.is_binary))
    return tuple(files)


def review_patch(
    files: Sequence[ChangedFile],
    draft: Draft,
    policy: PolicyVerdict,
    manifest: FocusManifest,
    listing: Listing,
    *,
    is_proven: bool = False,
) -> PatchReview:
    """Review a patch by its paths and its words. `listing` holds the repository's issues and pull requests."""
    paths = [file.path for file in files]
    closed_issues = issues_closed_in(draft.text, draft.repo_name)
    other_pulls = list(filter(draft.is_another, listing.pulls))
    competing = find_competing(draft, paths, closed_issues, listing)
    is_duplicate = any(pull.risk == "high" for pull in competing)

    # The gate is predicted from the score that it would work out itself, by its own narrow rule for paths.
    gate_slop = slop.assess_slop(
        files, description=draft.description, commit_messages=draft.commit_messages, in_duplicate_cluster=is_duplicate
    )
    proposal = Proposal(
        repo_full_name=draft.repo_name,
        contributor_login=draft.login,
        title=draft.title,
        body=draft.description,
        labels=draft.labels,
        linked_issues=closed_issues,
        changed_paths=paths,
        changed_line_count=sum(file.lines for file in files),
        slop_risk=gate_slop.slop_risk,
    )
    issue_labels = [label for issue in listing.issues if issue.number in closed_issues for label in issue.labels]
    return PatchReview(
        slop=_slop(files, draft, is_duplicate, is_proven),
        gate=predict_gate(proposal, manifest, listing.issues, other_pulls),
        guidance=_guidance(manifest, proposal),
        conditions=check_conditions(policy.conditions, draft.description, draft.commit_messages, issue_labels),
        competing=competing,
    )


def _slop(files: Sequence[ChangedFile], draft: Draft, is_duplicate: bool, is_proven: bool) -> SlopAssessment:
    counted = [file for file in files if _can_be_slop(file.path)]
    signs = slop.signs_in_files(counted, _classify, draft.description) | slop.signs_in_text(draft.commit_messages)
    if is_duplicate:
        signs.add("duplicate_cluster_membership")
    if is_proven:
        # One new row in a table of cases, or a Rust test inside its module, adds too few lines to a test file.
        signs.discard("missing_test_evidence")
    return slop.score_signs(signs)


def _can_be_slop(path: str) -> bool:
    """Documents and settings are ordinary work, however much of a patch they are."""
    kind = describe_file(path)
    return kind.is_code or kind.is_test or kind.is_copy


def _classify(path: str) -> PathClass:
    kind = describe_file(path)
    return PathClass(_SLOP_CATEGORIES.get(kind.role, "other"), kind.is_test, kind.is_code)


def _guidance(manifest: FocusManifest, proposal: Proposal) -> tuple[GateFinding, ...]:
    is_linked = is_tested = None
    if proposal.body is not None:
        is_linked = bool(proposal.linked)
        is_tested = any(map(is_test, proposal.changed_paths)) or has_validation_note(proposal.body)
    advice = focus_guidance(
        manifest, proposal.changed_paths, labels=proposal.labels, is_linked=is_linked, is_tested=is_tested
    )
    return advice.findings
