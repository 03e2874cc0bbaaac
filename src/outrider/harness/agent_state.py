"""What a confined agent may do in its client's folders: write its state, and only read its settings."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from outrider.engine.agents.model import AgentClient
from outrider.engine.toolchain.languages import language_of
from outrider.harness.confinement import Confinement, agents_cache
from outrider.harness.credentials import home_path

__all__ = ["allow_state", "without_history"]

_SCRIPT_FOLDERS = ("bin", "scripts")


def allow_state(confinement: Confinement, client: AgentClient) -> Confinement:
    """Return a confinement that also lets a client log in and keep its conversations."""
    state = _make_folders([home_path(path) for path in client.state])
    settings = [home_path(path) for path in client.settings]
    overrides = [home_path(path) for path in client.overrides]
    scripts = [script for folder in state for script in _scripts_in(folder)]
    separate = {}
    for path in client.separate:
        if _make_folders([home_path(path)]):
            separate[home_path(path)] = agents_cache() / client.name / Path(path).name
    _make_folders(list(separate.values()))

    own = {*state, *settings, *overrides}
    # Outside the state folders nothing can be written, so nothing needs a guard.
    guarded = [path for path in (*settings, *scripts) if path.parent in state]
    return replace(
        confinement,
        writable=(*confinement.writable, *state),
        readable=(*confinement.readable, *settings, *overrides, *scripts),
        hidden=tuple(path for path in confinement.hidden if path not in own),
        separate={**confinement.separate, **separate},
        settings=(*confinement.settings, *guarded),
        overrides=(*confinement.overrides, *overrides),
    )


def without_history(confinement: Confinement, client: AgentClient, folder: Path) -> Confinement:
    """Give a client empty folders, which are kept in `folder`, in place of those with its other conversations.

    Files that hold such conversations are hidden.
    """
    separate = dict(confinement.separate)
    for path in client.history:
        if len(_make_folders([home_path(path), folder / path])) == 2:
            separate[home_path(path)] = folder / path
    files = [file for pattern in map(home_path, client.history_files) for file in pattern.parent.glob(pattern.name)]
    writable = [home_path(path) for path in client.login]
    variables = dict(confinement.variables)
    if client.database_variable:
        databases = folder / f"{client.name}-databases"
        writable += _make_folders([databases])
        variables[client.database_variable] = os.fspath(databases)
    return replace(
        confinement,
        separate=separate,
        hidden=(*confinement.hidden, *files),
        writable=(*confinement.writable, *writable),
        variables=variables,
    )


def _make_folders(folders: Sequence[Path]) -> list[Path]:
    """Return those of the folders that can be written. A confined client could not make them itself."""
    for folder in folders:
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return [folder for folder in folders if os.access(folder, os.W_OK)]


def _scripts_in(folder: Path) -> Iterator[Path]:
    """Yield the user's own programs beside the settings, such as one that a hook or a status line runs."""
    for path in folder.iterdir():
        if path.name in _SCRIPT_FOLDERS or language_of(path.name):
            yield path
