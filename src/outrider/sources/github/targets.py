"""What a user means by a target: a path, `owner/name` or a GitHub address."""

import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from outrider.engine.names import RepoName, parse_repo_name
from outrider.errors import InputError
from outrider.sources.files import StrPath
from outrider.sources.git import Git
from outrider.sources.github.hosts import default_host, is_cloud

__all__ = ["Remote", "parse_remote", "parse_target", "remote_of"]

_HOST = r"[a-z0-9][a-z0-9.-]*"
# The forms that git and gh accept: a URL, scp's `user@host:path`, and `host/owner/name`.
_ADDRESSES = (
    re.compile(rf"https?://(?:[^/@]*@)?(?P<host>{_HOST}(?::\d{{1,5}})?)/(?P<path>[^?#]*).*", re.IGNORECASE),
    re.compile(rf"(?:ssh|git)://(?:[^/@]*@)?(?P<host>{_HOST})(?::\d+)?/(?P<path>.*)", re.IGNORECASE),
    re.compile(rf"[^/@]+@(?P<host>{_HOST}):/?(?P<path>.*)", re.IGNORECASE),
    re.compile(rf"(?P<host>[a-z0-9-]+\.{_HOST})/(?P<path>[^?#]*).*", re.IGNORECASE),
)


class Remote(NamedTuple):
    """A repository on a host, and the place in it that an address points to."""

    host: str
    name: RepoName
    issue_number: int | None = None
    ref: str | None = None
    path: str = ""
    """The file of a `/blob/REF/PATH` address."""

    def __str__(self) -> str:
        """The shortest target that names the repository."""
        return self.name if self.host == default_host() else f"https://{self.host}/{self.name}"


def parse_target(target: StrPath) -> Path | Remote:
    """A file or folder if there is one of that name, or else a repository on GitHub. Raises `InputError` if neither."""
    text = os.fspath(target)
    if os.path.exists(text):
        return Path(text)
    remote = parse_remote(text) if isinstance(target, str) else None
    if remote is None:
        raise InputError(f"{text} is not a file, a folder, owner/name or a GitHub address; check the spelling")
    return remote


def parse_remote(text: str) -> Remote | None:
    text = text.strip()
    if name := parse_repo_name(text.removesuffix("/").removesuffix(".git")):
        return None if "." in name.partition("/")[0] else Remote(default_host(), name)
    address = next(filter(None, (form.fullmatch(text) for form in _ADDRESSES)), None)
    parts = address["path"].strip("/").split("/") if address else []
    name = parse_repo_name("/".join(parts[:2]).removesuffix(".git"))
    if address is None or name is None:
        return None
    host = re.sub(r"^(?:www|ssh)\.(?=github\.com$)", "", address["host"].lower())
    match parts[2:]:
        case ["issues", number, *_] if re.fullmatch(r"[0-9]{1,15}", number):
            return Remote(host, name, issue_number=int(number))
        case ["blob" | "raw", ref, *path] if path:
            return Remote(host, name, ref=unquote(ref), path=unquote("/".join(path)))
    return Remote(host, name)


def remote_of(folder: StrPath) -> Remote | None:
    """The GitHub repository that a clone contributes to: `upstream` before `origin`, as in a fork, then the others."""
    git = Git.find(folder)
    listing = git.attempt("config", "--null", "--get-regexp", r"^remote\..*\.url$").stdout if git else b""
    addresses = dict(entry.partition("\n")[::2] for entry in os.fsdecode(listing).split("\0"))
    for key in ("remote.upstream.url", "remote.origin.url", *addresses):
        remote = parse_remote(addresses[key]) if ":" in addresses.get(key, "") else None
        if remote and (is_cloud(remote.host) or remote.host == default_host()):
            return remote
    return None
