"""New files that were made along the way, and do not belong in the patch."""

import posixpath
import re
from functools import cached_property

from outrider.engine.check.files import PatchFile
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex
from outrider.engine.problems import Problem
from outrider.engine.tokens import split_identifier
from outrider.engine.toolchain.roles import describe_file

__all__ = ["ScratchFiles"]

_DEBRIS = Regex(
    r"\.(?:bak|backup|orig|rej|old|tmp|temp|sw[op]|pyc|pid|prof|save)\d*$|~$|\.(?:bak|orig|old)\.\w+$",
    r"\.\w+\.(?:new|fixed|original|modified|patched|repro)$|^[^/.][^/]*\.(?:patch|diff|out|crate|whl|tgz|tar\.gz|o)$",
    r" copy(?: \d+)?\.\w+$|(?:^|/)(?:\.DS_Store|Thumbs\.db|nohup\.out|\.coverage|coverage\.(?:out|xml))$",
    r"(?:^|/)(?:tests?|debug|build|lint|run|pytest|cargo|error)[-_]?(?:out(?:put)?|results?|logs?|run)\d*\."
    r"(?:txt|json)$",
    r"^(?:out(?:put)?|results?|debug|logs?|errors?|te?mp|test|diff|fix|notes|todo|scratch)\d*\.(?:txt|out|diff|patch)$",
    r"^(?!(?:.*/)?(?:tests?|spec)/).*\.log$|(?:^|/)\.aider\.(?!conf)",
)
_DEBRIS_FOLDER = Regex(
    r"^(?:.*/)?(?:__pycache__|\.pytest_cache|\.mypy_cache|\.nyc_output|htmlcov|\.?scratch)/",
    r"^(?:te?mp|node_modules|\.?venv|target/debug)/",
)
_KEEPS_A_FOLDER = (".gitignore", ".gitkeep", ".keep")
# These are matched against the words of a name, with a space between them.
_THROWAWAY = Regex(
    r"\b(?:repro|reproduce|reproducer|reproduction|reproducing|scratch|untitled|mre|mwe)\b",
    r"\b(?:replicate|recreate|trigger|demonstrate|demo|show|verify|validate|confirm|check|test|apply|debug|minimal) "
    r"(?:the |my )?(?:bug|issue|fix(?:es)?)\b",
    r"^(?:quick|manual|debug|te?mp|comprehensive|final) (?:test|check|script|verification)\b",
)
_THROWAWAY_OUTSIDE_SOURCE = Regex(
    r"\b(?:bugs?|issues?|fix|fixed|debug|verify|verification|te?mp|poc|tests?|testfile|testing|regression|comprehensive)\b"
)
_ADMITS_TO_REPRODUCING = Regex(
    r"\b(?:reproduc(?:e|es|ing|tion|er)|repro)\b|\b(?:the|this|our) (?:issue|bug|fix)\b",
    r"\bissue #?\d|\btest (?:case|\d)",
    r"(?:print|puts|console\.log|//|#).{0,60}\b(?:expected|testing|currently|test (?:passed|failed|that|the))\b",
    r"(?:print|puts|console\.log|//|#).{0,60}\b(?:should|would|will) (?:now |not )?(?:fail|panic|work|compile|error)",
    ignore_case=True,
)
_ENTRY_POINT = Regex(
    r"(?m)^(?:(?:async )?fn|func|int) main\(|static void [mM]ain\(|^if __name__|^(?:print|puts|console\.log)\b"
)
_DEFINES_TESTS = Regex(
    r"(?m)^[ \t]*(?:(?:async )?def test|func (?:Test|Example|Bench)|(?:it|test|describe)\b|#\[\S*test|@Test)"
)
# The tools of each language look for these at the root.
_USUAL_AT_ROOT = Regex(
    r"^(?:__\w+__|_\w+|index|main|mod|lib|app|server|cli|manage|setup|build|install|bootstrap|configure|autogen|release"
    r"|deploy|(?:docker.)?entrypoint|start|run|conf|config|settings|conftest|tasks|dodo|wsgi|asgi|versioneer|version"
    r"|middleware|instrumentation|proxy|env|init|doc|tools|publish|dev|lint|format|ci|sitecustomize|hatch_build)\.\w+$",
    r"^\.|file\.\w+$|[._-](?:config|conf|setup|workspace|preset|env|d|build)\.|^(?:setup|build|run|install)[-_.A-Z]",
)
_ROOT_TOOLS = (".", "build", "manage", "tasks", "versioneer", "runtests", "gulp", "Grunt")
_ASKS_FOR_EXAMPLE = Regex(r"example|sample|demo|bench|\bdoc", ignore_case=True)
_BENCHMARK_OR_PAGE = Regex(r"(?:^|/)(?:doc|bench)\w*/")
_OUTPUT_NAME = Regex(r"\b(?:tests?|testfile|out|output|results?|debug|repro|verification|sample|dummy|foo)\b")
_SUMMARY = Regex(
    r"(?:^|[-_])(?:summary|walkthrough|handoff|findings|investigation)[-_.]"
    r"|^(?:plan|notes|solution|analysis|progress)\.",
    r"^(?:implementation|fix(?:es)?|bug_?fix|refactor(?:ing)?|changes|test(?:ing)?|pr|work|agent|debug\w*"
    r"|verification|final)"
    r"[-_](?:notes|plan|report|message|made|applied|complete\w*|details|results|description|log|status)\.",
    r"(?-i:^[A-Z_\d]+_(?:FIX(?:ES)?|REPORT|COMPLETED?|ANALYSIS|IMPLEMENTATION|PLAN)\.)",
    ignore_case=True,
)
_VARIANT = Regex(
    r"[-_.](?:new|fixed|final|updated|improved|enhanced|working|orig(?:inal)?|old|bak|backup|copy)\d*(?=\.\w+$)",
    r"(?<=[a-z])(?:Old|Fixed|Backup|Copy)(?=\.\w+$)",
)


class ScratchFiles:
    """A patch's backups, output of tools, throwaway scripts and accounts of the work."""

    def __init__(self, patch: Patch) -> None:
        self._patch = patch
        self._edited = {file.path: file for file in patch.files if not file.diff.is_new and not file.diff.is_deleted}
        self.files: set[PatchFile] = set()
        self._findings: dict[str, Problem] = {}
        for file in patch.files:
            if file.diff.is_new and not file.is_fixture and file.name not in _KEEPS_A_FOLDER:
                self._add_if_scratch(file)

    @property
    def findings(self) -> list[Problem]:
        """One for each file, or for each folder of them."""
        return list(self._findings.values())

    def _add_if_scratch(self, file: PatchFile) -> None:
        folder = _DEBRIS_FOLDER.capture(file.path) or self._throwaway_project(file)
        detail = f"{folder} holds the output of a tool, or a throwaway project." if folder else self._judge(file)
        if detail:
            self.files.add(file)
            self._findings.setdefault(folder or file.path, file.finding("scratch_files", "error", detail))

    def _judge(self, file: PatchFile) -> str | None:
        if _DEBRIS.search(file.path):
            return "This is a backup, or the output of a tool."
        if original := self._original(file):
            return f"This is a copy of {original.path}."
        if self._is_summary(file):
            return "This looks like an account of the work."
        if self._is_throwaway(file) and not self._is_wanted(file.name):
            return "This looks like a throwaway file, and nothing in the patch uses it."
        return None

    def _original(self, file: PatchFile) -> PatchFile | None:
        """Return the edited file whose name this one varies, and whose lines it shares."""
        original = self._edited.get(_VARIANT.compiled.sub("", file.path))
        if original is None:
            return None
        old_lines = {"".join(line.text.split()) for line in original.diff.lines} - {""}
        shared = old_lines.intersection("".join(line.text.split()) for line in file.added)
        return original if 2 * len(shared) > len(old_lines) else None

    def _is_summary(self, file: PatchFile) -> bool:
        name, title = file.name.lower(), self._patch.title.lower()
        if not name.endswith((".md", ".txt")) or not _SUMMARY.search(file.name):
            return False
        if file.name == "SUMMARY.md":
            is_book_index = 3 * sum("](" in line.text for line in file.added) > len(file.added)
            return not is_book_index
        is_page = "/" in file.path and not file.name[:4].isupper() and not name.startswith(("fix", "impl"))
        return not (is_page or name in title or title.startswith("doc"))

    def _is_throwaway(self, file: PatchFile) -> bool:
        if file.is_example and _ASKS_FOR_EXAMPLE.search(self._patch.title):
            return False
        if "/" in file.path:
            return file.kind.language is not None and _is_throwaway_script(file)
        if file.kind.language is None:
            return _is_stray_data(file)
        if _THROWAWAY.search(_words(file.name)):
            return True
        is_usual = file.kind.role in ("settings", "manifest", "generated") or _USUAL_AT_ROOT.search(file.name)
        return not is_usual and not self._belongs_at_root(file)

    def _belongs_at_root(self, file: PatchFile) -> bool:
        """Return whether the project keeps such code at its root, as one in Go does."""
        text = _text(file)
        is_program = bool(_ENTRY_POINT.search(text))
        if file.language == "go":
            return not is_program or "go:build" in text
        if _DEFINES_TESTS.search(text):
            return self._has_peer_at_root(file) or not (is_program or self._edits_code)
        return self._is_module_at_root(file, is_program=is_program)

    def _is_module_at_root(self, file: PatchFile, *, is_program: bool) -> bool:
        is_suspect = _THROWAWAY_OUTSIDE_SOURCE.search(_words(file.name))
        if self._has_peer_at_root(file):
            return not (is_program and is_suspect)
        # It may be a project's first module, or its first in this language.
        keeps_code_in_folders = self._edits_code and not self._families_at_root
        return not (is_program or is_suspect or keeps_code_in_folders)

    def _has_peer_at_root(self, file: PatchFile) -> bool:
        return file.kind.language is not None and file.kind.language.family in self._families_at_root

    @cached_property
    def _families_at_root(self) -> set[str]:
        """The languages in which the project already has code or tests at its root."""
        names = [path for path in self._edited if "/" not in path]
        if self._patch.project is not None:
            names += self._patch.project.entries()
        families = set()
        for name in names:
            kind = describe_file(name)
            is_own_code = kind.is_named_as_test or (kind.role == "source" and not name.startswith(_ROOT_TOOLS))
            if kind.language and is_own_code:
                families.add(kind.language.family)
        return families

    @cached_property
    def _edits_code(self) -> bool:
        return any(file.kind.role == "source" for file in self._edited.values())

    def _throwaway_project(self, file: PatchFile) -> str:
        return next((folder for folder in self._throwaway_projects if file.path.startswith(folder)), "")

    @cached_property
    def _throwaway_projects(self) -> list[str]:
        """The folders with a new manifest of their own, and a name such as `bug_repro` or `test-project`."""
        folders = []
        for file in self._patch.files:
            folder = posixpath.dirname(file.path)
            if not folder or not file.diff.is_new or file.kind.role != "manifest":
                continue
            name = posixpath.basename(folder)
            is_among_tests = describe_file(f"{posixpath.dirname(folder)}/x".lstrip("/")).is_test
            if not is_among_tests and _is_throwaway_project_name(folder) and not self._is_wanted(name):
                folders.append(f"{folder}/")
        return folders

    @cached_property
    def _lasting_files(self) -> list[PatchFile]:
        """The edited files, and the new modules that nothing marks as throwaways."""
        new = [file for file in self._patch.files if file.diff.is_new and "/" in file.path]
        modules = [file for file in new if file.kind.role == "source" and not _is_throwaway_script(file)]
        return [*self._edited.values(), *modules]

    def _is_wanted(self, name: str) -> bool:
        """Return whether the title or a lasting file names it. A manifest may list a throwaway file to run it."""
        stem = posixpath.splitext(name)[0]
        if name.lower() in self._patch.title.lower():
            return True
        is_suspect = _THROWAWAY.search(_words(name)) or _THROWAWAY_OUTSIDE_SOURCE.search(_words(name))
        users = [file for file in self._lasting_files if not (is_suspect and _only_lists_files(file))]
        mention = re.compile(rf"(?:\b(?:import|from|mod|require|include)\b.*|/)\b{re.escape(stem)}\b|{re.escape(name)}")
        return any(stem in line.text and mention.search(line.text[:400]) for file in users for line in file.added)


def _only_lists_files(file: PatchFile) -> bool:
    return file.name.startswith("Cargo.") or file.name.endswith("ignore")


def _is_throwaway_script(file: PatchFile) -> bool:
    """Judge a new file of code in a folder, where only a program of its own can be a throwaway."""
    text, words = _text(file), _words(file.name)
    if _is_real_test(file, text):
        return False
    if _THROWAWAY.search(words):
        return True
    if not _ENTRY_POINT.search(text):
        return False
    signs = [_THROWAWAY_OUTSIDE_SOURCE.search(words), _ADMITS_TO_REPRODUCING.search(text)]
    # A project's own programs and scripts are often about tests or issues, and its examples seldom are.
    return any(signs) if file.is_example and not _BENCHMARK_OR_PAGE.search(file.path) else all(signs)


def _is_real_test(file: PatchFile, text: str) -> bool:
    is_program = _ENTRY_POINT.search(text)
    if describe_file(f"{posixpath.dirname(file.path)}/x").is_test:
        return bool(_DEFINES_TESTS.search(text)) or not is_program
    return bool(_DEFINES_TESTS.search(text)) and not is_program


def _is_stray_data(file: PatchFile) -> bool:
    """Judge a new file at the root that is not code."""
    if file.kind.role in ("settings", "manifest", "lockfile", "document") or file.name.startswith((".", "Docker")):
        return False
    is_program = file.diff.is_binary and "." not in file.name
    return is_program or bool(_OUTPUT_NAME.search(_words(file.name)))


def _is_throwaway_project_name(folder: str) -> bool:
    words = _words(posixpath.basename(folder))
    if _THROWAWAY.search(words):
        return True
    is_outside_source = "/" not in folder or describe_file(f"{folder}/x").in_examples
    return is_outside_source and " " in words and bool(_THROWAWAY_OUTSIDE_SOURCE.search(words))


def _words(name: str) -> str:
    """Return the words of a name, in lower case and without its extension."""
    return " ".join(split_identifier(posixpath.splitext(name)[0]))


def _text(file: PatchFile) -> str:
    return "\n".join(line.text[:400] for line in file.added)
