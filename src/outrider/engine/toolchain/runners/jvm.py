"""What Maven and Gradle share. They name a test by its class and method: `com.shop.TaxTest#zero`."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

from outrider.engine.text import line_at
from outrider.engine.toolchain.roles import describe_file
from outrider.engine.toolchain.runners.junit import JunitCase, read_junit
from outrider.engine.toolchain.runners.protocol import RunnerCall, RunnerJob, RunnerReport
from outrider.engine.toolchain.runners.results import CaseResult
from outrider.engine.toolchain.tree import FileTree

__all__ = ["class_names", "file_of", "operands", "read", "takes", "variables"]

_ENDINGS = (".java", ".kt", ".groovy", ".scala")
# javac through Maven, javac through Gradle, and kotlinc.
_COMPILER_ERROR = re.compile(
    r"^(?:\[ERROR\] (?:file://)?(/.+?\.(?:java|kt|scala)):[\[ \d]|(/.+?\.java):\d+: error: |e: (?:file://)?(/.+?\.kts?):).*",
    re.MULTILINE,
)
_CRASH = re.compile(r"forked VM terminated|error in the forked process|Test Executor \d+' finished with non-zero")


def takes(call: RunnerCall, path: str) -> bool:
    kind = describe_file(path)
    if kind.role != "test" or not path.endswith(_ENDINGS):
        return False
    text = call.tree.text(path)
    is_abstract = f"abstract class {_class_name(path)}" in text
    return not is_abstract and (kind.is_named_as_test or "@Test" in text)


def operands(call: RunnerCall) -> Sequence[str]:
    return []


def variables(job: RunnerJob) -> Mapping[str, str]:
    return {}


def class_names(job: RunnerJob) -> list[str]:
    return sorted({_class_name(path) for path in job.files})


def _class_name(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def file_of(call: RunnerCall, name: str) -> str | None:
    qualified = re.split(r"[#$]", name, maxsplit=1)[0]
    paths = _test_files(call.tree).get(qualified.rpartition(".")[2], [])
    in_package = [path for path in paths if f"/{qualified.replace('.', '/')}." in f"/{path}"]
    return next(iter(in_package or paths), None)


@lru_cache(maxsize=2)
def _test_files(tree: FileTree) -> dict[str, list[str]]:
    files = defaultdict(list)
    for path in tree.walk():
        if path.endswith(_ENDINGS) and describe_file(path).is_test:
            files[_class_name(path)].append(path)
    return files


def read(job: RunnerJob, reports: Mapping[str, str], output: str) -> RunnerReport:
    texts = [reports[name] for name in reports if name.endswith(".xml")]
    report = RunnerReport(is_complete=(bool(texts) or "BUILD SUCCESS" in output) and not _CRASH.search(output))
    for found in _COMPILER_ERROR.finditer(output):
        report.add_load_error(job.locate(found[found.lastindex or 0]), f"{found[0]}\n")
        report.is_complete = False  # All of a module's tests are compiled together, so none of them ran.
    for entries in map(read_junit, texts):
        if entries is None:
            report.is_complete = False
        else:
            report.cases += [_read_case(job.call, entry) for entry in entries]
    return report


def _read_case(call: RunnerCall, entry: JunitCase) -> CaseResult:
    method = entry.name.removesuffix("()")
    # A test's class may be known by a display name, while its suite keeps the real one.
    path = file_of(call, entry.class_name) or file_of(call, entry.suites[0]) or ""
    line = _line_of(call.tree.text(path), method)
    return CaseResult(f"{entry.class_name}#{method}", entry.status, path, line, entry.output, entry.seconds)


def _line_of(text: str, method: str) -> int | None:
    name = re.split(r"[(\[]", method)[0]
    start = text.find(f" {name}(")
    return line_at(text, start) if start >= 0 else None
