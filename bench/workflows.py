"""Time every workflow through the command line, the library and MCP, and print the table as Markdown."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, suppress
from functools import partial

import psutil
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

import outrider
from bench import measure
from bench.inputs import SIZES, Inputs
from bench.jobs import ROWS, Job, Row

Clock = Callable[[], float]
Front = Callable[[Job], object]
"""It runs a job, and returns its result as text or as a record."""


def run_command(job: Job) -> str:
    words = job.words if job.event else [*job.words, "--json"]
    done = subprocess.run([measure.OUTRIDER, *words], input=json.dumps(job.event), capture_output=True, text=True)
    if done.returncode > 1:
        raise SystemExit(f"`outrider {' '.join(words)}` failed: {done.stderr}")
    return done.stdout


def run_library(job: Job) -> object:
    return job.library()


@contextmanager
def mcp_front() -> Iterator[Front]:
    server = StdioServerParameters(command=measure.OUTRIDER, args=["mcp"], env=dict(os.environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:

        def call_tool(job: Job) -> str:
            result = portal.call(client.call_tool, *job.tool)
            if result.is_error:
                raise SystemExit(f"the tool {job.tool[0]} failed: {result.content}")
            return result.content[0].text

        yield call_tool


def cpu_clock() -> float:
    """Return the CPU seconds of this process and all that it has started, a running MCP server included."""
    seconds = measure.cpu_so_far()
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            seconds += sum(child.cpu_times()[:4])
    return seconds


class Timer:
    def __init__(self, inputs: Inputs, clock: Clock, repeats: int) -> None:
        self.inputs = inputs
        self.clock = clock
        self.repeats = repeats

    def cells(self, row: Row) -> list[str]:
        """Time one row in a home of its own, so that it finds no cache of another's, and `init` no real settings."""
        with measure.scratch() as home:
            os.environ["HOME"] = str(home)
            os.environ.pop("CLAUDE_CONFIG_DIR", None)
            row.set_up(self.inputs)
            fronts = row.job(self.inputs)
            cells = [self._median(row, run_command, 1), self._median(row, run_command, self.repeats), "", ""]
            if fronts.library:
                cells[2] = self._warm_median(row, run_library)
            if fronts.tool:
                with mcp_front() as call_tool:
                    cells[3] = self._warm_median(row, call_tool)
        return cells

    def _warm_median(self, row: Row, front: Front) -> str:
        self._seconds(row, front)
        return self._median(row, front, self.repeats)

    def _median(self, row: Row, front: Front, repeats: int) -> str:
        seconds = statistics.median(self._seconds(row, front) for _ in range(repeats))
        return f"{seconds:.3f}" if seconds < 0.1 else f"{seconds:.2f}"

    def _seconds(self, row: Row, front: Front) -> float:
        job = row.job(self.inputs)
        started = self.clock()
        result = front(job)
        seconds = self.clock() - started
        text = result if isinstance(result, str) else outrider.to_json(result)
        if job.shows not in text:
            raise SystemExit(f"the result of `{job.words[0]}` lacks {job.shows}: {text[:2000]}")
        return seconds


def choose_rows(wanted: list[str] | None) -> dict[str, Row]:
    names = {label.replace("`", ""): label for label in ROWS}
    for name in wanted or ():
        if name not in names:
            raise SystemExit(f"there is no row {name!r}; choose from: {'; '.join(names)}")
    return {names[name]: ROWS[names[name]] for name in wanted or names}


def main() -> None:
    parser = measure.options(__doc__)
    parser.add_argument("--row", action="append", help="only this row, such as 'check --run'; repeatable")
    parser.add_argument("--size", action="append", choices=list(SIZES), help="by default small and large; repeatable")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--cpu", action="store_true", help="count CPU time, which a busy machine disturbs less")
    options = parser.parse_args()
    rows, sizes = choose_rows(options.row), options.size or ["small", "large"]
    clock = cpu_clock if options.cpu else time.perf_counter

    measure.compile_package()
    start_up = measure.median(partial(measure.run, [measure.OUTRIDER, "--help"]), 9)
    print(f"`outrider --help` takes {start_up.cpu if options.cpu else start_up.wall:.2f} s.\n")
    headings = " | ".join(f"{size.title()}: first | CLI | Library | MCP" for size in sizes)
    print(f"| Workflow | {headings} |\n|---|{'--:|' * 4 * len(sizes)}", flush=True)
    with measure.scratch() as folder, chdir(folder):
        timers = [Timer(Inputs(folder / size, SIZES[size]), clock, options.repeats) for size in sizes]
        for label, row in rows.items():
            cells = [cell for timer in timers for cell in timer.cells(row)]
            print(f"| {label} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
