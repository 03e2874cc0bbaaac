"""Finding a repository's policy: the usual files, and the files that they link to."""

import posixpath
import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from operator import itemgetter
from urllib.parse import unquote

from outrider.engine.policy.classifier import classify
from outrider.engine.policy.places import (
    Kind,
    is_document,
    is_expected,
    is_translated_guide,
    is_unreadable_policy,
    is_worth_listing,
    kind_of,
)
from outrider.engine.policy.pointers import Pointer
from outrider.engine.policy.verdict import PolicyVerdict, strictest
from outrider.engine.records import Unread
from outrider.errors import SourceError
from outrider.sources.trees import Tree

__all__ = ["PolicySearch"]

MAX_FOLDERS = 40
MAX_DOCUMENTS = 24
_MAX_DEPTH = 4
_HOSTED_FILE = re.compile(r"https?://[^/]+/[^/]+/(?!\.github/)[^/]+/(?:-/)?(?:blob|tree|src/branch)/[^/]+/(.+)")
_PAGE_ENDINGS = ("", ".md", ".rst", "/README.md", "/index.md", "/index.rst")

# The default branch and the work tree mostly have the same documents.
_classify = lru_cache(maxsize=MAX_DOCUMENTS)(classify)


class PolicySearch:
    """One search of one tree."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._listings: dict[str, list[str]] = {}
        self._skipped: list[Unread] = []

    def usual_documents(self) -> dict[str, Kind]:
        """The files whose names and places suggest a policy, the likeliest first."""
        paths = list(self._walk(""))
        found = _expected(paths)
        if Kind.GUIDE not in found.values():
            found |= dict.fromkeys(filter(is_translated_guide, paths), Kind.GUIDE)
        if not any(kind <= Kind.GUIDE for kind in found.values()):
            found |= _expected(self._walk("src"))  # That is where mdBook keeps its pages.
        return dict(sorted(found.items(), key=itemgetter(1)))

    def read(self, documents: dict[str, Kind], *, follow_guides: bool = True) -> PolicyVerdict:
        """The verdict of these documents and of those that they link to or include."""
        queue = deque(documents.items())
        seen = set(documents)
        texts: list[str] = []
        verdicts = []
        while queue and len(texts) < MAX_DOCUMENTS:
            path, kind = queue.popleft()
            text = self._text(path)
            is_repeat = text in texts  # CLAUDE.md is often a symlink to AGENTS.md.
            texts.append(text)
            if is_repeat:
                continue
            verdict, pointers = _classify(path, text, kind)
            verdicts.append(verdict)
            for pointer in pointers:
                if follow_guides or pointer.role != "guide":
                    verdicts.append(self._follow(path, kind, pointer, queue, seen))
        for path, _ in queue:
            self._skipped.append(Unread(path, f"only {MAX_DOCUMENTS} documents are read"))
        return strictest([*verdicts, PolicyVerdict(skipped=tuple(self._skipped))])

    def _follow(
        self, origin: str, kind: Kind, pointer: Pointer, queue: deque[tuple[str, Kind]], seen: set[str]
    ) -> PolicyVerdict:
        """Queue the target of a pointer. The verdict is what is known if there is no such document."""
        target = self._resolve(origin, pointer)
        if target is None:
            # A README's includes are often made by the build of the project's site.
            is_harmless = pointer.role == "include" and kind is Kind.GENERAL and not kind_of(pointer.target)
            return PolicyVerdict() if is_harmless else pointer.unfollowed()
        if target in seen:
            return PolicyVerdict()
        if pointer.role != "guide":
            unnamed = kind if pointer.role == "include" else Kind.GUIDE
            queue.appendleft((target, min(unnamed, kind_of(target) or unnamed)))
            seen.add(target)
        elif kind_of(target) or kind <= Kind.GUIDE:
            queue.append((target, kind_of(target) or Kind.GUIDE))
            seen.add(target)
        return PolicyVerdict()

    def _walk(self, top: str) -> Iterator[str]:
        """The files of a folder, and of those below it in which a policy could be."""
        folders = deque([top])
        while folders:
            folder = folders.popleft()
            for name in self._entries(folder):
                path = posixpath.join(folder, name)
                if not name.endswith("/"):
                    yield path
                elif path.count("/") <= _MAX_DEPTH and is_worth_listing(path[:-1]):
                    folders.append(path[:-1])

    def _resolve(self, origin: str, pointer: Pointer) -> str | None:
        """The document of this tree that a link names."""
        for place in _places(origin, pointer):
            stem = posixpath.normpath(place).lstrip("/").removesuffix(".html")
            if stem.startswith(".."):
                continue
            for ending in _PAGE_ENDINGS:
                if found := self._find(stem + ending):
                    return found
        return None

    def _find(self, path: str) -> str | None:
        """The document at this path, with its name in any case."""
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
                self._skipped.append(Unread(f"{folder or '.'}/", str(error)))
        return self._listings[folder]

    def _text(self, path: str) -> str:
        """Empty if the document cannot be read, which is then noted."""
        if is_unreadable_policy(path):
            self._skipped.append(Unread(path, "only Markdown, reST, AsciiDoc and plain text are read"))
            return ""
        try:
            text = self._tree.read(path)
        except SourceError as error:
            self._skipped.append(Unread(path, str(error)))
            return ""
        if text is None:
            self._skipped.append(Unread(path, "it is a link to a file that is not in the repository"))
        return text or ""


def _expected(paths: Iterable[str]) -> dict[str, Kind]:
    found = {}
    for path in paths:
        kind = Kind.POLICY if is_unreadable_policy(path) else kind_of(path)
        if kind and is_expected(path, kind):
            found[path] = kind
    return found


def _places(origin: str, pointer: Pointer) -> list[str]:
    """The paths that a link could mean."""
    target = unquote(re.split("[#?]", pointer.target)[0])
    if not pointer.is_outside:
        return [posixpath.join(posixpath.dirname(origin), target), target]
    hosted = _HOSTED_FILE.fullmatch(target)  # A project often links to its own files by their web address.
    return [hosted[1]] if hosted and (hosted[1] != origin or "#" in pointer.target) else []
