"""The proof of a change that `check` has read, under the commands that the user gave now or earlier."""

import dataclasses
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Literal, TypedDict

from msgspec.structs import replace

from outrider.engine.check.model import Patch
from outrider.engine.check.proof import Proof
from outrider.engine.redaction import redact_secrets
from outrider.errors import InputError, SourceError
from outrider.sources.changes import Change
from outrider.sources.files import StrPath
from outrider.sources.git import Git
from outrider.sources.progress import Progress, no_progress

__all__ = ["RunOptions", "proof_of_change", "remember_commands"]


class RunOptions(TypedDict, total=False):
    """Whether and how to run the tests."""

    run: bool | Literal["remembered"]
    """`remembered` runs nothing, and gives the result of an earlier run on the same patch if there is one."""
    test_cmd: str | None
    setup: str | None
    """These two are remembered for a repository without `init`. An empty one is forgotten, and found anew."""
    all_tests: bool
    timeout: float | None
    sandbox: bool
    rerun: bool
    progress: Progress
    is_cancelled: Callable[[], bool]
    prover: Callable[[Patch], Proof]
    """For a caller that has an environment of its own. It takes the place of all the other options."""


def proof_of_change(git: Git | None, change: Change, patch: Patch, options: RunOptions, folder: StrPath) -> Proof:
    """`folder` is the one that the user named, which may be a project inside the repository."""
    if prover := options.get("prover"):
        return prover(patch)
    run = options.get("run", False)
    if not run:
        _refuse_options_of_run(options)
        return Proof(status="not-run", reason="--run runs them")
    if run == "remembered":
        return _remembered_proof(git, change)
    if git is None or change.base is None:
        return Proof(status="unknown", reason="there is no base commit to run them on; give the diff's repository")
    return _run_tests(git, change, patch, options, folder)


def _refuse_options_of_run(options: RunOptions) -> None:
    for name in ("test_cmd", "setup", "all_tests", "timeout", "rerun"):
        if options.get(name):
            raise InputError(f"--{name.replace('_', '-')} has an effect only with --run; add that")


def _remembered_proof(git: Git | None, change: Change) -> Proof:
    from outrider.sources.edits import read_edits
    from outrider.store.proofs import PROOFS, patch_key

    missing = Proof(status="not-run", reason="`check --run` has not been run on this patch")
    if git is None or change.base is None:
        return missing
    try:
        stored = PROOFS.get(patch_key(change.base, read_edits(git, change)))
    except SourceError:
        return missing
    return replace(stored.proof, remembered=True) if stored else missing


def _run_tests(git: Git, change: Change, patch: Patch, options: RunOptions, folder: StrPath) -> Proof:
    from outrider.engine.check.fates import old_test_fates
    from outrider.harness.shell import require_timeout
    from outrider.sources.edits import UnusablePatchError, read_edits
    from outrider.store.projects import ProjectCommands, read_project
    from outrider.workflows.proof.plans import DEFAULT_TIMEOUT, ProofSettings
    from outrider.workflows.proof.prove import prove

    assert change.base is not None
    require_timeout(options.get("timeout"))
    try:
        edits = read_edits(git, change)
    except UnusablePatchError as error:
        return Proof(status="unknown", reason=str(error))
    known = read_project(git) or ProjectCommands()
    test, setup = options.get("test_cmd"), options.get("setup")
    commands = known.replaced_by(test, setup)
    settings = ProofSettings(
        commands=commands,
        all_tests=options.get("all_tests", False),
        timeout=options.get("timeout") or DEFAULT_TIMEOUT,
        sandbox=options.get("sandbox", True),
        rerun=options.get("rerun", False),
        progress=options.get("progress", no_progress),
        is_cancelled=options.get("is_cancelled", lambda: False),
    )
    fates = old_test_fates(patch)
    proof = prove(git, change.base, edits, fates, settings)
    if proof.status == "unknown" and (test or setup) and (prefix := _way_into(git, folder)):
        # Commands run from the root, but someone who works in a subfolder writes them for that folder.
        inside = known.replaced_by(test and prefix + test, setup and prefix + setup)
        second = prove(git, change.base, edits, fates, dataclasses.replace(settings, commands=inside))
        if second.status != "unknown":
            proof, commands = second, inside
    # A command that did not work is not kept, but forgetting one always is.
    if commands != known and (proof.status != "unknown" or not (test or setup)):
        return replace(proof, notes=(*proof.notes, *remember_commands(git, *commands)))
    return proof


def _way_into(git: Git, folder: StrPath) -> str:
    """Return the start of a shell line that leads from the root to a folder. It is empty for the root itself."""
    path = Path(folder).resolve()
    if git.root not in path.parents:
        return ""
    return f"cd {shlex.quote(path.relative_to(git.root).as_posix())} && "


def remember_commands(git: Git, test: str | None, setup: str | None) -> list[str]:
    """Store a repository's commands. Return a note if that was not possible."""
    from outrider.store.init import read_initialized
    from outrider.store.projects import ProjectCommands, save_project

    # The hooks run the stored commands, so an agent that checks one file must not narrow them.
    if read_initialized(git):
        return ["the commands hold for this run only; give them to `outrider init` to keep them"]
    if any(command and redact_secrets(command) != command for command in (test, setup)):
        return ["the commands were not remembered, because one seems to hold a credential"]
    try:
        save_project(git, ProjectCommands(test, setup))
    except SourceError as error:
        return [f"the commands were not remembered: {error}"]
    return []
