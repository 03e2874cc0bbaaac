"""A repository's files, read from GitHub a folder at a time."""

import posixpath
from urllib.parse import quote

from outrider.engine.names import RepoName
from outrider.engine.records import Record
from outrider.errors import SourceError
from outrider.sources.files import decode
from outrider.sources.github.client import GitHub, NotFoundError
from outrider.sources.trees import MAX_DOCUMENT_BYTES

__all__ = ["GitHubTree"]

_MAX_CONTENTS_ENTRIES = 1_000


class _EntryJson(Record, frozen=True):
    path: str
    type: str
    sha: str
    size: int = 0

    @property
    def is_folder(self) -> bool:
        return self.type in ("dir", "tree")


class _GitTree(Record, frozen=True):
    tree: list[_EntryJson]


class GitHubTree:
    """A `Tree` of the default branch, or of `ref`. It is empty if the repository is empty or missing.

    Listings are kept, so asking for a file that is not there costs no request.
    """

    def __init__(self, github: GitHub, name: RepoName, ref: str | None = None) -> None:
        self._github = github
        self._name = name
        self._ref = ref
        self._listings: dict[str, dict[str, _EntryJson]] = {}
        self._texts: dict[str, str] = {}

    def entries(self, folder: str = "") -> list[str]:
        listing = self._listing(folder.strip("/"))
        return sorted(f"{name}/" if entry.is_folder else name for name, entry in listing.items())

    def read(self, path: str) -> str | None:
        path = posixpath.normpath(path)
        entry = self._entry(path)
        if entry is None or entry.is_folder:
            return None
        if entry.size > MAX_DOCUMENT_BYTES:
            raise SourceError(f"{path} is larger than the limit of {MAX_DOCUMENT_BYTES:,} bytes")
        if path not in self._texts:
            answer = self._github.get(self._address(path), "application/vnd.github.raw+json", **self._query)
            self._texts[path] = decode(answer.body)
        return self._texts[path]

    @property
    def _query(self) -> dict[str, str]:
        return {"ref": self._ref} if self._ref else {}

    def _address(self, path: str) -> str:
        return f"/repos/{self._name}/contents/{quote(path)}".removesuffix("/")

    def _entry(self, path: str) -> _EntryJson | None:
        folder, _, name = path.rpartition("/")
        return self._listing(folder).get(name)

    def _listing(self, folder: str) -> dict[str, _EntryJson]:
        if folder not in self._listings:
            entry = self._entry(folder) if folder else _EntryJson("", "dir", self._ref or "HEAD")
            found = self._fetch_listing(folder, entry.sha) if entry and entry.is_folder else []
            self._listings[folder] = {posixpath.basename(entry.path): entry for entry in found}
        return self._listings[folder]

    def _fetch_listing(self, folder: str, sha: str) -> list[_EntryJson]:
        try:
            found = self._github.get(self._address(folder), **self._query).parse(list[_EntryJson])
        except NotFoundError:
            if folder:  # its parent lists it, so it is unknown and not absent
                raise
            return []
        if len(found) < _MAX_CONTENTS_ENTRIES:
            return found
        return self._github.get(f"/repos/{self._name}/git/trees/{quote(sha)}").parse(_GitTree).tree
