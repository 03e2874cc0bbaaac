"""Fit the weights of `outrider scout` to what became of real issues, and backtest them.

Each organisation is scored with weights that were fitted without it. The data is a folder of snapshots:
OWNER__NAME__DATE.jsonl.gz is an export of what was open on that date, and OWNER__NAME__DATE.outcomes.json maps each
issue to its `outcome` over the next 180 days and the `lines` that its fix changed.
"""

import json
import math
import pickle
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from bench.measure import options
from outrider.engine.config.goal_spec import GoalSpec
from outrider.engine.issues import Issue, Repository
from outrider.engine.policy.verdict import PolicyVerdict
from outrider.engine.scout.backlog import Backlog
from outrider.engine.scout.rating import FITTED, GOOD_MERIT, SET_BY_HAND, WEIGHTS, Measures, merit, rate
from outrider.engine.scout.shortlist import Exclusion, ScoutRules, assess, judge_all
from outrider.engine.scout.vocabulary import meanings_of
from outrider.engine.times import require_time
from outrider.sources.exports import read_exports

NAMES = list(FITTED)
SMALL_FIX_LINES = 100
SMALL_FIX_WEIGHT = 2
RIDGE = 5
# One project supplies most of the milestones, and its habit must not outweigh all else in other projects.
LARGEST_WEIGHT = 3.0
# An organisation weighs as the square root of its fixes, once it has this many, so that the largest does not decide.
FULL_WEIGHT_FIXES = 100


class Row(NamedTuple):
    """One issue that had no assignee and no pull request."""

    fixed: bool
    small: bool
    exclusion: str | None
    adjustments: tuple[str, ...]
    measures: Measures
    baselines: dict[str, float]


class Snapshot(NamedTuple):
    organisation: str
    rows: list[Row]


def baselines(issue: Issue) -> dict[str, float]:
    """The orders that GitHub's own list offers. A label's issues come first, and then the newest."""
    filed, meanings = issue.created_at.timestamp(), meanings_of(issue.labels)
    is_invited = "invitation" in meanings or "beginner" in meanings
    return {
        "newest": filed,
        "last updated": issue.updated_at.timestamp(),
        "bug, newest": filed + 1e10 * ("bug" in meanings),
        "help wanted, newest": filed + 1e10 * is_invited,
        "random": 0,
    }


def read_snapshot(file: Path) -> Snapshot:
    stem = file.name.removesuffix(".jsonl.gz")
    owner, name, date = stem.split("__")
    outcomes = json.loads(file.with_name(f"{stem}.outcomes.json").read_bytes())
    backlog = Backlog(Repository(f"{owner}/{name}"), read_exports(file))
    rules = ScoutRules(PolicyVerdict(), GoalSpec(), require_time(date))
    assessments = [assess(issue, backlog) for issue in backlog.open_issues]
    rows = []
    for assessment, verdict in zip(assessments, judge_all(assessments, backlog, rules), strict=True):
        issue = assessment.issue
        outcome = outcomes[str(issue.number)]
        is_linked = any(link.closes and link.state == "open" for link in issue.links)
        if issue.assignees or is_linked or outcome["outcome"] == "in-flight":
            continue
        fixed = outcome["outcome"] == "fixed"
        small = fixed and (outcome["lines"] or math.inf) <= SMALL_FIX_LINES
        exclusion = verdict.reason if isinstance(verdict, Exclusion) else None
        measures = assessment.measures(rules.now)
        rows.append(Row(fixed, small, exclusion, tuple(assessment.adjustments), measures, baselines(issue)))
    return Snapshot(owner.removesuffix("-core"), rows)  # bitcoin and bitcoin-core have the same maintainers.


def read_snapshots(folder: Path, cache: Path | None) -> list[Snapshot]:
    if cache and cache.exists():
        return pickle.loads(cache.read_bytes())
    snapshots = [read_snapshot(file) for file in sorted(folder.glob("*.jsonl.gz"))]
    if cache:
        cache.write_bytes(pickle.dumps(snapshots))
    return snapshots


def design(snapshot: Snapshot) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For the eligible issues: the fitted features, the logarithm of the other weights, and the weighted fixes."""
    rows = [row for row in snapshot.rows if not row.exclusion]
    values = [dict.fromkeys(row.adjustments, 1) | row.measures.doublings() for row in rows]
    features = np.array([[value.get(name, 0) for name in NAMES] for value in values])
    offsets = np.array([sum(math.log(SET_BY_HAND.get(name, 1)) for name in row.adjustments) for row in rows])
    return features, offsets, np.array([SMALL_FIX_WEIGHT if row.small else float(row.fixed) for row in rows])


def fit(snapshots: list[Snapshot]) -> dict[str, float]:
    """Maximise the chance that a draw in proportion to the scores picks a fixed issue, by Newton's method."""
    tables = [design(snapshot) for snapshot in snapshots]
    fixes: Counter[str] = Counter()
    for snapshot, (_, _, fixed) in zip(snapshots, tables, strict=True):
        fixes[snapshot.organisation] += fixed.sum()
    shares = {name: max(count, FULL_WEIGHT_FIXES) ** -0.5 for name, count in fixes.items()}
    scale = fixes.total() / sum(shares[name] * count for name, count in fixes.items())
    logs = np.zeros(len(NAMES))
    for _ in range(10):
        gradient, hessian = RIDGE * logs, RIDGE * np.eye(len(NAMES))
        for snapshot, (features, offsets, fixed) in zip(snapshots, tables, strict=True):
            targets = fixed * scale * shares[snapshot.organisation]
            chances = np.exp(features @ logs + offsets)
            chances /= chances.sum()
            centred = features - chances @ features
            gradient -= targets @ centred
            hessian += targets.sum() * (centred.T * chances) @ centred
        logs -= np.linalg.solve(hessian, gradient)
    return {name: min(LARGEST_WEIGHT, round(math.exp(log), 2)) for name, log in zip(NAMES, logs, strict=True)}


def score(row: Row, weights: Mapping[str, float]) -> float:
    return -1 if row.exclusion else rate(row.adjustments, row.measures, weights=weights).score


class Result(NamedTuple):
    precision: float
    auc: float
    fixes: int


def measure(fixed: np.ndarray, scores: np.ndarray) -> Result:
    """Precision at 10 and AUC within one snapshot. Ties count as a random order."""
    first, last = rankdata(-scores, "min"), rankdata(-scores, "max")
    chance_in_top = np.clip((11 - first) / (last - first + 1), 0, 1)
    hits, misses = fixed.sum(), (~fixed).sum()
    wins = rankdata(scores)[fixed].sum() - hits * (hits + 1) / 2
    return Result(chance_in_top @ fixed / chance_in_top.sum(), wins / max(1, hits * misses), hits)


def pooled(results: list[Result]) -> Result:
    """Snapshots weigh the same for precision, and by their fixes for AUC."""
    fixes = sum(result.fixes for result in results)
    auc = sum(result.auc * result.fixes for result in results) / fixes if fixes else math.nan
    return Result(fmean(result.precision for result in results), auc, fixes)


def backtest(snapshots: list[Snapshot], ranking: Callable[[Snapshot, Row], float], target: str) -> list[Result]:
    results = []
    for snapshot in snapshots:
        rows = [row for row in snapshot.rows if target == "fixed" or row.small or not row.fixed]
        scores = np.array([ranking(snapshot, row) for row in rows])
        results.append(measure(np.array([row.fixed for row in rows]), scores))
    return results


def print_backtest(snapshots: list[Snapshot], target: str) -> None:
    organisations = sorted({snapshot.organisation for snapshot in snapshots})
    held_out = {
        name: WEIGHTS | fit([snapshot for snapshot in snapshots if snapshot.organisation != name])
        for name in organisations
    }
    rankings = {
        "scout, held out": lambda snapshot, row: score(row, held_out[snapshot.organisation]),
        "scout, as shipped": lambda _, row: score(row, WEIGHTS),
    }
    for name in snapshots[0].rows[0].baselines:
        rankings[name] = lambda _, row, name=name: row.baselines[name]
    print(f"\nPrecision at 10 and AUC, for the target {target}:")
    print(f"{'':22}", *(f"{name:>13}" for name in ("all", *organisations)))
    results = {name: backtest(snapshots, ranking, target) for name, ranking in rankings.items()}
    for name, each in results.items():
        groups = defaultdict(list)
        for snapshot, result in zip(snapshots, each, strict=True):
            groups[snapshot.organisation].append(result)
        cells = [pooled(each), *(pooled(groups[organisation]) for organisation in organisations)]
        print(f"{name:22}", *(f"{cell.precision:7.1%} {cell.auc:5.3f}" for cell in cells))
    print_interval(results["scout, held out"], results["last updated"])


def print_interval(ours: list[Result], theirs: list[Result]) -> None:
    gaps = []
    for draw in np.random.default_rng(0).integers(len(ours), size=(1_000, len(ours))):
        first, second = pooled([ours[index] for index in draw]), pooled([theirs[index] for index in draw])
        gaps.append((first.precision - second.precision, first.auc - second.auc))
    low, high = np.nanpercentile(gaps, [2.5, 97.5], axis=0)
    print(
        f"Held out less last updated, 95% over resampled snapshots: precision {low[0]:+.1%} to {high[0]:+.1%},", end=""
    )
    print(f" AUC {low[1]:+.3f} to {high[1]:+.3f}")


def print_verdicts(snapshots: list[Snapshot]) -> None:
    groups = defaultdict(list)
    for snapshot in snapshots:
        for row in snapshot.rows:
            is_good = merit(row.adjustments, row.measures) >= GOOD_MERIT
            groups[row.exclusion or ("(good pick)" if is_good else "(weak pick)")].append(row.fixed)
    fixes = sum(map(sum, groups.values()))
    print(f"\n{'Verdict':18}{'issues':>8}{'fixed':>8}{'of fixes':>10}")
    for name, fixed in sorted(groups.items()):
        print(f"{name:18}{len(fixed):8,}{fmean(fixed):8.1%}{sum(fixed) / fixes:10.1%}")


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--target", choices=("fixed", "small"), default="fixed", help="count all fixes, or small ones")
    parser.add_argument("--cache", type=Path, help="a file that keeps the features; delete it when the rules change")
    arguments = parser.parse_args()
    if arguments.corpora is None or not (arguments.corpora / "outcomes").is_dir():
        print("Skipped scout's backtest: --corpora has no outcomes folder.")
        return
    snapshots = read_snapshots(arguments.corpora / "outcomes", arguments.cache)
    print("FITTED =", json.dumps(fit(snapshots), indent=4))
    print_backtest(snapshots, arguments.target)
    print_verdicts(snapshots)


if __name__ == "__main__":
    main()
