"""Fit the weights of `outrider map`, and score each repository with weights that were fitted without it."""

import pickle
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench.map_tasks import Case, add_task_option, judge, load_cases, print_table
from bench.measure import options
from outrider.engine.map.corpus import Corpus, Floats
from outrider.engine.map.history import Changes
from outrider.engine.map.ranking import TASK_WEIGHTS, task_signals
from outrider.engine.map.task import Task
from outrider.engine.map.wording import Wording
from outrider.workflows._indexed_code import IndexedCode
from outrider.workflows.map import take_snapshot

NAMES = list(TASK_WEIGHTS)
CANDIDATES = 150
RIDGE = 0.5
# Repositories weigh the same, except that one with fewer tasks than this weighs less in proportion.
FULL_WEIGHT_TASKS = 25


class Example(NamedTuple):
    repo: str
    fixed: frozenset[str]
    paths: list[str]
    signals: Floats
    """A row for each path and a column for each of `NAMES`."""


def extract(case: Case) -> Example:
    """The signals of the files with the most evidence, by a plain sum that owes nothing to the fitted weights."""
    code, task = IndexedCode(take_snapshot(case.clone, case.commit)), Task(case.text)
    corpus = Corpus(code.paths, code.counts(), task.wanted_keys)
    signals = task_signals(corpus, Changes(corpus, code.history()), task, Wording(corpus, task), code.sequences)
    table = np.array([signals[name].values if signals else np.zeros(corpus.size) for name in NAMES]).T
    kept = np.argsort(-(table.sum(1) + 4 * corpus.sources), kind="stable")[:CANDIDATES]
    return Example(case.repo, case.files, [corpus.files[index].path for index in kept], table[kept])


def fit(examples: list[Example]) -> Floats:
    """Maximise the chance that a softmax over the scores picks a fixed file, by damped Newton steps."""
    sizes = Counter(example.repo for example in examples)
    shares = np.array([1 / max(sizes[example.repo], FULL_WEIGHT_TASKS) for example in examples])
    labels = [np.array([path in example.fixed for path in example.paths]) for example in examples]
    weights = np.zeros(len(NAMES))
    for _ in range(12):
        gradient, hessian = RIDGE * weights, RIDGE * np.eye(len(NAMES))
        for (*_, signals), is_fixed, share in zip(examples, labels, shares / shares.mean(), strict=True):
            if is_fixed.any():
                chances = _normalised(np.exp(signals @ weights))
                # Of several fixed files the likelier count more, since one good pick is a hit.
                targets = _normalised(chances**0.7 * is_fixed)
                centred = signals - chances @ signals
                gradient += share * (chances - targets) @ signals
                hessian += share * (centred.T * chances) @ centred
        step = np.linalg.solve(hessian, gradient)
        weights -= step / max(1, abs(step).max())
    return weights


def _normalised(values: Floats) -> Floats:
    return values / values.sum()


def main() -> None:
    parser = add_task_option(options(__doc__))
    parser.add_argument("--signals", type=Path, help="a file that keeps the extracted signals for the next run")
    arguments = parser.parse_args()
    if arguments.signals and arguments.signals.exists():
        examples = [Example(*row) for row in pickle.loads(arguments.signals.read_bytes())]
    else:
        examples = [extract(case) for case in load_cases(arguments)]
        if arguments.signals and examples:
            arguments.signals.write_bytes(pickle.dumps([tuple(example) for example in examples]))
    repos = sorted({example.repo for example in examples})
    if len(repos) < 2:
        raise SystemExit("Fitting needs the tasks of two repositories or more.")
    without = {repo: fit([example for example in examples if example.repo != repo]) for repo in repos}
    outcomes = (
        judge(repo, [paths[index] for index in np.argsort(-signals @ without[repo], kind="stable")], fixed)
        for repo, fixed, paths, signals in examples
    )
    print_table("Each repository left out in turn", outcomes)
    print(
        "\nTASK_WEIGHTS =", {name: round(float(weight), 2) for name, weight in zip(NAMES, fit(examples), strict=True)}
    )


if __name__ == "__main__":
    main()
