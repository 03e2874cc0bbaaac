"""pytest, through its JUnit report. A test is named by its node id: `tests/test_tax.py::TestRate::test_zero[eur]`."""

import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence

from outrider.engine.toolchain.roles import describe_file
from outrider.engine.toolchain.runners.junit import JunitCase, read_junit
from outrider.engine.toolchain.runners.protocol import DEEPEST_MODULE, Launch, RunnerCall, RunnerJob, RunnerReport
from outrider.engine.toolchain.runners.results import CaseResult
from outrider.engine.toolchain.runners.words import without_options
from outrider.engine.toolchain.shell import program_name
from outrider.engine.toolchain.tree import folders_above, join

NAME = "pytest"
SETTINGS_FILES = ("pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
TEST_DEFINITION = re.compile(r"^[ \t]*(?:async )?def test|^class \w+\(.*Test", re.MULTILINE)

_VALUED = {
    *("-c", "-k", "-m", "-o", "-p", "-W", "--basetemp", "--confcutdir", "--config-file", "--cov", "--cov-config"),
    *("--cov-report", "--deselect", "--doctest-glob", "--ignore", "--ignore-glob", "--junit-xml", "--junitxml"),
    *("--log-file", "--override-ini", "--rootdir"),
}
_ADDED_OPTIONS = re.compile(r"^[ \t]*addopts\b.*(?:\n(?:[ \t\"'#].*)?$)*", re.MULTILINE)
_MEASURES_COVERAGE = re.compile(r"--cov\b")
_BROKEN_CONFTEST = re.compile(r"^ImportError while loading conftest '(.+)'\.$", re.MULTILINE)
_STOPPED_EARLY = re.compile(
    r"^!+ (?:_pytest\.outcomes\.Exit|KeyboardInterrupt|Interrupted|stopping after)", re.MULTILINE
)


def recognise(argv: Sequence[str]) -> int:
    return int(program_name(argv[0]) in ("pytest", "py.test", "pytest-3"))


def takes(call: RunnerCall, path: str) -> bool:
    kind = describe_file(path)
    if not path.endswith(".py") or kind.role != "test" or path.endswith("conftest.py"):
        return False
    return kind.is_named_as_test or bool(TEST_DEFINITION.search(call.tree.text(path)))


def operands(call: RunnerCall) -> Sequence[str]:
    return call.split_arguments(_VALUED)[1]


def file_of(call: RunnerCall, name: str) -> str | None:
    path = name.partition("::")[0]
    return path if "::" in name or path.endswith(".py") else None


def narrow(job: RunnerJob) -> list[str]:
    arguments = job.call.with_operands(_VALUED, job.file_words())
    functions = {name.partition("[")[0].rpartition("::")[2] for name in job.names}
    if functions and all(function.isidentifier() for function in functions):
        # With node ids as operands, pytest would run nothing if one of them did not exist in this copy.
        arguments += ["-k", shlex.quote(" or ".join(sorted(functions)))]
    if not job.files:
        return arguments
    if _MEASURES_COVERAGE.search(_stated_options(job.call)):
        arguments.append("--no-cov")
    return without_options(arguments, ["--pyargs"])


def launch(job: RunnerJob) -> Launch:
    arguments = [*narrow(job), *_report_options(job)]
    if job.files and re.search(r"(?<![\w-])(?:-n|--numprocesses)", _stated_options(job.call)):
        arguments.append("-n0")  # Starting workers takes longer than a few files do.
    return Launch(job.call.words(*arguments))


def variables(job: RunnerJob) -> Mapping[str, str]:
    # tox passes on only the variables that it is told to. Its section's name depends on the file that holds it.
    sections = ("testenv", "env_run_base", "tool.tox.env_run_base")
    overrides = ";".join(f"{section}.pass_env+=PYTEST_ADDOPTS" for section in sections)
    return {"PYTEST_ADDOPTS": " ".join(_report_options(job)), "TOX_OVERRIDE": overrides}


def _report_options(job: RunnerJob) -> list[str]:
    options = [
        f"--junitxml={job.report_path('report.xml')}",
        "--override-ini=junit_family=xunit1",  # Only this dialect has files and lines.
        "--junit-prefix=",
        f"--rootdir={shlex.quote(posixpath.join(job.root, job.call.folder))}",
        "--continue-on-collection-errors",
        "--maxfail=0",
        "--color=no",
    ]
    stated = _stated_options(job.call)
    if "no:cacheprovider" not in stated:
        options.append(f"--override-ini=cache_dir={job.report_path('.cache')}")  # `--last-failed` then runs everything.
    if _MEASURES_COVERAGE.search(stated):
        options.append("--no-cov")
    return options


def _stated_options(call: RunnerCall) -> str:
    """Return the options on the command line and in the settings. They show which plugins are installed."""
    stated = list(call.arguments)
    for folder in folders_above(call.folder):
        for name in SETTINGS_FILES:
            stated += _ADDED_OPTIONS.findall(call.tree.text(join(folder, name)))
        if len(stated) > len(call.arguments):
            break
    return re.sub(r"(?m)(?:^|\s)#.*", "", "\n".join(stated))


def read(job: RunnerJob, reports: Mapping[str, str], output: str) -> RunnerReport:
    entries = read_junit(reports.get("report.xml", ""))
    if entries is None:
        conftest = _BROKEN_CONFTEST.search(output)
        errors = {job.locate(conftest[1]): output[conftest.start() :]} if conftest else {}
        return RunnerReport(load_errors=errors)

    report = RunnerReport(is_complete=not _STOPPED_EARLY.search(output[-2000:]))
    cases: dict[str, CaseResult] = {}
    for entry in entries:
        if not entry.name or (entry.class_name, entry.name) == ("pytest", "internal"):
            report.is_complete = False
        elif entry.message == "collection failure":
            report.load_errors[job.locate(entry.file) or entry.name] = entry.output
        else:
            case = _read_case(job, entry)
            # A subtest or a failed teardown gives a second entry for the same test.
            if case.name not in cases or cases[case.name].status != "failed":
                cases[case.name] = case
    report.cases = list(cases.values())
    return report


def _read_case(job: RunnerJob, entry: JunitCase) -> CaseResult:
    if entry.message == "collection skipped":
        path = job.locate(entry.file)
        return CaseResult(path or entry.name, "skipped", path)
    path, classes = _split_class_name(job, entry)
    is_defined_there = entry.line is not None and path == job.locate(entry.file)
    line = (entry.line or 0) + 1 if is_defined_there else None
    name = "::".join(filter(None, [path, *classes, entry.name]))
    return CaseResult(name, entry.status, path, line, entry.output, entry.seconds)


def _split_class_name(job: RunnerJob, entry: JunitCase) -> tuple[str, list[str]]:
    """Turn `tests.test_tax.TestRate` back into its file and its classes."""
    dotted_file = entry.file.removesuffix(".py").replace("/", ".")
    if f"{entry.class_name}.".startswith(f"{dotted_file}."):
        return job.locate(entry.file), entry.class_name[len(dotted_file) :].split(".")
    # The `file` of an inherited test is that of its base class.
    parts = entry.class_name.split(".")
    for count in range(min(len(parts), DEEPEST_MODULE), 0, -1):
        path = join(job.call.folder, "/".join(parts[:count]) + ".py")
        if job.call.tree.is_file(path):
            return path, parts[count:]
    return "", parts
