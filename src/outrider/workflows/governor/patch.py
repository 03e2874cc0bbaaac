"""Examining a pull request for the governor: the commits that it would send, and the issues that it would close."""

import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from outrider.engine.config import OperatorPolicy
from outrider.engine.governor.objections import Objection
from outrider.engine.governor.patches import fingerprint_patch, patch_objections
from outrider.engine.governor.proposals import ProposedPull, join_paths
from outrider.engine.governor.rules import SubmissionRules
from outrider.engine.governor.submission import Submission
from outrider.engine.issues import Issue, Listing
from outrider.engine.problems import errors_among
from outrider.engine.redaction import redact_secrets
from outrider.engine.references import issues_closed_in
from outrider.engine.text import counted, printable, shorten
from outrider.errors import InputError, OutriderError, SourceError
from outrider.sources.git import Git
from outrider.workflows.check import CheckOptions, CheckResult, check_change, read_change
from outrider.workflows.governor.rules import Destination, require_known_host

__all__ = ["ExaminedPull", "examine_pull"]

# The hook has 8 s for its whole answer.
_RIVAL_SECONDS = 4
_ISSUE_SECONDS = 2
_LONGEST_TITLE = 120


class ExaminedPull(NamedTuple):
    objections: list[Objection]
    proposal: ProposedPull
    issue: Issue | None
    evidence: str


def examine_pull(
    submission: Submission,
    destination: Destination,
    rules: SubmissionRules,
    policy: OperatorPolicy,
    now: datetime,
    known: Listing | None,
) -> ExaminedPull:
    """Put a branch through `check` as it is committed, because the work tree is not what GitHub gets."""
    git = destination.git
    if git is None:
        raise InputError("a pull request is checked in its clone; run this there, or give the clone's folder")
    branch, head = _find_head(git, submission)
    options = CheckOptions(
        base=_find_base(git, submission.base),
        head=head,
        title=submission.title,
        description=submission.description,
        labels=submission.labels,
        run="remembered",
    )
    found = read_change(git.root, options)
    closed_issues = _closed_issues([submission.title, submission.description, *found.change.messages], rules.repo)
    rivals, objections = _look_for_rivals(destination, closed_issues)
    known = known or Listing()
    result = check_change(found, options, Listing(known.issues, (*rivals.pulls, *known.pulls)))
    objections += patch_objections(result, rules, policy.slop_threshold)
    if not destination.is_related:
        detail = f"The patch was read from {git.root}, which does not seem to be a clone of {rules.repo}."
        objections.append(Objection("another_repository", "person", detail, "Run the command in its clone."))

    proposal = ProposedPull(
        time=now,
        repo=rules.repo,
        branch=printable(branch) or None,
        title=submission.title and printable(submission.title),
        paths=join_paths(printable(file.path) for file in found.change.files),
        predicted=result.gate.conclusion,
        fingerprint=fingerprint_patch(found.change.files),
    )
    # Only a guide that limits pull requests to certain issues makes the issue worth a request.
    issue = None
    if closed_issues and rules.policy.pull_requests:
        issue = _read_issue(destination, closed_issues[0], known)
    return ExaminedPull(objections, proposal, issue, _evidence(result, proposal))


def _evidence(result: CheckResult, proposal: ProposedPull) -> str:
    title = f'"{shorten(redact_secrets(proposal.title), _LONGEST_TITLE)}": ' if proposal.title else ""
    errors = len(errors_among(result.problems))
    findings = f"{counted(errors, 'error')} and {counted(len(result.problems) - errors, 'warning')}"
    return f"{title}{result.size}, with {findings}. {result.proof.summary}"


def _find_head(git: Git, submission: Submission) -> tuple[str, str]:
    """Return the name of the branch that will be sent, and the revision that it will then be."""
    current = git.attempt("symbolic-ref", "--quiet", "--short", "HEAD").stdout.decode(errors="replace").strip()
    named = (submission.head or "").rpartition(":")[2]  # gh writes a fork's branch as OWNER:BRANCH.
    branch = current if named in ("", "HEAD") else named
    existing = "HEAD" if branch == current else _first_ref(git, branch, f"origin/{branch}")
    # A branch that does not exist yet is one that the same line starts, from HEAD.
    if submission.commits and existing in ("HEAD", None):
        from outrider.sources.planned_commits import rehearse_commits

        return branch, rehearse_commits(git, submission.commits)
    return branch, existing or branch


def _closed_issues(texts: Sequence[str | None], repo: str) -> list[int]:
    numbers: list[int] = []
    for text in filter(None, texts):
        numbers += issues_closed_in(text, repo)
    return list(dict.fromkeys(numbers))


def _find_base(git: Git, name: str | None) -> str | None:
    if not name:
        return None
    return _first_ref(git, f"upstream/{name}", f"origin/{name}") or name


def _first_ref(git: Git, *names: str) -> str | None:
    return next(filter(git.find_commit, names), None)


def _look_for_rivals(destination: Destination, numbers: Sequence[int]) -> tuple[Listing, list[Objection]]:
    """Return the open pull requests that close the same issues, and an objection if some may have been missed."""
    if not numbers or destination.remote is None:
        return Listing(), []
    from outrider.workflows.rivals import RivalSearch, find_rivals

    try:
        require_known_host(destination.remote)
        search = find_rivals(destination.remote, numbers, _RIVAL_SECONDS)
    except SourceError as error:
        search = RivalSearch(failure=str(error))
    listing = Listing(pulls=search.pulls)
    if search.failure is None:
        return listing, []
    issues = ", ".join(f"#{number}" for number in numbers)
    detail = f"GitHub could not be searched for another pull request that closes {issues}: {search.failure}."
    return listing, [Objection("rivals_unknown", "person", detail, "A person must look for one.")]


def _read_issue(destination: Destination, number: int, known: Listing) -> Issue | None:
    """Return None if it cannot be read. A person then decides whether the guide accepts it."""
    with suppress(InputError):
        return known.issue(number)
    from outrider.sources.github.rest import fetch_issue
    from outrider.workflows.github import connect

    remote = destination.remote
    if remote is None:
        return None
    try:
        require_known_host(remote)
        with connect(remote.host, deadline=time.monotonic() + _ISSUE_SECONDS) as github:
            return fetch_issue(github, remote.name, number)
    except OutriderError:
        return None
