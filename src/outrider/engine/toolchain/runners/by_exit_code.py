"""JavaScript runners that count only by their exit code, but that can be narrowed, since they take test files."""

import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence

from outrider.engine.toolchain.runners import javascript
from outrider.engine.toolchain.runners.protocol import Launch, RunnerCall, RunnerJob, RunnerReport, shell_path
from outrider.engine.toolchain.tree import table_at

NAME = ""
takes = javascript.takes

_PROGRAMS = ("ava", "tap", "tape", "jasmine", "borp", "qunit", "uvu")
_VALUED = {"-r", "--require", "--import", "--config", "--helper", "-i", "--ignore", "--rcfile", "--coverage-map"}


def recognise(argv: Sequence[str]) -> int:
    return int(javascript.is_program(argv[0], *_PROGRAMS))


def operands(call: RunnerCall) -> Sequence[str]:
    return call.split_arguments(_VALUED)[1]


def file_of(call: RunnerCall, name: str) -> str | None:
    return None


def narrow(job: RunnerJob) -> list[str]:
    if not job.files:
        return list(job.call.arguments)
    options = job.call.split_arguments(_VALUED)[0]
    if javascript.is_program(job.call.program[0], "uvu"):
        return [*options, *_folder_and_pattern(job)]
    return [*options, *_without_threshold(job.call), *job.file_words()]


def _folder_and_pattern(job: RunnerJob) -> list[str]:
    """Return uvu's two operands: a folder, and a pattern for the names of the files in it."""
    paths = [job.call.relative(path) for path in job.files]
    folder = posixpath.commonpath([posixpath.dirname(path) for path in paths])
    names = "|".join(re.escape(posixpath.basename(path)) for path in paths)
    return [shell_path(folder or "."), shlex.quote(f"({names})$")]


def _without_threshold(call: RunnerCall) -> list[str]:
    """Return the option that keeps tap from demanding full coverage, which it does by default."""
    if not javascript.is_program(call.program[0], "tap"):
        return []
    manifest = call.tree.document(call.tree.nearest(call.folder, "package.json") or "")
    version = re.search(r"\d{1,3}", str(table_at(manifest, "devDependencies").get("tap")))
    return (
        ["--no-check-coverage"]
        if version and int(version[0]) < 18
        else ["--allow-incomplete-coverage", "--allow-empty-coverage"]
    )


def launch(job: RunnerJob) -> Launch:
    return Launch(job.call.words(*narrow(job)))


def variables(job: RunnerJob) -> Mapping[str, str]:
    return {}


def read(job: RunnerJob, reports: Mapping[str, str], output: str) -> RunnerReport:
    return RunnerReport(is_complete=True)
