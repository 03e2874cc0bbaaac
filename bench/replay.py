"""Tasks mined from pallets/click, and the harness's overhead for each attempt, beside homefield."""

import json
import os
import shutil
import sys
from pathlib import Path
from statistics import median

from bench.measure import OUTRIDER, check_out, find_clone, git, options, run, scratch

REVISION = "2c8cd3ac"
SINCE = "2026-06-01"
CLICK_TESTS = "PYTHONPATH=src python -m pytest -q {files}"
TASKS = 20
ROUNDS = 5
# The agent and the tests take a millisecond each, so the time is the harness's. The agent solves every task.
AGENT = "echo 'FEATURE = True' >> src/click/utils.py"


def add_straight_history(folder: Path) -> None:
    """Start again from click's files, with commits that each change a source file and add a test."""
    git(folder, "checkout", "--orphan", "straight")
    git(folder, "commit", "-m", "Start")
    for number in range(1, TASKS + 1):
        with (folder / "src/click/utils.py").open("a") as source:
            source.write("FEATURE = True\n")
        (folder / f"tests/test_feature_{number}.py").write_text(
            f'[ "$(grep -c ^FEATURE src/click/utils.py)" = {number} ]\n'
        )
        git(folder, "add", "--all")
        git(folder, "commit", "-m", f"Declare feature number {number} at the end of the utilities module")


def mine(folder: Path, homefield: str | None, *arguments: str) -> None:
    cost = run([OUTRIDER, "replay", "mine", folder, "--json", *arguments])
    print(f"  outrider   {len(json.loads(cost.output)['tasks']):3} tasks  {cost.cpu:6.1f} s CPU")
    if homefield:
        cost = run([homefield, "--repo", folder, "mine", *arguments])
        tasks = folder / ".homefield" / "tasks.jsonl"
        count = len(tasks.read_text().splitlines()) if tasks.exists() else 0
        print(f"  homefield  {count:3} tasks  {cost.cpu:6.1f} s CPU")


def overhead(lines: dict[str, list[object]], attempts: int) -> None:
    """The tools take turns, so that a change in the machine's load falls on both."""
    rounds = [{name: run(line) for name, line in lines.items()} for _ in range(ROUNDS)]
    if any(cost.exit_code for costs in rounds for cost in costs.values()):
        sys.exit("a run failed")
    if any(json.loads(costs["outrider"].output)["agents"][0]["solved"] != attempts for costs in rounds):
        sys.exit("outrider did not grade every attempt as solved")
    each = {name: median(costs[name].cpu for costs in rounds) / attempts for name in lines}
    for name, seconds in each.items():
        print(f"  {name:10} {seconds * 1000:5.0f} ms CPU")
    if "homefield" in each:
        print(f"  ratio      {each['outrider'] / each['homefield']:5.2f}")


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--homefield", default=shutil.which("homefield"), help="the peer's executable")
    parser.add_argument("--overhead-only", action="store_true", help="skip the real history, which takes minutes")
    given = parser.parse_args()
    clone = find_clone(given.clones, "pallets/click")
    if clone is None:
        print("skipped everything: --clones holds no pallets+click")
        return
    if not given.homefield:
        print("skipped homefield: it is not on PATH, and --homefield is not given")
    with scratch() as folder:
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        click = check_out(clone, folder / "click", REVISION)
        if not given.overhead_only:
            print(f"pallets/click at {REVISION} since {SINCE}")
            mine(click, given.homefield, "--since", SINCE, "--test-cmd", CLICK_TESTS)
        print(f"{TASKS} straight commits on click's files")
        straight = check_out(clone, folder / "straight", REVISION)
        add_straight_history(straight)
        mine(straight, given.homefield, "--test-cmd", "sh {files}")
        for attempts in (1, 3):
            print(f"{attempts} x {TASKS} attempts, one at a time: the cost of each, start-up included")
            common = ["--attempts", attempts, "--agent"]
            lines = {"outrider": [OUTRIDER, "replay", "run", straight, "--json", "--jobs=1", *common, f"a={AGENT}"]}
            if given.homefield:
                lines["homefield"] = [given.homefield, "--repo", straight, "run", *common, f"a=cmd:{AGENT}"]
            overhead(lines, attempts * TASKS)


if __name__ == "__main__":
    main()
