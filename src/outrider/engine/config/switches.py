"""The repo config: which optional features a repository turns on. Only the boolean true turns a switch on."""

import math
from typing import Annotated, Self

from msgspec import field, structs

from outrider.engine.config.schema import Amount, Flag, Key, Node, decode, number
from outrider.engine.numbers import r6
from outrider.engine.records import Record

__all__ = [
    "REPO_CONFIG_PATHS",
    "FindingSeverityConfig",
    "GateVerdictConfig",
    "Phase7Config",
    "RepoConfig",
    "ReviewerConsensusConfig",
    "Section",
    "TrackRecordConfig",
]

REPO_CONFIG_PATHS = (".loopover.yml", ".gittensory.yml")


class Section(Record, frozen=True, kw_only=True):
    """The switches of one feature."""

    warnings: tuple[str, ...] = ()

    _name = "calibration"

    @classmethod
    def resolve(cls, manifest: object) -> Self:
        """Read each key from the section under `miner`, or else from the one at the top. Never raises."""
        document = _mapping(manifest)
        sections = (_mapping(parent.get(cls._name)) for parent in (document, _mapping(document.get("miner"))))
        values = {key: value for section in sections for key, value in section.items() if value is not None}
        warnings: list[str] = []
        config = decode(cls, Node(values, cls._name, warnings))
        return structs.replace(config, warnings=tuple(warnings))


class GateVerdictConfig(Section, frozen=True):
    shared: Flag = field(name="shareStructuredGateVerdicts", default=False)
    weight: Amount = field(name="structuredGateVerdictWeight", default=0.2)


class FindingSeverityConfig(Section, frozen=True):
    shared: Flag = field(name="shareStructuredFindingSeverity", default=False)
    weight: Amount = field(name="structuredFindingSeverityWeight", default=0.2)


class ReviewerConsensusConfig(Section, frozen=True):
    shared: Flag = field(name="shareStructuredReviewerConsensus", default=False)
    weight: Amount = field(name="structuredReviewerConsensusWeight", default=0.2)


class Phase7Config(Section, frozen=True):
    """The loop that grants autonomy from replay results and real outcomes."""

    phase7_loop_enabled: Flag = False
    autonomy_increase_min_accuracy: Annotated[float, number("a number from 0 to 1", lambda n: 0 <= n <= 1, r6)] = 0.7
    replay_freshness_max_age_hours: Annotated[float, number("a number above 0", lambda n: n > 0)] = 168
    historical_replay_weight: Amount = 0.5
    pr_outcome_weight: Amount = 0.5
    pr_outcome_min_decided: Annotated[
        int, number("a number above 0", lambda n: n > 0, lambda n: max(1, math.floor(n)))
    ] = 10


class TrackRecordConfig(Section, frozen=True):
    include_track_record_summary: Annotated[Flag, Key("enabled")] = False

    _name = "trackRecordSummary"


class RepoConfig(Record, frozen=True):
    gate_verdicts: GateVerdictConfig = GateVerdictConfig()
    finding_severity: FindingSeverityConfig = FindingSeverityConfig()
    reviewer_consensus: ReviewerConsensusConfig = ReviewerConsensusConfig()
    phase7: Phase7Config = Phase7Config()
    track_record: TrackRecordConfig = TrackRecordConfig()

    @classmethod
    def resolve(cls, manifest: object) -> Self:
        return cls(*(section.resolve(manifest) for section in structs.astuple(cls())))

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(warning for section in structs.astuple(self) for warning in section.warnings)


def _mapping(value: object) -> dict[object, object]:
    return value if isinstance(value, dict) else {}
