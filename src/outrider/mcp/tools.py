"""The six tools. A docstring is what the model reads, and the annotations are the schemas."""

from collections.abc import Callable
from typing import Annotated

from msgspec import Meta

from outrider.engine.records import Record
from outrider.report.brief import brief_markdown
from outrider.workflows.brief import brief
from outrider.workflows.check import CheckResult, check
from outrider.workflows.learn.findings import Learned, learn
from outrider.workflows.map import RepoMap, map_repository
from outrider.workflows.policy import TargetPolicy, policy
from outrider.workflows.scout.shortlist import Shortlist, scout

__all__ = ["MAY_READ_GITHUB", "TOOLS"]

_Folder = Annotated[str, Meta(description="A folder. The default is the project.")]
_Target = Annotated[str, Meta(description="A folder, owner/name or a GitHub URL. The default is the project.")]
_Exports = Annotated[tuple[str, ...], Meta(description="Files saved from `gh issue list --json` or `gh api`.")]
_Task = Annotated[str, Meta(description="The issue or request in full, with its title on the first line.")]
_Budget = Annotated[int, Meta(ge=0, le=20_000, description="The most characters that the outline may take.")]
_Limit = Annotated[int, Meta(ge=1, le=50, description="How many to list.")]


class BriefPage(Record, frozen=True):
    allowed: bool
    markdown: str


def _policy(target: _Target = ".") -> TargetPolicy:
    """Say whether a repository accepts AI-made contributions, and on what conditions, quoting its own words.

    Call this before you work on a repository that is not the user's own. If `allowed` is false, stop and tell the user.
    If the stance is `unclear`, ask the user to read the addresses in `elsewhere`.
    """
    return policy(target)[0]


def _scout(target: _Target = ".", issues: _Exports = (), limit: _Limit = 10) -> Shortlist:
    """Rank a repository's open issues by how fit they are for a coding agent, with reasons.

    Call this when the user wants something to work on. Issues that are assigned, claimed, blocked or already have a
    pull request are left out. With `issues`, nothing is fetched. Then call `brief` for the one that you pick.
    """
    return scout(target, issues=issues, limit=limit)


def _map(
    task: _Task | None = None, repo: _Folder = ".", rev: str | None = None, budget: _Budget = 8_000, limit: _Limit = 20
) -> RepoMap:
    """Rank the files that a task will touch, and outline their functions and classes with line numbers.

    Call this before you search or open files, and again whenever the task changes: it sees edits and takes an instant.
    Without a task it gives an overview of the repository. `rev` reads a commit in place of the files on disk.
    """
    return map_repository(repo, rev=rev, task=task, budget=budget, limit=limit)


def _brief(
    repo: _Target = ".", issue: int | None = None, issues: _Exports = (), task: _Task | None = None
) -> BriefPage:
    """Give one page for an issue number or a task: the AI policy, likely files, test commands, limits and a plan.

    Call this first when you start on an issue. If `allowed` is false, stop and tell the user.
    """
    result = brief(repo, issue=issue, issues=issues, task=task)
    return BriefPage(result.allowed, brief_markdown(result))


def _check(
    repo: _Folder | None = None,
    base: Annotated[str, Meta(description="The branch to compare with. It is found by itself.")] | None = None,
    diff: Annotated[str, Meta(description="The text of a unified diff, to judge in place of the branch.")]
    | None = None,
    title: str | None = None,
    description: str | None = None,
    commit_messages: tuple[str, ...] = (),
    issues: _Exports = (),
) -> CheckResult:
    """Judge the current branch, uncommitted work included, for weakened tests, stubs, secrets and broken rules.

    Call this before you commit, open a pull request or say that you are done. Give the pull request's `title` and
    `description` if you have them. If `passed` is false, fix each of `failures` and `patchFindings`, and call it again.
    """
    return check(
        repo,
        base=base,
        diff_text=diff,
        title=title,
        description=description,
        commit_messages=commit_messages,
        issues=issues,
    )


def _learn(
    paths: Annotated[
        tuple[str, ...], Meta(description="Log files or folders. The default is the project's logs.")
    ] = (),
    repo: _Folder = ".",
) -> Learned:
    """List the mistakes that coding agents keep making in this project, from their logs, each with a rule against it.

    Call this when the user asks what to add to AGENTS.md, or before a long task, to avoid known traps.
    """
    return learn(*paths, repo=repo)


TOOLS: dict[str, Callable[..., Record]] = {
    "policy": _policy,
    "scout": _scout,
    "map": _map,
    "brief": _brief,
    "check": _check,
    "learn": _learn,
}
MAY_READ_GITHUB = ("policy", "scout", "brief")
