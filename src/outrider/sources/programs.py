"""The programs that an agent's settings name: outrider's own, and whether one can still be run."""

import os
import shutil
import sys
from pathlib import Path

from outrider.engine.toolchain.shell import parse_shell

__all__ = ["missing_program", "own_program"]


def own_program() -> list[str]:
    """Return the words that start outrider, by its whole path. A hook that is not found lets every call through."""
    script = shutil.which("outrider", path=str(Path(sys.executable).parent)) or shutil.which("outrider")
    program, *options = [script] if script else [sys.executable, "-P", "-m", "outrider"]
    return [Path(program).absolute().as_posix(), *options]


def missing_program(line: str) -> str | None:
    """Return a program that a shell line names by its whole path, and that can no longer be run."""
    for command in parse_shell(line):
        program = command.argv[0]
        if os.path.isabs(program) and not _can_run(program):
            return program
    return None


def _can_run(program: str) -> bool:
    """A script outlives its interpreter when its virtual environment is moved, or its Python is upgraded."""
    if not shutil.which(program):
        return False
    try:
        with open(program, "rb") as stream:
            first_line = stream.readline(4096)
    except OSError:
        return True
    words = first_line[2:].split() if first_line.startswith(b"#!") else []
    return not words or os.path.exists(words[0])
