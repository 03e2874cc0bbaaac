"""Running git on a repository without running anything of the repository's own."""

import os
import re
import subprocess
from collections.abc import Mapping
from copy import copy
from functools import cache, cached_property
from pathlib import Path
from typing import Self

from outrider.errors import InputError, SourceError
from outrider.sources.files import StrPath

__all__ = ["Git", "detached_environment", "split_fields"]

# Each of these would let a repository's configuration start a program, or reach the network.
_SAFE_SETTINGS = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "diff.ignoreSubmodules": "dirty",
    "gc.auto": "0",
    "log.showSignature": "false",
    "maintenance.auto": "false",
    "protocol.allow": "never",
}
# The user's own taste in output must not change what outrider reads, so these are git's defaults, without colour.
_PLAIN_OUTPUT = {
    "color.diff": "never",
    "color.grep": "never",
    "color.ui": "never",
    "core.quotePath": "false",
    "diff.algorithm": "myers",
    "diff.context": "3",
    "diff.indentHeuristic": "true",
    "diff.interHunkContext": "0",
    "diff.mnemonicPrefix": "false",
    "diff.noprefix": "false",
    "diff.orderFile": os.devnull,
    "diff.relative": "false",
    "diff.renameLimit": "1000",
    "diff.renames": "true",
    "diff.submodule": "short",
    "diff.suppressBlankEmpty": "false",
    "grep.column": "false",
    "grep.lineNumber": "false",
    "grep.patternType": "basic",
    "i18n.logOutputEncoding": "UTF-8",
    "log.date": "default",
    "log.decorate": "false",
    "log.follow": "false",
    "log.showRoot": "true",
    "submodule.recurse": "false",
}
# These would make git refuse a file, misname a message's encoding, or keep part of a scratch index in the repository.
_PLAIN_WRITING = {"core.safecrlf": "false", "core.splitIndex": "false", "i18n.commitEncoding": "UTF-8"}
# These variables do the same harm as settings, and `git -c` passes settings on to a hook that outrank ours.
_OUTPUT_VARIABLES = (
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIFF_OPTS",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
)
_OLDEST_VERSION = (2, 31)
"""An older git ignores settings that come through the environment, and so all of the above."""

_SAFE_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
_DIFFING_COMMANDS = ("diff", "diff-files", "diff-index", "diff-tree", "log", "show")
_GUARDS = dict.fromkeys(_DIFFING_COMMANDS, ("--no-ext-diff", "--no-textconv")) | {
    # No setting can undo `blame.ignoreRevsFile`, and blame fails where the file that it names is missing.
    "blame": ("--no-textconv", "--no-ignore-revs-file"),
}
_FILTERING_COMMANDS = {"add", "apply", "checkout", "diff", "diff-files", "diff-index", "hash-object", "status"}
_FILTERING_COMMANDS |= {"update-index"}
_REPOSITORY_VARIABLES = {
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
}


def split_fields(output: bytes) -> list[str]:
    """Split the output of a git command that was given `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def detached_environment() -> dict[str, str]:
    """The environment without the variables that tie git to one repository, as they do inside a git hook."""
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


class Git:
    """One repository. `root` is the top of its work tree, or the repository itself if it is bare."""

    def __init__(self, root: StrPath, *, bare: bool = False, variables: Mapping[str, str] | None = None) -> None:
        self.root = Path(root)
        self.bare = bare
        self.variables = dict(variables or {})

    @classmethod
    def find(cls, folder: StrPath) -> Self | None:
        """The repository that holds this folder, or None. Raises `InputError` if there is no such folder."""
        if not Path(folder).is_dir():
            raise InputError(f"{os.fspath(folder)} is not a folder; give the path of a repository")
        found = cls(folder).attempt("rev-parse", "--absolute-git-dir", "--is-inside-work-tree", "--show-cdup")
        if found.returncode:
            if b"not a git repository" in found.stderr:
                return None
            raise _failure("rev-parse", folder, found.stderr)
        git_folder, in_work_tree, *upwards = os.fsdecode(found.stdout).split("\n")
        if in_work_tree == "true":
            return cls(Path(folder).resolve().joinpath(upwards[0]).resolve())
        return cls(git_folder, bare=True)

    @classmethod
    def open(cls, folder: StrPath) -> Self:
        """The repository that holds this folder. Raises `InputError` if there is none."""
        git = cls.find(folder)
        if git is None:
            raise InputError(f"{os.fspath(folder)} is not in a git repository; give the path of one")
        return git

    def with_variables(self, variables: Mapping[str, str]) -> Self:
        """Return the same repository with more variables for every command, such as those of a scratch index."""
        view = copy(self)  # It keeps what has already been asked of git.
        view.variables = {**self.variables, **variables}
        return view

    @cached_property
    def common_folder(self) -> Path:
        """The git folder that all of the repository's work trees share."""
        return (self.root / os.fsdecode(self.run("rev-parse", "--git-common-dir")).removesuffix("\n")).resolve()

    def run(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        """The output of a command. Raises `SourceError` if it fails."""
        done = self.attempt(*arguments, stdin=stdin, env=env)
        if done.returncode:
            raise _failure(arguments[0], self.root, done.stderr)
        return done.stdout

    def text(self, *arguments: str) -> str:
        return self.run(*arguments).decode(errors="replace").strip()

    def attempt(
        self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        """Run a command whose failure is an answer."""
        with self.start(*arguments, env=env) as process:
            output, errors = process.communicate(stdin)
        return subprocess.CompletedProcess(arguments, process.returncode, output, errors)

    def start(self, command: str, *arguments: str, env: Mapping[str, str] | None = None) -> subprocess.Popen[bytes]:
        """Start a command with pipes on all three streams."""
        _check_version()
        settings = _SAFE_SETTINGS | _PLAIN_OUTPUT | _PLAIN_WRITING
        if command in _FILTERING_COMMANDS:
            settings |= self._disabled_filters
        line = ["git", "-C", os.fspath(self.root), command, *_GUARDS.get(command, ()), *arguments]
        pipe = subprocess.PIPE
        # Under `safe.bareRepository=explicit`, which Copilot CLI sets, git does not find a bare repository by itself.
        own = {"GIT_DIR": os.path.abspath(self.root)} if self.bare else {}
        environment = _environment(settings, {**own, **self.variables, **(env or {})})
        return subprocess.Popen(line, stdin=pipe, stdout=pipe, stderr=pipe, env=environment)

    def untracked_files(self) -> list[str]:
        """Return the files that git neither tracks nor ignores."""
        return split_fields(self.run("ls-files", "-z", "--others", "--exclude-standard"))

    def find_commit(self, revision: str) -> str | None:
        found = self.attempt("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        return None if found.returncode else found.stdout.decode().strip()

    def commit(self, revision: str) -> str:
        """The id of a commit. Raises `InputError` if the revision names none."""
        commit = self.find_commit(revision)
        if commit is None:
            raise InputError(f"{revision!r} is not a commit in {self.root}; give a branch, a tag or a commit id")
        return commit

    @cached_property
    def _disabled_filters(self) -> dict[str, str]:
        """Blank the filters that the repository defines. The user's own, such as Git LFS, stay."""
        listing = self.attempt("config", "--null", "--show-scope", "--name-only", "--get-regexp", r"^filter\.")
        fields = os.fsdecode(listing.stdout).split("\0")
        scoped_keys = zip(fields[0::2], fields[1::2], strict=False)
        filters = {key.rpartition(".")[0] for scope, key in scoped_keys if scope in ("local", "worktree")}
        return {f"{name}.{step}": "" for name in filters for step in ("clean", "smudge", "process", "required")}


@cache
def _check_version() -> None:
    try:
        answer = subprocess.run(["git", "--version"], capture_output=True, stdin=subprocess.DEVNULL).stdout
    except FileNotFoundError as error:
        raise SourceError("git is not installed, or not on PATH") from error
    version = re.search(rb"(\d+)\.(\d+)", answer)
    if version is None or (int(version[1]), int(version[2])) < _OLDEST_VERSION:
        found = version[0].decode() if version else "of an unknown version"
        oldest = ".".join(map(str, _OLDEST_VERSION))
        raise SourceError(f"git {found} cannot be kept from running a repository's code; install git {oldest} or newer")


def _environment(settings: Mapping[str, str], extra: Mapping[str, str]) -> dict[str, str]:
    """Return git's environment, with these settings after any that it already holds."""
    environment = detached_environment()
    for name in _OUTPUT_VARIABLES:
        environment.pop(name, None)
    environment |= {**_SAFE_ENVIRONMENT, **extra}
    first = int(environment.get("GIT_CONFIG_COUNT") or 0)
    for index, (key, value) in enumerate(settings.items(), first):
        environment[f"GIT_CONFIG_KEY_{index}"] = key
        environment[f"GIT_CONFIG_VALUE_{index}"] = value
    environment["GIT_CONFIG_COUNT"] = str(first + len(settings))
    return environment


def _failure(command: str, folder: StrPath, errors: bytes) -> SourceError:
    return SourceError(f"git {command} failed in {os.fspath(folder)}: {errors.decode(errors='replace').strip()}")
