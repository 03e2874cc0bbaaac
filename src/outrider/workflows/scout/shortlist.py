"""Which issue is worth doing?"""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from datetime import datetime
from functools import cache
from pathlib import Path

from outrider.engine.issues import Issue
from outrider.engine.policy.fatigue import FatigueVerdict
from outrider.engine.records import Record
from outrider.engine.scout.exclusions import repository_objection
from outrider.engine.scout.shortlist import Exclusion, Offer, Opportunity, describe, judge
from outrider.engine.text import counted
from outrider.errors import InputError, OutriderError, SourceError
from outrider.sources.clock import resolve_now
from outrider.sources.files import StrPath, as_paths
from outrider.sources.github import rest
from outrider.sources.github.targets import Remote, parse_target, remote_of
from outrider.sources.progress import Progress, no_progress
from outrider.workflows.github import connect
from outrider.workflows.scout.gathering import Gathered, gather_live, gather_saved

__all__ = ["ScoutedRepo", "Shortlist", "scout"]

DEFAULT_LIMIT = 20
MAX_ISSUES_WITH_TOKEN = 3_000
MAX_ISSUES_WITHOUT_TOKEN = 500
MAX_TIMELINES = 30
"""Without a token, GitHub allows 60 requests an hour, and each issue's comments cost one."""

_Verdicts = dict[tuple[Gathered, int], Offer | Exclusion]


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


def scout(
    *targets: StrPath,
    issues: Sequence[StrPath] | StrPath = (),
    pulls: Sequence[StrPath] | StrPath = (),
    limit: int = DEFAULT_LIMIT,
    max_issues: int | None = None,
    now: datetime | str | None = None,
    progress: Progress = no_progress,
) -> Shortlist:
    """Rank open issues by how fit they are to hand to a coding agent, and say why the others are left out.

    A target is `owner/name`, a GitHub address or a clone, by default `.`, and at most `max_issues` are read from each.
    With `issues`, saved exports are read and nothing is fetched: the one target is then a folder that supplies the
    policy and the goal spec, and `pulls` names more exports that hold only pull requests. A `limit` of 0 lists all.

    Raises `InputError` for bad input or a bad token, and `SourceError` if no repository could be read.
    """
    time, files, pull_files = resolve_now(now), as_paths(issues), as_paths(pulls)
    if limit < 0 or (max_issues is not None and max_issues < 1):
        raise InputError("the limit must be 0 or more, and the most issues to read 1 or more")
    if pull_files and not files:
        raise InputError("a file of pull requests needs a file of issues beside it; add --issues FILE")
    with ExitStack() as connections:
        if files:
            found: Sequence[Gathered | ScoutedRepo] = gather_saved(_only_folder(targets), files, pull_files, time)
        else:
            found = _gather_all(targets or ["."], connections, max_issues, time, progress)
        repos = [repo for repo in found if isinstance(repo, Gathered)]
        verdicts = {(repo, issue.number): judge(issue, repo.setting) for repo in repos for issue in repo.listing.issues}
        listed = _check_the_best(verdicts, limit, progress)
    eligible = Counter(repo for (repo, _), verdict in verdicts.items() if isinstance(verdict, Offer))
    return Shortlist(
        tuple(_summarise(repo, eligible[repo]) if isinstance(repo, Gathered) else repo for repo in found),
        describe([offer for _, offer in listed]),
        tuple(verdict for verdict in verdicts.values() if isinstance(verdict, Exclusion)),
        _brief_command(listed[0][0].target, listed[0][1].issue, files) if listed else (),
    )


def _only_folder(targets: Sequence[StrPath]) -> StrPath:
    if len(targets) > 1 or (targets and not os.path.isdir(targets[0])):
        given = " ".join(os.fspath(target) for target in targets)
        raise InputError(f"with --issues the target is one folder, which supplies the policy; {given} is not that")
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
            if (key := (remote.host, repository.name.lower())) not in found:
                usual = MAX_ISSUES_WITH_TOKEN if github.authenticated else MAX_ISSUES_WITHOUT_TOKEN
                found[key] = repo = gather_live(github, repository, most or usual, now)
                if os.path.isdir(target):  # a brief is better for having the code
                    repo.target = os.fspath(target)
        except OutriderError as error:
            failures.append(error)
            found.setdefault(
                (remote.host, remote.name.lower()), ScoutedRepo(remote.name, str(remote), error=str(error))
            )
    if len(failures) == len(remotes):
        raise type(failures[0])("; ".join(dict.fromkeys(map(str, failures))))
    return list(found.values())


def _check_the_best(verdicts: _Verdicts, limit: int, progress: Progress) -> list[tuple[Gathered, Offer]]:
    """The offers to list. REST's lists have no comments, so those of the best are read until the list stands."""
    done: set[tuple[Gathered, int]] = set()
    failure = ""
    while True:
        offers = [(repo, offer) for (repo, _), offer in verdicts.items() if isinstance(offer, Offer)]
        listed = sorted(offers, key=lambda pair: pair[1].standing)[: limit or None]
        unread = [
            (repo, offer.issue)
            for repo, offer in listed
            if repo.lacks_timeline(offer.issue) and (repo, offer.issue.number) not in done
        ]
        if not unread or failure or len(done) == MAX_TIMELINES:
            break
        repo, issue = unread[0]
        progress("Reading the comments on the best issues", len(done), len(done) + len(unread))
        try:
            verdicts[repo, issue.number] = judge(repo.with_timeline(issue), repo.setting)
            done.add((repo, issue.number))
        except SourceError as error:
            failure = str(error)
    for repo, count in Counter(repo for repo, _ in unread).items():
        cause = failure or "a token reads them all"
        repo.notes.append(
            f"comments were not read for {counted(count, 'listed issue')}, so claims may be missed: {cause}"
        )
    return listed


def _summarise(repo: Gathered, eligible: int) -> ScoutedRepo:
    setting, objection = repo.setting, repository_objection(repo.setting)
    counts = (len(repo.listing.issues), len(repo.listing.pulls), eligible)
    return ScoutedRepo(
        setting.repository.name, repo.target, setting.policy, *counts, objection and objection[1], tuple(repo.notes)
    )


def _brief_command(target: str, issue: Issue, files: list[StrPath]) -> tuple[str, ...]:
    exports = (word for file in files for word in ("--issues", os.fspath(file)))
    folder = f"./{target}" if target.startswith("-") else target
    return ("outrider", "brief", folder, "--issue", str(issue.number), *exports)
