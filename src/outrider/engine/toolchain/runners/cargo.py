"""`cargo test`, through its build messages and the lines of its test harness, whose JSON is not stable yet.

A test is named with the root of its target: `src/lib.rs::tax::tests::zero`, or `src/tax.rs - tax::rate` for an example.
"""

import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence

import msgspec

from outrider.engine.text import line_at
from outrider.engine.toolchain.runners.cargo_targets import CargoTarget, target_of, workspace_manifest
from outrider.engine.toolchain.runners.protocol import DEEPEST_MODULE, Launch, RunnerCall, RunnerJob, RunnerReport
from outrider.engine.toolchain.runners.results import CaseResult, CaseStatus
from outrider.engine.toolchain.runners.words import has_option, option_value, without_options
from outrider.engine.toolchain.shell import program_name
from outrider.engine.toolchain.tree import FileTree, join

NAME = "cargo"

_SELECTORS = ("--workspace", "--all", "--all-targets", "--lib", "--bins", "--tests", "--examples", "--benches", "--doc")
_VALUED_SELECTORS = ("-p", "--package", "--exclude", "--bin", "--test", "--example", "--bench")
_HAS_TESTS = re.compile(r"#\[\s*(?:cfg\((?:all\()?test\b|[\w:]*test)")
_SECTION = re.compile(r"^ +(?:Running (?:.* )?\(?(\S+?)\)?|Doc-tests \S+)$", re.MULTILINE)
_RESULT = re.compile(r"^test (.+?)(?: - should panic)? \.\.\. (.*)", re.MULTILINE)
_FAILURE = re.compile(r"^---- (.+) stdout ----\n", re.MULTILINE)
_FAILED_NAMES = re.compile(r"^failures:\n((?: {4}.+\n)+)\ntest result: ", re.MULTILINE)
_EXAMPLE = re.compile(r"(?>(.+?\.\w+) - )(.*?) ?\(line (\d{1,9})\)")


class _BuildTarget(msgspec.Struct):
    src_path: str = ""


class _BuildSpan(msgspec.Struct):
    file_name: str
    is_primary: bool


class _BuildDiagnostic(msgspec.Struct):
    level: str = ""
    rendered: str | None = None
    spans: list[_BuildSpan] = []


class _BuildMessage(msgspec.Struct):
    reason: str
    target: _BuildTarget = msgspec.field(default_factory=_BuildTarget)
    message: _BuildDiagnostic = msgspec.field(default_factory=_BuildDiagnostic)
    executable: str | None = None
    success: bool = False


def recognise(argv: Sequence[str]) -> int:
    length = 3 if "".join(argv[1:2]).startswith("+") else 2
    is_test = program_name(argv[0]) == "cargo" and "".join(argv[length - 1 : length]) in ("test", "t")
    return length if is_test and "--no-run" not in argv else 0


def _workspace(call: RunnerCall) -> str:
    """Return the manifest of the workspace that the command builds."""
    stated = option_value(call.arguments, "--manifest-path")
    manifest = join(call.folder, stated) if stated else call.tree.nearest(call.folder, "Cargo.toml")
    return workspace_manifest(call.tree, manifest or "Cargo.toml")


def takes(call: RunnerCall, path: str) -> bool:
    target = target_of(call.tree, path) if path.endswith(".rs") else None
    if target is None or workspace_manifest(call.tree, target.manifest) != _workspace(call):
        return False
    is_integration_test = target.root == path and target.selector[0] == "--test"
    return is_integration_test or bool(_HAS_TESTS.search(call.tree.text(path)))


def operands(call: RunnerCall) -> Sequence[str]:
    return []


def file_of(call: RunnerCall, name: str) -> str | None:
    path = re.split("::| - ", name, maxsplit=1)[0]
    return path if call.tree.is_file(path) and target_of(call.tree, path) else None


def narrow(job: RunnerJob) -> list[str]:
    arguments = list(job.call.arguments)
    targets = [target for path in job.files if (target := target_of(job.call.tree, path))]
    if not targets:
        return arguments
    end = arguments.index("--") if "--" in arguments else len(arguments)
    options = without_options(arguments[:end], _SELECTORS, _VALUED_SELECTORS)
    choices = dict.fromkeys(choice for target in targets for choice in _choices(job, target))
    return [*options, *map(shlex.join, choices), *arguments[end:]]


def _choices(job: RunnerJob, target: CargoTarget) -> list[tuple[str, ...]]:
    """Return the options that select a target, each with its value."""
    choices: list[tuple[str, ...]] = []
    if "workspace" in job.call.tree.document(_workspace(job.call)):
        choices.append(("-p", target.package))
    for feature in target.features:
        choices.append(("--features", f"{target.package}/{feature}"))
    # Cargo runs the examples in comments only when no target is chosen.
    if not any(" - " in name for name in job.names):
        choices.append(target.selector)
    return choices


def launch(job: RunnerJob) -> Launch:
    arguments = without_options(narrow(job), ("-q", "--quiet", "--no-fail-fast"), ("--message-format", "--color"))
    options = ["--no-fail-fast", "--message-format=json", "--color=never"]
    if not has_option(arguments, "-v", "--verbose"):
        options.append("--config=term.quiet=false")
    return Launch([*job.call.words(*options, *arguments), f">{job.report_path('output')} 2>&1"])


def variables(job: RunnerJob) -> Mapping[str, str]:
    return {}


def read(job: RunnerJob, reports: Mapping[str, str], output: str) -> RunnerReport:
    messages, text = _split_messages(reports.get("output", ""))
    report = RunnerReport(
        is_complete=any(message.reason == "build-finished" and message.success for message in messages)
    )
    _read_build_errors(job, messages, report)
    report.output = "".join(report.load_errors.values()) + text
    roots = {
        posixpath.basename(each.executable): job.locate(each.target.src_path) for each in messages if each.executable
    }
    _, *parts = _SECTION.split(text)
    for executable, section in zip(parts[::2], parts[1::2], strict=True):
        program = posixpath.basename((executable or "").strip("`"))
        _read_section(job, report, roots.get(program, program), section)
    # Tests end in any order, and examples with the same name are numbered by their place.
    report.cases.sort(key=lambda case: (case.name, case.line or 0))
    return report


def _split_messages(text: str) -> tuple[list[_BuildMessage], str]:
    messages, lines = [], []
    decoder = msgspec.json.Decoder(_BuildMessage)
    for line in text.split("\n"):
        try:
            messages.append(decoder.decode(line))
        except (ValueError, RecursionError):
            lines.append(line)
    return messages, "\n".join(lines)


def _read_build_errors(job: RunnerJob, messages: list[_BuildMessage], report: RunnerReport) -> None:
    workspace = posixpath.dirname(_workspace(job.call))
    broken_roots = set()
    for each in messages:
        text = each.message.rendered or ""
        files = [join(workspace, span.file_name) for span in each.message.spans if span.is_primary]
        if each.message.level != "error" or not (files or "linking" in text):
            continue
        root = job.locate(each.target.src_path)
        broken_roots.add(root)
        report.add_load_error(next(filter(job.call.tree.is_file, files), root), text)
    if broken_roots:
        report.unreached = _files_outside(job, broken_roots)


def _files_outside(job: RunnerJob, broken_roots: set[str]) -> list[str]:
    """Return the job's files in the other targets. Cargo runs no test at all once one target fails to build."""
    tree = job.call.tree
    files = []
    for path in job.files or tree.walk(job.call.folder):
        target = target_of(tree, path) if takes(job.call, path) else None
        if target and target.root not in broken_roots:
            files.append(path)
    return files


def _read_section(job: RunnerJob, report: RunnerReport, root: str, text: str) -> None:
    if not re.search(r"^running \d+ tests?$", text, re.MULTILINE):
        # A target with a harness of its own is one test.
        if "error: test failed" in text or "error: doctest failed" in text:
            report.cases.append(CaseResult(root or "doctests", "failed", root, output=text))
        else:
            report.cases.append(CaseResult(root or "doctests", "passed", root))
        return
    has_ended = "\ntest result: " in text
    report.is_complete = report.is_complete and has_ended
    _, *parts = _FAILURE.split(text.rpartition("\nfailures:\n")[0])
    reasons = dict(zip(parts[::2], parts[1::2], strict=True))
    failed = {line.strip() for names in _FAILED_NAMES.findall(text) for line in names.split("\n")}
    for name, verdict in dict(_RESULT.findall(text.partition("\nfailures:\n")[0])).items():
        name = re.sub(r" - compile(?: fail)?$", "", name)
        status = _status(verdict, name in failed, has_ended)
        report.cases.append(_read_case(job, root, name, status, reasons.get(name, "")))


def _status(verdict: str, is_listed_as_failed: bool, has_ended: bool) -> CaseStatus:
    if verdict.startswith("ignored"):
        return "skipped"
    # What a test's child process prints may stand in place of the verdict, so the list at the end decides.
    if is_listed_as_failed or verdict == "FAILED" or (not has_ended and verdict != "ok"):
        return "failed"
    return "passed"


def _read_case(job: RunnerJob, root: str, name: str, status: CaseStatus, reason: str) -> CaseResult:
    if example := _EXAMPLE.fullmatch(name):
        # The line is left out of the name, since any edit above the example moves it.
        path = join(posixpath.dirname(_workspace(job.call)), example[1])
        return CaseResult(f"{path} - {example[2] or 'crate'}", status, path, int(example[3]), reason)
    *modules, function = name.split("::")
    path = _module_file(job.call.tree, root, modules)
    text = job.call.tree.text(path)
    start = text.find(f"fn {function}(", max(text.find("#[cfg(test)]"), 0))
    line = line_at(text, start) if start >= 0 else None
    return CaseResult(f"{root}::{name}", status, path if text else "", line, reason)


def _module_file(tree: FileTree, root: str, modules: list[str]) -> str:
    for count in range(min(len(modules), DEEPEST_MODULE), 0, -1):
        stem = join(posixpath.dirname(root), "/".join(modules[:count]))
        for path in (f"{stem}.rs", f"{stem}/mod.rs"):
            if tree.is_file(path):
                return path
    return root
