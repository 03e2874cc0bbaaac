"""Vitest, through its JSON report."""

import re
from collections.abc import Mapping, Sequence

from outrider.engine.toolchain.runners import javascript
from outrider.engine.toolchain.runners.protocol import Launch, RunnerCall, RunnerJob, RunnerReport
from outrider.engine.toolchain.runners.words import without_options

NAME = "vitest"
takes = javascript.takes
file_of = javascript.file_of

_VALUED = {"-c", "--config", "-r", "--root", "--dir", "--project", "--exclude", "--workspace", "--environment", "-t"}
_COVERAGE_SETTING = re.compile(r"--coverage\.(?:provider|reporter|include|exclude)")
_UNWANTED = ("run", "watch", "dev", "--run", "-w", "--watch", "--ui", "-u", "--update", "--passWithNoTests")
_UNWANTED_VALUED = ("--bail", "--reporter", "--outputFile", "--outputFile.json")


def recognise(argv: Sequence[str]) -> int:
    is_other_command = "".join(argv[1:2]) in ("bench", "list", "init", "typecheck", "related")
    return int(javascript.is_program(argv[0], "vitest") and not is_other_command)


def operands(call: RunnerCall) -> Sequence[str]:
    return javascript.filters_as_globs(call, _VALUED)


def narrow(job: RunnerJob) -> list[str]:
    has_threshold = javascript.has_setting(job.call, ("vitest.config", "vite.config"), "thresholds")
    return [*_arguments(job), "--coverage.enabled=false"] if has_threshold else _arguments(job)


def _arguments(job: RunnerJob) -> list[str]:
    arguments = without_options(job.call.with_operands(_VALUED, job.file_words()), _UNWANTED, _UNWANTED_VALUED)
    arguments = without_options(arguments, valued=[word for word in arguments if _COVERAGE_SETTING.fullmatch(word)])
    return ["run", *(word for word in arguments if not word.startswith(("--coverage", "--no-coverage")))]


def launch(job: RunnerJob) -> Launch:
    options = ["--reporter=default", "--reporter=json", f"--outputFile.json={job.report_path('report.json')}"]
    options += ["--bail=0", "--coverage.enabled=false", "--passWithNoTests"]
    return Launch(job.call.words(*_arguments(job), *options))


def variables(job: RunnerJob) -> Mapping[str, str]:
    return {}


def read(job: RunnerJob, reports: Mapping[str, str], output: str) -> RunnerReport:
    return javascript.read_jest_report(job, reports.get("report.json", ""))
