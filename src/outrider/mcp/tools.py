"""The tools. A docstring is what the model reads, and the annotations are the schemas."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta
from msgspec.structs import replace

from outrider.engine.check.verdict import describe_failures
from outrider.engine.problems import Problem
from outrider.engine.records import Record
from outrider.errors import InputError
from outrider.report.brief import brief_markdown
from outrider.sources.progress import Progress
from outrider.store.projects import read_project
from outrider.workflows.brief import brief
from outrider.workflows.check import CheckOptions, CheckResult, check_change, read_change
from outrider.workflows.learn.findings import Learned, WrittenRules, keep_rule, learn
from outrider.workflows.map import RepoMap, map_repository
from outrider.workflows.policy import TargetPolicy, policy
from outrider.workflows.scout.shortlist import Shortlist, scout

__all__ = ["CALLER", "MAY_READ_GITHUB", "TOOLS", "WRITES", "Caller"]

_Folder = Annotated[str, Meta(description="A folder. The default is the project.")]
_Target = Annotated[str, Meta(description="A folder, owner/name or a GitHub URL. The default is the project.")]
_Exports = Annotated[tuple[str, ...], Meta(description="Files saved from `gh issue list --json` or `gh api`.")]
_Logs = Annotated[tuple[str, ...], Meta(description="Log files or folders. The default is the project's logs.")]
_Task = Annotated[str, Meta(description="The issue or request in full, with its title on the first line.")]
_Budget = Annotated[int, Meta(ge=0, le=20_000, description="The most characters that the outline may take.")]
_Limit = Annotated[int, Meta(ge=1, le=50, description="How many to list.")]

_BRIEF_BUDGET = 10_000
"""A page that is drawn to fit an answer loses less than one that is cut."""
_ASK_FOR_TESTS = "Tell the user, who can give the commands with `outrider init --test-cmd` and `--setup`."


class Caller(NamedTuple):
    """How a long call keeps in touch with the client. It is no argument, since those are the model's to give."""

    progress: Progress
    is_cancelled: Callable[[], bool]


CALLER: ContextVar[Caller] = ContextVar("caller")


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
    """Rank a repository's open issues by how likely they are to be wanted and fixed, with reasons.

    Call this when the user wants something to work on. Issues that are assigned, claimed, blocked or already have a
    pull request are left out. With `issues`, nothing is fetched. Then call `brief` for the one that you pick.
    """
    return scout(target, issues=issues, limit=limit)


def _map(
    task: _Task | None = None, repo: _Folder = ".", rev: str | None = None, budget: _Budget = 5_000, limit: _Limit = 15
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
    result = brief(repo, issue=issue, issues=issues, task=task, budget=_BRIEF_BUDGET)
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
    run: Annotated[bool, Meta(description="Run the tests, where the user has allowed that.")] = True,
) -> CheckResult:
    """Judge the current branch, uncommitted work included, for broken or weakened tests, stubs, secrets and more.

    Call this before you commit, open a pull request or say that you are done. Give the pull request's `title` and
    `description` if you have them. See that `folder` is where you work; if not, give `repo`. If `passed` is false, fix
    each error in `problems`, and call it again. `proof` says what the tests showed, or why none ran.
    """
    if base is not None and diff is not None:
        raise InputError("give `base` or `diff`, not both")
    options = CheckOptions(
        base=base,
        diff_text=diff,
        title=title,
        description=description,
        commit_messages=commit_messages,
        issues=issues,
        progress=CALLER.get().progress,
        is_cancelled=CALLER.get().is_cancelled,
    )
    found = read_change(repo, options)
    options["run"] = run and found.git is not None and read_project(found.git) is not None
    result = check_change(found, options)
    if not options["run"]:
        reason = "the user has not run `outrider init` in this repository" if run else "`run` was false"
        result = replace(result, proof=replace(result.proof, reason=reason))
    return _for_agent(result)


def _for_agent(result: CheckResult) -> CheckResult:
    """An agent that finds no change has most likely asked about the wrong folder or base, so that is no pass."""
    findings, problems = _reworded(result.patch_findings), _reworded(result.problems)
    if not result.changed_files:
        detail = f"Nothing has changed in {result.folder or 'the diff'}, so nothing was judged."
        problems += (
            Problem("empty_patch", "error", "", 0, detail, "If your work is elsewhere, give `repo` or `base`."),
        )
    failures = describe_failures(problems)
    return replace(result, passed=not failures, failures=failures, problems=problems, patch_findings=findings)


def _reworded(problems: Sequence[Problem]) -> tuple[Problem, ...]:
    """Put the errors first, since a long answer loses its end, and advise nothing that only the user can do."""
    reworded = []
    for problem in sorted(problems, key=lambda problem: problem.severity):
        reworded.append(replace(problem, action=_ASK_FOR_TESTS) if problem.code == "tests_not_run" else problem)
    return tuple(reworded)


def _learn(paths: _Logs = (), repo: _Folder = ".") -> Learned:
    """List the mistakes that coding agents keep making in this project, from their logs, each with a rule against it.

    Call this when the user asks what to add to AGENTS.md, or before a long task, to avoid known traps.
    `corrections` lists what the user corrected and no pattern could turn into a rule. If one holds beyond its task,
    word a short rule, show it to the user, and save it with `keep_rule`.
    """
    return learn(*paths, repo=repo)


def _keep_rule(
    id: Annotated[str, Meta(description="The id of a correction or a finding from `learn`.")],
    rule: Annotated[str, Meta(description="One or two sentences that tell an agent what to do.")],
    file: Literal["AGENTS.md", "CLAUDE.md", "GEMINI.md"] = "AGENTS.md",
    paths: _Logs = (),
    repo: _Folder = ".",
) -> WrittenRules:
    """Add a rule to the project's instruction file, in your words, and return the diff.

    Call this only after the user has agreed to the rule.
    """
    return keep_rule(id, rule, *paths, repo=repo, file=file)


TOOLS: dict[str, Callable[..., Record]] = {
    "policy": _policy,
    "scout": _scout,
    "map": _map,
    "brief": _brief,
    "check": _check,
    "learn": _learn,
    "keep_rule": _keep_rule,
}
MAY_READ_GITHUB = ("policy", "scout", "brief")
WRITES = ("keep_rule",)
