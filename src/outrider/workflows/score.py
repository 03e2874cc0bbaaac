"""What would Gittensor give for this branch, and is this repository worth the next move?"""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from msgspec import structs

from outrider.engine.check.review import changed_files
from outrider.engine.issues import Item, Listing
from outrider.engine.names import require_repo_name
from outrider.engine.records import Record
from outrider.engine.score.preview import ScorePreview, preview_score
from outrider.engine.score.reward_risk import ContributorRecord, RewardRisk, reward_risk
from outrider.engine.score.tokens import TokenScores, local_token_scores
from outrider.engine.text import counted, fold
from outrider.errors import InputError
from outrider.sources.changes import Change, read_branch, read_diff
from outrider.sources.clock import resolve_now
from outrider.sources.exports import read_exports
from outrider.sources.files import StrPath, as_list, input_name, read_text
from outrider.sources.git import Git
from outrider.sources.github.targets import remote_of
from outrider.sources.gittensor import ContributorFacts, read_facts, read_model

__all__ = ["ScoreReport", "score"]


class ScoreReport(Record, frozen=True):
    repo_full_name: str | None
    tokens: TokenScores
    preview: ScorePreview
    """For this branch."""
    reward_risk: RewardRisk
    """For the repository, judged on a typical pull request."""
    notes: tuple[str, ...]
    """What was not given and so had to be assumed, and what was cut."""


def score(
    repo: StrPath = ".",
    *,
    base: str | None = None,
    diff: StrPath | None = None,
    registry: StrPath | None = None,
    constants: StrPath | None = None,
    facts: StrPath | None = None,
    issues: Sequence[StrPath] | StrPath = (),
    labels: Sequence[str] | str = (),
    login: str = "",
    name: str | None = None,
    now: datetime | str | None = None,
) -> ScoreReport:
    """Estimate the score of a branch or a diff, and the reward and risk of its repository. Nothing is fetched.

    `registry` and `constants` are Gittensor's own files, `facts` is what you know of your record, and `issues` are
    exports of the repository's issues and pull requests. `name` is `owner/name`, by default from the remotes.
    """
    remote = None if name else remote_of(repo)
    name = require_repo_name(name) if name else remote.name if remote else ""
    model = read_model(registry, constants, name)
    listing = _of_repository(read_exports(issues), name)
    change = _read_change(repo, base, diff)
    tokens = local_token_scores(changed_files(change.files))

    given = read_facts(facts) if facts else {}
    if login and issues:
        counts = {"open_pr_count": _open_by(login, listing.pulls), "open_issue_count": _open_by(login, listing.issues)}
        given = counts | given
    # Given token scores replace the rough count whole, since its total would not fit their parts.
    is_counted = given.keys().isdisjoint(tokens.__struct_fields__)
    size = structs.asdict(tokens) | {"non_code_lines": tokens.non_code_token_score} if is_counted else {}
    given["labels"] = (*given.get("labels", ()), *as_list(labels))
    known = structs.replace(ContributorFacts(), **size | given).normalised()

    outlook = reward_risk(
        model,
        login,
        name,
        _contributor_record(known, "credibility" in given),
        listing.issues,
        listing.pulls,
        resolve_now(now),
        knows_language=known.knows_language,
    )
    notes = [*_assumptions(given, bool(registry), bool(issues)), *listing.notes]
    notes += [f"{path} was not counted: {reason}" for path, reason in change.skipped.items()]
    if model.entry.zeroes(known.labels):
        notes.append("the registry multiplies a pull request with these labels by 0, which the estimate leaves out")
    if unpaired := outlook.risk_breakdown.unpaired_items:
        notes.append(f"the queue is long, so only the links of {counted(unpaired, 'open item')} were compared")
    return ScoreReport(name or None, tokens, preview_score(model, known), outlook, tuple(notes))


def _read_change(repo: StrPath, base: str | None, diff: StrPath | None) -> Change:
    if diff is None:
        return read_branch(Git.open(repo), base)
    if base:
        raise InputError("give either --diff or --base, not both")
    return read_diff(read_text(diff), input_name(diff))


def _of_repository(listing: Listing, name: str) -> Listing:
    def belongs(item: Item) -> bool:
        return not name or fold(item.repo or name) == fold(name)

    issues, pulls = tuple(filter(belongs, listing.issues)), tuple(filter(belongs, listing.pulls))
    foreign = len(listing.issues + listing.pulls) - len(issues + pulls)
    notes = (f"left out {counted(foreign, 'item')} of other repositories than {name}",) if foreign else ()
    return Listing(issues, pulls, listing.notes + notes)


def _open_by(login: str, items: Sequence[Item]) -> int:
    return sum(item.state == "open" and fold(item.author) == fold(login) for item in items)


def _contributor_record(facts: ContributorFacts, has_credibility: bool) -> ContributorRecord:
    standing = ContributorRecord(
        facts.merged_pull_requests or 0,
        facts.open_pr_count,
        facts.open_issue_count,
        facts.valid_solved_issues or 0,
        facts.closed_pull_request_rate,
    )
    return structs.replace(standing, credibility=facts.credibility) if has_credibility else standing


def _assumptions(given: dict[str, Any], has_registry: bool, has_exports: bool) -> Iterator[str]:
    if not has_registry:
        yield "no --registry was given, so the repository counts as unregistered"
    if not has_exports:
        yield "no --issues were given, so the repository's queue counts as empty"
    if "credibility" not in given:
        yield f"credibility is not in --facts; the score assumes {ContributorFacts().credibility}"
    if "merged_pull_requests" not in given:
        yield "mergedPullRequests is not in --facts, so its floor was not applied"
    if "open_pr_count" not in given:
        yield "openPrCount is not in --facts, so it counts as 0; --login with --issues would count it"
