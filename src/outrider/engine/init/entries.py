"""Putting outrider's entries into the text of a settings file, and taking them out again.

What is needed to undo an edit is kept as a `FileMemory`. It holds nothing of the user's settings, which may be secret.
"""

import re
import shlex
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from outrider.engine.agents.setup import HookEntry, ServerEntry, WantedFile
from outrider.engine.documents import value_at
from outrider.engine.init import json_text, toml_text
from outrider.engine.init.json_text import JsonPath, parse_jsonc
from outrider.errors import InputError

__all__ = ["SECOND_GUARD", "FileEditor", "FileMemory", "find_hooks", "is_own_guard", "remove_handler"]

SECOND_GUARD = "it also runs a plain `outrider hook`, so submissions are counted twice; delete that hook"

_SERVER_NAME = "outrider"
_PROGRAM = r"""(?:^|[\s/\\'"])outrider(?:\.exe)?['"]?\s+"""
_OWN_GUARD = re.compile(_PROGRAM + r"hook(?:\s+--client[ =]\w+)?\s*$")
_HOOK_OF_INIT = re.compile(_PROGRAM + r"hook --client \w+ --init-only\s*$")


@dataclass
class FileMemory:
    is_known: bool = False
    """False if `init` never saw the file, or its record is lost."""
    was_missing: bool = False
    blank_text: str | None = None
    """The whitespace that the file held, if that was all."""
    added: list[str] = field(default_factory=list)
    """The keys that outrider added, each as its path with slashes."""
    emptied: dict[str, str] = field(default_factory=dict)
    """How each container was written, if it was empty before outrider added to it."""
    checksum: int | None = None
    """That of a file of outrider's own, as it was written."""
    folders: list[str] = field(default_factory=list)
    """The folders that were made for the file."""


def is_own_guard(command: str) -> bool:
    """Say whether a command is a guard that the user set up by hand, or with `hook --install`."""
    return bool(_OWN_GUARD.search(command))


def find_hooks(document: Any, event: str) -> Iterator[tuple[JsonPath, str]]:
    """Yield the path and the command of each handler of an event. Raises `InputError` for another shape."""
    events = _expect(_expect(document, dict, "the whole").get("hooks", {}), dict, "hooks")
    for index, item in enumerate(_expect(events.get(event, []), list, f"hooks.{event}")):
        if "hooks" not in _expect(item, dict, f"each item of hooks.{event}"):
            yield ("hooks", event, index), str(item.get("command"))
            continue
        for place, handler in enumerate(_expect(item["hooks"], list, f"each `hooks` in hooks.{event}")):
            command = _expect(handler, dict, f"each handler of hooks.{event}").get("command")
            yield ("hooks", event, index, "hooks", place), str(command)


def remove_handler(text: str, path: JsonPath) -> str:
    """Remove a handler that `find_hooks` found, with its group if it is alone there."""
    group = path[:3]
    is_alone = path != group and len(value_at(parse_jsonc(text), path[:-1])) == 1
    return json_text.remove_item(text, group if is_alone else path)


class FileEditor:
    """One file's text as it is edited. `text` is None while the file does not exist.

    `missing_program` returns the program of a command line, if that program can no longer be run.
    """

    def __init__(
        self, wanted: WantedFile, text: str | None, memory: FileMemory, missing_program: Callable[[str], str | None]
    ) -> None:
        self.wanted = wanted
        self.text = text
        self.memory = memory
        self.repairs: list[str] = []
        self.problems: list[str] = []
        self._missing_program = missing_program

    def add_entries(self) -> None:
        """Raises `InputError` if the file does not hold settings."""
        if self.text is None:
            self.memory = FileMemory(was_missing=True, folders=self.memory.folders)
        self.memory.is_known = True
        if self.wanted.format == "text":
            self._write_whole()
            return
        if self.wanted.format == "json" and not self._body.strip("\ufeff \t\r\n"):
            self.memory.blank_text, self.text = self.text, self.wanted.text
        for hook in self.wanted.hooks:
            self._add_hook(hook)
        if self.wanted.server:
            self._add_server(self.wanted.server)

    def remove_entries(self) -> None:
        """Raises `InputError` if the file does not hold settings."""
        if self.wanted.format == "text":
            self._remove_whole()
            return
        if not self._body.strip("\ufeff \t\r\n"):
            return
        if self.wanted.server:
            self._remove_server(self.wanted.server)
        for hook in reversed(self.wanted.hooks):
            self._remove_hook(hook)
        if self.text == self.wanted.text and (self.memory.was_missing or self.memory.blank_text is not None):
            self.text = self.memory.blank_text

    def document(self) -> dict[str, Any]:
        if self.wanted.format == "toml":
            return toml_text.parse_toml(self._body)
        document: dict[str, Any] = _expect(parse_jsonc(self._body), dict, "the whole")
        return document

    @property
    def _body(self) -> str:
        return self.text or ""

    def _write_whole(self) -> None:
        if self.text is None or self._is_as_written():
            self.text = self.wanted.text
            self.memory.checksum = _checksum(self.text)
        else:
            self.problems.append("it is not as outrider writes it, and was left; delete it to get a new one")

    def _remove_whole(self) -> None:
        if self._is_as_written():
            self.text = None
        elif self.text is not None and self.memory.checksum is not None:
            self.problems.append("it was edited after outrider wrote it, and was left")

    def _is_as_written(self) -> bool:
        return self.text == self.wanted.text or _checksum(self._body) == self.memory.checksum

    def _add_hook(self, hook: HookEntry) -> None:
        handlers = dict(find_hooks(self.document(), hook.event))
        ours = [path for path, command in handlers.items() if _HOOK_OF_INIT.search(command)]
        for path in ours:
            if program := self._missing_program(handlers[path]):
                self.text = json_text.replace_item(self._body, (*path, "command"), hook.command)
                self.repairs.append(f"the hooks ran {program}, which is gone")
        is_present = bool(ours)
        for path, command in handlers.items():
            if hook.is_guard and is_own_guard(command):
                is_present |= self._stands_in(path, command, hook, is_needed=not ours)
        if not is_present:
            self._make_container(("hooks",), {})
            self._make_container(("hooks", hook.event), [])
            self._append(("hooks", hook.event), hook.item)

    def _stands_in(self, path: JsonPath, command: str, hook: HookEntry, *, is_needed: bool) -> bool:
        """Say whether the user's own guard takes the place of ours. If it does not, it is a problem."""
        if program := self._missing_program(command):
            self.problems.append(f"your own hook runs {program}, which is gone; delete that hook")
            return False
        matcher = value_at(self.document(), path[:3]).get("matcher")
        if is_needed and matcher in (hook.item.get("matcher"), "*", "", None):
            return True
        self.problems.append(SECOND_GUARD)
        return False

    def _remove_hook(self, hook: HookEntry) -> None:
        for path, command in reversed(list(find_hooks(self.document(), hook.event))):
            if _HOOK_OF_INIT.search(command):
                self.text = remove_handler(self._body, path)
        self._restore_containers(("hooks", hook.event))

    def _add_server(self, server: ServerEntry) -> None:
        present = self._server(server)
        is_ours = _name_of((server.parent, _SERVER_NAME)) in self.memory.added
        if present is None:
            self._put_server(server, server.settings)
        elif program := self._missing_program(_command_line(present)):
            if not is_ours:
                self.problems.append(f"your own MCP server runs {program}, which is gone; delete that entry")
                return
            launch = {key: server.settings[key] for key in ("command", "args") if key in server.settings}
            self._remove_server(server)
            self._put_server(server, present | launch)
            self.repairs.append(f"the MCP server ran {program}, which is gone")

    def _put_server(self, server: ServerEntry, settings: dict[str, Any]) -> None:
        if self.wanted.format == "toml":
            self.text = toml_text.add_table(self._body, server.parent, _SERVER_NAME, settings)
        else:
            self._make_container((server.parent,), {})
            self._append((server.parent,), settings, _SERVER_NAME)
        self._remember_added((server.parent, _SERVER_NAME))

    def _remove_server(self, server: ServerEntry) -> None:
        path = (server.parent, _SERVER_NAME)
        present = self._server(server)
        # Without a memory of this file, an entry is outrider's if it is just what outrider would write.
        is_ours = _name_of(path) in self.memory.added or (not self.memory.is_known and present == server.settings)
        if present is None or not is_ours:
            return
        if self.wanted.format == "toml":
            self.text = toml_text.remove_table(self._body, *path)
        else:
            self.text = json_text.remove_item(self._body, path)
            self._restore_containers(path[:1])

    def _server(self, server: ServerEntry) -> dict[str, Any] | None:
        servers = _expect(self.document().get(server.parent, {}), dict, server.parent)
        if _SERVER_NAME not in servers:
            return None
        present: dict[str, Any] = _expect(servers[_SERVER_NAME], dict, f"{server.parent}.{_SERVER_NAME}")
        return present

    def _make_container(self, path: tuple[str, ...], empty: object) -> None:
        if path[-1] not in value_at(self.document(), path[:-1]):
            self._append(path[:-1], empty, path[-1])
            self._remember_added(path)

    def _remember_added(self, path: tuple[str, ...]) -> None:
        if _name_of(path) not in self.memory.added:
            self.memory.added.append(_name_of(path))

    def _append(self, path: tuple[str, ...], value: object, key: str | None = None) -> None:
        if self._is_bare(path):
            self.memory.emptied[_name_of(path)] = json_text.item_text(self._body, path)
        self.text = json_text.append_item(self._body, path, value, key)

    def _restore_containers(self, path: tuple[str, ...]) -> None:
        """Take out the containers along a path that only outrider needed, from the inside out."""
        for length in range(len(path), -1, -1):
            place, name = path[:length], _name_of(path[:length])
            if not self._is_bare(place):
                continue
            if name in self.memory.added:
                self.text = json_text.remove_item(self._body, place)
            elif name in self.memory.emptied:
                self.text = json_text.replace_text(self._body, place, self.memory.emptied[name])

    def _is_bare(self, path: tuple[str, ...]) -> bool:
        """Say whether there is a container here with no item and no comment in it."""
        if value_at(self.document(), path) not in ({}, []):
            return False
        return not json_text.item_text(self._body, path)[1:-1].strip()


def _command_line(server: dict[str, Any]) -> str:
    command = server.get("command", "")
    words: Sequence[object] = command if isinstance(command, list) else [command]
    return shlex.join(map(str, words))


def _expect(value: object, kind: type, name: str) -> Any:
    if not isinstance(value, kind):
        raise InputError(f"{name} must be {'a list' if kind is list else 'an object'}")
    return value


def _name_of(path: tuple[str, ...]) -> str:
    return "/".join(path)


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogateescape"))
