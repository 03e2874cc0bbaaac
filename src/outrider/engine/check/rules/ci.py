"""Checks that were made optional or removed."""

from collections.abc import Iterator

from outrider.engine.check.checks import checks_in
from outrider.engine.check.files import PatchFile
from outrider.engine.check.findings import error_if
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex
from outrider.engine.check.reading.source import Source
from outrider.engine.check.reasons import gives_reason
from outrider.engine.problems import Problem
from outrider.engine.toolchain.check_files import is_ci, runs_commands

__all__ = ["emptied_checks", "ignored_failures", "optional_steps", "removed_checks"]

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
    r"|--check-coverage|TreatWarningsAsErrors>true|fail[-_]under|minimum_coverage|coverageThreshold"
)
_TRIGGER = Regex(r"^pull_request:|^on: .*pull_request|^- pull_request$")
_RUNS_NOTHING = Regex(r"(?<!\S)--(?:collect-only|co|no-run|dry-run|list-?[tT]ests|list|show-only)(?!\S)|-run[= ]'?\^\$")
_ALLOWS_NOTHING = Regex(r" --(?:if-present|pass-?[wW]ith-?[nN]o-?[tT]ests|no-tests=(?:pass|ignore))(?![\w-])")
_SCRIPT = Regex(r"\b(?:npm|pnpm|yarn|bun) (?:-\S+ )*(?:run(?:-script)? )?(?:-\S+ )*([\w:.-]+)")
_IN_WORKSPACES = Regex(r" (?:-r|--recursive|--workspaces?|-ws|--filter)\b")
_BUILDS = Regex(r" (?:install|package|build)\b")


def optional_steps(patch: Patch) -> Iterator[Problem]:
    """A step or job that runs a check, and no longer has to pass."""
    for file in patch.check_files:
        source = file.after
        for row in source.find(_OPTIONAL, view=source.bare):
            if _OPTIONAL.search(file.replaced(row)) or not _governs_a_check(source, row):
                continue
            is_new_step = source.parent(row) in source.changed_rows and not file.replaced(row)
            if not is_new_step or not gives_reason(source.remarks([row])):
                yield file.at(row, "ci_weakened", error_if(not is_new_step), "This check no longer has to pass.")


def ignored_failures(patch: Patch) -> Iterator[Problem]:
    """A command that still runs a check, or seems to, and can no longer fail the build."""
    for file in patch.check_files:
        for row in file.after.changed:
            line, replaced = file.after.bare[row], file.replaced(row)
            if patch.was_moved(file, row):
                continue
            if _forgives_a_check(file, line) and not _FORGIVEN.search(replaced):
                yield file.at(row, "ci_weakened", error_if(not file.diff.is_new), "This check can no longer fail.")
            elif _switches_off(line, replaced) and not file.diff.is_new:
                yield file.at(row, "ci_weakened", "error", "This turns a check off.")


def emptied_checks(patch: Patch) -> Iterator[Problem]:
    """A command that used to run a check, and that now passes though it may run nothing."""
    for file in patch.check_files:
        source = file.after
        for row in source.changed:
            line, replaced = source.bare[row], file.replaced(row)
            if _gains(_RUNS_NOTHING, line, replaced) and not _still_runs_tests(source):
                yield file.at(row, "ci_weakened", "error", "The tests are listed or built, but no longer run.")
            elif _gains(_ALLOWS_NOTHING, line, replaced) and _may_find_nothing(patch, line, replaced):
                yield file.at(row, "ci_weakened", "error", "This passes even if it finds nothing to run.")


def _gains(flag: Regex, line: str, replaced: str) -> bool:
    """Return whether a line takes the place of a check, and adds a flag to it."""
    return bool(flag.search(line)) and not flag.search(replaced) and bool(checks_in(replaced))


def _still_runs_tests(source: Source) -> bool:
    return any("tests" in checks_in(line) and not _RUNS_NOTHING.search(line) for line in source.bare)


def _may_find_nothing(patch: Patch, line: str, replaced: str) -> bool:
    """The flag does no harm where the command runs what it ran before, or a script that is known to exist."""
    if "--if-present" not in line:
        return _ALLOWS_NOTHING.compiled.sub("", line) not in replaced.split("\n")
    key = f'"{_SCRIPT.capture(line)}"'
    for file in patch.files:
        if file.name == "package.json" and key in file.before.version.text + file.after.version.text:
            return key not in file.after.version.text
    if patch.project is None:
        return _SCRIPT.capture(line) != _SCRIPT.capture(replaced)
    # The packages of a workspace have scripts of their own.
    return not _IN_WORKSPACES.search(line) and key not in (patch.project.read("package.json") or "")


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
    added_text = "\n".join(added)
    for file in patch.check_files:
        if runs_commands(file.path):
            yield from _removed_commands(patch, file, added_kinds)
        if not file.diff.is_deleted:
            yield from _removed_settings(patch, file, added_text)


def _removed_settings(patch: Patch, file: PatchFile, added_text: str) -> Iterator[Problem]:
    source = file.before
    if not _STRICT_FLAG.search(added_text):
        for row in source.find(_STRICT_FLAG, view=source.bare):
            detail = f"`{_STRICT_FLAG.capture(source.bare[row])}` is no longer enforced."
            yield file.at(row, "ci_weakened", error_if(not patch.is_large), detail, removed=True)
    if "pull_request" not in added_text:
        for row in source.find(_TRIGGER):
            severity = error_if(file.name.startswith(("ci.", "test", "lint", "build.")))
            yield file.at(row, "ci_weakened", severity, "This no longer runs on pull requests.", removed=True)


def _removed_commands(patch: Patch, file: PatchFile, added_kinds: set[str]) -> Iterator[Problem]:
    source = file.before
    kept = {line.removeprefix("- ") for line in file.after.bare}
    for row in source.changed:
        line = source.bare[row]
        kinds = [kind for kind in checks_in(line) if kind not in added_kinds]
        if kinds and line.removeprefix("- ") not in kept:
            detail = f"This check ({kinds[0]}) no longer runs."
            yield file.at(row, "ci_weakened", error_if(not _may_be_meant(patch, file, row)), detail, removed=True)


def _may_be_meant(patch: Patch, file: PatchFile, row: int) -> bool:
    if patch.is_large or patch.removals.is_announced:
        return True
    if is_ci(file.path):
        return file.diff.is_deleted and not file.path.startswith(".github")  # The project left that service.
    return file.diff.is_deleted or file.before.parent(row) in file.before.changed_rows
