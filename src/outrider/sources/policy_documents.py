"""Finding a repository's policy: the usual files, and the files that they link to."""

import posixpath
import re
from collections import deque
from collections.abc import Iterator
from urllib.parse import unquote

from outrider.engine.policy.classifier import classify
from outrider.engine.policy.places import Kind, is_document, is_expected, is_worth_listing, kind_of
from outrider.engine.policy.pointers import Pointer
from outrider.engine.policy.verdict import PolicyVerdict, strictest
from outrider.engine.records import Unread
from outrider.errors import SourceError
from outrider.sources.trees import Tree

__all__ = ["PolicySearch"]

MAX_FOLDERS = 20
MAX_DOCUMENTS = 24
_MAX_DEPTH = 4
_HOSTED_FILE = re.compile(r"https?://[^/]+/[^/]+/(?!\.github/)[^/]+/(?:-/)?(?:blob|tree|src/branch)/[^/]+/(.+)")
_PAGE_ENDINGS = ("", ".md", ".rst", "/README.md", "/index.md", "/index.rst")


class PolicySearch:
    """One search of one tree."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._listings: dict[str, list[str]] = {}
        self._skipped: list[Unread] = []

    def usual_documents(self) -> dict[str, Kind]:
        """The files whose names and places suggest a policy, the likeliest first."""
        found = dict(self._walk(""))
        if not any(kind <= Kind.GUIDE for kind in found.values()):
            found |= self._walk("src")  # where mdBook keeps its pages
        return dict(sorted(found.items(), key=lambda item: item[1]))

    def _walk(self, top: str) -> Iterator[tuple[str, Kind]]:
        folders = deque([top])
        while folders:
            folder = folders.popleft()
            for path in (posixpath.join(folder, name) for name in self._entries(folder)):
                if path.endswith("/"):
                    if path.count("/") <= _MAX_DEPTH and is_worth_listing(path[:-1]):
                        folders.append(path[:-1])
                elif (kind := kind_of(path)) and is_expected(path, kind):
                    yield path, kind

    def read(self, documents: dict[str, Kind], *, follow_guides: bool = True) -> PolicyVerdict:
        """The verdict of these documents and of those that they link to."""
        queue, seen = deque(documents.items()), set(documents)
        texts: list[str | None] = []
        verdicts = []
        while queue and len(texts) < MAX_DOCUMENTS:
            path, kind = queue.popleft()
            text = self._text(path)
            texts.append(text)
            if not text or texts.count(text) > 1:  # CLAUDE.md is often a symlink to AGENTS.md
                continue
            verdict, pointers = classify(path, text, kind)
            verdicts.append(verdict)
            for pointer in (pointer for pointer in pointers if pointer.to_rule or follow_guides):
                target = self._resolve(path, pointer)
                if target is None:
                    verdicts.append(pointer.unfollowed())
                elif target not in seen and (pointer.to_rule or kind_of(target) or kind <= Kind.GUIDE):
                    seen.add(target)
                    (queue.appendleft if pointer.to_rule else queue.append)((target, kind_of(target) or Kind.GUIDE))
        self._skipped += (Unread(path, f"only {MAX_DOCUMENTS} documents are read") for path, _ in queue)
        return strictest([*verdicts, PolicyVerdict(skipped=tuple(self._skipped))])

    def _resolve(self, origin: str, pointer: Pointer) -> str | None:
        """The document of this tree that a link names."""
        target = unquote(re.split("[#?]", pointer.target)[0])
        if pointer.is_outside:  # a project often links to its own files by their web address
            hosted = _HOSTED_FILE.fullmatch(target)
            places = [hosted[1]] if hosted and (hosted[1] != origin or "#" in pointer.target) else []
        else:
            places = [posixpath.join(posixpath.dirname(origin), target), target]
        for place in places:
            stem = posixpath.normpath(place).lstrip("/").removesuffix(".html")
            for path in (stem + ending for ending in _PAGE_ENDINGS if not stem.startswith("..")):
                folder, name = posixpath.split(path)
                for entry in self._entries(folder) if is_document(path) else ():
                    if entry.lower() == name.lower():
                        return posixpath.join(folder, entry)
        return None

    def _entries(self, folder: str) -> list[str]:
        parent, name = posixpath.split(folder)
        if folder.count("/") > 2 * _MAX_DEPTH or (folder and f"{name}/" not in self._entries(parent)):
            return []
        if folder not in self._listings:
            self._listings[folder] = []
            if len(self._listings) > MAX_FOLDERS:
                self._skipped.append(Unread(f"{folder}/", f"only {MAX_FOLDERS} folders are searched"))
                return []
            try:
                self._listings[folder] = self._tree.entries(folder)
            except SourceError as error:
                self._fail(f"{folder or '.'}/", error)
        return self._listings[folder]

    def _text(self, path: str) -> str | None:
        try:
            return self._tree.read(path)
        except SourceError as error:
            self._fail(path, error)
            return None

    def _fail(self, path: str, error: SourceError) -> None:
        self._skipped.append(Unread(path, str(error)))
