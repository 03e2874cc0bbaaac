"""Fit the weights of `policy`'s cues, and write them into the package.

One logistic regression for each topic. A document is labelled and its sentences are not, so it takes the weight of its
weightiest sentence. The settings were chosen by cross-validation, with each repository in one fold.
"""

from collections import Counter
from pathlib import Path

import numpy as np
from scipy import sparse

from bench import policy_examples as data
from bench.measure import options
from outrider.engine.policy import weighing
from outrider.engine.policy.claims import BANS
from outrider.engine.policy.markup import read_blocks
from outrider.engine.policy.places import Kind, confirm_kind, kind_of
from outrider.engine.policy.pointers import rule_pointers
from outrider.engine.policy.reading import statements_of
from outrider.engine.policy.verdict import OBLIGATIONS

TOPICS = weighing.TOPICS
STEPS, STEP_SIZE, LASSO, RIDGE, DROPOUT = 300, 0.08, 0.3, 3, 0.4
CONTEXT_RIDGE = 20
"""Stiffer, because the neighbours of a sentence in a long document are mostly noise."""
FEWEST_DOCUMENTS = 3
SMALLEST_WEIGHT = 5
"""In hundredths."""
TRUSTED = 5
"""How many written passages a real document, or one that the tests hold, is worth."""
# Added after fitting: a frame that fits is seldom wrong, and the world mentions AI without a rule more than these do.
LEANINGS = {
    **{f"banned claims {claim}": {"ban": 300} for claim in BANS},
    **{f"sentence claims {condition}": {condition: 200} for condition in OBLIGATIONS},
    "document claims permission": {"ban": -100},
    "refuses nothing": {"ban": -150},
    "names no writer": {"ban": -300},
    "claims something": {"rule": 200},
    "document welcome": {"limit": -200},
    "always": {"rule": -150},
}


def cues(example: data.Example) -> list[set[str]]:
    kind = confirm_kind(kind_of(example.path) or Kind.GUIDE, example.path, example.text)
    statements = list(statements_of(read_blocks(example.text), kind))
    return list(weighing.cues_of(statements, kind, defers=any(rule_pointers(example.path, statements))))


def targets(example: data.Example) -> list[float]:
    """For each topic 1, 0, or NaN where the label does not say."""

    def truth(yes: set[str], no: set[str]) -> float:
        return 1 if example.stances <= yes else 0 if example.stances <= no else np.nan

    dutiless = truth(set(), {"silent", "welcome"})
    has_conditions = example.stances == {"conditional"} and example.conditions is not None
    return [
        truth({"banned"}, {"conditional", "welcome", "silent", "unclear"}),
        truth({"banned", "conditional", "welcome"}, {"silent"}),
        truth({"conditional"}, {"welcome"}),
        *(condition in example.conditions if has_conditions else dutiless for condition in OBLIGATIONS),
    ]


def fit(documents: list[list[set[str]]], wanted: np.ndarray, worth: np.ndarray) -> dict[str, Counter[str]]:
    counts = Counter(cue for document in documents for cue in set().union(*document))
    names = sorted(cue for cue, count in counts.items() if count >= FEWEST_DOCUMENTS)
    columns = {name: column for column, name in enumerate(names)}
    rows = [
        sorted(columns[cue] for cue in sentence if cue in columns) for document in documents for sentence in document
    ]
    seen = sparse.csr_array((np.ones(sum(map(len, rows))), np.concatenate(rows), np.cumsum([0, *map(len, rows)])))
    sizes = np.array(list(map(len, documents)))
    starts, owner = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
    known, wanted = ~np.isnan(wanted) * worth[:, None], np.nan_to_num(wanted)
    # The frames were written for many of these documents. Fitting without them too keeps the other cues in use.
    unframed = np.array(["claims" not in name and not name.startswith("document") for name in names])[seen.indices]
    is_context = [name.startswith(("before", "after", "under", "led")) and "claims" not in name for name in names]
    ridge = np.where(is_context, CONTEXT_RIDGE, RIDGE)[:, None]
    chance = np.random.default_rng(0)
    weights, momentum, scale = np.zeros((3, len(names), len(TOPICS)))
    for step in range(1, STEPS + 1):
        gradient = ridge * weights
        for visible in (True, unframed):
            seen.data = (chance.random(seen.nnz) > DROPOUT) * visible / (1 - DROPOUT)
            sums = seen @ weights
            best = np.maximum.reduceat(sums, starts)
            shares = np.exp(sums - best[owner])
            shares /= np.add.reduceat(shares, starts)[owner]
            gradient += seen.T @ (shares * ((1 / (1 + np.exp(-best)) - wanted) * known)[owner])
        momentum, scale = 0.9 * momentum + 0.1 * gradient, 0.99 * scale + 0.01 * gradient**2
        size = STEP_SIZE * (1 - step / (STEPS + 1)) / (np.sqrt(scale / (1 - 0.99**step)) + 1)
        weights -= size * momentum / (1 - 0.9**step)
        weights = np.sign(weights) * np.maximum(abs(weights) - size * LASSO, 0)
    hundredths = np.rint(100 * weights).astype(int).tolist()
    return {name: Counter(dict(zip(TOPICS, row, strict=True))) for name, row in zip(names, hundredths, strict=True)}


def main() -> None:
    parser = options(__doc__)
    arguments = parser.parse_args()
    if not (arguments.corpora and arguments.clones):
        parser.error("without the real documents of --corpora and --clones, the weights would invent bans")
    trusted = [*data.wordings(), *data.corpus(arguments.corpora), *data.real_documents("real.txt", arguments.clones)]
    examples = [(each, TRUSTED) for each in trusted] + [(each, 1) for each in data.passages("passages.txt")]
    read = [(found, targets(example), worth) for example, worth in examples if (found := cues(example))]
    documents, wanted, worth = zip(*read, strict=True)
    table = fit(list(documents), np.array(wanted, float), np.array(worth))
    for cue, leaning in LEANINGS.items():
        table[cue].update(leaning)
    rows = {
        cue: " ".join(f"{topic}={weight}" for topic, weight in row.items() if abs(weight) >= SMALLEST_WEIGHT)
        for cue, row in table.items()
    }
    lines = [f"{cue}\t{row}\n" for cue, row in rows.items() if row]
    Path(weighing.__file__).with_name("weights.txt").write_text("".join(lines), "utf-8")
    print(f"{len(lines):,} cues from {len(examples):,} documents")


if __name__ == "__main__":
    main()
