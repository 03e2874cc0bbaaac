"""Running a test command in a folder, and reading its results by test name."""

import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from functools import partial
from importlib import resources
from pathlib import Path

from msgspec.structs import replace

from outrider.engine.toolchain.runners.results import SuiteRun
from outrider.engine.toolchain.runners.suite import PlannedJob, SuiteCommand
from outrider.engine.toolchain.tree import FileTree
from outrider.harness.confinement import Confinement
from outrider.harness.shell import Shell

__all__ = ["InstalledPrograms", "folder_tree", "run_tests"]

_MAX_FILE_BYTES = 256 * 2**20
# Under CI, runners neither wait for changes nor write new snapshots.
_VARIABLES = {"CI": "true"}
# Without a network a download can only fail. `npx vitest` would try again for 70 seconds before it said so.
_NO_RETRIES = dict.fromkeys(
    ("npm_config_fetch_retries", "YARN_HTTP_RETRY", "PIP_RETRIES", "UV_HTTP_RETRIES", "CARGO_NET_RETRY"), "0"
)


class InstalledPrograms:
    """The programs on this process's PATH, in the form that `find_project` takes."""

    def __contains__(self, program: object) -> bool:
        return shutil.which(str(program)) is not None


def run_tests(
    shell: Shell,
    folder: Path,
    command: str,
    *,
    timeout: float,
    confinement: Confinement | None,
    files: Sequence[str] | None = None,
    names: Sequence[str] | None = None,
    variables: Mapping[str, str] | None = None,
) -> SuiteRun:
    """Run a test command at the root of a copy of a repository.

    `files` and `names` narrow the run as far as the runner can, so more tests may run than were asked for. Those that
    are not in this copy are passed over. If none is left, nothing is started and the result has no cases.
    """
    folder = folder.resolve()
    suite = SuiteCommand(command, folder_tree(folder))
    variables = {**_VARIABLES, **(variables or {})}
    if confinement and not confinement.network:
        variables |= _NO_RETRIES
    run_once = partial(_run_once, shell, folder, suite, confinement, variables)
    run, unreached = run_once(timeout, files, names)
    while unreached and run.seconds < timeout:
        more, still_unreached = run_once(timeout - run.seconds, unreached, None)
        run = _combine(run, more)
        unreached = still_unreached if len(still_unreached) < len(unreached) else []
    return run


def folder_tree(folder: Path) -> FileTree:
    """Return a view of the files in a folder, which reads only what it is asked for."""
    folder = folder.resolve()

    def list_folder(path: str) -> set[str]:
        if path.startswith(("/", "..")):
            return set()
        try:
            with os.scandir(folder / path) as entries:
                return {f"{entry.name}/" if entry.is_dir(follow_symlinks=False) else entry.name for entry in entries}
        except (OSError, ValueError):
            return set()

    return FileTree(list_folder, lambda path: _read_inside(folder, folder / path))


def _run_once(
    shell: Shell,
    folder: Path,
    suite: SuiteCommand,
    confinement: Confinement | None,
    variables: Mapping[str, str],
    timeout: float,
    files: Sequence[str] | None,
    names: Sequence[str] | None,
) -> tuple[SuiteRun, list[str]]:
    with tempfile.TemporaryDirectory(prefix="reports-", dir=shell.temp, ignore_cleanup_errors=True) as reports:
        plan = suite.plan(os.fspath(folder), reports, files, names)
        if not plan.line:
            problem = "" if plan.runner else "the command can run none of these files"
            return SuiteRun(suite.command, plan.runner, {}, {}, 0, "", 0.0, problem), []
        for planned in plan.jobs:
            _prepare(planned, folder)
        result = shell.run(plan.line, folder, timeout=timeout, confinement=confinement, variables=variables)
        written = [_collect(planned, folder) for planned in plan.jobs]
    return plan.read(written, result.exit_code, result.output, result.seconds)


def _prepare(planned: PlannedJob, folder: Path) -> None:
    reports = Path(planned.job.reports)
    reports.mkdir()
    for name in planned.launch.scripts:
        script = resources.files("outrider.engine.toolchain.runners") / "reporters" / name
        (reports / name).write_bytes(script.read_bytes())
    for name, text in planned.launch.settings.items():
        (reports / name).write_text(text, encoding="utf-8")
    for stale in _reports_in_repository(planned, folder):
        stale.unlink()


def _collect(planned: PlannedJob, folder: Path) -> dict[str, str]:
    reports = Path(planned.job.reports)
    texts = {}
    for path in sorted(reports.glob("*")):
        texts[path.name] = _read_inside(reports, path) or ""
    for path in _reports_in_repository(planned, folder):
        texts[path.relative_to(folder).as_posix()] = _read_inside(folder, path) or ""
    return texts


def _reports_in_repository(planned: PlannedJob, folder: Path) -> list[Path]:
    if not planned.launch.report_names:
        return []
    paths = sorted(folder.glob(planned.launch.report_names))
    return [path for path in paths if _is_file_inside(folder, path)]


def _is_file_inside(folder: Path, path: Path) -> bool:
    # The tests are confined and this process is not, so it must not follow a link that they left.
    return os.path.isfile(path) and Path(os.path.realpath(path)).is_relative_to(folder)


def _read_inside(folder: Path, path: Path) -> str | None:
    try:
        if not _is_file_inside(folder, path) or path.stat().st_size > _MAX_FILE_BYTES:
            return None
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return None


def _combine(first: SuiteRun, second: SuiteRun) -> SuiteRun:
    return replace(
        second,
        cases={**first.cases, **second.cases},
        load_errors={**first.load_errors, **second.load_errors},
        exit_code=None if second.exit_code is None else first.exit_code,
        output=first.output + second.output,
        seconds=first.seconds + second.seconds,
    )
