"""`go test`, through its JSON events. A test is named with its package: `example.com/shop/tax.TestRate/zero`."""

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import msgspec

from outrider.engine.text import line_at
from outrider.engine.toolchain.runners.protocol import Launch, RunnerCall, RunnerJob, RunnerReport
from outrider.engine.toolchain.runners.results import CaseResult, CaseStatus
from outrider.engine.toolchain.runners.words import without_options
from outrider.engine.toolchain.shell import program_name
from outrider.engine.toolchain.tree import join

NAME = "go"

_VALUED = {"-run", "-skip", "-bench", "-tags", "-coverpkg", "-coverprofile", "-o", "-ldflags", "-gcflags", "-exec"}
_STATUSES: dict[str, CaseStatus] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_NAME = re.compile(r"(.+?)\.((?:Test|Example|Fuzz)\w*)(?:/|$)")
_DEFINITION = re.compile(r"^func ((?:Test|Example|Fuzz)\w*)\(", re.MULTILINE)
_PROGRESS = re.compile(r"^(?:=== (?:RUN|PAUSE|CONT|NAME) .*| *--- FAIL: .*)\n", re.MULTILINE)
_REACHED_END = re.compile(r"^(?:PASS|FAIL)$|\[no test files\]|^\t.*coverage:", re.MULTILINE)
_TEST_LINE = re.compile(r" *(?:--- (PASS|FAIL|SKIP):|=== (?:RUN|CONT|NAME)) +(\S+)")
_PACKAGE_LINE = re.compile(r"(ok  |FAIL|\?   )\t(\S+)")


class _GoEvent(msgspec.Struct, rename="pascal"):
    action: str
    package: str = ""
    test: str = ""
    output: str = ""
    elapsed: float = 0.0
    import_path: str = ""
    failed_build: str = ""


def recognise(argv: Sequence[str]) -> int:
    return 2 if program_name(argv[0]) == "go" and list(argv[1:2]) == ["test"] else 0


def takes(call: RunnerCall, path: str) -> bool:
    if not path.endswith("_test.go") or re.search(r"(?:^|/)(?:testdata|vendor|_[^/]*)/", path):
        return False
    module = call.tree.nearest(posixpath.dirname(path), "go.mod")
    return module == call.tree.nearest(call.folder, "go.mod") or call.tree.is_file("go.work")


def operands(call: RunnerCall) -> Sequence[str]:
    return call.split_arguments(_VALUED)[1]


def file_of(call: RunnerCall, name: str) -> str | None:
    parts = _NAME.match(name)
    if parts is None:
        return None
    return _definitions(call, parts[1]).get(parts[2], (None, None))[0]


def _folder_of(call: RunnerCall, package: str) -> str | None:
    manifest = call.tree.nearest(call.folder, "go.mod") or ""
    module = re.search(r'^module\s+"?([^\s"]+)', call.tree.text(manifest), re.MULTILINE)
    if module and f"{package}/".startswith(f"{module[1]}/"):
        return join(posixpath.dirname(manifest), package.removeprefix(module[1]).lstrip("/"))
    return None


def _definitions(call: RunnerCall, package: str) -> dict[str, tuple[str, int]]:
    """Return the file and line of each test function of a package."""
    folder = _folder_of(call, package)
    places = {}
    for path in () if folder is None else call.tree.files_in(folder):
        text = call.tree.text(path) if path.endswith("_test.go") else ""
        for found in _DEFINITION.finditer(text):
            places[found[1]] = (path, line_at(text, found.start()))
    return places


def narrow(job: RunnerJob) -> list[str]:
    if not job.files:
        return list(job.call.arguments)
    options = job.call.split_arguments(_VALUED)[0]
    folders = {job.call.relative(posixpath.dirname(path)) for path in job.files}
    packages = [shlex.quote(folder if folder == "." else f"./{folder}") for folder in sorted(folders)]
    functions = {parts[2] for parts in map(_NAME.match, job.names) if parts}
    if functions:
        options = [
            "-run",
            shlex.quote(f"^({'|'.join(sorted(functions))})$"),
            *without_options(options, valued=["-run"]),
        ]
    return [*packages, *options]


def launch(job: RunnerJob) -> Launch:
    arguments = without_options(narrow(job), ("-json", "-v", "-failfast"), ["-count"])
    return Launch(
        [*job.call.words("-json", "-count=1", "-failfast=false", *arguments), f">{job.report_path('events')}"]
    )


def variables(job: RunnerJob) -> Mapping[str, str]:
    # `-json` would also change what a task's `go list` prints.
    return {} if "-json" in job.call.arguments else {"GOFLAGS": "-v -count=1"}


def read(job: RunnerJob, reports: Mapping[str, str], output: str) -> RunnerReport:
    events = _events_of_json(reports["events"]) if "events" in reports else _events_of_text(output)
    packages: defaultdict[str, list[_GoEvent]] = defaultdict(list)
    builds: defaultdict[str, str] = defaultdict(str)
    for event in events:
        if event.package:
            packages[event.package].append(event)
        else:
            builds[event.import_path] += event.output
    report = RunnerReport(is_complete=bool(packages))
    for package in sorted(packages):
        # Before Go 1.24, the compiler's errors are only in the plain output.
        build_output = builds.get(packages[package][-1].failed_build) or output[max(output.find("# "), 0) :]
        _read_package(job, report, packages[package], build_output)
    if "events" in reports:
        failures = [f"--- FAIL: {case.name}\n{case.output}" for case in report.cases if case.status == "failed"]
        report.output = "".join([*builds.values(), *failures])
    return report


def _read_package(job: RunnerJob, report: RunnerReport, events: list[_GoEvent], build_output: str) -> None:
    package = events[0].package
    printed, endings = _by_test(events)
    own_output = "".join(printed.pop("", []))
    places = _definitions(job.call, package)
    cases = [_read_case(package, test, endings.get(test), printed[test], places) for test in printed]
    report.cases += cases

    action = endings[""].action if "" in endings else ""
    if action == "fail" and not any(case.status == "failed" for case in cases):
        is_build = re.search(r"\[(?:build|setup) failed\]", own_output)
        report.load_errors[_label(job.call, package)] = build_output if is_build else own_output
    elif action != "skip" and not _REACHED_END.search(own_output):
        # The test binary panicked, or left early.
        report.is_complete = False


def _by_test(events: list[_GoEvent]) -> tuple[dict[str, list[str]], dict[str, _GoEvent]]:
    """Return what each test printed, and its last event. The package itself has the empty name."""
    printed: defaultdict[str, list[str]] = defaultdict(list)
    endings = {}
    for event in events:
        printed[event.test].append(event.output)
        if event.action in _STATUSES:
            endings[event.test] = event
    return printed, endings


def _label(call: RunnerCall, package: str) -> str:
    folder = _folder_of(call, package)
    if folder is None:
        return package
    return folder or "."


def _read_case(
    package: str, test: str, ending: _GoEvent | None, printed: list[str], places: Mapping[str, tuple[str, int]]
) -> CaseResult:
    # A test that never ended took its process down with it.
    status = _STATUSES[ending.action] if ending else "failed"
    path, line = places.get(test.partition("/")[0], ("", None))
    reason = _PROGRESS.sub("", "".join(printed)) if status == "failed" else ""
    return CaseResult(f"{package}.{test}", status, path, line, reason, ending.elapsed if ending else 0.0)


def _events_of_json(text: str) -> Iterator[_GoEvent]:
    decoder = msgspec.json.Decoder(_GoEvent)
    for line in text.split("\n"):
        try:
            yield decoder.decode(line)
        except (ValueError, RecursionError):
            yield from _events_of_text(line)  # Before Go 1.24, a failed build is a plain line among the events.


def _events_of_text(text: str) -> Iterator[_GoEvent]:
    """Read the output of `go test -v`, which names a package only after its tests."""
    pending: list[_GoEvent] = []
    test = ""
    for line in text.split("\n"):
        if ending := _PACKAGE_LINE.match(line):
            action = {"ok  ": "pass", "FAIL": "fail"}.get(ending[1], "skip")
            for event in [*pending, _GoEvent(action, output=line)]:
                yield msgspec.structs.replace(event, package=ending[2])
            pending, test = [], ""
        elif found := _TEST_LINE.match(line):
            test = found[2]
            pending.append(_GoEvent((found[1] or "run").lower(), test=test))
        else:
            pending.append(_GoEvent("output", test="" if line in ("PASS", "FAIL") else test, output=f"{line}\n"))
