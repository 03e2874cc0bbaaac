"""unittest and Django's `manage.py test`. A test is named by its id: `tests.test_tax.RateTest.test_zero`."""

import posixpath
import shlex
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from outrider.engine.toolchain.runners import pytest
from outrider.engine.toolchain.runners.events import read_events, selection
from outrider.engine.toolchain.runners.protocol import (
    DEEPEST_MODULE,
    Launch,
    RunnerCall,
    RunnerJob,
    RunnerReport,
    shell_path,
)
from outrider.engine.toolchain.runners.words import option_value, unquote, without_options
from outrider.engine.toolchain.shell import program_name
from outrider.engine.toolchain.tree import join

NAME = "unittest"

_SCRIPT = "unittest_reporter.py"
_START = ("-s", "--start-directory")
_TOP = ("-t", "--top-level-directory")
_VALUED = (*_START, *_TOP, "-p", "--pattern", "-k", "--settings", "--pythonpath", "--tag", "--exclude-tag")


def recognise(argv: Sequence[str]) -> int:
    if argv[0] == "unittest":
        return 1
    return 2 if program_name(argv[0]) in ("manage.py", "django", "django-admin") and list(argv[1:2]) == ["test"] else 0


def takes(call: RunnerCall, path: str) -> bool:
    return pytest.takes(call, path)


def operands(call: RunnerCall) -> Sequence[str]:
    if start := _start_folder(call):
        return [shlex.quote(start)]
    return [shlex.quote(call.relative(path)) for path in _labels(call).values()]


def _is_discovery(call: RunnerCall) -> bool:
    return "discover" in call.arguments


def _start_folder(call: RunnerCall) -> str:
    words = [word for word in without_options(call.arguments, valued=_VALUED) if not word.startswith("-")]
    positional = unquote("".join(words[1:2])) if _is_discovery(call) else ""
    return option_value(call.arguments, *_START) or positional


def _labels(call: RunnerCall) -> dict[str, str]:
    """Return the words that name modules, classes or folders, each with its path."""
    labels = {}
    for word in () if _is_discovery(call) else without_options(call.arguments, valued=_VALUED):
        text = unquote(word)
        paths = [join(call.folder, text), join(call.folder, text.replace(".", "/"))]
        path = next(filter(call.tree.is_file_or_folder, paths), None) or file_of(call, text)
        if "*" in text:
            path = paths[0]
        if path is not None and not text.startswith("-"):
            labels[word] = path
    return labels


def file_of(call: RunnerCall, name: str) -> str | None:
    parts = name.split(".")[:DEEPEST_MODULE]
    for top in (option_value(call.arguments, *_TOP) or _start_folder(call), "", "src"):
        for count in range(len(parts), 0, -1):
            path = join(join(call.folder, top), "/".join(parts[:count]) + ".py")
            if call.tree.is_file(path):
                return path
    return None


def narrow(job: RunnerJob) -> list[str]:
    call = job.call
    if not job.files:
        return list(call.arguments)
    modules = [shell_path(call.relative(path).removesuffix(".py").replace("/", ".")) for path in job.files]
    if _is_discovery(call) and option_value(call.arguments, *_TOP) == ".":
        return modules
    if _is_discovery(call):
        # Discovery puts the start folder on the path, and the tests' imports may rely on that.
        return [*without_options(call.arguments, valued=("-p", "--pattern")), "-p", _pattern(job.files)]
    labels = _labels(call)
    return [*(word for word in call.arguments if word not in labels), *modules]


def _pattern(files: Sequence[str]) -> str:
    return shlex.quote(posixpath.basename(files[0]) if len(files) == 1 else "*.py")


def launch(job: RunnerJob) -> Launch:
    call = job.call
    # Where the tests are discovered, the script chooses among the files, so that their ids stay the same.
    arguments = narrow(job) if _labels(call) else call.arguments
    python = [word for word in call.launcher if word != "-m"]
    if not any(program_name(word).startswith(("py", "coverage")) for word in python if "=" not in word):
        # A program such as `.venv/bin/django-admin` has its interpreter beside it.
        is_installed = "bin/" in call.program[0]
        python.append(posixpath.join(posixpath.dirname(call.program[0]), "python") if is_installed else "python3")
    program = ["django", "test"] if program_name(call.program[0]) == "django-admin" else call.program
    return Launch([*selection(job), *python, job.report_path(_SCRIPT), *program, *arguments], [_SCRIPT])


def variables(job: RunnerJob) -> Mapping[str, str]:
    return {}


def read(job: RunnerJob, reports: Mapping[str, str], output: str) -> RunnerReport:
    report = read_events(job, reports, has_file_in_name=False)
    report.load_errors = {_module_file(job, module): error for module, error in report.load_errors.items()}
    for index, case in enumerate(report.cases):
        if not case.path:
            report.cases[index] = replace(case, path=file_of(job.call, case.name) or "")
    return report


def _module_file(job: RunnerJob, module: str) -> str:
    # After an ImportError, unittest gives only the last part of a name that it was asked for.
    asked = [path for path in (*job.files, *_labels(job.call).values()) if path.endswith(f"/{module}.py")]
    return file_of(job.call, module) or "".join(asked[:1]) or module
