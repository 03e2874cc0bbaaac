"""Plan files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from outrider.engine.plan import Plan, RawStep, plan_json, read_plan, read_steps
from outrider.errors import InputError
from outrider.sources.documents import read_document
from outrider.sources.files import StrPath, write_atomically

__all__ = ["locked", "read_plan_file", "read_steps_file", "write_plan_file"]


def read_plan_file(file: StrPath) -> Plan:
    return read_document(file, read_plan, "correct it, or start again with `outrider plan create`", json_only=True)


def read_steps_file(file: StrPath) -> list[RawStep]:
    return read_document(file, read_steps, "write a list of steps, each with an id and a title")


def write_plan_file(file: StrPath, plan: Plan) -> None:
    write_atomically(file, f"{plan_json(plan)}\n".encode())


@contextmanager
def locked(file: StrPath) -> Iterator[None]:
    """Keep other writers of this file waiting.

    The lock is on its folder, since each write replaces the file. It leaves nothing behind, and dies with its process.
    """
    import fcntl

    if os.fspath(file) == "-":
        raise InputError("a plan cannot be saved to standard input; name a file")
    try:
        folder = os.open(Path(os.path.realpath(file)).parent, os.O_RDONLY)
    except OSError as error:
        raise InputError(f"cannot open the folder of {os.fspath(file)}: {error.strerror}; check the path") from error
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)
