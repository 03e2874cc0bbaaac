"""Which issues a run takes, and the brief for each."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from outrider.engine.brief.page import brief_markdown
from outrider.engine.digests import digest_of
from outrider.engine.issues import Issue, Listing, PullRequest, Repository
from outrider.engine.names import local_name
from outrider.engine.references import is_same_repo, open_pulls_closing
from outrider.engine.scout.exclusions import repository_objection, rule_objection
from outrider.engine.scout.shortlist import Opportunity, ScoutRules, why_excluded
from outrider.engine.text import counted, shorten
from outrider.engine.work.records import Assignment, WorkItem, WorkRun
from outrider.errors import InputError
from outrider.harness.shell import Shell
from outrider.harness.workspace import Workspace
from outrider.sources.exports import read_exports
from outrider.sources.git import Git
from outrider.sources.github import rest
from outrider.sources.github.client import GitHub
from outrider.sources.github.targets import Remote, remote_of
from outrider.sources.progress import Progress
from outrider.store.work import list_runs
from outrider.workflows.brief import brief_issue, issue_from_task
from outrider.workflows.github import connect
from outrider.workflows.governor.status import objections_to_starting
from outrider.workflows.rules import RepoRules, folder_rules, github_rules
from outrider.workflows.scout.shortlist import scout
from outrider.workflows.work.claims import Claims

__all__ = ["ChosenItem", "IssueChooser", "claim_name", "describe_rivals", "rivals_in"]

_SPARE_PICKS = 5


class ChosenItem(NamedTuple):
    item: WorkItem
    assignment: Assignment | None = None
    """None if the item is skipped."""


@dataclass
class IssueChooser:
    run: WorkRun
    git: Git
    claims: Claims
    again: bool
    """Whether to take an issue that was tried before, and has not changed."""
    now: datetime
    progress: Progress
    resources: ExitStack
    """It closes the connection to GitHub, and removes the copy that the briefs are read from."""

    def __post_init__(self) -> None:
        self.notes: list[str] = []

    def task(self, text: str) -> list[ChosenItem]:
        return [self._consider(issue_from_task(text), folder_rules(self.run.repo))]

    def numbered(self, numbers: Sequence[int]) -> list[ChosenItem]:
        issues = list(map(self._read_issue, dict.fromkeys(numbers)))
        return [self._consider(issue, self._rules) for issue in issues]

    def best(self, count: int) -> list[ChosenItem]:
        """Return scout's best issues, without those that were tried as they now stand."""
        if objections := objections_to_starting(self.run.repo, now=self.now):
            return [_nothing_to_do(objections[0].detail)]
        tried = {} if self.again else self._tried()
        limit = count + len(tried) + _SPARE_PICKS
        shortlist = scout(
            self.run.repo, issues=self.run.settings.exports, limit=limit, now=self.now, progress=self.progress
        )
        self.notes += [note for repo in shortlist.repos for note in repo.notes]
        chosen = list(islice(self._free_items(self._untried(shortlist.opportunities, tried)), count))
        why_none = "no open issue is free to take and untried; see `outrider scout`, or give --again"
        return chosen or [_nothing_to_do(shortlist.repos[0].objection or why_none)]

    def _free_items(self, issues: Iterable[Issue]) -> Iterator[ChosenItem]:
        """An issue that is read in full may show what scout's list did not, and then the next one takes its place."""
        for issue in issues:
            chosen = self._consider(issue, self._rules)
            if chosen.assignment:
                yield chosen
            else:
                self.notes.append(f"{chosen.item.name} was passed over: {chosen.item.reason}")

    def _untried(self, picks: Sequence[Opportunity], tried: Mapping[str, str]) -> Iterator[Issue]:
        for pick in picks:
            if not self._is_own(pick.repo_full_name):
                continue
            issue = self._read_issue(pick.issue_number)
            item = _new_item(issue)
            if item.fingerprint in tried:
                self.notes.append(f"{item.name} was passed over: it has not changed since {tried[item.fingerprint]}")
            elif not self.claims.is_held(claim_name(item)):
                yield issue

    def _consider(self, issue: Issue, rules: RepoRules) -> ChosenItem:
        item = _new_item(issue)
        if reason := next(self._reasons_to_skip(issue, rules), None):
            return ChosenItem(replace(item, status="skipped", reason=reason))
        if issue.number:
            scout_rules = ScoutRules(rules.policy, rules.goal.spec, self.now)
            if exclusion := why_excluded(issue, self._listing, self._repository, scout_rules):
                item = replace(item, notes=(f"Scout would leave it out: {exclusion.detail}.",))
        return ChosenItem(item, self._assign(issue, rules))

    def _reasons_to_skip(self, issue: Issue, rules: RepoRules) -> Iterator[str]:
        """Yield what rules an issue out even when the user names it."""
        for objection in objections_to_starting(self.run.repo, issue if issue.number else None, now=self.now):
            yield f"{objection.detail} {objection.action}".strip()
        if issue.number:
            yield from self._reasons_against_issue(issue, rules)
        if not self.again:
            yield from self._already_done(issue)

    def _reasons_against_issue(self, issue: Issue, rules: RepoRules) -> Iterator[str]:
        if objection := repository_objection(self._repository, rules.policy, rules.goal.spec):
            yield objection[1]
        if not self._is_own(issue.repo):
            yield f"it is an issue of {issue.repo}, and this is a clone of {self._repository.name}"
        if issue.state != "open":
            yield "it is closed"
        if rivals := rivals_in(Listing((issue,), self._listing.pulls), issue.number, self._remote):
            yield describe_rivals(rivals)
        # What the contributing guide asks is the governor's to weigh, since the user may be the assignee.
        if objection := rule_objection(issue, replace(rules.policy, pull_requests=()), rules.goal.spec):
            yield objection[1]

    def _already_done(self, issue: Issue) -> Iterator[str]:
        fingerprint = _new_item(issue).fingerprint
        for run in self._earlier_runs:
            if (run.base, run.settings.agents) != (self.run.base, self.run.settings.agents):
                continue
            if not issue.number and run.repo != self.run.repo:
                continue  # In another of the repository's packages, the same words ask for other work.
            for item in run.items:
                is_same = item.status == "ready" and item.fingerprint == fingerprint
                if is_same and self.git.find_commit(f"refs/heads/{item.branch}"):
                    yield f"run {run.run_id} already made {item.branch} for it; --again makes another"

    def _tried(self) -> dict[str, str]:
        """Return what became of each issue that was worked on to the end, by its fingerprint."""
        tried = {}
        for run in reversed(self._earlier_runs):
            for item in run.items:
                if item.status in ("ready", "failed"):
                    tried[item.fingerprint] = f"it ended as {item.status} in run {run.run_id}"
        return tried

    def _assign(self, issue: Issue, rules: RepoRules) -> Assignment:
        subfolder = Path(self.run.repo).relative_to(self.git.root)
        listing = self._listing if issue.number else Listing()
        brief = brief_issue(self._base_folder / subfolder, rules, issue, listing=listing, progress=self.progress)
        # The commands are added once it is known which of them work in the agent's workspace.
        page = brief_markdown(replace(brief, commands=()), submitting=False)
        # A folder that is a project of its own has its paths from there.
        prefix = ""
        if subfolder.parts and brief.files and not (self._base_folder / brief.files[0].path).exists():
            prefix = f"{subfolder.as_posix()}/"
            page += f"\nThe project is in the folder `{prefix}`. The paths above are meant from there.\n"
        paths = tuple(prefix + file.path for file in brief.files[:1])
        return Assignment(issue, page, paths, prefix + brief.example_test.path if brief.example_test else None)

    def _read_issue(self, number: int) -> Issue:
        if self.run.settings.exports:
            return self._listing.issue(number, self._remote.name if self._remote else None)
        return rest.fetch_issue(self._github, self._repository.name, number)

    def _is_own(self, repo: str | None) -> bool:
        """An export may well be of the project that this clone is a fork of, which has another owner."""
        if self._remote is None or repo is None:
            return True
        return is_same_repo(repo.partition("/")[2], self._repository.name.partition("/")[2])

    @cached_property
    def _base_folder(self) -> Path:
        """The brief must describe the commit that the agent gets, so the user's work tree serves only if it is that."""
        is_at_base = not self.git.bare and self.git.find_commit("HEAD") == self.run.base
        if is_at_base and not self.git.run("status", "--porcelain", "--untracked-files=normal"):
            return self.git.root
        self.progress("Copying the repository", 0, None)
        scratch = self.resources.enter_context(self.resources.enter_context(Shell()).scratch())
        return Workspace.from_commit(scratch / "base", self.git, self.run.base).path

    @cached_property
    def _earlier_runs(self) -> list[WorkRun]:
        return list_runs(self.git)

    @cached_property
    def _remote(self) -> Remote | None:
        return remote_of(self.git)

    @cached_property
    def _listing(self) -> Listing:
        return read_exports(self.run.settings.exports) if self.run.settings.exports else Listing()

    @cached_property
    def _github(self) -> GitHub:
        if self._remote is None:
            raise InputError(f"{self.run.repo} is no clone of a GitHub repository; give --issues FILE or --task TEXT")
        return self.resources.enter_context(connect(self._remote.host, self.progress))

    @cached_property
    def _repository(self) -> Repository:
        if self.run.settings.exports:
            return Repository(self._remote.name if self._remote else local_name(self.git.root.name))
        github = self._github
        assert self._remote is not None
        return rest.fetch_repository(github, self._remote.name)

    @cached_property
    def _rules(self) -> RepoRules:
        if self.run.settings.exports:
            return folder_rules(self.run.repo)
        return github_rules(self._github, self._repository, clone=self.run.repo)


def claim_name(item: WorkItem) -> str:
    return f"issue-{item.issue_number}" if item.issue_number else f"task-{item.fingerprint}"


def rivals_in(listing: Listing, number: int, remote: Remote | None) -> tuple[PullRequest, ...]:
    return open_pulls_closing([number], listing, remote.name if remote else None)


def describe_rivals(rivals: Sequence[PullRequest]) -> str:
    numbers = ", ".join(f"#{pull.number}" for pull in rivals)
    return f"it has {counted(len(rivals), 'rival pull request')}: {numbers}"


def _new_item(issue: Issue) -> WorkItem:
    comments = [comment.body for comment in issue.comments if not comment.by_bot]
    return WorkItem(
        issue_number=issue.number or None,
        title=shorten(issue.title, 200),
        status="error",
        reason="it has not been started",
        fingerprint=digest_of(str(issue.number), issue.title, issue.body, *comments)[:16],
    )


def _nothing_to_do(reason: str) -> ChosenItem:
    return ChosenItem(WorkItem(issue_number=None, title="", status="skipped", reason=reason))
