"""Validating an event before it enters the governor's append-only ledger."""

import json
from typing import Any, Literal, get_args

from outrider.engine.names import parse_repo_name
from outrider.engine.records import Record, to_json
from outrider.errors import InputError

__all__ = ["EventType", "LedgerRow", "normalize_ledger_event"]

EventType = Literal["allowed", "denied", "throttled", "kill_switch"]


class LedgerRow(Record, frozen=True):
    event_type: EventType
    repo_full_name: str | None
    action_class: str
    decision: str
    reason: str
    payload_json: str


def normalize_ledger_event(event: object) -> LedgerRow:
    """Turn an event, in its JSON form, into a row. The message of its `InputError` starts with a code."""
    if not isinstance(event, dict):
        raise InputError("invalid_event: an event is a mapping")
    event_type: Any = _text(event, "eventType", "invalid_event_type")
    if event_type not in get_args(EventType):
        raise InputError(f"invalid_event_type: eventType must be one of {', '.join(get_args(EventType))}")
    repo = parse_repo_name(event.get("repoFullName"))
    if repo is None and event.get("repoFullName") is not None:
        raise InputError("invalid_repo_full_name: repoFullName must be owner/name")
    return LedgerRow(
        event_type,
        repo,
        _text(event, "actionClass", "invalid_action_class"),
        _text(event, "decision", "invalid_decision"),
        _text(event, "reason", "invalid_reason"),
        _payload_json(event.get("payload", {})),
    )


def _text(event: dict[str, object], key: str, code: str) -> str:
    value = event.get(key)
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"{code}: {key} must be text that is not blank")
    return value.strip()


def _payload_json(payload: object) -> str:
    problem = "invalid_payload: payload must be a mapping that JSON can hold unchanged"
    try:
        text = to_json(payload)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(problem) from error
    if not isinstance(payload, dict) or json.loads(text) != payload:
        raise InputError(problem)
    return text
