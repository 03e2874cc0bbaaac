"""A client for GitHub with the user's token and the cache of answers."""

import math
from collections.abc import Sequence

from outrider.engine.issues import Listing
from outrider.errors import InputError
from outrider.sources.exports import read_exports
from outrider.sources.files import StrPath
from outrider.sources.github.client import Answer, GitHub
from outrider.sources.github.hosts import find_host, find_token
from outrider.sources.github.listings import fetch_user_pulls
from outrider.sources.progress import Progress, no_progress
from outrider.store.cache import KeyedCache

__all__ = ["connect", "user_pulls"]


def connect(host_name: str | None = None, progress: Progress = no_progress, deadline: float = math.inf) -> GitHub:
    """A client for this host, or the default one. Use it in a `with` block."""
    host = find_host(host_name)
    return GitHub(host, find_token(host), KeyedCache("http", Answer), progress, deadline=deadline)


def user_pulls(login: str, files: Sequence[StrPath] | StrPath, host_name: str | None, progress: Progress) -> Listing:
    """The pull requests in saved exports, whoever wrote them, or without `files` those of this user on GitHub."""
    if not files:
        with connect(host_name, progress) as github:
            return fetch_user_pulls(github, login)
    listing = read_exports((), files)
    if listing.issues and not listing.pulls:
        raise InputError("the export holds only issues; save it with `gh pr list --state all`")
    if listing.pulls and not any(pull.author for pull in listing.pulls):
        raise InputError("the export names no author; save it with --json number,author,state,createdAt,closedAt,url")
    return listing
