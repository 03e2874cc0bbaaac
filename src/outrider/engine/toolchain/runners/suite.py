"""A test command: which files it can run, the line that runs some of them, and what that line's reports say."""

import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from msgspec.structs import replace

from outrider.engine.text import strip_colours
from outrider.engine.toolchain.roles import describe_file
from outrider.engine.toolchain.runners.calls import OtherStep, Piece, RunnerStep, split_line
from outrider.engine.toolchain.runners.protocol import GLOB, Launch, RunnerJob, RunnerReport, shell_path
from outrider.engine.toolchain.runners.results import CaseResult, SuiteRun
from outrider.engine.toolchain.runners.words import unquote
from outrider.engine.toolchain.tree import FileTree, is_inside, join

__all__ = ["PlannedJob", "SuiteCommand", "SuitePlan", "fill_placeholders", "has_placeholder"]

_PLACEHOLDER = re.compile(r"(?<!\$)\{(files|dirs)\}")
_HELPER = re.compile(r"(?:^|/)(?:(?:helpers?|support|utils?|common|conftest|__init__|__mocks__)[/.]|_[^_/][^/]*$)")
_FAILURE_MARK = "failed"
_MAX_CASE_OUTPUT = 8000
# Past these limits more tests are run than were asked for, so that the command stays within what the system allows.
_MAX_NAMES = 200
_MAX_PATH_CHARACTERS = 50_000
_ADDRESS = re.compile(r"(?:(?<= at )|(?<=\w:))0x[0-9a-f]{8,16}\b")


class _Selection(NamedTuple):
    files: Sequence[str]
    names: Sequence[str]


class PlannedJob(NamedTuple):
    step: RunnerStep
    job: RunnerJob
    launch: Launch


class SuitePlan(NamedTuple):
    command: str
    line: str
    """What to give the shell. Empty if the command can run none of the files or names that were asked for."""
    runner: str
    jobs: Sequence[PlannedJob]

    def read(
        self, reports: Sequence[Mapping[str, str]], exit_code: int | None, output: str, seconds: float
    ) -> tuple[SuiteRun, list[str]]:
        """Return the results, and the files that are worth another run. `reports` has the files of each job."""
        output = strip_colours(output)
        whole = RunnerReport(is_complete=True)
        root = ""
        for planned, files in zip(self.jobs, reports, strict=True):
            whole.extend(planned.step.runner.read(planned.job, files, output))
            root = planned.job.root
            if exit_code == 0 and _FAILURE_MARK in files:
                exit_code = 1
        cases = _by_unique_name(whole.cases, root)
        errors = {_printable(path): _tidy(text, root) for path, text in whole.load_errors.items()}
        run = SuiteRun(self.command, self.runner, cases, errors, exit_code, _printable(whole.output) + output, seconds)
        return replace(run, problem=_problem(run, whole.is_complete)), list(whole.unreached)


class SuiteCommand:
    """A shell line that runs tests, read against the files of the repository that it runs in."""

    def __init__(self, command: str, tree: FileTree) -> None:
        self.command = command
        self._tree = tree
        self._pieces = split_line(fill_placeholders(command, ()), tree)
        self._steps = [piece for piece in self._pieces if isinstance(piece, RunnerStep) and _can_report(piece)]

    @property
    def runner(self) -> str:
        """The runner that it ends in, or several joined by `+`. Empty if only the exit code counts."""
        return "+".join(dict.fromkeys(step.runner.NAME for step in self._steps if step.runner.NAME))

    @property
    def can_narrow(self) -> bool:
        """Whether it can run some test files without the others."""
        return has_placeholder(self.command) or self._reaches_runners

    @property
    def runs_file_by_file(self) -> bool:
        """Whether each test file needs a run of its own. `sh {files}` would run only the first, and none if empty."""
        return not self.runner and "files" in _PLACEHOLDER.findall(self.command)

    @property
    def _reaches_runners(self) -> bool:
        return bool(self._steps) and not any(step.task for step in self._steps)

    def runnable(self, paths: Iterable[str]) -> list[str]:
        """Return those of the files that exist and hold tests that the command runs. Helpers and fixtures do not."""
        existing = [path for path in dict.fromkeys(paths) if self._tree.is_file(path)]
        if not self._steps:
            return _files_for_any_runner(existing, self._tree)
        return [path for path in existing if any(_is_run_by(step, path) for step in self._steps)]

    def line_for(self, path: str) -> str | None:
        """Return the line that a person would type to run one test file, or None if the command cannot."""
        if not self.can_narrow or not self.runnable([path]):
            return None
        if not self._reaches_runners:
            return fill_placeholders(self.command, [path])
        texts = []
        for piece in self._pieces:
            if isinstance(piece, RunnerStep) and _is_run_by(piece, path):
                arguments = piece.runner.narrow(RunnerJob(piece.call, "", "", [path]))
                texts.append(" ".join(piece.call.words(*arguments)))
            else:
                texts.append(piece if isinstance(piece, str) else "true")
        return "".join(texts).strip()

    def plan(
        self, root: str, reports: str, files: Sequence[str] | None = None, names: Sequence[str] | None = None
    ) -> SuitePlan:
        """Return how to run the files or the named tests, or all tests if neither is given or it cannot be narrowed.

        `root` is the absolute path of the repository, and `reports` that of an empty folder.
        """
        selection = _Selection(files or (), names or ())
        if len(" ".join(selection.files)) > _MAX_PATH_CHARACTERS:
            return self._plan(self._pieces, root, reports, None)
        is_asked_to_narrow = files is not None or (names is not None and self.runner)
        if is_asked_to_narrow and self._reaches_runners:
            return self._plan(self._pieces, root, reports, selection)
        if files is None or not has_placeholder(self.command):
            return self._plan(self._pieces, root, reports, None)
        return self._plan_filled(root, reports, files)

    def _plan_filled(self, root: str, reports: str, files: Sequence[str]) -> SuitePlan:
        chosen = self.runnable(files)
        if not chosen:
            return SuitePlan(self.command, "", self.runner, [])
        return self._plan(split_line(fill_placeholders(self.command, chosen), self._tree), root, reports, None)

    def _plan(self, pieces: Sequence[Piece], root: str, reports: str, selection: _Selection | None) -> SuitePlan:
        jobs: list[PlannedJob] = []
        line = ""
        for piece in pieces:
            if isinstance(piece, str):
                line += piece
            elif isinstance(piece, OtherStep):
                line += "true" if selection else piece.text
            elif not _can_report(piece):
                line += piece.task
            elif planned := _plan_job(piece, RunnerJob(piece.call, root, f"{reports}/{len(jobs)}"), selection):
                jobs.append(planned)
                line += self._text_of(planned)
            else:
                line += "true"
        return SuitePlan(self.command, "" if selection and not jobs else line, self.runner, jobs)

    def _text_of(self, planned: PlannedJob) -> str:
        text = " ".join(planned.launch.words)
        if len(self._steps) == 1:
            return text
        # A failure under one runner must not keep the next from starting.
        return f"{{ {text} || : > {planned.job.report_path(_FAILURE_MARK)}; }}"


def has_placeholder(command: str) -> bool:
    return bool(_PLACEHOLDER.search(command))


def fill_placeholders(command: str, files: Sequence[str]) -> str:
    """Put test files in place of `{files}`, and their folders in place of `{dirs}`. No files stand for all tests."""
    folders = sorted({f"./{posixpath.dirname(path)}".removesuffix("/") for path in files})
    everything = "./..." if re.search(r"\bgo +test\b", command) else "."
    texts = {"files": " ".join(map(shell_path, files)), "dirs": shlex.join(folders) or everything}
    return _PLACEHOLDER.sub(lambda found: texts[found[1]], command)


def _can_report(step: RunnerStep) -> bool:
    return not step.task or bool(step.runner.variables(RunnerJob(step.call, "/", "/")))


def _launch_task(step: RunnerStep, job: RunnerJob) -> Launch:
    exports = []
    for name, text in step.runner.variables(job).items():
        separator = ";" if name == "TOX_OVERRIDE" else " "
        exports.append(f'{name}="${{{name}:+${name}{separator}}}"{shlex.quote(text)}')
    return Launch(["(", "export", *exports, ";", step.task, "\n)"], step.runner.launch(job).scripts)


def _files_for_any_runner(paths: Sequence[str], tree: FileTree) -> list[str]:
    """Return the files named as tests, or else the programs among the tests that do not look like helpers."""
    named, programs = [], []
    for path in paths:
        kind = describe_file(path)
        if kind.role != "test":
            continue
        if kind.is_named_as_test:
            named.append(path)
        elif (kind.language or tree.text(path).startswith("#!")) and not _HELPER.search(path):
            programs.append(path)
    return named or programs


def _is_run_by(step: RunnerStep, path: str) -> bool:
    if not step.runner.takes(step.call, path):
        return False
    operands = step.runner.operands(step.call)
    if not operands:
        return is_inside(path, step.call.folder)
    return any(_covers(join(step.call.folder, unquote(word).partition(":")[0]), path) for word in operands)


def _covers(operand: str, path: str) -> bool:
    """Return whether a file, folder or glob takes in a path. An intricate glob counts as its fixed beginning."""
    glob = GLOB.search(operand)
    if glob is None:
        return is_inside(path, operand) or path == f"{operand}.js"
    if re.search(r"[{(`]|\.\.\.$", operand):
        return is_inside(path, operand[: glob.start()].rpartition("/")[0])
    if "**" not in operand and operand.count("/") != path.count("/"):
        return False
    return fnmatchcase(path, operand.replace("**/", "*"))


def _plan_job(step: RunnerStep, job: RunnerJob, selection: _Selection | None) -> PlannedJob | None:
    """Return the job for this step's share of the selection, or None if it has no share."""
    if selection:
        files, names = _share_of(step, selection)
        if not files:
            return None
        job = RunnerJob(job.call, job.root, job.reports, files, names)
    return PlannedJob(step, job, _launch_task(step, job) if step.task else step.runner.launch(job))


def _share_of(step: RunnerStep, selection: _Selection) -> _Selection:
    tree = step.call.tree
    files = [path for path in selection.files if tree.is_file(path) and _is_run_by(step, path)]
    names = []
    for name in selection.names:
        path = step.runner.file_of(step.call, name)
        if path and tree.is_file(path):
            files.append(path)
            names.append(name)
    if selection.files or len(names) > _MAX_NAMES:
        names = []
    return _Selection(list(dict.fromkeys(files)), names)


def _by_unique_name(cases: Iterable[CaseResult], root: str) -> dict[str, CaseResult]:
    unique: dict[str, CaseResult] = {}
    counts: Counter[str] = Counter()
    for case in cases:
        # The name of a parametrised test may hold the path of the copy that it ran in, or the address of an object.
        name = plain_name = _ADDRESS.sub("0x…", _printable(case.name).replace(f"{root}/", "").replace(root, "."))
        while name in unique:
            counts[plain_name] += 1
            name = f"{plain_name} (#{counts[plain_name] + 1})"
        output = _tidy(case.output, root)
        unique[name] = replace(case, name=name, output=output, line=case.line or _line_in(output, case.path))
    return unique


def _line_in(output: str, path: str) -> int | None:
    """Return the line of a file that a stack trace names, for the runners that do not say where a test is."""
    if not output or not path:
        return None
    found = re.search(rf"{re.escape(posixpath.basename(path))}:(\d{{1,9}})", output)
    return int(found[1]) if found else None


def _printable(text: str) -> str:
    # A JavaScript string may hold half of a surrogate pair, which can be neither printed nor stored.
    return text.encode(errors="backslashreplace").decode()


def _tidy(output: str, root: str) -> str:
    text = strip_colours(_printable(output)).replace(f"file://{root}/", "").replace(f"{root}/", "").strip()
    if len(text) <= _MAX_CASE_OUTPUT:
        return text
    half = _MAX_CASE_OUTPUT // 2
    return f"{text[:half]}\n…\n{text[-half:]}"


def _problem(run: SuiteRun, is_complete: bool) -> str:
    if run.exit_code is None:
        return "the tests timed out"
    if not run.runner:
        return ""
    if not is_complete:
        if run.cases:
            return f"{run.runner} stopped before its last test (exit code {run.exit_code})"
        return f"{run.runner} reported no results (exit code {run.exit_code})"
    if run.exit_code != 0 and run.cases and not run.failures and not run.load_errors:
        return f"no test failed, but the command ended with exit code {run.exit_code}"
    return ""
