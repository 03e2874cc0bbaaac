"""The governor's view of `check`: each error is something to fix, and what `check` left open needs a person."""

from collections.abc import Iterator, Sequence

from outrider.engine.check.diff import FileDiff
from outrider.engine.check.verdict import CheckResult
from outrider.engine.governor.objections import Objection, condition_code
from outrider.engine.governor.proposals import fingerprint_lines
from outrider.engine.governor.rules import SubmissionRules
from outrider.engine.policy.verdict import OBLIGATIONS
from outrider.engine.problems import errors_among
from outrider.engine.toolchain.roles import describe_file

__all__ = ["fingerprint_patch", "patch_objections"]


def patch_objections(result: CheckResult, rules: SubmissionRules, slop_threshold: str) -> Iterator[Objection]:
    """Yield what stands against a patch."""
    # The governor's codes also say how the gate ended and which band the slop is in.
    longer_codes = {
        "predicted_gate_not_passing": f"predicted_gate_not_passing:{result.gate.conclusion}",
        "slop_band_exceeds_threshold": f"slop_band_exceeds_threshold:{result.slop.band}>{slop_threshold}",
    }
    for problem in errors_among(result.problems):
        detail = f"{problem.place}: {problem.detail}" if problem.place else problem.detail
        yield Objection(longer_codes.get(problem.code, problem.code), "fix", detail, problem.action)
    yield from _gate_questions(result)
    yield from _unchecked_conditions(result, rules)


def fingerprint_patch(files: Sequence[FileDiff]) -> tuple[int, ...]:
    """Return the fingerprint of a patch's changed lines. Paths play no part in it."""
    # Two different patches may regenerate the same thousands of lines, so those count only if there are no others.
    written = [file for file in files if describe_file(file.path).role not in ("generated", "vendored", "lockfile")]
    lines = []
    for file in written or files:
        lines += [line.sign + line.text for line in file.lines if line.sign != " "]
    return fingerprint_lines(lines)


def _gate_questions(result: CheckResult) -> Iterator[Objection]:
    gate = result.gate
    if gate.conclusion == "neutral":
        details = " ".join(warning.detail for warning in gate.warnings)
        action = " ".join(warning.action for warning in gate.warnings if warning.action)
        detail = f"The repository's gate would hold it for a person. {details}"
        yield Objection("predicted_gate_not_passing:neutral", "person", detail, action)
    for finding in gate.undecided:
        action = "Give the title, description and labels, so that it can be checked."
        yield Objection("predicted_gate_undecided", "person", f"The gate may object: {finding.detail}", action)


def _unchecked_conditions(result: CheckResult, rules: SubmissionRules) -> Iterator[Objection]:
    checked = {condition.code: condition for condition in result.conditions}
    disclosure = checked.get("disclosure")
    if disclosure and disclosure.status == "unknown":
        detail = f"Disclosure could not be checked. {disclosure.detail}"
        yield Objection(condition_code("disclosure"), "person", detail, disclosure.action)
    for code in rules.policy.conditions:
        if code in ("disclosure", "no-ai-coauthor") and code not in checked:
            detail = f"The AI policy's {code} condition is not in this clone, and was not checked."
            action = f"Fetch the default branch, and rebase on it. {OBLIGATIONS[code]}"
            yield Objection(condition_code(code), "person", detail, action)
