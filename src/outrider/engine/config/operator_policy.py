"""The operator policy: how much risk and budget whoever runs the agent allows. Its defaults submit nothing."""

from typing import Literal

from outrider.engine.config.parsing import Parsed, parse_content, parse_value
from outrider.engine.config.schema import Amount, WholeAmount
from outrider.engine.records import Record

__all__ = [
    "MAX_OPERATOR_POLICY_BYTES",
    "OPERATOR_POLICY_NAMES",
    "CapLimits",
    "ConvergenceThresholds",
    "OperatorPolicy",
    "SlopBand",
    "SubmissionMode",
    "parse_operator_policy",
    "parse_operator_policy_content",
]

MAX_OPERATOR_POLICY_BYTES = 8_192
OPERATOR_POLICY_NAMES = tuple(
    f"{name}.{extension}" for extension in ("yml", "json") for name in ("policy", ".loopover-ams", ".gittensory-ams")
)

SubmissionMode = Literal["observe", "enforce"]
SlopBand = Literal["clean", "low", "elevated", "high"]
"""From best to worst."""


class CapLimits(Record, frozen=True):
    """For one attempt. Zero allows nothing."""

    budget: Amount = 5
    turns: Amount = 20
    elapsed_ms: Amount = 1_800_000


class ConvergenceThresholds(Record, frozen=True):
    max_consecutive_failures: Amount = 3
    max_reenqueues: Amount = 3


class OperatorPolicy(Record, frozen=True):
    submission_mode: SubmissionMode = "observe"
    slop_threshold: SlopBand = "low"
    """The worst band that is allowed through."""
    cap_limits: CapLimits = CapLimits()
    convergence_thresholds: ConvergenceThresholds = ConvergenceThresholds()
    max_iterations: WholeAmount = 3
    max_turns_per_iteration: WholeAmount = 6


def parse_operator_policy(raw: object) -> Parsed[OperatorPolicy]:
    """Read an operator policy from a parsed value. Never raises."""
    return parse_value(OperatorPolicy, raw)


def parse_operator_policy_content(content: object) -> Parsed[OperatorPolicy]:
    """Read an operator policy from YAML or JSON text. Never raises."""
    return parse_content(OperatorPolicy, content, MAX_OPERATOR_POLICY_BYTES)
