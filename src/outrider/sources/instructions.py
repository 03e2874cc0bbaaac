"""A project's instruction files: finding them, dating their lines and adding rules."""

import difflib
import os
import posixpath
import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain, islice
from pathlib import Path

from outrider.engine.learn.instructions import MARK_START, Instruction, MarkedRule, with_rules
from outrider.engine.times import parse_time
from outrider.engine.toolchain.file_names import VENDORED_FOLDERS
from outrider.errors import InputError
from outrider.sources.files import StrPath, encoding_of, open_input, read_text, write_atomically
from outrider.sources.git import Git
from outrider.sources.trees import MAX_DOCUMENT_BYTES, FolderTree

__all__ = ["add_rules", "read_instructions", "written_at"]

_NAMES = ("AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md")
"""Agents read these in any folder."""
_FOR_EVERY_AGENT = (".claude/CLAUDE.md", ".claude/rules")
_FOR_ONE_AGENT = {
    "copilot-cli": (".github/copilot-instructions.md", ".github/instructions"),
    "cursor": (".cursorrules", ".cursor/rules"),
    "specstory": (".cursorrules", ".cursor/rules"),
    "aider": ("CONVENTIONS.md",),
}
_IMPORT = re.compile(r"(?<!\S)@([\w./-]+\.md)\b")
_NOT_OURS = VENDORED_FOLDERS | {"fixtures", "testdata", "examples", "templates"}
_MAX_FOLDERS = 2000
_MAX_FILES = 500
_NOT_PROSE = (".json", ".jsonl", ".toml", ".yaml", ".yml", ".db", ".zst")


def read_instructions(
    root: Path, git: Git | None, agents: Collection[str], others: Sequence[StrPath] = ()
) -> dict[str, str]:
    """Return the text of these agents' files and of any others that exist, by their path from the root.

    A file and the links to it count once.
    """
    tree = FolderTree(root)
    texts = {tree.locate(name): text for name, text in _documents(tree, git, agents).items()}
    texts |= {Path(path).resolve(): read_text(path, MAX_DOCUMENT_BYTES) for path in others if os.path.isfile(path)}
    return {os.path.relpath(path, tree.root).replace(os.sep, "/"): text for path, text in texts.items() if path}


def written_at(root: Path, git: Git | None, line: Instruction) -> datetime:
    """When the line was committed, or else when its file was last saved."""
    if git and "\0" not in line.text:
        found = git.attempt("log", "-1", "--format=%aI", f"-S{line.text[:500]}", "--", f":(literal){line.path}")
        if time := parse_time(found.stdout.decode(errors="replace")):
            return time
    return datetime.fromtimestamp((root / line.path).stat().st_mtime, UTC)


def add_rules(path: StrPath, rules: Sequence[MarkedRule]) -> str:
    """Add the rules that the file lacks, in its own encoding and line endings, and give the diff."""
    if os.fspath(path) == "-" or Path(path).suffix.lower() in _NOT_PROSE:
        raise InputError(f"rules cannot be kept in {os.fspath(path)}; give a Markdown file such as AGENTS.md")
    data = b""
    if os.path.exists(path):
        with open_input(path) as stream:
            data = stream.read()
    encoding = encoding_of(data) if data else "utf-8"
    errors = "surrogateescape" if encoding.startswith("utf-8") else "surrogatepass"
    try:
        before = data.decode(encoding, errors)
    except UnicodeDecodeError as error:
        raise InputError(f"{os.fspath(path)} is not a text file; give one such as AGENTS.md") from error
    after = with_rules(before, rules)
    if after != before:
        write_atomically(path, after.encode(encoding, errors))
    name = os.fspath(path)
    return "\n".join(difflib.unified_diff(before.splitlines(), after.splitlines(), name, name, lineterm=""))


def _documents(tree: FolderTree, git: Git | None, agents: Collection[str]) -> dict[str, str]:
    """Return the files that the agents read, and any other Markdown file near the top that holds kept rules."""
    places = [*_FOR_EVERY_AGENT, *(place for agent in sorted(agents) for place in _FOR_ONE_AGENT.get(agent, ()))]
    documents = _with_imports(tree, [*_NAMES, *_markdown_at(tree, places), *_nested(tree.root, git)])
    others = _markdown_at(tree, ["", *chain(*_FOR_ONE_AGENT.values())])
    return documents | dict(_with_kept_rules(tree, [name for name in others if name not in documents]))


def _with_kept_rules(tree: FolderTree, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    for name in names:
        if _is_readable(tree, name):
            text = tree.read(name) or ""
            if MARK_START in text:
                yield name, text


def _is_readable(tree: FolderTree, name: str) -> bool:
    path = tree.locate(name)
    return path is not None and path.is_file() and path.stat().st_size <= MAX_DOCUMENT_BYTES


def _markdown_at(tree: FolderTree, places: Sequence[str]) -> Iterator[str]:
    """Yield each place, and the Markdown files in it if it is a folder."""
    for place in places:
        yield place
        yield from (posixpath.join(place, name) for name in tree.entries(place) if name.endswith((".md", ".mdc")))


def _with_imports(tree: FolderTree, names: list[str]) -> dict[str, str]:
    """Read those of the files that exist, and the files that they import with `@path`."""
    documents: dict[str, str] = {}
    waiting = deque(names)
    while waiting and len(documents) < _MAX_FILES:
        name = waiting.popleft()
        if name not in documents and _is_readable(tree, name):
            documents[name] = tree.read(name) or ""
            folder = posixpath.dirname(name)
            waiting += (posixpath.normpath(posixpath.join(folder, it)) for it in _IMPORT.findall(documents[name]))
    return documents


def _nested(root: Path, git: Git | None) -> list[str]:
    """Return the instruction files in subfolders, without those of dependencies and samples."""
    if git and not git.bare:
        patterns = (f":(glob)*/**/{name}" for name in _NAMES)
        listing = git.run("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *patterns)
        names = sorted(filter(None, os.fsdecode(listing).split("\0")))
    else:
        names = list(_walk(root))
    return [name for name in names if set(name.split("/")).isdisjoint(_NOT_OURS)]


def _walk(root: Path) -> Iterator[str]:
    for folder, folders, names in islice(os.walk(root), _MAX_FOLDERS):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _NOT_OURS)
        yield from (Path(folder, name).relative_to(root).as_posix() for name in _NAMES if name in names)
