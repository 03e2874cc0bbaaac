"""Fit the weights of `outrider map`, and score each repository with weights that were fitted without it."""

import pickle
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench.map_tasks import Case, add_task_option, judge, load_cases, print_table
from bench.measure import options
from outrider.engine.map.arrays import Floats
from outrider.engine.map.ranking import TASK_WEIGHTS
from outrider.engine.map.spans import PIECE_WEIGHTS, worth_per_line
from outrider.workflows.map import search_code, take_snapshot

CANDIDATES = 150
RIDGE = 0.2
FOLDS = 6
# Repositories weigh the same, except that one with fewer tasks than this weighs less in proportion.
FULL_WEIGHT_TASKS = 25


class Example(NamedTuple):
    """One task. Each table of signals has a column for each weight."""

    repo: str
    fixed: frozenset[str]
    paths: list[str]
    file_signals: Floats
    piece_signals: Floats
    piece_files: list[int]
    """Indexes into `paths`."""
    piece_lengths: list[int]
    first_changes: list[int]
    """For each piece, the place in it of the first changed line, from 1, or else 0."""


def extract(case: Case) -> Example | None:
    """The candidates are the best files by the present weights, so fit again after a large change."""
    search = search_code(take_snapshot(case.clone, case.commit), case.text)
    if not search.signals:
        return None
    table = search.best_pieces.table
    files = list(dict.fromkeys([*search.ranking.order[:CANDIDATES], *table.symbols_by_file]))
    first_changes = []
    for file, line, end_line in zip(table.file, table.line, table.end_line, strict=True):
        changed = [number for number in case.lines.get(search.corpus.paths[file], ()) if line <= number <= end_line]
        first_changes.append(min(changed) - line + 1 if changed else 0)
    return Example(
        repo=case.repo,
        fixed=case.files,
        paths=[search.corpus.paths[file] for file in files],
        file_signals=np.array([search.signals[name].values[files] for name in TASK_WEIGHTS]).T,
        piece_signals=np.array([search.best_pieces.signals[name] for name in PIECE_WEIGHTS]).T,
        piece_files=[files.index(file) for file in table.file],
        piece_lengths=table.length.tolist(),
        first_changes=first_changes,
    )


def fit(repos: Sequence[str], tables: Sequence[Floats], labels: Sequence[Floats]) -> Floats:
    """Maximise the chance that a softmax over each table's scores picks a labelled row, by damped Newton steps."""
    sizes = Counter(repos)
    shares = np.array([1 / max(sizes[repo], FULL_WEIGHT_TASKS) for repo in repos])
    weights = np.zeros(tables[0].shape[1])
    for _ in range(12):
        gradient, hessian = RIDGE * weights, RIDGE * np.eye(len(weights))
        for signals, is_changed, share in zip(tables, labels, shares / shares.mean(), strict=True):
            if is_changed.any():
                chances = _normalised(np.exp(signals @ weights))
                # Of several labelled rows the likelier count more, since one good pick is a hit.
                targets = _normalised(chances**0.7 * is_changed)
                centred = signals - chances @ signals
                gradient += share * (chances - targets) @ signals
                hessian += share * (centred.T * chances) @ centred
        step = np.linalg.solve(hessian, gradient)
        weights -= step / max(1, abs(step).max())
    return weights


def fit_both(examples: Sequence[Example]) -> tuple[Floats, Floats]:
    """Return the weights for files, and those for pieces, which build on the files' scores."""
    repos = [example.repo for example in examples]
    fixed = [np.array([path in example.fixed for path in example.paths]) for example in examples]
    file_weights = fit(repos, [example.file_signals for example in examples], fixed)
    tables = [_piece_table(example, file_weights) for example in examples]
    return file_weights, fit(repos, tables, [np.array(example.first_changes) > 0 for example in examples])


def lines_read(example: Example, file_weights: Floats, piece_weights: Floats) -> float:
    """Return how many lines of the best pieces are read up to a changed one."""
    scores = worth_per_line(_piece_table(example, file_weights) @ piece_weights, np.array(example.piece_lengths))
    read = 0
    for piece in np.argsort(-scores, kind="stable"):
        if example.first_changes[piece]:
            return read + example.first_changes[piece]
        read += example.piece_lengths[piece]
    return float("inf")


def _piece_table(example: Example, file_weights: Floats) -> Floats:
    scores = example.file_signals @ file_weights
    table = example.piece_signals.copy()
    table[:, list(PIECE_WEIGHTS).index("file")] = (scores - scores.max())[example.piece_files]
    return table


def _normalised(values: Floats) -> Floats:
    return values / values.sum()


def cross_validate(examples: Sequence[Example]) -> None:
    repos = [repo for repo, _ in Counter(example.repo for example in examples).most_common()]
    if len(repos) < 2:
        raise SystemExit("Fitting needs the tasks of two repositories or more.")
    outcomes = []
    for fold in range(min(FOLDS, len(repos))):
        held_out = repos[fold::FOLDS]
        weights = fit_both([example for example in examples if example.repo not in held_out])
        for example in examples:
            if example.repo in held_out:
                order = np.argsort(-example.file_signals @ weights[0], kind="stable")
                ranked = [example.paths[index] for index in order]
                outcomes.append(judge(example.repo, ranked, example.fixed, lines_read(example, *weights)))
    print_table("Each repository held out", outcomes)


def main() -> None:
    parser = add_task_option(options(__doc__))
    parser.add_argument("--signals", type=Path, help="a file that keeps the extracted signals for the next run")
    arguments = parser.parse_args()
    if arguments.signals and arguments.signals.exists():
        examples = [Example(*row) for row in pickle.loads(arguments.signals.read_bytes())]
    else:
        examples = list(filter(None, map(extract, load_cases(arguments))))
        if arguments.signals and examples:
            arguments.signals.write_bytes(pickle.dumps([tuple(example) for example in examples]))
    cross_validate(examples)
    for title, names, weights in zip(("TASK", "PIECE"), (TASK_WEIGHTS, PIECE_WEIGHTS), fit_both(examples), strict=True):
        print(f"\n{title}_WEIGHTS =", dict(zip(names, weights.round(2).tolist(), strict=True)))


if __name__ == "__main__":
    main()
