"""The slop score: signs of careless work in the shape of a change. It never reads a changed line."""

from collections.abc import Callable, Sequence

from outrider.engine.check.gate.findings import Finding
from outrider.engine.check.gate.text import has_no_issue_rationale, is_generic_message
from outrider.engine.config import SlopBand
from outrider.engine.paths import PathClass, classify_path
from outrider.engine.records import Record

__all__ = ["ChangedFile", "SlopAssessment", "assess_slop"]

_LARGE_LINES = 40
_TRIVIAL_SHARE = 0.15
_PADDED_SHARE = 0.5
_REAL_TEST_LINES = 3
_BAND_CEILINGS: dict[SlopBand, int] = {"clean": 0, "low": 30, "elevated": 59, "high": 100}

# code: points, title, detail, action
_SIGNS = {
    "trivial_whitespace_churn": (
        30,
        "Little of the change is code",
        "At most 15% of the changed lines are in code or tests.",
        "Leave out what the task does not need.",
    ),
    "missing_test_evidence": (
        15,
        "No sign of testing",
        "Code changed, but no test gained lines and no test run was named.",
        "Add a test that fails without the change.",
    ),
    "non_substantive_padding": (
        30,
        "Mostly generated files",
        "At least half of the changed lines are generated, vendored or minified, and few are source.",
        "Leave out build output and vendored code.",
    ),
    "empty_pr_description": (
        15,
        "Empty description",
        "Code changed, and nothing explains it.",
        "Say what changed and why.",
    ),
    "low_quality_commit_message": (
        15,
        "Generic commit message",
        "The first commit message does not say what changed.",
        "Reword it to name the change.",
    ),
    "duplicate_cluster_membership": (
        15,
        "Overlaps other open work",
        "Another open pull request seems to do the same.",
        "Read it first, then say how this one differs or withdraw.",
    ),
    "no_linked_issue_without_rationale": (
        15,
        "No linked issue",
        "The change closes no issue, and does not say why it needs none.",
        "Add `Fixes #N`, or `No issue: REASON`.",
    ),
}


class ChangedFile(Record, frozen=True):
    path: str
    additions: int | None = None
    deletions: int | None = None
    binary: bool = False

    @property
    def lines(self) -> int:
        return max(0, self.additions or 0) + max(0, self.deletions or 0)


class SlopAssessment(Record, frozen=True):
    slop_risk: int
    band: SlopBand
    findings: tuple[Finding, ...]


def assess_slop(
    changed_files: Sequence[ChangedFile] = (),
    *,
    description: str | None = "",
    commit_messages: Sequence[str] = (),
    tests: str | Sequence[str] = (),
    test_files: Sequence[str] = (),
    has_linked_issue: bool | None = None,
    in_duplicate_cluster: bool = False,
    issue_discovery_lane: bool = False,
) -> SlopAssessment:
    """Score a change from 0 to 100 for signs of careless work.

    In Python, None for `description` or `has_linked_issue` means unknown, which costs nothing. In JSON, a null
    description is an empty one.
    """
    files = [(file, classify_path(file.path)) for file in changed_files]

    def lines(wanted: Callable[[PathClass], bool]) -> int:
        return sum(file.lines for file, kind in files if wanted(kind))

    def is_authored(kind: PathClass) -> bool:
        return kind.category not in ("lockfile", "dependency_manifest")

    total, authored = lines(lambda _: True), lines(is_authored)
    is_tested = (
        bool(tests)
        or any(classify_path(path).is_test for path in test_files)
        or any(kind.is_test and (file.additions is None or file.additions >= _REAL_TEST_LINES) for file, kind in files)
    )
    first_message = next((message for message in commit_messages if message.strip()), None)
    seen = {
        "trivial_whitespace_churn": authored >= _LARGE_LINES
        and lines(lambda kind: is_authored(kind) and (kind.is_code or kind.is_test)) / authored <= _TRIVIAL_SHARE,
        "missing_test_evidence": not is_tested and any(kind.is_code and not kind.is_padding for _, kind in files),
        "non_substantive_padding": total >= _LARGE_LINES
        and lines(lambda kind: kind.is_padding) / total >= _PADDED_SHARE
        and lines(lambda kind: kind.category in ("source", "test")) / total <= _TRIVIAL_SHARE,
        "empty_pr_description": description is not None
        and not description.strip()
        and any(kind.is_code for _, kind in files),
        "low_quality_commit_message": bool(commit_messages)
        and (first_message is None or is_generic_message(first_message)),
        "duplicate_cluster_membership": in_duplicate_cluster,
        "no_linked_issue_without_rationale": has_linked_issue is False
        and not issue_discovery_lane
        and description is not None
        and not has_no_issue_rationale(description),
    }
    codes = [code for code in _SIGNS if seen[code]]
    risk = min(100, sum(_SIGNS[code][0] for code in codes))
    band = next(band for band, ceiling in _BAND_CEILINGS.items() if risk <= ceiling)
    return SlopAssessment(risk, band, tuple(Finding(code, "warning", *_SIGNS[code][1:]) for code in codes))
