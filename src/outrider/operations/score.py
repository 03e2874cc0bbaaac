from datetime import datetime

from outrider.engine.check.gate.collisions import OpenWork
from outrider.engine.score.constants import SATURATION_MODEL, Constants, parse_scoring_constants
from outrider.engine.score.estimate import ScoreModel
from outrider.engine.score.inputs import ScoreInput
from outrider.engine.score.preview import ScorePreview, preview_score
from outrider.engine.score.queue import QueueHealth, queue_health
from outrider.engine.score.registry import RegistryEntry, time_decay
from outrider.engine.score.reward_risk import ContributorRecord, RewardRisk, reward_risk
from outrider.engine.score.tokens import local_token_scores
from outrider.engine.text import fold
from outrider.operations import Table
from outrider.operations._items import IssueInput, PullRequestInput, to_issues, to_pull_requests

_DEFAULTS = Constants()
_NEWCOMER = ContributorRecord()


def _preview_score(
    registry: RegistryEntry | None,
    input: ScoreInput,
    constants: Constants = _DEFAULTS,
    active_model: str = SATURATION_MODEL,
) -> ScorePreview:
    """What a pull request would score once merged, what holds it back, and what would raise it."""
    return preview_score(ScoreModel(registry, constants, active_model), input)


def _queue_health(issues: list[IssueInput], pull_requests: list[PullRequestInput], now: datetime) -> QueueHealth:
    """How much the open work weighs on the maintainers, from 0 to 100."""
    return queue_health(OpenWork(to_issues(issues), to_pull_requests(pull_requests)), now)


def _reward_risk(
    login: str,
    repo_full_name: str,
    registry: RegistryEntry | None,
    issues: list[IssueInput],
    pull_requests: list[PullRequestInput],
    now: datetime,
    top_languages: list[str],
    outcome: ContributorRecord = _NEWCOMER,
    repo_language: str = "",
    constants: Constants = _DEFAULTS,
    active_model: str = SATURATION_MODEL,
) -> RewardRisk:
    """The best next move for this login in this repository."""
    model = ScoreModel(registry, constants, active_model)
    items = to_issues(issues), to_pull_requests(pull_requests)
    knows_language = bool(repo_language) and fold(repo_language) in map(fold, top_languages)
    return reward_risk(model, login, repo_full_name, outcome, *items, now, knows_language=knows_language)


OPERATIONS: Table = {
    "parse_scoring_constants": parse_scoring_constants,
    "local_token_scores": local_token_scores,
    "time_decay": time_decay,
    "preview_score": _preview_score,
    "queue_health": _queue_health,
    "reward_risk": _reward_risk,
}
