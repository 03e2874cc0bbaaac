"""What must the agent know before it starts?"""

from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from outrider.engine.brief.commands import COMMAND_FOLDERS, StatedCommand, find_commands, may_state_commands
from outrider.engine.brief.task import cut, describe_issue
from outrider.engine.config import GoalSpec
from outrider.engine.issues import Issue, Listing, Repository
from outrider.engine.names import local_name
from outrider.engine.plan import Plan, template_steps
from outrider.engine.policy import PolicyVerdict
from outrider.engine.policy.fatigue import FatigueVerdict
from outrider.engine.records import Record
from outrider.errors import InputError, SourceError
from outrider.sources.clock import resolve_now
from outrider.sources.exports import read_exports
from outrider.sources.files import StrPath, as_paths
from outrider.sources.github import rest
from outrider.sources.github.targets import Remote, parse_target, remote_of
from outrider.sources.github.tree import GitHubTree
from outrider.sources.progress import Progress, no_progress
from outrider.sources.trees import FolderTree, Tree, open_project
from outrider.workflows.github import connect
from outrider.workflows.map import RankedFile, map_repository
from outrider.workflows.policy import folder_policy, read_policy
from outrider.workflows.settings import Loaded, folder_goal_spec, load_goal_spec

__all__ = ["Brief", "brief"]

_FILES_LISTED = 8
_DEFAULT_BUDGET = 5_000


class Brief(Record, frozen=True):
    allowed: bool
    """False if the repository bans AI work or its goal spec opts out. Only the policy is then filled in."""
    policy: PolicyVerdict
    issue_number: int | None = None
    task: str = ""
    """Other people's words."""
    cautions: tuple[str, ...] = ()
    """Why `scout` would not offer this issue."""
    files: tuple[RankedFile, ...] = ()
    outline: str = ""
    commands: tuple[StatedCommand, ...] = ()
    wanted_paths: tuple[str, ...] = ()
    blocked_paths: tuple[str, ...] = ()
    plan: Plan = Plan(())
    notes: tuple[str, ...] = ()
    """What was skipped or could not be read."""


def brief(
    repo: StrPath = ".",
    *,
    issue: int | None = None,
    issues: Sequence[StrPath] | StrPath = (),
    task: str | None = None,
    budget: int = _DEFAULT_BUDGET,
    now: datetime | str | None = None,
    progress: Progress = no_progress,
) -> Brief:
    """Gather what an agent needs for one issue or task: the rules, the likely files, the checks and a plan.

    `repo` is a folder, `owner/name` or a GitHub address. An `issue` is read from the exports in `issues`, or else from
    GitHub. Code is read only from a clone. `budget` is the most characters that the outline may take.
    """
    target, exports = parse_target(repo), as_paths(issues)
    number = target.issue_number if issue is None and isinstance(target, Remote) else issue
    if (number is None) == (task is None) or (task is not None and (exports or not task.strip())):
        raise InputError("give either an issue (--issue N, with --issues FILE if it is saved) or a task (--task TEXT)")
    folder = target if isinstance(target, Path) else _clone_at_hand(target)
    remote = remote_of(target) if isinstance(target, Path) else target
    tree, fetched = open_project(folder) if folder else None, None
    repository = Repository(remote.name if remote else local_name("project"))
    if folder and (task or exports):
        policy, goal = folder_policy(folder), folder_goal_spec(folder)
    elif remote:
        repository, policy, goal, fetched = _read_from_github(remote, folder, None if exports else number, progress)
    else:
        raise InputError(f"{folder} is not a clone of a GitHub repository; give the issue with --issues FILE")
    if not (policy.allowed and goal.spec.miner_enabled):
        return Brief(False, policy)

    paths = {"wanted_paths": goal.spec.wanted_paths, "blocked_paths": goal.spec.blocked_paths}
    result = replace(Brief(True, policy, number, cut(task or ""), plan=_plan(), notes=goal.warnings), **paths)
    if number is not None:
        listing = Listing((fetched,)) if fetched else read_exports(exports)
        chosen = fetched or listing.issue(number, remote and remote.name)
        cautions = tuple(_cautions(chosen, listing, repository, policy, goal.spec, resolve_now(now)))
        if fetched and fetched.repo not in (repository.name, None):
            cautions += (f"moved: it is now {fetched.repo}#{fetched.number}, whose policy was not read",)
        result = replace(result, task=describe_issue(chosen), cautions=cautions)
        task = f"{chosen.title}\n{chosen.body}"
    if not (folder and tree):
        return replace(result, notes=(*result.notes, f"No code was read: run this in a clone of {remote}."))
    root = tree.root if isinstance(tree, FolderTree) else folder
    code = map_repository(root, task=task, budget=budget, limit=_FILES_LISTED, progress=progress)
    commands, unread = _read_commands(tree)
    return replace(result, files=code.files, outline=code.outline, commands=commands, notes=(*result.notes, *unread))


def _read_from_github(
    remote: Remote, clone: Path | None, number: int | None, progress: Progress
) -> tuple[Repository, PolicyVerdict, Loaded[GoalSpec], Issue | None]:
    with connect(remote.host, progress) as github:
        repository = rest.fetch_repository(github, remote.name)
        owner = rest.owner_tree(github, repository.name)
        if clone:
            policy, goal = folder_policy(clone, owner), folder_goal_spec(clone)
        else:
            tree = GitHubTree(github, repository.name)
            policy, goal = read_policy(tree, owner), load_goal_spec(tree)
        issue = rest.fetch_issue(github, repository.name, number) if number and policy.allowed else None
        return repository, policy, goal, issue


def _clone_at_hand(remote: Remote) -> Path | None:
    here = remote_of(".")
    return Path() if here and (here.host, here.name.lower()) == (remote.host, remote.name.lower()) else None


def _cautions(
    issue: Issue, listing: Listing, repository: Repository, policy: PolicyVerdict, goal: GoalSpec, now: datetime
) -> Iterator[str]:
    from outrider.engine.scout.setting import Setting
    from outrider.engine.scout.shortlist import Exclusion, judge

    pulls = tuple(pull for pull in listing.pulls if pull.repo in (issue.repo, None))
    repository = replace(repository, name=issue.repo or repository.name)
    setting = Setting(repository, Listing((issue,), pulls), FatigueVerdict(conditions=policy.conditions), goal, now)
    if isinstance(verdict := judge(issue, setting), Exclusion):
        yield f"{verdict.reason}: {verdict.detail}"


def _read_commands(tree: Tree) -> tuple[tuple[StatedCommand, ...], list[str]]:
    documents, unread = {}, []
    for path in filter(may_state_commands, (at + name for at in COMMAND_FOLDERS for name in tree.entries(at))):
        try:
            documents[path] = tree.read(path) or ""
        except SourceError as error:
            unread.append(str(error))
    return find_commands(documents, tree.entries()), unread


def _plan() -> Plan:
    prepare, (commit, *publish) = template_steps("prepare"), template_steps("create")
    return Plan.build([*prepare, replace(commit, depends_on=(prepare[-1].id,)), *publish])
