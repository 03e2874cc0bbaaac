"""Findings, groups and reviews as people read them."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from outrider.engine.learn.corrections import Correction
from outrider.engine.learn.evidence import LogEvidence
from outrider.engine.learn.findings import KeptRule, LogFinding
from outrider.engine.text import counted
from outrider.engine.times import format_time
from outrider.report.terminal import show, table
from outrider.sources.files import StrPath
from outrider.workflows.learn.findings import Learned, SkippedLog, WrittenRules

if TYPE_CHECKING:
    from outrider.engine.learn.reviews import GroupView
    from outrider.workflows.learn.review import PacketFiles, Reviewed

__all__ = ["show_corrections", "show_group", "show_learned", "show_packet_files", "show_reviewed", "write_learned_page"]

_DIFF_STYLES = {"+": "green", "-": "red", "@": "dim"}
_SESSIONS_SHOWN = 4


def show_learned(learned: Learned, limit: int) -> None:
    if not learned.counts.sessions and not learned.work_rounds:
        show("No agent logs were found. Run this in a project where an agent has worked, or give the logs' path.")
    else:
        show(_summary(learned))
        shown = learned.findings[: limit or None]
        for number, finding in enumerate(shown, 1):
            show("", *_finding(number, finding))
        if closing := list(_closing(learned, len(learned.findings) - len(shown))):
            show("", *closing)
    show(*_kept(learned.kept), *_skipped(learned.skipped), *_written(learned.written))


def show_corrections(learned: Learned, limit: int) -> None:
    shown = learned.corrections[: limit or None]
    for correction in shown:
        show(*_correction(correction), "")
    if not shown:
        show("No correction is waiting for a rule.")
    else:
        show(
            f"{len(shown)} of {counted(learned.correction_count, 'correction')}, the clearest first. "
            "Keep one in your own words:",
            _unwrapped(f"  outrider learn --write AGENTS.md --rule '{shown[0].id}=...'"),
        )
    show(*_skipped(learned.skipped), *_written(learned.written))


def write_learned_page(path: StrPath, learned: Learned) -> None:
    from outrider.report.pages import render_page, write_page

    write_page(path, render_page("learn.html", learned=learned, skipped=_reasons(learned.skipped)))


def show_packet_files(files: "PacketFiles", paths: Sequence[str], repo: str) -> None:
    line = ["outrider", "learn", "apply", *paths, "--packet", files.packet, "--decisions", files.decisions]
    line += (["--repo", repo] if repo != "." else []) + (["--until", format_time(files.until)] if files.until else [])
    show(
        f"{counted(files.groups, 'group')} to review.",
        _unwrapped(f"Packet: {files.packet}"),
        _unwrapped(f"Decisions: {files.decisions}"),
        "",
        "The template abstains on every group. To match one, set its decision to match and its patternId to "
        "recurring-correction, and copy episodeRefs, evidenceRefs and reasonCodes from the packet's group. Then run:",
        _unwrapped(f"  {shlex.join(line)}"),
        *_skipped(files.skipped),
    )


def show_group(group: "GroupView", title: str) -> None:
    rows = [("Shared", "\n".join(group.shared))]
    rows += [row for example in group.evidence for row in _example(example, _day(example))]
    rows += [("Rule", rule) for rule in group.rules.values()] or [("Rule", "none: they share no finding")]
    heading = f"{title}: {counted(group.episode_count, 'episode')}, {', '.join(group.reason_codes)}"
    show("", Text(heading, "bold"), _labelled(rows))


def show_reviewed(reviewed: "Reviewed") -> None:
    result = reviewed.result
    show(f"{counted(len(result.matches), 'group')} matched, {len(result.abstentions):,} abstained on.")
    rules = {group.group_ref: group.rules for group in reviewed.matched}
    rules_of = {match.normalized_signature: rules[match.group_ref] for match in result.matches}
    candidates = table("Priority", "Confidence", "Episodes", "Rules", title="Candidates")
    for it in result.learning_loop.candidates:
        text = "\n".join(rules_of.get(it.normalized_signature, {}).values()) or "none: they share no finding"
        candidates.add_row(str(it.priority_score), it.confidence, str(len(it.source_episodes)), text)
    show(*(("", candidates) if candidates.rows else ()), *_skipped(reviewed.skipped), *_written(reviewed.written))


def _summary(learned: Learned) -> str:
    parts = [_log_summary(learned)] if learned.counts.sessions else []
    if learned.work_rounds:
        parts.append(f"Read {counted(learned.work_rounds, 'round')} of `outrider work`.")
    return "\n".join(parts)


def _log_summary(learned: Learned) -> str:
    counts = learned.counts
    agents = ", ".join(f"{agent} {number:,}" for agent, number in learned.agents.items())
    facts = [
        f"{counted(counts.sessions, 'session')} ({agents})",
        counted(counts.human_prompts, "prompt"),
        counted(counts.tool_calls, "tool call"),
        counted(counts.failed_commands, "failed command"),
    ]
    if counts.hidden_failures:
        facts.append(f"{counts.hidden_failures:,} more that failed with exit code 0")
    if counts.repairs:
        facts.append(counted(counts.repairs, "repair"))
    return f"Read {', '.join(facts)}."


def _finding(number: int, finding: LogFinding) -> Iterator[RenderableType]:
    facts = f"{finding.kind}, {counted(finding.session_count, 'session')}, about {counted(finding.cost, 'tool call')}"
    yield Text.assemble((f"{number}. {finding.signature}", "bold"), f"  {facts}  ", (f"[{finding.id}]", "dim"))
    home = f"{finding.belongs_in} (written only if you pick it)" if finding.optional else finding.belongs_in
    rows = [("Rule", finding.rule), ("Belongs in", home)]
    if (line := finding.instruction) and finding.is_misled:
        rows.append(("Wrong in", f"{line.path}:{line.line}: {line.text}"))
    elif line:
        rows.append(("Said in", f"{line.path}:{line.line}, yet it recurs: {line.text}"))
    yield _labelled([*rows, *_example(finding.evidence[0], "Example"), ("Sessions", _sessions(finding))])


def _sessions(finding: LogFinding) -> str:
    text = ", ".join(session[:13] for session in finding.sessions[:_SESSIONS_SHOWN])
    if finding.session_count > _SESSIONS_SHOWN:
        text += f" and {finding.session_count - _SESSIONS_SHOWN} more"
    if finding.last_seen:
        text += f"; last on {finding.last_seen:%Y-%m-%d}"
    return text


def _correction(correction: Correction) -> Iterator[RenderableType]:
    yield Text.assemble((correction.text, "bold"), "  ", (f"[{correction.id}]", "dim"))
    day = f" on {correction.time:%Y-%m-%d}" if correction.time else ""
    rows = [
        ("Said before", correction.said_before),
        ("After", correction.action),
        ("Session", correction.session[:13] + day),
    ]
    yield _labelled([(label, text) for label, text in rows if text])


def _example(example: LogEvidence, label: str) -> list[tuple[str, str]]:
    rows = [(label, "\n".join(filter(None, (example.action, example.text))))]
    return [*rows, ("Then", example.worked_next)] if example.worked_next else rows


def _day(example: LogEvidence) -> str:
    return f"{example.time:%Y-%m-%d}" if example.time else "Example"


def _labelled(rows: Sequence[tuple[str, str]]) -> RenderableType:
    grid = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for label, text in rows:
        grid.add_row(label, Text(text, "cyan" if label == "Rule" else ""))
    return Padding(grid, (0, 0, 0, 3), expand=False)


def _closing(learned: Learned, hidden: int) -> Iterator[str]:
    if not learned.findings:
        yield "No new mistake recurs in two sessions."
    if hidden:
        yield f"{counted(hidden, 'more finding')}: see them with --limit 0 or --html FILE."
    if learned.already_said:
        names = ", ".join(finding.signature for finding in learned.already_said)
        yield f"Left out, because your instructions already say it: {names}."
    if learned.written is None and any(finding.is_new_rule for finding in learned.findings):
        yield "Keep the rules with --write AGENTS.md, or some of them with --only ID."
    if learned.correction_count:
        yield f"{counted(learned.correction_count, 'correction')} gave no rule: read them with --corrections."


def _kept(rules: Sequence[KeptRule]) -> Iterator[RenderableType]:
    if rules:
        rows = table("Mistake", "Kept", "Sessions before", "Sessions since", title="Kept rules")
        for it in rules:
            counts = f"{it.before} of {it.sessions_before}", f"{it.since} of {it.sessions_since}"
            rows.add_row(it.signature, f"{it.kept_at:%Y-%m-%d}", *counts)
        yield from ("", rows, "A change in these counts does not show that the rule caused it.")


def _reasons(skipped: Sequence[SkippedLog]) -> list[str]:
    counts: Counter[str] = Counter()
    first: dict[str, str] = {}
    for item in skipped:
        counts[item.reason] += item.count
        first.setdefault(item.reason, item.path)
    return [f"{count:,} × {reason} (first: {first[reason]})" for reason, count in counts.most_common()]


def _skipped(skipped: Sequence[SkippedLog]) -> Iterator[RenderableType]:
    return (Text(f"Skipped {reason}", "dim") for reason in _reasons(skipped))


def _written(written: WrittenRules | None) -> Iterator[RenderableType]:
    if written:
        yield ""
        yield from (_unwrapped(line, _DIFF_STYLES.get(line[:1], "")) for line in written.diff.splitlines())
        yield f"Wrote {written.path}." if written.diff else f"{written.path} is unchanged: there is no rule to add."


def _unwrapped(line: str, style: str = "") -> Text:
    return Text(line, style, no_wrap=True, overflow="ignore")
