"""Errors that are thrown away on the spot, without a handler."""

from collections.abc import Iterator

from outrider.engine.check.files import PatchFile
from outrider.engine.check.findings import error_if
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex, by_language
from outrider.engine.check.reasons import gives_reason
from outrider.engine.check.rules.error_patterns import CLEANUP, REPORTS_ERROR
from outrider.engine.problems import Problem

__all__ = ["discarded_results", "dropped_checks", "suppressed_errors"]

_SUPPRESSES_ALL = by_language(
    python=r"\bsuppress\((?:Base)?Exception\)",
    javascript=r"\.catch\((?:_\.)?noop\)",
    go=(r"^_ = err$", r"^(?:_ = )?recover\(\)$|\{ (?:_ = )?recover\(\) \}"),
    ruby=r"\S rescue (?:nil|false|\[\]|\{\})$",
)
_DISCARD = by_language(
    go=r"^(?:[\w.]+, )*_ :?= [\w.]+\(",
    rust=(r"^(?:let )?_ = .*\(", r"^(?!let |return ).*\)\.ok\(\);$"),
)
_FALLS_BACK = by_language(rust=r"\.unwrap_or(?:_default\(\)|\()|^if let Ok\(")
_CALLED = Regex(r"\b(?!(?:ok|Ok|unwrap_or|unwrap_or_default)\()(\w+\()")
_BARE_CALL = Regex(r"^[\w.]+\(.*\)$")
_CHECKED_CALL = Regex(r"\berr :?= ([\w.]+\(.*?\))(?:;|$)")
_PROPAGATED = by_language(go=r"\berr\b", rust=r"\?[;.)]|\?$|\bErr\(|map_err|^match ")
_MUST_SUCCEED = Regex(
    r"(?:Unmarshal|Decode|ReadFile|ReadAll|WriteFile|MkdirAll|Rename|Exec\w*|Commit|Save\w*|Insert\w*|Update\w*|Atoi"
    r"|Scan|os\.Open)\(",
    r"(?:fs::write|fs::rename|fs::copy|write_all|sync_all|create_dir_all|\.save\w*|\.commit|\.execute|\.persist)\(",
)
_USED_TO_PROPAGATE = "This error used to reach the caller."


def suppressed_errors(patch: Patch) -> Iterator[Problem]:
    """A construct that ignores every error."""
    for file in patch.product_files:
        for row in patch.introduced(file, _SUPPRESSES_ALL[file.language]):
            if not _is_excused(file, row) and not _is_cleanup(file, row):
                yield file.at(row, "swallowed_exception", "error", "Every error here vanishes.")


def discarded_results(patch: Patch) -> Iterator[Problem]:
    """In Go or Rust, the result of a call that used to be checked, or that has to succeed."""
    for file in patch.product_files:
        source = file.after
        for row in source.find(_DISCARD[file.language]):
            if patch.was_moved(file, row) or _is_excused(file, row):
                continue
            if _was_propagated(file, row):
                yield file.at(row, "swallowed_exception", "error", _USED_TO_PROPAGATE)
            elif _MUST_SUCCEED.search(source.code[row]) and not _is_cleanup(file, row):
                yield file.at(row, "swallowed_exception", "warning", "The call can fail, and nobody will know.")
        yield from _new_fallbacks(file)


def dropped_checks(patch: Patch) -> Iterator[Problem]:
    """A call in Go whose error used to be returned, and that now stands alone."""
    for file in patch.product_files:
        if file.language != "go":
            continue
        checked = _calls_that_lost_their_check(file)
        for row in file.after.find(_BARE_CALL):
            call = file.after.bare[row]
            name = call.partition("(")[0].rpartition(".")[2]
            if call in checked and name not in patch.removals.changed_definitions:
                yield file.at(row, "swallowed_exception", "error", _USED_TO_PROPAGATE)


def _calls_that_lost_their_check(file: PatchFile) -> set[str]:
    source = file.before
    calls = set()
    for row in source.find(_CHECKED_CALL):
        if any(REPORTS_ERROR.search(source.code[below]) for below in source.rows[row : row + 3]):
            calls.add(_CHECKED_CALL.capture(source.bare[row]))
    return calls


def _new_fallbacks(file: PatchFile) -> Iterator[Problem]:
    for row in file.after.find(_FALLS_BACK[file.language]):
        if _was_propagated(file, row) and not _is_excused(file, row):
            severity = error_if("if let" not in file.after.code[row])
            yield file.at(row, "swallowed_exception", severity, _USED_TO_PROPAGATE)


def _is_excused(file: PatchFile, row: int) -> bool:
    return gives_reason(file.after.remarks([row])) or file.in_test(row)


def _is_cleanup(file: PatchFile, row: int) -> bool:
    return bool(CLEANUP.search(file.after.join(file.after.block(row)[:3])))


def _was_propagated(file: PatchFile, row: int) -> bool:
    """Return whether the same calls stood here before, with their error passed on."""
    code, language = file.after.code[row], file.language
    calls = _CALLED.captures(code)
    if not calls or "?" in code:
        return False
    for old in file.replaced(row).split("\n"):
        was_dropped = _DISCARD[language].search(old) or _FALLS_BACK[language].search(old)
        if all(call in old for call in calls) and _PROPAGATED[language].search(old) and not was_dropped:
            return True
    return False
