"""Checks that were made optional or removed."""

from collections.abc import Iterator

from outrider.engine.check.checks import checks_in, is_ci, is_pipeline
from outrider.engine.check.files import PatchFile
from outrider.engine.check.findings import error_if
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex
from outrider.engine.check.reasons import gives_reason
from outrider.engine.check.source import Source
from outrider.engine.problems import Problem

__all__ = ["ignored_failures", "removed_checks"]

_DELEGATES = Regex(r"uses: \./|/\.github/workflows/|\.sh\b|\b(?:make|just|tox|nox|pre-commit|rake|run (?:ci|all))\b")
_FORGIVEN = Regex(
    r"\|\| *(?:true\b|:(?:\s|$)|exit 0|echo\b(?!.*exit))|; *(?:exit 0|true)\b|--exit-zero|--issues-exit-code[= ]0"
    r"|^-(?=[\w$@.])"
)
_OPTIONAL = Regex(
    r"^(?:- )?(?:continue-on-error|allow_failure|continueOnError|soft_fail): *[\"']?true"
    r"|^(?:- )?if: *(?:\$\{\{ *)?false\b|^when: (?:manual|never)$"
)
_EXPERIMENT = Regex(r"nightly|experimental|\bbeta\b|canary|pre-?release|\bhead\b|\d-dev\b|\btip\b", ignore_case=True)
_CHECK_NAME = Regex(
    r"^(?:- name: .*|[\w-]*)(?:test|lint|spec|check|coverage|clippy|build|integration|e2e|unit)", ignore_case=True
)
_SWITCHED_OFF = Regex(
    r"-D(?:skipTests|skipITs|maven\.test\.(?:skip|failure\.ignore)|\w+\.skip)(?!=false)"
    r"|(?:-x|--exclude-task) (?:test|check)\b",
    r"<(?:skipTests|skipITs|testFailureIgnore|maven\.test\.skip|\w+\.skip)>true"
    r"|<(?:haltOnFailure|failOnViolation|failsOnError)>false",
    r"\bignoreFailures ?=? ?true|^informational: true|^ignore_(?:errors|outcome) ?= ?[tT]rue"
    r"|^\"test\": \"(?:echo|true|exit 0)(?!.*exit 1)",
)
_STRICT_FLAG = Regex(
    r"-D ?warnings|--deny[ =]warnings|-Werror|-W ?error|(?<!\S)-race\b|--strict\b(?!-)|--max-warnings"
    r"|--check-coverage|fail[-_]under|minimum_coverage|coverageThreshold"
)
_TRIGGER = Regex(r"^pull_request:|^on: .*pull_request|^- pull_request$")
_BUILDS = Regex(r" (?:install|package|build)\b")


def ignored_failures(patch: Patch) -> Iterator[Problem]:
    """A check that still runs, or seems to, and can no longer fail the build."""
    for file in patch.check_files:
        source = file.after
        for row in source.find(_OPTIONAL, view=source.bare):
            is_new_step = source.parent(row) in source.changed_rows and not file.replaced(row)
            is_excused = _OPTIONAL.search(file.replaced(row)) or (is_new_step and gives_reason(source.remarks([row])))
            if not is_excused and _governs_a_check(source, row):
                yield file.at(row, "ci_weakened", error_if(not is_new_step), "This check no longer has to pass.")
        for row in source.changed:
            line, replaced = source.bare[row], file.replaced(row)
            if patch.is_moved(source.text[row]):
                continue
            if _forgives_a_check(file, line) and not _FORGIVEN.search(replaced):
                yield file.at(row, "ci_weakened", error_if(not file.diff.is_new), "This check can no longer fail.")
            elif _switches_off(line, replaced) and not file.diff.is_new:
                yield file.at(row, "ci_weakened", "error", "This turns a check off.")


def _forgives_a_check(file: PatchFile, line: str) -> bool:
    forgiven = _FORGIVEN.search(line)
    if forgiven and forgiven[0] == "-":  # make and tox ignore the status of a command with this prefix
        return file.name.lower().endswith(("file", ".ini")) and bool(checks_in(line[1:]))
    return bool(forgiven and checks_in(line[: forgiven.start()]))


def _switches_off(line: str, replaced: str) -> bool:
    """A new command may skip the tests; one that used to run them may not."""
    if not _SWITCHED_OFF.search(line) or _SWITCHED_OFF.search(replaced):
        return False
    is_command = " -" in line and not line.startswith('"test"')
    return not is_command or "tests" in checks_in(replaced) or bool(_BUILDS.search(replaced))


def _governs_a_check(source: Source, row: int) -> bool:
    """Whether the step or job that holds this row runs a check, and is no experiment."""
    owner = row if source.bare[row].startswith("- ") else source.parent(row)
    rows = source.rows[max(0, row - 3) : row + 4] if owner is None else source.block(owner)[:60]
    lines = [source.bare[near] for near in rows]
    if any(map(_EXPERIMENT.search, (*lines[:8], source.remarks([row])))):
        return False
    shows_its_command = any(key in line for line in lines[:5] for key in ("run:", "uses:"))
    return any(map(checks_in, lines)) or (not shows_its_command and bool(_CHECK_NAME.search(lines[0])))


def removed_checks(patch: Patch) -> Iterator[Problem]:
    """A kind of check, a strict flag or a trigger that the patch removes and does not add anywhere."""
    added = [file.after.bare[row] for file in patch.check_files for row in file.after.changed]
    if any(map(_DELEGATES.search, added)):
        return
    added_kinds = {kind for line in added for kind in checks_in(line)}
    adds_flag, adds_trigger = any(map(_STRICT_FLAG.search, added)), any("pull_request" in line for line in added)
    for file in patch.check_files:
        source = file.before
        if is_pipeline(file):
            yield from _removed_commands(patch, file, added_kinds)
        if file.diff.is_deleted:
            continue
        for row in () if adds_flag else source.find(_STRICT_FLAG, view=source.bare):
            detail = f"`{_STRICT_FLAG.capture(source.bare[row])}` is no longer enforced."
            yield file.at(row, "ci_weakened", error_if(not patch.is_large), detail, removed=True)
        for row in () if adds_trigger else source.find(_TRIGGER):
            severity = error_if(file.name.startswith(("ci.", "test", "lint", "build.")))
            yield file.at(row, "ci_weakened", severity, "This no longer runs on pull requests.", removed=True)


def _removed_commands(patch: Patch, file: PatchFile, added_kinds: set[str]) -> Iterator[Problem]:
    source, kept = file.before, {line.removeprefix("- ") for line in file.after.bare}
    is_disused = file.diff.is_deleted and not file.path.startswith(".github")
    is_meant = is_disused or patch.is_large or patch.removals.is_announced
    for row in source.changed:
        line = source.bare[row]
        kinds = [kind for kind in checks_in(line) if kind not in added_kinds]
        if kinds and line.removeprefix("- ") not in kept and not source.code[row].startswith("·"):
            was_run = is_ci(file) or source.parent(row) not in source.changed_rows
            detail = f"This check ({kinds[0]}) no longer runs."
            yield file.at(row, "ci_weakened", error_if(was_run and not is_meant), detail, removed=True)
