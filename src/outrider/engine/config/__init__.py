"""The files that people write to steer outrider: each a declared schema, all read by one tolerant decoder."""

from outrider.engine.config.goal_spec import GoalSpec, parse_goal_spec, parse_goal_spec_content
from outrider.engine.config.ledger import EventType, LedgerRow, normalize_ledger_event
from outrider.engine.config.manifest import FocusManifest, parse_focus_manifest
from outrider.engine.config.operator_policy import (
    CapLimits,
    ConvergenceThresholds,
    OperatorPolicy,
    SlopBand,
    SubmissionMode,
    parse_operator_policy,
    parse_operator_policy_content,
)
from outrider.engine.config.parsing import Parsed
from outrider.engine.config.switches import (
    FindingSeverityConfig,
    GateVerdictConfig,
    Phase7Config,
    RepoConfig,
    ReviewerConsensusConfig,
    TrackRecordConfig,
)

__all__ = [
    "CapLimits",
    "ConvergenceThresholds",
    "EventType",
    "FindingSeverityConfig",
    "FocusManifest",
    "GateVerdictConfig",
    "GoalSpec",
    "LedgerRow",
    "OperatorPolicy",
    "Parsed",
    "Phase7Config",
    "RepoConfig",
    "ReviewerConsensusConfig",
    "SlopBand",
    "SubmissionMode",
    "TrackRecordConfig",
    "normalize_ledger_event",
    "parse_focus_manifest",
    "parse_goal_spec",
    "parse_goal_spec_content",
    "parse_operator_policy",
    "parse_operator_policy_content",
]
