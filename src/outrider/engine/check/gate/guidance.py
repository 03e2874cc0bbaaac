"""How one change sits with what the repository's manifest asks for."""

from collections.abc import Iterator, Sequence

from outrider.engine.check.gate.findings import GateFinding
from outrider.engine.check.gate.paths import classify_path
from outrider.engine.config.manifest import FocusManifest, only_public_safe
from outrider.engine.globs import MANIFEST
from outrider.engine.records import Record
from outrider.engine.text import fold

__all__ = ["LINK_AN_ISSUE", "FocusGuidance", "focus_guidance"]

LINK_AN_ISSUE = "Add `Fixes #N` to the description."


class FocusGuidance(Record, frozen=True):
    present: bool
    matched_wanted_paths: tuple[str, ...]
    preferred_label_hits: tuple[str, ...]
    findings: tuple[GateFinding, ...]


def focus_guidance(
    manifest: FocusManifest,
    changed_paths: Sequence[str],
    *,
    labels: Sequence[str] | None = (),
    is_linked: bool | None = False,
    is_tested: bool | None = False,
) -> FocusGuidance:
    """Hold a change to the manifest. None means unknown, and raises no finding."""
    if not manifest.present:
        faults = (GateFinding("manifest_malformed", "info", "Manifest not applied", text) for text in manifest.warnings)
        return FocusGuidance(False, (), (), tuple(faults))
    matched = tuple(glob for glob in manifest.wanted_paths if any(MANIFEST.matches(glob, p) for p in changed_paths))
    folded = set(map(fold, labels or ()))
    hits = tuple(label for label in manifest.preferred_labels if fold(label) in folded)

    def findings() -> Iterator[GateFinding]:
        if manifest.wanted_paths and changed_paths and not matched:
            detail = _listing("No changed path is one that the maintainers want work on", manifest.wanted_paths)
            yield GateFinding(
                "manifest_off_focus", "warning", "Outside the wanted paths", detail, "Ask before you submit."
            )
        if matched:
            detail = _listing("The maintainers want work here", matched)
            yield GateFinding("manifest_preferred_path", "info", "In a wanted path", detail)
        if manifest.preferred_labels and labels is not None and not hits:
            detail = _listing("None of the preferred labels is set", manifest.preferred_labels)
            yield GateFinding("manifest_missing_preferred_label", "info", "No preferred label", detail)
        if is_linked is False and (policy := manifest.linked_issue_policy) != "optional":
            yield GateFinding(
                f"manifest_linked_issue_{policy}",
                "warning" if policy == "required" else "info",
                f"A linked issue is {policy}",
                "The manifest asks for a linked issue, and there is none.",
                LINK_AN_ISSUE,
            )
        if manifest.test_expectations and is_tested is False and any(classify_path(p).is_code for p in changed_paths):
            detail = _listing("Code changed untested, and the manifest expects tests", manifest.test_expectations)
            yield GateFinding(
                "manifest_missing_tests", "warning", "Tests expected", detail, "Add a test, or name one run."
            )
        if manifest.issue_discovery_policy == "discouraged":
            detail = "The maintainers would rather have pull requests than new issues."
            yield GateFinding("manifest_issue_discovery_discouraged", "info", "New issues are discouraged", detail)

    return FocusGuidance(True, matched, hits, tuple(findings()))


def _listing(sentence: str, entries: tuple[str, ...]) -> str:
    shown = only_public_safe(entries)
    return f"{sentence}: {', '.join(shown)}." if shown else f"{sentence}."
