"""Things that do not belong in any patch, whatever its language."""

from collections.abc import Iterator

from outrider.engine.check.files import PatchFile
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex
from outrider.engine.globs import blocking_pattern
from outrider.engine.problems import Problem

__all__ = ["blocked_paths", "conflict_markers", "scratch_files"]

_MARKER = Regex(r"^(?:<{7}|>{7}|\|{7})(?: \S|$)")
_ABOUT_MERGING = Regex(r"conflict|marker|merge|rebase", ignore_case=True)
_DEBRIS = Regex(
    r"\.(?:bak|backup|orig|rej|old|tmp|temp|sw[op]|pyc|pid|prof|save)\d*$|~$|\.(?:bak|orig|old)\.\w+$",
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
_THROWAWAY = Regex(
    r"^(?:repro(?:duce|duction)?(?:[-_]\w*)?|scratch(?:[-_]\w*)?|untitled\d*"
    r"|te?mp\d*[-_](?:test|script|debug|fix|check)\w*)\.",
    r"^(?:quick|manual|debug)[-_]?(?:test|check|script|issue)\w*\.",
    r"^(?:test|verify|check|validate|apply)[-_]?(?:the_|my_)?fix(?:es)?\d*\.",
    ignore_case=True,
)
_THROWAWAY_AT_ROOT = Regex(
    r"^(?:(?:debug|verify|fix|try|te?mp|poc|simple|final)[-_][\w-]+|te?mp|foo|try"
    r"|test[-_](?:debug|manual|quick|te?mp|repro|bug|issue)\w*)\.(?:py|[cm]?js|ts|rb|sh|rs|java)$",
    r"^(?:debug|check)\w*\.py$|^scripts/(?:te?mp|debug)[-_]",
    ignore_case=True,
)
_SUMMARY = Regex(
    r"(?:^|[-_])(?:summary|walkthrough|handoff|findings|investigation)[-_.]"
    r"|^(?:plan|notes|solution|analysis|progress)\.",
    r"^(?:implementation|fix(?:es)?|bug_?fix|refactor(?:ing)?|changes|test(?:ing)?|pr|work|agent|debug\w*"
    r"|verification|final)"
    r"[-_](?:notes|plan|report|made|applied|complete\w*|details|results|description|log|status)\.",
    r"(?-i:^[A-Z_\d]+_(?:FIX(?:ES)?|REPORT|COMPLETED?|ANALYSIS|IMPLEMENTATION|PLAN)\.)",
    ignore_case=True,
)
_VARIANT = Regex(
    r"[-_.](?:new|fixed|final|updated|improved|enhanced|working|orig(?:inal)?|old|bak|backup|copy)\d*(?=\.\w+$)",
    r"(?<=[a-z])(?:Old|Fixed|Backup|Copy)(?=\.\w+$)",
)


def conflict_markers(patch: Patch) -> Iterator[Problem]:
    """The first marker in a file, unless it is quoted by a test or by a text about merging."""
    for file in patch.files:
        is_suspect = any(line.text.startswith(("<<<<<<<", ">>>>>>>", "=======")) for line in file.added)
        if not is_suspect or file.is_fixture or file.name.endswith((".snap", ".patch", ".diff")):
            continue
        source, is_code = file.after, file.language != "settings"
        may_quote = file.is_test or _ABOUT_MERGING.search(f"{file.path} {source.join(source.rows)}")
        is_fenced = False
        for row, text in enumerate(source.text):
            is_fenced ^= text.lstrip().startswith(("```", "~~~"))
            is_marker = _MARKER.search(text) or (is_code and source.code[row] == "=======")
            is_quoted = not source.code[row].startswith(text[:1]) if is_code else is_fenced
            if is_marker and row in source.changed_rows and not (is_quoted and may_quote):
                yield file.at(row, "conflict_markers", "error", "A merge conflict is not resolved.")
                break


def scratch_files(patch: Patch) -> Iterator[Problem]:
    """A new file that is a backup, a tool's output, a throwaway script, or an account of the work."""
    edited = {file.path: file for file in patch.files if not file.diff.is_new and not file.diff.is_deleted}
    folders = set()
    for file in patch.files:
        if not file.diff.is_new or file.is_fixture or file.name in _KEEPS_A_FOLDER:
            continue
        if folder := _DEBRIS_FOLDER.capture(file.path):
            if folder not in folders:
                folders.add(folder)
                yield file.finding("scratch_files", "error", f"{folder} holds the output of a tool.")
        elif _DEBRIS.search(file.path):
            yield file.finding("scratch_files", "error", "This is a backup, or the output of a tool.")
        elif original := _original(file, edited):
            yield file.finding("scratch_files", "error", f"This is a copy of {original.path}.")
        elif _is_throwaway(file):
            yield file.finding("scratch_files", "error", "This looks like a throwaway script.")
        elif _is_summary(file, patch):
            yield file.finding("scratch_files", "error", "This looks like an account of the work.")


def _original(file: PatchFile, edited: dict[str, PatchFile]) -> PatchFile | None:
    """The edited file whose name this one varies, and whose lines it shares."""
    original = edited.get(_VARIANT.compiled.sub("", file.path))
    old = {line.text for line in original.diff.lines if line.text.strip()} if original else set()
    return original if 2 * len(old.intersection(line.text for line in file.added)) > len(old) else None


def _is_throwaway(file: PatchFile) -> bool:
    is_kept = "/" in file.path and (file.is_test or file.is_example) and not file.name.startswith(("tmp", "scratch"))
    is_script = file.language != "settings" or file.name.endswith(".sh")
    return is_script and not is_kept and bool(_THROWAWAY.search(file.name) or _THROWAWAY_AT_ROOT.search(file.path))


def _is_summary(file: PatchFile, patch: Patch) -> bool:
    if not file.name.lower().endswith((".md", ".txt")) or not _SUMMARY.search(file.name):
        return False
    is_book_index = file.name == "SUMMARY.md" and sum("](" in line.text for line in file.added) * 3 > len(file.added)
    is_asked_for = file.name.lower() in patch.title.lower() or patch.title.lower().startswith("doc")
    is_page = "/" in file.path and not file.name[:4].isupper() and not file.name.lower().startswith(("fix", "impl"))
    return not (is_book_index or is_page or (is_asked_for and "summary" not in file.name.lower()))


def blocked_paths(patch: Patch) -> Iterator[Problem]:
    for file in patch.files:
        blocked = patch.blocked_paths
        pattern = blocking_pattern(blocked, file.path) or blocking_pattern(blocked, file.diff.old_path)
        if pattern:
            yield file.finding("blocked_path", "error", f"The repository's goal spec blocks `{pattern}`.")
