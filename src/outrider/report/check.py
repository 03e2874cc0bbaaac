"""The result of a check, for people and for GitHub Actions."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from outrider.engine.check.gate.findings import GateFinding
from outrider.engine.problems import Problem
from outrider.engine.text import counted, squeeze
from outrider.report.policy import policy_lines
from outrider.workflows.check import CheckResult

__all__ = ["describe_check", "github_annotations"]

_MOST_OF_A_KIND = 10
_DATA_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _DATA_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def describe_check(result: CheckResult) -> str:
    """The findings, then the scores and the policy, and last the verdict."""
    # One line each, and none that a CI runner would take for a command.
    lines = (f"{' ' * (len(line) - len(line.lstrip(' ')))}{squeeze(line)}" for line in _report(result))
    return "\n".join(lines).replace("##[", "## [")


def github_annotations(result: CheckResult) -> list[str]:
    """Workflow commands that mark each finding on its line, and each other failure on the run."""
    marks = [
        f"::{finding.severity} file={finding.path.translate(_PROPERTY_ESCAPES)},line={finding.line},"
        f"title={finding.code}::{f'{finding.detail} {finding.action}'.translate(_DATA_ESCAPES)}"
        for finding in result.patch_findings
    ]
    return marks + [f"::error title=outrider check::{failure.translate(_DATA_ESCAPES)}" for failure in result.failures]


def _report(result: CheckResult) -> Iterator[str]:
    yield from _findings(result)
    yield f"Slop: {result.slop.band} ({result.slop.slop_risk} of 100)"
    yield from _advice(result.slop.findings)
    if result.base:
        gate = result.gate
        yield f"Gate: {gate.conclusion}. {gate.note}"
        yield from _advice(gate.blockers, "blocks: ")
        yield from _advice(
            (*gate.warnings, *(found for found in result.guidance if found not in gate.blockers + gate.warnings))
        )
        yield from _advice(gate.undecided, "unknown without the title, description or labels: ")
    yield from policy_lines(result.policy)
    for condition in result.conditions:
        yield f"  {condition.code} is {condition.status}. {condition.detail}"
    for pull in result.competing:
        yield f"Competing ({pull.risk}): #{pull.number} {pull.title} {pull.url}"
    yield from (f"Not read: {unread.path}: {unread.reason}" for unread in result.skipped[:_MOST_OF_A_KIND])
    if len(result.skipped) > _MOST_OF_A_KIND:
        yield f"Not read: {len(result.skipped) - _MOST_OF_A_KIND:,} more, which --json lists"
    yield from (f"Note: {note}" for note in result.notes)
    yield ""
    yield _verdict(result)


def _findings(result: CheckResult) -> Iterator[str]:
    ranked = sorted(result.patch_findings, key=lambda finding: (finding.severity, finding.code))
    for (severity, code), group in groupby(ranked, key=lambda finding: (finding.severity, finding.code)):
        findings = list(group)
        yield f"{severity}: {code}. {findings[0].action}"
        for finding in findings[:_MOST_OF_A_KIND]:
            yield f"  {_place(finding)}{finding.detail}"
            if finding.excerpt:
                yield f"    | {finding.excerpt}"
        if len(findings) > _MOST_OF_A_KIND:
            yield f"  and {len(findings) - _MOST_OF_A_KIND:,} more, which --json lists"
        yield ""


def _place(problem: Problem) -> str:
    if not problem.path:
        return ""
    # A line that starts with `::` would be a command to a CI runner.
    prefix = "./" if problem.path.lstrip().startswith(":") else ""
    return f"{prefix}{problem.place}: "


def _advice(findings: Iterable[GateFinding], prefix: str = "") -> Iterator[str]:
    return (f"  - {prefix}{finding.detail} {finding.action or ''}" for finding in findings)


def _verdict(result: CheckResult) -> str:
    lines = sum(file.lines for file in result.changed_files)
    facts = [f"{counted(lines, 'line')} in {counted(len(result.changed_files), 'file')}"]
    facts[0] += f" since {result.base[:10]}" if result.base else ""
    if warnings := sum(finding.severity == "warning" for finding in result.patch_findings):
        facts.append(counted(warnings, "warning"))
    if result.accepted:
        facts.append(f"{len(result.accepted):,} accepted")
    return f"{'Passed' if result.passed else 'Failed: ' + '; '.join(result.failures)} ({', '.join(facts)})."
