"""A score preview in a terminal."""

from rich.text import Text

from outrider.engine.score.preview import ScorePreview
from outrider.engine.score.reward_risk import RewardRisk
from outrider.engine.text import counted
from outrider.report.terminal import show, table
from outrider.workflows.score import ScoreReport

__all__ = ["show_score"]

_OBSTACLES = {
    "repo_not_registered": "The repository is not in the registry.",
    "inactive_allocation": "The repository has no share of the rewards.",
    "metadata_only": "The estimate rests on metadata alone.",
    "branch_ineligible": "The branch is not eligible for the issue bonus.",
    "branch_eligibility_missing": "It is unknown whether the branch is eligible for the issue bonus.",
    "base_token_gate": "Too little source code changed.",
    "open_pr_threshold": "{0.open_pr_count:g} of your pull requests are open; the limit is {0.open_pr_threshold:g}.",
    "open_issue_threshold": "{0.open_issue_count:g} of your issues are open; the limit is {0.open_issue_threshold:g}.",
    "merged_pr_history_floor": "Scoring starts at {0.merged_pr_floor:g} merged pull requests.",
    "issue_discovery_validity_floor": "Your record of solved issues is below the floor.",
    "credibility_floor": "A credibility of {0.credibility_observed:g} is below the floor of {0.credibility_floor:g}.",
    "review_penalty": "Reviewers requested changes.",
    "linked_issue_invalid": "The linked issue is invalid.",
    "linked_issue_unvalidated": "The linked issue is not validated.",
    "duplicate_risk": "Other work may duplicate this.",
}
_SCENARIOS = {
    "cleanGates": "within all limits and floors",
    "afterPendingMerges": "after your pending pull requests land",
    "linkedIssueFixed": "with a validated linked issue",
    "bestReasonableCase": "at best",
}
_ACTIONS = {
    "cleanup_existing_prs": "Tidy up your open pull requests",
    "land_existing_prs": "Land your open pull requests",
    "close_or_withdraw_low_fit_prs": "Withdraw those that fit badly",
    "open_new_direct_pr": "Open a new pull request",
    "file_issue_discovery": "File an issue that you have verified",
    "maintainer_lane_improve_repo": "Make the repository easier to contribute to",
    "maintainer_cut_readiness": "Get the repository ready for a maintainer's cut",
}


def show_score(report: ScoreReport) -> None:
    preview, tokens = report.preview, report.tokens
    verdict = f"status: {_words(preview.scoreability_status)}; advice: {_words(preview.recommendation.level)}"
    advice = _words(report.reward_risk.recommendation)
    show(
        Text(f"Estimated score: {preview.effective_estimated_score:.2f} ({verdict})", "bold"),
        f"  Changed lines: {tokens.source_token_score:,} of source, {tokens.test_token_score:,} of tests, "
        f"{tokens.non_code_token_score:,} other",
        *_preview_lines(preview),
        "",
        Text(f"Advice for {report.repo_full_name or 'the repository'}: {advice}", "bold"),
        *_outlook_lines(report.reward_risk),
    )
    if report.reward_risk.actions:
        moves = table("Priority", "Next move")
        for action in report.reward_risk.actions:
            blocked = " (blocked from scoring)" if action.severity == "critical" else ""
            moves.add_row(f"{action.priority_score:.0f}", _ACTIONS[action.action_kind] + blocked)
        show("", moves)
    show("", *(f"Note: {note}" for note in report.notes), "An estimate, and no promise. Keep it out of pull requests.")


def _preview_lines(preview: ScorePreview) -> list[str]:
    estimate = preview.score_estimate
    names = [name for name in estimate.__struct_fields__ if name.endswith("_multiplier") and "density" not in name]
    factors = {_words(name.removesuffix("_multiplier")): getattr(estimate, name) for name in names}
    product = "".join(f" x {name} {value:g}" for name, value in factors.items() if value != 1)
    return [
        f"  Base {estimate.base_score:.2f}{product}",
        *(f"  - {item.severity}: {_OBSTACLES[item.code].format(preview.gates)}" for item in preview.blocked_by),
        *(
            f"  {scenario.effective_estimated_score:.2f} {_SCENARIOS[scenario.name]}"
            for scenario in preview.scenario_previews
            if scenario.effective_estimated_score != preview.effective_estimated_score
        ),
    ]


def _outlook_lines(outlook: RewardRisk) -> list[str]:
    upside, risk = outlook.reward_upside, outlook.risk_breakdown
    return [
        f"  Reward: {_words(outlook.lane.lane)} lane, {upside.repo_slice:.2%} of the rewards; "
        f"a typical pull request scores {upside.current_estimated_score:.2f}",
        f"  Risk: {risk.queue_burden} queue ({risk.queue_burden_score:g} of 100), "
        f"{risk.review_churn_risk} review churn, "
        f"{counted(risk.duplicate_clusters, 'cluster')} of overlapping work ({risk.high_risk_duplicate_clusters} high)",
        *(f"  - {blocker}" for blocker in outlook.score_blockers),
    ]


def _words(code: str) -> str:
    return " ".join("PR" if word == "pr" else word for word in code.split("_"))
