from collections.abc import Callable

from outrider.engine import config
from outrider.engine.config.goal_spec import discover_goal_spec_path
from outrider.engine.config.switches import Section
from outrider.operations import Table


def _discover_goal_spec_path(exists: list[str]) -> str | None:
    """Which of these existing paths is the goal spec."""
    return discover_goal_spec_path(exists.__contains__)


def _resolver(section: type[Section]) -> Callable[[object], Section]:
    def resolve(manifest: object) -> Section:
        """Read one feature's switches from a parsed repo config. Never refuses."""
        return section.resolve(manifest)

    resolve.__annotations__["return"] = section
    return resolve


OPERATIONS: Table = {
    "parse_miner_goal_spec": config.parse_goal_spec,
    "parse_miner_goal_spec_content": config.parse_goal_spec_content,
    "discover_miner_goal_spec_path": _discover_goal_spec_path,
    "parse_ams_policy_spec": config.parse_operator_policy,
    "parse_ams_policy_spec_content": config.parse_operator_policy_content,
    "resolve_gate_verdict_calibration_config": _resolver(config.GateVerdictConfig),
    "resolve_finding_severity_calibration_config": _resolver(config.FindingSeverityConfig),
    "resolve_reviewer_consensus_calibration_config": _resolver(config.ReviewerConsensusConfig),
    "resolve_phase7_calibration_config": _resolver(config.Phase7Config),
    "resolve_track_record_summary_config": _resolver(config.TrackRecordConfig),
    "normalize_governor_ledger_event": config.normalize_ledger_event,
}
