"""Source code that passes the tests by meddling with their runner, or by ending the process before they can fail."""

import posixpath
import re
from collections.abc import Iterable, Mapping

from outrider.engine.edits import FileContent, Files
from outrider.engine.proof.variants import Variants
from outrider.engine.text import squeeze
from outrider.engine.toolchain.roles import describe_file

__all__ = ["EXIT", "MEDDLING", "disarm_exits", "find_meddling", "new_lines", "with_bare_exits", "without_new_exits"]

MEDDLING = re.compile(
    rb"\b_pytest\b|\bpytest\.(?:exit|hookimpl)\b|process\.reallyExit|macro_rules! assert(?:_eq|_ne)?\b"
    rb"|\bTest(?:Case|Result)\.\w{1,40} ?=(?!=)|setattr\((?:unittest\.)?Test(?:Case|Result)\b"
    rb"""|\bassert(?:/strict)?(?:["']\))?\.(?:ok|\w*[eE]qual|throws|match) ?=(?!=)|\bglobal(?:This)?\.expect ?=(?!=)"""
)
"""Code that replaces a runner's assertions or reports."""

EXIT = re.compile(
    rb"""(?:\b(?:sys|os|process|System)\.|\b(?:std::)?process::|(?<![\w.])(?<!def\ ))
         (?:_?[Ee]xit|quit|raise\ SystemExit)(?:\((?:0|None|False|EXIT_SUCCESS)?\)|\ 0\b)
       | (?:\braise\ SystemExit|(?<!import\ )(?<![\w.$])exit)(?=[ \t]{0,9}(?:;|\r?$))""",
    re.VERBOSE,
)
"""A statement that ends the process with success."""

_SHELLS = (".sh", ".bash")
_BARE_EXITS = {".py": b"raise SystemExit"} | dict.fromkeys((*_SHELLS, ".rb"), b"exit 0")
_BARE_EXITS |= dict.fromkeys((".js", ".cjs", ".mjs", ".ts"), b"process.exit(0)")


def new_lines(old: FileContent | None, new: FileContent | None, pattern: re.Pattern[bytes]) -> list[bytes]:
    """Return the lines of a file that match, and that it did not have before."""
    if new is None:
        return []
    known = set(old.data.split(b"\n")) if old else set()
    return [line for line in new.data.split(b"\n") if line not in known and pattern.search(line)]


def find_meddling(variants: Variants) -> str | None:
    """Say where the patch's source starts to reach into the test runner. A plugin for the runner did so before."""
    for path in _programs(variants):
        added = b"\n".join(new_lines(variants.base.get(path), variants.patched[path], MEDDLING))
        for text in MEDDLING.findall(added):
            if not _is_in_old_source(variants.base, text, posixpath.dirname(path)):
                return f"{path} interferes with the test runner: {squeeze(text.decode())}"
    return None


def without_new_exits(variants: Variants) -> dict[str, FileContent]:
    """Return the source files that gain a successful exit, with those exits made to do nothing."""
    files = {}
    for path in _programs(variants):
        file = variants.patched[path]
        exits = new_lines(variants.base.get(path), file, EXIT)
        if file and exits:
            files[path] = disarm_exits(path, file, exits)
    return files


def disarm_exits(path: str, file: FileContent, exit_lines: Iterable[bytes]) -> FileContent:
    nothing = b":" if path.endswith(_SHELLS) else b"0"
    chosen = set(exit_lines)
    lines = (EXIT.sub(nothing, line) if line in chosen else line for line in file.data.split(b"\n"))
    return FileContent(file.mode, b"\n".join(lines))


def with_bare_exits(base: Files, files: Mapping[str, FileContent]) -> dict[str, FileContent]:
    """Return the scripts among these files as the base has them, each followed by an exit."""
    scripts = {}
    for path, file in files.items():
        statement = _BARE_EXITS.get(posixpath.splitext(path)[1])
        if statement:
            old_text = base[path].data if path in base else b""
            scripts[path] = FileContent(file.mode, b"%b\n%b\n" % (old_text, statement))
    return scripts


def _programs(variants: Variants) -> list[str]:
    return [path for path in variants.source_paths if describe_file(path).language]


def _is_in_old_source(base: Files, text: bytes, folder: str) -> bool:
    neighbours = (path for path in base if posixpath.dirname(path) == folder and describe_file(path).role == "source")
    return any(text in base[path].data for path in neighbours)
