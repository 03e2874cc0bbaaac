"""Whether a change needs an entry in the changelog, and where it goes.

Many projects have a changelog that only a release touches, so what merged changes did counts most.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec.structs import replace

from outrider.engine.conventions.project import (
    GITHUB_FOLDERS,
    PastCommit,
    ProjectFiles,
    find_sentences,
    find_setting,
    is_negated,
)
from outrider.engine.problems import Problem
from outrider.engine.records import Record
from outrider.engine.toolchain.languages import language_of
from outrider.engine.toolchain.roles import describe_file, is_source, is_test

__all__ = ["Changelog", "changelog_problems", "entry_among", "find_changelog"]

_FILE_NAME = re.compile(
    r"(?:change[-_]?log|changes|history|news|release[-_]?notes|whats[-_]?new|unreleased)"
    r"(?:[-_.][\w.-]{1,20})?(?:\.(?:md|markdown|rst|txt|adoc))?"
)
_FOLDER_NAME = re.compile(
    r"\.changeset|\.?chang(?:es|elogs?)(?:\.d)?|changelog[-_]\w+|\.chloggen|news(?:\.d)?|newsfragments"
    r"|release[-_]?notes|whats[-_]?new|upcoming_changes"
)
_TOWNCRIER_FRAGMENT = re.compile(r"\+|\d+\.[a-z]+\.|\d+\.(?:bugfix|feature)")
_UNRELEASED = re.compile(r"^[#\[ ]*unreleased\b", re.IGNORECASE | re.MULTILINE)
_NOT_AN_ENTRY = re.compile(r"\..*|_.*|readme.*|config\.json|.*template.*|index\..*|credits.*")

_MENTION = re.compile(r"(?i)change ?log|changeset|(?:changes|history|news)\.\w|news (?:fragment|entry|file)|whats-new")
_REQUEST = re.compile(r"(?i)\b(?:add(?:ed)?|updated?|include[ds]?|created?|write|needs?|must|documented|run)\b")
_CI_CHECK = re.compile(r".*(?:check|require|enforce|verify)[-_]?(?:change|news).*\.ya?ml|change\w+[-_]check\.ya?ml")

_HOUSEKEEPING = re.compile(
    r"\W*(?:chore|ci|build|docs?|tests?|tst|style|refactor\w*|maint|mnt|typ\w*|revert|bump|release|prepare|merge|move"
    r"|perf|rename|clean\w*|simplify|tidy|upgrade|internal|ruff|lint|pre-commit)\b"
    r"|.*\b(?:typos?|docstrings?|comments?|documentation|spelling|lint(?:er|ing|s)?|clippy|mypy|ruff|typing|flaky"
    r"|type (?:hint|annotation)s?|refactor\w*|no.changelog|skip.(?:changelog|news))\b",
    re.IGNORECASE,
)
_USER_FACING = re.compile(r"\b(?:fix(?:e[sd])?|bug|feat|add|support|allow|handle|prevent|deprecate)\b", re.IGNORECASE)

_CHANGES_COUNTED = 40
_FEWEST_CHANGES = 5
# An entry is required where this share of changes has one.
_REQUIRED_SHARE = 0.75
# It is worth a mention from this share on, if the guide asks for one.
_CUSTOMARY_SHARE = 0.3


class Changelog(Record, frozen=True):
    kind: Literal["file", "fragment"]
    path: str
    """The file to add an entry to, or the folder, ending in `/`, to add a file to."""
    example: str
    """The path of an existing fragment, or else empty."""
    source: str
    """Why an entry is expected."""
    is_required: bool = True
    """False if the project asks for entries, and yet merges many changes without one."""

    @property
    def instruction(self) -> str:
        if self.kind == "file":
            return f"Add an entry to {self.path}."
        like = f", like {self.example}" if self.example else ""
        return f"Add a file with a changelog entry to {self.path}{like}."


def find_changelog(files: ProjectFiles, guides: Mapping[str, str], merged: Sequence[PastCommit]) -> Changelog | None:
    """Return where a change's entry goes, or None if the project expects none of its contributors."""
    changes = [commit for commit in merged if not commit.by_bot and _needs_entry(commit.paths, commit.subject)]
    changes = changes[:_CHANGES_COUNTED]
    entries = [entry for commit in changes if (entry := entry_among(commit.paths))]
    request = _find_request(files, guides)
    if len(changes) < _FEWEST_CHANGES:
        return _from_files(files, request)
    share = len(entries) / len(changes)
    if share < (_CUSTOMARY_SHARE if request else _REQUIRED_SHARE):
        return None
    counted = f"{len(entries)} of the last {len(changes)} fixes and features have one"
    changelog = _from_entries(files, entries, f"{request}; {counted}" if request else counted)
    return replace(changelog, is_required=share >= _REQUIRED_SHARE)


def changelog_problems(changelog: Changelog, paths: Sequence[str], claim: str) -> list[Problem]:
    """Return a warning if a fix or a feature comes without an entry."""
    if not changelog.is_required or entry_among(paths):
        return []
    if not any(_needs_entry(paths, subject) for subject in claim.split("\n")):
        return []
    detail = f"The patch has no changelog entry, and the project expects one ({changelog.source})."
    return [Problem("changelog_missing", "warning", "", 0, detail, changelog.instruction)]


def _needs_entry(paths: Sequence[str], subject: str) -> bool:
    """Return whether a change is one that users would notice, as far as its paths and its subject show."""
    if _HOUSEKEEPING.match(subject) or not any(map(is_source, paths)):
        return False
    return not subject or bool(_USER_FACING.search(subject)) or any(map(is_test, paths))


def entry_among(paths: Sequence[str]) -> str | None:
    """Return the first of these paths that is a changelog or one of its fragments."""
    for path in paths:
        folders, name = posixpath.split(path.lower())
        if language_of(name) or _NOT_AN_ENTRY.fullmatch(name):
            continue
        if _FILE_NAME.fullmatch(name) or any(map(_FOLDER_NAME.fullmatch, folders.split("/"))):
            kind = describe_file(path)
            if not kind.is_test and not kind.is_copy:
                return path
    return None


def _find_request(files: ProjectFiles, guides: Mapping[str, str]) -> str:
    """Return the place where the project asks for an entry, or nothing."""
    for sentence in find_sentences(guides, _MENTION):
        if _REQUEST.search(sentence.text) and not is_negated(sentence.text):
            return f"asked in {sentence.place}"
    workflow = find_setting(files, _CI_CHECK)
    return f"checked by {workflow}" if workflow else ""


def _from_entries(files: ProjectFiles, entries: Sequence[str], source: str) -> Changelog:
    """Changes that each wrote a file of their own wrote fragments."""
    fragments = [entry for entry in entries if not _FILE_NAME.fullmatch(posixpath.basename(entry).lower())]
    if 2 * len(set(fragments)) <= len(entries):
        return Changelog("file", Counter(entries[:10]).most_common(1)[0][0], "", source)
    # Fragments may be sorted into a folder for each part of the project.
    folder = Counter(map(posixpath.dirname, fragments)).most_common(1)[0][0]
    if 2 * sum(posixpath.dirname(fragment) == folder for fragment in fragments) < len(fragments):
        folder = posixpath.dirname(folder) or folder
    existing = (path for path in fragments if posixpath.basename(path) in files.entries(posixpath.dirname(path)))
    return Changelog("fragment", f"{folder}/", next(existing, fragments[0]), source)


def _from_files(files: ProjectFiles, request: str) -> Changelog | None:
    """With too little history to count, go by the guide, or by a place that waits for entries."""
    paths = [folder + name for folder in (*GITHUB_FOLDERS, "doc/") for name in files.entries(folder)]
    for path in paths:
        if path.endswith("/") and (changelog := _fragment_folder(files, path, request)):
            return changelog
    for path in paths:
        if not path.endswith("/") and (changelog := _changelog_file(files, path, request)):
            return changelog
    return None


def _changelog_file(files: ProjectFiles, path: str, request: str) -> Changelog | None:
    if not entry_among([path]):
        return None
    if request:
        return Changelog("file", path, "", request)
    if _UNRELEASED.search((files.read(path) or "")[:2000]):
        return Changelog("file", path, "", f"{path} has a section for unreleased changes")
    return None


def _fragment_folder(files: ProjectFiles, folder: str, request: str) -> Changelog | None:
    name = posixpath.basename(folder[:-1]).lower()
    if not _FOLDER_NAME.fullmatch(name):
        return None
    entries = [entry for entry in files.entries(folder) if entry_among([folder + entry])]
    if not _holds_fragments(name, entries, is_asked=bool(request)):
        return None
    example = folder + entries[-1] if entries else ""
    return Changelog("fragment", folder, example, request or f"{folder} collects fragments")


def _holds_fragments(folder_name: str, entries: Sequence[str], *, is_asked: bool) -> bool:
    if folder_name.startswith(".") or folder_name.endswith((".d", "fragments")):
        return True
    if any(map(_TOWNCRIER_FRAGMENT.match, entries)):
        return True
    # A folder such as `changes/` may hold the notes of past releases instead, named by version.
    return is_asked and not any(re.search(r"\d\.\d", entry) for entry in entries)
