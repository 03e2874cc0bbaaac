"""Labelled documents for `policy`: passages written for the purpose, and real ones from the corpus or from clones."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bench.measure import find_clone
from outrider.sources.git import Git
from outrider.sources.trees import CommitTree
from tests.policy import test_wordings as held

DATA = Path(__file__).with_name("policy_data")
_PATHS = {
    "C": "CONTRIBUTING.md",
    "P": "AI_POLICY.md",
    "R": "README.md",
    "A": "AGENTS.md",
    "T": ".github/pull_request_template.md",
}


class Example(NamedTuple):
    path: str
    text: str
    stances: set[str]
    """More than one if careful readers could disagree."""
    conditions: set[str] | None
    """None if they were not labelled."""


def _example(path: str, text: str, label: str) -> Example:
    """A label is its stances, joined by `/`, and then perhaps `:` and the exact conditions, joined by commas."""
    stances, labelled, conditions = label.partition(":")
    return Example(path, text, set(stances.split("/")), set(conditions.split(",")) - {""} if labelled else None)


def passages(name: str) -> Iterator[Example]:
    """Lines of `LABEL|PATH|TEXT`."""
    for line in (DATA / name).read_text("utf-8").splitlines():
        label, path, text = line.split("|", 2)
        yield _example(_PATHS.get(path, path), text.replace("\\n", "\n"), label)


def wordings() -> Iterator[Example]:
    """The passages that the tests hold the classifier to."""
    for stance, path, lines in held.SECTIONS:
        for text, _, conditions in (line.partition(" => ") for line in lines.strip().split("\n")):
            yield _example(path, text.replace("\\n", "\n"), f"{stance}:{conditions.replace(' ', ',')}".rstrip(":"))
    for stance, templates in (("banned", held.REFUSALS), ("conditional", held.QUALIFIED_REFUSALS)):
        yield from (
            _example(_PATHS["C"], text, stance) for each in templates for text in sorted({*held.sentences(each)})
        )


def corpus(corpora: Path) -> Iterator[Example]:
    folder = corpora / "policies"
    for row in map(json.loads, (folder / "labels.jsonl").read_text("utf-8").splitlines()):
        text = (folder / row["dir"] / row["path"]).read_text("utf-8")
        yield Example(row["path"], text, {row["stance"]}, set(row["conditions"]))


def real_documents(name: str, clones: Path) -> Iterator[Example]:
    """Lines of `LABEL|REPOSITORY|COMMIT|PATH`. Those whose commit is not under `clones` are left out."""
    for line in (DATA / name).read_text("utf-8").splitlines():
        label, repo, commit, path = line.split("|")
        git = (clone := find_clone(clones, repo)) and Git.open(clone)
        if git and git.find_commit(commit) and (text := CommitTree(git, commit).read(path)):
            yield _example(path, text, label)
