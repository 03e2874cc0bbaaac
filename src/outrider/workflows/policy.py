"""Is AI work welcome here?"""

import os
from pathlib import Path

from msgspec.structs import asdict

from outrider.engine.policy import PolicyVerdict
from outrider.engine.policy.classifier import classify_texts
from outrider.engine.policy.places import Kind, kind_of
from outrider.engine.records import Unread
from outrider.errors import InputError, SourceError
from outrider.sources.files import StrPath, read_text
from outrider.sources.github.targets import Remote, parse_target
from outrider.sources.policy_documents import PolicySearch
from outrider.sources.progress import Progress, no_progress
from outrider.sources.trees import GUIDE_FOLDERS, MAX_DOCUMENT_BYTES, FolderTree, Tree
from outrider.workflows.rules import folder_rules, github_rules

__all__ = ["TargetPolicy", "policy"]


class TargetPolicy(PolicyVerdict, frozen=True, kw_only=True):
    target: str
    """As it was given."""
    error: str | None = None
    """Why the target could not be read at all. The stance is then `unclear`."""


def policy(*targets: StrPath, progress: Progress = no_progress) -> list[TargetPolicy]:
    """Say for each target whether it accepts AI-made contributions, and on what conditions.

    A target is a file, a folder, `owner/name`, a GitHub URL or `-` for standard input. Raises `InputError` if one is
    none of these. A repository that cannot be fetched is `unclear`, and does not lose the others.
    """
    places = [Path("-") if target == "-" else parse_target(target) for target in targets]
    names, results = [os.fspath(target) for target in targets], []
    for done, (target, place) in enumerate(zip(names, places, strict=True)):
        progress(f"Reading {target}", done, len(targets))
        try:
            verdict = _remote_policy(place, progress) if isinstance(place, Remote) else _local_policy(place)
            results.append(TargetPolicy(**asdict(verdict), target=target))
        except SourceError as error:
            results.append(TargetPolicy("unclear", skipped=(Unread(".", str(error)),), target=target, error=str(error)))
    return results


def _local_policy(place: Path) -> PolicyVerdict:
    if place.is_dir():
        return folder_rules(place).policy
    text = read_text(place, MAX_DOCUMENT_BYTES)
    if "\0" in text:
        raise InputError(f"{place} is not text; give a document such as CONTRIBUTING.md, or a folder")
    if not place.is_file():
        return classify_texts({str(place): text})
    file = place.resolve()
    root = file.parent.parent if file.parent.name in GUIDE_FOLDERS else file.parent
    return _file_policy(FolderTree(root), file.relative_to(root).as_posix())


def _file_policy(tree: Tree, path: str) -> PolicyVerdict:
    return PolicySearch(tree).read({path: kind_of(path) or Kind.GUIDE}, follow_guides=False)


def _remote_policy(remote: Remote, progress: Progress) -> PolicyVerdict:
    from outrider.sources.github import rest
    from outrider.sources.github.tree import GitHubTree
    from outrider.workflows.github import connect

    with connect(remote.host, progress) as github:
        repository = rest.fetch_repository(github, remote.name)
        if not remote.path:
            return github_rules(github, repository).policy
        name = repository.name
        tree = GitHubTree(github, name, remote.ref)
        if tree.read(remote.path) is None:
            raise InputError(f"{name} has no file {remote.path} at {remote.ref}; check the address")
        return _file_policy(tree, remote.path)
