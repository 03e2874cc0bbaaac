"""What was lately added to a repository's contribution rules, from a clone's history or from GitHub's."""

from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct

from outrider.engine.names import RepoName
from outrider.engine.policy.fatigue import DocChange, is_policy_document
from outrider.engine.times import format_time, parse_time
from outrider.sources.git import Git
from outrider.sources.github.client import GitHub
from outrider.sources.trees import Tree

__all__ = ["fetch_doc_changes", "read_doc_changes"]

_MOST_CHANGES = 3
"""For each document."""


class _Person(Struct):
    date: str = ""


class _Facts(Struct):
    committer: _Person | None = None


class _File(Struct):
    filename: str
    patch: str = ""


class _Commit(Struct):
    sha: str
    commit: _Facts
    files: tuple[_File, ...] = ()


def read_doc_changes(git: Git, tree: Tree, since: datetime, until: datetime) -> Iterator[DocChange]:
    """A commit without a parent adds nothing here, since in a shallow clone it would seem to add everything."""
    window = (f"--since={format_time(since)}", f"--until={format_time(until)}", f"--max-count={_MOST_CHANGES}")
    layout = ("--min-parents=1", "--no-merges", "--patch", "--unified=0", "--format=%x00%cI")
    for path in _policy_documents(tree):
        log = git.attempt("log", *window, *layout, "--", f":(literal){path}").stdout.decode(errors="replace")
        for record in log.split("\0")[1:]:
            time, _, patch = record.partition("\n")
            yield DocChange(path, parse_time(time), _added_text(patch))


def fetch_doc_changes(
    github: GitHub, name: RepoName, tree: Tree, since: datetime, until: datetime
) -> Iterator[DocChange]:
    # Whole days, so that the address stays the same and its ETag is of use.
    window = {"since": f"{since:%Y-%m-%d}T00:00:00Z", "until": f"{until:%Y-%m-%d}T23:59:59Z"}
    for path in _policy_documents(tree):
        listing = github.get(f"/repos/{name}/commits", path=path, per_page=_MOST_CHANGES, **window)
        for listed in listing.parse(list[_Commit]):
            commit = github.get(f"/repos/{name}/commits/{listed.sha}").parse(_Commit)
            time = parse_time(commit.commit.committer and commit.commit.committer.date)
            yield from (
                DocChange(path, time, _added_text(file.patch)) for file in commit.files if file.filename == path
            )


def _policy_documents(tree: Tree) -> list[str]:
    paths = (folder + name for folder in ("", ".github/", "docs/") for name in tree.entries(folder))
    return list(filter(is_policy_document, paths))


def _added_text(patch: str) -> str:
    return "\n".join(line[1:] for line in patch.partition("@@")[2].split("\n") if line.startswith("+"))
