"""Where the user ran `init`.

Each repository has a mark in its git folder, which tells the hooks cheaply where to act, and moves with it. Anyone may
have written a mark, so only the database allows a hook to run tests.
"""

import json
import os
from collections.abc import Collection, Mapping
from typing import NamedTuple

from outrider.sources.files import write_atomically
from outrider.sources.git import Git
from outrider.store.database import open_database, transaction

__all__ = [
    "InitializedRepository",
    "agents_of_other_repositories",
    "marked_agents",
    "read_file_memories",
    "read_initialized",
    "save_file_memories",
    "save_initialized",
]

_MARK = "outrider-init"


class InitializedRepository(NamedTuple):
    agents: tuple[str, ...]
    had_project: bool


def marked_agents(git: Git) -> list[str]:
    try:
        return (git.common_folder / _MARK).read_text(encoding="utf-8", errors="replace").split()
    except FileNotFoundError:
        return []


def read_initialized(git: Git) -> InitializedRepository | None:
    query = "SELECT agent, had_project FROM init_agents WHERE git_folder = ?"
    with open_database(create=False) as database:
        rows = database.execute(query, (_as_key(git.common_folder),)).fetchall()
    return InitializedRepository(tuple(agent for agent, _ in rows), bool(rows[0][1])) if rows else None


def save_initialized(git: Git, agents: Collection[str], *, had_project: bool) -> None:
    """Record a repository's agents. With none, it is forgotten."""
    key = _as_key(git.common_folder)
    with open_database(create=bool(agents)) as database, transaction(database):
        database.execute("DELETE FROM init_agents WHERE git_folder = ?", (key,))
        database.executemany("INSERT INTO init_agents VALUES (?, ?, ?)", [(key, name, had_project) for name in agents])
    if not agents:
        (git.common_folder / _MARK).unlink(missing_ok=True)
    elif marked_agents(git) != list(agents):
        write_atomically(git.common_folder / _MARK, "".join(f"{name}\n" for name in agents).encode())


def agents_of_other_repositories(git: Git) -> set[str]:
    """Return the agents whose settings another repository still needs. One that was deleted needs none."""
    query = "SELECT git_folder, agent FROM init_agents WHERE git_folder != ?"
    with open_database(create=False) as database:
        rows = database.execute(query, (_as_key(git.common_folder),)).fetchall()
    return {agent for key, agent in rows if os.path.exists(os.path.join(json.loads(key), _MARK))}


def read_file_memories() -> dict[str, str]:
    """Return the JSON that was saved for each path."""
    with open_database(create=False) as database:
        return {json.loads(key): memory for key, memory in database.execute("SELECT path, memory FROM init_files")}


def save_file_memories(memories: Mapping[str, str | None]) -> None:
    """None forgets a file."""
    with open_database(create=any(memories.values())) as database, transaction(database):
        for path, memory in memories.items():
            database.execute("DELETE FROM init_files WHERE path = ?", (_as_key(path),))
            if memory is not None:
                database.execute("INSERT INTO init_files VALUES (?, ?)", (_as_key(path), memory))


def _as_key(path: str | os.PathLike[str]) -> str:
    """A path need not be UTF-8, and JSON can spell any."""
    return json.dumps(os.fspath(path))
