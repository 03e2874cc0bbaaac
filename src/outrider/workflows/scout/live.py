"""Gathering what scout judges from GitHub."""

from datetime import datetime

from msgspec.structs import replace

from outrider.engine.issues import Listing, Repository
from outrider.engine.names import RepoName
from outrider.engine.policy.fatigue import Fatigue, FatigueVerdict
from outrider.engine.policy.fatigue_cache import CacheEntry, create_cache_entry, resolve_fatigue
from outrider.engine.policy.verdict import PolicyVerdict
from outrider.engine.scout.backlog import Backlog
from outrider.engine.scout.exclusions import repository_objection
from outrider.engine.scout.shortlist import assess
from outrider.errors import SourceError
from outrider.sources.doc_changes import fetch_doc_changes
from outrider.sources.github import listings
from outrider.sources.github.client import GitHub
from outrider.sources.github.targets import Remote
from outrider.sources.github.tree import GitHubTree
from outrider.store.cache import KeyedCache
from outrider.workflows.rules import github_rules
from outrider.workflows.scout.gathered import FATIGUE_WINDOW, Gathered, measure_recent_fatigue

__all__ = ["gather_live"]

MAX_ISSUES_WITH_TOKEN = 3_000
MAX_ISSUES_WITHOUT_TOKEN = 500
_ONE_PAGE = 100


def gather_live(
    github: GitHub, repository: Repository, clone: str | None, max_issues: int | None, now: datetime
) -> Gathered:
    """Raises `SourceError` if the goal spec or the first page of issues cannot be read. Other failures are notes."""
    name = repository.name
    github.progress(f"Reading the AI policy of {name}", 0, None)
    tree = GitHubTree(github, name)
    rules = github_rules(github, repository, clone=clone, tree=tree)
    notes = list(rules.goal.warnings)
    most = max_issues or (MAX_ISSUES_WITH_TOKEN if github.has_token_for(name) else MAX_ISSUES_WITHOUT_TOKEN)
    takes_work = repository_objection(repository, rules.policy, rules.goal.spec) is None
    if not repository.has_issues:
        listing = Listing(notes=(_no_issues_note(repository),))
    elif takes_work:
        listing = _with_open_pulls(github, name, listings.fetch_open_issues(github, name, most), most)
    else:
        listing = listings.fetch_open_issues(github, name, min(most, _ONE_PAGE))
    notes += listing.notes
    if takes_work and listing.issues:
        policy = _with_fatigue(github, name, tree, rules.policy, now, notes)
    else:
        policy = resolve_fatigue(rules.policy, now, name, None, Fatigue)
    backlog = Backlog(repository, listing)
    assessments = [assess(issue, backlog) for issue in listing.issues]
    target = clone or str(Remote(github.host.name, name))  # A brief is better for having the code.
    gathered = Gathered(target, backlog, assessments, policy, rules.goal.spec, now, notes)
    if not github.has_token_for(name):
        gathered.github = github
        if github.authenticated:
            notes.append("its owner refuses your token, so it was read without one")
    return gathered


def _no_issues_note(repository: Repository) -> str:
    if repository.parent:
        return f"its issues are switched off; it is a fork, so try {repository.parent}"
    return "its issues are switched off, so it may track its work elsewhere"


def _with_open_pulls(github: GitHub, name: RepoName, listing: Listing, most: int) -> Listing:
    # REST's list of issues shows whether there are pull requests, but not which branch each is for.
    if not (github.has_token_for(name) or listing.pulls or listing.notes):
        return listing
    try:
        found = listings.fetch_open_pulls(github, name, most)
    except SourceError as error:
        return replace(listing, notes=(*listing.notes, f"the open pull requests could not be read: {error}"))
    pulls = {pull.number: pull for pull in (*listing.pulls, *found.pulls)}
    return replace(listing, pulls=tuple(pulls.values()), notes=(*listing.notes, *found.notes))


def _with_fatigue(
    github: GitHub, name: RepoName, tree: GitHubTree, policy: PolicyVerdict, now: datetime, notes: list[str]
) -> FatigueVerdict:
    """Measure the AI-policy fatigue, at most once a day. A failure is added to `notes`."""
    cache = KeyedCache("fatigue", CacheEntry)
    key = f"{github.host.rest_url} {name.lower()}"

    def measure() -> Fatigue:
        try:
            closed = listings.fetch_closed_pulls(github, name, _ONE_PAGE).pulls
            changes = fetch_doc_changes(github, name, tree, now - FATIGUE_WINDOW, now)
            fatigue = measure_recent_fatigue(closed, changes, now)
        except SourceError as error:
            notes.append(f"AI-policy fatigue could not be measured: {error}")
            return Fatigue()
        cache.put(key, create_cache_entry(name, fatigue, now))
        return fatigue

    return resolve_fatigue(policy, now, name, cache.get(key), measure)
