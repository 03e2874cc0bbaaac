"""Node's own runner, `node --test`, through a reporter of outrider's own."""

import json
from collections.abc import Mapping, Sequence

from outrider.engine.toolchain.runners import javascript
from outrider.engine.toolchain.runners.events import read_events
from outrider.engine.toolchain.runners.protocol import Launch, RunnerCall, RunnerJob, RunnerReport
from outrider.engine.toolchain.runners.words import without_options

NAME = "node:test"
takes = javascript.takes
file_of = javascript.file_of

_SCRIPT = "node_reporter.mjs"
_VALUED = {"-r", "--require", "--import", "--loader", "--experimental-loader", "--env-file", "--test-name-pattern"}
_UNWANTED = ("--watch", "--experimental-test-coverage", "--test-update-snapshots")
_UNWANTED_VALUED = ("--test-reporter", "--test-reporter-destination")


def recognise(argv: Sequence[str]) -> int:
    return int(javascript.is_program(argv[0], "node", "tsx") and "--test" in argv)


def operands(call: RunnerCall) -> Sequence[str]:
    return call.split_arguments(_VALUED)[1]


def narrow(job: RunnerJob) -> list[str]:
    arguments = job.call.with_operands(_VALUED, job.file_words())
    return without_options(arguments, _UNWANTED, _UNWANTED_VALUED)


def launch(job: RunnerJob) -> Launch:
    options = ["--test-reporter=spec", "--test-reporter-destination=stdout"]
    options.append(f"--test-reporter={job.report_path(_SCRIPT)}")
    options.append(f"--test-reporter-destination={job.report_path('events.jsonl')}")
    return Launch(job.call.words(*options, *narrow(job)), [_SCRIPT])


def variables(job: RunnerJob) -> Mapping[str, str]:
    if any(word.startswith("--test-reporter") for word in job.call.arguments):
        return {}  # Node refuses reporters that outnumber their destinations.
    script, events = (json.dumps(f"{job.reports}/{name}", ensure_ascii=False) for name in (_SCRIPT, "events.jsonl"))
    return {"NODE_OPTIONS": f"--test-reporter={script} --test-reporter-destination={events}"}


def read(job: RunnerJob, reports: Mapping[str, str], output: str) -> RunnerReport:
    return read_events(job, reports)
