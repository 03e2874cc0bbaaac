"""The slop score: signs of careless work in the shape of a change. It never reads a changed line."""

from collections.abc import Callable, Sequence

from outrider.engine.check.gate.findings import GateFinding
from outrider.engine.check.gate.paths import PathClass, classify_path
from outrider.engine.check.gate.text import has_no_issue_rationale, is_generic_message
from outrider.engine.config import SlopBand
from outrider.engine.records import Record

__all__ = ["ChangedFile", "SlopAssessment", "assess_slop", "score_signs", "signs_in_files", "signs_in_text"]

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


_ClassifiedFiles = Sequence[tuple[ChangedFile, PathClass]]


class SlopAssessment(Record, frozen=True):
    slop_risk: int
    band: SlopBand
    findings: tuple[GateFinding, ...]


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
    signs = signs_in_files(changed_files, classify_path, description) | signs_in_text(commit_messages)
    if tests or any(classify_path(path).is_test for path in test_files):
        signs.discard("missing_test_evidence")
    if in_duplicate_cluster:
        signs.add("duplicate_cluster_membership")
    lacks_issue = has_linked_issue is False and not issue_discovery_lane
    if lacks_issue and description is not None and not has_no_issue_rationale(description):
        signs.add("no_linked_issue_without_rationale")
    return score_signs(signs)


def signs_in_files(
    changed_files: Sequence[ChangedFile], classify: Callable[[str], PathClass], description: str | None
) -> set[str]:
    """Return the codes of the signs that depend on which kinds of file changed."""
    files = [(file, classify(file.path)) for file in changed_files]
    changes_code = any(kind.is_code for _, kind in files)
    signs = set()
    if _is_mostly_not_code(files):
        signs.add("trivial_whitespace_churn")
    if _is_mostly_padding(files):
        signs.add("non_substantive_padding")
    if _lacks_tests(files):
        signs.add("missing_test_evidence")
    if changes_code and description is not None and not description.strip():
        signs.add("empty_pr_description")
    return signs


def signs_in_text(commit_messages: Sequence[str]) -> set[str]:
    """Return the codes of the signs in the commit messages."""
    first = next((message for message in commit_messages if message.strip()), None)
    if commit_messages and (first is None or is_generic_message(first)):
        return {"low_quality_commit_message"}
    return set()


def score_signs(signs: set[str]) -> SlopAssessment:
    codes = [code for code in _SIGNS if code in signs]
    risk = min(100, sum(_SIGNS[code][0] for code in codes))
    band = next(band for band, ceiling in _BAND_CEILINGS.items() if risk <= ceiling)
    return SlopAssessment(risk, band, tuple(GateFinding(code, "warning", *_SIGNS[code][1:]) for code in codes))


def _lacks_tests(files: _ClassifiedFiles) -> bool:
    return any(kind.is_code and not kind.is_padding for _, kind in files) and not _adds_tests(files)


def _adds_tests(files: _ClassifiedFiles) -> bool:
    return any(kind.is_test and (file.additions is None or file.additions >= _REAL_TEST_LINES) for file, kind in files)


def _is_mostly_not_code(files: _ClassifiedFiles) -> bool:
    authored = [(file, kind) for file, kind in files if kind.category not in ("lockfile", "dependency_manifest")]
    total = sum(file.lines for file, _ in authored)
    code = sum(file.lines for file, kind in authored if kind.is_code or kind.is_test)
    return total >= _LARGE_LINES and code / total <= _TRIVIAL_SHARE


def _is_mostly_padding(files: _ClassifiedFiles) -> bool:
    total = sum(file.lines for file, _ in files)
    padding = sum(file.lines for file, kind in files if kind.is_padding)
    written = sum(file.lines for file, kind in files if kind.category in ("source", "test"))
    return total >= _LARGE_LINES and padding / total >= _PADDED_SHARE and written / total <= _TRIVIAL_SHARE
