"""The result of a check, and the one list of problems from which its verdict follows."""

from collections.abc import Iterator, Sequence
from typing import get_args

from outrider.engine.check.competing import CompetingPull
from outrider.engine.check.conditions import ConditionCheck
from outrider.engine.check.gate.findings import GateFinding
from outrider.engine.check.gate.prediction import GatePrediction
from outrider.engine.check.gate.slop import ChangedFile, SlopAssessment
from outrider.engine.check.proof import Proof
from outrider.engine.check.review import PatchReview
from outrider.engine.config import GoalSpec, SlopBand
from outrider.engine.policy.verdict import PolicyVerdict
from outrider.engine.problems import Problem, errors_among
from outrider.engine.records import Record, Unread
from outrider.engine.text import counted

__all__ = ["CheckResult", "describe_failures", "repository_problems"]

_FAILURES = {
    "empty_patch": "nothing has changed",
    "broken_test": "it breaks a test",
    "unproven_fix": "no test proves the fix",
    "tests_not_run": "the tests could not be run",
    "ai_policy_banned": "the repository bans AI work",
    "repo_opted_out": "the repository's goal spec turns agents away",
    "predicted_gate_not_passing": "the repository's gate would fail",
    "slop_band_exceeds_threshold": "slop is above the threshold",
    "rival_pull_request": "another pull request closes the same issue",
}
_CONDITION_PREFIX = "ai_policy_"


class CheckResult(Record, frozen=True, kw_only=True):
    passed: bool
    """No problem is an error."""
    failures: tuple[str, ...]
    """Each reason why it did not pass, in a few words."""
    problems: tuple[Problem, ...]
    """Everything to fix: `patch_findings`, and then what the repository's rules have against the patch."""
    patch_findings: tuple[Problem, ...]
    accepted: tuple[Problem, ...]
    """The findings that the user accepts. They are not among the problems."""
    proof: Proof
    slop: SlopAssessment
    gate: GatePrediction
    guidance: tuple[GateFinding, ...]
    policy: PolicyVerdict
    conditions: tuple[ConditionCheck, ...]
    competing: tuple[CompetingPull, ...]
    base: str | None
    has_manifest: bool
    """Whether the repository has a focus manifest. Without one, `gate` predicts nothing of use."""
    changed_files: tuple[ChangedFile, ...]
    skipped: tuple[Unread, ...]
    notes: tuple[str, ...]
    folder: str | None = None
    """The root of the work tree that was judged, if there was one."""

    @property
    def size(self) -> str:
        lines = sum(file.lines for file in self.changed_files)
        return f"{counted(lines, 'line')} in {counted(len(self.changed_files), 'file')}"


def repository_problems(
    review: PatchReview, policy: PolicyVerdict, goal: GoalSpec, slop_threshold: SlopBand
) -> Iterator[Problem]:
    """Yield what stands against a patch apart from its lines. No user can accept these."""
    if not policy.allowed:
        yield _error("ai_policy_banned", "The repository bans AI work.", "Submit nothing to it.")
    if not goal.miner_enabled:
        yield _error("repo_opted_out", "The repository's goal spec turns agents away.", "Submit nothing to it.")
    for condition in review.conditions:
        if condition.status == "broken":
            code = _CONDITION_PREFIX + condition.code.replace("-", "_")
            yield _error(code, f"The AI policy is broken. {condition.detail}", condition.action)
    for pull in review.competing:
        if pull.closes is not None:
            detail = f"The open pull request #{pull.number} also closes #{pull.closes}. {pull.url}".strip()
            yield _error("rival_pull_request", detail, "Leave the issue to it, or ask a maintainer which is wanted.")
    if review.gate.conclusion == "failure":
        yield _caused_by("predicted_gate_not_passing", "The repository's gate would fail.", review.gate.blockers)
    bands = get_args(SlopBand)
    if bands.index(review.slop.band) > bands.index(slop_threshold):
        detail = f"Slop is {review.slop.band}, above the threshold {slop_threshold}."
        yield _caused_by("slop_band_exceeds_threshold", detail, review.slop.findings)


def describe_failures(problems: Sequence[Problem]) -> tuple[str, ...]:
    """Return each reason why a patch with these problems fails, in a few words."""
    failures = []
    other_errors = 0
    for problem in errors_among(problems):
        if problem.code in _FAILURES:
            failures.append(_FAILURES[problem.code])
        elif problem.code.startswith(_CONDITION_PREFIX):
            condition = problem.code.removeprefix(_CONDITION_PREFIX).replace("_", "-")
            failures.append(f"the AI policy's {condition} condition is broken")
        else:
            other_errors += 1
    if other_errors:
        failures.append(f"{counted(other_errors, 'error')} in the patch")
    return tuple(dict.fromkeys(failures))


def _error(code: str, detail: str, action: str) -> Problem:
    return Problem(code, "error", "", 0, detail, action)


def _caused_by(code: str, summary: str, causes: Sequence[GateFinding]) -> Problem:
    detail = " ".join([summary, *(cause.detail for cause in causes)])
    action = " ".join(cause.action for cause in causes if cause.action)
    return _error(code, detail, action)
