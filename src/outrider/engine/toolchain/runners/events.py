"""The report that the scripts in `reporters` write, for runners whose own lacks files, names or load errors.

It is `events.jsonl` beside the script, with one `_ReporterEvent` a line.
"""

import json
import shlex
from collections.abc import Mapping
from typing import Literal

import msgspec

from outrider.engine.toolchain.runners.protocol import RunnerJob, RunnerReport
from outrider.engine.toolchain.runners.results import CaseResult

__all__ = ["read_events", "selection", "titled"]


class _ReporterEvent(msgspec.Struct):
    kind: Literal["passed", "failed", "skipped", "load-error", "end"]
    titles: list[str] = []
    """The names of the groups around a test, and then its own."""
    file: str = ""
    line: int | None = None
    output: str = ""
    seconds: float = 0.0


def titled(path: str, titles: list[str]) -> str:
    """Return the name of a test that is known by its file and its descriptions."""
    return " > ".join(filter(None, [path, *titles]))


def selection(job: RunnerJob) -> list[str]:
    """Return the assignment that tells a script which files to run, if the job has any."""
    if not job.files:
        return []
    return ["OUTRIDER_TEST_FILES=" + shlex.quote(json.dumps([job.call.relative(path) for path in job.files]))]


def read_events(job: RunnerJob, reports: Mapping[str, str], *, has_file_in_name: bool = True) -> RunnerReport:
    report = RunnerReport()
    for line in filter(None, reports.get("events.jsonl", "").split("\n")):
        try:
            event = msgspec.convert(json.loads(line), _ReporterEvent)
        except (ValueError, RecursionError):
            report.is_complete = False
            break
        report.is_complete = event.kind == "end"
        path = job.locate(event.file)
        if event.kind == "load-error":
            report.load_errors[path or ".".join(event.titles)] = event.output
        elif event.kind != "end":
            name = titled(path if has_file_in_name else "", event.titles)
            report.cases.append(CaseResult(name, event.kind, path, event.line, event.output, event.seconds))
    return report
