"""A project's instruction files: finding them, dating their lines and adding rules."""

import difflib
import os
import posixpath
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from outrider.engine.learn.instructions import MARK_START, Instruction, Kept, with_rules
from outrider.engine.times import parse_time
from outrider.errors import InputError
from outrider.sources.files import StrPath, encoding_of, open_input, read_text, write_atomically
from outrider.sources.git import Git
from outrider.sources.trees import MAX_DOCUMENT_BYTES, FolderTree

__all__ = ["add_rules", "read_instructions", "written_at"]

_FILES = ("AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "GEMINI.md")
_NOT_PROSE = (".json", ".jsonl", ".toml", ".yaml", ".yml", ".db", ".zst")


def read_instructions(root: Path, agents: Collection[str], others: Sequence[StrPath] = ()) -> dict[str, str]:
    """The text of these agents' files and of any others that exist, by their path from the root. Links count once."""
    tree = FolderTree(root)
    texts = {tree.locate(name): text for name, text in _documents(tree, agents)}
    texts |= {Path(path).resolve(): read_text(path, MAX_DOCUMENT_BYTES) for path in others if os.path.isfile(path)}
    return {os.path.relpath(path, tree.root).replace(os.sep, "/"): text for path, text in texts.items() if path}


def written_at(root: Path, git: Git | None, line: Instruction) -> datetime:
    """When the line was committed, or else when its file was last saved."""
    if git and "\0" not in line.text:
        found = git.attempt("log", "-1", "--format=%aI", f"-S{line.text[:500]}", "--", f":(literal){line.path}")
        if time := parse_time(found.stdout.decode(errors="replace")):
            return time
    return datetime.fromtimestamp((root / line.path).stat().st_mtime, UTC)


def add_rules(path: StrPath, rules: Sequence[Kept]) -> str:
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


def _documents(tree: FolderTree, agents: Collection[str]) -> Iterator[tuple[str, str]]:
    """The files that the agents read, and any other Markdown file beside them that holds kept rules."""

    def inside(folder: str) -> list[str]:
        return [posixpath.join(folder, name) for name in tree.entries(folder) if name.endswith(".md")]

    copilots = [".github/copilot-instructions.md", *inside(".github/instructions")]
    read = [*_FILES, *inside(".claude/rules"), *(copilots if "copilot-cli" in agents else ())]
    for name in dict.fromkeys(read + copilots + inside("")):
        path = tree.locate(name)
        if path and path.is_file() and (name in read or path.stat().st_size <= MAX_DOCUMENT_BYTES):
            text = tree.read(name) or ""
            if name in read or MARK_START in text:
                yield name, text
