"""Is this patch fit to submit?"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import get_args

from msgspec import structs

from outrider.engine.check.conditions import ConditionCheck, check_conditions
from outrider.engine.check.files import File
from outrider.engine.check.findings import Acceptance
from outrider.engine.check.gate.collisions import find_collisions
from outrider.engine.check.gate.findings import Finding
from outrider.engine.check.gate.guidance import focus_guidance
from outrider.engine.check.gate.prediction import GatePrediction, predict_gate
from outrider.engine.check.gate.readiness import Proposal
from outrider.engine.check.gate.slop import ChangedFile, SlopAssessment, assess_slop
from outrider.engine.check.gate.text import has_validation_note
from outrider.engine.check.model import Patch
from outrider.engine.check.rules import find_faults
from outrider.engine.config import FocusManifest, GoalSpec, SlopBand
from outrider.engine.documents import load_yaml
from outrider.engine.issues import Link, Listing, PullRequest
from outrider.engine.paths import classify_path
from outrider.engine.policy.verdict import PolicyVerdict
from outrider.engine.problems import Problem
from outrider.engine.records import Record, Unread
from outrider.engine.references import extract_linked_issues
from outrider.engine.text import counted
from outrider.errors import InputError, SourceError
from outrider.sources.bases import BaseTree
from outrider.sources.changes import Change, locate_diff, read_branch, read_diff
from outrider.sources.files import StrPath, input_name, read_text
from outrider.sources.git import Git
from outrider.sources.trees import MAX_DOCUMENT_BYTES
from outrider.workflows.settings import find_operator_file, load_operator_policy

__all__ = ["CheckResult", "CompetingPull", "check"]

_NO_REPOSITORY = "the diff's repository is not at hand; give its path to apply its policy, manifest and dependencies"


class CompetingPull(Record, frozen=True):
    number: int
    title: str
    url: str
    risk: str
    """`high` if it closes the same issue or is nearly the same in title and files, else `medium`."""


class CheckResult(Record, frozen=True, kw_only=True):
    passed: bool
    failures: tuple[str, ...]
    """Each reason why it did not pass."""
    patch_findings: tuple[Problem, ...]
    accepted: tuple[Problem, ...]
    """The findings that the user accepts. They are not among `patch_findings`."""
    slop: SlopAssessment
    gate: GatePrediction
    guidance: tuple[Finding, ...]
    policy: PolicyVerdict
    conditions: tuple[ConditionCheck, ...]
    competing: tuple[CompetingPull, ...]
    base: str | None
    changed_files: tuple[ChangedFile, ...]
    skipped: tuple[Unread, ...]
    notes: tuple[str, ...]


def check(
    repo: StrPath | None = None,
    *,
    base: str | None = None,
    head: str | None = None,
    staged: bool = False,
    diff: StrPath | None = None,
    diff_text: str | None = None,
    title: str | None = None,
    description: str | None = None,
    commit_messages: Sequence[str] = (),
    labels: Sequence[str] | None = None,
    issues: Iterable[StrPath] = (),
    login: str = "",
    accept: Iterable[str] = (),
) -> CheckResult:
    """Judge a branch against its merge base, or a diff, by its changed lines and by the repository's rules.

    The branch is the work tree with its new files, or else `head` or what is `staged`. A diff is the file `diff` or
    the string `diff_text`; without `repo`, the current folder is used only if the diff was made from it.
    `commit_messages` follow those that are found. None for `title`, `description` or `labels` means unknown, which
    is never held against the patch. `issues` are exports in which to look for competing pull requests, and each of
    `accept` is `CODE`, `CODE:GLOB` or `CODE:GLOB:LINE`. Raises `InputError` for a diff that does not parse.
    """
    acceptances = [*map(Acceptance.parse, accept), *_configured_acceptances()]
    git, change, notes = _read_change(repo, base, head, staged, diff, diff_text)
    tree = BaseTree(git, change.base) if git and change.base else None
    policy, goal, manifest = _read_rules(tree, notes, is_new=git is not None)
    listing = _read_listing(list(issues))
    operator = load_operator_policy()

    messages = [*change.messages, *commit_messages]
    claim = title or "\n".join(message.partition("\n")[0][:200] for message in messages[:50])
    patch = Patch(list(map(File, change.files)), claim[:2000], (description or "")[:20_000], tree, goal.blocked_paths)
    findings = find_faults(patch)
    accepted = {finding for finding in findings if any(acceptance.covers(finding) for acceptance in acceptances)}

    files = tuple(map(_counted, patch.files))
    said = "\n".join((title or "", description or "", *messages))
    name = _repo_name(git, listing) if "/" in said else ""  # only `owner/name#1` and addresses need it
    linked = extract_linked_issues(said, name, allow_colon=True).numbers
    others = [pull for pull in listing.pulls if pull.head_commit not in change.commits]
    proposal = Proposal(
        repo_full_name=name,
        contributor_login=login,
        title=title,
        body=description,
        labels=labels,
        linked_issues=linked,
        changed_paths=[file.path for file in files],
        changed_line_count=sum(file.lines for file in files),
    )
    competing = _competing(proposal, claim, others)
    is_duplicate = any(pull.risk == "high" for pull in competing)
    slop_of = partial(assess_slop, description=description, commit_messages=messages, in_duplicate_cluster=is_duplicate)
    # The repository's gate counts every line, but documents and settings are ordinary work and no sign of slop.
    gate = predict_gate(structs.replace(proposal, slop_risk=slop_of(files).slop_risk), manifest, listing.issues, others)
    slop = slop_of([file for file in files if _can_be_slop(file.path)])
    issue_labels = [label for issue in listing.issues if issue.number in linked for label in issue.labels]
    conditions = check_conditions(policy.conditions, description, messages, issue_labels)
    reported = tuple(finding for finding in findings if finding not in accepted)
    failures = tuple(_failures(reported, slop, operator.spec.slop_threshold, gate, policy, conditions, goal))
    return CheckResult(
        passed=not failures,
        failures=failures,
        patch_findings=reported,
        accepted=tuple(finding for finding in findings if finding in accepted),
        slop=slop,
        gate=gate,
        guidance=_guidance(manifest, proposal),
        policy=policy,
        conditions=conditions,
        competing=competing,
        base=change.base,
        changed_files=files,
        skipped=tuple(_skipped(change, patch)),
        notes=(*notes, *listing.notes, *operator.warnings),
    )


def _read_change(
    repo: StrPath | None, base: str | None, head: str | None, staged: bool, diff: StrPath | None, diff_text: str | None
) -> tuple[Git | None, Change, list[str]]:
    if diff is None and diff_text is None:
        if head and staged:
            raise InputError("give either --head or --staged, not both")
        branch_git = Git.open(repo or ".")
        change = read_branch(branch_git, base, head=head, staged=staged)
        return branch_git, change, [] if change.files else ["nothing has changed since the base; --base names another"]
    if base or head or staged or (diff is not None and diff_text is not None):
        raise InputError("give one diff, and no --base, --head or --staged with it")
    name = "the diff" if diff is None else input_name(diff)
    change = read_diff(read_text(diff) if diff is not None else diff_text or "", name)
    git = Git.find(repo) if repo is not None else _current_repository()
    fits = git is not None and locate_diff(git, change, is_trusted=repo is not None)
    if change.base is None:
        return None, change, []
    return git, change, [] if fits else [f"{name} does not apply to this repository, so only its hunks were read"]


def _current_repository() -> Git | None:
    """Nobody asked for it, so one that git refuses to open is no failure."""
    try:
        return Git.find(".")
    except SourceError:
        return None


def _read_rules(
    tree: BaseTree | None, notes: list[str], *, is_new: bool
) -> tuple[PolicyVerdict, GoalSpec, FocusManifest]:
    """From the base, so that a patch cannot excuse itself."""
    if tree is None:
        unknown = PolicyVerdict("unclear", skipped=(Unread(".", _NO_REPOSITORY),))
        return PolicyVerdict() if is_new else unknown, GoalSpec(), FocusManifest()
    from outrider.workflows.rules import recall_rules

    rules = recall_rules(tree, tree.commit)
    notes += rules.goal.warnings + rules.manifest.warnings
    return rules.policy, rules.goal.spec, rules.manifest.spec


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


def _counted(file: File) -> ChangedFile:
    return ChangedFile(file.path, len(file.added), len(file.removed), file.diff.is_binary)


def _skipped(change: Change, patch: Patch) -> Iterable[Unread]:
    yield from (Unread(path, reason) for path, reason in change.skipped.items())
    for file in patch.files:
        if file.added and file.language != "settings" and not file.is_authored:
            yield Unread(file.path, "generated, vendored or a fixture, so not held to the rules for code")


def _can_be_slop(path: str) -> bool:
    kind = classify_path(path)
    return kind.is_code or kind.is_test or kind.is_padding


def _competing(proposal: Proposal, title: str, pulls: list[PullRequest]) -> tuple[CompetingPull, ...]:
    links = tuple(map(Link, proposal.linked))
    own = PullRequest(number=0, title=title, links=links, files=tuple(proposal.changed_paths))
    overlaps = ((pull, cluster) for pull in pulls for cluster in find_collisions((), (own, pull)).clusters)
    found = (CompetingPull(pull.number, pull.title, pull.url, cluster.risk) for pull, cluster in overlaps)
    return tuple(sorted(found, key=lambda pull: (pull.risk, pull.number)))


def _guidance(manifest: FocusManifest, proposal: Proposal) -> tuple[Finding, ...]:
    is_described = proposal.body is not None
    is_tested = any(classify_path(path).is_test for path in proposal.changed_paths)
    return focus_guidance(
        manifest,
        proposal.changed_paths,
        labels=proposal.labels,
        is_linked=bool(proposal.linked) if is_described else None,
        is_tested=is_tested or has_validation_note(proposal.body or "") if is_described else None,
    ).findings


def _failures(
    findings: Sequence[Problem],
    slop: SlopAssessment,
    threshold: SlopBand,
    gate: GatePrediction,
    policy: PolicyVerdict,
    conditions: Sequence[ConditionCheck],
    goal: GoalSpec,
) -> Iterable[str]:
    if not policy.allowed:
        yield "the repository bans AI work"
    if not goal.miner_enabled:
        yield "the repository's goal spec turns agents away"
    yield from (
        f"the policy's {condition.code} condition is broken" for condition in conditions if condition.status == "broken"
    )
    if errors := sum(finding.severity == "error" for finding in findings):
        yield f"{counted(errors, 'error')} in the changed lines"
    if gate.conclusion == "failure":
        yield "the repository's gate would fail"
    if get_args(SlopBand).index(slop.band) > get_args(SlopBand).index(threshold):
        yield f"slop is {slop.band}, above the threshold {threshold}"
