"""Reading the mined tasks, and changing which count and what they ask."""

from collections.abc import Sequence

from outrider.engine.records import Record
from outrider.engine.replay.records import ReplayTask, TaskChoice, TaskSet
from outrider.engine.replay.selection import LeftOut, left_out_tasks
from outrider.errors import InputError
from outrider.sources.files import StrPath, as_list
from outrider.sources.git import Git
from outrider.store import replay as replays
from outrider.store.database import Database, open_database

__all__ = ["TaskList", "replay_drop", "replay_edit", "replay_keep", "replay_tasks", "require_tasks"]

_SHORTEST_ID = 4


class TaskList(Record, frozen=True):
    tasks: list[ReplayTask]
    left_out: list[LeftOut]


def replay_tasks(repo: StrPath = ".", *, tasks: Sequence[str] | str = ()) -> TaskList:
    """Return the mined tasks, or only those with these ids. The start of an id or of a commit will do."""
    with open_database(create=False) as database:
        _, task_set = require_tasks(database, Git.open(repo))
    return _listed(task_set, _find_all(task_set, as_list(tasks)) or task_set.tasks)


def replay_drop(tasks: Sequence[str] | str, *, repo: StrPath = ".") -> TaskList:
    """Leave tasks out of later runs, and out of the reports of earlier ones."""
    return _choose(repo, as_list(tasks), TaskChoice("dropped"))


def replay_keep(tasks: Sequence[str] | str, *, repo: StrPath = ".") -> TaskList:
    """Count tasks that were dropped or flagged."""
    return _choose(repo, as_list(tasks), TaskChoice("kept"))


def replay_edit(task: str, prompt: str, *, repo: StrPath = ".") -> TaskList:
    """Give a task this prompt in later runs, and count it."""
    text = "\n".join(prompt.splitlines()).strip()
    if not text:
        raise InputError("the prompt is blank; `outrider replay drop` leaves a task out")
    return _choose(repo, [task], TaskChoice("kept", text))


def require_tasks(database: Database, git: Git) -> tuple[str, TaskSet]:
    mined = replays.load_tasks(database, git.root)
    if mined is None:
        raise InputError(f"{git.root} has no tasks yet; `outrider replay mine` must find some first")
    return mined


def _choose(repo: StrPath, names: list[str], choice: TaskChoice) -> TaskList:
    git = Git.open(repo)
    with open_database(create=False) as database:
        _, task_set = require_tasks(database, git)
        ids = [task.id for task in _find_all(task_set, names)]
        task_set = replays.save_choice(database, git.root, ids, choice)
    return _listed(task_set, _find_all(task_set, ids))


def _listed(task_set: TaskSet, tasks: list[ReplayTask]) -> TaskList:
    ids = {task.id for task in tasks}
    return TaskList(tasks, [found for found in left_out_tasks(task_set) if found.task in ids])


def _find_all(task_set: TaskSet, names: Sequence[str]) -> list[ReplayTask]:
    tasks = []
    for name in names:
        matches = [task for task in task_set.tasks if task.commit.startswith(name.lower())]
        if len(name) < _SHORTEST_ID or len(matches) != 1:
            raise InputError(f"{name} is not the id of one task; `outrider replay tasks` lists them")
        tasks += matches
    return tasks
