"""The result of a check, for people and for GitHub Actions."""

from collections.abc import Iterable, Iterator

from outrider.engine.check.feedback import problem_lines
from outrider.engine.check.gate.findings import GateFinding
from outrider.engine.check.verdict import CheckResult
from outrider.engine.problems import errors_among
from outrider.engine.text import counted, escape_markdown, fence, markdown_table, printable
from outrider.report.policy import policy_lines
from outrider.report.proof import proof_lines

__all__ = ["describe_check", "github_annotations", "job_summary"]

_MOST_UNREAD_FILES = 10
_MOST_SUMMARY_ROWS = 100
_DATA_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _DATA_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def describe_check(result: CheckResult) -> str:
    """Return what to fix and what was proven, then the repository's rules, and last the verdict."""
    return "\n".join(map(_inert, _report(result)))


def github_annotations(result: CheckResult) -> list[str]:
    """Return workflow commands that mark each problem on its line, after one with the verdict.

    GitHub shows only the first ten errors and the first ten warnings of a step.
    """
    marks = [] if result.passed else [f"::error title=outrider check::{_verdict(result).translate(_DATA_ESCAPES)}"]
    for problem in result.problems:
        place = f"file={problem.path.translate(_PROPERTY_ESCAPES)},line={problem.line}," if problem.path else ""
        message = f"{problem.detail} {problem.action}".translate(_DATA_ESCAPES)
        marks.append(f"::{problem.severity} {place}title={problem.code}::{message}")
    return marks


def job_summary(result: CheckResult) -> str:
    """Return Markdown for the page of a GitHub Actions run: the verdict, each problem, and then the whole report."""
    problems = sorted(result.problems, key=lambda problem: problem.severity)
    rows = [(found.severity, found.code, found.place, f"{found.detail} {found.action}") for found in problems]
    parts = [
        f"## outrider check: {escape_markdown(_verdict(result))}",
        escape_markdown(result.proof.summary),
        markdown_table(("Severity", "Code", "Place", "What to do"), rows[:_MOST_SUMMARY_ROWS]),
        f"And {len(rows) - _MOST_SUMMARY_ROWS:,} more." if len(rows) > _MOST_SUMMARY_ROWS else "",
        f"<details><summary>Evidence</summary>\n\n{fence(describe_check(result))}\n\n</details>",
    ]
    return printable("\n\n".join(filter(None, parts))) + "\n"


def _inert(line: str) -> str:
    """Return one line that a CI runner would not take for a command."""
    return " ".join(line.splitlines()).rstrip().replace("##[", "## [")


def _report(result: CheckResult) -> Iterator[str]:
    yield from problem_lines(result.problems)
    yield from proof_lines(result.proof)
    if result.proof.remembered:
        yield "  --rerun runs them again."
    if result.slop.findings:
        yield f"Slop: {result.slop.band} ({result.slop.slop_risk} of 100)"
        yield from _advice(result.slop.findings)
    if result.has_manifest:
        yield from _gate_lines(result)
    yield from policy_lines(result.policy)
    for condition in result.conditions:
        yield f"  {condition.code} is {condition.status}. {condition.detail}"
    for pull in result.competing:
        yield f"Competing ({pull.risk}): #{pull.number} {pull.title} {pull.url}"
    yield from (f"Not read: {unread.path}: {unread.reason}" for unread in result.skipped[:_MOST_UNREAD_FILES])
    if len(result.skipped) > _MOST_UNREAD_FILES:
        yield f"Not read: {len(result.skipped) - _MOST_UNREAD_FILES:,} more"
    yield from (f"Note: {note}" for note in result.notes)
    yield ""
    yield _verdict(result)


def _gate_lines(result: CheckResult) -> Iterator[str]:
    gate = result.gate
    yield f"Gate: {gate.conclusion}. {gate.note}"
    yield from _advice(gate.blockers, "blocks: ")
    yield from _advice(gate.warnings)
    yield from _advice(found for found in result.guidance if found not in gate.blockers + gate.warnings)
    yield from _advice(gate.undecided, "unknown without the title, description or labels: ")


def _advice(findings: Iterable[GateFinding], prefix: str = "") -> Iterator[str]:
    return (f"  - {prefix}{finding.detail} {finding.action or ''}" for finding in findings)


def _verdict(result: CheckResult) -> str:
    facts = [f"{result.size} since {result.base[:10]}" if result.base else result.size]
    if warnings := len(result.problems) - len(errors_among(result.problems)):
        facts.append(counted(warnings, "warning"))
    if result.accepted:
        facts.append(f"{len(result.accepted):,} accepted")
    if not result.passed:
        return f"Failed: {'; '.join(result.failures)} ({', '.join(facts)})."
    outcome = {"proven": "Passed, and proven", "unproven": "Passed, but not proven"}.get(result.proof.status)
    if result.proof.status == "not-run":
        outcome = "Passed, without running tests"
    return f"{outcome or 'Passed'} ({', '.join(facts)})."
