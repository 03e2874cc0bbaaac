"""Findings: the mistakes that recur, ranked by what they cost."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain

from msgspec.structs import replace

from outrider.engine.learn.corrections import Correction, find_corrections
from outrider.engine.learn.detours import find_detours
from outrider.engine.learn.episodes.digests import fingerprint
from outrider.engine.learn.evidence import LogEvidence, evidence_of
from outrider.engine.learn.faults import FindingKind
from outrider.engine.learn.hooks import hook_refusals
from outrider.engine.learn.instructions import MARK_START, Instruction, Instructions, MarkedRule
from outrider.engine.learn.occurrences import MIN_SESSIONS, Bundle, Lesson, Occurrence
from outrider.engine.learn.repairs import find_repairs
from outrider.engine.learn.requests import find_requests
from outrider.engine.learn.runtime_errors import runtime_errors
from outrider.engine.learn.sent_back import CheckedRound, in_rounds
from outrider.engine.learn.steps import LogStep
from outrider.engine.learn.tool_errors import tool_errors
from outrider.engine.learn.utterances import Utterance, read_utterances
from outrider.engine.learn.wording import excerpt
from outrider.engine.learn.wrong_paths import find_wrong_paths
from outrider.engine.numbers import round0
from outrider.engine.records import Record
from outrider.engine.redaction import redact_home
from outrider.engine.times import parse_time

__all__ = ["WORDED", "KeptRule", "Lessons", "LogFinding", "find_lessons"]

WORDED = "worded"
"""The kind in the mark of a rule that someone worded from a correction. Its signature is the correction's id."""
_MAX_EXAMPLES = 5
_MAX_SESSION_COST = 10
"""One bad day must not outweigh what happens every day."""
_TYPED = ("correction", "request", WORDED)
_MAX_NAMES = 4

_Key = tuple[str, str]
"""What makes two occurrences the same mistake: their kind and their signature."""


class LogFinding(Record, frozen=True):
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
    evidence: tuple[LogEvidence, ...]
    """From different sessions, those with a cure first."""
    instruction: Instruction | None = None
    """The line that names the wrong path, or that already says what the rule says."""
    optional: bool = False
    """Whether the rule is written only if the user picks it."""

    @property
    def is_misled(self) -> bool:
        """Return whether the instructions themselves are at fault."""
        return bool(self.instruction and self.belongs_in == f"{self.instruction.path}:{self.instruction.line}")

    @property
    def is_new_rule(self) -> bool:
        """Return whether an instruction file would gain by it."""
        return not self.optional and (self.instruction is None or self.is_misled)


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
    findings: tuple[LogFinding, ...]
    already_said: tuple[LogFinding, ...]
    kept: tuple[KeptRule, ...]
    corrections: tuple[Correction, ...]
    correction_count: int
    steps: dict[str, list[LogStep]]
    """Where each finding occurred, by its id."""


def find_lessons(
    threads: Sequence[Sequence[LogStep]],
    rounds: Sequence[CheckedRound],
    instructions: Instructions,
    written_at: Callable[[Instruction], datetime],
) -> Lessons:
    """`written_at` tells when a line of instructions was added."""
    kept = {_key(rule.kind, rule.signature): (rule, line) for rule, line in instructions.kept}
    utterances = read_utterances(threads)
    mistakes: defaultdict[_Key, list[Occurrence]] = defaultdict(list)
    for occurrence in chain(
        _occurrences(threads, utterances, [rule for rule, _ in instructions.kept]), in_rounds(rounds)
    ):
        mistakes[_key(occurrence.fault.kind, occurrence.fault.signature)].append(occurrence)
    reporter = _FindingReporter(instructions, kept, written_at)
    bundled = _bundled(mistakes, kept)
    for key, occurrences in bundled.items():
        reporter.consider(key, occurrences)
    covered = _covered(reporter.steps.values(), [bundled.get(key, []) for key in kept])
    corrections, correction_count = find_corrections(utterances, covered, {signature for _, signature in kept})
    return Lessons(
        findings=reporter.ranked(reporter.findings),
        already_said=reporter.ranked(reporter.already_said),
        kept=tuple(_kept_rules(kept, bundled, [*threads, *([checked.step] for checked in rounds)])),
        corrections=corrections,
        correction_count=correction_count,
        steps=reporter.steps,
    )


def _covered(reported: Iterable[Sequence[LogStep]], kept: Iterable[Sequence[Occurrence]]) -> set[int]:
    """Return the `id` of each step that a finding or a kept rule accounts for."""
    return {id(step) for step in chain(*reported)} | {id(occurrence.step) for occurrence in chain(*kept)}


def _occurrences(
    threads: Sequence[Sequence[LogStep]], utterances: Sequence[Utterance], kept: Sequence[MarkedRule]
) -> Iterator[Occurrence]:
    for thread in threads:
        yield from find_repairs(thread)
        yield from tool_errors(thread)
        yield from hook_refusals(thread)
    detours = find_detours(threads)
    yield from detours
    yield from runtime_errors(threads, detours)
    yield from find_wrong_paths(threads)
    words = {
        rule.signature: rule.rule if rule.kind == WORDED else rule.signature for rule in kept if rule.kind in _TYPED
    }
    yield from find_requests(utterances, words)


def _bundled(mistakes: dict[_Key, list[Occurrence]], kept: Container[_Key]) -> dict[_Key, list[Occurrence]]:
    """Join the mistakes whose lessons are of one bundle, such as the ordinary type errors."""
    members: defaultdict[tuple[str, Bundle], list[_Key]] = defaultdict(list)
    for key, occurrences in mistakes.items():
        lesson = _best_lesson(occurrences)
        if lesson and lesson.bundle and key not in kept and _is_reported(occurrences, lesson):
            members[key[0], lesson.bundle].append(key)
    joined = dict(mistakes)
    for (kind, bundle), keys in members.items():
        if len(keys) > 1 or (kind, bundle.signature) in kept:
            joined[kind, bundle.signature] = _join(bundle, [joined.pop(key) for key in keys])
    return joined


def _join(bundle: Bundle, mistakes: list[list[Occurrence]]) -> list[Occurrence]:
    mistakes.sort(key=lambda occurrences: -len(_sessions(occurrences)))
    names = ", ".join(f"`{occurrences[0].fault.signature}`" for occurrences in mistakes[:_MAX_NAMES])
    lesson = _best_lesson(mistakes[0])
    assert lesson
    lesson = lesson._replace(rule=bundle.rule.format(names), phrases=())
    return [
        occurrence._replace(fault=occurrence.fault._replace(signature=bundle.signature), lesson=lesson)
        for occurrence in chain(*mistakes)
    ]


def _is_reported(occurrences: Sequence[Occurrence], lesson: Lesson) -> bool:
    return len(_sessions(occurrences)) >= lesson.sessions_to_report


class _FindingReporter:
    """It sorts mistakes into findings, those that the instructions already prevent, and those to pass over."""

    def __init__(
        self,
        instructions: Instructions,
        kept: dict[_Key, tuple[MarkedRule, Instruction]],
        written_at: Callable[[Instruction], datetime],
    ) -> None:
        self.instructions, self.kept, self.written_at = instructions, kept, written_at
        self.findings: list[LogFinding] = []
        self.already_said: list[LogFinding] = []
        self.steps: dict[str, list[LogStep]] = {}
        self.vague: set[str] = set()

    def consider(self, key: _Key, occurrences: Sequence[Occurrence]) -> None:
        lesson = _best_lesson(occurrences)
        misleading = self.misleading_line(key, occurrences, lesson)
        if misleading:
            lesson = lesson or occurrences[0].lesson
        if lesson is None or not _is_reported(occurrences, lesson):
            return
        finding = _finding(occurrences, lesson)
        self.steps[finding.id] = [occurrence.step for occurrence in occurrences]
        if lesson.is_vague:
            self.vague.add(finding.id)
        if key in self.kept:
            rule, line = self.kept[key]
            self.add_said(replace(finding, rule=excerpt(rule.rule)), occurrences, line, rule.time)
        elif misleading:
            place = f"{misleading.path}:{misleading.line}"
            self.findings.append(replace(finding, instruction=_shown(misleading), belongs_in=place, optional=False))
        elif said := self.instructions.saying(lesson):
            self.add_said(finding, occurrences, said, None)
        else:
            self.findings.append(finding)

    def misleading_line(
        self, key: _Key, occurrences: Sequence[Occurrence], lesson: Lesson | None
    ) -> Instruction | None:
        kind, signature = key
        if kind != "wrong-path" or len(_sessions(occurrences)) < MIN_SESSIONS:
            return None
        return self.instructions.naming(signature, lesson.phrases[0][0] if lesson and lesson.phrases else "")

    def add_said(
        self, finding: LogFinding, occurrences: Sequence[Occurrence], line: Instruction, since: datetime | None
    ) -> None:
        """What the instructions say stays a finding only if it keeps happening."""
        recurs = finding.session_count >= MIN_SESSIONS
        recurs = recurs and len(_sessions(occurrences, since or self.written_at(line))) >= MIN_SESSIONS
        (self.findings if recurs else self.already_said).append(replace(finding, instruction=_shown(line)))

    def ranked(self, findings: Iterable[LogFinding]) -> tuple[LogFinding, ...]:
        def order(finding: LogFinding) -> tuple[bool, int, int, str, str]:
            return finding.id in self.vague, -finding.cost, -finding.session_count, finding.kind, finding.signature

        return tuple(sorted(findings, key=order))


def _key(kind: str, signature: str) -> _Key:
    return "typed" if kind in _TYPED else kind, signature


def _sessions(occurrences: Iterable[Occurrence], since: datetime | None = None) -> set[str]:
    return {it.step.session for it in occurrences if since is None or _is_after(it.step, since)}


def _is_after(step: LogStep, time: datetime) -> bool:
    return (parse_time(step.event.time) or time) > time


def _best_lesson(occurrences: Sequence[Occurrence]) -> Lesson | None:
    """Return what most sessions teach, preferring those in which something worked. None means that none holds."""
    cures = len(_sessions(occurrence for occurrence in occurrences if occurrence.cure))
    valid = [occurrence for occurrence in occurrences if occurrence.cures_needed <= cures]
    if not valid:
        return None
    best = max(map(_quality, valid))
    votes = dict.fromkeys((it.step.session, it.lesson) for it in valid if _quality(it) == best)
    return Counter(lesson for _, lesson in votes).most_common(1)[0][0]


def _quality(occurrence: Occurrence) -> tuple[bool, bool]:
    return bool(occurrence.cure), not occurrence.lesson.is_vague


def _finding(occurrences: Sequence[Occurrence], lesson: Lesson) -> LogFinding:
    costs: defaultdict[str, float] = defaultdict(float)
    examples: dict[str, Occurrence] = {}
    latest_first = sorted(occurrences, key=lambda occurrence: occurrence.step.event.time, reverse=True)
    for occurrence in sorted(latest_first, key=lambda it: (it.lesson != lesson, not it.cure)):
        costs[occurrence.step.session] += occurrence.cost
        examples.setdefault(occurrence.step.session, occurrence)
    fault = occurrences[0].fault
    shown = list(examples.values())[:_MAX_EXAMPLES]
    return LogFinding(
        id=fingerprint(_key(fault.kind, fault.signature), 6),
        kind=fault.kind,
        signature=fault.signature,
        session_count=len(costs),
        occurrences=len(occurrences),
        cost=max(1, round0(sum(min(cost, _MAX_SESSION_COST) for cost in costs.values()))),
        rule=lesson.rule,
        belongs_in=lesson.home,
        last_seen=parse_time(latest_first[0].step.event.time),
        sessions=tuple(map(redact_home, sorted(costs))),
        evidence=tuple(evidence_of(it.step, it.fault.line, it.cure) for it in shown),
        optional=lesson.sessions_to_write is None or len(costs) < lesson.sessions_to_write,
    )


def _shown(line: Instruction) -> Instruction:
    return replace(line, text=excerpt(line.text.partition(MARK_START)[0]))


def _kept_rules(
    kept: dict[_Key, tuple[MarkedRule, Instruction]],
    mistakes: dict[_Key, list[Occurrence]],
    threads: Sequence[Sequence[LogStep]],
) -> Iterator[KeptRule]:
    for key, (rule, line) in kept.items():
        yield _track(rule, line, mistakes.get(key, ()), threads)


def _track(
    rule: MarkedRule, line: Instruction, occurrences: Sequence[Occurrence], threads: Sequence[Sequence[LogStep]]
) -> KeptRule:
    """A session that spans the moment counts on both sides."""
    before = {it.step.session for it in occurrences if not _is_after(it.step, rule.time)}
    since = _sessions(occurrences, rule.time)
    started_before = {thread[0].session for thread in threads if not _is_after(thread[0], rule.time)}
    ended_since = {thread[0].session for thread in threads if _is_after(thread[-1], rule.time)}
    return KeptRule(
        rule=excerpt(rule.rule),
        kind=rule.kind,
        signature=rule.signature,
        path=line.path,
        line=line.line,
        kept_at=rule.time,
        before=len(before),
        sessions_before=len(before | started_before),
        since=len(since),
        sessions_since=len(since | ended_since),
    )
