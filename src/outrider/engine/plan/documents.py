"""Plans as JSON documents. The limits on sizes, and the refusal of unknown keys, hold here where a plan enters."""

from typing import Annotated

import msgspec
from msgspec import Meta

from outrider.engine.plan.plan import MAX_ATTEMPTS, AgentMode, Plan, RawStep, Status
from outrider.engine.records import Record, to_json
from outrider.errors import InputError

__all__ = ["MAX_ERROR_LENGTH", "plan_json", "read_plan", "read_steps", "sorted_data"]

MAX_ERROR_LENGTH = 2000

_Id = Annotated[str, Meta(min_length=1, max_length=100)]
_Dependencies = Annotated[list[_Id], Meta(max_length=50)]
_MaxAttempts = Annotated[int, Meta(ge=1, le=MAX_ATTEMPTS)]
_STEPS_LIMIT = Meta(max_length=100)


class _RawStep(Record, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    id: _Id
    title: Annotated[str, Meta(min_length=1, max_length=300)]
    action_class: Annotated[str, Meta(min_length=1, max_length=60)] | None = None
    depends_on: _Dependencies | None = None
    max_attempts: _MaxAttempts | None = None
    coding_agent_mode: AgentMode | None = None


class _Step(_RawStep, frozen=True, kw_only=True):
    depends_on: _Dependencies
    max_attempts: _MaxAttempts
    status: Status
    attempts: Annotated[int, Meta(ge=0)]
    last_error: Annotated[str, Meta(max_length=MAX_ERROR_LENGTH)] | None = None


class _Plan(Record, frozen=True, forbid_unknown_fields=True):
    steps: Annotated[list[_Step], _STEPS_LIMIT]


def read_plan(document: object) -> Plan:
    """The plan in a parsed document. Raises `InputError`, with the place, if it breaks a limit."""
    return msgspec.convert(_checked(document, _Plan), Plan)


def read_steps(document: object) -> list[RawStep]:
    """The raw steps in a parsed list. Raises `InputError`, with the place, if it breaks a limit."""
    return msgspec.convert(_checked(document, Annotated[list[_RawStep], _STEPS_LIMIT]), list[RawStep])


def sorted_data(plan: object) -> object:
    """A plan in JSON's types with its keys sorted, so that equal plans give equal text."""
    return msgspec.to_builtins(plan, order="sorted")


def plan_json(plan: object) -> str:
    return to_json(sorted_data(plan), indent=2)


def _checked(document: object, kind: object) -> object:
    try:
        return msgspec.to_builtins(msgspec.convert(document, kind))
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from error
