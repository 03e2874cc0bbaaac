"""Is this patch fit to submit?"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypedDict, Unpack

from msgspec.structs import replace

from outrider.engine.check.authorship import sign_of_ai
from outrider.engine.check.cheats import TaskText
from outrider.engine.check.files import PatchFile
from outrider.engine.check.findings import Acceptance
from outrider.engine.check.judge import CheckInputs, judge_patch
from outrider.engine.check.model import Patch
from outrider.engine.check.proof import proof_problems
from outrider.engine.check.pull_request import Draft
from outrider.engine.check.secrets import leaks_in_history, leaks_in_index, leaks_in_names, leaks_in_words, other_leaks
from outrider.engine.check.verdict import CheckResult
from outrider.engine.config import GoalSpec
from outrider.engine.conventions import convention_problems
from outrider.engine.documents import load_yaml
from outrider.engine.issues import Listing
from outrider.engine.policy.verdict import PolicyVerdict
from outrider.engine.problems import Problem
from outrider.engine.records import Unread
from outrider.errors import InputError, SourceError
from outrider.sources.bases import BaseTree
from outrider.sources.changes import Change, locate_diff, read_branch, read_diff
from outrider.sources.commits import read_staged
from outrider.sources.files import StrPath, as_list, input_name, read_text
from outrider.sources.git import Git
from outrider.sources.token_scan import already_in_base, scan_binary_hunks, scan_unread_files
from outrider.sources.trees import MAX_DOCUMENT_BYTES
from outrider.workflows.conventions import commit_conventions
from outrider.workflows.proof.of_change import RunOptions, proof_of_change
from outrider.workflows.rules import RepoRules, clone_rules
from outrider.workflows.settings import find_operator_file, load_operator_policy

__all__ = ["CheckOptions", "CheckResult", "FoundChange", "check", "check_change", "read_change"]

_NO_REPOSITORY = "the diff's repository is not at hand; give its path to apply its AI policy, settings and dependencies"
_LONGEST_DESCRIPTION = 20_000


class PatchOptions(TypedDict, total=False):
    """Which patch to judge. By default it is the work tree, with its new files, against the merge base."""

    base: str | None
    head: str | None
    """A commit to judge in place of the work tree."""
    staged: bool
    diff: StrPath | None
    """A diff's file. Without a `repo`, the current folder is used only if the diff was made from it."""
    diff_text: str | None


class DraftOptions(TypedDict, total=False):
    """What the pull request will say. What is not given is unknown, and never held against the patch."""

    title: str | None
    description: str | None
    commit_messages: Iterable[str] | str
    """These follow the messages that are found in the branch or the diff."""
    labels: Iterable[str] | str | None
    login: str


class CheckOptions(PatchOptions, DraftOptions, RunOptions, total=False):
    issues: Iterable[StrPath] | StrPath
    """Exports in which to look for competing pull requests."""
    accept: Iterable[str] | str
    """Findings that fail nothing, each as `CODE`, `CODE:GLOB` or `CODE:GLOB:LINE`."""
    detect_ai: bool
    """Apply the AI policy and the goal spec only if the patch shows AI authorship. By default they always apply."""


class FoundChange(NamedTuple):
    git: Git | None
    change: Change
    notes: list[str]
    folder: StrPath = "."
    """The folder that the user named, which may be a project inside the repository."""
    findings: Sequence[Problem] = ()
    """What the caller has found beside the change."""
    task: TaskText | None = None
    """What the change was meant to do, if the caller set the task."""


def check(repo: StrPath | None = None, **options: Unpack[CheckOptions]) -> CheckResult:
    """Judge a branch or a diff by its changed lines and by the repository's rules.

    `CheckOptions` describes the keywords. Raises `InputError` for a diff that does not parse.
    """
    for name in options.keys() - CheckOptions.__optional_keys__:
        raise TypeError(f"check() got an unexpected keyword argument {name!r}")
    return check_change(read_change(repo, options), options)


def check_change(found: FoundChange, options: CheckOptions, listing: Listing | None = None) -> CheckResult:
    """Judge a change that has been read already. A `listing` of issues and pull requests stands in for any export."""
    acceptances = [*map(Acceptance.parse, as_list(options.get("accept", ()))), *_configured_acceptances()]
    git, change = found.git, found.change
    tree = BaseTree(git, change.base) if git and change.base else None
    rules = _read_rules(found)
    listing = listing or _read_listing(as_list(options.get("issues", ())))
    operator = load_operator_policy()

    draft = _draft(options, change, git, listing)
    description = (draft.description or "")[:_LONGEST_DESCRIPTION]
    is_ai_work, authorship_notes = _judge_authorship(found, draft) if options.get("detect_ai") else (True, [])
    goal = rules.goal.spec if is_ai_work else GoalSpec()
    patch = Patch(list(map(PatchFile, change.files)), draft.claim, description, tree, goal.blocked_paths)
    proof = proof_of_change(git, change, patch, options, found.folder)
    # A remembered result can only stand against a patch that it showed to be broken.
    needs_proof = patch.claims_a_fix and options.get("run") != "remembered"
    other_findings = [
        *found.findings,
        *_hidden_secrets(found, patch, draft),
        *_ignored_conventions(found, draft),
        *proof_problems(proof, claims_a_fix=needs_proof),
    ]
    warnings = (*rules.goal.warnings, *rules.manifest.warnings, *listing.notes, *operator.warnings)
    inputs = CheckInputs(
        patch=patch,
        draft=draft,
        base=change.base,
        policy=rules.policy,
        goal=goal,
        manifest=rules.manifest.spec,
        has_manifest=rules.manifest.path is not None,
        proof=proof,
        listing=listing,
        slop_threshold=operator.spec.slop_threshold,
        acceptances=acceptances,
        skipped=[Unread(path, reason) for path, reason in change.skipped.items()],
        notes=(*found.notes, *authorship_notes, *warnings),
        folder=str(git.root) if git else None,
        is_ai_work=is_ai_work,
        other_findings=other_findings,
        task=found.task,
    )
    return judge_patch(inputs)


def read_change(repo: StrPath | None, options: PatchOptions) -> FoundChange:
    """Read the branch or the diff that the options name."""
    if options.get("diff") is None and options.get("diff_text") is None:
        return _read_branch(repo, options)
    return _read_diff(repo, options)


def _read_branch(repo: StrPath | None, options: PatchOptions) -> FoundChange:
    head, staged = options.get("head"), options.get("staged", False)
    if head and staged:
        raise InputError("give either --head or --staged, not both")
    git = Git.open(repo or ".")
    change = read_branch(git, options.get("base"), head=head, staged=staged)
    notes = [] if change.files else ["nothing has changed since the base; --base names another"]
    return FoundChange(git, change, notes, repo or ".")


def _diff_text(options: PatchOptions) -> tuple[str, str]:
    """Return the diff's name in messages, and its text."""
    path, text = options.get("diff"), options.get("diff_text")
    names_branch = options.get("base") or options.get("head") or options.get("staged")
    if names_branch or (path is not None and text is not None):
        raise InputError("give one diff, and no --base, --head or --staged with it")
    if path is not None:
        return input_name(path), read_text(path)
    return "the diff", text or ""


def _read_diff(repo: StrPath | None, options: PatchOptions) -> FoundChange:
    name, text = _diff_text(options)
    change = read_diff(text, name)
    git = _current_repository() if repo is None else Git.find(repo)
    fits = git is not None and locate_diff(git, change, is_trusted=repo is not None)
    if change.base is None:
        return FoundChange(None, change, [])
    notes = [] if fits else [f"{name} does not apply to this repository, so only its hunks were read"]
    return FoundChange(git, change, notes, repo or ".")


def _draft(options: DraftOptions, change: Change, git: Git | None, listing: Listing) -> Draft:
    labels = options.get("labels")
    draft = Draft(
        title=options.get("title"),
        description=options.get("description"),
        commit_messages=[*change.messages, *as_list(options.get("commit_messages", ()))],
        commits=change.commits,
        labels=None if labels is None else as_list(labels),
        login=options.get("login", ""),
    )
    # Asking git for the name takes time, and only `owner/name#1` and addresses need it.
    if "/" in draft.text:
        return replace(draft, repo_name=_repo_name(git, listing))
    return draft


def _judge_authorship(found: FoundChange, draft: Draft) -> tuple[bool, list[str]]:
    """Return whether the patch shows AI authorship, with a note that says so."""
    git, change = found.git, found.change
    authors: list[str] = []
    if git is not None and change.side != "diff" and change.history:
        commits = f"{change.base}..{change.tip}"
        authors = git.text("log", "--no-merges", "--format=%an <%ae>", commits, "--").splitlines()
    if sign := sign_of_ai(draft, authors):
        return True, [f"the patch is taken for AI work. {sign}"]
    return False, ["nothing shows that an AI made this patch, so the AI policy was not applied"]


def _current_repository() -> Git | None:
    """Nobody asked for it, so one that git refuses to open is no failure."""
    try:
        return Git.find(".")
    except SourceError:
        return None


def _read_rules(found: FoundChange) -> RepoRules:
    if found.git is None:
        return RepoRules(policy=PolicyVerdict("unclear", skipped=(Unread(".", _NO_REPOSITORY),)))
    return clone_rules(found.git, found.folder, base=found.change.base)


def _hidden_secrets(found: FoundChange, patch: Patch, draft: Draft) -> list[Problem]:
    """Return the credentials that would be sent though the lines of the net change do not show them."""
    git, change = found.git, found.change
    in_files = list(leaks_in_history(change.history))
    diffs = [*change.files, *(file for commit in change.history for file in commit.files)]
    in_files += leaks_in_names({file.path for file in diffs if not file.is_deleted})
    if change.side == "diff":
        in_files += scan_binary_hunks(git, change)
    elif git is not None:
        in_files += scan_unread_files(git, change)
    if git is not None and change.side == "work tree":
        in_files += leaks_in_index(read_staged(git))
    leaks = other_leaks(patch, [*in_files, *leaks_in_words(draft, change.history)])
    public: set[str] = set()
    if git is not None and change.base is not None:
        public = already_in_base(git, change.base, {leak.value for leak in leaks})
    return [leak.problem for leak in leaks if leak.value not in public]


def _ignored_conventions(found: FoundChange, draft: Draft) -> list[Problem]:
    """Return a warning for a changelog or a pull request template that the project expects and the patch ignores."""
    git, change = found.git, found.change
    if git is None or change.base is None or not change.files:
        return []
    conventions = commit_conventions(git, change.base).conventions
    return convention_problems(conventions, [file.path for file in change.files], draft.claim, draft.description)


def _configured_acceptances() -> list[Acceptance]:
    path = find_operator_file("check.yml")
    if path is None:
        return []
    try:
        match load_yaml(read_text(path, MAX_DOCUMENT_BYTES)):
            case None | {"accept": None}:
                return []
            case {"accept": list(entries)} if all(isinstance(entry, str) for entry in entries):
                return list(map(Acceptance.parse, entries))
        raise InputError("write it as `accept: [CODE, CODE:GLOB, ...]`")
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _read_listing(exports: list[StrPath]) -> Listing:
    if not exports:
        return Listing()
    from outrider.sources.exports import read_exports

    return read_exports(exports)


def _repo_name(git: Git | None, listing: Listing) -> str:
    from outrider.sources.github.targets import remote_of

    remote = remote_of(git) if git else None
    return remote.name if remote else next((item.repo for item in (*listing.issues, *listing.pulls) if item.repo), "")
