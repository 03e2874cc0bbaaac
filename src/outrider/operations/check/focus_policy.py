"""A focus manifest split into what may be published and what only maintainers may see."""

from typing import Literal

from outrider.engine.config.goal_spec import IssueDiscoveryPolicy
from outrider.engine.config.manifest import FocusManifest, LinkedIssuePolicy, only_public_safe
from outrider.engine.records import Record

__all__ = ["FocusPolicy", "compile_focus_policy"]

Preference = Literal["preferred", "neutral", "discouraged"]


class LabelPolicy(Record, frozen=True):
    preferred_labels: tuple[str, ...]
    required: bool


class ValidationPolicy(Record, frozen=True):
    expectations: tuple[str, ...]
    linked_issue_policy: LinkedIssuePolicy


class ContributionLane(Record, frozen=True):
    id: Literal["direct-pr", "issue-discovery"]
    preference: Preference
    preferred_paths: tuple[str, ...] = ()
    validation_expectations: tuple[str, ...] = ()


class PublicPolicy(Record, frozen=True):
    label_policy: LabelPolicy
    validation: ValidationPolicy
    issue_discovery_policy: IssueDiscoveryPolicy
    public_notes: tuple[str, ...]
    contribution_lanes: tuple[ContributionLane, ...]
    readiness_warnings: tuple[str, ...]


class MaintainerPolicy(Record, frozen=True):
    private_note_count: int
    maintainer_context: tuple[str, ...]


class FocusPolicy(Record, frozen=True):
    present: bool
    public_safe: PublicPolicy
    authenticated: MaintainerPolicy


def compile_focus_policy(manifest: FocusManifest) -> FocusPolicy:
    public = PublicPolicy(
        LabelPolicy(only_public_safe(manifest.preferred_labels), manifest.linked_issue_policy != "optional"),
        ValidationPolicy(only_public_safe(manifest.test_expectations), manifest.linked_issue_policy),
        manifest.issue_discovery_policy,
        only_public_safe(manifest.public_notes),
        _lanes(manifest) if manifest.present else (),
        _readiness_warnings(manifest) if manifest.present else (),
    )
    notes = manifest.maintainer_notes
    return FocusPolicy(manifest.present, public, MaintainerPolicy(len(notes), notes))


def _lanes(manifest: FocusManifest) -> tuple[ContributionLane, ...]:
    paths, expectations = only_public_safe(manifest.wanted_paths), only_public_safe(manifest.test_expectations)
    direct: Preference
    discovery: Preference
    if manifest.issue_discovery_policy == "encouraged":
        direct, discovery = "discouraged", "preferred"
    else:
        direct, discovery = "preferred" if paths or expectations else "neutral", manifest.issue_discovery_policy
    return ContributionLane("direct-pr", direct, paths, expectations), ContributionLane("issue-discovery", discovery)


def _readiness_warnings(manifest: FocusManifest) -> tuple[str, ...]:
    warnings = []
    if not manifest.wanted_paths and not manifest.preferred_labels:
        warnings.append("The manifest names no wanted path or preferred label, so the scope of work is unclear.")
    if not manifest.test_expectations:
        warnings.append("The manifest does not say how a change should be tested.")
    return tuple(warnings)
