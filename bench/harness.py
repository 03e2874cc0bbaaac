"""The cost of confining a command, and of a workspace of many files: `python bench/harness.py [FILES]`."""

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import get_args
from unittest.mock import patch

import psutil

from outrider.engine.edits import REGULAR, FileContent
from outrider.harness import sandbox
from outrider.harness.confinement import confine_tests
from outrider.harness.repository import BRANCH, PrivateRepository
from outrider.harness.shell import Shell
from outrider.harness.workspace import Workspace
from outrider.sources.git import Git


def cpu_seconds() -> float:
    """Return the CPU time of this process and all that it has started."""
    own = psutil.Process()
    return sum(sum(process.cpu_times()[:4]) for process in (own, *own.children()))


def report(label: str, action: Callable[[], object], repeats: int = 1) -> None:
    walls = []
    cpu = cpu_seconds()
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        walls.append(time.perf_counter() - started)
    cpu = (cpu_seconds() - cpu) / repeats
    print(f"{label:<20}{statistics.median(walls) * 1000:>8.0f} ms{cpu * 1000:>8.0f} ms of CPU")


def time_commands(shell: Shell, folder: Path) -> None:
    confinement = confine_tests(folder)
    report("unconfined", lambda: shell.run("true", folder, timeout=60, confinement=None), 30)
    for mechanism in filter(sandbox.works, get_args(sandbox.Mechanism)):
        with patch.object(sandbox, "require_sandbox", return_value=mechanism):
            report(mechanism, lambda: shell.run("true", folder, timeout=60, confinement=confinement), 30)


def time_workspace(folder: Path, count: int) -> None:
    files = {f"d{n % 50}/e{n % 2000}/f{n}.py": FileContent(REGULAR, b"x = %d\n" % n * 50) for n in range(count)}
    PrivateRepository.create(folder / "source").commit_files({BRANCH: files})
    source = Git.open(folder / "source")
    report(f"copy {count:,} files", lambda: Workspace.from_commit(folder / "copy", source, BRANCH))
    workspace = Workspace(folder / "copy")
    report("write one", lambda: workspace.write({"d0/e0/f0.py": FileContent(REGULAR, b"")}))
    report("read the changes", workspace.changes)
    report("switch", lambda: workspace.switch(source, BRANCH))


if __name__ == "__main__":
    with Shell() as shell, shell.scratch() as scratch:
        time_commands(shell, scratch)
        time_workspace(scratch, int(sys.argv[1]) if sys.argv[1:] else 100_000)
