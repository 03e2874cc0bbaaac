"""What the benchmarks share: their options, their data, and measuring CPU time and memory."""

import argparse
import compileall
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import outrider

OUTRIDER = str(Path(sys.executable).with_name("outrider"))

# A child's peak memory starts at its parent's, so a small process stands between the benchmark and what it measures.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
cost = usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss
with open(sys.argv[1], "w") as report:
    print(*cost, os.waitstatus_to_exitcode(status), file=report)
"""


class Cost(NamedTuple):
    cpu: float
    """Seconds, user and system, child processes included."""
    wall: float
    megabytes: float
    """The peak resident size of the largest process."""
    exit_code: int
    output: bytes


def options(description: str | None) -> argparse.ArgumentParser:
    """A parser with the options that every benchmark takes."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--corpora", type=Path, help="the folder of labelled data; see docs/benchmarks/README.md")
    parser.add_argument("--clones", type=Path, help="a folder of git repositories, each named owner+name")
    return parser


def find_clone(clones: Path | None, repo: str) -> Path | None:
    """The repository `owner/name` under --clones, bare or not, at its folder's top or below it."""
    wanted = repo.replace("/", "+").lower()
    for folder in clones.iterdir() if clones else ():
        if folder.name.lower() == wanted:
            for depth in ("", "*/", "*/*/"):
                for head in sorted(folder.glob(f"{depth}HEAD")):
                    return head.parent.parent if head.parent.name == ".git" else head.parent
    return None


def git(folder: Path, *arguments: object) -> str:
    identity = ("-c", "user.name=Bench", "-c", "user.email=bench@example.invalid")
    line = ["git", "-C", str(folder), *identity, *map(str, arguments)]
    return subprocess.run(line, check=True, capture_output=True, text=True).stdout


def check_out(clone: Path, folder: Path, revision: str) -> Path:
    git(folder.parent, "clone", "--no-checkout", clone.resolve(), folder)
    git(folder, "checkout", "-B", "bench", revision)
    return folder


def compile_package() -> None:
    """An installed package has its bytecode, which a checkout may lack."""
    compileall.compile_dir(Path(outrider.__file__).parent, quiet=1)


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder that also holds OUTRIDER_HOME, so that caches start cold and the user's data is safe."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["OUTRIDER_HOME"] = os.path.join(folder, "outrider-home")
        try:
            yield Path(folder)
        finally:
            os.environ.clear()
            os.environ.update(before)


def run(
    command: Sequence[object], *, stdin: bytes = b"", cwd: Path | None = None, env: Mapping[str, str] | None = None
) -> Cost:
    """Run a command once."""
    with tempfile.TemporaryFile() as given, tempfile.NamedTemporaryFile("r") as report:
        given.write(stdin)
        given.seek(0)
        line = [sys.executable, "-IS", "-c", _LAUNCHER, report.name, *map(str, command)]
        environment = os.environ | dict(env or {})
        done = subprocess.run(line, stdin=given, stdout=subprocess.PIPE, cwd=cwd, env=environment, check=True)
        cpu, wall, peak, exit_code = map(float, report.read().split())
    return Cost(cpu, wall, peak / (2**20 if sys.platform == "darwin" else 2**10), int(exit_code), done.stdout)


def median(measure: Callable[[], Cost], repeats: int = 5) -> Cost:
    """The run whose CPU time is in the middle."""
    return sorted(measure() for _ in range(repeats))[repeats // 2]


def cpu_of(work: Callable[[], object]) -> float:
    """CPU seconds of a call in this process, with the children that it waited for."""
    started = cpu_so_far()
    work()
    return cpu_so_far() - started


def cpu_so_far() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
