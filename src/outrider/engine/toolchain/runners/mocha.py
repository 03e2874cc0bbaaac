"""Mocha, through a reporter of outrider's own. Its JSON report is lost as soon as one file fails to load."""

import json
import shlex
from collections.abc import Mapping, Sequence

from outrider.engine.toolchain.runners import javascript
from outrider.engine.toolchain.runners.events import read_events, selection
from outrider.engine.toolchain.runners.protocol import Launch, RunnerCall, RunnerJob, RunnerReport
from outrider.engine.toolchain.runners.words import unquote, without_options
from outrider.engine.toolchain.tree import join

NAME = "mocha"
takes = javascript.takes
file_of = javascript.file_of

_SCRIPT = "mocha_reporter.cjs"
_VALUED = {
    *("-r", "--require", "--file", "--config", "--opts", "--package", "--ignore", "--exclude", "--import"),
    *("-R", "--reporter", "-g", "--grep", "-f", "--fgrep", "-u", "--ui", "--loader", "--watch-files"),
}


def recognise(argv: Sequence[str]) -> int:
    return int(javascript.is_program(argv[0], "mocha", "_mocha", "ts-mocha"))


def operands(call: RunnerCall) -> Sequence[str]:
    return call.split_arguments(_VALUED)[1]


def narrow(job: RunnerJob) -> list[str]:
    call = job.call
    options, named = call.split_arguments(_VALUED)
    if job.files:
        # A named file that holds no tests prepares them.
        paths = {word: join(call.folder, unquote(word)) for word in named}
        named = [word for word, path in paths.items() if call.tree.is_file(path) and not takes(call, path)]
    return [*options, *named, *job.file_words()]


def launch(job: RunnerJob) -> Launch:
    # The reporter chooses among the files, since Mocha would add those in its settings to any that are named here.
    flags = ("-b", "--bail", "-w", "--watch", "-p", "--parallel", "--")
    arguments = without_options(job.call.arguments, flags, ("-R", "--reporter"))
    options = [f"--reporter={job.report_path(_SCRIPT)}", "--no-bail", "--no-watch", "--no-parallel"]
    given = json.dumps([unquote(word) for word in job.call.arguments])
    assignments = [*selection(job), f"OUTRIDER_GIVEN_ARGUMENTS={shlex.quote(given)}"]
    return Launch([*assignments, *job.call.words(*arguments, *options)], [_SCRIPT])


def variables(job: RunnerJob) -> Mapping[str, str]:
    return {}


def read(job: RunnerJob, reports: Mapping[str, str], output: str) -> RunnerReport:
    report = read_events(job, reports)
    failures = [f"{case.name}\n{case.output}\n" for case in report.cases if case.status == "failed"]
    report.output = "".join(failures + [f"{path}\n{error}\n" for path, error in report.load_errors.items()])
    return report
