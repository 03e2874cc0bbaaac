"""What must the agent know before it starts?"""

import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from outrider.engine.brief.issue import cut, describe_issue, find_earlier_pulls
from outrider.engine.brief.result import DEFAULT_PAGE_BUDGET, Brief
from outrider.engine.brief.steps import plan_steps
from outrider.engine.issues import Issue, Listing, Repository
from outrider.engine.map.outline import check_budget
from outrider.engine.names import local_name
from outrider.engine.redaction import redact_record
from outrider.engine.scout.barriers import find_barrier
from outrider.engine.scout.issue_text import IssueText
from outrider.engine.toolchain.project import find_project
from outrider.engine.toolchain.tree import FileTree
from outrider.errors import InputError
from outrider.sources.clock import resolve_now
from outrider.sources.files import StrPath, as_list
from outrider.sources.github.targets import Remote, parse_target, remote_of
from outrider.sources.progress import Progress, no_progress
from outrider.sources.snapshot import Snapshot
from outrider.sources.trees import FolderTree, open_project
from outrider.workflows.conventions import ForgivingTree, read_conventions
from outrider.workflows.map import search_code, take_snapshot
from outrider.workflows.rules import RepoRules, folder_rules, github_rules

__all__ = ["Brief", "brief", "brief_issue", "issue_from_task"]

_FILES_LISTED = 8
_LONGEST_OUTLINE = 5_000


class _Upstream(NamedTuple):
    """What is known of the repository that the work is for."""

    repository: Repository
    rules: RepoRules
    fetched_issue: Issue | None = None


def brief(
    repo: StrPath = ".",
    *,
    issue: int | None = None,
    issues: Iterable[StrPath] | StrPath = (),
    task: str | None = None,
    budget: int = DEFAULT_PAGE_BUDGET,
    now: datetime | str | None = None,
    progress: Progress = no_progress,
) -> Brief:
    """Gather what an agent needs for one issue or task: the rules, the likely code, the commands and the steps.

    `repo` is a folder, `owner/name` or a GitHub address. An `issue` is read from the exports in `issues`, or else from
    GitHub. Code is read only from a clone. `budget` is the most characters that the page should take.
    """
    target, exports = parse_target(repo), as_list(issues)
    number = target.issue_number if issue is None and isinstance(target, Remote) else issue
    _check_arguments(number, task, exports, budget)
    folder, remote = _folder_and_remote(target)
    upstream = _read_upstream(folder, remote, None if exports else number, progress)
    if not _allows_work(upstream.rules):
        return redact_record(Brief(False, upstream.rules.policy))

    if number is None:
        subject, listing, cautions = issue_from_task(task or ""), Listing(), _task_cautions(upstream.rules)
    else:
        listing = _read_listing(upstream, exports)
        subject = upstream.fetched_issue or listing.issue(number, remote and remote.name)
        cautions = _issue_cautions(subject, listing, upstream, resolve_now(now))
    result = brief_issue(folder, upstream.rules, subject, listing=listing, budget=budget, progress=progress)
    notes = () if folder else (f"No code was read: run this in a clone of {remote}.",)
    return replace(result, issue_number=number, cautions=redact_record(cautions), notes=result.notes + notes)


def brief_issue(
    folder: StrPath | None,
    rules: RepoRules,
    issue: Issue,
    *,
    listing: Listing = Listing(),  # noqa: B008 (it is frozen)
    budget: int = DEFAULT_PAGE_BUDGET,
    progress: Progress = no_progress,
) -> Brief:
    """Return the brief for an issue that has been read, under rules that are known to allow the work.

    A task is an issue with the number 0. `listing` holds the pull requests that may have been tried for it.
    """
    result = Brief(
        allowed=True,
        policy=rules.policy,
        issue_number=issue.number or None,
        task=describe_issue(issue) if issue.number else cut(f"{issue.title}\n{issue.body}"),
        wanted_paths=rules.goal.spec.wanted_paths,
        blocked_paths=rules.goal.spec.blocked_paths,
        notes=rules.goal.warnings,
        earlier_pulls=find_earlier_pulls(issue, listing),
        budget=budget,
    )
    if folder is not None:
        result = _with_project(result, folder, f"{issue.title}\n{issue.body}", progress)
    return redact_record(replace(result, plan=plan_steps(_kind_of(issue), result.conventions)))


def _kind_of(issue: Issue) -> str | None:
    text = IssueText(issue)
    # What shows code or a traceback, and asks for nothing new, is nearly always a report of a fault.
    return text.kind or ("bug" if text.shows_code else None)


def _check_arguments(number: int | None, task: str | None, exports: list[StrPath], budget: int) -> None:
    if (number is None) == (task is None) or (task is not None and (exports or not task.strip())):
        raise InputError("give either an issue (--issue N, with --issues FILE if it is saved) or a task (--task TEXT)")
    check_budget(budget)


def _folder_and_remote(target: Path | Remote) -> tuple[Path | None, Remote | None]:
    """A repository that is given by name has a folder only if the current one is its clone."""
    if isinstance(target, Path):
        return target, remote_of(target)
    here = remote_of(".")
    is_here = here is not None and (here.host, here.name.lower()) == (target.host, target.name.lower())
    return (Path() if is_here else None), target


def _read_upstream(folder: Path | None, remote: Remote | None, to_fetch: int | None, progress: Progress) -> _Upstream:
    """GitHub is asked only if there is an issue to fetch, or no clone."""
    if folder and to_fetch is None:
        return _Upstream(Repository(remote.name if remote else local_name("project")), folder_rules(folder))
    if remote is None:
        raise InputError(f"{folder} is not a clone of a GitHub repository; give the issue with --issues FILE")

    from outrider.sources.github import rest
    from outrider.workflows.github import connect

    with connect(remote.host, progress) as github:
        repository = rest.fetch_repository(github, remote.name)
        rules = github_rules(github, repository, clone=folder)
        if to_fetch is None or not _allows_work(rules):
            return _Upstream(repository, rules)
        return _Upstream(repository, rules, rest.fetch_issue(github, repository.name, to_fetch))


def _allows_work(rules: RepoRules) -> bool:
    barrier = find_barrier(rules.policy)
    takes_pulls = barrier is None or barrier.code != "no-pull-requests"
    return rules.policy.allowed and rules.goal.spec.miner_enabled and takes_pulls


def issue_from_task(task: str) -> Issue:
    """Return a task as an issue with the number 0. Its first line is the title, which may be a Markdown heading."""
    text = task.replace("\r\n", "\n").replace("\r", "\n")
    title, _, body = text.strip().partition("\n")
    return Issue(number=0, title=re.sub(r"^#+\s", "", title).strip(), body=body)


def _read_listing(upstream: _Upstream, exports: list[StrPath]) -> Listing:
    if upstream.fetched_issue:
        return Listing((upstream.fetched_issue,))
    from outrider.sources.exports import read_exports

    return read_exports(exports)


def _task_cautions(rules: RepoRules) -> tuple[str, ...]:
    barrier = find_barrier(rules.policy)
    return (f"{barrier.detail} {barrier.action}",) if barrier else ()


def _issue_cautions(issue: Issue, listing: Listing, upstream: _Upstream, now: datetime) -> tuple[str, ...]:
    from outrider.engine.scout.shortlist import ScoutRules, why_excluded

    repository, rules = upstream.repository, upstream.rules
    cautions = []
    own_repository = replace(repository, name=issue.repo or repository.name)
    if exclusion := why_excluded(issue, listing, own_repository, ScoutRules(rules.policy, rules.goal.spec, now)):
        cautions.append(f"{exclusion.reason}: {exclusion.detail}")
    if upstream.fetched_issue and issue.repo not in (repository.name, None):
        cautions.append(f"moved: it is now {issue.repo}#{issue.number}, whose AI policy was not read")
    return tuple(cautions)


def _with_project(result: Brief, folder: StrPath, task: str, progress: Progress) -> Brief:
    """Add all that is read from a clone."""
    project_tree = open_project(folder)
    root = project_tree.root if isinstance(project_tree, FolderTree) else folder
    snapshot = take_snapshot(root, None, progress)
    result = _with_code(result, snapshot, task, progress)

    tree = ForgivingTree(project_tree)
    files = FileTree.from_paths([*snapshot.blobs, *snapshot.skipped], tree.read)
    project = find_project(files, path=_file_to_test(result))
    found = read_conventions(tree, snapshot.git, snapshot.commit)
    notes = (*result.notes, *tree.skipped.values())
    return replace(result, commands=project.commands, conventions=found.conventions, notes=notes)


def _file_to_test(result: Brief) -> str:
    """Return the file that chooses the package, and the test file that its commands run."""
    if result.example_test:
        return result.example_test.path
    return result.files[0].path if result.files else ""


def _with_code(result: Brief, snapshot: Snapshot, task: str, progress: Progress) -> Brief:
    # These import numpy, which a refusal does not need.
    from outrider.engine.brief.example import find_example_test
    from outrider.engine.brief.excerpts import find_callers, quote_spans
    from outrider.engine.map.drawing import draw_map

    search = search_code(snapshot, task, progress)
    code = draw_map(search, min(result.budget, _LONGEST_OUTLINE), _FILES_LISTED)
    result = replace(result, files=code.files, outline=code.outline, spans=code.spans)
    if not code.spans:
        return result
    return replace(
        result,
        excerpts=quote_spans(search, result.budget),
        callers=find_callers(search),
        example_test=find_example_test(search),
        similar_commit=search.commits.most_similar(search.query, search.ranking.order[:3]),
    )
