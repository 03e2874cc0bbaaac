"""What JavaScript's runners share. They name a test by its file and descriptions: `test/tax.js > rate > is zero`."""

import json
import re
import shlex
from collections.abc import Collection, Sequence

import msgspec

from outrider.engine.toolchain.roles import describe_file
from outrider.engine.toolchain.runners.events import titled
from outrider.engine.toolchain.runners.protocol import RunnerCall, RunnerJob, RunnerReport
from outrider.engine.toolchain.runners.results import CaseResult, CaseStatus
from outrider.engine.toolchain.runners.words import unquote
from outrider.engine.toolchain.shell import program_name

__all__ = ["file_of", "filters_as_globs", "has_setting", "is_program", "read_jest_report", "takes"]

_TEST_DEFINITION = re.compile(r"\b(?:describe|suite|it|test)(?:\.\w+){0,5}\s*[(`]|node:test")
_STATUSES: dict[str, CaseStatus] = {"passed": "passed", "failed": "failed"}


class _JestTest(msgspec.Struct, rename="camel"):
    title: str
    status: str
    ancestor_titles: list[str] = []
    failure_messages: list[str] | None = None
    duration: float | None = None
    location: dict[str, int] | None = None


class _JestFile(msgspec.Struct, rename="camel"):
    name: str
    status: str
    message: str = ""
    assertion_results: list[_JestTest] = []


class _JestReport(msgspec.Struct, rename="camel"):
    test_results: list[_JestFile]
    was_interrupted: bool = False


def is_program(word: str, *names: str) -> bool:
    """Return whether a word starts one of these programs, also as `node_modules/jest/bin/jest.js` or `jest@29`."""
    return re.sub(r"\.[cm]?js$|(?<=.)@.*", "", program_name(word)) in names


def takes(call: RunnerCall, path: str) -> bool:
    kind = describe_file(path)
    if kind.role != "test" or kind.language is None or kind.language.family != "javascript":
        return False
    if path.endswith((".d.ts", "-d.ts")):
        return False
    return kind.is_named_as_test or bool(_TEST_DEFINITION.search(call.tree.text(path)))


def file_of(call: RunnerCall, name: str) -> str | None:
    path = name.partition(" > ")[0]
    return path if takes(call, path) else None


def filters_as_globs(call: RunnerCall, valued: Collection[str]) -> Sequence[str]:
    """Return the operands of a runner that looks for each of them anywhere in a path."""
    filters = [unquote(word).strip("./") for word in call.split_arguments(valued)[1]]
    if not all(re.fullmatch(r"[\w./ -]+", text) for text in filters):
        return []
    return [shlex.quote(f"**{text}**") for text in filters]


def has_setting(call: RunnerCall, prefixes: tuple[str, ...], word: str) -> bool:
    """Return whether a word stands in a file of settings, whose name starts with one of the prefixes."""
    paths = [path for path in call.tree.files_in(call.folder) if path.rpartition("/")[2].startswith(prefixes)]
    return any(word in call.tree.text(path) for path in paths)


def read_jest_report(job: RunnerJob, text: str) -> RunnerReport:
    """Read the JSON report of Jest, which Vitest writes too."""
    try:
        parsed = msgspec.convert(json.loads(text), _JestReport)
    except (ValueError, RecursionError):
        return RunnerReport()
    report = RunnerReport(is_complete=not parsed.was_interrupted)
    for file in sorted(parsed.test_results, key=lambda file: file.name):
        path = job.locate(file.name)
        cases = [_read_case(path, assertion) for assertion in file.assertion_results]
        report.cases += cases
        if file.status != "failed" or any(case.status == "failed" for case in cases):
            continue
        if cases:  # A hook failed, and the runner blames no test for it.
            report.cases.append(CaseResult(path, "failed", path, output=file.message or "A hook failed."))
        else:
            report.load_errors[path or file.name] = file.message
    return report


def _read_case(path: str, assertion: _JestTest) -> CaseResult:
    status = _STATUSES.get(assertion.status, "skipped")
    return CaseResult(
        name=titled(path, [*assertion.ancestor_titles, assertion.title]),
        status=status,
        path=path,
        line=(assertion.location or {}).get("line"),
        output="\n".join(assertion.failure_messages or ()) if status == "failed" else "",
        seconds=(assertion.duration or 0) / 1000,
    )
