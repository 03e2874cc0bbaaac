"""The events that a caller gives, and the merging of those that report the same act."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from itertools import chain

from msgspec.structs import asdict, replace

from outrider.engine.learn.episodes.signals import EvidenceRef, LearningSignal, Refs
from outrider.engine.learn.paths import is_absolute, is_under, normal_path, resolve_path
from outrider.engine.numbers import is_number
from outrider.engine.text import squeeze
from outrider.engine.times import parse_time

__all__ = ["CallerEvent", "joined_refs", "order_events"]

_CONVERSATION_PROMPTS = ("user", "last-prompt")
_HOOK_PROMPT = "UserPromptSubmit"
_SAME_PROMPT_WITHIN = timedelta(seconds=2)
_CALL_PHASES = ("pre", "request")
_RESULT_PHASES = ("result", "post")  # the better source first
_TAKEN_FROM_CALL = (
    "tool_name",
    "function_call_name",
    "command_text",
    "file_path",
    "target_paths",
    "affected_paths",
    "cwd",
)
_EDITING_TOOLS = {"Edit", "MultiEdit", "NotebookEdit", "NotebookWrite", "SearchReplace", "Write"}
_APPLY_PATCH = re.compile(r"\s*apply_patch\b")
_NEVER = datetime.max.replace(tzinfo=UTC)


class CallerEvent(LearningSignal, frozen=True, omit_defaults=True):
    """Every field is optional. A signal's fields may stand flat on the event, beside `learning_pattern_id`."""

    session_id: str | None = None
    timestamp: str | None = None
    sequence: float | None = None
    index: float | None = None
    cwd: str | None = None
    type: str | None = None
    kind: str | None = None
    operation: str | None = None
    user_text: str | None = None
    tool_name: str | None = None
    function_call_name: str | None = None
    command_text: str | None = None
    file_path: str | None = None
    target_paths: tuple[str, ...] = ()
    affected_paths: tuple[str, ...] = ()
    tool_invocation_id: str | int | None = None
    request_id: str | int | None = None
    call_id: str | int | None = None
    lifecycle_phase: str | None = None
    success: bool | None = None
    has_error: bool = False
    task_episode_key: str | None = None
    task_id: str | None = None
    goal_id: str | None = None
    handoff_id: str | None = None
    episode_boundary: bool = False
    episode_progress: bool = False
    task_completed: bool = False
    validation_category: str | None = None
    relevance: str | None = None
    reviewed_association: bool = False
    hook_decision: str | None = None
    protection_outcome: str | None = None
    permission_decision: str | None = None
    permission_mode: str | None = None
    permission_escalated: bool = False
    protected_action: bool = False
    external_side_effect: bool = False
    permission_boundary: str | None = None
    learning_signal: LearningSignal | None = None
    learning_pattern_id: str | None = None
    evidence_ref: EvidenceRef | None = None

    @property
    def session(self) -> str:
        return self.session_id or "unknown"

    @property
    def instant(self) -> datetime | None:
        return parse_time(self.timestamp)

    @property
    def tool(self) -> str:
        return self.tool_name or self.function_call_name or ""

    @property
    def task_key(self) -> str:
        return (self.task_episode_key or self.task_id or self.goal_id or self.handoff_id or "").strip()

    @property
    def paths(self) -> list[str]:
        given = (self.file_path, *self.target_paths, *self.affected_paths)
        return [path.replace("\\", "/").removeprefix("./") for path in given if path]

    @property
    def refs(self) -> Refs:
        own = (self.evidence_ref,) if self.evidence_ref else ()
        return tuple(dict.fromkeys(own + self.evidence_refs)) if self.evidence_refs else own

    @property
    def is_prompt(self) -> bool:
        return self.type in _CONVERSATION_PROMPTS or self.type == _HOOK_PROMPT

    @property
    def is_blocked(self) -> bool:
        return "blocked" in (self.hook_decision, self.protection_outcome)

    @property
    def is_edit(self) -> bool:
        edits = (
            "edit" in (self.operation, self.kind)
            or self.type == "event.patch_apply_end"
            or self.tool.lower() == "apply_patch"
            or bool(self.command_text and _APPLY_PATCH.match(self.command_text))
            or (self.tool in _EDITING_TOOLS and bool(self.paths))
        )
        return edits and self.success is not False and not self._is_outside_workspace

    @property
    def _is_outside_workspace(self) -> bool:
        root = normal_path(self.cwd or "")
        if not (self.paths and is_absolute(root)):
            return False
        return not any(is_under(resolve_path(path, root), root) for path in self.paths)


def joined_refs(events: Iterable[CallerEvent]) -> Refs:
    return tuple(chain.from_iterable(event.refs for event in events))


def order_events(events: Iterable[CallerEvent]) -> list[CallerEvent]:
    """In time order, with each prompt reported once and each tool call joined to its result."""
    unmerged: list[CallerEvent] = []
    invocations: defaultdict[tuple[str, object], list[CallerEvent]] = defaultdict(list)
    for event in _merge_prompts(sorted(events, key=_position)):
        invocation = event.tool_invocation_id or event.request_id or event.call_id
        joins = invocation and event.lifecycle_phase in _CALL_PHASES + _RESULT_PHASES
        (invocations[event.session, invocation] if joins else unmerged).append(event)
    return sorted(unmerged + [_merge_invocation(group) for group in invocations.values()], key=_position)


def _position(event: CallerEvent) -> tuple[datetime, float]:
    sequence = event.index if event.sequence is None else event.sequence
    return event.instant or _NEVER, sequence if is_number(sequence) else 0


def _merge_prompts(events: list[CallerEvent]) -> list[CallerEvent]:
    """Keep one event for a prompt that both a hook and the conversation report."""
    kept = dict(enumerate(events))
    unpaired: defaultdict[tuple[str, str, bool], list[tuple[datetime, int]]] = defaultdict(list)
    for position, event in enumerate(events):
        instant = event.instant if event.is_prompt else None
        if not (instant and event.user_text):
            continue
        text = squeeze(unicodedata.normalize("NFKC", event.user_text))
        from_hook = event.type == _HOOK_PROMPT
        twin = _take_twin(unpaired[event.session, text, not from_hook], instant, event, events)
        if twin is None:
            unpaired[event.session, text, from_hook].append((instant, position))
        elif from_hook:
            kept[twin] = _merge_prompt(kept.pop(position), kept[twin])
        else:
            kept[position] = _merge_prompt(kept.pop(twin), kept[position])
    return list(kept.values())


def _take_twin(
    unpaired: list[tuple[datetime, int]], now: datetime, event: CallerEvent, events: list[CallerEvent]
) -> int | None:
    """Remove the latest recent report that fits the event from the list, and return its position."""
    unpaired[:] = [(instant, position) for instant, position in unpaired if now - instant <= _SAME_PROMPT_WITHIN]
    for instant, position in reversed(unpaired):
        if not _conflict(event, events[position]):
            unpaired.remove((instant, position))
            return position
    return None


def _merge_prompt(hook: CallerEvent, conversation: CallerEvent) -> CallerEvent:
    given = {name: value for name, value in asdict(conversation).items() if value not in (None, ())}
    given["evidence_refs"] = joined_refs((conversation, hook))
    return replace(hook, **given)


def _conflict(one: CallerEvent, other: CallerEvent) -> bool:
    return any(a and b and a != b for a, b in ((one.cwd, other.cwd), (one.task_key, other.task_key)))


def _merge_invocation(group: list[CallerEvent]) -> CallerEvent:
    results = (event for phase in _RESULT_PHASES for event in reversed(group) if event.lifecycle_phase == phase)
    main = next(results, group[0])
    call = next((event for event in group if event.lifecycle_phase in _CALL_PHASES), main)
    decided = next((event for event in group if event.permission_decision), main)
    return replace(
        main,
        **{name: getattr(main, name) or getattr(call, name) for name in _TAKEN_FROM_CALL},
        permission_decision=decided.permission_decision,
        permission_mode=decided.permission_mode,
        evidence_refs=joined_refs((main, *group)),
    )
