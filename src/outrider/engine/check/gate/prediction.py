"""Predicting the repository's merge gate from its public manifest."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec import structs

from outrider.engine.check.gate.collisions import OpenWork
from outrider.engine.check.gate.findings import GateFinding
from outrider.engine.check.gate.guardrails import guardrail_globs, match_guardrail
from outrider.engine.check.gate.guidance import LINK_AN_ISSUE, focus_guidance
from outrider.engine.check.gate.paths import classify_path
from outrider.engine.check.gate.readiness import ContributorCalibration, Proposal, readiness
from outrider.engine.check.gate.text import has_validation_note
from outrider.engine.config.manifest import FocusManifest, GateSettings, Mode, Pack, PreMergeCheck
from outrider.engine.globs import MANIFEST
from outrider.engine.issues import Issue, PullRequest
from outrider.engine.records import Record
from outrider.engine.text import counted, fold

__all__ = ["Conclusion", "GatePrediction", "predict_gate"]

Conclusion = Literal["success", "neutral", "failure"]
"""`neutral` means that a person must look."""

_DEFAULT_SLOP_LIMIT = 60
_DEFAULT_MAX_FILES = 10
_DEFAULT_MAX_LINES = 1000
_PATHS_SHOWN = 5


class GatePrediction(Record, frozen=True):
    conclusion: Conclusion
    pack: Pack
    readiness_score: float | None
    """None if the description is unknown."""
    blockers: tuple[GateFinding, ...]
    warnings: tuple[GateFinding, ...]
    undecided: tuple[GateFinding, ...] = ()
    """What an unknown title, description or label would have to answer. These do not affect the conclusion."""
    note: str = "Predicted from public settings alone: a maintainer's private ones and model reviews are unknown."


class _Raised(NamedTuple):
    finding: GateFinding
    blocks: bool = False
    certain: bool = True


def predict_gate(
    proposal: Proposal,
    manifest: FocusManifest,
    issues: Sequence[Issue] = (),
    pull_requests: Sequence[PullRequest] = (),
    calibration: ContributorCalibration | None = None,
) -> GatePrediction:
    """Return what the gate would conclude if the proposal were opened now."""
    gate = manifest.gate
    if _is_on(mode := gate.merge_readiness):
        gate = structs.replace(gate, linked_issue=mode, duplicates=mode, slop_mode=mode)
    work = OpenWork(issues, pull_requests)
    score = readiness(proposal, work)
    raised = list(_all_findings(proposal, gate, manifest, work, issues))
    raised += _readiness_findings(proposal, gate, score)
    conclusion, blockers, warnings = _conclude(proposal, manifest, [found for found in raised if found.certain])
    return GatePrediction(
        conclusion,
        gate.pack or "gittensor",
        None if proposal.body is None else (calibration or ContributorCalibration()).adjust(score),
        tuple(blockers),
        tuple(warnings),
        tuple(found.finding for found in raised if not found.certain),
    )


def _all_findings(
    proposal: Proposal, gate: GateSettings, manifest: FocusManifest, work: OpenWork, issues: Sequence[Issue]
) -> Iterator[_Raised]:
    yield from _link_findings(proposal, gate, work)
    yield from _own_issue_findings(proposal, gate, issues)
    for check in manifest.review.pre_merge_checks:
        yield from _pre_merge_findings(proposal, check)
    yield from _cla_findings(proposal, gate)
    yield from _manifest_findings(proposal, gate, manifest)
    yield from _slop_findings(proposal, gate)


def _conclude(
    proposal: Proposal, manifest: FocusManifest, raised: list[_Raised]
) -> tuple[Conclusion, list[GateFinding], list[GateFinding]]:
    """Return the conclusion, the blockers and the warnings."""
    findings = [found.finding for found in raised]
    if manifest.gate.cla_mode == "block" and "cla_check_unresolved" in _codes(findings):
        return "neutral", [], _seen_before_cla(findings)
    blockers: list[GateFinding] = []
    warnings: list[GateFinding] = []
    for found in raised:
        (blockers if found.blocks else warnings).append(found.finding)
    if _codes(blockers) == {"duplicate_pr_risk"}:
        return "neutral", [], warnings + blockers
    if blockers:
        return "failure", blockers, warnings
    holds = list(_holds(proposal, manifest)) if proposal.changed_paths else []
    return "neutral" if holds else "success", [], warnings + holds


def _seen_before_cla(findings: list[GateFinding]) -> list[GateFinding]:
    """The gate waits for the check of the licence agreement before it looks at the rest."""
    unreached = ("pre_merge_check_required", "slop_risk_above_threshold", "readiness_score_below_threshold")
    return [finding for finding in findings if finding.code not in unreached]


def _link_findings(proposal: Proposal, gate: GateSettings, work: OpenWork) -> Iterator[_Raised]:
    linked = proposal.linked
    if _is_on(gate.linked_issue) and not linked:
        detail = "The gate wants a linked issue, and there is none."
        finding = GateFinding("missing_linked_issue", "warning", "No linked issue", detail, LINK_AN_ISSUE)
        yield _Raised(finding, gate.linked_issue == "block", proposal.body is not None)
    if rivals := [pull for pull in work.closing(linked) if pull.files]:
        detail = f"The same issue is already closed by open work: {_numbers(rivals)}."
        finding = GateFinding("duplicate_pr_risk", "warning", "Competing pull request", detail, "Read that work first.")
        yield _Raised(finding, gate.duplicates == "block")


def _own_issue_findings(proposal: Proposal, gate: GateSettings, issues: Sequence[Issue]) -> Iterator[_Raised]:
    login = fold(proposal.contributor_login)
    own = [issue for issue in issues if issue.number in proposal.linked and fold(issue.author) == login]
    if login and own:
        detail, action = f"The contributor opened {_numbers(own)}.", "Ask a maintainer to confirm the issue."
        finding = GateFinding(
            "self_authored_linked_issue", "warning", "Links the contributor's own issue", detail, action
        )
        yield _Raised(finding, gate.self_authored_linked_issue == "block")


def _pre_merge_findings(proposal: Proposal, check: PreMergeCheck) -> Iterator[_Raised]:
    if check.when_paths and not any(MANIFEST.matches_any(check.when_paths, path) for path in proposal.changed_paths):
        return
    unmet = _unmet_demands(proposal, check)
    if unmet:
        finding = GateFinding(
            "pre_merge_check_required" if check.enforce else "pre_merge_check_failed",
            "critical" if check.enforce else "warning",
            f"Pre-merge check: {check.name}",
            f"It needs {' and '.join(unmet)}.",
        )
        yield _Raised(finding, check.enforce, any(unmet.values()))


def _unmet_demands(proposal: Proposal, check: PreMergeCheck) -> dict[str, bool]:
    """Return each demand that is not seen to be met, and whether it is known to be unmet."""
    unmet: dict[str, bool] = {}
    if check.title_contains and not _contains(proposal.title, check.title_contains):
        unmet[f'"{check.title_contains}" in the title'] = proposal.title is not None
    if check.description_contains and not _contains(proposal.body, check.description_contains):
        unmet[f'"{check.description_contains}" in the description'] = proposal.body is not None
    if check.require_label and fold(check.require_label) not in map(fold, proposal.labels or ()):
        unmet[f'the label "{check.require_label}"'] = proposal.labels is not None
    return unmet


def _cla_findings(proposal: Proposal, gate: GateSettings) -> Iterator[_Raised]:
    phrase, check_run = gate.cla_consent_phrase, gate.cla_check_run_name
    if not _is_on(gate.cla_mode) or (phrase and _contains(proposal.body, phrase)):
        return
    certain = not phrase or proposal.body is not None
    if check_run:
        detail = f'Consent to the licence agreement rests on the check "{check_run}", which has not run yet.'
        yield _Raised(GateFinding("cla_check_unresolved", "warning", "CLA check pending", detail), False, certain)
    elif phrase:
        detail, action = f'The description must say "{phrase}".', "Read the agreement, and add that if you consent."
        finding = GateFinding("cla_consent_missing", "warning", "No consent to the CLA", detail, action)
        yield _Raised(finding, gate.cla_mode == "block", certain)


def _manifest_findings(proposal: Proposal, gate: GateSettings, manifest: FocusManifest) -> Iterator[_Raised]:
    paths = proposal.changed_paths
    if not _is_on(gate.manifest_policy) or not paths:
        return
    is_tested = any(classify_path(path).is_test for path in paths) or has_validation_note(proposal.body or "")
    blocks = {
        "manifest_linked_issue_required": "block" in (gate.manifest_policy, gate.linked_issue),
        "manifest_missing_tests": gate.manifest_policy == "block",
    }
    for finding in focus_guidance(manifest, paths, is_linked=bool(proposal.linked), is_tested=is_tested).findings:
        if finding.code in blocks:
            yield _Raised(finding, blocks[finding.code], proposal.body is not None)


def _slop_findings(proposal: Proposal, gate: GateSettings) -> Iterator[_Raised]:
    limit = _DEFAULT_SLOP_LIMIT if gate.slop_min_score is None else gate.slop_min_score
    if gate.slop_mode == "block" and proposal.slop_risk is not None and proposal.slop_risk >= limit:
        detail, action = f"The slop score is {proposal.slop_risk:g}; the gate blocks from {limit}.", "Fix its findings."
        yield _Raised(GateFinding("slop_risk_above_threshold", "warning", "Too much slop", detail, action), True)


def _readiness_findings(proposal: Proposal, gate: GateSettings, score: int) -> Iterator[_Raised]:
    if gate.readiness_mode != "off" and gate.readiness_min_score is not None and score < gate.readiness_min_score:
        detail = f"The gate wants a readiness of {gate.readiness_min_score} or more."
        action = "Link the issue, and say how the change was tested."
        finding = GateFinding("readiness_score_below_threshold", "warning", "Not ready for review", detail, action)
        yield _Raised(finding, False, proposal.body is not None)


def _holds(proposal: Proposal, manifest: FocusManifest) -> Iterator[GateFinding]:
    gate, paths = manifest.gate, proposal.changed_paths
    max_files, max_lines = gate.size_max_files or _DEFAULT_MAX_FILES, gate.size_max_lines or _DEFAULT_MAX_LINES
    if _is_on(gate.size_mode) and (len(paths) >= max_files or proposal.changed_line_count >= max_lines):
        detail = f"A change of {counted(max_files, 'file')} or {counted(max_lines, 'line')} is held for a person."
        yield GateFinding("oversized_pr", "warning", "Large change", detail, "Split it, or expect a wait.")
    guarded = match_guardrail(paths, guardrail_globs(manifest.settings))
    if guarded.hit:
        names = list(dict.fromkeys(match.path for match in guarded.matches))
        more = f" and {len(names) - _PATHS_SHOWN} more" if len(names) > _PATHS_SHOWN else ""
        detail = f"A person must review changes to {', '.join(names[:_PATHS_SHOWN]) + more or 'so many files'}."
        yield GateFinding("guardrail_hold", "warning", "Guarded paths", detail)


def _is_on(mode: Mode | None) -> bool:
    return mode in ("advisory", "block")


def _contains(text: str | None, part: str) -> bool:
    return part.lower() in (text or "").lower()


def _codes(findings: Iterable[GateFinding]) -> set[str]:
    return {finding.code for finding in findings}


def _numbers(items: Iterable[Issue | PullRequest]) -> str:
    return ", ".join(f"#{item.number}" for item in items)
