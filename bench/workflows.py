"""Time every workflow through the library, the command line and MCP, on a small input and a large one."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from typing import Any, NamedTuple

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

import outrider
from bench import measure
from bench.inputs import NOW, SIZES, TASK, Inputs, make_inputs

REPEATS = 3


class Job(NamedTuple):
    name: str
    library: Callable[[], object]
    words: list[str]
    """What follows the name on the command line."""
    tool_arguments: dict[str, Any] | None = None


def jobs(inputs: Inputs) -> Iterator[Job]:
    repo, issues, logs, plan = inputs
    yield Job("policy", partial(outrider.policy, repo), [repo], {"target": repo})
    yield Job(
        "scout",
        partial(outrider.scout, repo, issues=issues),
        [repo, "--issues", issues],
        {"target": repo, "issues": [issues]},
    )
    for name, workflow in (("map", outrider.map_repository), ("brief", outrider.brief)):
        yield Job(name, partial(workflow, repo, task=TASK), [repo, "--task", TASK], {"repo": repo, "task": TASK})
    yield Job("check", partial(outrider.check, repo), [repo], {"repo": repo})
    yield Job("learn", partial(outrider.learn, logs), [logs], {"paths": [logs]})
    yield Job("score", partial(outrider.score, repo, issues=[issues]), [repo, "--issues", issues])
    yield Job(
        "plan create", partial(outrider.create_plan, plan, "plan", force=True), [plan, "--stage", "plan", "--force"]
    )
    for action in ("comment", "open_pr"):
        yield Job(f"governor ask {action}", partial(outrider.ask_governor, action, repo), [repo])
    yield Job("governor status", partial(outrider.governor_status, repo), [repo])
    yield Job(
        "track-record",
        partial(outrider.track_record, "author", repo, pulls=[issues]),
        ["author", repo, "--prs", issues],
    )
    yield Job("replay mine", partial(outrider.replay_mine, repo), [repo])
    yield Job(
        "replay run",
        partial(outrider.replay_run, repo, agents=["oracle"], tasks=3, resume=False),
        [repo, "--agent", "oracle", "--tasks", "3", "--fresh"],
    )
    yield Job("replay report", outrider.replay_report, [])
    yield Job("calibrate", partial(outrider.calibrate, repo, now=NOW), [repo, "--now", NOW])


def seconds(work: Callable[[], object], repeats: int = REPEATS) -> str:
    """The median wall time, as a cell of the table."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return f"{statistics.median(times):.3f}"


def run_command(job: Job) -> None:
    done = subprocess.run([measure.OUTRIDER, *job.name.split(), *job.words, "--json"], stdout=subprocess.DEVNULL)
    if done.returncode > 1:
        raise SystemExit(f"{job.name} failed")


def time_size(name: str) -> None:
    print(f"\n{name}: {SIZES[name]}; seconds of wall time")
    print("| Workflow | CLI, first run | CLI | Library | MCP |\n|---|---|---|---|---|")
    with measure.scratch() as folder, chdir(folder), start_blocking_portal() as portal:
        inputs = make_inputs(folder, SIZES[name])
        server = StdioServerParameters(command=measure.OUTRIDER, args=["mcp"], env=dict(os.environ))
        with portal.wrap_async_context_manager(Client(server)) as client:

            def call_tool(job: Job) -> None:
                if (result := portal.call(client.call_tool, job.name, job.tool_arguments)).is_error:
                    raise SystemExit(f"{job.name} failed: {result.content}")

            for job in jobs(inputs):
                command = partial(run_command, job)
                served = partial(call_tool, job)
                cells = (
                    seconds(command, 1),
                    seconds(command),
                    seconds(job.library),
                    job.tool_arguments and seconds(served),
                )
                print(f"| `{job.name}` | {' | '.join(cell or '' for cell in cells)} |", flush=True)


def main() -> None:
    parser = measure.options(__doc__)
    parser.add_argument("--only", choices=list(SIZES))
    only = parser.parse_args().only
    print(f"`outrider --help`: {measure.median(partial(measure.run, [measure.OUTRIDER, '--help']), 9).wall:.3f} s")
    for name in [only] if only else SIZES:
        time_size(name)


if __name__ == "__main__":
    main()
