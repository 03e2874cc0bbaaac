"""Gradle, through its JUnit reports. An init script makes the tests run, and run to their end."""

import posixpath
import re
import shlex
from collections.abc import Sequence

from outrider.engine.toolchain.runners import jvm
from outrider.engine.toolchain.runners.protocol import Launch, RunnerJob
from outrider.engine.toolchain.runners.words import without_options
from outrider.engine.toolchain.shell import program_name

NAME = "gradle"
takes = jvm.takes
operands = jvm.operands
file_of = jvm.file_of
variables = jvm.variables
read = jvm.read

_SCRIPT = "init.gradle"
_TEST_TASK = re.compile(r"(?:.*:)?(?:test|check|build|\w+Test)")


def recognise(argv: Sequence[str]) -> int:
    tasks = without_options(argv[1:], valued=("-x", "--exclude-task", "--tests"))
    return int(program_name(argv[0]) in ("gradle", "gradlew") and any(map(_TEST_TASK.fullmatch, tasks)))


def narrow(job: RunnerJob) -> list[str]:
    if not job.files:
        return list(job.call.arguments)
    build = job.call.tree.nearest(posixpath.dirname(job.files[0]), "build.gradle", "build.gradle.kts") or ""
    folder = job.call.relative(posixpath.dirname(build))
    # A bare `test` would also run in the projects that lack the class, and fail there.
    place = [] if folder == "." else ["-p", shlex.quote(folder)]
    filters = [f"--tests {shlex.quote(name)}" for name in jvm.class_names(job)]
    return [*place, *without_options(job.call.arguments, valued=["--tests"]), *filters]


def launch(job: RunnerJob) -> Launch:
    arguments = without_options(job.call.arguments, ("--fail-fast", "-t", "--continuous", "--daemon"), ["--console"])
    options = ["--init-script", job.report_path(_SCRIPT), "--continue", "--console=plain", "--no-daemon"]
    if job.files:
        options.append(shlex.quote(f"-Doutrider.tests={','.join(jvm.class_names(job))}"))
    return Launch(job.call.words(*options, *arguments), [_SCRIPT], "**/test-results/**/TEST-*.xml")
