"""Which issue is worth doing?"""

import heapq
import os
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from outrider.engine.issues import Issue
from outrider.engine.policy.fatigue import FatigueVerdict
from outrider.engine.records import Record
from outrider.engine.scout.exclusions import repository_objection
from outrider.engine.scout.shortlist import Exclusion, Offer, Opportunity, assess, describe, judge_all
from outrider.engine.text import counted
from outrider.errors import InputError, OutriderError, SourceError
from outrider.sources.clock import resolve_now
from outrider.sources.files import StrPath, as_list
from outrider.sources.github import rest
from outrider.sources.github.targets import Remote, parse_target, remote_of
from outrider.sources.progress import Progress, no_progress
from outrider.workflows.github import connect
from outrider.workflows.scout.gathered import Gathered
from outrider.workflows.scout.live import gather_live
from outrider.workflows.scout.saved import gather_saved

__all__ = ["ScoutedRepo", "Shortlist", "scout"]

DEFAULT_LIMIT = 20
MAX_TIMELINES = 30
"""Without a token, GitHub allows 60 requests an hour, and each issue's comments cost one."""


class ScoutedRepo(Record, frozen=True):
    repo_full_name: str
    target: str
    """What names it to another command: a folder, owner/name or an address."""
    policy: FatigueVerdict | None = None
    """With the AI-policy fatigue. None if the repository could not be read."""
    issues: int = 0
    pull_requests: int = 0
    eligible: int = 0
    """Its issues that nothing excludes, whether listed or not."""
    objection: str | None = None
    """Why none of its issues is offered."""
    notes: tuple[str, ...] = ()
    """What was cut, missing or unreachable."""
    error: str | None = None


class Shortlist(Record, frozen=True):
    repos: tuple[ScoutedRepo, ...]
    opportunities: tuple[Opportunity, ...]
    """Best first."""
    excluded: tuple[Exclusion, ...]
    next_command: tuple[str, ...]
    """The words of the command that briefs an agent on the top pick. Empty if there is none."""
    has_good_pick: bool
    """A listed issue is not `weak`."""


class _JudgedRepo:
    """A repository with the verdict on each of its issues."""

    def __init__(self, gathered: Gathered) -> None:
        self.gathered = gathered
        verdicts = judge_all(gathered.assessments, gathered.backlog, gathered.rules)
        self.offers = [verdict for verdict in verdicts if isinstance(verdict, Offer)]
        self.exclusions = [verdict for verdict in verdicts if isinstance(verdict, Exclusion)]
        self.timelines_read: set[int] = set()

    def lacks_timeline(self, issue: Issue) -> bool:
        """It came from REST's list, and has comments or may have a pull request that the lists did not reach."""
        if self.gathered.github is None or issue.number in self.timelines_read:
            return False
        return bool(issue.comments_count or self.gathered.backlog.listing.notes)

    def read_timeline(self, offer: Offer) -> None:
        """Fetch an issue's comments and links, and judge it again."""
        github, backlog = self.gathered.github, self.gathered.backlog
        assert github is not None
        issue = rest.with_timeline(github, backlog.repository.name, offer.issue)
        backlog.rivals.add_links(issue)
        self.timelines_read.add(issue.number)
        self.offers.remove(offer)
        [verdict] = judge_all([assess(issue, backlog)], backlog, self.gathered.rules)
        if isinstance(verdict, Offer):
            self.offers.append(verdict)
        else:
            self.exclusions.append(verdict)

    def summary(self) -> ScoutedRepo:
        gathered, backlog = self.gathered, self.gathered.backlog
        objection = repository_objection(backlog.repository, gathered.policy, gathered.goal)
        return ScoutedRepo(
            backlog.repository.name,
            gathered.target,
            gathered.policy,
            issues=len(backlog.listing.issues),
            pull_requests=len(backlog.listing.pulls),
            eligible=len(self.offers),
            objection=objection[1] if objection else None,
            notes=tuple(gathered.notes),
        )


class _Pick(NamedTuple):
    repo: _JudgedRepo
    offer: Offer


def scout(
    *targets: StrPath,
    issues: Sequence[StrPath] | StrPath = (),
    pulls: Sequence[StrPath] | StrPath = (),
    limit: int = DEFAULT_LIMIT,
    max_issues: int | None = None,
    now: datetime | str | None = None,
    progress: Progress = no_progress,
) -> Shortlist:
    """Leave out the open issues that an agent should not take, rank the rest, and say why for each.

    A target is `owner/name`, a GitHub address or a clone, by default `.`, and at most `max_issues` are read from each.
    With `issues`, saved exports are read and nothing is fetched: the one target is then a folder that supplies the
    policy and the goal spec, and `pulls` names more exports that hold only pull requests. A `limit` of 0 lists all.

    Raises `InputError` for bad input or a bad token, and `SourceError` if no repository could be read.
    """
    time = resolve_now(now)
    files: list[StrPath] = as_list(issues)
    pull_files: list[StrPath] = as_list(pulls)
    if limit < 0 or (max_issues is not None and max_issues < 1):
        raise InputError("the limit must be 0 or more, and the most issues to read 1 or more")
    if pull_files and not files:
        raise InputError("a file of pull requests needs a file of issues beside it; add --issues FILE")
    if files:
        return _shortlist(gather_saved(_only_folder(targets), files, pull_files, time), limit, files, progress)
    with ExitStack() as connections:
        found = _gather_all(targets or ["."], connections, max_issues, time, progress)
        return _shortlist(found, limit, files, progress)


def _shortlist(
    found: Sequence[Gathered | ScoutedRepo], limit: int, files: list[StrPath], progress: Progress
) -> Shortlist:
    """A `ScoutedRepo` among `found` is one that could not be read."""
    judged = {repo: _JudgedRepo(repo) for repo in found if isinstance(repo, Gathered)}
    picks = _choose(list(judged.values()), limit, progress)
    opportunities = _describe(picks)
    summaries = [judged[repo].summary() if isinstance(repo, Gathered) else repo for repo in found]
    exclusions = [exclusion for repo in judged.values() for exclusion in repo.exclusions]
    has_good_pick = not all(opportunity.weak for opportunity in opportunities)
    command = _brief_command(picks[0], files) if picks else ()
    return Shortlist(tuple(summaries), opportunities, tuple(exclusions), command, has_good_pick)


def _only_folder(targets: Sequence[StrPath]) -> StrPath:
    if len(targets) > 1 or (targets and not os.path.isdir(targets[0])):
        given = " ".join(os.fspath(target) for target in targets)
        raise InputError(f"with --issues the target is one folder, which supplies the AI policy; {given} is not that")
    return targets[0] if targets else "."


def _remote(target: StrPath) -> Remote:
    parsed = parse_target(target)
    if isinstance(parsed, Path) and not parsed.is_dir():
        raise InputError(f"{parsed} is a file; to read an export, write --issues {parsed}")
    remote = remote_of(parsed) if isinstance(parsed, Path) else parsed
    if remote is None:
        raise InputError(f"{parsed} is not a clone of a GitHub repository; give owner/name, or --issues FILE")
    return remote


def _gather_all(
    targets: Sequence[StrPath], connections: ExitStack, most: int | None, now: datetime, progress: Progress
) -> list[Gathered | ScoutedRepo]:
    remotes = list(map(_remote, targets))
    client = cache(lambda host: connections.enter_context(connect(host, progress)))
    found: dict[tuple[str, str], Gathered | ScoutedRepo] = {}
    failures: list[OutriderError] = []
    for target, remote in zip(targets, remotes, strict=True):
        try:
            github = client(remote.host)
            repository = rest.fetch_repository(github, remote.name)
            key = remote.host, repository.name.lower()
            if key not in found:
                clone = os.fspath(target) if os.path.isdir(target) else None
                found[key] = gather_live(github, repository, clone, most, now)
        except OutriderError as error:
            failures.append(error)
            found.setdefault(
                (remote.host, remote.name.lower()), ScoutedRepo(remote.name, str(remote), error=str(error))
            )
    if len(failures) == len(remotes):
        raise type(failures[0])("; ".join(dict.fromkeys(map(str, failures))))
    return list(found.values())


def _choose(repos: list[_JudgedRepo], limit: int, progress: Progress) -> list[_Pick]:
    """The offers to list. REST's lists have no comments, so those of the best are read until the list stands."""
    picks = _best(repos, limit)
    cause = "a token reads them all"
    for done in range(MAX_TIMELINES):
        unread = _unread(picks)
        if not unread:
            break
        progress("Reading the comments on the best issues", done, done + len(unread))
        try:
            unread[0].repo.read_timeline(unread[0].offer)
        except SourceError as error:
            cause = str(error)
            break
        picks = _best(repos, limit)
    for repo, count in Counter(pick.repo for pick in _unread(picks)).items():
        issues = counted(count, "listed issue")
        repo.gathered.notes.append(f"comments were not read for {issues}, so claims may be missed: {cause}")
    return picks


def _best(repos: list[_JudgedRepo], limit: int) -> list[_Pick]:
    picks = [_Pick(repo, offer) for repo in repos for offer in repo.offers]
    return heapq.nsmallest(limit or len(picks), picks, key=lambda pick: pick.offer.sort_key)


def _unread(picks: list[_Pick]) -> list[_Pick]:
    return [pick for pick in picks if pick.repo.lacks_timeline(pick.offer.issue)]


def _describe(picks: list[_Pick]) -> tuple[Opportunity, ...]:
    """Each repository describes its own picks together, and they are then put back in order."""
    described = {}
    for repo in {pick.repo for pick in picks}:
        listed = [pick.offer for pick in picks if pick.repo is repo]
        described[repo] = iter(describe(listed, repo.offers, repo.gathered.backlog, repo.gathered.rules))
    return tuple(next(described[pick.repo]) for pick in picks)


def _brief_command(pick: _Pick, files: list[StrPath]) -> tuple[str, ...]:
    target = pick.repo.gathered.target
    folder = f"./{target}" if target.startswith("-") else target
    words = ["outrider", "brief", folder, "--issue", str(pick.offer.issue.number)]
    for file in files:
        words += ["--issues", os.fspath(file)]
    return tuple(words)
