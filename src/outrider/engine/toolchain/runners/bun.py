"""`bun test`, through its JUnit report."""

import re
import shlex
from collections.abc import Mapping, Sequence

from outrider.engine.toolchain.runners import javascript
from outrider.engine.toolchain.runners.events import titled
from outrider.engine.toolchain.runners.junit import read_junit
from outrider.engine.toolchain.runners.protocol import Launch, RunnerCall, RunnerJob, RunnerReport
from outrider.engine.toolchain.runners.results import CaseResult
from outrider.engine.toolchain.runners.words import has_option, without_options
from outrider.engine.toolchain.tree import join

NAME = "bun"
takes = javascript.takes
file_of = javascript.file_of

_VALUED = {"--preload", "-r", "-t", "--test-name-pattern", "--env-file", "-c", "--config", "--coverage-dir"}
_UNWANTED = ("--bail", "--watch", "--coverage", "-u", "--update-snapshots")
_COVERAGE_SETTING = re.compile(r"^[ \t]*(?:test\.)?coverage[ \t]*=[ \t]*true", re.MULTILINE)
_FILE_HEADING = re.compile(r"^(?:::group::)?(\S.*\.[cm]?[jt]sx?):$", re.MULTILINE)
_UNHANDLED_ERROR = re.compile(r"^# Unhandled error between tests\n-+\n(.*?)^-----", re.MULTILINE | re.DOTALL)


def recognise(argv: Sequence[str]) -> int:
    return 2 if javascript.is_program(argv[0], "bun") and list(argv[1:2]) == ["test"] else 0


def operands(call: RunnerCall) -> Sequence[str]:
    return javascript.filters_as_globs(call, _VALUED)


def narrow(job: RunnerJob) -> list[str]:
    # Without `./`, Bun takes a path for a filter.
    paths = [shlex.quote(f"./{job.call.relative(path)}") for path in job.files]
    return without_options(job.call.with_operands(_VALUED, paths), _UNWANTED, ("--reporter", "--reporter-outfile"))


def launch(job: RunnerJob) -> Launch:
    options = ["--reporter=junit", f"--reporter-outfile={job.report_path('report.xml')}"]
    # No option turns off the coverage that the settings ask for, so Bun gets a copy of them without it.
    settings, count = _COVERAGE_SETTING.subn("", job.call.tree.text(join(job.call.folder, "bunfig.toml")))
    if not count or has_option(job.call.arguments, "-c", "--config"):
        return Launch(job.call.words(*options, *narrow(job)))
    options.append(f"--config={job.report_path('bunfig.toml')}")
    return Launch(job.call.words(*options, *narrow(job)), settings={"bunfig.toml": settings})


def variables(job: RunnerJob) -> Mapping[str, str]:
    return {}


def read(job: RunnerJob, reports: Mapping[str, str], output: str) -> RunnerReport:
    entries = read_junit(reports.get("report.xml", ""))
    printed = _output_by_file(job, output)
    report = RunnerReport(is_complete=entries is not None)
    for path, text in printed.items():
        if error := _UNHANDLED_ERROR.search(text):
            report.load_errors[path] = error[1]
    for entry in entries or ():
        path = job.locate(entry.file or entry.suites[0])
        if entry.name == "(unhandled error)":
            report.load_errors.setdefault(path, entry.output)
            continue
        name = titled(path, [*entry.suites[1:], entry.name])
        reason = ""
        if entry.status == "failed":
            reason = entry.output or _printed_before(printed.get(path, ""), name.removeprefix(f"{path} > "))
        report.cases.append(CaseResult(name, entry.status, path, entry.line, reason, entry.seconds))
    return report


def _output_by_file(job: RunnerJob, output: str) -> dict[str, str]:
    _, *parts = _FILE_HEADING.split(output)
    return {job.locate(path): text for path, text in zip(parts[::2], parts[1::2], strict=True)}


def _printed_before(text: str, title: str) -> str:
    """Return why a test failed. An older Bun prints that above the test's result, and leaves it out of the report."""
    before = text.partition(f"(fail) {title}")[0]
    return re.split(r"(?m)^\((?:pass|fail|skip|todo)\) .*\n", before)[-1]
