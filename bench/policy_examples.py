"""Labelled documents for `policy`. Run this module to collect the real ones, which are not kept here.

    python -m bench.policy_examples --documents FOLDER [--clones PATH]

Each document is copied from its clone under --clones, or else fetched from GitHub, which needs a token for this many.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bench.measure import find_clone, options
from outrider.engine.names import RepoName
from outrider.errors import SourceError
from outrider.sources.git import Git
from outrider.sources.github.client import GitHub, NotFoundError
from outrider.sources.github.tree import GitHubTree
from outrider.sources.trees import CommitTree
from outrider.workflows.github import connect
from tests.policy import test_wordings as held

DATA = Path(__file__).with_name("policy_data")
REAL_SETS = ("real.txt", "real_held_out.txt")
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
    repo: str = ""
    """Empty for a passage that was written for the purpose."""


class RealDocument(NamedTuple):
    label: str
    repo: str
    commit: str
    path: str

    def file(self, documents: Path) -> Path:
        return documents / self.repo.replace("/", "+") / self.commit / self.path


def policy_options(description: str | None) -> argparse.ArgumentParser:
    parser = options(description)
    parser.add_argument("--documents", type=Path, help="the folder that `python -m bench.policy_examples` fills")
    return parser


def _example(path: str, text: str, label: str, repo: str = "") -> Example:
    """A label is its stances, joined by `/`, and then perhaps `:` and the exact conditions, joined by commas."""
    stances, is_labelled, names = label.partition(":")
    conditions = set(names.split(",")) - {""} if is_labelled else None
    return Example(path, text, set(stances.split("/")), conditions, repo)


def passages(name: str) -> Iterator[Example]:
    """Lines of `LABEL|PATH|TEXT`."""
    for line in (DATA / name).read_text("utf-8").splitlines():
        label, path, text = line.split("|", 2)
        yield _example(_PATHS.get(path, path), text.replace("\\n", "\n"), label)


def wordings() -> Iterator[Example]:
    """The passages that the tests hold the classifier to."""
    for wording in held.WORDINGS:
        yield Example(wording.path, wording.text, {wording.stance}, wording.conditions)
    for stance, templates in (("banned", held.REFUSALS), ("conditional", held.QUALIFIED_REFUSALS)):
        for template in templates:
            for text in sorted(set(held.sentences(template))):
                yield _example(_PATHS["C"], text, stance)


def corpus(corpora: Path) -> Iterator[Example]:
    folder = corpora / "policies"
    for row in map(json.loads, (folder / "labels.jsonl").read_text("utf-8").splitlines()):
        text = (folder / row["dir"] / row["path"]).read_text("utf-8")
        yield Example(row["path"], text, {row["stance"]}, set(row["conditions"]), row["repo"])


def listed(name: str) -> list[RealDocument]:
    """Lines of `LABEL|REPOSITORY|COMMIT|PATH`."""
    return [RealDocument(*line.split("|")) for line in (DATA / name).read_text("utf-8").splitlines()]


def real_documents(name: str, documents: Path) -> Iterator[Example]:
    """The listed documents that have been collected."""
    for document in listed(name):
        if document.file(documents).is_file():
            text = document.file(documents).read_bytes().decode()
            yield _example(document.path, text, document.label, document.repo)


def _read(document: RealDocument, clones: Path | None, github: GitHub | None) -> str | None:
    if clone := find_clone(clones, document.repo):
        git = Git.open(clone)
        if git.find_commit(document.commit):
            return CommitTree(git, document.commit).read(document.path)
    try:
        return github and GitHubTree(github, RepoName(document.repo), document.commit).read(document.path)
    except NotFoundError:
        return None


def collect(documents: Path, clones: Path | None, github: GitHub | None) -> None:
    """Save each listed document that is not there yet."""
    for name in REAL_SETS:
        wanted = listed(name)
        for document in wanted:
            file = document.file(documents)
            if not file.exists() and (text := _read(document, clones, github)):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(text.encode())
        print(f"{name}: {sum(each.file(documents).exists() for each in wanted)} of {len(wanted)} documents")


def main() -> None:
    parser = policy_options(__doc__)
    parser.add_argument("--offline", action="store_true", help="read only the clones")
    arguments = parser.parse_args()
    if not arguments.documents:
        parser.error("give the folder to fill with --documents")
    if arguments.offline:
        collect(arguments.documents, arguments.clones, None)
        return
    try:
        with connect() as github:
            collect(arguments.documents, arguments.clones, github)
    except SourceError as error:
        sys.exit(f"{error}. What was collected is kept, so the command can be run again.")


if __name__ == "__main__":
    main()
