"""Setting outrider up in a repository, and undoing that."""

import os
import shutil
from collections.abc import Iterable, Sequence
from importlib.resources import files as package_files
from pathlib import Path

from outrider.engine.agents import SETUPS
from outrider.engine.agents.setup import SetupContext
from outrider.engine.records import Record
from outrider.engine.redaction import redact_secrets
from outrider.errors import InputError
from outrider.sources.files import StrPath, as_list
from outrider.sources.git import Git
from outrider.sources.programs import own_program
from outrider.store import init as stored
from outrider.store.projects import ProjectCommands, forget_project, read_project, save_project
from outrider.workflows.init.commands import InitCommands, commands_to_show
from outrider.workflows.init.diagnosis import agent_problems, needs_approval, obstacles_to_tests
from outrider.workflows.init.files import FilePlan, InitFile

__all__ = ["InitResult", "init", "undo_init"]


class InitResult(Record, frozen=True, kw_only=True):
    repo: str
    agents: tuple[str, ...]
    files: tuple[InitFile, ...]
    commands: InitCommands
    changed: bool
    """Whether anything was changed, or in a dry run would be."""
    dry_run: bool
    approvals: dict[str, str]
    """What the user must still allow in each agent."""
    repairs: tuple[str, ...] = ()
    """What was broken, and is mended."""
    problems: tuple[str, ...] = ()
    """What is left for the user to mend."""
    notes: tuple[str, ...] = ()
    """Why the hooks would run no tests, and what an undo left in place."""
    still_used: tuple[str, ...] = ()
    """After an undo, the agents whose settings stay because another repository needs them."""


def init(
    repo: StrPath = ".",
    *,
    agents: Iterable[str] | str = (),
    test_cmd: str | None = None,
    setup: str | None = None,
    dry_run: bool = False,
) -> InitResult:
    """Give agents outrider's hooks, MCP server and skill, and let those run this repository's tests.

    By default it sets up each agent that is installed. An empty `test_cmd` or `setup` forgets an earlier one.
    Raises `InputError`, and changes nothing, if a settings file cannot be edited.
    """
    git, context = _open(repo), _context()
    known = read_project(git)
    earlier = stored.read_initialized(git) or stored.InitializedRepository((), had_project=known is not None)
    names = _named(agents) or _installed(context, earlier.agents)
    commands = _chosen_commands(known, test_cmd, setup)
    plan = FilePlan(names, context)

    all_names = _named([*earlier.agents, *names])
    is_recorded = all_names == _named(earlier.agents) == stored.marked_agents(git) and commands == known
    changed = plan.changes_files or not is_recorded
    if changed and not dry_run:
        # The way back is stored first, so that an undo also works after a failure halfway.
        plan.remember()
        stored.save_initialized(git, all_names, had_project=earlier.had_project)
        save_project(git, commands)
        plan.write()
    return _describe_setup(git, plan, commands_to_show(git, commands), changed=changed, dry_run=dry_run)


def undo_init(repo: StrPath = ".", *, agents: Iterable[str] | str = (), dry_run: bool = False) -> InitResult:
    """Switch outrider off in a repository, and take out of the agents' settings what no other repository needs."""
    git, context = _open(repo), _context()
    earlier = stored.read_initialized(git) or stored.InitializedRepository((), had_project=True)
    set_up = [name for name in SETUPS if name in (*earlier.agents, *stored.marked_agents(git))]
    names = _named(agents) or set_up
    remaining = _named(set(set_up) - set(names))
    still_used = {*remaining, *stored.agents_of_other_repositories(git)}
    plan = FilePlan(names, context, undo=True, kept_agents=still_used)

    if not dry_run:
        plan.write()
        plan.forget()
        stored.save_initialized(git, remaining, had_project=earlier.had_project)
        if not remaining and not earlier.had_project:
            forget_project(git)
    return InitResult(
        repo=str(git.root),
        agents=tuple(names),
        files=plan.describe(),
        commands=InitCommands(),
        changed=plan.changes_files or remaining != set_up,
        dry_run=dry_run,
        approvals={},
        notes=plan.problems,
        still_used=tuple(_named(still_used.intersection(names))),
    )


def _open(repo: StrPath) -> Git:
    git = Git.open(repo)
    if git.bare:
        raise InputError(f"{os.fspath(repo)} has no work tree; give the folder in which the agent works")
    return git


def _context() -> SetupContext:
    own_files = package_files(__package__)
    return SetupContext(
        home=Path.home().as_posix(),
        variables=os.environ,
        program=own_program(),
        skill=(own_files / "SKILL.md").read_text(encoding="utf-8"),
        plugin=(own_files / "opencode_plugin.js").read_text(encoding="utf-8"),
        exists=os.path.exists,
    )


def _named(agents: Iterable[str] | str) -> list[str]:
    """Return each agent once, in the usual order."""
    given = as_list(agents)
    for name in given:
        if name not in SETUPS:
            raise InputError(f"{name!r} is not an agent that has hooks or MCP; choose from {', '.join(SETUPS)}")
    return [name for name in SETUPS if name in given]


def _installed(context: SetupContext, earlier: Sequence[str]) -> list[str]:
    """An agent inside an editor has a folder, but no program on the PATH."""
    names = []
    for name, setup in SETUPS.items():
        folder = os.path.dirname(setup.files(context)[0].path)
        if name in earlier or shutil.which(name) or os.path.isdir(folder):
            names.append(name)
    if not names:
        raise InputError(f"no agent was found; install one, or name it with --agent: {', '.join(SETUPS)}")
    return names


def _chosen_commands(known: ProjectCommands | None, test: str | None, setup: str | None) -> ProjectCommands:
    chosen = (known or ProjectCommands()).replaced_by(test, setup)
    if any(command and redact_secrets(command) != command for command in chosen):
        raise InputError("a command seems to hold a credential, and would be stored; read that from a file instead")
    return chosen


def _describe_setup(git: Git, plan: FilePlan, commands: InitCommands, *, changed: bool, dry_run: bool) -> InitResult:
    problems = list(plan.problems)
    approvals = {}
    for name, own_files in plan.by_agent.items():
        problems += agent_problems(SETUPS[name], own_files, git)
        if needs_approval(SETUPS[name], own_files):
            approvals[name] = SETUPS[name].approval
    return InitResult(
        repo=str(git.root),
        agents=tuple(plan.by_agent),
        files=plan.describe(),
        commands=commands,
        changed=changed,
        dry_run=dry_run,
        approvals=approvals,
        repairs=plan.repairs,
        problems=tuple(dict.fromkeys(problems)),
        notes=tuple(obstacles_to_tests(commands)),
    )
