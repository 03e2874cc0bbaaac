"""The numbers of the score model."""

import math
import re
from typing import Literal

from msgspec import structs

from outrider.engine.records import Record

__all__ = ["SATURATION_MODEL", "Constants", "ParsedConstants", "parse_scoring_constants"]

Model = Literal["pending_saturation_model", "current_density_model", "unknown"]
SATURATION_MODEL: Model = "pending_saturation_model"

_DIGITS = r"\d++(?:_\d++)*+"
_ASSIGNMENT = (
    rf"(?am)^([A-Z_]++)[ \t]*+=[ \t]*+([+-]?(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][+-]?{_DIGITS})?)"
    r"[ \t]*+(?:#.*)?\r?$"
)


class Constants(Record, frozen=True, rename="upper"):
    """In JSON the names are in capitals, as Gittensor's own source has them."""

    oss_emission_share: float = 0.9
    merged_pr_base_score: float = 25
    max_contribution_bonus: float = 5
    contribution_score_for_full_bonus: float = 1500
    src_tok_saturation_scale: float = 58
    min_token_score_for_base_score: float = 5
    max_code_density_multiplier: float = 1.15
    test_file_contribution_weight: float = 0.05
    max_lines_scored_for_non_code_ext: float = 300
    standard_issue_multiplier: float = 1.33
    maintainer_issue_multiplier: float = 1.66
    min_credibility: float = 0.8
    min_valid_merged_prs: float = 3
    min_valid_solved_issues: float = 3
    min_issue_credibility: float = 0.8
    review_penalty_rate: float = 0.15
    open_pr_collateral_percent: float = 0.2
    max_open_pr_review_collateral_multiplier: float = 2
    excessive_pr_penalty_base_threshold: float = 2
    open_pr_threshold_token_score: float = 300
    max_open_pr_threshold: float = 30
    open_issue_spam_base_threshold: float = 2
    open_issue_spam_token_score_per_slot: float = 300
    max_open_issue_threshold: float = 30
    time_decay_grace_period_hours: float = 12
    time_decay_sigmoid_midpoint: float = 10
    time_decay_sigmoid_steepness_scalar: float = 0.4
    time_decay_min_multiplier: float = 0.05
    # Known, but in no formula.
    issues_treasury_emission_share: float = 0.1
    pr_lookback_days: float = 30
    min_token_score_for_valid_issue: float = 5
    default_issue_discovery_share: float = 0.5


class ParsedConstants(Record, frozen=True):
    constants: dict[str, float]
    names: tuple[str, ...]
    active_model: Model


def parse_scoring_constants(source: str) -> ParsedConstants:
    """The known constants that Python source assigns plain numbers to. The source is read as text, and never run."""
    known = {field.encode_name for field in structs.fields(Constants)}
    assigned = ((name, float(number)) for name, number in re.findall(_ASSIGNMENT, source.removeprefix("\ufeff")))
    found = {name: value for name, value in assigned if name in known and math.isfinite(value)}
    model: Model = "unknown"
    if "SRC_TOK_SATURATION_SCALE" in found:
        model = SATURATION_MODEL
    elif {"MAX_CODE_DENSITY_MULTIPLIER", "MIN_TOKEN_SCORE_FOR_BASE_SCORE"} <= found.keys():
        model = "current_density_model"
    return ParsedConstants(found, tuple(sorted(found)), model)
