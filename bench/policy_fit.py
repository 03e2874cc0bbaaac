"""Fit the weights of `policy`'s cues, and write them into the package.

One logistic regression for each topic. A document is labelled and its sentences are not, so it takes the weight of its
weightiest sentence. The settings were chosen by cross-validation, with each repository in one fold.
"""

import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from bench import policy_examples as data
from outrider.engine.policy import weighing
from outrider.engine.policy.claims import BANS
from outrider.engine.policy.classifier import parse_document
from outrider.engine.policy.places import Kind, kind_of
from outrider.engine.policy.verdict import OBLIGATIONS
from outrider.engine.policy.weighing import STANCE_TOPICS, SUPPORTING, TOPICS

STEPS = 200
STEP_SIZE = 0.1
LASSO = 0.3
RIDGE = 3
CONTEXT_RIDGE = 20
"""Stiffer, because the neighbours of a sentence in a long document are mostly noise."""
DROPOUT = 0.4
FEWEST_DOCUMENTS = 3
"""A cue that fewer documents have gets no weight."""
SMALLEST_WEIGHT = 5
"""In hundredths."""
TRUSTED = 5
"""How many written passages a real document, or one that the tests hold, is worth."""
FEWEST_REAL = {"banned": 30, "conditional": 60, "silent": 200}
"""With fewer real documents of a stance, the weights invent bans in ordinary READMEs."""
# Added after fitting: a frame that fits is seldom wrong, and the world mentions AI without a rule more than these do.
LEANINGS = {
    **{f"banned claims {claim}": {"ban": 300} for claim in BANS},
    **{f"sentence claims {condition}": {condition: 400} for condition in OBLIGATIONS},
    **{f"hints at {condition}": {condition: 100} for condition in OBLIGATIONS},
    "document claims permission": {"ban": -100},
    "refuses nothing": {"ban": -150},
    "names no writer": {"ban": -300},
    "claims something": {"rule": 200},
    "document welcome": {"limit": -200},
    # A missed condition costs more than a needless one, but `check` fails a patch on these two.
    "always": {"rule": -150, **dict.fromkeys(OBLIGATIONS, 150), "disclosure": 100, "no-ai-coauthor": 100},
}

Weights = dict[str, Counter[str]]


class Sample(NamedTuple):
    cues: list[set[str]]
    """Of each sentence."""
    targets: list[float]
    """For each topic 1, 0, or NaN where the label does not say."""
    worth: int


def sample_of(example: data.Example, worth: int) -> Sample:
    document = parse_document(example.path, example.text, kind_of(example.path) or Kind.GUIDE)
    return Sample(document.cues, _targets(example), worth)


def _targets(example: data.Example) -> list[float]:
    def truth(yes: set[str], no: set[str]) -> float:
        if example.stances <= yes:
            return 1
        return 0 if example.stances <= no else np.nan

    stances = [
        truth({"banned"}, {"conditional", "welcome", "silent", "unclear"}),
        truth({"banned", "conditional", "welcome"}, {"silent"}),
        truth({"conditional"}, {"welcome"}),
    ]
    if example.stances == {"conditional"} and example.conditions is not None:
        return stances + [float(condition in example.conditions) for condition in OBLIGATIONS]
    return stances + [truth(set(), {"silent", "welcome"})] * len(OBLIGATIONS)


def with_neutral_text(examples: list[data.Example]) -> Iterator[data.Example]:
    """Each welcome passage, and a share of the others, with sentences added that must change nothing."""
    neutral = (data.DATA / "neutral.txt").read_text("utf-8").splitlines()
    chance = random.Random(0)
    for example in examples:
        if example.stances == {"welcome"} or chance.random() < 0.15:
            yield example._replace(text=" ".join([example.text, *chance.sample(neutral, 4)]))


class _Loss:
    """The samples as arrays, and the gradient of their loss."""

    def __init__(self, samples: list[Sample], names: list[str]) -> None:
        columns = {name: column for column, name in enumerate(names)}
        sentences = [cues for sample in samples for cues in sample.cues]
        rows = [sorted(columns[cue] for cue in cues & columns.keys()) for cues in sentences]
        ends = np.cumsum([0, *map(len, rows)])
        self.seen = sparse.csr_array((np.ones(ends[-1], np.float32), np.concatenate(rows), ends))
        sizes = np.array([len(sample.cues) for sample in samples])
        self._starts = np.cumsum(sizes) - sizes
        self._owner = np.repeat(np.arange(len(sizes)), sizes)
        self._barred = np.zeros((len(sentences), len(TOPICS)), np.float32)
        self._barred[[SUPPORTING in cues for cues in sentences], : len(STANCE_TOPICS)] = -50
        targets = np.array([sample.targets for sample in samples], np.float32)
        self._wanted = np.nan_to_num(targets)
        self._worth = ~np.isnan(targets) * np.array([[sample.worth] for sample in samples], np.float32)
        self._worth *= np.maximum.reduceat(self._barred, self._starts) == 0

    def gradient(self, weights: np.ndarray, shown: np.ndarray) -> np.ndarray:
        """`shown` scales each cue of each sentence. A document's error is shared among its sentences by softmax."""
        self.seen.data = shown.astype(np.float32)
        sums = self.seen @ weights + self._barred
        best = np.maximum.reduceat(sums, self._starts)
        shares = np.exp(sums - best[self._owner])
        shares /= np.add.reduceat(shares, self._starts)[self._owner]
        errors = (special.expit(best) - self._wanted) * self._worth
        return self.seen.T @ (shares * errors[self._owner])


def fit(samples: list[Sample]) -> Weights:
    """Adam with dropout, and a proximal step for the lasso."""
    samples = [sample for sample in samples if sample.cues]
    counts = Counter(cue for sample in samples for cue in set().union(*sample.cues))
    names = sorted(cue for cue, count in counts.items() if count >= FEWEST_DOCUMENTS)
    loss = _Loss(samples, names)
    # The frames were written for many of these documents. Fitting without them too keeps the other cues in use.
    unframed = np.array([not _is_from_frames(name) for name in names])[loss.seen.indices]
    ridge = np.array([[_ridge(name)] for name in names], np.float32)
    chance = np.random.default_rng(0)
    weights, momentum, scale = np.zeros((3, len(names), len(TOPICS)), np.float32)
    for step in range(1, STEPS + 1):
        gradient = ridge * weights
        for visible in (True, unframed):
            kept = chance.random(loss.seen.nnz, np.float32) > DROPOUT
            gradient += loss.gradient(weights, (kept & visible) * np.float32(1 / (1 - DROPOUT)))
        momentum = 0.9 * momentum + 0.1 * gradient
        scale = 0.99 * scale + 0.01 * gradient**2
        size = STEP_SIZE * (1 - step / (STEPS + 1)) / (np.sqrt(scale / (1 - 0.99**step)) + 1)
        weights -= size * momentum / (1 - 0.9**step)
        weights = np.sign(weights) * np.maximum(abs(weights) - size * LASSO, 0)
    hundredths = np.rint(100 * weights).astype(int).tolist()
    return {name: Counter(dict(zip(TOPICS, row, strict=True))) for name, row in zip(names, hundredths, strict=True)}


def _is_from_frames(cue: str) -> bool:
    return "claims" in cue or cue.startswith("document")


def _ridge(cue: str) -> float:
    is_context = cue.startswith(("before", "after", "under", "led")) and "claims" not in cue
    return CONTEXT_RIDGE if is_context else RIDGE


def as_text(table: Weights) -> str:
    """The lines of `weights.txt`, with the leanings added."""
    lines = []
    for cue in sorted({*table, *LEANINGS}):
        row = Counter(table.get(cue))
        row.update(LEANINGS.get(cue))
        entries = [f"{topic}={row[topic]}" for topic in TOPICS if abs(row[topic]) >= SMALLEST_WEIGHT]
        if entries:
            lines.append(f"{cue}\t{' '.join(entries)}\n")
    return "".join(lines)


def weighted_examples(real: list[data.Example]) -> list[tuple[data.Example, int]]:
    wordings = list(data.wordings())
    written = list(data.passages("passages.txt"))
    written += with_neutral_text(wordings + written)
    return [(example, TRUSTED) for example in wordings + real] + [(example, 1) for example in written]


def main() -> None:
    parser = data.policy_options(__doc__)
    arguments = parser.parse_args()
    real = list(data.real_documents("real.txt", arguments.documents)) if arguments.documents else []
    for stance, fewest in FEWEST_REAL.items():
        found = sum(example.stances == {stance} for example in real)
        if found < fewest:
            parser.error(
                f"the fit needs {fewest} real documents that are {stance}, and --documents has {found}; "
                "collect them with `python -m bench.policy_examples --documents FOLDER`"
            )
    if arguments.corpora:
        real += data.corpus(arguments.corpora)
    examples = weighted_examples(real)
    text = as_text(fit([sample_of(example, worth) for example, worth in examples]))
    Path(weighing.__file__).with_name("weights.txt").write_text(text, "utf-8")
    print(f"{len(text.splitlines()):,} cues from {len(examples):,} documents, {len(real):,} of them real")


if __name__ == "__main__":
    main()
