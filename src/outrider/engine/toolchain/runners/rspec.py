"""RSpec, through a reporter of outrider's own. A test is named like `spec/tax_spec.rb > Tax > is zero`."""

from collections.abc import Mapping, Sequence

from outrider.engine.toolchain.runners.events import read_events
from outrider.engine.toolchain.runners.protocol import Launch, RunnerCall, RunnerJob, RunnerReport
from outrider.engine.toolchain.shell import program_name

NAME = "rspec"

_SCRIPT = "rspec_reporter.rb"
_VALUED = {
    "-I",
    "-r",
    "--require",
    "-O",
    "--options",
    "-o",
    "--out",
    "-P",
    "--pattern",
    "--exclude-pattern",
    "-t",
    "--tag",
}


def recognise(argv: Sequence[str]) -> int:
    return int(program_name(argv[0]) == "rspec")


def takes(call: RunnerCall, path: str) -> bool:
    return path.endswith("_spec.rb")


def operands(call: RunnerCall) -> Sequence[str]:
    return call.split_arguments(_VALUED)[1]


def file_of(call: RunnerCall, name: str) -> str | None:
    path = name.partition(" > ")[0]
    return path if takes(call, path) else None


def narrow(job: RunnerJob) -> list[str]:
    return job.call.with_operands(_VALUED, job.file_words())


def launch(job: RunnerJob) -> Launch:
    return Launch(job.call.words("--require", job.report_path(_SCRIPT), *narrow(job)), [_SCRIPT])


def variables(job: RunnerJob) -> Mapping[str, str]:
    return {"SPEC_OPTS": f"--require {job.report_path(_SCRIPT)}"}


def read(job: RunnerJob, reports: Mapping[str, str], output: str) -> RunnerReport:
    return read_events(job, reports)
