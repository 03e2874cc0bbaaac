"""Jest, through its JSON report."""

from collections.abc import Mapping, Sequence

from outrider.engine.toolchain.runners import javascript
from outrider.engine.toolchain.runners.protocol import Launch, RunnerCall, RunnerJob, RunnerReport
from outrider.engine.toolchain.runners.words import without_options

NAME = "jest"
takes = javascript.takes
file_of = javascript.file_of

_SCRIPT = "jest_reporter.cjs"
_VALUED = {
    *("-c", "--config", "--rootDir", "--roots", "--projects", "--env", "--testEnvironment", "--preset", "-t"),
    *("--testMatch", "--testRegex", "--testPathPattern", "--testPathPatterns", "--testPathIgnorePatterns"),
    *("--setupFiles", "--setupFilesAfterEnv", "--collectCoverageFrom", "--coverageDirectory", "--selectProjects"),
}
_UNWANTED = (
    *("--coverage", "--collectCoverage", "--no-coverage", "--watch", "--watchAll", "--ci", "--json"),
    *("-u", "--updateSnapshot", "-o", "--onlyChanged", "--passWithNoTests", "-b", "--bail"),
)


def recognise(argv: Sequence[str]) -> int:
    if javascript.is_program(argv[0], "react-scripts", "craco") and list(argv[1:2]) == ["test"]:
        return 2
    return int(javascript.is_program(argv[0], "jest"))


def operands(call: RunnerCall) -> Sequence[str]:
    return javascript.filters_as_globs(call, _VALUED)


def narrow(job: RunnerJob) -> list[str]:
    has_threshold = javascript.has_setting(job.call, ("jest.config", "package.json"), "coverageThreshold")
    return [*_arguments(job), "--coverage=false"] if has_threshold else _arguments(job)


def _arguments(job: RunnerJob) -> list[str]:
    # Before the files, this option also ends the list of an option such as `--roots`.
    files = ["--runTestsByPath", *job.file_words()] if job.files else []
    return without_options(_without_bail_count(job.call.with_operands(_VALUED, files)), _UNWANTED, ["--outputFile"])


def _without_bail_count(options: list[str]) -> list[str]:
    pairs = zip(["", *options], options, strict=False)
    return [word for previous, word in pairs if not (previous in ("-b", "--bail") and word.isdecimal())]


def launch(job: RunnerJob) -> Launch:
    options = ["--json", f"--outputFile={job.report_path('report.json')}", "--testLocationInResults"]
    options += ["--ci", "--bail=0", "--coverage=false", "--watchAll=false", "--passWithNoTests"]
    options += ["--reporters=default", f"--reporters={job.report_path(_SCRIPT)}"]
    return Launch(job.call.words(*_arguments(job), *options), [_SCRIPT])


def variables(job: RunnerJob) -> Mapping[str, str]:
    return {}


def read(job: RunnerJob, reports: Mapping[str, str], output: str) -> RunnerReport:
    return javascript.read_jest_report(job, reports.get("report.json", ""))
