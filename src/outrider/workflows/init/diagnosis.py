"""What would keep an agent from running outrider, though its settings name it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from outrider.engine.agents.setup import AgentSetup, HookPlace
from outrider.engine.documents import load_json, value_at
from outrider.engine.init.entries import SECOND_GUARD, find_hooks, is_own_guard
from outrider.engine.init.json_text import parse_jsonc
from outrider.errors import InputError
from outrider.harness.sandbox import require_sandbox
from outrider.sources.git import Git
from outrider.workflows.init.commands import InitCommands
from outrider.workflows.init.files import PlannedFile, read_settings

__all__ = ["agent_problems", "needs_approval", "obstacles_to_tests"]


def agent_problems(setup: AgentSetup, files: Sequence[PlannedFile], git: Git) -> Iterator[str]:
    for file in files:
        editor = file.editor
        if editor.wanted.format == "text":
            continue
        yield from _switched_off(setup, editor.wanted.path, editor.document())
        if editor.wanted.format == "json" and not setup.reads_comments and not _is_strict_json(editor.text or ""):
            yield f"{editor.wanted.path}: {setup.title} does not read JSON with comments or trailing commas"
    for name in setup.project_settings:
        yield from _project_problems(setup, str(git.root / name))


def obstacles_to_tests(commands: InitCommands) -> Iterator[str]:
    if commands.test is None:
        yield "no test command was found; give one with --test-cmd"
    try:
        require_sandbox()
    except InputError:
        yield "this machine has no working sandbox; install bubblewrap, and allow it user namespaces"


def needs_approval(setup: AgentSetup, files: Sequence[PlannedFile]) -> bool:
    if setup.is_trusted is None:
        return bool(setup.approval)
    hooks, config = files[:2]
    if hooks.change != "unchanged":
        return True
    for entry in hooks.editor.wanted.hooks:
        for path, command in find_hooks(hooks.editor.document(), entry.event):
            place = HookPlace(hooks.editor.wanted.path, entry.event, group=path[2], handler=path[-1])
            if "outrider" in command and not setup.is_trusted(config.editor.document(), place):
                return True
    return False


def _project_problems(setup: AgentSetup, path: str) -> Iterator[str]:
    with suppress(InputError):  # The client itself reports a project's settings that it cannot read.
        document = parse_jsonc(read_settings(path) or "{}")
        if not isinstance(document, dict):
            return
        yield from _switched_off(setup, path, document)
        if any(is_own_guard(command) for _, command in find_hooks(document, "PreToolUse")):
            yield f"{path}: {SECOND_GUARD}"


def _switched_off(setup: AgentSetup, path: str, document: Any) -> Iterator[str]:
    for name, value in setup.switches:
        if value_at(document, name.split(".")) is value:
            yield f"{path}: {name} is {str(value).lower()}, so {setup.title} runs no hooks"


def _is_strict_json(text: str) -> bool:
    try:
        load_json(text.removeprefix("\ufeff"))
    except InputError:
        return False
    return True
