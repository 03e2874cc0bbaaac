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
    rf"https?://(?:[^/@]*@)?(?P<host>{_HOST}(?::\d{{1,5}})?)/(?P<path>[^?#]*).*",
    rf"(?:ssh|git)://(?:[^/@]*@)?(?P<host>{_HOST})(?::\d+)?/(?P<path>.*)",
    rf"[^/@]+@(?P<host>{_HOST}):/?(?P<path>.*)",
    rf"(?P<host>[a-z0-9-]+\.{_HOST})/(?P<path>[^?#]*).*",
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
    address = next(filter(None, (re.fullmatch(form, text, re.IGNORECASE) for form in _ADDRESSES)), None)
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


def remote_of(clone: StrPath | Git) -> Remote | None:
    """The GitHub repository that a clone contributes to, chosen as `gh` chooses it.

    That is the one of `gh repo set-default`, else `upstream`, `github`, `origin` or any other remote.
    """
    git = clone if isinstance(clone, Git) else Git.find(clone)
    listing = git.attempt("config", "--null", "--get-regexp", r"^remote\..*\.(url|gh-resolved)$").stdout if git else b""
    settings = dict(entry.partition("\n")[::2] for entry in os.fsdecode(listing).split("\0"))
    chosen = (key.removesuffix(".gh-resolved") for key in settings if key.endswith(".gh-resolved"))
    others = (key.removesuffix(".url") for key in settings)
    for section in (*chosen, "remote.upstream", "remote.github", "remote.origin", *others):
        address = settings.get(f"{section}.url", "")
        # Those with two accounts give each an SSH alias, such as `github.com-work`.
        address = re.sub(r"(?i)^((?:ssh://)?git@)github(?:\.com)?(?:[-_][\w-]+)?(?=[:/])", r"\1github.com", address)
        remote = parse_remote(address) if ":" in address else None
        if remote and (is_cloud(remote.host) or remote.host == default_host()):
            # `base` means the remote itself, and a name means its parent.
            return remote._replace(name=parse_repo_name(settings.get(f"{section}.gh-resolved")) or remote.name)
    return None
