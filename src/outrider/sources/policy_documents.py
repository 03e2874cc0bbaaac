"""Finding a repository's policy: the usual files, the files that they link to, and its owner's shared files."""

import posixpath
import re
from collections import deque
from urllib.parse import unquote

from msgspec.structs import replace

from outrider.engine.policy.classifier import Pointer, classify
from outrider.engine.policy.places import Kind, is_document, is_worth_listing, kind_of
from outrider.engine.policy.verdict import PolicyVerdict, Unread, strictest
from outrider.errors import SourceError
from outrider.sources.trees import Tree

__all__ = ["PolicySearch"]

MAX_FOLDERS = 16
MAX_DOCUMENTS = 24
_MAX_DEPTH = 4
_HOSTED_FILE = re.compile(r"https?://[^/]+/[^/]+/(?P<repo>[^/]+)/(?:-/)?(?:blob|tree|src/branch)/[^/]+/(?P<path>.+)")
_PAGE_ENDINGS = ("", ".md", ".rst", "/README.md", "/index.md", "/index.rst")


class PolicySearch:
    """One search of one tree. `prefix` goes before every path that it reports."""

    def __init__(self, tree: Tree, prefix: str = "") -> None:
        self._tree = tree
        self._prefix = prefix
        self._verdicts: list[PolicyVerdict] = []
        self._failed = False

    def usual_documents(self) -> dict[str, Kind]:
        """The files whose names and places suggest a policy, the likeliest first."""
        found: dict[str, Kind] = {}
        folders, listed = deque([""]), 0
        while folders:
            folder = folders.popleft()
            listed += 1
            if listed > MAX_FOLDERS:
                self._skip(folder, f"only {MAX_FOLDERS} folders are searched")
                continue
            for name in self._entries(folder):
                path = folder + name
                if name.endswith("/"):
                    if path.count("/") <= _MAX_DEPTH and is_worth_listing(path[:-1]):
                        folders.append(path)
                elif (kind := kind_of(path)) and (path.count("/") < 2 or kind <= Kind.TEMPLATE or "ai" in name.lower()):
                    found[path] = kind
        return dict(sorted(found.items(), key=lambda item: item[1]))

    def read(self, documents: dict[str, Kind], *, follow_guides: bool = True) -> PolicyVerdict:
        """The verdict of these documents and of those that they link to."""
        queue, seen, texts = deque(documents.items()), set(documents), set()
        for count in range(len(documents) + MAX_DOCUMENTS):
            if not queue:
                break
            path, kind = queue.popleft()
            if count >= MAX_DOCUMENTS:
                self._skip(path, f"only {MAX_DOCUMENTS} documents are read")
                continue
            text = self._text(path)
            if not text or text in texts:  # CLAUDE.md is often a symlink to AGENTS.md
                continue
            texts.add(text)
            verdict, pointers = classify(self._prefix + path, text, kind)
            self._verdicts.append(verdict)
            for pointer in pointers:
                if not (pointer.to_rule or follow_guides):
                    continue
                target = self._resolve(path, pointer)
                if target is None:
                    self._verdicts.append(pointer.unfollowed())
                elif target not in seen and (pointer.to_rule or kind_of(target) or kind <= Kind.GUIDE):
                    seen.add(target)
                    (queue.appendleft if pointer.to_rule else queue.append)((target, kind_of(target) or Kind.GUIDE))
        verdict = strictest(self._verdicts)
        return replace(verdict, stance="unclear") if self._failed and verdict.allowed else verdict

    def _resolve(self, origin: str, pointer: Pointer) -> str | None:
        """The document of this tree that a link names."""
        target = unquote(re.split("[#?]", pointer.target)[0])
        if hosted := _HOSTED_FILE.fullmatch(target):
            places = [hosted["path"]]
        elif pointer.is_outside:
            return None
        else:
            places = [posixpath.join(posixpath.dirname(origin), target), target]
        for place in places:
            stem = posixpath.normpath(place).lstrip("/").removesuffix(".html")
            for path in (stem + ending for ending in _PAGE_ENDINGS if is_document(stem + ending)):
                folder, name = posixpath.split(path)
                for entry in self._entries(folder) if not path.startswith("..") else ():
                    if entry.lower() == name.lower():
                        return posixpath.join(folder, entry)
        return None

    def _entries(self, folder: str) -> list[str]:
        try:
            return self._tree.entries(folder.removesuffix("/"))
        except SourceError as error:
            self._fail(folder or ".", error)
            return []

    def _text(self, path: str) -> str | None:
        try:
            return self._tree.read(path)
        except SourceError as error:
            self._fail(path, error)
            return None

    def _fail(self, path: str, error: SourceError) -> None:
        self._failed = True
        self._skip(path, str(error))

    def _skip(self, path: str, reason: str) -> None:
        self._verdicts.append(PolicyVerdict(skipped=(Unread(self._prefix + path, reason),)))
