"""How often `outrider map` finds the fixed files, and its CPU time beside aider's RepoMap."""

import argparse
import itertools
import json
import math
import os
import random
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from bench.map_tasks import Case, add_task_option, judge, lines_until_change, load_cases, print_table
from bench.measure import OUTRIDER, Cost, cpu_of, find_clone, median, options, run, scratch
from outrider.engine.toolchain.roles import is_test
from outrider.workflows.map import map_repository, take_snapshot

Words = tuple[Counter[bytes], int]

TASK = """Paginator ignores pagerSize in a language's configuration
With `pagination.pagerSize = 5` under `[languages.de]`, the German list pages still show ten entries each.
Calling `.Paginate` with a size works. The build prints no warning."""


def accuracy(cases: list[Case]) -> None:
    ours, plain = [], []
    with scratch():
        for repo in sorted({case.repo for case in cases}):
            counted: dict[str, Words] = {}
            for case in (case for case in cases if case.repo == repo):
                result = map_repository(case.clone, rev=case.commit, task=case.text, budget=0, limit=100)
                lines_read = lines_until_change(result.spans, case.lines)
                ours.append(judge(repo, [file.path for file in result.files], case.files, lines_read))
                plain.append(judge(repo, bm25(case, counted)[:100], case.files))
    print_table("outrider map", ours)
    print_table("BM25 with tests last", plain, by_repository=False)


def bm25(case: Case, counted: dict[str, Words]) -> list[str]:
    """The baseline: whole files, lower-case words, k1 1.2 and b 0.75. `counted` keeps the words of each blob."""
    snapshot = take_snapshot(case.clone, case.commit)
    new = [path for path, blob in snapshot.blobs.items() if blob not in counted]
    counted |= {snapshot.blobs[path]: _word_counts(data) for path, data in snapshot.read(new)}
    files = {path: counted[blob] for path, blob in snapshot.blobs.items() if blob in counted}
    query = _word_counts(case.text.encode())[0]
    found = {path: query.keys() & counts.keys() for path, (counts, _) in files.items()}
    holders = Counter(itertools.chain.from_iterable(found.values()))
    rarity = {word: math.log(1 + (len(files) - count + 0.5) / (count + 0.5)) for word, count in holders.items()}
    average = sum(length for _, length in files.values()) / len(files)

    def score(path: str) -> float:
        counts, length = files[path]
        damping = 1.2 * (0.25 + 0.75 * length / average)
        return math.fsum(rarity[word] * counts[word] / (counts[word] + damping) for word in found[path])

    return sorted(files, key=lambda path: (is_test(path), -score(path)))


def _word_counts(data: bytes) -> Words:
    words = re.findall(rb"\w+", data.lower())
    return Counter(words), len(words)


def speed(clone: Path, aider: Path | None) -> None:
    with scratch() as folder:
        tree, task_file = _check_out(clone, folder / "tree"), folder / "task.txt"
        serial = itertools.count()

        def ours(*, cold: bool = False, new_task: bool = True, edit: bool = False) -> Cost:
            if cold:
                shutil.rmtree(os.environ["OUTRIDER_HOME"], ignore_errors=True)
            if edit:
                with (tree / json.loads(ours(new_task=False).output)["files"][0]["path"]).open("a") as file:
                    file.write(f"// {next(serial)}\n")
            if new_task:
                task_file.write_text(f"{TASK} {next(serial)}")
            return run([OUTRIDER, "map", tree, "--task-file", task_file, "--json"])

        def theirs(*, cold: bool = False) -> Cost:
            for cache in tree.glob(".aider*") if cold else ():
                shutil.rmtree(cache)
            return run([aider, Path(__file__).with_name("map_aider.py"), tree, task_file])

        print(f"\n{clone}")
        cold, warm = _report("cold", lambda: ours(cold=True)), _report("warm, a new task", ours)
        again = _report("warm, the same task", lambda: ours(new_task=False))
        _report("brief, warm", lambda: run([OUTRIDER, "brief", tree, "--task", f"{TASK} {next(serial)}"]))
        _report("one file edited", lambda: ours(new_task=False, edit=True))
        for label, tasks in (("the same task", [TASK] * 10), ("a new task", [f"{TASK} {n}." for n in range(10)])):
            map_repository(tree, task=TASK)
            cpu = cpu_of(lambda tasks=tasks: [map_repository(tree, task=task) for task in tasks]) / len(tasks)
            print(f"  {'in one process, ' + label:<32}{cpu:7.3f} s")
        if aider is None:
            print("Skipped aider: it needs --aider.")
            return
        peer_cold, peer_warm = _report("aider, cold", lambda: theirs(cold=True), 3), _report("aider, warm", theirs, 3)
        print(
            f"  times faster: {peer_cold / cold:.1f} cold, {peer_warm / warm:.1f} warm, {peer_warm / again:.1f} again"
        )


def scale(files: int, definitions: int) -> None:
    """Time a tree of Python files that all differ, as a plain folder and then as a git checkout."""
    with scratch() as folder:
        nouns = re.findall(r"[a-z]{4,}", (Path(argparse.__file__)).read_text("utf-8"))
        chance, size = random.Random(files), 0
        for number in range(files):
            path = folder / "tree" / f"part{number // 100}" / f"{chance.choice(nouns)}_{number}.py"
            path.parent.mkdir(parents=True, exist_ok=True)
            names = (chance.sample(nouns, 5) for _ in range(definitions))
            size += path.write_text("".join("def {}_{}({}):\n    return {}.{}()\n\n".format(*row) for row in names))
        print(f"\n{files:,} generated files, {size / 1e6:.0f} MB")
        serial = itertools.count()

        def new_task() -> Cost:
            return run([OUTRIDER, "map", folder / "tree", "--task", f"{TASK} {next(serial)}"])

        _report("cold", new_task, 1)
        _report("warm, a plain folder", new_task, 3)
        identity = ("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0")
        for command in (["init", "--quiet"], ["add", "--all"], ["commit", "--quiet", "--message", "Start"]):
            subprocess.run(["git", *identity, "-C", folder / "tree", *command], check=True)
        new_task()
        _report("warm, a git checkout", new_task, 3)


def _check_out(clone: Path, tree: Path) -> Path:
    subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", clone, tree], check=True)
    subprocess.run(["git", "-C", tree, "reset", "--quiet"], check=True)
    subprocess.run(["git", "-C", tree, "checkout-index", "--all"], capture_output=True)  # a blob may be absent
    (tree / ".git/info").mkdir(exist_ok=True)
    (tree / ".git/info/exclude").write_text(".aider*\n")
    return tree


def _report(label: str, measure: Callable[[], Cost], repeats: int = 5) -> float:
    cost = median(measure, repeats)
    if cost.exit_code or not cost.output.strip():
        raise SystemExit(f"{label}: the command failed")
    print(f"  {label:<32}{cost.cpu:7.3f} s CPU {cost.wall:7.2f} s wall {cost.megabytes:6.0f} MB")
    return cost.cpu


def main() -> None:
    parser = add_task_option(options(__doc__))
    parser.add_argument("--aider", type=Path, metavar="PYTHON", help="the Python of an environment with aider-chat")
    parser.add_argument("--repo", default="gohugoio/hugo", help="the repository under --clones to time")
    parser.add_argument("--only", choices=("speed", "scale", "accuracy"))
    arguments = parser.parse_args()
    # Accuracy comes last, since a child's peak memory starts at its parent's.
    if arguments.only in (None, "speed"):
        if clone := find_clone(arguments.clones, arguments.repo):
            speed(clone, arguments.aider)
        else:
            print(f"Skipped the timings: they need {arguments.repo} under --clones.")
    if arguments.only in (None, "scale"):
        scale(5_000, 180)
        scale(100_000, 30)
    if arguments.only in (None, "accuracy") and (cases := load_cases(arguments)):
        accuracy(cases)


if __name__ == "__main__":
    main()
