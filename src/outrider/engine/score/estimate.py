"""The score of one merged pull request: a base for its size, times nine multipliers."""

import math
from typing import NamedTuple

from msgspec import UNSET, UnsetType

from outrider.engine.numbers import clamp, round_to
from outrider.engine.records import Record
from outrider.engine.score.constants import SATURATION_MODEL, Constants
from outrider.engine.score.inputs import IssueMode, ScoreInput
from outrider.engine.score.registry import RegistryEntry, time_decay

__all__ = ["Estimate", "Gates", "LinkedIssueMultiplier", "ScoreEstimate", "ScoreModel", "rounded"]


class LinkedIssueMultiplier(Record, frozen=True):
    mode: IssueMode
    status: str
    eligible: bool
    base_multiplier: float
    applied_multiplier: float


class Gates(Record, frozen=True, kw_only=True):
    base_token_gate_passed: bool
    open_pr_count: float
    open_pr_threshold: float
    open_issue_count: float
    open_issue_threshold: float
    credibility_observed: float
    credibility_floor: float
    merged_pr_floor: float
    valid_solved_issues_floor: float
    issue_credibility_floor: float
    review_collateral_multiplier: float
    collateral_fraction: float


class ScoreEstimate(Record, frozen=True, kw_only=True):
    base_score: float
    base_score_cap: float | UnsetType = UNSET
    """Left out when the base is fixed."""
    density_multiplier: float
    contribution_bonus: float
    pending_saturation_score: float
    label_multiplier: float
    issue_multiplier: float
    credibility_multiplier: float
    review_penalty_multiplier: float
    open_pr_multiplier: float
    open_issue_multiplier: float
    merged_history_multiplier: float
    issue_discovery_history_multiplier: float
    time_decay_multiplier: float
    estimated_merged_score: float


class Estimate(NamedTuple):
    score: ScoreEstimate
    gates: Gates
    linked_issue: LinkedIssueMultiplier


class _Base(NamedTuple):
    score: float
    cap: float | None
    gate_passed: bool
    density: float
    bonus: float
    saturation: float


def rounded(value: float) -> float:
    return round_to(value, 4)


class ScoreModel(Record, frozen=True):
    """The rules that hold in one repository."""

    registry: RegistryEntry | None
    constants: Constants = Constants()
    name: str = SATURATION_MODEL
    """Any other name selects the density model."""

    @property
    def entry(self) -> RegistryEntry:
        return self.registry or RegistryEntry()

    def estimate(self, facts: ScoreInput, *, issue_validated: bool = False) -> Estimate:
        """`issue_validated` takes the linked issue as validated, whatever the facts say of it."""
        facts, constants = facts.normalised(), self.constants
        base = self._base(facts)
        gates = self._gates(facts, base.gate_passed)
        linked_issue = self._linked_issue(facts, issue_validated)
        decay = time_decay(facts.pr_age_hours, constants, self.entry.time_decay) if facts.apply_time_decay else 1
        merged = facts.merged_pull_requests
        bonuses = {
            "label_multiplier": self.entry.label_multiplier(facts.labels),
            "issue_multiplier": linked_issue.applied_multiplier,
        }
        penalties = {
            "credibility_multiplier": _share(facts.credibility, gates.credibility_floor),
            "review_penalty_multiplier": max(0, 1 - constants.review_penalty_rate * facts.changes_requested_count),
            "open_pr_multiplier": facts.open_pr_count <= gates.open_pr_threshold,
            "open_issue_multiplier": facts.open_issue_count <= gates.open_issue_threshold,
            "merged_history_multiplier": merged is None or merged >= gates.merged_pr_floor,
            "issue_discovery_history_multiplier": not _lacks_issue_history(facts, gates),
            "time_decay_multiplier": decay,
        }
        score = ScoreEstimate(
            base_score=rounded(base.score),
            base_score_cap=UNSET if base.cap is None else rounded(base.cap),
            density_multiplier=rounded(base.density),
            contribution_bonus=rounded(base.bonus),
            pending_saturation_score=rounded(base.saturation),
            **bonuses,
            **{name: rounded(value) for name, value in penalties.items()},
            estimated_merged_score=rounded(math.prod((base.score, *bonuses.values(), *penalties.values()))),
        )
        return Estimate(score, gates, linked_issue)

    def _base(self, facts: ScoreInput) -> _Base:
        constants, source = self.constants, facts.source_token_score
        non_code, most_lines = facts.non_code_token_score, constants.max_lines_scored_for_non_code_ext
        if facts.non_code_lines > max(0, most_lines):
            non_code *= most_lines / facts.non_code_lines
        if facts.total_token_score is None:
            total = source + constants.test_file_contribution_weight * facts.test_token_score + non_code
        else:
            total = max(0, facts.total_token_score - (facts.non_code_token_score - non_code))
        full, most_bonus = constants.merged_pr_base_score, constants.max_contribution_bonus
        bonus = _share(total, constants.contribution_score_for_full_bonus) * most_bonus
        lines = source if facts.source_lines is None else facts.source_lines
        density = min(constants.max_code_density_multiplier, source / max(1, lines))
        saturation = full * (1 - math.exp(-source / clamp(constants.src_tok_saturation_scale, 10, 500))) + bonus
        if self.name == SATURATION_MODEL:
            passed, score, cap = source > 0, saturation, full + most_bonus
        else:
            passed = source >= constants.min_token_score_for_base_score
            score = (full * density if passed else 0) + bonus
            cap = full * constants.max_code_density_multiplier + most_bonus
        fixed = self.entry.fixed_base_score if facts.fixed_base_score is None else facts.fixed_base_score
        if fixed is not None:
            return _Base(clamp(fixed, 0, 100), None, passed, density, bonus, saturation)
        return _Base(score, cap, passed, density, bonus, saturation)

    def _gates(self, facts: ScoreInput, base_token_gate_passed: bool) -> Gates:
        constants = self.constants

        def threshold(least: float, slot: float, most: float) -> float:
            return min(most, least + math.floor(facts.existing_contributor_token_score / slot)) if slot else most

        collateral = min(
            constants.max_open_pr_review_collateral_multiplier,
            1 + constants.review_penalty_rate * facts.changes_requested_count,
        )
        return Gates(
            base_token_gate_passed=base_token_gate_passed,
            open_pr_count=facts.open_pr_count,
            open_pr_threshold=threshold(
                constants.excessive_pr_penalty_base_threshold,
                constants.open_pr_threshold_token_score,
                constants.max_open_pr_threshold,
            ),
            open_issue_count=facts.open_issue_count,
            open_issue_threshold=threshold(
                constants.open_issue_spam_base_threshold,
                constants.open_issue_spam_token_score_per_slot,
                constants.max_open_issue_threshold,
            ),
            credibility_observed=facts.credibility,
            credibility_floor=constants.min_credibility,
            merged_pr_floor=constants.min_valid_merged_prs,
            valid_solved_issues_floor=constants.min_valid_solved_issues,
            issue_credibility_floor=constants.min_issue_credibility,
            review_collateral_multiplier=rounded(collateral),
            collateral_fraction=rounded(constants.open_pr_collateral_percent * collateral),
        )

    def _linked_issue(self, facts: ScoreInput, validated: bool) -> LinkedIssueMultiplier:
        mode, branch = facts.linked_issue_mode, facts.branch_eligibility
        if mode == "standard":
            status = "validated" if validated else facts.linked_issue_context.resolved_status
            eligible = status == "validated" and branch.status == "eligible" and not branch.stale
            multiplier = self.constants.standard_issue_multiplier
        else:
            status, eligible = "not_required", mode == "maintainer"
            multiplier = self.constants.maintainer_issue_multiplier if eligible else 1
        return LinkedIssueMultiplier(mode, status, eligible, multiplier, multiplier if eligible else 1)


def _share(value: float, full: float) -> float:
    """How much of `full` is reached, at most 1."""
    return min(1, value / full) if full else 1


def _lacks_issue_history(facts: ScoreInput, gates: Gates) -> bool:
    solved, credibility = facts.valid_solved_issues, facts.issue_credibility
    if facts.linked_issue_mode != "standard" or solved is None or credibility is None:
        return False
    return solved < gates.valid_solved_issues_floor or credibility < gates.issue_credibility_floor
