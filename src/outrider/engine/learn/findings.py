"""Findings: the mistakes that recur, ranked by what they cost."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from itertools import chain

from msgspec.structs import replace

from outrider.engine.learn.detours import detours
from outrider.engine.learn.episodes.digests import fingerprint
from outrider.engine.learn.incidents import MIN_SESSIONS, Incident, Lesson
from outrider.engine.learn.instructions import MARK_START, Instruction, Instructions, Kept
from outrider.engine.learn.output import FindingKind
from outrider.engine.learn.repairs import repairs
from outrider.engine.learn.requests import requests
from outrider.engine.learn.steps import Step
from outrider.engine.learn.wording import excerpt
from outrider.engine.learn.wrong_paths import wrong_paths
from outrider.engine.numbers import round0
from outrider.engine.records import Record
from outrider.engine.redaction import redact_home
from outrider.engine.times import parse_time

__all__ = ["REPAIRED", "Evidence", "Finding", "KeptRule", "Lessons", "evidence_of", "find_lessons"]

_MAX_EXAMPLES = 5
_MAX_SESSION_COST = 10
"""One bad day must not outweigh what happens every day."""
_TYPED = ("correction", "request")
REPAIRED = ("lint", "type-error", "test")


class Evidence(Record, frozen=True):
    session: str
    agent: str
    log: str
    time: datetime | None
    action: str
    """The command, or the tool and its path."""
    text: str
    """The line of output, or the person's words."""
    worked_next: str = ""


class Finding(Record, frozen=True):
    id: str
    kind: FindingKind
    signature: str
    session_count: int
    occurrences: int
    cost: int
    """In tool calls."""
    rule: str
    belongs_in: str
    last_seen: datetime | None
    sessions: tuple[str, ...]
    evidence: tuple[Evidence, ...]
    """From different sessions, those with a cure first."""
    instruction: Instruction | None = None
    """The line that names the wrong path, or that already says what the rule says."""

    @property
    def is_misled(self) -> bool:
        """Whether the instructions themselves are at fault."""
        return bool(self.instruction and self.belongs_in == f"{self.instruction.path}:{self.instruction.line}")

    @property
    def is_new_rule(self) -> bool:
        """Whether an instruction file would gain by it."""
        return self.belongs_in != "slash command" and (self.instruction is None or self.is_misled)


class KeptRule(Record, frozen=True):
    """How often a mistake occurred on either side of keeping its rule. That says nothing about the cause."""

    rule: str
    kind: str
    signature: str
    path: str
    line: int
    kept_at: datetime
    before: int
    """Sessions with the mistake, of the `sessions_before`."""
    sessions_before: int
    since: int
    sessions_since: int


class Lessons(Record, frozen=True):
    findings: tuple[Finding, ...]
    already_said: tuple[Finding, ...]
    kept: tuple[KeptRule, ...]
    steps: dict[str, list[Step]]
    """Where each finding occurred, by its id."""


def find_lessons(
    threads: Sequence[Sequence[Step]], instructions: Instructions, written: Callable[[Instruction], datetime]
) -> Lessons:
    """`written` tells when a line of instructions was added."""
    earlier = [rule.signature for rule, _ in instructions.kept if rule.kind in _TYPED]
    found = chain(*map(repairs, threads), *map(detours, threads), wrong_paths(threads), requests(threads, earlier))
    mistakes: defaultdict[tuple[str, str], list[Incident]] = defaultdict(list)
    for incident in found:
        mistakes[_key(incident.fault.kind, incident.fault.signature)].append(incident)
    kept = {_key(rule.kind, rule.signature): (rule, line) for rule, line in instructions.kept}
    findings, already_said, steps = [], [], {}
    for key, incidents in mistakes.items():
        if len(_sessions(incidents)) < MIN_SESSIONS:
            continue
        lesson = _lesson(incidents)
        kind, signature = incidents[0].fault[:2]
        misled = instructions.naming(signature, "".join(lesson.terms)) if kind == "wrong-path" else None
        if not (misled or _is_understood(incidents)):
            continue
        finding = _finding(incidents, lesson)
        steps[finding.id] = [incident.step for incident in incidents]
        said = None if misled else instructions.saying(lesson.terms, stemmed=lesson.is_stemmed)
        if line := kept[key][1] if key in kept else said:
            finding = replace(finding, instruction=_shown(line))
            if len(_sessions(incidents, kept[key][0].time if key in kept else written(line))) < MIN_SESSIONS:
                already_said.append(finding)
                continue
        if misled and key not in kept:
            finding = replace(finding, instruction=_shown(misled), belongs_in=f"{misled.path}:{misled.line}")
        findings.append(finding)
    tracked = (_track(rule, line, mistakes.get(key, ()), threads) for key, (rule, line) in kept.items())
    return Lessons(_ranked(findings), _ranked(already_said), tuple(tracked), steps)


def evidence_of(step: Step, text: str, worked: str = "") -> Evidence:
    event = step.event
    action = event.text if event.kind == "shell" else " ".join((event.tool, *event.paths))
    action = f"rejected {action}" if step.outcome == "rejected" else action
    shown = (
        excerpt(part.replace(f"{step.root}/", "") if len(step.root) > 1 else part) for part in (action, text, worked)
    )
    return Evidence(
        redact_home(step.session), step.origin.agent, redact_home(step.origin.log), parse_time(event.time), *shown
    )


def _key(kind: str, signature: str) -> tuple[str, str]:
    return "typed" if kind in _TYPED else kind, signature


def _sessions(incidents: Iterable[Incident], since: datetime | None = None) -> set[str]:
    return {it.step.session for it in incidents if since is None or _is_after(it.step, since)}


def _is_after(step: Step, time: datetime) -> bool:
    return (parse_time(step.event.time) or time) > time


def _is_understood(incidents: Sequence[Incident]) -> bool:
    """A failing check is a lesson only if it was repaired again. Some other mistakes need one cure."""
    cured = _sessions(incident for incident in incidents if incident.worked)
    if incidents[0].fault.kind in REPAIRED:
        return len(cured) >= MIN_SESSIONS
    return bool(cured) or not all(incident.needs_cure for incident in incidents)


def _lesson(incidents: Sequence[Incident]) -> Lesson:
    """What most sessions teach, of those in which something worked."""
    cured = [incident for incident in incidents if incident.worked] or incidents
    exact = [incident for incident in cured if not incident.lesson.is_vague] or cured
    votes = dict.fromkeys((incident.step.session, incident.lesson) for incident in exact)
    return Counter(lesson for _, lesson in votes).most_common(1)[0][0]


def _finding(incidents: Sequence[Incident], lesson: Lesson) -> Finding:
    costs: defaultdict[str, float] = defaultdict(float)
    examples: dict[str, Incident] = {}
    latest_first = sorted(incidents, key=lambda incident: incident.step.event.time, reverse=True)
    for incident in sorted(latest_first, key=lambda incident: (incident.lesson != lesson, not incident.worked)):
        costs[incident.step.session] += incident.cost
        examples.setdefault(incident.step.session, incident)
    kind, signature = incidents[0].fault[:2]
    return Finding(
        id=fingerprint(_key(kind, signature), 6),
        kind=kind,
        signature=signature,
        session_count=len(costs),
        occurrences=len(incidents),
        cost=max(1, round0(sum(min(cost, _MAX_SESSION_COST) for cost in costs.values()))),
        rule=lesson.rule,
        belongs_in=lesson.place,
        last_seen=parse_time(latest_first[0].step.event.time),
        sessions=tuple(map(redact_home, sorted(costs))),
        evidence=tuple(
            evidence_of(it.step, it.fault.line, it.worked) for it in list(examples.values())[:_MAX_EXAMPLES]
        ),
    )


def _shown(line: Instruction) -> Instruction:
    return replace(line, text=excerpt(line.text.partition(MARK_START)[0]))


def _ranked(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda it: (-it.cost, -it.session_count, it.kind, it.signature)))


def _track(rule: Kept, line: Instruction, incidents: Sequence[Incident], threads: Sequence[Sequence[Step]]) -> KeptRule:
    """A session that spans the moment counts on both sides."""
    before = {it.step.session for it in incidents if not _is_after(it.step, rule.time)}
    all_before = before | {thread[0].session for thread in threads if not _is_after(thread[0], rule.time)}
    since = _sessions(incidents, rule.time)
    all_since = since | {thread[0].session for thread in threads if _is_after(thread[-1], rule.time)}
    counts = len(before), len(all_before), len(since), len(all_since)
    return KeptRule(excerpt(rule.rule), rule.kind, rule.signature, line.path, line.line, rule.time, *counts)
