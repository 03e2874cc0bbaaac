from outrider.engine.check.gate import collisions, guidance, prediction, slop, text
from outrider.engine.check.gate.guardrails import match_guardrail
from outrider.engine.check.gate.paths import classify_path
from outrider.engine.check.gate.readiness import ContributorCalibration, Proposal
from outrider.engine.config import parse_focus_manifest
from outrider.engine.globs import MANIFEST
from outrider.engine.references import extract_linked_issues
from outrider.operations import Table
from outrider.operations._items import IssueInput, PullRequestInput, to_issues, to_pull_requests
from outrider.operations.check import focus_policy


def _match_manifest_path(path: str, pattern: str) -> bool:
    """Whether a pattern of the focus manifest covers a path."""
    return MANIFEST.matches(pattern, path)


def _compile_focus_policy(manifest: str | None) -> focus_policy.FocusPolicy:
    """Split the text of a manifest into what may be published and what only maintainers may see."""
    return focus_policy.compile_focus_policy(parse_focus_manifest(manifest))


def _focus_guidance(
    manifest: str | None,
    changed_paths: list[str],
    labels: list[str],
    linked_issue_count: float = 0,
    test_file_count: float = 0,
    passed_validation_count: float = 0,
) -> guidance.FocusGuidance:
    """How a change sits with the text of a manifest."""
    return guidance.focus_guidance(
        parse_focus_manifest(manifest),
        changed_paths,
        labels=labels,
        is_linked=linked_issue_count > 0,
        is_tested=test_file_count > 0 or passed_validation_count > 0,
    )


def _find_collisions(issues: list[IssueInput], pull_requests: list[PullRequestInput]) -> collisions.Collisions:
    """Clusters of open issues and pull requests that look like the same work."""
    return collisions.find_collisions(to_issues(issues), to_pull_requests(pull_requests))


def _predict_gate(
    repo_full_name: str,
    contributor_login: str,
    title: str,
    manifest: str | None,
    labels: list[str],
    linked_issues: list[int],
    changed_paths: list[str],
    issues: list[IssueInput],
    pull_requests: list[PullRequestInput],
    body: str = "",
    changed_line_count: float = 0,
    slop_risk: float | None = None,
    contributor_calibration: ContributorCalibration | None = None,
) -> prediction.GatePrediction:
    """What the repository's gate would conclude of a pull request, given the text of its manifest."""
    proposal = Proposal(
        repo_full_name=repo_full_name,
        contributor_login=contributor_login,
        title=title,
        body=body,
        labels=labels,
        linked_issues=linked_issues,
        changed_paths=changed_paths,
        changed_line_count=changed_line_count,
        slop_risk=slop_risk,
    )
    others = to_issues(issues), to_pull_requests(pull_requests)
    return prediction.predict_gate(proposal, parse_focus_manifest(manifest), *others, contributor_calibration)


OPERATIONS: Table = {
    "classify_path": classify_path,
    "has_no_issue_rationale": text.has_no_issue_rationale,
    "has_validation_note": text.has_validation_note,
    "extract_linked_issues": extract_linked_issues,
    "assess_slop": slop.assess_slop,
    "match_manifest_path": _match_manifest_path,
    "match_guardrail": match_guardrail,
    "parse_focus_manifest": parse_focus_manifest,
    "compile_focus_policy": _compile_focus_policy,
    "focus_guidance": _focus_guidance,
    "find_collisions": _find_collisions,
    "duplicate_winner": collisions.duplicate_winner,
    "predict_gate": _predict_gate,
}
