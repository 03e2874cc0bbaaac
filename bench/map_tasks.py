"""Issues with the files that their fixes changed, and the measures of a ranking of those files."""

import argparse
import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from bench.measure import find_clone
from outrider.engine.map.result import RankedSpan
from outrider.sources.git import Git


class Case(NamedTuple):
    repo: str
    clone: Path
    commit: str
    text: str
    files: frozenset[str]
    lines: dict[str, list[int]]
    """The lines that the fix changed, by path. It is empty if the task does not give them."""


class Outcome(NamedTuple):
    repo: str
    best: float
    """The place of the best-placed fixed file; infinite if none is listed."""
    worst: float
    lines_read: float
    """How many lines of the spans are read up to a changed one."""


def add_task_option(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    parser.add_argument("--tasks", type=Path, nargs="+", help="files to use in place of localization/tasks.jsonl")
    return parser


def load_cases(arguments: argparse.Namespace) -> list[Case]:
    """The tasks whose commits are under --clones. The others are counted aloud."""
    files = arguments.tasks or ([arguments.corpora / "localization/tasks.jsonl"] if arguments.corpora else [])
    rows = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    cases = [
        Case(row["repo"], clone, row["baseCommit"], row["text"], frozenset(row["files"]), row.get("lines", {}))
        for row in rows
        if (clone := find_clone(arguments.clones, row["repo"])) and Git(clone).find_commit(row["baseCommit"])
    ]
    if len(cases) < len(rows) or not rows:
        print(
            f"Skipped {len(rows) - len(cases)} of {len(rows)} tasks: they need --corpora and their repository's clone."
        )
    return cases


def judge(repo: str, ranked: Sequence[str], fixed: Collection[str], lines_read: float = float("inf")) -> Outcome:
    places = [ranked.index(path) + 1 if path in ranked else float("inf") for path in fixed]
    return Outcome(repo, min(places), max(places), lines_read)


def lines_until_change(spans: Iterable[RankedSpan], changed: dict[str, list[int]]) -> float:
    read = 0
    for span in spans:
        for line in range(span.line, span.end_line + 1):
            read += 1
            if line in changed.get(span.path, ()):
                return read
    return float("inf")


def print_table(title: str, outcomes: Iterable[Outcome], *, by_repository: bool = True) -> None:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[outcome.repo].append(outcome)
    rows = {repo: (len(group), _measures(group)) for repo, group in sorted(groups.items())}
    everything = [outcome for group in groups.values() for outcome in group]
    means = [fmean(column) for column in zip(*(measures for _, measures in rows.values()), strict=True)]
    rows = (rows if by_repository else {}) | {
        "all tasks": (len(everything), _measures(everything)),
        "mean of repositories": (len(groups), means),
    }
    print(f"\n{title:<36}    n  Hit@1  Hit@5 Hit@10  Acc@5 Acc@10   L@50  L@100  L@300    MRR")
    for name, (count, (*shares, mrr)) in rows.items():
        print(f"{name:<36}{count:>5}{''.join(f'{100 * share:>7.1f}' for share in shares)}{mrr:>7.3f}")


def _measures(outcomes: Sequence[Outcome]) -> list[float]:
    hits = [fmean(outcome.best <= k for outcome in outcomes) for k in (1, 5, 10)]
    complete = [fmean(outcome.worst <= k for outcome in outcomes) for k in (5, 10)]
    lines = [fmean(outcome.lines_read <= k for outcome in outcomes) for k in (50, 100, 300)]
    return [*hits, *complete, *lines, fmean(1 / outcome.best for outcome in outcomes)]
