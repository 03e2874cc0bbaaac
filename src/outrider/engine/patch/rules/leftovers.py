"""Things that do not belong in any patch, whatever its language."""

import posixpath
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from outrider.engine.globs import GOAL_SPEC
from outrider.engine.patch.findings import PatchFinding, error_if
from outrider.engine.patch.files import File
from outrider.engine.patch.model import Patch
from outrider.engine.patch.patterns import Pattern
from outrider.engine.redaction import REDACTED, find_secrets
from outrider.engine.tokens import terms

__all__ = ["blocked_paths", "conflict_markers", "scratch_files", "secrets"]

_MARKER = Pattern(r"^(?:<{7}|>{7}|\|{7})(?: \S|$)")
_PUBLIC = Pattern(
    r"public|publishable|site_?key|integrity|sha\d|checksum|digest|(?:page|next|csrf)_?token", ignore_case=True
)
_LOCAL = Pattern(r"@(?:localhost|127\.0\.0\.1|\w+[:/])")
_DEBRIS = Pattern(
    r"\.(?:bak|backup|orig|rej|old|tmp|temp|sw[op]|pyc|log|pid|prof|save)\d*$|~$|[._](?:bak|backup|orig|old|copy)\d*\.\w+$",
    r" copy(?: \d+)?\.\w+$|(?:^|/)(?:\.DS_Store|Thumbs\.db|nohup\.out|\.coverage|coverage\.(?:out|xml)|\.aider\..*|\.byebug_history)$",
    r"(?:^|/)(?:__pycache__|\.pytest_cache|\.mypy_cache|\.nyc_output|htmlcov|scratch|\.scratch)/|^(?:te?mp|node_modules|\.?venv|target/debug)/",
    r"(?:^|/)(?:tests?|debug|build|lint|run|pytest|cargo|error|bench)[-_]?(?:out(?:put)?|results?|logs?|run)\d*\.(?:txt|json|out)$",
    r"^(?:out(?:put)?|results?|debug|logs?|errors?|te?mp|test|diff|changes|fix|notes|todo|scratch)\d*\.(?:txt|out|diff|patch)$",
)
_BACKUP_FEATURE = Pattern(r"_(?:backup|copy|old)\.\w+$")
_THROWAWAY = Pattern(
    r"(?:^|/)(?:repro(?:duce|duction)?(?:[-_]?(?:issue|bug|error|\d)\w*)?|scratch\w*|untitled\d*|te?mp\d*[-_](?:test|script|debug|fix|check)\w*)\.\w+$",
    r"(?:^|/)(?:quick|manual|debug)[-_]?(?:test|check|script|issue)\w*\.\w+$|(?:^|/)(?:test|verify|check|validate|apply)[-_]?(?:the_|my_)?fix(?:es)?\d*\.\w+$",
    ignore_case=True,
)
_THROWAWAY_AT_ROOT = Pattern(
    r"^(?:(?:debug|repro(?:duce)?|verify|fix|try|te?mp|check|poc|simple|final)[-_]\w[\w-]*|debug|te?mp|foo|try)\.(?:py|[cm]?js|ts|rb|sh|rs|java)$",
    ignore_case=True,
)
_SUMMARY = Pattern(
    r"(?:^|[-_])(?:summary|walkthrough|handoff|findings|investigation)(?:[-_.])|^(?:plan|notes|solution|analysis|progress|task)\.",
    r"^(?:implementation|fix(?:es)?|bug_?fix|refactor(?:ing)?|changes|test(?:ing)?|pr|work|agent|session|verification|completion|final)[-_](?:notes|plan|report|made|applied|complete\w*|details|results|description|log|status)\.",
    r"(?-i:^[A-Z_\d]+_(?:FIX(?:ES)?|REPORT|COMPLETED?|ANALYSIS|IMPLEMENTATION|PLAN)\.)",
    ignore_case=True,
)
_VARIANT = Pattern(
    r"[-_.]?(?:new|fixed|final|updated|improved|enhanced|working|original|old|backup|copy)\d*(?=\.\w+$)",
    ignore_case=True,
)


def conflict_markers(patch: Patch) -> Iterator[PatchFinding]:
    for file in patch.files:
        suspects = [line for line in file.added if line.text.startswith(("<<<<", ">>>>", "||||", "======="))]
        if not suspects or file.is_fixture or file.name.endswith((".snap", ".patch", ".diff")):
            continue
        source = file.after
        is_code = file.language != "settings"
        rows = [
            row
            for row in source.changed
            if _MARKER.search(source.text[row]) or (is_code and source.code[row] == "=======")
        ]
        is_about_merging = bool({"conflict", "marker"} & set(terms(f"{file.path} {' '.join(source.bare[:2000])}")))
        for row in rows:
            is_quoted = source.code[row][:1] not in "<>|=" if is_code else _is_fenced(file, row)
            if not (is_quoted and (is_about_merging or file.is_test)):
                yield file.at(row, "conflict_markers", "error", "A merge conflict is not resolved.")
                break
            if not is_code and len(rows) > 200:
                break


def _is_fenced(file: File, row: int) -> bool:
    return sum(line.lstrip().startswith(("```", "~~~", "----")) for line in file.after.text[:row]) % 2 == 1


def secrets(patch: Patch) -> Iterator[PatchFinding]:
    """A credential on an added line. Tests and documents may make up passwords, but not a service's live tokens."""
    for file in patch.files:
        if file.kind.is_padding or not file.added:
            continue
        text = "\n".join(line.text for line in file.added)
        found = find_secrets(text)
        starts = [0, *accumulate(len(line.text) + 1 for line in file.added)] if found else []
        old_text = "\n".join(line.text for line in file.removed) if found else ""
        known = {old_text[secret.start : secret.end] for secret in find_secrets(old_text)}
        for secret in found:
            index = bisect_right(starts, secret.start) - 1
            line, value = file.added[index], text[secret.start : secret.end]
            before, after = (
                text[max(starts[index], secret.start - 80) : secret.start],
                text[secret.end : secret.end + 40],
            )
            is_made_up = (
                file.is_test or file.is_fixture or file.is_example or file.kind.category in ("docs", "lockfile")
            )
            if value in known or patch.is_moved(line.text) or (is_made_up and secret.kind == "private key"):
                continue
            if secret.issued or not (is_made_up or _PUBLIC.search(before) or _in_rust_test(file, line.new)):
                severity = error_if(not file.is_fixture and not (_LOCAL.search(after) and not secret.issued))
                shown = (before if secret.start - starts[index] <= 80 else "… ") + REDACTED
                yield file.finding("secret", severity, f"This looks like a real {secret.kind}.", line.new, shown)


def _in_rust_test(file: File, number: int) -> bool:
    return file.language == "rust" and file.in_test(bisect_right(file.after.numbers, number) - 1)


def scratch_files(patch: Patch) -> Iterator[PatchFinding]:
    """A new file that is a backup, a tool's output, a throwaway script, or an account of the work."""
    paths = {file.path for file in patch.files if not file.diff.is_new and not file.diff.is_deleted}
    folders = set()
    for file in patch.files:
        if not file.diff.is_new or file.is_fixture:
            continue
        folder = posixpath.dirname(file.path)
        original = posixpath.join(folder, _VARIANT.regex.sub("", file.name))
        is_copy = original != file.path and (
            original in paths or (patch.project and posixpath.basename(original) in patch.project.entries(folder))
        )
        if (
            _DEBRIS.search(file.path)
            and (is_copy or not _BACKUP_FEATURE.search(file.name))
            and not (file.is_test and file.name.endswith(".log"))
        ):
            if folder not in folders:
                yield file.finding("scratch_files", "error", "This is a backup, or the output of a tool.")
            if "/" in _DEBRIS.capture(file.path)[-1:]:
                folders.add(folder)
        elif is_copy and file.kind.is_code:
            yield file.finding("scratch_files", error_if(original in paths), f"This looks like a copy of {original}.")
        elif (_THROWAWAY.search(file.path) and not (file.kind.is_test and folder)) or _THROWAWAY_AT_ROOT.search(
            file.path
        ):
            yield file.finding("scratch_files", "error", "This looks like a throwaway script.")
        elif _is_summary(file, patch):
            yield file.finding(
                "scratch_files",
                error_if(not folder or file.name[:4].isupper()),
                "This looks like an account of the work.",
            )


def _is_summary(file: File, patch: Patch) -> bool:
    if not file.name.lower().endswith((".md", ".txt")) or not _SUMMARY.search(file.name):
        return False
    is_book_index = file.name == "SUMMARY.md" and sum("](" in line.text for line in file.added) * 3 > len(file.added)
    is_asked_for = file.name.lower() in patch.title.lower() or all(
        other.kind.category == "docs" for other in patch.files
    )
    is_page = "/" in file.path and not file.name[:4].isupper() and not file.name.lower().startswith(("fix", "impl"))
    return not (is_book_index or is_page or (is_asked_for and "summary" not in file.name.lower()))


def blocked_paths(patch: Patch) -> Iterator[PatchFinding]:
    for file in patch.files:
        for pattern in patch.blocked_paths:
            if GOAL_SPEC.matches(pattern, file.path) or GOAL_SPEC.matches(pattern, file.diff.old_path):
                yield file.finding("blocked_path", "error", f"The repository's goal spec blocks `{pattern}`.")
                break
