"""Reading the agents' settings files, and writing them back."""

import json
import os
import stat
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from outrider.engine.agents import SETUPS
from outrider.engine.agents.setup import SetupContext, WantedFile
from outrider.engine.init.entries import FileEditor, FileMemory
from outrider.engine.records import Record
from outrider.errors import InputError
from outrider.sources.files import encoding_of, read_bytes, write_atomically
from outrider.sources.home import make_private
from outrider.sources.programs import missing_program
from outrider.store.init import read_file_memories, save_file_memories

__all__ = ["FilePlan", "InitFile", "PlannedFile", "read_settings"]

FileChange = Literal["created", "changed", "removed", "unchanged"]

_MAX_BYTES = 64 * 2**20


class InitFile(Record, frozen=True):
    path: str
    change: FileChange
    parts: tuple[str, ...]
    """What it sets up: `hooks`, `MCP server` or `skill`."""
    agents: tuple[str, ...]


@dataclass
class PlannedFile:
    editor: FileEditor
    real_path: str
    """Where its links lead. That is the file which is edited."""
    old_text: str | None

    @property
    def change(self) -> FileChange:
        if self.editor.text == self.old_text:
            return "unchanged"
        if self.editor.text is None:
            return "removed"
        return "created" if self.old_text is None else "changed"

    def write(self) -> None:
        text = self.editor.text
        if text == self.old_text:
            return
        if text is None:
            os.unlink(self.real_path)
        else:
            # Clients keep tokens in these files.
            write_atomically(make_private(Path(self.real_path)), text.encode(errors="surrogateescape"))


class FilePlan:
    """The new text of each file of some agents. It is all worked out before anything is written."""

    def __init__(
        self, agents: Sequence[str], context: SetupContext, *, undo: bool = False, kept_agents: Iterable[str] = ()
    ) -> None:
        """Agents may share a file. One that any of `kept_agents` needs is left out. Raises `InputError`."""
        memories = read_file_memories()
        kept = {os.path.realpath(wanted.path) for name in kept_agents for wanted in SETUPS[name].files(context)}
        self._files: dict[str, PlannedFile] = {}
        self.by_agent: dict[str, list[PlannedFile]] = {name: [] for name in agents}
        for name in agents:
            for wanted in SETUPS[name].files(context):
                path = os.path.realpath(wanted.path)
                if path in kept:
                    continue
                if path not in self._files:
                    self._files[path] = _plan_file(wanted, memories, undo=undo)
                self.by_agent[name].append(self._files[path])

    @property
    def changes_files(self) -> bool:
        return any(file.change != "unchanged" for file in self._files.values())

    @property
    def repairs(self) -> tuple[str, ...]:
        return self._remarks(lambda editor: editor.repairs)

    @property
    def problems(self) -> tuple[str, ...]:
        return self._remarks(lambda editor: editor.problems)

    def describe(self) -> tuple[InitFile, ...]:
        described = []
        for file in self._files.values():
            agents = tuple(name for name, own_files in self.by_agent.items() if file in own_files)
            described.append(InitFile(file.editor.wanted.path, file.change, file.editor.wanted.parts, agents))
        return tuple(described)

    def write(self) -> None:
        for file in self._files.values():
            file.write()

    def remember(self) -> None:
        save_file_memories({path: json.dumps(asdict(file.editor.memory)) for path, file in self._files.items()})

    def forget(self) -> None:
        """Forget the files after an undo, and remove the folders that were made for them, as far as they are empty."""
        for file in self._files.values():
            for folder in file.editor.memory.folders:
                with suppress(OSError):
                    os.rmdir(folder)
        save_file_memories(dict.fromkeys(self._files))

    def _remarks(self, remarks_of: Callable[[FileEditor], list[str]]) -> tuple[str, ...]:
        remarks = []
        for file in self._files.values():
            remarks += [f"{file.editor.wanted.path}: {remark}" for remark in remarks_of(file.editor)]
        return tuple(dict.fromkeys(remarks))


def _plan_file(wanted: WantedFile, memories: dict[str, str], *, undo: bool) -> PlannedFile:
    """Work out a file's new text. Raises `InputError` if it cannot be edited."""
    real_path = os.path.realpath(wanted.path)
    memory = FileMemory(**json.loads(memories.get(real_path, "{}")))
    try:
        old_text = read_settings(real_path)
        editor = FileEditor(wanted, old_text, memory, missing_program)
        if undo:
            editor.remove_entries()
        else:
            editor.add_entries()
        if old_text not in (None, editor.text) and not os.stat(real_path).st_mode & stat.S_IWUSR:
            raise InputError("it is read-only")
    except InputError as error:
        cure = "nothing was changed, so mend it, or choose other agents with --agent"
        raise InputError(f"{wanted.path}: {error}; {cure}") from error
    if old_text is None and not undo:
        missing = [str(folder) for folder in Path(real_path).parents if not folder.exists()]
        editor.memory.folders = sorted({*editor.memory.folders, *missing}, reverse=True)
    return PlannedFile(editor, real_path, old_text)


def read_settings(path: str) -> str | None:
    """Return a text that gives back the file's very bytes, or None if there is no such file."""
    if not os.path.lexists(path):
        return None
    if not os.path.isfile(path):
        raise InputError("it is not an ordinary file")
    data = read_bytes(path, _MAX_BYTES)
    if not encoding_of(data).startswith("utf-8"):
        raise InputError("it is not saved as UTF-8")
    return data.decode(errors="surrogateescape")
